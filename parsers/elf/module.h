/* An executable or library as a process has it loaded, with what we could find of its files. */
#pragma once

#include "parsers/elf/source_places.h"
#include "parsers/elf/symbols.h"

struct module {
    const char *path; /* as the process knew it */
    uint64_t start;
    uint64_t end;
    uint64_t bias;            /* added to the addresses that it was linked at */
    uint64_t dynamic_address; /* of its dynamic section, where the loader's list gave that */
    const char *build_id;
    bool is_executable;

    bool is_verified; /* the process's memory proves that `file` is the one that ran */
    struct elf_file *file;
    struct elf_file *debug_file;
    struct elf_file *dwarf_file; /* whichever of those has DWARF that can be used */
    struct elf_file *shared_debug_file;

    /* The first file that was tried and is not the one that ran. */
    const char *wrong_path;
    const char *wrong_build_id;

    /* Read on first use. */
    bool has_symbols;
    bool has_source;
    bool has_unwind_table;
    struct symbol_table symbols;
    struct source_index source;
    Dwarf *shared_dwarf;
    Dwarf_CFI *unwind_table;
};

void module_close(struct module *module);

void module_find_debug_file(struct module *module, struct arena *arena,
                            const struct file_search *search);

const struct symbol_table *module_symbols(struct module *module, struct arena *arena);

/* Its `dwarf` is NULL if there is none. */
struct source_index *module_source(struct module *module);

/* The rules for unwinding from an address in the process, for the caller to free. NULL if none. */
Dwarf_Frame *module_unwind_rules(struct module *module, uint64_t address);
