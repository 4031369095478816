/*
 * Text from a dump stays text. It may hold control characters, invalid UTF-8, and characters that
 * reorder a line or that a CI runner obeys; each function here makes those visible and harmless.
 */
#pragma once

#include "base/buffer.h"

/* For a terminal or a log, on one line: "\n", "\x1b", "\u202e". */
void escape_for_terminal(struct buffer *out, struct slice text);

/* The same, but line feeds and tabs stay, and "\r\n" becomes "\n". */
void escape_keeping_lines(struct buffer *out, struct slice text);

/* For a cell of a Markdown table. */
void escape_for_markdown(struct buffer *out, struct slice text);

/* For HTML and XML, in an element or a quoted attribute. Line feeds and tabs stay. */
void escape_for_markup(struct buffer *out, struct slice text);

/* A CSV field, quoted if need be. */
void escape_for_csv(struct buffer *out, struct slice text);

/* A JSON string, with its quotes. Only invalid UTF-8 is lost. */
void escape_for_json(struct buffer *out, struct slice text);
