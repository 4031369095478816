#pragma once

#include <errno.h>
#include <time.h>

/* From some fixed moment; for measuring how long things take. */
static inline double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline struct timespec clock_span(double seconds)
{
    time_t whole = (time_t)seconds;
    return (struct timespec){whole, (long)((seconds - (double)whole) * 1e9)};
}

static inline void clock_sleep(double seconds)
{
    struct timespec left = clock_span(seconds);
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}
