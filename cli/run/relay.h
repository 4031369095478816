/*
 * Watches a command's output by passing it on. A terminal is replaced by another terminal, and all
 * else by a pipe. The relay is a process of its own, so a reader that stalls cannot stall us, and a
 * daemon that the command leaves behind can go on writing after we have gone.
 */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct relay {
    pid_t process;
    int streams[2]; /* for the command's stdout and stderr; -1 for one that is closed */
    int control;
    struct relay_notes *notes; /* shared with the relay */
};

MUST_CHECK struct error *relay_start(struct relay *relay);

/* The first is for the command's process, and the second for ours once that exists. */
void relay_redirect(const struct relay *relay);
void relay_close_streams(struct relay *relay);

/* On the clock of clock_seconds(). While a slow reader holds the output up, it is now. */
double relay_last_output(const struct relay *relay);

/* Waits until what has been written so far is passed on. `patience` is in ms, or -1 for any. */
MUST_CHECK struct error *relay_finish(struct relay *relay, int patience);
