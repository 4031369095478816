/*
 * /proc/PID/status and /proc/PID/task/TID/status, live or as a copy:
 *
 *     State:  S (sleeping)
 *     SigQ:   104/200
 *
 * A line that is missing or cannot be read leaves its field unknown.
 */
#pragma once

#include "schema/kernel.h"

struct proc_status {
    struct slice name;
    struct slice state; /* the letter, and then the kernel's word for it */
    struct integer process_id;
    struct integer inner_process_id; /* in its own PID namespace */
    struct integer inner_thread_id;
    struct integer parent_id;
    struct integer tracer_id;
    struct integer user_id;
    struct integer thread_count;
    struct integer resident_kilobytes;
    struct integer queued_signals;
    struct integer signal_quota;
    uint64_t caught_signals; /* bit 0 is signal 1 */
    uint64_t ignored_signals;
    struct integer voluntary_switches;
    struct integer involuntary_switches;
};

bool proc_status_recognises(struct slice head);

/* The result points into the text. */
struct proc_status proc_status_parse(struct slice text);

static inline bool signal_is_among(uint64_t signals, int signal)
{
    return (signals >> (signal - 1) & 1) != 0;
}

/* Fills in `dump->kernel`. `file` names a copy, and is NULL for the live one. */
void proc_status_record(const struct proc_status *status, const char *file, struct dump *dump);

/* `dump->kernel`, which is made if need be. */
struct kernel_rows *kernel_rows_of(struct dump *dump);

/* As dump_add_record(), for a place in some file of /proc. */
int64_t proc_add_record(struct dump *dump, const char *file, const char *text);
