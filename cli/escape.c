#include "cli/escape.h"

#include <limits.h>
#include <string.h>

#include "base/utf8.h"

/* The last two are no characters, and XML forbids them. */
static bool is_control(int32_t c)
{
    return c < ' ' || (c >= 0x7f && c <= 0x9f) || c == 0xfffe || c == 0xffff;
}

/* Direction marks and overrides, and the line and paragraph separators. */
static bool changes_layout(int32_t c)
{
    return c == 0x61c || c == 0x200e || c == 0x200f || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2066 && c <= 0x2069);
}

static bool is_at_line_start(const struct buffer *out)
{
    size_t size = out->size;
    while (size > 0 && is_blank(out->data[size - 1]))
        size--;
    return size == 0 || out->data[size - 1] == '\n';
}

/* GitHub Actions obeys "::name" at the start of a line; it, Azure and TeamCity, "##name[". */
static bool starts_runner_command(const struct buffer *out, struct slice text)
{
    if (slice_take_prefix(&text, "##")) {
        return slice_starts_with(text, "[") || slice_starts_with(text, "vso[") ||
               slice_starts_with(text, "teamcity[");
    }
    return slice_starts_with(text, "::") && is_at_line_start(out);
}

/* Printable ASCII but for " # : and \ is copied in runs. False if that was all of the text. */
static bool take_plain(struct buffer *out, struct slice *text)
{
    static const bool is_plain[UCHAR_MAX + 1] = {
        [' ' ... '!'] = true,
        ['$' ... '9'] = true,
        [';' ... '['] = true,
        [']' ... '~'] = true,
    };

    size_t size = 0;
    while (size < text->size && is_plain[(unsigned char)text->data[size]])
        size++;
    buffer_add_slice(out, slice_first(*text, size));
    *text = slice_from(*text, size);
    return text->size > 0;
}

static void add_visibly(struct buffer *out, struct slice text, bool keep_lines)
{
    while (take_plain(out, &text)) {
        if (keep_lines && slice_starts_with(text, "\r\n"))
            text = slice_from(text, 1);
        struct slice before = text;
        int32_t c = utf8_take(&text);

        if (c == '\n')
            buffer_add(out, keep_lines ? "\n" : "\\n");
        else if (c == '\t')
            buffer_add(out, keep_lines ? "\t" : "\\t");
        else if (c == UTF8_INVALID || (c < 0x80 && is_control(c)) ||
                 starts_runner_command(out, before))
            buffer_add_format(out, "\\x%02x", (unsigned char)before.data[0]);
        else if (is_control(c) || changes_layout(c))
            buffer_add_format(out, "\\u%04x", (unsigned)c);
        else
            buffer_add_slice(out, slice_first(before, before.size - text.size));
    }
}

void escape_for_terminal(struct buffer *out, struct slice text)
{
    add_visibly(out, text, false);
}

void escape_keeping_lines(struct buffer *out, struct slice text)
{
    add_visibly(out, text, true);
}

void escape_for_markdown(struct buffer *out, struct slice text)
{
    CLEANUP(buffer_release) struct buffer visible = {0};
    escape_for_terminal(&visible, text);
    for (const char *c = buffer_text(&visible); *c; c++) {
        if (strchr("\\`*_[]<>|~&$#!@", *c))
            buffer_add_char(out, '\\');
        buffer_add_char(out, *c);
    }
}

void escape_for_markup(struct buffer *out, struct slice text)
{
    CLEANUP(buffer_release) struct buffer visible = {0};
    escape_keeping_lines(&visible, text);
    for (const char *c = buffer_text(&visible); *c; c++) {
        if (strchr("&<>\"'", *c))
            buffer_add_format(out, "&#%d;", *c);
        else
            buffer_add_char(out, *c);
    }
}

void escape_for_csv(struct buffer *out, struct slice text)
{
    size_t start = out->size;
    escape_keeping_lines(out, text);
    text = slice_from(buffer_slice(out), start);

    /* An empty text is quoted, to tell it from NULL. */
    if (text.size > 0 && !strpbrk(text.data, ",\"\n") && slice_trim(text).size == text.size)
        return;

    CLEANUP(buffer_release) struct buffer visible = {0};
    buffer_add_slice(&visible, text);
    buffer_truncate(out, start);
    buffer_add_char(out, '"');
    for (const char *c = buffer_text(&visible); *c; c++)
        buffer_add_repeated(out, *c, *c == '"' ? 2 : 1);
    buffer_add_char(out, '"');
}

void escape_for_json(struct buffer *out, struct slice text)
{
    buffer_add_char(out, '"');
    while (take_plain(out, &text)) {
        struct slice before = text;
        int32_t c = utf8_take(&text);
        if (c == UTF8_INVALID)
            buffer_add(out, UTF8_REPLACEMENT);
        else if (c == '"' || c == '\\')
            buffer_add_format(out, "\\%c", (char)c);
        else if (c == '\n')
            buffer_add(out, "\\n");
        else if (is_control(c) || changes_layout(c) || starts_runner_command(out, before))
            buffer_add_format(out, "\\u%04x", (unsigned)c);
        else
            buffer_add_slice(out, slice_first(before, before.size - text.size));
    }
    buffer_add_char(out, '"');
}
