/* Random numbers that depend only on a seed, and that favour the values at which mistakes show. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct dice {
    uint64_t state;
};

uint64_t dice_bits(struct dice *dice);
unsigned dice_below(struct dice *dice, uint64_t limit);
bool dice_one_in(struct dice *dice, unsigned count);

/* Of any magnitude up to `bits`, and of either sign. */
uint64_t dice_magnitude(struct dice *dice, unsigned bits);
/* An integer, a float, a piece of text or a row of lanes, often at some limit. */
uint64_t dice_operand(struct dice *dice);
/* Some of the 64 bits: one, a byte, an end, a scattering, or all. */
uint64_t dice_mask(struct dice *dice);
