#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

char *buffer_detach(struct buffer *buffer)
{
    char *text = buffer->data ? buffer->data : memory_copy_string("");
    *buffer = (struct buffer){0};
    return text;
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

struct slice buffer_slice(const struct buffer *buffer)
{
    return (struct slice){buffer_text(buffer), buffer->size};
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
    if (size >= buffer->size)
        return;
    buffer->size = size;
    buffer->data[size] = '\0';
}

void buffer_grow(struct buffer *buffer, size_t count)
{
    if (count > SIZE_MAX / 4 - buffer->size)
        memory_exhausted();
    buffer->capacity = 2 * (buffer->size + count) + 64;
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_slice(buffer, slice_of(text));
}

void buffer_add_slice(struct buffer *buffer, struct slice text)
{
    if (text.size > 0)
        memcpy(buffer_extend(buffer, text.size), text.data, text.size);
}

void buffer_add_char(struct buffer *buffer, char c)
{
    *buffer_extend(buffer, 1) = c;
}

/* By hand, because a large table is mostly numbers. */
void buffer_add_integer(struct buffer *buffer, int64_t number)
{
    char digits[sizeof("-9223372036854775808")];
    size_t start = sizeof(digits);
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        digits[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0)
        digits[--start] = '-';
    buffer_add_slice(buffer, (struct slice){digits + start, sizeof(digits) - start});
}

void buffer_add_repeated(struct buffer *buffer, char c, size_t count)
{
    memset(buffer_extend(buffer, count), c, count);
}

void buffer_add_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_add_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_add_vformat(struct buffer *buffer, const char *format, va_list arguments)
{
    char *text;
    int size = vasprintf(&text, format, arguments);
    if (size < 0)
        memory_exhausted();
    buffer_add_slice(buffer, (struct slice){text, (size_t)size});
    free(text);
}
