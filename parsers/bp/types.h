/* The types of elements, and their values. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "schema/db.h"

enum bp_class {
    BP_SIGNED,
    BP_UNSIGNED,
    BP_REAL,
    BP_COMPLEX,
    BP_OPAQUE, /* its meaning depends on the machine that wrote it */
    BP_TEXT,
    BP_TEXTS,
};

struct bp_type {
    const char *name;
    enum bp_class class;
    uint8_t size; /* 0 for text and structures */
};

/* By its number in versions 1 to 4, or in version 5. NULL if there is none. */
const struct bp_type *bp_type_numbered(uint8_t code);
const struct bp_type *bp_type_numbered_in_v5(uint64_t code);

static inline bool bp_type_is_ordered(const struct bp_type *type)
{
    return type->class <= BP_REAL;
}

/* Less the padding of an x87 long double, which each copy of a value has its own junk in. */
static inline struct slice bp_significant_bytes(const struct bp_type *type, struct slice value)
{
    static const size_t x87_size = 10;
    return type->class == BP_OPAQUE ? slice_first(value, x87_size) : value;
}

static inline bool bp_values_are_equal(const struct bp_type *type, struct slice a, struct slice b)
{
    size_t size = bp_significant_bytes(type, a).size;
    return a.size == b.size && (size == 0 || memcmp(a.data, b.data, size) == 0);
}

/* A key is an element's bits, changed so that keys compare as the elements do. */
static inline uint64_t bp_key_of_bits(enum bp_class class, size_t size, uint64_t bits)
{
    uint64_t sign = (uint64_t)1 << (8 * size - 1) % 64;
    if (class == BP_UNSIGNED)
        return bits;
    /* Both zeros get one key. */
    return class == BP_REAL && (bits & sign) ? sign - (bits ^ sign) : bits ^ sign;
}

static inline uint64_t bp_key_at(const struct bp_type *type, const char *bytes, bool is_big_endian)
{
    uint64_t bits = type->size == 8   ? number_at(bytes, 8, is_big_endian)
                    : type->size == 4 ? number_at(bytes, 4, is_big_endian)
                    : type->size == 2 ? number_at(bytes, 2, is_big_endian)
                                      : (uint8_t)*bytes;
    return bp_key_of_bits(type->class, type->size, bits);
}

/* False for infinities and for what is not a number. */
bool bp_key_is_finite(const struct bp_type *type, uint64_t key);

/* An integer where SQL has one that large, and otherwise a real. */
struct value bp_key_as_value(const struct bp_type *type, uint64_t key);

/* Numbers, separated by commas. A long list ends in "...". */
void bp_add_numbers(struct buffer *out, const struct bp_type *type, struct slice bytes,
                    bool is_big_endian);
