/* Copies of lines, in order. A zeroed backlog is empty. */
#pragma once

#include "parsers/text/line_reader.h"

struct backlog {
    struct buffer bytes;
    size_t count;
};

void backlog_release(struct backlog *backlog);
void backlog_clear(struct backlog *backlog);
void backlog_add(struct backlog *backlog, const struct line *line);

/*
 * A position starts at 0, or for going back at `bytes.size`. A line's text lasts until the backlog
 * is changed.
 */
bool backlog_next(const struct backlog *backlog, size_t *position, struct line *line);
bool backlog_previous(const struct backlog *backlog, size_t *position, struct line *line);
