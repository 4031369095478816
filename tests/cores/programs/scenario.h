/* Each program here holds several scenarios, and runs the one that its first argument names. */
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Keeps a function as a frame of its own, with its own name, at any optimisation level. */
#define FRAME __attribute__((noinline, noclone))

struct scenario {
    const char *name;
    void (*run)(void);
};

/* Small stacks make small cores. */
static inline pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, function, argument) != 0)
        exit(3);
    return thread;
}

/* The list ends with a NULL name. */
static inline int run_scenario(const struct scenario *scenarios, int argc, char **argv)
{
    for (; argc > 1 && scenarios->name; scenarios++) {
        if (strcmp(argv[1], scenarios->name) == 0) {
            scenarios->run();
            return 0;
        }
    }
    fputs("no such scenario\n", stderr);
    return 3;
}
