/* What the lowerings of all processors are written in. Unless it takes `bits`, each works on 64. */
#pragma once

#include "analyzers/loops/ir.h"

ir_value ir_add(struct ir *ir, ir_value a, ir_value b);
ir_value ir_offset(struct ir *ir, ir_value base, int64_t offset);
ir_value ir_and(struct ir *ir, ir_value a, ir_value b);
ir_value ir_mask(struct ir *ir, ir_value a, uint64_t mask);
ir_value ir_or(struct ir *ir, ir_value a, ir_value b);
ir_value ir_xor(struct ir *ir, ir_value a, ir_value b);
ir_value ir_not(struct ir *ir, ir_value a);
ir_value ir_negate(struct ir *ir, unsigned bits, ir_value a);
ir_value ir_left(struct ir *ir, ir_value a, unsigned count);
ir_value ir_right(struct ir *ir, ir_value a, unsigned count);
ir_value ir_rotate_right(struct ir *ir, unsigned bits, ir_value a, ir_value count);
ir_value ir_low(struct ir *ir, unsigned bits, ir_value a);
ir_value ir_signed(struct ir *ir, unsigned bits, ir_value a);
ir_value ir_extend(struct ir *ir, unsigned bits, bool is_signed, ir_value a);
ir_value ir_field(struct ir *ir, ir_value a, unsigned low, unsigned count);
/* `old`, with the bits that `mask` selects taken from `new`. */
ir_value ir_blend(struct ir *ir, ir_value old, ir_value new, ir_value mask);
ir_value ir_insert(struct ir *ir, ir_value old, ir_value field, unsigned low, unsigned count);
ir_value ir_remainder(struct ir *ir, unsigned bits, ir_value a, ir_value b, ir_value quotient);

/* Conditions are 0 or 1. */
ir_value ir_flip(struct ir *ir, ir_value condition);
ir_value ir_is(struct ir *ir, unsigned bits, ir_value a, uint64_t number);
ir_value ir_is_negative(struct ir *ir, unsigned bits, ir_value a);
ir_value ir_select(struct ir *ir, ir_value condition, ir_value then, ir_value otherwise);
ir_value ir_undefined(struct ir *ir);

/* A result, and the flags that it sets. */
struct outcome {
    ir_value result;
    ir_value is_zero;
    ir_value is_negative;
    ir_value carry; /* of a subtraction, the borrow */
    ir_value overflow;
    ir_value is_less; /* negative or overflowed but not both; kept whole, it explains a test */
};

struct outcome ir_sum(struct ir *ir, unsigned bits, ir_value a, ir_value b, ir_value carry);
struct outcome ir_difference(struct ir *ir, unsigned bits, ir_value a, ir_value b, ir_value borrow);
/* With no carry or overflow. */
struct outcome ir_plain_outcome(struct ir *ir, unsigned bits, ir_value result);

void ir_require_aligned(struct ir *ir, ir_value address, unsigned size);

/* A replay starts with no reservation, as a thread does after a signal. */
ir_value ir_load_reserved(struct ir *ir, unsigned bits, ir_value address);
/* Gives whether the address is reserved, and ends the reservation. */
ir_value ir_take_reservation(struct ir *ir, unsigned bits, ir_value address);
/* It comes last. */
void ir_store_if(struct ir *ir, ir_value condition, unsigned bits, ir_value address,
                 ir_value value);

enum update {
    UPDATE_SWAP,
    UPDATE_ADD,
    UPDATE_AND,
    UPDATE_CLEAR,
    UPDATE_OR,
    UPDATE_XOR,
    UPDATE_MIN,
    UPDATE_MAX,
    UPDATE_MIN_SIGNED,
    UPDATE_MAX_SIGNED,
};

ir_value ir_combine(struct ir *ir, enum update update, unsigned bits, ir_value old, ir_value value);
/* An atomic read-modify-write of an aligned word. Gives the old value. */
ir_value ir_update(struct ir *ir, enum update update, unsigned bits, ir_value address,
                   ir_value value);
