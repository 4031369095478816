/* A module's symbols, sorted by address. libdw's own lookup is a linear scan. */
#pragma once

#include "parsers/elf/elf_file.h"

struct symbol {
    uint64_t address;
    uint64_t size;
    struct slice name;     /* without its version */
    unsigned char type;    /* STT_... */
    unsigned char binding; /* STB_... */
};

struct symbol_table {
    VECTOR(struct symbol) by_address;
    VECTOR(struct symbol) thread_local;
};

/* From the fullest table in either file. Either may be NULL. Names point into the files. */
void symbols_read(struct symbol_table *table, struct arena *arena, const struct elf_file *file,
                  const struct elf_file *debug_file);

/* The symbol whose extent holds the address. The nearest one before it would be a guess. */
const struct symbol *symbols_at(const struct symbol_table *table, uint64_t address);

const struct symbol *symbols_named(const struct symbol_table *table, const char *name);
