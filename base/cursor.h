/*
 * Bounded reading of binary data in either byte order. A read past the end gives zero or nothing
 * and sets `has_failed` for good, so a caller reads a whole record and checks once.
 */
#pragma once

#include "base/slice.h"

struct cursor {
    struct slice rest;
    bool is_big_endian;
    bool has_failed;
};

struct cursor cursor_at(struct slice bytes, uint64_t offset, bool is_big_endian);

/* An unsigned number of 1 to 8 bytes. */
uint64_t cursor_number(struct cursor *cursor, size_t size);
struct slice cursor_bytes(struct cursor *cursor, uint64_t size);

/* The text up to a NUL, which is consumed. */
struct slice cursor_string(struct cursor *cursor);

/* The low `bits` of a number, as a signed number. */
static inline int64_t sign_extend(uint64_t number, unsigned bits)
{
    return (int64_t)(number << (64 - bits)) >> (64 - bits);
}
