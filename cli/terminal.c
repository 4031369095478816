#include "cli/terminal.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/utf8.h"
#include "cli/escape.h"
#include "cli/progress_bar.h"

enum {
    /* Below this, our indentation leaves no room, and the terminal's own wrapping reads better. */
    MIN_WRAPPED_WIDTH = 40
};

void terminal_add_line(struct buffer *out, const char *format, ...)
{
    CLEANUP(buffer_release) struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_add_vformat(&line, format, arguments);
    va_end(arguments);
    escape_for_terminal(out, buffer_slice(&line));
    buffer_add_char(out, '\n');
}

void terminal_say(const char *format, ...)
{
    CLEANUP(buffer_release) struct buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_add_vformat(&message, format, arguments);
    va_end(arguments);

    CLEANUP(buffer_release) struct buffer line = {0};
    buffer_add(&line, "triage: ");
    escape_for_terminal(&line, buffer_slice(&message));
    buffer_add_char(&line, '\n');
    progress_bar_clear();
    fputs(line.data, stderr);
}

/* The line, or as much of it as lies near the fault, and a mark under that. */
static void show_excerpt(const struct error *error)
{
    static const size_t reach = 70;

    CLEANUP(buffer_release) struct buffer line = {0};
    struct slice before = slice_first(slice_of(error->excerpt), error->excerpt_offset);
    struct slice after = slice_from(slice_of(error->excerpt), before.size);
    buffer_add_format(&line, "%5d | %s", error->line, before.size > reach ? "..." : "");
    while (before.size > reach)
        utf8_take(&before);
    escape_for_terminal(&line, before);
    size_t indent = terminal_text_width(buffer_slice(&line)) - strlen("      | ");

    struct slice shown = utf8_first(after, reach);
    escape_for_terminal(&line, shown);
    fprintf(stderr, "%s%s\n      | %*s^\n", line.data, shown.size < after.size ? "..." : "",
            (int)indent, "");
}

bool terminal_complain(struct error *error)
{
    if (!error)
        return false;
    terminal_say("%s", error->message);
    if (error->excerpt && *error->excerpt)
        show_excerpt(error);
    error_free(error);
    return true;
}

struct layout terminal_layout(int descriptor)
{
    struct layout layout = {0};
    if (!isatty(descriptor))
        return layout;

    struct winsize size = {0};
    ioctl(descriptor, TIOCGWINSZ, &size);
    layout.columns = size.ws_col;
    layout.rows = size.ws_row;
    layout.width = size.ws_col >= MIN_WRAPPED_WIDTH ? size.ws_col : 0;

    const char *no_colour = getenv("NO_COLOR");
    const char *type = getenv("TERM");
    layout.has_colour = !(no_colour && *no_colour) && !(type && strcmp(type, "dumb") == 0);
    return layout;
}

static size_t character_width(int32_t c)
{
    if (c < 0x80)
        return 1;

    /* Output is UTF-8 whatever the user's locale, which stays "C" for all else. */
    locale_t before = uselocale(utf8_locale());
    int width = wcwidth(c);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

size_t terminal_text_width(struct slice text)
{
    size_t width = 0;
    while (text.size > 0)
        width += character_width(utf8_take(&text));
    return width;
}

struct slice terminal_text_fitting(struct slice text, size_t columns)
{
    size_t size = 0;
    size_t width = 0;
    for (struct slice rest = text; rest.size > 0; size = text.size - rest.size) {
        width += character_width(utf8_take(&rest));
        if (width > columns)
            break;
    }
    return slice_first(text, size);
}

size_t terminal_add_wrapped(struct buffer *out, struct layout layout, struct slice text,
                            size_t column, size_t indent)
{
    for (size_t gap = 0; text.size > 0; gap = 1) {
        struct slice word = slice_take_until(&text, " ");
        size_t width = terminal_text_width(word);
        bool overflows = layout.width > 0 && column + gap + width > layout.width;

        /* A word that starts with "::" must not start a line: see escape.c. */
        if (overflows && column > indent && width > 0 && !slice_starts_with(word, "::")) {
            while (out->size > 0 && out->data[out->size - 1] == ' ')
                buffer_truncate(out, out->size - 1);
            buffer_add_char(out, '\n');
            gap = indent;
            column = 0;
        }
        buffer_add_repeated(out, ' ', gap);
        buffer_add_slice(out, word);
        column += gap + width;
    }
    return column;
}

size_t terminal_add_prose(struct buffer *out, struct layout layout, struct slice text,
                          size_t column, size_t indent)
{
    CLEANUP(buffer_release) struct buffer safe = {0};
    escape_for_terminal(&safe, text);
    return terminal_add_wrapped(out, layout, buffer_slice(&safe), column, indent);
}
