/*
 * --catch-signals: traces a command and all that it starts, and takes a snapshot at each fatal
 * signal. Many programs recover from such signals, so a snapshot is kept only if its process then
 * dies of a signal, or fails from inside the handler.
 */
#pragma once

#include "cli/sampler.h"

struct catcher {
    struct sampler *sampler;
    VECTOR(struct suspect *) suspects;
    struct arena arena;
    size_t crash_count;
    bool is_muted;
};

/* The process must not have started any other yet. */
MUST_CHECK struct error *catcher_attach(pid_t process);

/* Takes what waitpid() said of any process or thread, and lets one that has stopped go on. */
void catcher_serve(struct catcher *catcher, pid_t id, int status);

void catcher_release(struct catcher *catcher);
