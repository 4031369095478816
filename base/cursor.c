#include "base/cursor.h"

struct cursor cursor_at(struct slice bytes, uint64_t offset, bool is_big_endian)
{
    return (struct cursor){slice_from(bytes, offset), is_big_endian, offset > bytes.size};
}

struct slice cursor_string(struct cursor *cursor)
{
    size_t size = cursor->rest.size ? strnlen(cursor->rest.data, cursor->rest.size) : 0;
    return slice_first(cursor_bytes(cursor, size + 1), size);
}
