/* Processes that hang, and healthy ones that look as if they might. Each runs until dumped. */
#include <errno.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "scenario.h"

pthread_mutex_t lock_a = PTHREAD_MUTEX_INITIALIZER;
pthread_mutex_t lock_b = PTHREAD_MUTEX_INITIALIZER;
pthread_rwlock_t rw_a = PTHREAD_RWLOCK_INITIALIZER;
pthread_rwlock_t rw_b = PTHREAD_RWLOCK_INITIALIZER;
pthread_cond_t work_ready = PTHREAD_COND_INITIALIZER;
sem_t tickets;
pthread_barrier_t both_hold_one;
const char *greeting = "hello";
volatile long counter = 42;

static int has_time_limit;

static struct timespec in_an_hour(void)
{
    return (struct timespec){time(NULL) + 3600, 0};
}

static void take(pthread_mutex_t *mutex)
{
    struct timespec limit = in_an_hour();
    if (has_time_limit ? pthread_mutex_timedlock(mutex, &limit) : pthread_mutex_lock(mutex))
        exit(3);
}

static FRAME void *a_then_b(void *unused)
{
    take(&lock_a);
    pthread_barrier_wait(&both_hold_one);
    errno = ENOENT;
    take(&lock_b);
    return unused;
}

static FRAME void *b_then_a(void *unused)
{
    take(&lock_b);
    pthread_barrier_wait(&both_hold_one);
    errno = EPIPE;
    take(&lock_a);
    return unused;
}

/* The main thread joins one of the two, and so is a victim. */
static void run_pair(void *(*first)(void *), void *(*second)(void *))
{
    pthread_barrier_init(&both_hold_one, NULL, 2);
    start(second, NULL);
    pthread_join(start(first, NULL), NULL);
}

static void abba(void)
{
    run_pair(a_then_b, b_then_a);
}

static void abba_with(int (*set)(pthread_mutexattr_t *, int), int value)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    set(&attributes, value);
    pthread_mutex_init(&lock_a, &attributes);
    pthread_mutex_init(&lock_b, &attributes);
    abba();
}

static void abba_recursive(void)
{
    abba_with(pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE);
}

static void abba_errorcheck(void)
{
    abba_with(pthread_mutexattr_settype, PTHREAD_MUTEX_ERRORCHECK);
}

static void abba_robust(void)
{
    abba_with(pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
}

/* The kernel sees this cycle, and glibc parks the thread that closes it on a word of its own. */
static void abba_pi(void)
{
    abba_with(pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
}

static void abba_timed(void)
{
    has_time_limit = 1;
    abba();
}

static int (*take_first)(pthread_rwlock_t *) = pthread_rwlock_wrlock;
static int (*take_second)(pthread_rwlock_t *) = pthread_rwlock_rdlock;

static FRAME void *rw_a_then_b(void *unused)
{
    take_first(&rw_a);
    pthread_barrier_wait(&both_hold_one);
    pthread_rwlock_wrlock(&rw_b);
    return unused;
}

static FRAME void *rw_b_then_a(void *unused)
{
    take_first(&rw_b);
    pthread_barrier_wait(&both_hold_one);
    take_second(&rw_a);
    return unused;
}

static void rwlock_writers(void)
{
    run_pair(rw_a_then_b, rw_b_then_a);
}

/* A deadlock too, but glibc does not record who the readers are. */
static void rwlock_readers(void)
{
    take_first = pthread_rwlock_rdlock;
    take_second = pthread_rwlock_wrlock;
    rwlock_writers();
}

static FRAME void *take_a(void *unused)
{
    take(&lock_a);
    return unused;
}

static void join_cycle(void)
{
    take(&lock_a);
    pthread_join(start(take_a, NULL), NULL);
}

static FRAME void *print(void *unused)
{
    puts("never printed");
    return unused;
}

static void stream_cycle(void)
{
    flockfile(stdout);
    pthread_join(start(print, NULL), NULL);
}

static void lock_twice(void)
{
    take_a(NULL);
    take_a(NULL);
}

static void owner_exited(void)
{
    pthread_join(start(take_a, NULL), NULL);
    start(take_a, NULL);
    pthread_join(start(take_a, NULL), NULL);
}

static void main_exited(void)
{
    take(&lock_a);
    start(take_a, NULL);
    pthread_exit(NULL);
}

/* The lock is initialised again while two threads sleep on it. */
static void zeroed(void)
{
    take(&lock_a);
    start(take_a, NULL);
    pthread_t sleeper = start(take_a, NULL);
    usleep(200000);
    pthread_mutex_init(&lock_a, NULL);
    pthread_join(sleeper, NULL);
}

static void allocate_once(void)
{
    /* Too large for the per-thread cache, so the arena's lock is taken. */
    void *volatile block = malloc(5000);
    free(block);
}

static FRAME void on_alarm(int number)
{
    allocate_once();
    counter = number;
}

static void *wait_for_ever(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    sigdelset(&all, SIGQUIT);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pause();
    return unused;
}

/* malloc takes its lock only once there is a second thread. */
static void malloc_in_handler(void)
{
    start(wait_for_ever, NULL);
    usleep(20000);
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    for (;;)
        allocate_once();
}

static void queue_behind_main(void)
{
    take(&lock_a);
    for (int i = 0; i < 6; i++)
        start(take_a, NULL);
}

static void holder_asleep(void)
{
    queue_behind_main();
    sleep(3600);
}

static void holder_spinning(void)
{
    queue_behind_main();
    for (volatile long long left = 1LL << 50; left > 0; left--)
        counter++;
}

/* The count before it can make the mutex look like the middle of an rwlock. */
static struct {
    volatile long count;
    pthread_mutex_t mutex;
} tally = {0, PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static FRAME void *compete(void *unused)
{
    for (;;) {
        take(&tally.mutex);
        for (int i = 0; i < 51; i++)
            tally.count++;
        pthread_mutex_unlock(&tally.mutex);
        for (volatile int i = 0; i < 50; i++)
            continue;
    }
    return unused;
}

/* Healthy: eight threads make progress through one mutex. */
static void contended(void)
{
    for (int i = 0; i < 7; i++)
        start(compete, NULL);
    pthread_join(start(compete, NULL), NULL);
}

static FRAME void *await_work(void *is_timed)
{
    struct timespec limit = in_an_hour();
    take(&lock_a);
    if (is_timed)
        pthread_cond_timedwait(&work_ready, &lock_a, &limit);
    else
        pthread_cond_wait(&work_ready, &lock_a);
    return is_timed;
}

static FRAME void *await_ticket(void *unused)
{
    sem_wait(&tickets);
    return unused;
}

static FRAME void *await_partner(void *unused)
{
    pthread_barrier_wait(&both_hold_one);
    return unused;
}

/* Healthy: a thread in each kind of idle wait. */
static void idle_pool(void)
{
    sem_init(&tickets, 0, 0);
    pthread_barrier_init(&both_hold_one, NULL, 2);
    for (int i = 0; i < 5; i++)
        start(await_work, i == 0 ? &work_ready : NULL);
    start(await_ticket, NULL);
    start(await_partner, NULL);
    sleep(3600);
}

static pthread_mutex_t inbox_lock = PTHREAD_MUTEX_INITIALIZER;

static FRAME void *read_in_turn(void *inbox)
{
    for (ssize_t size = 1; size > 0;) {
        char job;
        pthread_mutex_lock(&inbox_lock);
        size = read(*(int *)inbox, &job, 1);
        pthread_mutex_unlock(&inbox_lock);
    }
    return NULL;
}

static void idle_readers(void)
{
    static int inbox[2];
    if (pipe(inbox) != 0)
        exit(3);
    for (int i = 0; i < 7; i++)
        start(read_in_turn, inbox);
    sleep(3600);
}

static long *volatile nowhere;
static sigjmp_buf recovery;

static void leave_handler(int number)
{
    siglongjmp(recovery, number);
}

static void pause_in_handler(int number)
{
    counter = number;
    pause();
}

static FRAME void fault_then_hang(void)
{
    signal(SIGSEGV, pause_in_handler);
    counter = nowhere[1];
}

/* Healthy: the kernel still remembers the earlier fault when it delivers the second signal. */
static void idle_in_handler(void)
{
    signal(SIGSEGV, leave_handler);
    if (sigsetjmp(recovery, 1) == 0)
        counter = nowhere[1];
    signal(SIGALRM, pause_in_handler);
    raise(SIGALRM);
}

static pthread_t idle_worker;

static FRAME void join_idle_worker(void)
{
    pthread_join(idle_worker, NULL);
    counter++;
}

static void exit_joins(void)
{
    idle_worker = start(await_work, NULL);
    atexit(join_idle_worker);
}

static void overwritten(void)
{
    take(&lock_a);
    pthread_t sleeper = start(take_a, NULL);
    usleep(50000);
    memset(&lock_a, 'A', sizeof(lock_a));
    pthread_join(sleeper, NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"abba", abba},
        {"abba-recursive", abba_recursive},
        {"abba-errorcheck", abba_errorcheck},
        {"abba-robust", abba_robust},
        {"abba-pi", abba_pi},
        {"abba-timed", abba_timed},
        {"rwlock-writers", rwlock_writers},
        {"rwlock-readers", rwlock_readers},
        {"join-cycle", join_cycle},
        {"stream-cycle", stream_cycle},
        {"lock-twice", lock_twice},
        {"owner-exited", owner_exited},
        {"main-exited", main_exited},
        {"zeroed", zeroed},
        {"malloc-in-handler", malloc_in_handler},
        {"holder-asleep", holder_asleep},
        {"holder-spinning", holder_spinning},
        {"contended", contended},
        {"idle-pool", idle_pool},
        {"idle-readers", idle_readers},
        {"fault-then-hang", fault_then_hang},
        {"idle-in-handler", idle_in_handler},
        {"exit-joins", exit_joins},
        {"overwritten", overwritten},
        {NULL},
    };
    return run_scenario(scenarios, argc, argv);
}
