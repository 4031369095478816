/*
 * Markdown for comments. GitHub and GitLab make mentions, references, links and emoji out of plain
 * text, and no backslash stops them. Only code is left alone.
 */
#pragma once

#include "base/buffer.h"

/* One line. Ordinary words stay prose, and all else becomes code. It must not start a line. */
void markdown_add_prose(struct buffer *out, const char *text);

void markdown_add_code(struct buffer *out, struct slice text);

/* A link if the text is a plain web address, else prose. */
void markdown_add_link(struct buffer *out, const char *text);

/*
 * A fenced block of lines that are escaped already. Each must be indented, since GitLab can take
 * one that starts with "/" for a command.
 */
void markdown_add_block(struct buffer *out, struct slice lines);

bool is_plain_web_address(const char *text);
