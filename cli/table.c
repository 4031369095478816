#include "cli/table.h"

#include <string.h>

#include "cli/escape.h"
#include "cli/json.h"
#include "cli/terminal.h"

enum {
    /* A longer cell is shown whole, but the other rows are not padded to match it. */
    MAX_PADDED_WIDTH = 120,
    COLUMN_GAP = 2,
};

typedef void escaper(struct buffer *out, struct slice text);

struct slice table_cell_text(const struct query *row, int column, struct buffer *scratch)
{
    if (sqlite3_column_type(row->statement, column) != SQLITE_BLOB)
        return query_slice(row, column);

    const unsigned char *bytes = sqlite3_column_blob(row->statement, column);
    buffer_truncate(scratch, 0);
    for (int i = 0; i < sqlite3_column_bytes(row->statement, column); i++)
        buffer_add_format(scratch, "%02x", bytes[i]);
    return buffer_slice(scratch);
}

static void add_cell(struct buffer *out, const struct query *row, int column, bool is_heading,
                     escaper *escape)
{
    CLEANUP(buffer_release) struct buffer scratch = {0};
    int type = sqlite3_column_type(row->statement, column);
    if (is_heading)
        escape(out, slice_of(sqlite3_column_name(row->statement, column)));
    else if (type == SQLITE_INTEGER)
        buffer_add_integer(out, query_int(row, column));
    else if (type == SQLITE_TEXT)
        escape(out, query_slice(row, column));
    else if (type != SQLITE_NULL)
        escape(out, table_cell_text(row, column, &scratch));
}

static void add_csv_row(struct buffer *out, const struct query *row, bool is_heading)
{
    for (int i = 0; i < sqlite3_column_count(row->statement); i++) {
        if (i > 0)
            buffer_add_char(out, ',');
        add_cell(out, row, i, is_heading, escape_for_csv);
    }
    buffer_add_char(out, '\n');
}

static void write_csv(struct buffer *out, struct query *rows)
{
    add_csv_row(out, rows, true);
    while (query_next(rows))
        add_csv_row(out, rows, false);
}

static void add_markdown_row(struct buffer *out, const struct query *row, bool is_heading)
{
    for (int i = 0; i < sqlite3_column_count(row->statement); i++) {
        buffer_add(out, "| ");
        add_cell(out, row, i, is_heading, escape_for_markdown);
        buffer_add_char(out, ' ');
    }
    buffer_add(out, "|\n");
}

static void write_markdown(struct buffer *out, struct query *rows)
{
    add_markdown_row(out, rows, true);
    for (int i = 0; i < sqlite3_column_count(rows->statement); i++)
        buffer_add(out, "| --- ");
    buffer_add(out, "|\n");
    while (query_next(rows))
        add_markdown_row(out, rows, false);
}

static void write_json(struct buffer *out, struct query *rows)
{
    json_add_rows(out, rows, 0);
    buffer_add_char(out, '\n');
}

struct column {
    size_t width;
    bool has_text; /* a column of numbers is aligned to the right */
};

/* Escaped cells hold no line feed, so one ends each cell in `cells`. */
static void measure_row(struct buffer *cells, struct column *columns, const struct query *row,
                        bool is_heading)
{
    for (int i = 0; i < sqlite3_column_count(row->statement); i++) {
        int type = is_heading ? SQLITE_NULL : sqlite3_column_type(row->statement, i);
        columns[i].has_text |= type == SQLITE_TEXT || type == SQLITE_BLOB;

        size_t start = cells->size;
        add_cell(cells, row, i, is_heading, escape_for_terminal);
        size_t width = terminal_text_width(slice_from(buffer_slice(cells), start));
        if (width > columns[i].width)
            columns[i].width = width < MAX_PADDED_WIDTH ? width : MAX_PADDED_WIDTH;
        buffer_add_char(cells, '\n');
    }
}

static void add_aligned_row(struct buffer *out, const struct column *columns, size_t count,
                            struct slice *cells)
{
    size_t owed_blanks = 0;
    for (size_t i = 0; i < count; i++) {
        struct slice cell = slice_take_until(cells, "\n");
        size_t width = terminal_text_width(cell);
        size_t padding = columns[i].width > width ? columns[i].width - width : 0;
        size_t before = columns[i].has_text ? 0 : padding;

        owed_blanks += before;
        if (cell.size > 0) {
            buffer_add_repeated(out, ' ', owed_blanks);
            buffer_add_slice(out, cell);
            owed_blanks = 0;
        }
        owed_blanks += padding - before + COLUMN_GAP;
    }
    buffer_add_char(out, '\n');
}

static void write_aligned(struct buffer *out, struct query *rows)
{
    size_t count = (size_t)sqlite3_column_count(rows->statement);
    CLEANUP(arena_release) struct arena arena = {0};
    struct column *columns = arena_allocate(&arena, count, sizeof(*columns));

    CLEANUP(buffer_release) struct buffer cells = {0};
    measure_row(&cells, columns, rows, true);
    while (query_next(rows))
        measure_row(&cells, columns, rows, false);

    struct slice rest = buffer_slice(&cells);
    add_aligned_row(out, columns, count, &rest);
    for (size_t i = 0; i < count; i++) {
        buffer_add_repeated(out, ' ', i > 0 ? COLUMN_GAP : 0);
        buffer_add_repeated(out, '-', columns[i].width);
    }
    buffer_add_char(out, '\n');
    while (rest.size > 0)
        add_aligned_row(out, columns, count, &rest);
}

struct error *table_find_writer(const char *format, table_writer **writer)
{
    static const struct {
        const char *name;
        table_writer *write;
    } formats[] = {
        {"table", write_aligned},
        {"csv", write_csv},
        {"json", write_json},
        {"markdown", write_markdown},
    };

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        *writer = formats[i].write;
        if (!format || strcmp(format, formats[i].name) == 0)
            return NULL;
    }
    return error_new("--format: expected table, csv, json or markdown, found '%s'", format);
}
