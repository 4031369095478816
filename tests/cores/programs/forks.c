/* Children that hang on what they inherited, or on a pipe, and children that are healthy. */
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scenario.h"

static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static sem_t is_held;
static int ends[2];
static volatile int calls;

static pid_t spawn(void (*work)(void))
{
    pid_t child = fork();
    if (child != 0)
        return child;
    /* It must not outlive the test, and must let a debugger attach where Yama is on. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    work();
    _exit(0);
}

static FRAME void run_child(void (*work)(void))
{
    waitpid(spawn(work), NULL, 0);
    _exit(0);
}

static FRAME void doze(void)
{
    sleep(1000);
}

static FRAME void write_log(void)
{
    pthread_mutex_lock(&log_lock);
    calls++;
}

static FRAME void read_table(void)
{
    pthread_rwlock_rdlock(&table_lock);
    calls++;
}

static FRAME void write_table(void)
{
    pthread_rwlock_wrlock(&table_lock);
    calls++;
}

static void *hold(void *take)
{
    ((void (*)(void))take)();
    sem_post(&is_held);
    doze();
    return NULL;
}

static void inherit(void (*take)(void), void (*work)(void))
{
    start(hold, take);
    sem_wait(&is_held);
    run_child(work);
}

static void inherited_mutex(void)
{
    inherit(write_log, write_log);
}

static void inherited_rwlock(void)
{
    inherit(read_table, write_table);
}

static void *tick(void *unused)
{
    doze();
    return unused;
}

static void start_and_write_log(void)
{
    start(tick, NULL);
    write_log();
}

static void inherited_with_threads(void)
{
    inherit(write_log, start_and_write_log);
}

/* random() holds a lock of the C library's own while it reads its state, which here faults. */
static void stay_in_random(int signal)
{
    calls = signal;
    sem_post(&is_held);
    doze();
}

static FRAME void draw(void)
{
    calls = (int)random();
}

static void draw_for_ever(void)
{
    char *state = mmap(NULL, 256, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    initstate(1, state, 256);
    mprotect(state, 256, PROT_NONE);
    signal(SIGSEGV, stay_in_random);
    draw();
}

static void inherited_libc_lock(void)
{
    inherit(draw_for_ever, draw);
}

static void *lock_and_end(void *unused)
{
    write_log();
    return unused;
}

static void lose_own_thread(void)
{
    pthread_join(start(lock_and_end, NULL), NULL);
    write_log();
}

static void own_thread_exited(void)
{
    run_child(lose_own_thread);
}

static void await_signal_handler(void)
{
    sem_wait(&is_held);
}

static void idle_child(void)
{
    inherit(write_log, await_signal_handler);
}

static void sleeping_child(void)
{
    inherit(write_log, doze);
}

static FRAME void print_much(void)
{
    static const char block[4096];
    while (write(ends[1], block, sizeof(block)) > 0)
        continue;
}

static void unread_pipe(void)
{
    if (pipe(ends) == 0)
        run_child(print_much);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"inherited-mutex", inherited_mutex},
        {"inherited-rwlock", inherited_rwlock},
        {"inherited-with-threads", inherited_with_threads},
        {"inherited-libc-lock", inherited_libc_lock},
        {"own-thread-exited", own_thread_exited},
        {"idle-child", idle_child},
        {"sleeping-child", sleeping_child},
        {"unread-pipe", unread_pipe},
        {NULL, NULL},
    };
    sem_init(&is_held, 0, 0);
    return run_scenario(scenarios, argc, argv);
}
