/*
 * The cores and programs of one directory or archive. A core may come before its program, so all
 * are set aside until the last has been seen. "Program" here covers libraries and debug files.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "parsers/spool.h"

struct bundled_file {
    const char *name;
    struct timespec modified;
    bool is_spooled; /* otherwise it is opened again by its name */
    struct file_range range;
    const char *fault;    /* why the end is missing, if it is */
    const char *build_id; /* of a program that has one */
};

typedef VECTOR(struct bundled_file *) bundled_files;

/* Zeroed, it is empty. */
struct bundle {
    struct arena arena;
    struct spool spool;
    bundled_files cores;
    bundled_files programs;
    struct map programs_by_key; /* of bundled_files, by the hash of a build ID or a base name */
    struct map texts;           /* of slices, by the hash of the file's name */
    struct map links;           /* of base names, by the hash of the link's */
    size_t text_size;
    bool is_shared; /* by tasks of base/parallel.h, which add to it in their turn */
};

void bundle_release(struct bundle *bundle);

/* Whether a file that starts so is a core or a program. */
bool bundle_recognises(struct slice head);

/* Sets aside a core or a program. A core is spooled unless `can_reread` says it need not be. */
MUST_CHECK struct error *bundle_add(struct bundle *bundle, struct source *source, bool can_reread);

/* Sets aside a file that a core may ask for by its name. `max_size` is for all such files. */
MUST_CHECK struct error *bundle_add_text(struct bundle *bundle, struct source *source,
                                         size_t max_size);
/* NULL if there is none, or no bundle. */
const struct slice *bundle_find_text(const struct bundle *bundle, const char *name);

/* Notes that a program may also be known by another name, as libraries are. */
void bundle_add_link(struct bundle *bundle, const char *path, const char *target);

/*
 * The likeliest programs that have this build ID or base name: first those nearest to the file
 * named `near`, and among equals the largest. `bundle` and `key` may be NULL.
 */
bundled_files bundle_find(const struct bundle *bundle, struct arena *arena, const char *key,
                          const char *near);

/* Sorts them by name. */
void bundled_files_sort(bundled_files files);
