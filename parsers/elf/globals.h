/* Every global and static variable of a module, in one pass over its DWARF. */
#pragma once

#include "parsers/elf/module.h"
#include "schema/db.h"

struct global {
    const char *name;
    const char *module;
    struct integer address; /* unknown for a thread-local variable */
    struct integer size;
    const char *file;
    int line;
};

struct global_list {
    VECTOR(struct global) globals;
};

/* Adds to `list`, in `result`. Symbols that DWARF does not describe come with no file or line. */
void globals_collect(struct module *module, struct arena *scratch, struct arena *result,
                     struct global_list *list);
