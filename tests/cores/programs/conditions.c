/* Healthy: idle pools whose conditions have been signalled a few times, each a different number. */
#include <unistd.h>

#include "scenario.h"

enum {
    POOL_COUNT = 24,
    MAX_WORKERS = 3,
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
pthread_cond_t conditions[POOL_COUNT];
static int wait_count;

static FRAME void *work(void *condition)
{
    pthread_mutex_lock(&mutex);
    for (;;) {
        wait_count++;
        pthread_cond_wait(condition, &mutex);
    }
}

static void await_waits(int count)
{
    for (int seen = 0; seen < count; usleep(100)) {
        pthread_mutex_lock(&mutex);
        seen = wait_count;
        pthread_mutex_unlock(&mutex);
    }
}

static void used(void)
{
    int expected = 0;
    for (int pool = 0; pool < POOL_COUNT; pool++) {
        pthread_cond_init(&conditions[pool], NULL);
        for (int i = 0; i <= pool % MAX_WORKERS; i++) {
            start(work, &conditions[pool]);
            await_waits(++expected);
        }
        for (int i = 0; i < pool / MAX_WORKERS; i++) {
            pthread_cond_signal(&conditions[pool]);
            await_waits(++expected);
        }
    }
    sleep(3600);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"used", used},
        {NULL},
    };
    return run_scenario(scenarios, argc, argv);
}
