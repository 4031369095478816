/* The end of the text report. It must never let missing evidence pass for a clean result. */
#include <inttypes.h>

#include "cli/escape.h"
#include "cli/report.h"

static void add_count(struct buffer *line, int64_t count, const char *one, const char *many)
{
    buffer_add_format(line, "%" PRId64 " %s", count, count == 1 ? one : many);
}

static void add_line(struct report *report, struct slice line)
{
    static const size_t indent = 2;

    CLEANUP(buffer_release) struct buffer safe = {0};
    escape_for_terminal(&safe, line);
    terminal_add_wrapped(report->out, report->layout, buffer_slice(&safe), 0, indent);
    buffer_add_char(report->out, '\n');
}

static void add_query_lines(struct report *report, const char *sql)
{
    CLEANUP(query_close) struct query rows = query_open(report->db, sql, NO_VALUES);
    while (query_next(&rows))
        add_line(report, query_slice(&rows, 0));
}

static int64_t count_unread(struct db *db)
{
    return db_run(db, "SELECT count(*) FROM unread_inputs", NO_VALUES);
}

static void add_verdict(struct report *report)
{
    struct db *db = report->db;
    int64_t problems = db_run(db,
                              "SELECT count(DISTINCT root_id) FROM stories"
                              " JOIN findings ON id = finding_id WHERE severity <> 'note'",
                              NO_VALUES);
    bool is_partial = count_unread(db) > 0 ||
                      db_run(db,
                             "SELECT 1 FROM dumps"
                             " WHERE NOT threads_complete OR id IN (SELECT dump_id FROM damage)",
                             NO_VALUES);

    CLEANUP(buffer_release) struct buffer line = {0};
    if (problems > 0) {
        add_count(&line, problems, "problem", "problems");
        buffer_add(&line, " found.");
    } else if (is_partial) {
        buffer_add(&line,
                   "No problem found in what could be read, but the evidence is incomplete.");
    } else if (report->has_failed_rule) {
        buffer_add(&line, "No problem found by the rules that could run.");
    } else {
        buffer_add(&line, "No problem found.");
    }
    add_line(report, buffer_slice(&line));
}

static void add_dump_counts(struct db *db, struct buffer *line)
{
    CLEANUP(query_close)
    struct query kinds =
        query_open(db,
                   "SELECT count(*), kind || iif(is_fragment, ' fragment', '') FROM dumps"
                   " GROUP BY kind, is_fragment",
                   NO_VALUES);
    for (const char *joint = ""; query_next(&kinds); joint = " and ") {
        int64_t count = query_int(&kinds, 0);
        buffer_add_format(line, "%s%" PRId64 " %s%s", joint, count, query_text(&kinds, 1),
                          count == 1 ? "" : "s");
    }

    CLEANUP(query_close)
    struct query span = query_open(db,
                                   "SELECT count(*), count(DISTINCT process_id),"
                                   "       format_duration(sum(elapsed_seconds)) FROM dump_series",
                                   NO_VALUES);
    if (!query_next(&span) || query_int(&span, 0) == 1)
        return;
    buffer_add(line, " of ");
    add_count(line, query_int(&span, 1), "process", "processes");
    if (query_int(&span, 1) == 1 && !query_is_null(&span, 2))
        buffer_add_format(line, " over %s", query_text(&span, 2));
}

static void add_what_was_read(struct report *report)
{
    struct db *db = report->db;
    CLEANUP(buffer_release) struct buffer line = {0};
    buffer_add(&line, "Read ");
    add_dump_counts(db, &line);
    buffer_add(&line, ": ");
    add_count(&line, db_run(db, "SELECT count(DISTINCT identity) FROM threads", NO_VALUES),
              "thread", "threads");
    buffer_add_char(&line, '.');

    if (count_unread(db) > 0) {
        buffer_add(&line, " Could not read ");
        add_count(&line, count_unread(db), "other input.", "other inputs.");
    }
    add_line(report, buffer_slice(&line));
}

void report_add_summary(struct report *report)
{
    add_verdict(report);
    add_what_was_read(report);
    add_query_lines(report,
                    "SELECT format('Checked: %s.', group_concat(family, ', '))"
                    " FROM (SELECT DISTINCT substr(rule, 1, instr(rule || '.', '.') - 1) AS family"
                    "       FROM rule_runs WHERE outcome = 'ran' ORDER BY family)"
                    " HAVING count(*) > 0");
    add_query_lines(report,
                    "SELECT format('Not checked: %s (%s).', group_concat(rule, ', '),"
                    "              iif(outcome = 'failed', 'the rule failed', reason))"
                    " FROM (SELECT * FROM rule_runs WHERE outcome NOT IN ('ran', 'inapplicable')"
                    "       ORDER BY rule)"
                    " GROUP BY reason ORDER BY min(rule)");
}
