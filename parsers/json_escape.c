#include "parsers/json_escape.h"

#include <ctype.h>

#include "base/utf8.h"

enum {
    UNIT_DIGITS = 4,
    HIGH_SURROGATES = 0xd800,
    LOW_SURROGATES = 0xdc00,
    SURROGATE_BITS = 10,
    FIRST_PAIRED_CHARACTER = 0x10000,
};

/* "u" and the digits of one unit of UTF-16. */
static bool take_unit(struct slice *text, uint32_t *unit)
{
    struct slice digits = slice_first(slice_from(*text, 1), UNIT_DIGITS);
    if (!slice_starts_with(*text, "u") || digits.size < UNIT_DIGITS)
        return false;
    for (size_t i = 0; i < UNIT_DIGITS; i++) {
        if (!isxdigit((uint8_t)digits.data[i]))
            return false;
    }

    uint64_t number = 0;
    slice_take_hex(&digits, &number);
    *unit = (uint32_t)number;
    *text = slice_from(*text, 1 + UNIT_DIGITS);
    return true;
}

static bool is_surrogate(uint32_t unit, uint32_t first)
{
    return unit - first < 1U << SURROGATE_BITS;
}

/* What follows half a pair is left for the caller. */
static uint32_t complete_pair(struct slice *text, uint32_t high)
{
    struct slice rest = *text;
    uint32_t low;
    if (!slice_take_prefix(&rest, "\\") || !take_unit(&rest, &low) ||
        !is_surrogate(low, LOW_SURROGATES))
        return high;
    *text = rest;
    return FIRST_PAIRED_CHARACTER + ((high - HIGH_SURROGATES) << SURROGATE_BITS) +
           (low - LOW_SURROGATES);
}

uint32_t json_escape_take(struct slice *text)
{
    uint32_t unit;
    if (take_unit(text, &unit))
        return is_surrogate(unit, HIGH_SURROGATES) ? complete_pair(text, unit) : unit;

    int32_t letter = utf8_take(text);
    switch (letter) {
    case 'b':
        return '\b';
    case 'f':
        return '\f';
    case 'n':
        return '\n';
    case 'r':
        return '\r';
    case 't':
        return '\t';
    default:
        return (uint32_t)letter;
    }
}
