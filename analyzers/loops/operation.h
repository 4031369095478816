/*
 * The intermediate form, into which every processor's instructions are lowered. An operation reads
 * up to three slots, a, b and c, and writes one. A slot holds 64 bits: a register, a flag, a part
 * of a vector, or a temporary. An operation sees only the low `bits` of each, and zero-extends its
 * result.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_OPERATIONS = 768, /* for one instruction */
    CALL_ARGUMENT_SLOTS = 5,

    SLOT_ZERO = 0,
    SLOT_CONSTANT, /* reads as the operation's own constant */
    SLOT_NOTHING,  /* the target of an operation that has no result */
    SLOT_CALL_NUMBER,
    SLOT_CALL_ARGUMENTS,
    SLOT_RESERVATION = SLOT_CALL_ARGUMENTS + CALL_ARGUMENT_SLOTS,
    FIRST_REGISTER,
    FIRST_TEMPORARY = 320,
    SLOT_COUNT = FIRST_TEMPORARY + MAX_OPERATIONS,
};

enum opcode {
    IR_MOVE,
    IR_SIGN_EXTEND, /* to 64 bits */
    IR_AND,
    IR_OR,
    IR_XOR,
    IR_ADD,
    IR_SUBTRACT,
    IR_MULTIPLY,
    IR_MULTIPLY_HIGH,
    IR_MULTIPLY_HIGH_SIGNED,
    IR_DIVIDE, /* c is the dividend's high half; by zero it gives zero */
    IR_DIVIDE_SIGNED,
    IR_SHIFT_LEFT, /* a count of `bits` or more shifts everything out */
    IR_SHIFT_RIGHT,
    IR_SHIFT_RIGHT_SIGNED,
    IR_ROTATE_LEFT,
    IR_EQUAL, /* tests give 0 or 1 */
    IR_LESS,
    IR_LESS_SIGNED,
    IR_OVERFLOWS, /* whether the signs show that c, as the sum of a and b, has overflowed */
    IR_SELECT,    /* a ? b : c */
    IR_LEADING_ZEROS,
    IR_TRAILING_ZEROS,
    IR_COUNT_ONES,
    IR_SWAP_BYTES,
    IR_REVERSE_BITS,
    IR_GATHER,  /* packs together the bits of a that b selects */
    IR_SCATTER, /* the reverse */

    /* On 32 or 64 bits, rounding to nearest. */
    IR_FLOAT_ADD,
    IR_FLOAT_SUBTRACT,
    IR_FLOAT_MULTIPLY,
    IR_FLOAT_DIVIDE,
    IR_FLOAT_EQUAL,
    IR_FLOAT_LESS,
    IR_FLOAT_FROM_INTEGER, /* reads all 64 bits */
    IR_FLOAT_TO_INTEGER,   /* gives 64 bits; the most negative number if it does not fit */

    /* The rest are not functions of their operands, and the machine carries them out. */
    FIRST_EFFECT,
    IR_UNKNOWN = FIRST_EFFECT, /* its constant is the kind of obstacle */
    IR_LOAD,                   /* from a */
    IR_STORE,                  /* b to a */
    IR_BRANCH,                 /* if a, which is 0 or 1, skips the other operations and goes to b */
    IR_JUMP,                   /* to b */
    IR_REQUIRE, /* unless a, stops the replay; its constant is the kind of obstacle */
    IR_SYSTEM_CALL,
};

enum operation_flag {
    IN_LANES = 1,    /* on each `bits` of all 64, separately */
    IS_UPDATE = 2,   /* a load that begins an atomic read-modify-write */
    IS_CALL = 4,     /* of a jump */
    IS_RETURN = 8,   /* likewise */
    IS_INTERNAL = 16 /* a branch that only skips or repeats a part of its own instruction */
};

struct operation {
    uint8_t code;
    uint8_t bits;
    uint8_t flags;
    uint16_t target;
    uint16_t inputs[3];
    uint64_t constant;
};

/* Values, or masks of their bits, for the three inputs. */
struct inputs {
    uint64_t a;
    uint64_t b;
    uint64_t c;
};

static inline uint64_t low_mask(unsigned bits)
{
    return bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
}

/* The low `bits` of a number, over and over. */
static inline uint64_t in_every_lane(uint64_t number, unsigned bits)
{
    return UINT64_MAX / low_mask(bits) * (number & low_mask(bits));
}

/* compute.c. Neither this nor the next is for an effect. */
uint64_t operation_compute(const struct operation *operation, const struct inputs *values);

/* Of 32 or 64 bits. */
double float_of_bits(uint64_t number, unsigned bits);

/*
 * needs.c: the bits of the inputs that settle the `wanted` bits of the result. As long as those
 * keep their values, the other bits may be anything. Every proof rests on this.
 */
struct inputs operation_needs(const struct operation *operation, const struct inputs *values,
                              uint64_t wanted);
