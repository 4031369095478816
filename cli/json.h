/* Rows of a query as JSON. Column names become keys. */
#pragma once

#include "base/buffer.h"
#include "schema/db.h"

/* `"name": value, ...` for the current row, without the braces. */
void json_add_members(struct buffer *out, const struct query *row);

/* All rows as an array of objects, one to a line. `indent` is that of the line it starts on. */
void json_add_rows(struct buffer *out, struct query *rows, size_t indent);

/* Starts a new line. */
void json_add_break(struct buffer *out, size_t indent);
