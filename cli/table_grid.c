/* Results for people to read: in aligned columns that fit a window, or a value to a line. */
#include "base/utf8.h"
#include "cli/escape.h"
#include "cli/table.h"
#include "cli/terminal.h"

enum {
    /* With no window, a longer cell is shown whole, but the other rows are not padded to match. */
    MAX_PADDED_WIDTH = 120,
    MIN_CUT_WIDTH = 10,
    COLUMN_GAP = 2,
};

#define ELLIPSIS "\xe2\x80\xa6"

struct column {
    struct slice heading;
    size_t width;
    size_t least_width; /* numbers are never cut */
    bool has_text;      /* a column of numbers is aligned to the right */
};

struct grid {
    struct arena arena;
    VECTOR(struct column) columns;
    struct buffer cells; /* escaped, so that a line feed can end each */
    bool may_cut;
    bool has_cut;
};

static void grid_release(struct grid *grid)
{
    arena_release(&grid->arena);
    buffer_release(&grid->cells);
}

static size_t greatest(size_t a, size_t b)
{
    return a > b ? a : b;
}

static void grid_read(struct grid *grid, struct query *rows)
{
    CLEANUP(buffer_release) struct buffer scratch = {0};
    for (int i = 0; i < sqlite3_column_count(rows->statement); i++) {
        buffer_truncate(&scratch, 0);
        escape_for_terminal(&scratch, slice_of(sqlite3_column_name(rows->statement, i)));
        struct slice heading = slice_of(arena_copy(&grid->arena, buffer_slice(&scratch)));
        VECTOR_ADD(&grid->arena, grid->columns,
                   (struct column){heading, terminal_text_width(heading), MIN_CUT_WIDTH});
    }

    while (query_next(rows)) {
        VECTOR_FOR_EACH (column, grid->columns) {
            int index = (int)(column - grid->columns.items);
            int type = sqlite3_column_type(rows->statement, index);
            size_t start = grid->cells.size;
            escape_for_terminal(&grid->cells, table_cell_text(rows, index, &scratch));
            size_t width = terminal_text_width(slice_from(buffer_slice(&grid->cells), start));
            buffer_add_char(&grid->cells, '\n');

            bool is_text = type == SQLITE_TEXT || type == SQLITE_BLOB;
            column->has_text |= is_text;
            column->width = greatest(column->width, width);
            column->least_width = greatest(column->least_width, is_text ? 0 : width);
        }
    }
}

static size_t width_under(const struct column *column, size_t cap)
{
    cap = greatest(cap, column->least_width);
    return column->width < cap ? column->width : cap;
}

static size_t total_under(const struct grid *grid, size_t cap)
{
    size_t total = 0;
    VECTOR_FOR_EACH (column, grid->columns)
        total += width_under(column, cap) + COLUMN_GAP;
    return total - COLUMN_GAP;
}

/* The widest columns give way first. False if even the least widths are too many. */
static bool grid_fit(struct grid *grid, size_t width)
{
    size_t cap = width ? width : MAX_PADDED_WIDTH;
    while (width && cap > 0 && total_under(grid, cap) > width)
        cap--;
    VECTOR_FOR_EACH (column, grid->columns)
        column->width = width_under(column, cap);
    grid->may_cut = width > 0;
    return cap > 0;
}

/* From the middle, since names of threads and functions differ at both ends. */
static void add_cut(struct buffer *out, struct slice cell, size_t cell_width, size_t width)
{
    struct slice head = terminal_text_fitting(cell, (width - 1) / 2);
    size_t tail_width = width - 1 - terminal_text_width(head);
    struct slice tail = slice_from(cell, terminal_text_fitting(cell, cell_width - tail_width).size);
    if (terminal_text_width(tail) > tail_width)
        utf8_take(&tail);
    buffer_add_slice(out, head);
    buffer_add(out, ELLIPSIS);
    buffer_add_slice(out, tail);
}

/* With no `cells`, the heading. */
static void add_row(struct buffer *out, struct grid *grid, struct slice *cells)
{
    size_t owed_blanks = 0;
    VECTOR_FOR_EACH (column, grid->columns) {
        CLEANUP(buffer_release) struct buffer cut = {0};
        struct slice cell = cells ? slice_take_until(cells, "\n") : column->heading;
        size_t width = terminal_text_width(cell);
        if (grid->may_cut && width > column->width) {
            add_cut(&cut, cell, width, column->width);
            cell = buffer_slice(&cut);
            width = terminal_text_width(cell);
            grid->has_cut |= cells != NULL;
        }

        size_t padding = column->width > width ? column->width - width : 0;
        size_t before = column->has_text ? 0 : padding;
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

static void add_heading(struct buffer *out, struct grid *grid)
{
    add_row(out, grid, NULL);
    VECTOR_FOR_EACH (column, grid->columns) {
        buffer_add_repeated(out, ' ', column == grid->columns.items ? 0 : COLUMN_GAP);
        buffer_add_repeated(out, '-', column->width);
    }
    buffer_add_char(out, '\n');
}

/* Nothing is cut: a long value goes on over further lines. */
static void add_records(struct buffer *out, const struct grid *grid, size_t width)
{
    size_t margin = 0;
    VECTOR_FOR_EACH (column, grid->columns)
        margin = greatest(margin, terminal_text_width(column->heading));

    for (struct slice rest = buffer_slice(&grid->cells); rest.size > 0;) {
        VECTOR_FOR_EACH (column, grid->columns) {
            CLEANUP(buffer_release) struct buffer line = {0};
            buffer_add_repeated(&line, ' ', margin - terminal_text_width(column->heading));
            struct slice cell = slice_take_until(&rest, "\n");
            buffer_add_format(&line, "%s =%s", column->heading.data, cell.size ? " " : "");
            buffer_add_slice(&line, cell);
            for (struct slice left = buffer_slice(&line); left.size > 0;) {
                struct slice part = width > 1 ? terminal_text_fitting(left, width) : left;
                buffer_add_slice(out, part);
                buffer_add_char(out, '\n');
                left = slice_from(left, part.size);
            }
        }
        buffer_add(out, rest.size > 0 ? "\n" : "");
    }
}

void table_write_aligned(struct buffer *out, struct query *rows, const struct table_style *style)
{
    static const char hint[] = "(.mode line shows values whole)\n";

    CLEANUP(grid_release) struct grid grid = {0};
    grid_read(&grid, rows);
    if (rows->db->error)
        return;
    if (!grid_fit(&grid, style->width)) {
        add_records(out, &grid, style->width);
        buffer_add(out, grid.cells.size > 0 ? "" : "(no rows)\n");
        return;
    }

    if (!style->hides_heading)
        add_heading(out, &grid);
    for (struct slice rest = buffer_slice(&grid.cells); rest.size > 0;)
        add_row(out, &grid, &rest);
    if (grid.has_cut && style->width >= strlen(hint))
        buffer_add(out, hint);
}

void table_write_lines(struct buffer *out, struct query *rows, const struct table_style *style)
{
    CLEANUP(grid_release) struct grid grid = {0};
    grid_read(&grid, rows);
    if (!rows->db->error)
        add_records(out, &grid, style->width);
}
