/* Processes that crash. */
#include <assert.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "scenario.h"

enum {
    BUFFER_SIZE = 1 << 20,
    PAGE_SIZE = 4096,
};

/* Volatile, so that the compiler cannot see what is coming. */
static long *volatile nowhere;
static void (*volatile no_function)(void);
static volatile long total;

static FRAME void null_read(void)
{
    total = nowhere[3];
}

static FRAME void null_call(void)
{
    no_function();
    total++;
}

static FRAME void wild_string(void)
{
    const char *volatile text = (const char *)&nowhere[0x12345];
    total = (long)strlen(text);
}

static FRAME long descend(long depth)
{
    volatile char padding[64];
    padding[0] = (char)depth;
    return depth < 0 ? 0 : descend(depth + 1) + padding[0];
}

static void *overflow_here(void *unused)
{
    total = descend(total);
    return unused;
}

static void overflow(void)
{
    overflow_here(NULL);
}

static void overflow_thread(void)
{
    pthread_join(start(overflow_here, NULL), NULL);
}

static FRAME void heap_overrun(void)
{
    volatile char *volatile block = malloc(24);
    for (int i = 0; i < 48; i++)
        block[i] = 'A';
    block = malloc(4000);
}

static FRAME void double_free(void)
{
    char *volatile block = malloc(24);
    free(block);
    free(block);
    total++;
}

static FRAME void assertion(void)
{
    assert(total > 0);
}

static FRAME void plain_abort(void)
{
    abort();
}

static FRAME void on_fault(int number)
{
    total = number;
    abort();
}

static void handler_aborts(void)
{
    signal(SIGSEGV, on_fault);
    null_read();
    total++;
}

static void raise_again(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void handler_raises(void)
{
    signal(SIGSEGV, raise_again);
    null_read();
    total++;
}

static void overflow_with(void (*handler)(int))
{
    static char memory[64 << 10];
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = sizeof(memory)}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
    overflow();
}

static void overflow_handled(void)
{
    overflow_with(raise_again);
}

/* As Rust's run-time library does. */
static void overflow_aborted(void)
{
    overflow_with(on_fault);
}

/* As gfortran's does: the handler has no stack to run on. */
static void overflow_unhandled(void)
{
    signal(SIGSEGV, raise_again);
    overflow();
}

static void *abort_later(void *thread)
{
    usleep(20000);
    pthread_kill(*(pthread_t *)thread, SIGABRT);
    pause();
    return NULL;
}

static FRAME void watchdog(void)
{
    pthread_t self = pthread_self();
    start(abort_later, &self);
    sleep(3600);
}

/* A copy of libc, mapped as data just below the loaded one, must not be taken for it. */
static void libc_mapped_twice(void)
{
    Dl_info libc;
    dladdr(stdout, &libc);
    int descriptor = open(libc.dli_fname, O_RDONLY);
    for (char *at = (char *)libc.dli_fbase - PAGE_SIZE;; at -= PAGE_SIZE) {
        if (mmap(at, PAGE_SIZE, PROT_READ, MAP_PRIVATE | MAP_FIXED_NOREPLACE, descriptor, 0) == at)
            break;
    }
    assertion();
    total++;
}

static long *events;
static sem_t worker_is_in;
static sem_t buffer_is_gone;

/* The semaphores make certain the order that a real race reaches by chance. */
static FRAME void flush_buffer(int is_final)
{
    if (is_final) {
        munmap(events, BUFFER_SIZE);
        sem_post(&buffer_is_gone);
        sleep(20);
    } else {
        sem_post(&worker_is_in);
        sem_wait(&buffer_is_gone);
        usleep(50000);
    }
    total += events[0];
}

static FRAME void finalize(void)
{
    flush_buffer(1);
    total++;
}

static FRAME void *trace(void *unused)
{
    flush_buffer(0);
    return unused;
}

/* A worker flushes a buffer while the exit handler flushes and unmaps it. */
static void double_flush(void)
{
    events = mmap(NULL, BUFFER_SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sem_init(&worker_is_in, 0, 0);
    sem_init(&buffer_is_gone, 0, 0);
    atexit(finalize);
    start(trace, NULL);
    sem_wait(&worker_is_in);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"null-read", null_read},
        {"null-call", null_call},
        {"wild-string", wild_string},
        {"overflow", overflow},
        {"overflow-thread", overflow_thread},
        {"heap-overrun", heap_overrun},
        {"double-free", double_free},
        {"assertion", assertion},
        {"plain-abort", plain_abort},
        {"handler-aborts", handler_aborts},
        {"handler-raises", handler_raises},
        {"overflow-handled", overflow_handled},
        {"overflow-aborted", overflow_aborted},
        {"overflow-unhandled", overflow_unhandled},
        {"watchdog", watchdog},
        {"libc-mapped-twice", libc_mapped_twice},
        {"double-flush", double_flush},
        {NULL},
    };
    return run_scenario(scenarios, argc, argv);
}
