/*
 * Follows values through registers and memory, so that a test can be put in the programmer's terms:
 * this word against that register. It only explains. No proof depends on it.
 */
#pragma once

#include "analyzers/loops/machine.h"

enum origin_kind {
    ORIGIN_CONSTANT,
    ORIGIN_HELD, /* it was in `slot` when the following began */
    ORIGIN_LOADED,
    ORIGIN_DERIVED, /* `slot` is the first register that held it, if one did */
};

struct origin {
    enum origin_kind kind;
    unsigned slot;
    uint64_t address; /* that it was loaded from; of a derived value, first stored to */
    unsigned size;
    bool is_update;   /* it was loaded by an atomic read-modify-write */
    bool is_selected; /* by a conditional move */
    uint64_t value;
    uint64_t mask; /* of the bits that are tested; 0 for all */

    const struct operation *load; /* the last that led to it */

    /* A chain of additions of constants is a counter if it comes back to its first. */
    const struct operation *addition;
    uint64_t added; /* since that one began */
    int64_t step;   /* what one trip round the chain adds */
};

struct comparison {
    enum opcode code; /* IR_MOVE if there is none */
    unsigned bits;
    struct origin a;
    struct origin b;
};

struct provenance {
    struct origin origin;
    struct comparison comparison; /* that the value is the result of */
};

struct origins {
    struct machine *machine;
    struct arena *arena;
    struct provenance slots[SLOT_COUNT];
    struct map stores;
    bool is_written[FIRST_TEMPORARY];
};

struct origins *origins_new(struct machine *machine, struct arena *arena);
/* To be called before each operation. */
void origins_follow(struct origins *origins, const struct operation *operation,
                    const struct inputs *values);
