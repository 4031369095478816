/* Loops that never end. */
#include <sched.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#include "scenario.h"

enum {
    LONG_RING = 5000,
    TEXT_SIZE = 300,
};

struct node {
    struct node *next;
    long key;
};

struct node nodes[LONG_RING];
struct node *top = &nodes[0];
volatile int ready;
int plain_flag;
volatile unsigned long sink;
volatile int latch;
pthread_spinlock_t spin_lock;
pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
__thread volatile int attempts;
char text[TEXT_SIZE], other_text[TEXT_SIZE], copy[TEXT_SIZE];

FRAME static void move_top(void)
{
    top = &nodes[1];
}

FRAME static void push(struct node *node)
{
    struct node *seen = *(struct node *volatile *)&top;
    move_top();
    do
        node->next = seen;
    while (!__sync_bool_compare_and_swap(&top, seen, node));
}

static void stale_swap(void)
{
    push(&nodes[2]);
}

static void first_push(void)
{
    top = NULL;
    push(&nodes[2]);
}

static void *set_flag(void *unused)
{
    usleep(10 * 1000);
    plain_flag = 1;
    return unused;
}

/* It ends unless it is optimised. */
FRAME static void await_plain_flag(void)
{
    while (!plain_flag) /* NOLINT(bugprone-infinite-loop) */
        continue;
}

static void hoisted_load(void)
{
    start(set_flag, NULL);
    await_plain_flag();
}

FRAME static long position_of(const struct node *node, long key)
{
    long position = 0;
    for (; node && node->key != key; node = node->next)
        position++;
    return position;
}

static void search_ring(int length)
{
    for (int i = 0; i < length; i++)
        nodes[i] = (struct node){&nodes[(i + 1) % length], i};
    sink = position_of(top, -1);
}

/* This ring is meant to be one. */
FRAME static void round_robin(void)
{
    for (int i = 0; i < 3; i++)
        nodes[i].next = &nodes[(i + 1) % 3];
    for (struct node *node = top; !ready; node = node->next)
        sink = node->key;
}

static void ring(void)
{
    search_ring(3);
}

static void long_ring(void)
{
    search_ring(LONG_RING);
}

FRAME static void counting_wait(void)
{
    while (!ready)
        sink++;
}

FRAME static void sleeping_poll(void)
{
    while (!ready)
        usleep(1);
}

FRAME static void yielding_poll(void)
{
    while (!ready)
        sched_yield();
}

static void *lock_and_leave(void *unused)
{
    pthread_spin_lock(&spin_lock);
    return unused;
}

FRAME static void holder_gone(void)
{
    pthread_spin_init(&spin_lock, PTHREAD_PROCESS_PRIVATE);
    pthread_join(start(lock_and_leave, NULL), NULL);
    pthread_spin_lock(&spin_lock);
    sink++;
}

static void *latch_and_block(void *unused)
{
    latch = 1;
    pthread_mutex_lock(&table_lock);
    return unused;
}

FRAME static void holder_blocked(void)
{
    pthread_mutex_lock(&table_lock);
    start(latch_and_block, NULL);
    while (!latch)
        usleep(1000);
    while (__sync_lock_test_and_set(&latch, 1))
        continue;
}

FRAME static void trying_lock(void)
{
    pthread_mutex_lock(&table_lock);
    while (pthread_mutex_trylock(&table_lock) != 0)
        continue;
}

FRAME static void countdown(void)
{
    for (unsigned i = 100; i >= 0; i--)
        sink = i;
}

FRAME static void overstep(void)
{
    sink = 7;
    for (uint64_t left = sink; left != 0; left -= 2)
        sink = left;
}

FRAME static void thread_local_count(void)
{
    while (attempts < 3)
        sink = attempts;
}

FRAME static uint64_t scramble(uint64_t number, unsigned way)
{
    switch (way) {
    case 0:
        return number * 0x9e3779b97f4a7c15 / (way + 7);
    case 1:
        return number << 13 | number >> 51;
    case 2:
        return (uint64_t)((unsigned __int128)number * 1000003 >> 40);
    case 3:
        return (int64_t)number % -37 + __builtin_popcountll(number);
    case 4:
        return __builtin_bswap64(number) ^ __builtin_clzll(number | 1);
    default:
        return (int32_t)number < 0 ? ~number : (int16_t)number;
    }
}

/* The bucket that it looks for is past the last, so the search comes round. */
FRAME static void arithmetic(void)
{
    uint64_t (*volatile step)(uint64_t, unsigned) = scramble;
    for (uint64_t bucket = 1; bucket != (uint64_t)ready + 60; bucket %= 59) {
        for (unsigned way = 0; way < 6; way++)
            bucket = step(bucket + way, way);
        bucket += sink;
    }
}

FRAME static size_t inspect(size_t size)
{
    memcpy(copy, text, size);
    memmove(copy + 1, copy, size / 2);
    memset(copy, 'z', size / 3);
    size_t sum = strlen(copy) + strnlen(text, size) + strspn(text, "abcdefg") + strcspn(text, "!?");
    sum += (strchr(text, '!') != NULL) + (strrchr(text, 'b') != NULL);
    sum += (memchr(text, '!', size) != NULL) + (strstr(text, "fga!") != NULL);
    sum += (strcmp(text, other_text) < 0) + (strncmp(text, other_text, size) < 0);
    sum += memcmp(text, other_text, size) < 0;
    return sum + (size_t)(stpcpy(copy, other_text) - copy);
}

FRAME static void strings(void)
{
    for (int i = 0; i < TEXT_SIZE - 1; i++)
        text[i] = other_text[i] = (char)('a' + i % 7);
    text[TEXT_SIZE - 5] = '!';
    while (inspect(TEXT_SIZE - 1 - sink) != 0)
        continue;
}

static void *want_table(void *unused)
{
    pthread_mutex_lock(&table_lock);
    return unused;
}

static void holding_lock(void)
{
    pthread_mutex_lock(&table_lock);
    start(want_table, NULL);
    start(want_table, NULL);
    usleep(20 * 1000);
    ring();
}

static void *join_crowd(void *unused)
{
    while (!ready)
        continue;
    return unused;
}

static void crowd(void)
{
    start(join_crowd, NULL);
    start(join_crowd, NULL);
    pthread_join(start(join_crowd, NULL), NULL);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"stale-swap", stale_swap},
        {"first-push", first_push},
        {"round-robin", round_robin},
        {"trying-lock", trying_lock},
        {"hoisted-load", hoisted_load},
        {"ring", ring},
        {"long-ring", long_ring},
        {"counting-wait", counting_wait},
        {"sleeping-poll", sleeping_poll},
        {"yielding-poll", yielding_poll},
        {"holder-gone", holder_gone},
        {"holder-blocked", holder_blocked},
        {"countdown", countdown},
        {"overstep", overstep},
        {"thread-local", thread_local_count},
        {"arithmetic", arithmetic},
        {"strings", strings},
        {"holding-lock", holding_lock},
        {"crowd", crowd},
        {NULL},
    };
    /* The kernel leaves out memory that was never written, and then nothing can be proved. */
    memset(nodes, 0, sizeof(nodes));
    return run_scenario(scenarios, argc, argv);
}
