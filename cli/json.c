#include "cli/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/escape.h"
#include "cli/table.h"

/* With the fewest digits that read back as the same number. JSON has no infinity. */
static void add_real(struct buffer *out, double number)
{
    if (!isfinite(number)) {
        buffer_add(out, "null");
        return;
    }

    size_t start = out->size;
    buffer_add_format(out, "%.15g", number);
    if (strtod(out->data + start, NULL) != number) {
        buffer_truncate(out, start);
        buffer_add_format(out, "%.17g", number);
    }
}

static void add_value(struct buffer *out, const struct query *row, int column)
{
    CLEANUP(buffer_release) struct buffer scratch = {0};
    switch (sqlite3_column_type(row->statement, column)) {
    case SQLITE_NULL:
        buffer_add(out, "null");
        break;
    case SQLITE_INTEGER:
        buffer_add_slice(out, query_slice(row, column));
        break;
    case SQLITE_FLOAT:
        add_real(out, sqlite3_column_double(row->statement, column));
        break;
    default:
        escape_for_json(out, table_cell_text(row, column, &scratch));
    }
}

void json_add_members(struct buffer *out, const struct query *row)
{
    for (int i = 0; i < sqlite3_column_count(row->statement); i++) {
        if (i > 0)
            buffer_add(out, ", ");
        escape_for_json(out, slice_of(sqlite3_column_name(row->statement, i)));
        buffer_add(out, ": ");
        add_value(out, row, i);
    }
}

void json_add_break(struct buffer *out, size_t indent)
{
    buffer_add_char(out, '\n');
    buffer_add_repeated(out, ' ', indent);
}

void json_add_rows(struct buffer *out, struct query *rows, size_t indent)
{
    size_t count = 0;
    buffer_add_char(out, '[');
    for (; query_next(rows); count++) {
        if (count > 0)
            buffer_add_char(out, ',');
        json_add_break(out, indent + 2);
        buffer_add_char(out, '{');
        json_add_members(out, rows);
        buffer_add_char(out, '}');
    }
    if (count > 0)
        json_add_break(out, indent);
    buffer_add_char(out, ']');
}
