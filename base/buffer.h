/* A growing string. A zeroed buffer is empty and ready to use. */
#pragma once

#include <stdarg.h>

#include "base/attributes.h"
#include "base/slice.h"

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_release(struct buffer *buffer);

/* Empties the buffer and hands its text to the caller, who frees it. */
char *buffer_detach(struct buffer *buffer);

/* The contents, valid until the next change. Never NULL, and always followed by a NUL. */
const char *buffer_text(const struct buffer *buffer);
struct slice buffer_slice(const struct buffer *buffer);

void buffer_truncate(struct buffer *buffer, size_t size);

/* The slow half of buffer_extend(). */
void buffer_grow(struct buffer *buffer, size_t count);

/* Lengthens the text by `count` bytes, which the caller fills in. */
static inline char *buffer_extend(struct buffer *buffer, size_t count)
{
    if (count >= buffer->capacity - buffer->size)
        buffer_grow(buffer, count);
    char *room = buffer->data + buffer->size;
    buffer->size += count;
    room[count] = '\0';
    return room;
}

void buffer_add(struct buffer *buffer, const char *text);
void buffer_add_slice(struct buffer *buffer, struct slice text);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_add_integer(struct buffer *buffer, int64_t number);
void buffer_add_repeated(struct buffer *buffer, char c, size_t count);
void buffer_add_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_add_vformat(struct buffer *buffer, const char *format, va_list arguments)
    PRINTF_LIKE(2, 0);
