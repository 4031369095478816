/*
 * A result that is put together beside its target, and gets the target's name only when it is
 * whole.
 *
 * A file has no name until then, so nothing is left of it however we end. A directory must have
 * one, TARGET.triage-partial-XXXXXX, and so must a file on NFS or Lustre, and for a moment one that
 * replaces another. What has such a name is locked for as long as we live. So the next staging for
 * that target can tell what a killed process left, and removes it.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

/* Zeroed, there is nothing to remove. They are for one thread, and the last is removed first. */
struct staging {
    const char *target;
    char *path;     /* NULL while it has no name of its own */
    int descriptor; /* of the file, or of the lock in the directory */
    struct staging *outer;
};

/* Call staging_remove() whatever the outcome of these. */

/* A directory. The result is made in `path`, and its maker moves it out with staging_move(). */
MUST_CHECK struct error *staging_open(struct staging *staging, const char *target);
/* A file. The umask applies to `mode`. */
MUST_CHECK struct error *staging_open_file(struct staging *staging, const char *target,
                                           mode_t mode);

/* Removes whatever has not been published or moved out. So does running out of memory. */
void staging_remove(struct staging *staging);

/* Each gives a file the target's name. The first fails if that is taken. */
MUST_CHECK struct error *staging_publish(struct staging *staging);
MUST_CHECK struct error *staging_publish_over(struct staging *staging);

/* Moves a file or directory, and fails if the new name is taken. On failure errno says why. */
bool staging_move(const char *from, const char *to);
