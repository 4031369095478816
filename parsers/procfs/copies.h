/* Copies of /proc/PID/timers and /proc/PID/status that lie beside a core. */
#pragma once

#include "parsers/bundle.h"
#include "schema/dump.h"

enum {
    MAX_PROC_COPY_SIZE = 64 << 20
};

/* "timers" or "status" for a file that starts as one does, else NULL. */
const char *proc_copy_kind(struct slice head);

/* Whether a copy could be found under this name. */
bool proc_copy_has_name(const char *path);

/*
 * Adds them to the dump of a core, if they are there and are of its process. `bundle` may be NULL.
 * `thread_ids` has a key for each id of each of its threads.
 */
void proc_copies_record(struct dump *dump, const struct bundle *bundle,
                        const struct map *thread_ids);
