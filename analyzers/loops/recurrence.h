/*
 * The proof. A window is a stretch of a replay that ends at the address where it began. Walking
 * back over it gives the bits, at its start, that settle all its branches and addresses. To those
 * are added the bits that settle their own values at its end, until no more come. If all of them
 * end as they began, the next pass takes the same path and restores them again, and so on for ever.
 * Every other bit, such as a counter that nothing tests, may drift.
 */
#pragma once

#include "analyzers/loops/machine.h"

enum {
    MAX_WITNESSES = 8
};

/* Bits that mattered and had changed. Until they are back, another walk would be wasted. */
struct witness {
    const uint64_t *place;
    uint64_t mask;
    uint64_t value;
};

struct recurrence {
    struct machine *machine;
    size_t start; /* of the window, in the machine's trace */
    struct witness witnesses[MAX_WITNESSES];
    size_t witness_count; /* ever added; the latest are kept */

    /* Like the planes of a word. */
    uint64_t earlier[SLOT_COUNT];
    uint64_t demand[SLOT_COUNT];
    uint64_t kept[FIRST_TEMPORARY];
    VECTOR(struct word *) words; /* those in the slice */
};

/* Begins a window where the machine stands. */
void recurrence_open(struct recurrence *recurrence);
bool recurrence_is_worth_testing(const struct recurrence *recurrence);
/* For a window that ends where the machine stands. It gives up when the work passes the limit. */
bool recurrence_holds(struct recurrence *recurrence, int64_t work_limit);
/* After that: completes the words' steering planes with what led up to the window. */
void recurrence_add_lead_in(struct recurrence *recurrence);
