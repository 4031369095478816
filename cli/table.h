/* The formats for the result of a query. */
#pragma once

#include "base/buffer.h"
#include "schema/db.h"

/* Zeroed, it gives aligned columns of any width, under a heading. */
struct table_style {
    const struct table_format *format;
    size_t width; /* that aligned columns must fit */
    bool hides_heading;
};

/* NULL is table. */
MUST_CHECK struct error *table_set_format(struct table_style *style, const char *name);
const char *table_format_name(const struct table_style *style);
/* NULL after the last. */
const char *table_format_numbered(size_t number);

/* Steps through all the rows. Any error is left in the query's connection. */
void table_write(struct buffer *out, struct query *rows, const struct table_style *style);

/* A value as text: empty for NULL, and in hexadecimal, in `scratch`, for a blob. */
struct slice table_cell_text(const struct query *row, int column, struct buffer *scratch);

/* table_grid.c: the formats that must see every row before they write one. */
void table_write_aligned(struct buffer *out, struct query *rows, const struct table_style *style);
void table_write_lines(struct buffer *out, struct query *rows, const struct table_style *style);
