/* Healthy: 2,000 idle threads, each 30 calls deep along its own path through 64 functions. */
#include <pthread.h>
#include <unistd.h>

enum {
    THREAD_COUNT = 2000,
    DEPTH = 29,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static unsigned seeds[THREAD_COUNT];
static long (*steps[64])(int depth, unsigned seed);

/* Adding a different number keeps each from being a tail call, or merged with the others. */
#define DEFINE_STEP(n)                                                                             \
    static long step_##n(int depth, unsigned seed)                                                 \
    {                                                                                              \
        if (depth == 0)                                                                            \
            return pthread_mutex_lock(&lock) + pthread_cond_wait(&never, &lock) + 0##n;            \
        seed = seed * 1103515245 + 12345;                                                          \
        return steps[seed >> 26](depth - 1, seed) + 0##n + 1;                                      \
    }
#define LIST_STEP(n) step_##n,
#define EIGHT(each, n)                                                                             \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7)
#define ALL(each)                                                                                  \
    EIGHT(each, 0)                                                                                 \
    EIGHT(each, 1)                                                                                 \
    EIGHT(each, 2) EIGHT(each, 3) EIGHT(each, 4) EIGHT(each, 5) EIGHT(each, 6) EIGHT(each, 7)

ALL(DEFINE_STEP)
static long (*steps[64])(int depth, unsigned seed) = {ALL(LIST_STEP)};

static void *run(void *seed)
{
    return steps[0](DEPTH, *(unsigned *)seed) ? seed : NULL;
}

int main(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 64 << 10);
    for (unsigned i = 0; i < THREAD_COUNT; i++) {
        pthread_t thread;
        seeds[i] = i;
        if (pthread_create(&thread, &attributes, run, &seeds[i]) != 0)
            return 3;
    }
    return pause();
}
