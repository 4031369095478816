/*
 * The walk over one input: a file, or a bundle of them in a directory or an archive. Each file is
 * visited; then come the cores that were set aside; then it is finished. The visits may be tasks
 * of base/parallel.h. Failures go to the reader.
 */
#pragma once

#include "parsers/bundle.h"
#include "parsers/input.h"

/* What came of a visit, or of all so far. */
struct walk_tally {
    bool is_archive;
    bool has_evidence; /* or has failed, which says more than that there is none */
    size_t read_count;
    size_t passed_over_count;
};

struct walk {
    struct input_reader *reader;
    const char *name;
    bool is_directory;
    bool defers_cores; /* the caller visits those that are set aside, as it must in a directory */
    struct bundle bundle;
    struct walk_tally tally;
    struct error *error; /* why the input itself is no evidence */
};

void walk_start(struct walk *walk, struct input_reader *reader, const char *path);

/* `path` is the input itself, or a file in it if it is a directory. */
void walk_visit(struct walk *walk, const char *path);
/* For a walk that was given only its `reader` and `name`. */
void walk_visit_bytes(struct walk *walk, struct slice bytes);
/* Takes over an error from listing the directory. */
void walk_fail(struct walk *walk, struct error *error);

/* Once every file has been visited. */
bundled_files walk_files_set_aside(struct walk *walk);
void walk_visit_set_aside(struct walk *walk, const struct bundled_file *file);

/* Says so if the input gave nothing, and releases the walk. In a task, it follows a visit. */
void walk_finish(struct walk *walk);
