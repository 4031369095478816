/*
 * Runs work in a child process, so that a library that crashes or loops on a damaged file, or on a
 * stranger's query, takes only the child with it. The result is built in memory that both processes
 * share, at the same address, so it is handed back without being copied.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* Zeroed, it is ready to use. The result lives until it is released. */
struct isolation {
    void *region;
    size_t size;
    bool has_died; /* the error is that the child crashed or ran out of time or memory */
    bool has_lacked_memory;
};

struct isolation_limits {
    const char *subject;  /* for messages: "the reader" */
    double seconds;       /* on the clock */
    unsigned cpu_seconds; /* 0 for no limit of its own */
    size_t mebibytes;     /* beyond what we have already, and again for the result; 0 for any */
};

/* All that `result` points to must be in `shared`, or be a constant. */
typedef struct error *isolated_work(void *context, struct arena *shared, void **result);

MUST_CHECK struct error *isolation_run(struct isolation *isolation, isolated_work *work,
                                       void *context, struct isolation_limits limits,
                                       void **result);
void isolation_release(struct isolation *isolation);
