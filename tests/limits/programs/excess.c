/* Processes that are too much in some way. The arguments after the scenario say how much. */
#include <assert.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

#include "../../cores/programs/scenario.h"

enum {
    STACK_SIZE = 64 << 20,
    LARGE_FRAME_SIZE = 1 << 16,
    RING_NODES = 64,
    FLAG_COUNT = 16,
};

static long amount, count = 1;
static volatile long sink;

/* The last thread to call this tells the test. */
static void arrive(void)
{
    static _Atomic long arrived;

    if (++arrived == count)
        (void)!write(STDOUT_FILENO, "ready\n", strlen("ready\n"));
}

static FRAME void rest(void)
{
    arrive();
    while (sink >= 0)
        pause();
}

static void in_each_thread(void *(*function)(void *), size_t stack_size)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    pthread_t thread;
    for (long i = 0; i < count; i++) {
        if (pthread_create(&thread, &attributes, function, NULL) != 0)
            exit(3);
    }
    for (;;)
        pause();
}

static FRAME void descend(long depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        rest();
    sink = 0;
}

static void *descend_by_frames(void *unused)
{
    descend(amount);
    return unused;
}

static void deep(void)
{
    in_each_thread(descend_by_frames, STACK_SIZE / 4);
}

static FRAME void descend_far(long bytes)
{
    volatile char room[LARGE_FRAME_SIZE];
    room[0] = 0;
    if (bytes > 0)
        descend_far(bytes - LARGE_FRAME_SIZE);
    else
        rest();
    sink = (unsigned char)room[0];
}

static void *descend_by_bytes(void *unused)
{
    descend_far(amount);
    return unused;
}

static void large_stack(void)
{
    in_each_thread(descend_by_bytes, STACK_SIZE);
}

static void long_message(void)
{
    char *claim = calloc((size_t)amount + 1, 1);
    memset(claim, 'y', (size_t)amount);
    __assert_fail(claim, "excess.c", 1, "long_message");
}

static char long_text[1 << 17];

static void long_string(void)
{
    memset(long_text, 'y', sizeof(long_text) - 1);
    sink = long_text[amount] == 0;
    rest();
}

/* Each pass clears the block again, with few instructions for each word. */
static void touching(void)
{
    typedef uint64_t words __attribute__((vector_size(16)));
    static volatile words block[1 << 18];

    volatile words *end = block + amount / (long)sizeof(*block);
    arrive();
    for (;;) {
        for (volatile words *next = block; next < end; next += 16) {
#pragma GCC unroll 16
            for (int i = 0; i < 16; i++)
                next[i] = (words){0};
        }
    }
}

/* It walks a ring whose nodes are spread over the heap. */
static void large_heap(void)
{
    void *volatile *heap = calloc((size_t)amount, 1);
    size_t size = (size_t)amount / sizeof(*heap);
    for (size_t i = 0; i < size; i += size / RING_NODES)
        heap[i] = (void *)&heap[i + size / RING_NODES < size ? i + size / RING_NODES : 0];
    arrive();
    for (void *volatile *node = heap; node;)
        node = *node;
}

static volatile long flags[FLAG_COUNT];

static void sleeping(void)
{
    struct timespec delay = {amount / 1000, amount % 1000 * 1000 * 1000};
    arrive();
    while (!flags[0])
        nanosleep(&delay, NULL);
}

/* Unrolled, it has an exit and a word for each flag. */
static FRAME void *watch_flags(void *unused)
{
    arrive();
    for (;;) {
#pragma GCC unroll 16
        for (int i = 0; i < FLAG_COUNT; i++) {
            if (flags[i])
                return unused;
        }
        usleep(100000);
    }
}

static void many_cycles(void)
{
    in_each_thread(watch_flags, LARGE_FRAME_SIZE);
}

static sigjmp_buf recovery;

static void recover(int signal)
{
    siglongjmp(recovery, signal);
}

static FRAME void fault(void)
{
    raise(SIGSEGV);
    sink = 0;
}

static void die_of_it(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

/* It survives some faults, and its handler then makes the next one fatal. */
static void faulting(void)
{
    signal(SIGSEGV, recover);
    for (volatile long i = 0; i < amount; i++) {
        if (!sigsetjmp(recovery, 1))
            fault();
    }
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = die_of_it, .sa_flags = SA_NODEFER}, NULL);
    fault();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"deep", deep},
        {"large-stack", large_stack},
        {"long-message", long_message},
        {"long-string", long_string},
        {"touching", touching},
        {"large-heap", large_heap},
        {"sleeping", sleeping},
        {"many-cycles", many_cycles},
        {"faulting", faulting},
        {NULL},
    };

    amount = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    count = argc > 3 ? strtol(argv[3], NULL, 10) : 1;
    return run_scenario(scenarios, argc, argv);
}
