/* The terminal: messages, colour, and how much room text takes on it. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Prints "triage: " and the message on stderr, escaped. */
void terminal_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Adds one line, escaped. */
void terminal_add_line(struct buffer *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* Says the error, if there is one, and frees it. Returns whether there was. */
bool terminal_complain(struct error *error);

/* How output may be laid out. Zeroed, it suits a file or a pipe. */
struct layout {
    size_t width; /* 0 if lines are never wrapped */
    bool has_colour;
    size_t columns; /* of the window, however narrow; 0 if there is none */
    size_t rows;
};

struct layout terminal_layout(int descriptor);

/* The columns that escaped text takes up. */
size_t terminal_text_width(struct slice text);

/* The longest start of escaped text that fits in so many columns. */
struct slice terminal_text_fitting(struct slice text, size_t columns);

/*
 * Adds escaped text to a line that has reached `column`, going on at `indent` whenever a word
 * would not fit. Returns the column reached.
 */
size_t terminal_add_wrapped(struct buffer *out, struct layout layout, struct slice text,
                            size_t column, size_t indent);

/* The same for text that is not escaped yet. */
size_t terminal_add_prose(struct buffer *out, struct layout layout, struct slice text,
                          size_t column, size_t indent);
