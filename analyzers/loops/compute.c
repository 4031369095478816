/* What each operation gives. */
#include <math.h>

#include "analyzers/loops/operation.h"
#include "base/cursor.h"

__extension__ typedef unsigned __int128 wide_unsigned;
__extension__ typedef __int128 wide_signed;

static uint64_t reverse_bits(uint64_t number)
{
    number = (number & 0x5555555555555555) << 1 | (number >> 1 & 0x5555555555555555);
    number = (number & 0x3333333333333333) << 2 | (number >> 2 & 0x3333333333333333);
    number = (number & 0x0f0f0f0f0f0f0f0f) << 4 | (number >> 4 & 0x0f0f0f0f0f0f0f0f);
    return __builtin_bswap64(number);
}

static uint64_t gather(uint64_t number, uint64_t mask)
{
    uint64_t result = 0;
    for (uint64_t bit = 1; mask; mask &= mask - 1, bit <<= 1)
        result |= number & mask & -mask ? bit : 0;
    return result;
}

static uint64_t scatter(uint64_t number, uint64_t mask)
{
    uint64_t result = 0;
    for (; mask; mask &= mask - 1, number >>= 1)
        result |= number & 1 ? mask & -mask : 0;
    return result;
}

static uint64_t divide_signed(int64_t dividend, int64_t divisor)
{
    if (divisor == -1)
        return -(uint64_t)dividend;
    return divisor == 0 ? 0 : (uint64_t)(dividend / divisor);
}

static uint64_t rotate_left(uint64_t number, uint64_t count, unsigned bits)
{
    count %= bits;
    return count == 0 ? number : number << count | number >> (bits - count);
}

union float_bits {
    float narrow;
    double wide;
    uint32_t narrow_bits;
    uint64_t wide_bits;
};

double float_of_bits(uint64_t number, unsigned bits)
{
    if (bits == 32)
        return (union float_bits){.narrow_bits = (uint32_t)number}.narrow;
    return (union float_bits){.wide_bits = number}.wide;
}

/* A double is so much wider than a float that rounding twice gives the same as rounding once. */
static uint64_t from_double(double number, unsigned bits)
{
    if (bits == 32)
        return (union float_bits){.narrow = (float)number}.narrow_bits;
    return (union float_bits){.wide = number}.wide_bits;
}

static uint64_t compute_float(enum opcode code, unsigned bits, const struct inputs *values)
{
    double a = float_of_bits(values->a, bits);
    double b = float_of_bits(values->b, bits);
    switch (code) {
    case IR_FLOAT_ADD:
        return from_double(a + b, bits);
    case IR_FLOAT_SUBTRACT:
        return from_double(a - b, bits);
    case IR_FLOAT_MULTIPLY:
        return from_double(a * b, bits);
    case IR_FLOAT_DIVIDE:
        return from_double(a / b, bits);
    case IR_FLOAT_EQUAL:
        return a == b;
    case IR_FLOAT_LESS:
        return a < b;
    case IR_FLOAT_FROM_INTEGER:
        return from_double(bits == 32 ? (float)(int64_t)values->a : (double)(int64_t)values->a,
                           bits);
    default:
        return (uint64_t)(fabs(a) < 0x1p63 ? (int64_t)a : INT64_MIN);
    }
}

/* The inputs have been cut to `bits`, and the result will be. */
static inline uint64_t compute_integer(enum opcode code, unsigned bits, uint64_t a, uint64_t b,
                                       uint64_t c)
{
    switch (code) {
    case IR_AND:
        return a & b;
    case IR_OR:
        return a | b;
    case IR_XOR:
        return a ^ b;
    case IR_ADD:
        return a + b;
    case IR_SUBTRACT:
        return a - b;
    case IR_MULTIPLY:
        return a * b;
    case IR_MULTIPLY_HIGH:
        return (uint64_t)((wide_unsigned)a * b >> bits);
    case IR_MULTIPLY_HIGH_SIGNED:
        return (uint64_t)((wide_signed)sign_extend(a, bits) * sign_extend(b, bits) >> bits);
    case IR_DIVIDE:
        return b == 0 ? 0 : (uint64_t)(((wide_unsigned)c << bits | a) / b);
    case IR_DIVIDE_SIGNED:
        return divide_signed(sign_extend(a, bits), sign_extend(b, bits));
    case IR_SHIFT_LEFT:
        return b < bits ? a << b : 0;
    case IR_SHIFT_RIGHT:
        return b < bits ? a >> b : 0;
    case IR_SHIFT_RIGHT_SIGNED:
        return (uint64_t)(sign_extend(a, bits) >> (b < bits ? b : bits - 1));
    case IR_ROTATE_LEFT:
        return rotate_left(a, b, bits);
    case IR_EQUAL:
        return a == b;
    case IR_LESS:
        return a < b;
    case IR_LESS_SIGNED:
        return sign_extend(a, bits) < sign_extend(b, bits);
    case IR_OVERFLOWS:
        return ((a ^ c) & (b ^ c)) >> (bits - 1);
    case IR_SELECT:
        return a ? b : c;
    case IR_LEADING_ZEROS:
        return a ? (unsigned)__builtin_clzll(a) - (64 - bits) : bits;
    case IR_TRAILING_ZEROS:
        return a ? (unsigned)__builtin_ctzll(a) : bits;
    case IR_COUNT_ONES:
        return (unsigned)__builtin_popcountll(a);
    case IR_SWAP_BYTES:
        return __builtin_bswap64(a) >> (64 - bits);
    case IR_REVERSE_BITS:
        return reverse_bits(a) >> (64 - bits);
    case IR_GATHER:
        return gather(a, b);
    case IR_SCATTER:
        return scatter(a, b);
    default:
        return a;
    }
}

static uint64_t compute_lanes(const struct operation *operation, const struct inputs *values)
{
    unsigned bits = operation->bits;
    uint64_t mask = low_mask(bits);
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 64; shift += bits) {
        uint64_t lane = compute_integer(operation->code, bits, values->a >> shift & mask,
                                        values->b >> shift & mask, values->c >> shift & mask);
        result |= (lane & mask) << shift;
    }
    return result;
}

uint64_t operation_compute(const struct operation *operation, const struct inputs *values)
{
    unsigned bits = operation->bits;
    if (operation->flags & IN_LANES)
        return compute_lanes(operation, values);
    if (operation->code >= IR_FLOAT_ADD)
        return compute_float(operation->code, bits, values);
    if (operation->code == IR_SIGN_EXTEND)
        return (uint64_t)sign_extend(values->a, bits);

    uint64_t mask = UINT64_MAX >> (64 - bits);
    return mask & compute_integer(operation->code, bits, values->a & mask, values->b & mask,
                                  values->c & mask);
}
