#include "cli/table.h"

#include <string.h>

#include "base/speller.h"
#include "cli/escape.h"
#include "cli/json.h"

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
    if (is_heading) {
        escape(out, slice_of(sqlite3_column_name(row->statement, column)));
        return;
    }

    int type = sqlite3_column_type(row->statement, column);
    if (type == SQLITE_INTEGER) {
        buffer_add_integer(out, query_int(row, column));
    } else if (type == SQLITE_TEXT) {
        escape(out, query_slice(row, column));
    } else if (type != SQLITE_NULL) {
        CLEANUP(buffer_release) struct buffer scratch = {0};
        escape(out, table_cell_text(row, column, &scratch));
    }
}

static void write_separated(struct buffer *out, struct query *rows, bool is_heading, char separator,
                            escaper *escape)
{
    int column_count = sqlite3_column_count(rows->statement);
    for (; is_heading || query_next(rows); is_heading = false) {
        for (int i = 0; i < column_count; i++) {
            if (i > 0)
                buffer_add_char(out, separator);
            add_cell(out, rows, i, is_heading, escape);
        }
        buffer_add_char(out, '\n');
    }
}

static void write_csv(struct buffer *out, struct query *rows, const struct table_style *style)
{
    write_separated(out, rows, !style->hides_heading, ',', escape_for_csv);
}

static void write_list(struct buffer *out, struct query *rows, const struct table_style *style)
{
    write_separated(out, rows, !style->hides_heading, '|', escape_for_terminal);
}

static void write_tabs(struct buffer *out, struct query *rows, const struct table_style *style)
{
    write_separated(out, rows, !style->hides_heading, '\t', escape_for_terminal);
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

static void write_markdown(struct buffer *out, struct query *rows,
                           UNUSED const struct table_style *style)
{
    add_markdown_row(out, rows, true);
    for (int i = 0; i < sqlite3_column_count(rows->statement); i++)
        buffer_add(out, "| --- ");
    buffer_add(out, "|\n");
    while (query_next(rows))
        add_markdown_row(out, rows, false);
}

static void write_json(struct buffer *out, struct query *rows,
                       UNUSED const struct table_style *style)
{
    json_add_rows(out, rows, 0);
    buffer_add_char(out, '\n');
}

static const struct table_format {
    const char *name;
    void (*write)(struct buffer *out, struct query *rows, const struct table_style *style);
} formats[] = {
    {"table", table_write_aligned}, {"csv", write_csv},          {"json", write_json},
    {"markdown", write_markdown},   {"line", table_write_lines}, {"list", write_list},
    {"tabs", write_tabs},
};

struct error *table_set_format(struct table_style *style, const char *name)
{
    struct speller speller = speller_for(slice_of_optional(name));
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!name || strcmp(name, formats[i].name) == 0) {
            style->format = &formats[i];
            return NULL;
        }
        speller_offer(&speller, slice_of(formats[i].name));
    }
    return speller_suggest(
        &speller,
        error_new("expected table, csv, json, markdown, line, list or tabs, found '%s'", name));
}

const char *table_format_name(const struct table_style *style)
{
    return (style->format ? style->format : formats)->name;
}

const char *table_format_numbered(size_t number)
{
    return number < COUNT_OF(formats) ? formats[number].name : NULL;
}

void table_write(struct buffer *out, struct query *rows, const struct table_style *style)
{
    (style->format ? style->format : formats)->write(out, rows, style);
}
