#include "cli/run/signals.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_OF_SIGNAL = 128
};

sigset_t signals_take(struct signal_settings *before)
{
    static const int taken[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                SIGUSR2, SIGALRM, SIGCHLD, SIGPIPE};

    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        sigaddset(&signals, taken[i]);
    sigprocmask(SIG_BLOCK, &signals, &before->mask);
    /* If SIGCHLD were ignored, a child's status would be lost. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &before->child_action);
    return signals;
}

void signals_give_back(const struct signal_settings *before)
{
    sigaction(SIGCHLD, &before->child_action, NULL);
    sigprocmask(SIG_SETMASK, &before->mask, NULL);
}

bool signal_is_to_be_forwarded(int signal, int origin)
{
    /* What is typed at the terminal has reached the whole group already. */
    bool was_typed = origin == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    return !was_typed && signal != SIGCHLD && signal != SIGPIPE;
}

/* So that our parent sees what it would have seen without us. Our own core would be of no use. */
int status_pass_on(int status)
{
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);

    int signal = WTERMSIG(status);
    prctl(PR_SET_DUMPABLE, 0);
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigset_t just_that;
    sigemptyset(&just_that);
    sigaddset(&just_that, signal);
    sigprocmask(SIG_UNBLOCK, &just_that, NULL);
    raise(signal);
    return STATUS_OF_SIGNAL + signal;
}

static _Noreturn void stand_in_for(pid_t successor, const sigset_t *signals)
{
    for (;;) {
        siginfo_t signal;
        if (sigwaitinfo(signals, &signal) > 0 &&
            signal_is_to_be_forwarded(signal.si_signo, signal.si_code))
            kill(successor, signal.si_signo);

        int status;
        for (pid_t id; (id = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (id == successor)
                _exit(status_pass_on(status));
        }
    }
}

struct error *leave_strangers_behind(void)
{
    siginfo_t unused;
    bool has_children = waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (!has_children && getpid() != 1)
        return NULL;

    struct signal_settings before;
    sigset_t signals = signals_take(&before);
    pid_t successor = fork();
    if (successor > 0)
        stand_in_for(successor, &signals);

    struct error *error = successor < 0 ? error_from_errno("cannot start a process") : NULL;
    signals_give_back(&before);
    return error;
}
