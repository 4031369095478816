/*
 * Which bits of an operation's inputs matter. Working in bits lets a proof pass over the bytes that
 * a vector routine reads beyond a string's end, and see that an odd counter which steps by 2 is
 * never zero. To ask for too much costs a proof; to ask for too little would forge one.
 */
#include "analyzers/loops/operation.h"

static uint64_t lowest_bit(uint64_t number)
{
    return number & -number;
}

static uint64_t up_to_highest_bit(uint64_t number)
{
    return number ? UINT64_MAX >> __builtin_clzll(number) : 0;
}

static uint64_t from_highest_bit(uint64_t number)
{
    return ~(up_to_highest_bit(number) >> 1);
}

/* One set bit shows that a number is not zero. */
static uint64_t to_test_for_zero(uint64_t number)
{
    return number ? lowest_bit(number) : UINT64_MAX;
}

static uint64_t apply(enum opcode code, unsigned bits, uint64_t a, uint64_t b)
{
    return operation_compute(&(struct operation){(uint8_t)code, (uint8_t)bits},
                             &(struct inputs){a, b});
}

static struct inputs both(uint64_t mask)
{
    return (struct inputs){mask, mask};
}

static struct inputs needs_of_test(enum opcode code, uint64_t sign, struct inputs values)
{
    if (code == IR_OVERFLOWS)
        return (struct inputs){sign, sign, sign};
    if (code == IR_EQUAL)
        return both(to_test_for_zero(values.a ^ values.b));
    if (code == IR_LESS_SIGNED && values.b == 0)
        return (struct inputs){sign, UINT64_MAX};
    return both(from_highest_bit(values.a ^ values.b));
}

/* For operations that only move the bits of a about, as b says. */
static uint64_t sources_of(enum opcode code, unsigned bits, uint64_t b, uint64_t wanted)
{
    switch (code) {
    case IR_SHIFT_LEFT:
        return apply(IR_SHIFT_RIGHT, bits, wanted, b);
    case IR_SHIFT_RIGHT:
        return apply(IR_SHIFT_LEFT, bits, wanted, b);
    case IR_SHIFT_RIGHT_SIGNED: {
        bool wants_sign = wanted > apply(IR_SHIFT_RIGHT, bits, UINT64_MAX, b);
        return apply(IR_SHIFT_LEFT, bits, wanted, b) | (uint64_t)wants_sign << (bits - 1);
    }
    case IR_ROTATE_LEFT:
        return apply(IR_ROTATE_LEFT, bits, wanted, bits - b % bits);
    case IR_GATHER:
        return apply(IR_SCATTER, bits, wanted, b);
    case IR_SCATTER:
        return apply(IR_GATHER, bits, wanted, b);
    default:
        return apply(code, bits, wanted, 0);
    }
}

/* The arguments have been cut to `bits`, and the result will be. */
static struct inputs needs_of_integer(enum opcode code, unsigned bits, struct inputs values,
                                      uint64_t wanted)
{
    switch (code) {
    case IR_MOVE:
    case IR_XOR:
        return both(wanted);
    /* Where either input alone would settle a bit, b is chosen, since masks are put there. */
    case IR_AND:
        return (struct inputs){wanted & values.b, wanted & (~values.b | values.a)};
    case IR_OR:
        return (struct inputs){wanted & ~values.b, wanted & (values.b | ~values.a)};
    case IR_ADD:
    case IR_SUBTRACT:
    case IR_MULTIPLY:
        return both(up_to_highest_bit(wanted));
    case IR_SHIFT_LEFT:
    case IR_SHIFT_RIGHT:
    case IR_SHIFT_RIGHT_SIGNED:
    case IR_ROTATE_LEFT:
    case IR_SWAP_BYTES:
    case IR_REVERSE_BITS:
    case IR_GATHER:
    case IR_SCATTER:
        return (struct inputs){sources_of(code, bits, values.b, wanted), UINT64_MAX};
    case IR_EQUAL:
    case IR_LESS:
    case IR_LESS_SIGNED:
    case IR_OVERFLOWS:
        return wanted & 1 ? needs_of_test(code, (uint64_t)1 << (bits - 1), values) : both(0);
    case IR_SELECT:
        return (struct inputs){to_test_for_zero(values.a), values.a ? wanted : 0,
                               values.a ? 0 : wanted};
    case IR_LEADING_ZEROS:
        return (struct inputs){from_highest_bit(values.a)};
    case IR_TRAILING_ZEROS:
        return (struct inputs){values.a ^ (values.a - 1)};
    default:
        return (struct inputs){UINT64_MAX, UINT64_MAX, UINT64_MAX};
    }
}

struct inputs operation_needs(const struct operation *operation, const struct inputs *values,
                              uint64_t wanted)
{
    unsigned bits = operation->bits;
    uint64_t mask = low_mask(bits);
    if (operation->code >= IR_FLOAT_ADD) {
        uint64_t read = operation->code == IR_FLOAT_FROM_INTEGER ? UINT64_MAX : mask;
        return both(wanted ? read : 0);
    }
    if (operation->code == IR_SIGN_EXTEND)
        return (struct inputs){(wanted & mask) | (uint64_t)(wanted > mask) << (bits - 1)};

    struct inputs needs = {0};
    unsigned end = operation->flags & IN_LANES ? 64 : bits;
    for (unsigned shift = 0; shift < end; shift += bits) {
        if ((wanted >> shift & mask) == 0)
            continue;
        struct inputs lane = {values->a >> shift & mask, values->b >> shift & mask,
                              values->c >> shift & mask};
        lane = needs_of_integer(operation->code, bits, lane, wanted >> shift & mask);
        needs.a |= (lane.a & mask) << shift;
        needs.b |= (lane.b & mask) << shift;
        needs.c |= (lane.c & mask) << shift;
    }
    return needs;
}
