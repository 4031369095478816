/* Code that is entered again before it has returned: by recursion, or by a signal handler. */
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

#include "scenario.h"

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t size);

static pthread_once_t config_once = PTHREAD_ONCE_INIT;
static pthread_once_t log_once = PTHREAD_ONCE_INIT;
static pthread_mutex_t trace_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t has_begun;
static volatile bool is_tracing;
static volatile int calls;
static void *volatile kept;
static int *volatile nowhere;

static FRAME void doze(void)
{
    sleep(1000);
}

static FRAME void load_config(void)
{
    pthread_once(&config_once, load_config);
    calls++;
}

static FRAME void open_log_slowly(void)
{
    sem_post(&has_begun);
    doze();
}

static FRAME void open_log(void)
{
    pthread_once(&log_once, open_log_slowly);
    calls++;
}

static void *log_first(void *unused)
{
    open_log();
    return unused;
}

static void nested_once(void)
{
    start(log_first, NULL);
    sem_wait(&has_begun);
    pthread_once(&config_once, open_log);
}

static FRAME void record_allocation(void)
{
    kept = strdup("allocated");
}

FRAME void *malloc(size_t size)
{
    if (is_tracing) {
        pthread_mutex_lock(&trace_lock);
        record_allocation();
        pthread_mutex_unlock(&trace_lock);
    }
    return __libc_malloc(size);
}

static void malloc_twice(void)
{
    is_tracing = true;
    kept = malloc(1);
}

static void *idle(void *unused)
{
    doze();
    return unused;
}

static FRAME void draw(int signal)
{
    calls = (int)random() + signal;
}

/* A fault puts the signal inside random(), with its lock held, on every run. */
static void random_in_handler(void)
{
    start(idle, NULL);
    char *state = mmap(NULL, 256, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    initstate(1, state, 256);
    mprotect(state, 256, PROT_NONE);
    signal(SIGSEGV, draw);
    draw(0);
}

static FRAME void print(int signal)
{
    fprintf(kept, "%d\n", signal);
    calls++;
}

/* The first write is interrupted, and the handler's write to the same stream never ends. */
static ssize_t write_slowly(void *cookie, const char *bytes, size_t size)
{
    if (calls++ == 0)
        raise(SIGUSR1);
    doze();
    return cookie || bytes ? (ssize_t)size : 0;
}

static void stdio_in_handler(void)
{
    kept = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_slowly});
    setlinebuf(kept);
    signal(SIGUSR1, print);
    print(0);
}

static FRAME void parse_input(void)
{
    calls = nowhere[6];
}

static FRAME void write_report(int signal)
{
    nowhere[1 << 20] = signal;
}

static void handler_faults(void)
{
    signal(SIGSEGV, write_report);
    parse_input();
}

static FRAME void close_files(void)
{
    nowhere[2] = 0;
}

static FRAME void leave(int signal)
{
    exit(signal);
}

static void exit_faults(void)
{
    atexit(close_files);
    signal(SIGSEGV, leave);
    parse_input();
}

static FRAME void give_up(void)
{
    abort();
}

static void abort_handler_faults(void)
{
    signal(SIGABRT, write_report);
    give_up();
}

static void only_handler_faults(void)
{
    signal(SIGALRM, write_report);
    ualarm(1000, 0);
    doze();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"once-twice", load_config},
        {"nested-once", nested_once},
        {"malloc-twice", malloc_twice},
        {"random-in-handler", random_in_handler},
        {"stdio-in-handler", stdio_in_handler},
        {"handler-faults", handler_faults},
        {"exit-faults", exit_faults},
        {"abort-handler-faults", abort_handler_faults},
        {"only-handler-faults", only_handler_faults},
        {NULL, NULL},
    };
    sem_init(&has_begun, 0, 0);
    return run_scenario(scenarios, argc, argv);
}
