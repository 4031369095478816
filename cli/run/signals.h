/* The signals that `run` passes on to its command, and the status that it passes back. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "base/error.h"

struct signal_settings {
    sigset_t mask;
    struct sigaction child_action;
};

/* Blocks those, with SIGCHLD and SIGPIPE, and returns them for the caller to wait for. */
sigset_t signals_take(struct signal_settings *before);
void signals_give_back(const struct signal_settings *before);

/* `origin` is the signal's si_code. */
bool signal_is_to_be_forwarded(int signal, int origin);

/* Returns the exit status in a status from waitpid(), or dies of its signal. */
int status_pass_on(int status);

/*
 * A shell may have started children before it became us, as for "> >(tee log)", and pid 1 gets
 * every orphan. Their orphans could not be told from the command's. So in those cases this returns
 * in a new, childless process, and the old one stays only to forward signals and pass on the
 * status.
 */
MUST_CHECK struct error *leave_strangers_behind(void);
