#include "parsers/bp/types.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum {
    MAX_LISTED_NUMBERS = 256
};

/* In the order of version 5, which counts from 1. */
static const struct bp_type types[] = {
    {"int8_t", BP_SIGNED, 1},
    {"int16_t", BP_SIGNED, 2},
    {"int32_t", BP_SIGNED, 4},
    {"int64_t", BP_SIGNED, 8},
    {"uint8_t", BP_UNSIGNED, 1},
    {"uint16_t", BP_UNSIGNED, 2},
    {"uint32_t", BP_UNSIGNED, 4},
    {"uint64_t", BP_UNSIGNED, 8},
    {"float", BP_REAL, 4},
    {"double", BP_REAL, 8},
    {"long double", BP_OPAQUE, 16},
    {"float complex", BP_COMPLEX, 8},
    {"double complex", BP_COMPLEX, 16},
    {"string", BP_TEXT},
    {"char", BP_OPAQUE, 1},
    {"struct", BP_OPAQUE},
    {"string", BP_TEXTS},
};

const struct bp_type *bp_type_numbered_in_v5(uint64_t code)
{
    return code >= 1 && code <= COUNT_OF(types) ? &types[code - 1] : NULL;
}

const struct bp_type *bp_type_numbered(uint8_t code)
{
    static const uint8_t in_v5[UINT8_MAX + 1] = {
        [0] = 1, [1] = 2,  [2] = 3,  [4] = 4,   [50] = 5,  [51] = 6, [52] = 7,  [54] = 8,
        [5] = 9, [6] = 10, [7] = 11, [10] = 12, [11] = 13, [9] = 14, [55] = 15, [12] = 17,
    };
    return bp_type_numbered_in_v5(in_v5[code]);
}

static double real_of(const struct bp_type *type, uint64_t key)
{
    uint64_t sign = (uint64_t)1 << (8 * type->size - 1);
    uint64_t magnitude = key < sign ? sign - key : key - sign;
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)magnitude};
    union {
        uint64_t bits;
        double value;
    } wide = {magnitude};
    double value = type->size == sizeof(float) ? narrow.value : wide.value;
    return key < sign ? -value : value;
}

bool bp_key_is_finite(const struct bp_type *type, uint64_t key)
{
    return type->class != BP_REAL || isfinite(real_of(type, key));
}

struct value bp_key_as_value(const struct bp_type *type, uint64_t key)
{
    if (type->class == BP_REAL)
        return as_real(known_real(real_of(type, key)));
    if (type->class == BP_SIGNED)
        return as_int((int64_t)(key - ((uint64_t)1 << (8 * type->size - 1))));
    return key > INT64_MAX ? as_real(known_real((double)key)) : as_int((int64_t)key);
}

static void add_number(struct buffer *out, const struct bp_type *type, const char *bytes,
                       bool is_big_endian)
{
    uint64_t key = bp_key_at(type, bytes, is_big_endian);
    if (type->class == BP_REAL)
        buffer_add_format(out, "%.*g", type->size == sizeof(float) ? FLT_DIG : DBL_DIG,
                          real_of(type, key));
    else if (type->class == BP_SIGNED)
        buffer_add_integer(out, bp_key_as_value(type, key).integer);
    else
        buffer_add_format(out, "%" PRIu64, key);
}

static void add_element(struct buffer *out, const struct bp_type *type, const char *bytes,
                        bool is_big_endian)
{
    if (bp_type_is_ordered(type)) {
        add_number(out, type, bytes, is_big_endian);
    } else if (type->class == BP_COMPLEX) {
        const struct bp_type half = {"", BP_REAL, type->size / 2};
        buffer_add_char(out, '(');
        add_number(out, &half, bytes, is_big_endian);
        buffer_add(out, ", ");
        add_number(out, &half, bytes + half.size, is_big_endian);
        buffer_add_char(out, ')');
    } else {
        buffer_add(out, "0x");
        for (size_t i = 0; i < type->size; i++)
            buffer_add_format(out, "%02x", (uint8_t)bytes[i]);
    }
}

void bp_add_numbers(struct buffer *out, const struct bp_type *type, struct slice bytes,
                    bool is_big_endian)
{
    size_t count = type->size ? bytes.size / type->size : 0;
    for (size_t i = 0; i < count && i < MAX_LISTED_NUMBERS; i++) {
        buffer_add(out, i > 0 ? ", " : "");
        add_element(out, type, bytes.data + i * type->size, is_big_endian);
    }
    buffer_add(out, count > MAX_LISTED_NUMBERS ? ", ..." : "");
}
