/*
 * /proc/PID/timers, live or as a copy. It has four lines for each POSIX timer:
 *
 *     ID: 103
 *     signal: 27/0000000000000000
 *     notify: signal/tid.4711
 *     ClockID: -2
 *
 * A timer whose lines are cut or garbled is kept, with no target.
 */
#pragma once

#include "schema/kernel.h"

struct proc_timer {
    int64_t id;
    struct integer signal;
    struct integer target; /* a thread or a process */
    bool aims_at_thread;
    struct slice notify;
};

typedef VECTOR(struct proc_timer) proc_timers;

bool proc_timers_recognises(struct slice head);

/* The result points into the text. */
proc_timers proc_timers_parse(struct arena *arena, struct slice text);

/*
 * They take the place of those that the dump has from glibc's list. `thread_ids` has a key for each
 * thread, or is NULL if not all are known. `file` names a copy, and is NULL for the live one.
 */
void proc_timers_record(proc_timers timers, const struct map *thread_ids, const char *file,
                        struct dump *dump);
