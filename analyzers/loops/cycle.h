/* Watches a proved cycle go round, to learn what there is to say about it. */
#pragma once

#include "analyzers/loops/origins.h"

/* One instruction of the cycle. Where it runs more than once, the details are of the last time. */
struct visit {
    const struct instruction *instruction;
    int64_t times;
    int64_t call_depth;
    uint64_t successor;
    bool has_several_successors;

    bool is_conditional;
    uint64_t other_way;
    struct comparison comparison;
    bool tests_several_words;

    int64_t chases;     /* the times that it loaded through the pointer that it had loaded before */
    uint64_t last_node; /* that pointer */
    int64_t step;       /* of a counter that it adds a constant to */
};

struct cycle {
    struct machine *machine;
    struct arena arena;
    int64_t period;
    struct origins *origins;

    /* From the head, which is the lowest address in the loop's own function. */
    VECTOR(struct visit *) visits;
    struct map visits_by_address;
    VECTOR(const struct visit *) exits;
    struct map updated_words; /* atomically; by address */
    uint64_t last_update;
    struct map copied; /* the values that it stores outside the stack */

    /* The range of the stack pointer. */
    uint64_t stack_low;
    uint64_t stack_high;
};

/* The machine must be on the cycle, and is left at its head. */
void cycle_watch(struct cycle *cycle, struct machine *machine, int64_t period);
void cycle_release(struct cycle *cycle);

bool cycle_copies(const struct cycle *cycle, const struct origin *value);
bool cycle_has(const struct cycle *cycle, uint64_t address);
/* Whether an address is in the frame of the loop's function, or likely to be. */
bool cycle_is_local(const struct cycle *cycle, uint64_t address);
bool cycle_is_unchanged_local(const struct cycle *cycle, uint64_t address);
