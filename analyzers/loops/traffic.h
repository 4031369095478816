/*
 * Which replays touch the same memory. A loop is proved alone, but the process may not leave it so.
 */
#pragma once

#include "analyzers/loops/overlay.h"
#include "schema/loops.h"

/* Zeroed, it is empty. */
struct traffic {
    struct arena arena;
    struct map words;         /* by address */
    struct map awaited_words; /* the parts of the locks that threads sleep on */
    VECTOR(struct use) uses;
};

void traffic_release(struct traffic *traffic);

/* The lock may be NULL. */
void traffic_add_sleeper(struct traffic *traffic, struct lock *lock);
void traffic_add_replay(struct traffic *traffic, struct loop *loop, const struct overlay *overlay,
                        bool is_cycle);

/* Sets `is_disturbed` and `feeds_another` of the cycles. */
void traffic_settle(const struct traffic *traffic);
