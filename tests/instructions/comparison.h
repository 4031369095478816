/* Holds what the machine claims to know against what really happened. */
#pragma once

#include "tests/instructions/replay.h"

/* A real run. */
struct truth {
    struct snapshot end;
    struct contents before[FIRST_TEMPORARY];
    struct contents after[FIRST_TEMPORARY];
};

/* The bit positions that have really changed, in any register or word, over several trials. */
struct evidence {
    uint64_t changed;
    uint64_t foreseen; /* those whose change the machine knew */
    bool has_written;  /* by the machine's account */
    bool reads_clock;  /* which nobody can foresee */
};

/* Adds a line to `faults` for each difference. */
void compare(const struct replay *replay, const struct truth *truth, struct evidence *evidence,
             struct buffer *faults);

/* Whether the machine has been right only by changing nothing, or by knowing only flags. */
bool is_vacuous(const struct evidence *evidence);

/* The trial's instructions, and the slots that they read. */
void describe_trial(struct replay *replay, struct buffer *out);
