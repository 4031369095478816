/* Healthy by itself. Under the Coz profiler, each of these threads leaves a timer behind. */
#include "scenario.h"

static void *job(void *unused)
{
    return unused;
}

int main(void)
{
    for (int i = 0; i < 3000; i++)
        pthread_join(start(job, NULL), NULL);
    return 0;
}
