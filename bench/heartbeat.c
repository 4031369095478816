/* Linked into a program, it answers each line of input with the longest stop since the last. */
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *beat(void *unused)
{
    double longest = 0;
    for (double last = now();;) {
        int is_asked = poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 1);
        double time = now();
        longest = time - last > longest ? time - last : longest;
        last = time;
        if (is_asked <= 0)
            continue;
        if (getchar() == EOF)
            return unused;
        printf("%f\n", longest);
        fflush(stdout);
        longest = 0;
    }
}

__attribute__((constructor)) static void start_beating(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, beat, NULL);
}
