/* The threads of the HTML page: over time for a series, and merged by their stacks. */
#include <inttypes.h>

#include "cli/report/html.h"
#include "cli/stack_lines.h"

enum {
    MAX_PROCESSES = 12,
    MAX_COLUMNS = 24,
    MAX_ROWS = 25,
    MAX_STACKS = 100,
    MAX_STACK_LINES = 60,
    MAX_OPEN_STACKS = 4,
};

/* The last MAX_COLUMNS dumps of the process in ?1. */
#define SHOWN_SERIES                                                                               \
    "(SELECT * FROM (SELECT dump_id, sequence FROM dump_series"                                    \
    "                WHERE process_id = ?1 AND sequence NOT NULL"                                  \
    "                ORDER BY sequence DESC LIMIT ?2) ORDER BY sequence)"

static void add_time_headings(struct report *report, int64_t process_id)
{
    CLEANUP(query_close)
    struct query dumps = query_open(report->db,
                                    "SELECT coalesce(time(taken_at), 'dump ' || sequence)"
                                    " FROM " SHOWN_SERIES " JOIN dumps ON id = dump_id"
                                    " ORDER BY sequence",
                                    VALUES(as_int(process_id), as_int(MAX_COLUMNS)));
    buffer_add(report->out, "<tr><th></th>");
    while (query_next(&dumps))
        html_add_element(report->out, "th", NULL, query_text(&dumps, 0));
    buffer_add(report->out, "</tr>\n");
}

static void add_time_cells(struct report *report, int64_t process_id, int64_t identity)
{
    CLEANUP(query_close)
    struct query cells =
        query_open(report->db,
                   "SELECT iif(id IS NULL, 'absent', coalesce(state, 'unknown')),"
                   "       (SELECT place FROM thread_activity WHERE thread_id = threads.id),"
                   "       iif(id IS NULL, '', coalesce(state, '?'))"
                   "       || iif(cpu_share >= 0.005, format(' %.0f%%', 100 * cpu_share), '')"
                   " FROM " SHOWN_SERIES " AS series"
                   " LEFT JOIN threads ON threads.dump_id = series.dump_id AND identity = ?3"
                   " LEFT JOIN thread_progress ON thread_id = id ORDER BY sequence",
                   VALUES(as_int(process_id), as_int(MAX_COLUMNS), as_int(identity)));
    while (query_next(&cells)) {
        buffer_add(report->out, "<td class=\"");
        html_add_text(report->out, query_text(&cells, 0));
        buffer_add(report->out, "\" title=\"");
        html_add_text(report->out, query_text(&cells, 1));
        buffer_add(report->out, "\">");
        html_add_text(report->out, query_text(&cells, 2));
        buffer_add(report->out, "</td>");
    }
}

static void add_timeline(struct report *report, int64_t process_id)
{
    struct buffer *out = report->out;
    buffer_add(out, "<div class=\"wide\"><table class=\"timeline\">\n");
    add_time_headings(report, process_id);

    CLEANUP(query_close)
    struct query threads = query_open(
        report->db,
        "SELECT identity, thread_label(id), role, total FROM"
        " (SELECT identity, max(id) AS id, role, count(*) OVER () AS total"
        "  FROM " SHOWN_SERIES " JOIN threads USING (dump_id)"
        "  LEFT JOIN thread_progress ON thread_id = id LEFT JOIN thread_roles USING (identity)"
        "  GROUP BY identity"
        "  ORDER BY role NULLS LAST, total(cpu_gained) DESC, count(DISTINCT state) DESC, 2"
        "  LIMIT ?3)",
        VALUES(as_int(process_id), as_int(MAX_COLUMNS), as_int(MAX_ROWS)));
    int64_t total = 0;
    while (query_next(&threads)) {
        buffer_add(out, "<tr>");
        html_add_element(out, "th", query_text(&threads, 2), query_text(&threads, 1));
        add_time_cells(report, process_id, query_int(&threads, 0));
        buffer_add(out, "</tr>\n");
        total = query_int(&threads, 3);
    }
    buffer_add(out, "</table></div>\n");
    html_add_omission(out, total, MAX_ROWS, "threads are not shown");
    int64_t dumps =
        db_run(report->db, "SELECT count(sequence) FROM dump_series WHERE process_id = ?",
               VALUES(as_int(process_id)));
    html_add_omission(out, dumps, MAX_COLUMNS, "dumps came earlier, and are not shown");
}

void html_add_timelines(struct report *report)
{
    CLEANUP(query_close)
    struct query processes =
        query_open(report->db,
                   "SELECT process_id, path, count(*) OVER () FROM telling_dumps"
                   " WHERE process_id IN (SELECT process_id FROM dump_series WHERE sequence > 1)"
                   " ORDER BY position LIMIT ?",
                   VALUES(as_int(MAX_PROCESSES)));
    int64_t total = 0;
    for (bool is_first = true; query_next(&processes); is_first = false) {
        if (is_first) {
            buffer_add(report->out,
                       "<h2>Threads over time</h2>\n<p class=\"faint\">Each thread's state, "
                       "and its use of a processor since the dump before. Those in "
                       "findings come first, and then the busiest.</p>\n");
        }
        html_add_element(report->out, "h3", NULL, query_text(&processes, 1));
        add_timeline(report, query_int(&processes, 0));
        total = query_int(&processes, 2);
    }
    html_add_omission(report->out, total, MAX_PROCESSES, "series are not shown");
}

static void add_merged_stacks(struct report *report, int64_t dump_id)
{
    struct buffer *out = report->out;
    CLEANUP(query_close)
    struct query groups = query_open(
        report->db,
        "SELECT stack_id, min(role),"
        "       format('%d %s', count(*), iif(count(*) = 1, 'thread', 'threads')),"
        "       coalesce(' ' || min(activity), '') || coalesce(' in ' || place, ''),"
        "       name_list(thread_label(id)), count(*) OVER ()"
        " FROM (SELECT id, coalesce(java_stack_id, native_stack_id) AS stack_id, role, activity,"
        "              is_idle, place"
        "       FROM threads JOIN thread_activity ON thread_id = id"
        "       LEFT JOIN thread_roles USING (identity) WHERE threads.dump_id = ?1)"
        " WHERE stack_id NOT NULL GROUP BY stack_id"
        " ORDER BY min(role) NULLS LAST, min(is_idle), count(*) DESC, min(id) LIMIT ?2",
        VALUES(as_int(dump_id), as_int(MAX_STACKS)));
    int64_t total = 0;
    for (size_t shown = 0; query_next(&groups); shown++) {
        bool is_open = !query_is_null(&groups, 1) && shown < MAX_OPEN_STACKS;
        buffer_add(out, is_open ? "<details class=\"stack\" open><summary>"
                                : "<details class=\"stack\"><summary>");
        html_add_element(out, "b", query_text(&groups, 1), query_text(&groups, 2));
        html_add_text(out, query_text(&groups, 3));
        buffer_add_char(out, ' ');
        html_add_element(out, "span", "faint", query_text(&groups, 4));
        buffer_add(out, "</summary>");

        CLEANUP(buffer_release) struct buffer lines = {0};
        stack_add_lines(&lines, report->db, query_int(&groups, 0), MAX_STACK_LINES);
        html_add_element(out, "pre", NULL, lines.data);
        buffer_add(out, "</details>\n");
        total = query_int(&groups, 5);
    }
    html_add_omission(out, total, MAX_STACKS, "stacks are not shown");
}

void html_add_stacks(struct report *report)
{
    CLEANUP(query_close)
    struct query dumps =
        query_open(report->db,
                   "SELECT dump_id, path, count(*) OVER () FROM telling_dumps"
                   " WHERE EXISTS (SELECT 1 FROM threads WHERE dump_id = telling_dumps.dump_id"
                   "               AND coalesce(java_stack_id, native_stack_id) NOT NULL)"
                   " ORDER BY position LIMIT ?",
                   VALUES(as_int(MAX_PROCESSES)));
    int64_t total = 0;
    while (query_next(&dumps)) {
        buffer_add(report->out, total == 0 ? "<h2>Merged stacks</h2>\n" : "");
        html_add_element(report->out, "h3", NULL, query_text(&dumps, 1));
        add_merged_stacks(report, query_int(&dumps, 0));
        total = query_int(&dumps, 2);
    }
    html_add_omission(report->out, total, MAX_PROCESSES, "processes are not shown");
}
