#include "tests/instructions/dice.h"

#include "analyzers/loops/operation.h"
#include "base/attributes.h"

/* SplitMix64. */
uint64_t dice_bits(struct dice *dice)
{
    uint64_t bits = dice->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

unsigned dice_below(struct dice *dice, uint64_t limit)
{
    return (unsigned)((dice_bits(dice) >> 32) * limit >> 32);
}

bool dice_one_in(struct dice *dice, unsigned count)
{
    return dice_below(dice, count) == 0;
}

uint64_t dice_magnitude(struct dice *dice, unsigned bits)
{
    uint64_t mask = low_mask(dice_below(dice, bits + 1));
    uint64_t number = dice_bits(dice) & mask;
    return dice_one_in(dice, 3) ? ~number : number;
}

static unsigned any_width(struct dice *dice)
{
    return 8U << dice_below(dice, 4);
}

/* Zero or the sign bit, or next to one of them. */
static uint64_t limit_of(struct dice *dice, unsigned bits)
{
    uint64_t limit = dice_one_in(dice, 2) ? 0 : (uint64_t)1 << (bits - 1);
    return limit + dice_below(dice, 3) - 1;
}

static uint64_t limits_in_lanes(struct dice *dice)
{
    unsigned bits = any_width(dice);
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += bits)
        number |= (limit_of(dice, bits) & low_mask(bits)) << shift;
    return number;
}

static uint64_t limit_below_noise(struct dice *dice)
{
    unsigned bits = any_width(dice);
    uint64_t noise = dice_bits(dice) & ~low_mask(bits);
    return noise | (limit_of(dice, bits) & low_mask(bits));
}

/* From so few letters that texts often match, with a NUL now and then. */
static uint64_t text(struct dice *dice)
{
    uint64_t letters = (dice_bits(dice) & in_every_lane(3, 8)) | in_every_lane('d', 8);
    return letters & ~(dice_one_in(dice, 2) ? (uint64_t)UINT8_MAX << 8 * dice_below(dice, 8) : 0);
}

static uint64_t floating(struct dice *dice)
{
    static const double numbers[] = {0,      1,       0.5,      1.5,       0x1p24,         0x1p31,
                                     0x1p63, 0x1p127, 0x1p-140, 0x1p-1060, __builtin_inf()};
    double number = numbers[dice_below(dice, COUNT_OF(numbers))];
    if (dice_one_in(dice, 2))
        number = -number;

    union {
        double wide;
        float narrow[2];
        uint64_t bits;
    } value = {number};
    if (dice_one_in(dice, 2))
        value.narrow[0] = (float)number;
    return value.bits + (dice_one_in(dice, 2) ? dice_magnitude(dice, 24) : 0);
}

uint64_t dice_operand(struct dice *dice)
{
    switch (dice_below(dice, 13)) {
    case 0:
        return 0;
    case 1:
        return UINT64_MAX;
    case 2:
        return dice_below(dice, 66); /* a count for a shift */
    case 3:
        return dice_magnitude(dice, 64);
    case 4:
        return limit_of(dice, any_width(dice));
    case 5:
        return limit_below_noise(dice);
    case 6:
        return limits_in_lanes(dice);
    case 7:
        return in_every_lane(dice_bits(dice), 8);
    case 8:
        return text(dice);
    case 9:
        return floating(dice);
    case 10:
        return dice_bits(dice) & in_every_lane(63, 8); /* counts and indices, packed */
    default:
        return dice_bits(dice);
    }
}

uint64_t dice_mask(struct dice *dice)
{
    unsigned position = dice_below(dice, 64);
    switch (dice_below(dice, 6)) {
    case 0:
        return (uint64_t)1 << position;
    case 1:
        return (uint64_t)UINT8_MAX << position / 8 * 8;
    case 2:
        return low_mask(position + 1);
    case 3:
        return ~low_mask(position);
    case 4:
        return dice_bits(dice);
    default:
        return UINT64_MAX;
    }
}
