/*
 * A copy from one place in a file to a place in another, by the kernel if it can. It goes on in the
 * background, so that the caller can prepare the next meanwhile.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

struct transfer {
    int source;
    uint64_t source_offset;
    int target;
    uint64_t target_offset;
    uint64_t size;

    int failure;
    bool is_running;
    pthread_t thread;
};

/* The transfer must stay in place, and its files open, until it is finished. */
void transfer_start(struct transfer *transfer);

/* Waits for it, if it was started. Returns 0 or an errno; ENODATA if the source is too short. */
int transfer_finish(struct transfer *transfer);
