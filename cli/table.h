/* The formats for the result of a query. */
#pragma once

#include "base/buffer.h"
#include "schema/db.h"

/* Steps through all the rows. Any error is left in the query's connection. */
typedef void table_writer(struct buffer *out, struct query *rows);

/* `format` is table, csv, json or markdown; NULL is table. */
MUST_CHECK struct error *table_find_writer(const char *format, table_writer **writer);

/* A value as text: empty for NULL, and in hexadecimal, in `scratch`, for a blob. */
struct slice table_cell_text(const struct query *row, int column, struct buffer *scratch);
