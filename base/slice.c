#include "base/slice.h"

static struct slice trim_start(struct slice text)
{
    size_t start = 0;
    while (start < text.size && is_blank(text.data[start]))
        start++;
    return slice_from(text, start);
}

struct slice slice_trim_end(struct slice text)
{
    while (text.size > 0 && is_blank(text.data[text.size - 1]))
        text.size--;
    return text;
}

struct slice slice_trim(struct slice text)
{
    return trim_start(slice_trim_end(text));
}

bool slice_is_zeros(struct slice bytes)
{
    return bytes.size == 0 ||
           (bytes.data[0] == 0 && memcmp(bytes.data, bytes.data + 1, bytes.size - 1) == 0);
}

bool slice_contains(struct slice text, const char *needle)
{
    return slice_split(text, needle, NULL, NULL);
}

static void cut(struct slice text, size_t offset, size_t gap, struct slice *before,
                struct slice *after)
{
    if (before)
        *before = slice_first(text, offset);
    if (after)
        *after = slice_from(text, offset + gap);
}

bool slice_split(struct slice text, const char *separator, struct slice *before,
                 struct slice *after)
{
    /* Lines are short, so memchr beats memmem, which first builds a table. */
    for (size_t offset = 0; offset < text.size; offset++) {
        const char *found = memchr(text.data + offset, separator[0], text.size - offset);
        if (!found)
            break;
        offset = (size_t)(found - text.data);
        if (slice_starts_with(slice_from(text, offset), separator)) {
            cut(text, offset, strlen(separator), before, after);
            return true;
        }
    }
    return false;
}

bool slice_split_last(struct slice text, const char *separator, struct slice *before,
                      struct slice *after)
{
    for (size_t offset = text.size; offset > 0;) {
        const char *found = memrchr(text.data, separator[0], offset);
        if (!found)
            break;
        offset = (size_t)(found - text.data);
        if (slice_starts_with(slice_from(text, offset), separator)) {
            cut(text, offset, strlen(separator), before, after);
            return true;
        }
    }
    return false;
}

struct slice slice_base_name(struct slice path)
{
    slice_split_last(path, "/", NULL, &path);
    slice_split_last(path, "\\", NULL, &path);
    return path;
}

struct slice slice_take_word(struct slice *text)
{
    struct slice rest = trim_start(*text);
    size_t size = 0;
    while (size < rest.size && !is_blank(rest.data[size]))
        size++;
    *text = trim_start(slice_from(rest, size));
    return slice_first(rest, size);
}

struct slice slice_take_until(struct slice *text, const char *separator)
{
    struct slice taken = *text;
    if (!slice_split(*text, separator, &taken, text))
        *text = slice_from(*text, text->size);
    return taken;
}

struct slice slice_take_line(struct slice *text)
{
    size_t size = 0;
    while (size < text->size && text->data[size] != '\r' && text->data[size] != '\n')
        size++;
    struct slice line = slice_first(*text, size);
    *text = slice_from(*text, size);
    slice_take_prefix(text, "\r");
    slice_take_prefix(text, "\n");
    return line;
}

bool slice_take_decimal(struct slice *text, int64_t *value)
{
    int64_t total = 0;
    size_t size = 0;
    for (; size < text->size && is_digit(text->data[size]); size++) {
        if (__builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, text->data[size] - '0', &total))
            return false;
    }
    if (size == 0)
        return false;
    *text = slice_from(*text, size);
    *value = total;
    return true;
}

static int hex_digit(char c)
{
    if (is_digit(c))
        return c - '0';
    if (c >= 'a' && c <= 'f')
        return c - 'a' + 10;
    if (c >= 'A' && c <= 'F')
        return c - 'A' + 10;
    return -1;
}

bool slice_take_hex(struct slice *text, uint64_t *value)
{
    struct slice digits = *text;
    slice_take_prefix(&digits, "0x");

    uint64_t total = 0;
    size_t size = 0;
    for (; size < digits.size; size++) {
        int digit = hex_digit(digits.data[size]);
        if (digit < 0)
            break;
        if (total > UINT64_MAX >> 4)
            return false;
        total = total << 4 | (uint64_t)digit;
    }
    if (size == 0)
        return false;
    *text = slice_from(digits, size);
    *value = total;
    return true;
}

bool slice_take_real(struct slice *text, double *value)
{
    /* Dividing once, by an exact power of ten, gives the double nearest to the text. */
    static const double largest_scale = 1e15;

    int64_t whole;
    if (!slice_take_decimal(text, &whole))
        return false;

    double digits = (double)whole;
    double scale = 1;
    if (slice_take_prefix(text, ".")) {
        for (; text->size > 0 && is_digit(text->data[0]); *text = slice_from(*text, 1)) {
            if (scale < largest_scale) {
                digits = digits * 10 + (text->data[0] - '0');
                scale *= 10;
            }
        }
    }
    *value = digits / scale;
    return true;
}
