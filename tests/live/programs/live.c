/*
 * Processes to capture. Each prints "ready" once it is in its state, and exits with DISTURBED if it
 * notices anything that it would not have seen had it been left alone.
 */
#include <fcntl.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../cores/programs/scenario.h"

enum {
    DISTURBED = 9,
    SIGNAL_COUNT = 20000,
};

static char **arguments;

static void say(const char *word)
{
    puts(word);
    fflush(stdout);
}

static FRAME _Noreturn void *idle(void *unused)
{
    (void)unused;
    for (;;)
        pause();
}

static _Noreturn void be_ready(void)
{
    say("ready");
    idle(NULL);
}

static void complain(int signal)
{
    (void)signal;
    _exit(DISTURBED);
}

static void *await_events(void *unused)
{
    struct epoll_event event;
    epoll_wait(epoll_create1(0), &event, 1, -1);
    complain(0);
    return unused;
}

static void *await_signal(void *unused)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR2);
    sigwaitinfo(&signals, NULL);
    complain(0);
    return unused;
}

static void *sleep_long(void *unused)
{
    sleep(10000);
    complain(0);
    return unused;
}

static void *write_much(void *unused)
{
    static char block[1 << 20];
    int ends[2];
    if (pipe(ends) == 0 && write(ends[1], block, sizeof(block)) != sizeof(block))
        complain(0);
    return unused;
}

/* Each of these calls comes back early, or half done, after an ordinary stop. */
static void touchy(void)
{
    signal(SIGQUIT, complain);
    signal(SIGCONT, complain);
    pthread_setname_np(start(await_events, NULL), "events");
    pthread_setname_np(start(await_signal, NULL), "signals");
    pthread_setname_np(start(sleep_long, NULL), "sleeper");
    pthread_setname_np(start(write_much, NULL), "writer");
    usleep(200000);
    be_ready();
}

static atomic_int signals_seen;

static void count_signal(int signal)
{
    (void)signal;
    signals_seen++;
}

/* Sends itself signals until a file appears, and notices if one is lost or comes twice. */
static void signalling(void)
{
    signal(SIGUSR1, count_signal);
    say("ready");
    while (access("stop", F_OK) != 0) {
        for (int i = 0; i < SIGNAL_COUNT; i++)
            raise(SIGUSR1);
        if (atomic_exchange(&signals_seen, 0) != SIGNAL_COUNT)
            complain(0);
    }
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void *spawn_threads(void *unused)
{
    while (access("stop", F_OK) != 0)
        pthread_join(start(do_nothing, NULL), NULL);
    return unused;
}

static void churn(void)
{
    pthread_t other = start(spawn_threads, NULL);
    say("ready");
    spawn_threads(NULL);
    pthread_join(other, NULL);
}

static void main_gone(void)
{
    start(idle, NULL);
    say("ready");
    pthread_exit(NULL);
}

/* The parent cannot be stopped until its child calls exec(), which it never does. */
static FRAME void in_vfork(void)
{
    say("ready");
    if (syscall(SYS_clone, CLONE_VFORK | SIGCHLD, 0, 0, 0, 0) == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        idle(NULL);
    }
}

static void untraceable(void)
{
    prctl(PR_SET_DUMPABLE, 0);
    be_ready();
}

static void out_of_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64});
    while (open("/dev/null", O_RDONLY) >= 0)
        continue;
    be_ready();
}

static timer_t make_timer(int notification)
{
    struct sigevent event = {.sigev_notify = notification, .sigev_signo = SIGPROF};
    event._sigev_un._tid = gettid();
    timer_t timer;
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        exit(3);
    return timer;
}

static void *keep_timer(void *unused)
{
    make_timer(SIGEV_THREAD_ID);
    return idle(unused);
}

static void *use_timer(void *is_tidy)
{
    timer_t timer = make_timer(SIGEV_THREAD_ID);
    if (is_tidy)
        timer_delete(timer);
    return NULL;
}

static _Noreturn void run_timed_jobs(void *is_tidy)
{
    for (int i = 0; i < 8; i++)
        start(keep_timer, NULL);
    for (int i = 0; i < 100; i++)
        pthread_join(start(use_timer, is_tidy), NULL);
    usleep(100000);
    be_ready();
}

static void slow_leak(void)
{
    run_timed_jobs(NULL);
}

static void slow_healthy(void)
{
    run_timed_jobs(&arguments);
}

static void piling_timers(void)
{
    say("ready");
    for (int i = 0; i < 2000; i++) {
        make_timer(SIGEV_SIGNAL);
        usleep(10000);
    }
}

/* Healthy by itself. Under the Coz profiler, each of these threads leaves a timer behind. */
static void short_threads(void)
{
    for (int i = 0; i < 40; i++)
        pthread_join(start(do_nothing, NULL), NULL);
    be_ready();
}

static sigjmp_buf recovery;

static void recover(int signal)
{
    siglongjmp(recovery, signal);
}

static void fault(void)
{
    static int *volatile nowhere;
    *nowhere = 1; /* NOLINT(clang-analyzer-core.NullDereference) */
}

/* It gets over its fault, and then fails for another reason. */
static void recovering(void)
{
    signal(SIGSEGV, recover);
    if (!sigsetjmp(recovery, 1))
        fault();
    exit(1);
}

/* As a sanitizer does. */
static void exit_in_handler(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = complain, .sa_flags = SA_NODEFER}, NULL);
    fault();
}

/* An event loop whose children keep ending. It ignores SIGCHLD, and needs its time-out. */
static void polling_parent(void)
{
    pid_t parent = getpid();
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (kill(parent, SIGCHLD) == 0)
            usleep(50000);
        _exit(0);
    }
    struct epoll_event event;
    int events = epoll_create1(0);
    for (time_t end = time(NULL) + 2; time(NULL) < end;)
        epoll_wait(events, &event, 1, 1000);
}

/* With a library of OpenJ9's name loaded, a stand-in for it: SIGQUIT runs the second argument. */
static void answering(void)
{
    signal(SIGQUIT, count_signal);
    say("ready");
    for (;;) {
        pause();
        if (fork() == 0)
            execlp("sh", "sh", "-c", arguments[2], NULL);
        wait(NULL);
    }
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"idle", be_ready},
        {"touchy", touchy},
        {"signalling", signalling},
        {"churn", churn},
        {"main-gone", main_gone},
        {"in-vfork", in_vfork},
        {"untraceable", untraceable},
        {"out-of-descriptors", out_of_descriptors},
        {"slow-leak", slow_leak},
        {"slow-healthy", slow_healthy},
        {"piling-timers", piling_timers},
        {"short-threads", short_threads},
        {"recovering", recovering},
        {"exit-in-handler", exit_in_handler},
        {"polling-parent", polling_parent},
        {"answering", answering},
        {NULL},
    };
    arguments = argv;
    return run_scenario(scenarios, argc, argv);
}
