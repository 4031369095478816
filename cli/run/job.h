/*
 * A command under supervision. It stays in our process group, so the terminal serves it as if we
 * were not there. We adopt its orphans, so that none can slip out of its tree.
 */
#pragma once

#include "cli/run/catcher.h"
#include "cli/run/relay.h"
#include "cli/run/signals.h"

struct job_options {
    bool watches_output;
    struct catcher *catcher; /* NULL unless it is to be traced */
};

struct job {
    struct job_options options;
    pid_t command;
    double started_at;
    bool has_ended;
    int status;           /* as from waitpid() */
    bool was_told_to_end; /* by SIGINT or SIGTERM */
    bool was_terminated;

    struct relay relay;
    struct process_name relay_name;
    int signals;
    struct signal_settings settings_before;
    bool has_backlog;
};

/* A program that cannot be run is no error here: its process says so, and exits with 126 or 127. */
MUST_CHECK struct error *job_start(struct job *job, char *const *arguments,
                                   struct job_options options);

/* Forwards signals and serves children, until something happens or the time is up. */
void job_serve(struct job *job, double seconds);

process_names job_list_processes(const struct job *job, struct arena *arena);

/* From now until job_end_tree() returns, a lack of memory kills the tree before it ends us. */
void job_condemn(void);

/* Ends every process of the tree. Returns how many would not go. */
size_t job_end_tree(struct job *job, double grace_seconds);

/* Gives us our signals back, and waits for the output that is under way. Fails if some was lost. */
MUST_CHECK struct error *job_finish(struct job *job, bool is_patient);
