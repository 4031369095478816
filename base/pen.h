/* Writes binary fields to a buffer: the reverse of a cursor. */
#pragma once

#include <endian.h>

#include "base/buffer.h"

struct pen {
    struct buffer *buffer;
    bool is_big_endian;
};

/* An unsigned number of 1 to 8 bytes. */
static inline void number_put(char *bytes, size_t size, bool is_big_endian, uint64_t number)
{
    number = is_big_endian ? htobe64(number << (64 - 8 * size) % 64) : htole64(number);
    memcpy(bytes, &number, size);
}

static inline void pen_number(struct pen pen, size_t size, uint64_t number)
{
    number_put(buffer_extend(pen.buffer, size), size, pen.is_big_endian, number);
}

/* Overwrites one that is already in the buffer. */
static inline void pen_patch(struct pen pen, size_t offset, size_t size, uint64_t number)
{
    number_put(pen.buffer->data + offset, size, pen.is_big_endian, number);
}

static inline void pen_bytes(struct pen pen, struct slice bytes)
{
    buffer_add_slice(pen.buffer, bytes);
}

/* The bytes after their length, which takes two bytes. They are cut to fit it. */
static inline void pen_counted(struct pen pen, struct slice bytes)
{
    bytes = slice_first(bytes, UINT16_MAX);
    pen_number(pen, 2, bytes.size);
    pen_bytes(pen, bytes);
}
