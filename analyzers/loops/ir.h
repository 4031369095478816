/*
 * Builds the operations for one instruction. A value keeps its meaning when the register that it
 * came from is written. Constants are folded, and copies and unused results dropped, so a lowering
 * can be written for clarity.
 */
#pragma once

#include <stddef.h>

#include "analyzers/loops/obstacle.h"
#include "analyzers/loops/operation.h"

typedef struct {
    uint16_t slot;
    uint64_t constant; /* if that is SLOT_CONSTANT */
} ir_value;

struct ir {
    uint64_t address;
    uint64_t next;
    bool is_big_endian;
    bool is_refused;
    size_t count;
    struct operation operations[MAX_OPERATIONS];
    /* For each register, the count after its last write. */
    uint16_t written_before[FIRST_TEMPORARY];
};

void ir_start(struct ir *ir, uint64_t address, bool is_big_endian);
/* False if the instruction was refused. */
bool ir_finish(struct ir *ir);
/* For an encoding that is reserved, or a form that is not modelled. */
void ir_refuse_if(struct ir *ir, bool condition);

ir_value ir_constant(uint64_t number);
bool ir_is_constant(ir_value value);
ir_value ir_get(struct ir *ir, unsigned slot);
void ir_set(struct ir *ir, unsigned slot, ir_value value);

ir_value ir_unary(struct ir *ir, enum opcode code, unsigned bits, ir_value a);
ir_value ir_binary(struct ir *ir, enum opcode code, unsigned bits, ir_value a, ir_value b);
ir_value ir_ternary(struct ir *ir, enum opcode code, unsigned bits, ir_value a, ir_value b,
                    ir_value c);
ir_value ir_in_lanes(struct ir *ir, enum opcode code, unsigned bits, ir_value a, ir_value b);
ir_value ir_select_lanes(struct ir *ir, unsigned bits, ir_value a, ir_value b, ir_value c);

ir_value ir_unknown(struct ir *ir, enum obstacle_kind kind);
ir_value ir_load(struct ir *ir, unsigned bits, ir_value address, enum operation_flag flags);
void ir_store(struct ir *ir, unsigned bits, ir_value address, ir_value value);
void ir_branch(struct ir *ir, ir_value condition, ir_value target, enum operation_flag flags);
void ir_jump(struct ir *ir, ir_value target, enum operation_flag flags);
void ir_require(struct ir *ir, ir_value condition, enum obstacle_kind otherwise);
/* It comes last. Every call that is modelled returns 0, so its result is set before it. */
void ir_system_call(struct ir *ir);
