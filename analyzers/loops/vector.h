/* Vectors, as parts of 64 bits. Parts and elements count from the least significant. */
#pragma once

#include "analyzers/loops/idioms.h"

enum {
    MAX_VECTOR_PARTS = 8
};

struct vector {
    unsigned count;
    ir_value parts[MAX_VECTOR_PARTS];
};

enum lane_operation {
    LANES_AND,
    LANES_AND_NOT, /* a & ~b */
    LANES_OR,
    LANES_OR_NOT,
    LANES_XOR,
    LANES_NOR,
    LANES_ADD,
    LANES_SUBTRACT,
    LANES_ADD_SATURATING,
    LANES_SUBTRACT_SATURATING,
    LANES_MIN,
    LANES_MAX,
    LANES_SHIFT_LEFT,
    LANES_SHIFT_RIGHT,
    LANES_SHIFT_RIGHT_SIGNED,
    LANES_COUNT_ONES,
    LANES_LEADING_ZEROS,

    /* These fill a lane with ones where they hold. */
    LANES_EQUAL,
    LANES_DIFFERENT,
    LANES_GREATER,
    LANES_GREATER_SIGNED,
    LANES_NOT_LESS,
    LANES_NOT_LESS_SIGNED,
    LANES_OVERLAP,
    LANES_DISJOINT,
};

struct vector vector_get(struct ir *ir, unsigned first_slot, unsigned count);
void vector_set(struct ir *ir, unsigned first_slot, const struct vector *vector);
/* As one number in the process's byte order. */
struct vector vector_load(struct ir *ir, ir_value address, unsigned count);
void vector_store(struct ir *ir, ir_value address, const struct vector *vector);

struct vector vector_splat(struct ir *ir, unsigned count, unsigned bits, ir_value element);
ir_value vector_element(struct ir *ir, const struct vector *vector, unsigned bits, unsigned index);
void vector_set_element(struct ir *ir, struct vector *vector, unsigned bits, unsigned index,
                        ir_value element);
/* The byte at an index that is not constant, modulo the size, which is 16 or 32. */
ir_value vector_pick_byte(struct ir *ir, const struct vector *vector, ir_value index);
/* `count` parts' worth of bytes from `first` on. Those outside the vector are zero. */
struct vector vector_bytes_from(struct ir *ir, const struct vector *vector, int first,
                                unsigned count);
/* `low`, followed by `high`. */
struct vector vector_join(const struct vector *low, const struct vector *high);
/* The elements of two parts in turn, as two parts. */
struct vector vector_interleave(struct ir *ir, unsigned bits, ir_value even, ir_value odd);

struct vector vector_apply(struct ir *ir, enum lane_operation operation, unsigned bits,
                           const struct vector *a, const struct vector *b);
/* The top bit of each element, packed. */
ir_value vector_signs(struct ir *ir, const struct vector *vector, unsigned bits);
ir_value vector_is_zero(struct ir *ir, const struct vector *vector);
