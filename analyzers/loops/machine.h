/*
 * Runs one thread on from where the dump stopped it. It keeps track of which bits are unknown, and
 * stops when one of those would choose a branch or an address.
 */
#pragma once

#include "analyzers/loops/code.h"
#include "analyzers/loops/overlay.h"

/* An operation that was run, and what its slot or its memory held before. */
struct undo {
    const struct operation *operation;
    uint64_t old;
};

/* Called before each operation. */
struct observer {
    void (*notify)(void *context, const struct operation *operation, const struct inputs *values);
    void *context;
};

struct machine {
    struct code *code;
    struct overlay overlay;
    struct contents slots[SLOT_COUNT];
    struct obstacle causes[SLOT_COUNT]; /* of the slots' unknown bits */
    uint64_t pc;
    int64_t steps;
    struct instruction *instruction; /* the last that was begun */
    const char *system_call;         /* the last that was made */
    struct obstacle obstacle;        /* why it has stopped */
    struct observer observer;

    int64_t started_at;                       /* by the code's clock */
    VECTOR(const struct instruction *) known; /* each that it has run, once */

    bool is_tracing;
    struct undo *trace;
    size_t trace_length;
    size_t trace_capacity;
};

struct machine *machine_new(struct code *code);
void machine_free(struct machine **machine);

/* Forgets the last replay. A thread that is asleep is put back before its system call. */
void machine_start(struct machine *machine, size_t thread);
/* Runs one instruction. False if it meets an obstacle, and from then on. */
bool machine_step(struct machine *machine);
