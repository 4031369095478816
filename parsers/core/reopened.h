/* The cores and programs of a case, opened again for what is too large to store. */
#pragma once

#include "base/isolate.h"
#include "base/seal.h"
#include "parsers/archive/revisit.h"
#include "parsers/core/process.h"
#include "parsers/elf/globals.h"
#include "schema/image.h"

struct reopened_file {
    struct slice bytes;
    struct seal seal;
    struct process process;
    struct isolation isolation; /* holds the globals */
    const struct global_list *globals;
};

struct reopened {
    struct db *db;
    const struct file_search *search;
    struct image_source images;
    struct revisit revisit;
    struct arena arena;
    struct map by_dump;
    VECTOR(struct reopened_file *) files;
};

MUST_CHECK struct error *reopened_globals(struct reopened *reopened, int64_t dump_id,
                                          const struct global_list **globals);

/* globals_table.c. SQLite calls `release` when the connection closes. */
void globals_table_register(struct reopened *reopened, void (*release)(void *reopened));
