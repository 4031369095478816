/* A map of the whole and the damaged steps of each BP output. */
#include <inttypes.h>

#include "cli/report/html.h"

enum {
    MAX_OUTPUTS = 20,
    MAX_CELLS = 1000,
    CELLS_IN_ROW = 50,
    CELL_SIZE = 14,
    CELL_PITCH = CELL_SIZE + 2,
    LABEL_WIDTH = 64,
    MAX_LISTED_RUNS = 20,
};

/* Where there are too many steps, a cell stands for several, and is damaged if any of them is. */
static void draw_map(struct report *report, int64_t dump_id, int64_t count)
{
    struct buffer *out = report->out;
    int64_t steps_in_cell = (count + MAX_CELLS - 1) / MAX_CELLS;
    int64_t rows = ((count - 1) / steps_in_cell) / CELLS_IN_ROW + 1;
    buffer_add_format(
        out,
        "<div class=\"wide\"><svg class=\"steps\" role=\"img\" aria-label=\"map of steps\""
        " width=\"%d\" height=\"%" PRId64 "\">\n",
        LABEL_WIDTH + CELLS_IN_ROW * CELL_PITCH, rows * CELL_PITCH);

    CLEANUP(query_close)
    struct query cells = query_open(
        report->db,
        "SELECT min(whole), min(step),"
        "       iif(count(*) > 1, format('steps %d to %d', min(step), max(step)), 'step ' || step)"
        "       || ': ' || iif(min(whole), 'whole', coalesce(min(reason), 'damaged'))"
        " FROM (SELECT *, (row_number() OVER (ORDER BY step) - 1) / ?2 AS cell"
        "       FROM bp_steps WHERE dump_id = ?1) GROUP BY cell ORDER BY cell",
        VALUES(as_int(dump_id), as_int(steps_in_cell)));
    for (int cell = 0; query_next(&cells); cell++) {
        int x = LABEL_WIDTH + cell % CELLS_IN_ROW * CELL_PITCH;
        int y = cell / CELLS_IN_ROW * CELL_PITCH;
        if (cell % CELLS_IN_ROW == 0) {
            buffer_add_format(out,
                              "<text class=\"faint\" x=\"%d\" y=\"%d\" text-anchor=\"end\">%" PRId64
                              "</text>",
                              x - CELL_SIZE / 2, y + CELL_SIZE - 3, query_int(&cells, 1));
        }
        /* A damaged step is round, for those who cannot tell red from green. */
        bool is_whole = query_int(&cells, 0);
        buffer_add_format(
            out, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"%d\">",
            is_whole ? "whole" : "damaged", x, y, CELL_SIZE, CELL_SIZE,
            is_whole ? 0 : CELL_SIZE / 2);
        html_add_element(out, "title", NULL, query_text(&cells, 2));
        buffer_add(out, "</rect>\n");
    }
    buffer_add(out, "</svg></div>\n");
}

static void list_damaged_runs(struct report *report, int64_t dump_id)
{
    CLEANUP(query_close)
    struct query runs = query_open(
        report->db,
        "SELECT iif(count(*) > 1, format('Steps %d to %d', min(step), max(step)), 'Step ' || step)"
        "       || coalesce(': ' || reason, ''), count(*) OVER ()"
        " FROM (SELECT *, step - row_number() OVER (PARTITION BY reason ORDER BY step) AS run"
        "       FROM bp_steps WHERE dump_id = ?1 AND NOT whole)"
        " GROUP BY reason, run ORDER BY min(step) LIMIT ?2",
        VALUES(as_int(dump_id), as_int(MAX_LISTED_RUNS)));
    int64_t total = 0;
    while (query_next(&runs)) {
        html_add_element(report->out, "p", "faint", query_text(&runs, 0));
        total = query_int(&runs, 1);
    }
    html_add_omission(report->out, total, MAX_LISTED_RUNS, "runs of damage are not listed");
}

void html_add_step_maps(struct report *report)
{
    CLEANUP(query_close)
    struct query outputs = query_open(
        report->db,
        "SELECT dump_id, count(*), format('%s: %,d of %,d whole', path, sum(whole), count(*)),"
        "       count(*) OVER ()"
        " FROM bp_steps JOIN dumps ON id = dump_id"
        " GROUP BY dump_id ORDER BY min(whole), dump_id LIMIT ?",
        VALUES(as_int(MAX_OUTPUTS)));
    int64_t total = 0;
    for (bool is_first = true; query_next(&outputs); is_first = false) {
        if (is_first) {
            buffer_add(report->out,
                       "<h2>Steps</h2>\n<p class=\"faint\">A green square is whole, and "
                       "a red dot is damaged.</p>\n");
        }
        html_add_element(report->out, "h3", NULL, query_text(&outputs, 2));
        draw_map(report, query_int(&outputs, 0), query_int(&outputs, 1));
        list_damaged_runs(report, query_int(&outputs, 0));
        total = query_int(&outputs, 3);
    }
    html_add_omission(report->out, total, MAX_OUTPUTS, "outputs are not shown");
}
