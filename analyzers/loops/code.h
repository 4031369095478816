/* The instructions of one process, each lowered once for all its threads. */
#pragma once

#include "analyzers/loops/processor.h"
#include "base/map.h"

struct instruction {
    uint64_t address;
    uint64_t next;
    enum obstacle_kind obstacle; /* why it cannot be run, if it cannot */
    bool is_changeable;          /* as the code of a JIT compiler is */
    bool is_unverified;
    const char *system_call; /* if these operations stand for the kernel's side of one */
    size_t count;
    const struct operation *operations;

    struct instruction *successor; /* the last to follow it, which saves most look-ups */
    int64_t last_run;              /* by the clock below */
};

struct code {
    const struct image *image;
    const struct processor *processor;
    struct arena arena;
    struct map instructions;
    struct map system_calls;
    int64_t clock; /* instructions run, by all replays */
    int64_t work;  /* operations run, and other effort in the same measure */
};

void code_release(struct code *code);

struct instruction *code_at(struct code *code, uint64_t address);
const struct instruction *code_of_system_call(struct code *code, uint64_t number);
/* In assembly language. */
void code_describe(const struct code *code, uint64_t address, struct buffer *out);

/* NULL if the instruction has no such operation. */
const struct operation *instruction_find(const struct instruction *instruction, enum opcode code);
