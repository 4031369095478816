/* A library to preload into triage: it stands in for a libdw that crashes on a damaged file. */
#include <elfutils/libdw.h>
#include <signal.h>

Dwarf *dwarf_begin_elf(Elf *elf, Dwarf_Cmd cmd, Elf_Scn *scngrp)
{
    (void)elf, (void)cmd, (void)scngrp;
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
    return NULL;
}
