/* Loops that make progress, or that something outside the core will end. */
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "scenario.h"

#define LONG_ENOUGH (1ULL << 44)

enum {
    PAGE = 4096,
    CROWD = 64,
    POLLERS = 300,
    FIBER_STACK = 16 * PAGE,
    SECONDS = 600,
};

volatile uint64_t total;
volatile uint64_t first_seed = 88172645463325252;
volatile int turn;
volatile int latch;
volatile sig_atomic_t has_rung;

static void *count(void *unused)
{
    uint64_t state = first_seed;
    for (uint64_t i = 0; i < LONG_ENOUGH; i++)
        state = state * 6364136223846793005 + i;
    total = state;
    return unused;
}

static void counting(void)
{
    count(NULL);
}

static void many_counting(void)
{
    for (int i = 1; i < CROWD; i++)
        start(count, NULL);
    count(NULL);
}

/* Only the high bits of the counter matter, and they change rarely. */
static void slow_carry(void)
{
    while (!(total >> 44))
        total++;
}

static void searching(void)
{
    for (uint64_t state = first_seed; state != 1; total = state) {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
    }
}

/* With its registers taken as zero, this would be at a fixed point. */
static void converging(void)
{
    double level = (double)first_seed;
    while (level > 1)
        level *= 1 - 1e-15;
}

/* So would this, with the page taken as zeros. */
static void undumped_step(void)
{
    volatile uint64_t *step =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *step = 1;
    madvise((void *)step, PAGE, MADV_DONTDUMP);
    for (uint64_t done = 0; done < LONG_ENOUGH;)
        done += *step;
}

/* And this, with the vDSO's data as the core has it. */
static void watching_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    for (time_t deadline = now.tv_sec + SECONDS; now.tv_sec < deadline;)
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

static void *swap_upwards(void *unused)
{
    uint64_t seen = 0;
    while (seen < LONG_ENOUGH)
        seen = __sync_val_compare_and_swap(&total, seen, seen + 1);
    return unused;
}

static void swapping(void)
{
    start(swap_upwards, NULL);
    swap_upwards(NULL);
}

/* Each thread, replayed alone, ends up waiting for the other. */
static void *take_turns(void *player)
{
    int own = player != NULL;
    while (total < LONG_ENOUGH) {
        while (turn != own)
            continue;
        total++;
        turn = !own;
    }
    return NULL;
}

static void taking_turns(void)
{
    start(take_turns, (void *)&turn);
    take_turns(NULL);
}

static void *count_with_latch(void *unused)
{
    count(NULL);
    latch = 0;
    return unused;
}

static void live_holder(void)
{
    latch = 1;
    start(count_with_latch, NULL);
    while (__sync_lock_test_and_set(&latch, 1))
        continue;
}

static void *sleep_with_latch(void *unused)
{
    sleep(SECONDS);
    latch = 0;
    return unused;
}

static void sleeping_holder(void)
{
    latch = 1;
    start(sleep_with_latch, NULL);
    while (latch)
        continue;
}

volatile int *volatile waiter;

static void *grant_later(void *unused)
{
    sleep(SECONDS);
    *waiter = 1;
    return unused;
}

/* All that steers it is in its own frame, but another thread knows where that is. */
FRAME static int try_wait(void)
{
    volatile int is_granted = 0;
    waiter = &is_granted;
    for (int i = 0; i < 50 && !is_granted; i++)
        continue;
    waiter = &turn;
    return is_granted;
}

static void waiting_on_stack(void)
{
    start(grant_later, NULL);
    while (!try_wait())
        continue;
}

jmp_buf in_scheduler, in_fiber;

static void run_fiber(void)
{
    while (__sync_lock_test_and_set(&latch, 1)) {
        if (!_setjmp(in_fiber))
            _longjmp(in_scheduler, 1);
    }
    exit(0);
}

/* The lock lies between two stacks, and is in neither. */
static void switching_fibers(void)
{
    static char stack[FIBER_STACK];
    static ucontext_t context;
    latch = 1;
    start(sleep_with_latch, NULL);
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
    makecontext(&context, run_fiber, 0);
    if (!_setjmp(in_scheduler))
        setcontext(&context);
    _longjmp(in_fiber, 1);
}

static void *produce(void *unused)
{
    for (;;)
        total++;
    return unused;
}

static void producing(void)
{
    start(produce, NULL);
    while (total < LONG_ENOUGH)
        continue;
}

static void *poll_latch(void *unused)
{
    while (!latch)
        usleep(100 * 1000);
    return unused;
}

static void many_polling(void)
{
    for (int i = 0; i < POLLERS; i++)
        start(poll_latch, NULL);
    counting();
}

static void shared_flag(void)
{
    volatile int *flag =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *flag = 0;
    while (!*flag)
        continue;
}

static void ring_bell(int number)
{
    has_rung = number;
}

static void awaiting_signal(void)
{
    signal(SIGALRM, ring_bell);
    alarm(SECONDS);
    while (!has_rung)
        continue;
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"counting", counting},
        {"many-counting", many_counting},
        {"slow-carry", slow_carry},
        {"searching", searching},
        {"converging", converging},
        {"undumped-step", undumped_step},
        {"watching-clock", watching_clock},
        {"swapping", swapping},
        {"taking-turns", taking_turns},
        {"live-holder", live_holder},
        {"sleeping-holder", sleeping_holder},
        {"waiting-on-stack", waiting_on_stack},
        {"switching-fibers", switching_fibers},
        {"producing", producing},
        {"many-polling", many_polling},
        {"shared-flag", shared_flag},
        {"awaiting-signal", awaiting_signal},
        {NULL},
    };
    latch = 0; /* so that its page is in the core */
    return run_scenario(scenarios, argc, argv);
}
