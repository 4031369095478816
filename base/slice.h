/*
 * A slice is a view of text that someone else owns. It need not end in NUL and may contain NUL.
 * The slice_take functions consume from the front, and change nothing when they return false.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

struct slice {
    const char *data;
    size_t size;
};

/* The arguments for a "%.*s" conversion. */
#define SLICE_ARGS(slice) (int)(slice).size, (slice).data

/* These are inline so that the length of a literal is known when compiling. */
static inline struct slice slice_of(const char *text)
{
    return (struct slice){text, strlen(text)};
}

/* NULL gives an empty slice. */
static inline struct slice slice_of_optional(const char *text)
{
    return slice_of(text ? text : "");
}

static inline struct slice slice_first(struct slice text, size_t count)
{
    if (count < text.size)
        text.size = count;
    return text;
}

static inline struct slice slice_from(struct slice text, size_t offset)
{
    if (offset > text.size)
        offset = text.size;
    if (offset == 0)
        return text;
    return (struct slice){text.data + offset, text.size - offset};
}

static inline bool slice_starts_with(struct slice text, const char *prefix)
{
    size_t size = strlen(prefix);
    return size <= text.size && (size == 0 || memcmp(text.data, prefix, size) == 0);
}

static inline bool slice_equals(struct slice text, const char *other)
{
    return text.size == strlen(other) && slice_starts_with(text, other);
}

/* Whatever the case of their ASCII letters. */
static inline bool slice_same_letters(struct slice a, struct slice b)
{
    return a.size == b.size && (a.size == 0 || strncasecmp(a.data, b.data, a.size) == 0);
}

struct slice slice_trim(struct slice text);
struct slice slice_trim_end(struct slice text);

bool slice_is_zeros(struct slice bytes);

bool slice_contains(struct slice text, const char *needle);

/* Cut around the first or last separator. Either result may be NULL. */
bool slice_split(struct slice text, const char *separator, struct slice *before,
                 struct slice *after);
bool slice_split_last(struct slice text, const char *separator, struct slice *before,
                      struct slice *after);

/* The last part of a Unix or Windows path. */
struct slice slice_base_name(struct slice path);

static inline bool slice_take_prefix(struct slice *text, const char *prefix)
{
    if (!slice_starts_with(*text, prefix))
        return false;
    *text = slice_from(*text, strlen(prefix));
    return true;
}

static inline bool slice_ends_with(struct slice text, const char *suffix)
{
    size_t size = strlen(suffix);
    return size <= text.size && slice_equals(slice_from(text, text.size - size), suffix);
}

static inline bool slice_drop_suffix(struct slice *text, const char *suffix)
{
    if (!slice_ends_with(*text, suffix))
        return false;
    text->size -= strlen(suffix);
    return true;
}

/* The text up to the next blank. Blanks on both sides of it are consumed. */
struct slice slice_take_word(struct slice *text);

/* The text up to the separator, or all of it. The separator is consumed. */
struct slice slice_take_until(struct slice *text, const char *separator);

/* For a file that people write: a line ends with LF, CRLF or CR, which is consumed. */
struct slice slice_take_line(struct slice *text);

/* Unsigned numbers; false if there is no digit or the value does not fit. "0x" is optional. */
bool slice_take_decimal(struct slice *text, int64_t *value);
bool slice_take_hex(struct slice *text, uint64_t *value);

/* Digits with an optional fraction, whatever the locale. */
bool slice_take_real(struct slice *text, double *value);

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}
