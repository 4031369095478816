/*
 * Bounded reading of binary data in either byte order. A read past the end gives zero or nothing
 * and sets `has_failed` for good, so a caller reads a whole record and checks once.
 */
#pragma once

#include <endian.h>

#include "base/slice.h"

struct cursor {
    struct slice rest;
    bool is_big_endian;
    bool has_failed;
};

struct cursor cursor_at(struct slice bytes, uint64_t offset, bool is_big_endian);

/* These are inline so that a size which is known when compiling costs one load. */
static inline uint64_t number_at(const char *bytes, size_t size, bool is_big_endian)
{
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return is_big_endian ? be64toh(number) >> (64 - 8 * size) % 64 : le64toh(number);
}

static inline struct slice cursor_bytes(struct cursor *cursor, uint64_t size)
{
    if (size > cursor->rest.size || cursor->has_failed) {
        cursor->has_failed = true;
        return slice_first(cursor->rest, 0);
    }
    struct slice bytes = {cursor->rest.data, size};
    cursor->rest = slice_from(cursor->rest, size);
    return bytes;
}

/* An unsigned number of 1 to 8 bytes. */
static inline uint64_t cursor_number(struct cursor *cursor, size_t size)
{
    struct slice bytes = cursor_bytes(cursor, size);
    return cursor->has_failed ? 0 : number_at(bytes.data, size, cursor->is_big_endian);
}

/* Has the processor fetch bytes that lie ahead. Unless it is inlined, gcc drops it as idle. */
__attribute__((always_inline)) static inline void cursor_prefetch(const struct cursor *cursor,
                                                                  uint64_t distance, size_t size)
{
    static const size_t cache_line_size = 64;

    if (slice_from(cursor->rest, distance).size < size)
        return;
    for (size_t offset = 0; offset < size; offset += cache_line_size)
        __builtin_prefetch(cursor->rest.data + distance + offset);
}

/* The text up to a NUL, which is consumed. */
struct slice cursor_string(struct cursor *cursor);

/* The low `bits` of a number, as a signed number. */
static inline int64_t sign_extend(uint64_t number, unsigned bits)
{
    return (int64_t)(number << (64 - bits)) >> (64 - bits);
}
