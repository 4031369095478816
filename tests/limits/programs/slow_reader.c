/*
 * A library to preload into triage. It stands in for a libdw that never returns: one that spins, or
 * with $SLEEPS set, one that sleeps. So that no test waits for minutes, the kernel's limits on time
 * are shortened, and what was asked for is written to stderr.
 */
#include <elfutils/libdw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

Dwarf *dwarf_begin_elf(Elf *elf, Dwarf_Cmd cmd, Elf_Scn *scngrp)
{
    (void)elf, (void)cmd, (void)scngrp;
    struct rlimit cpu;
    struct itimerval timer;
    getrlimit(RLIMIT_CPU, &cpu);
    getitimer(ITIMER_REAL, &timer);
    fprintf(stderr, "cpu %lu, clock %ld\n", cpu.rlim_cur, timer.it_value.tv_sec);

    if (getenv("SLEEPS")) {
        if (timer.it_value.tv_sec > 0)
            alarm(1);
        for (;;)
            pause();
    }
    cpu.rlim_cur = 1;
    setrlimit(RLIMIT_CPU, &cpu);
    for (;;)
        continue;
}
