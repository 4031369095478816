/* Finds a core or a BP output again by its name, even if an archive must be unpacked for it. */
#pragma once

#include "parsers/archive/unpack.h"

/* Zeroed but for its limits, it is ready to use. Each file is unpacked only once. */
struct revisit {
    struct unpack_limits limits;
    struct bundle bundle;
    VECTOR(struct file_tree *) trees;
    struct map unpacked; /* by the hash of the file's path */
    const char *fault;   /* the first that unpacking met */
};

void revisit_release(struct revisit *revisit);

/* Adds the cores and programs of the file that has this name, or holds it, to the bundle. */
MUST_CHECK struct error *revisit_file(struct revisit *revisit, const char *name);

/* Why a member was not found. It is ERROR_UNRECOGNISED if nothing was wrong with the archive. */
MUST_CHECK struct error *revisit_explain_absence(const struct revisit *revisit);

/* As bp_locate_in() gives it. It lives as long as the revisit. */
struct found_output {
    const struct file_tree *tree;
    const char *path;
};

/* Finds the BP output of this name, or the only one in the archive of this name. */
MUST_CHECK struct error *revisit_output(struct revisit *revisit, const char *name,
                                        struct found_output *output);
