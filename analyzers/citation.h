/*
 * How a rule points at its evidence. cite() gives a line of text, "DUMP:LINE:MEANING\n", so that
 * citations are joined with || and group_concat(), and pass through subqueries unharmed.
 */
#pragma once

#include "base/buffer.h"

struct citation {
    int64_t dump_id;
    int64_t line;
    struct slice meaning;
    bool is_offset; /* `line` is a byte offset, written "DUMP:@OFFSET:..." */
};

void citation_add(struct buffer *out, struct citation citation);

/* Consumes one citation. False, with the text unchanged, if none comes next. */
bool citation_take(struct slice *text, struct citation *citation);
