#include "base/cursor.h"

struct cursor cursor_at(struct slice bytes, uint64_t offset, bool is_big_endian)
{
    return (struct cursor){slice_from(bytes, offset), is_big_endian, offset > bytes.size};
}

struct slice cursor_bytes(struct cursor *cursor, uint64_t size)
{
    cursor->has_failed |= size > cursor->rest.size;
    struct slice bytes = slice_first(cursor->rest, cursor->has_failed ? 0 : size);
    cursor->rest = slice_from(cursor->rest, bytes.size);
    return bytes;
}

uint64_t cursor_number(struct cursor *cursor, size_t size)
{
    struct slice bytes = cursor_bytes(cursor, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.size; i++)
        number = number << 8 | (uint8_t)bytes.data[cursor->is_big_endian ? i : size - 1 - i];
    return number;
}

struct slice cursor_string(struct cursor *cursor)
{
    size_t size = cursor->rest.size ? strnlen(cursor->rest.data, cursor->rest.size) : 0;
    return slice_first(cursor_bytes(cursor, size + 1), size);
}
