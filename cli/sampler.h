/* Takes snapshots of live processes, and the thread dumps of JVMs among them, into a case. */
#pragma once

#include "cli/options.h"
#include "parsers/live/jvm.h"

struct sampler {
    struct db *db;
    const struct options *options;
    struct waiter waiter;
    bool is_gentle;            /* the processes are to run on */
    process_names silent_jvms; /* which are not worth waiting for again */
    double silent_seconds;     /* spent on those */
};

/* If the process may not be traced, what /proc gives is stored, and `refusal` says why. */
MUST_CHECK struct error *sampler_take(struct sampler *sampler, struct process_name name,
                                      const char **refusal);

/* Processes that end meanwhile are passed over. Any other trouble is said on stderr. */
void sampler_take_each(struct sampler *sampler, process_names names);

MUST_CHECK struct error *sampler_store(struct sampler *sampler, const struct snapshot *snapshot);
