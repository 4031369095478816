/* Short-lived threads that each make a POSIX timer, under a small signal quota. */
#include <signal.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <unistd.h>

#include "scenario.h"

enum {
    QUOTA = 200,
    JOBS = 600,
};

static bool leaks;
static bool has_callback;
static bool queues_signals;

static FRAME _Noreturn void fatal(const char *message)
{
    fprintf(stderr, "%s\n", message);
    abort();
}

static void tick(union sigval value)
{
    (void)value;
}

static FRAME void *job(void *unused)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = tick};
    if (!has_callback) {
        event = (struct sigevent){.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
        event._sigev_un._tid = gettid();
    }

    timer_t timer;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
        fatal("cannot create a timer");
    if (!leaks)
        timer_delete(timer);
    return unused;
}

static void run_jobs(void)
{
    sigset_t queued;
    sigemptyset(&queued);
    sigaddset(&queued, SIGRTMIN);
    sigprocmask(SIG_BLOCK, &queued, NULL);

    /* The quota is the user's, so the healthy twins leave room for other tests' leaks. */
    if (leaks || queues_signals)
        setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){QUOTA, QUOTA});
    for (int i = 0; i < JOBS; i++) {
        if (queues_signals)
            sigqueue(getpid(), SIGRTMIN, (union sigval){0});
        pthread_join(start(job, NULL), NULL);
    }
    fatal("an unrelated failure");
}

static void leak(void)
{
    leaks = true;
    run_jobs();
}

static void leak_callbacks(void)
{
    has_callback = true;
    leak();
}

static void healthy_callbacks(void)
{
    has_callback = true;
    run_jobs();
}

/* No leak, and the same signs as one: queued signals fill the quota. */
static void queue_signals(void)
{
    queues_signals = true;
    run_jobs();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"leak", leak},
        {"leak-callbacks", leak_callbacks},
        {"healthy", run_jobs},
        {"healthy-callbacks", healthy_callbacks},
        {"queue-signals", queue_signals},
        {NULL},
    };
    return run_scenario(scenarios, argc, argv);
}
