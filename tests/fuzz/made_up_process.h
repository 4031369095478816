/*
 * A process for the prover. It is made from a `struct setting` and then machine code, after which a
 * jump leads back to the code's start.
 */
#pragma once

#include "schema/image.h"

enum {
    MAX_MADE_UP_THREADS = 3
};

struct setting {
    uint8_t architecture;
    uint8_t thread_count;
    uint8_t sharing;
    uint8_t sleeping_call; /* of the last thread; 0 if it runs */
    uint8_t registers[28];
    char data[64];
};

struct made_up_process {
    struct setting setting;
    struct slice code;
    struct thread *threads[MAX_MADE_UP_THREADS]; /* each has its position as its key */
};

/* Only its architecture and byte order are set. */
struct image made_up_architecture(uint8_t number);

/* The input must hold a setting. The threads are added to the dump. */
struct image made_up_image(struct made_up_process *process, struct slice input, struct dump *dump);
