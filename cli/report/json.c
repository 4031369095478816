/* The JSON report. Scripts rely on its fields: add to them, and never rename or remove one. */
#include "cli/json.h"
#include "cli/report/report.h"

enum {
    TOP_INDENT = 2,
    FINDING_INDENT = 4,
    MEMBER_INDENT = 6,
};

static void start_member(struct buffer *out, const char *name, size_t indent)
{
    buffer_add_char(out, ',');
    json_add_break(out, indent);
    buffer_add_format(out, "\"%s\": ", name);
}

static void add_list(struct report *report, const char *name, size_t indent, const char *sql,
                     const struct value *values, size_t count)
{
    CLEANUP(query_close) struct query rows = query_open(report->db, sql, values, count);
    start_member(report->out, name, indent);
    json_add_rows(report->out, &rows, indent);
}

static void add_dump_ids(struct report *report, struct value finding)
{
    CLEANUP(query_close)
    struct query rows = query_open(
        report->db, "SELECT dump_id FROM finding_dumps WHERE finding_id = ?", VALUES(finding));
    start_member(report->out, "dump_ids", MEMBER_INDENT);
    buffer_add_char(report->out, '[');
    for (const char *comma = ""; query_next(&rows); comma = ", ")
        buffer_add_format(report->out, "%s%s", comma, query_text(&rows, 0));
    buffer_add_char(report->out, ']');
}

static void add_finding(struct report *report, const struct query *row)
{
    struct value finding = as_int(query_int(row, 0));
    json_add_break(report->out, FINDING_INDENT);
    buffer_add(report->out, "{ ");
    json_add_members(report->out, row);
    add_dump_ids(report, finding);
    add_list(report, "threads", MEMBER_INDENT,
             "SELECT name, native_id, role FROM finding_threads JOIN threads ON id = thread_id"
             " WHERE finding_id = ? ORDER BY role, id",
             VALUES(finding));
    add_list(report, "evidence", MEMBER_INDENT,
             "SELECT dump_id, file, line, offset, text, meaning FROM evidence"
             " WHERE finding_id = ? ORDER BY rowid",
             VALUES(finding));
    json_add_break(report->out, FINDING_INDENT);
    buffer_add_char(report->out, '}');
}

static void add_findings(struct report *report)
{
    CLEANUP(query_close)
    struct query rows =
        query_open(report->db,
                   "SELECT id, rule, severity, confidence, message, caused_by, advice, signature,"
                   "       known_as"
                   " FROM stories JOIN findings ON id = finding_id ORDER BY position",
                   NO_VALUES);

    size_t count = 0;
    start_member(report->out, "findings", TOP_INDENT);
    buffer_add_char(report->out, '[');
    for (; query_next(&rows); count++) {
        if (count > 0)
            buffer_add_char(report->out, ',');
        add_finding(report, &rows);
    }
    if (count > 0)
        json_add_break(report->out, TOP_INDENT);
    buffer_add_char(report->out, ']');
}

void report_as_json(struct report *report)
{
    buffer_add(report->out, "{\n  \"format\": 1");
    add_list(report, "dumps", TOP_INDENT,
             "SELECT id, path, kind, process_id, taken_at FROM dumps ORDER BY id", NO_VALUES);
    add_findings(report);
    add_list(report, "damage", TOP_INDENT,
             "SELECT dump_id, file, line, offset, message FROM damage ORDER BY dump_id, line",
             NO_VALUES);
    add_list(report, "skipped", TOP_INDENT,
             "SELECT rule, reason FROM rule_runs WHERE outcome = 'skipped' ORDER BY rule",
             NO_VALUES);
    add_list(report, "failed", TOP_INDENT,
             "SELECT rule, reason FROM rule_runs WHERE outcome = 'failed' ORDER BY rule",
             NO_VALUES);
    add_list(report, "unchecked", TOP_INDENT,
             "SELECT dump_id, bytes, reason FROM unchecked ORDER BY dump_id", NO_VALUES);
    add_list(report, "runs", TOP_INDENT,
             "SELECT dump_id, program, outcome, seconds, exit_status, signal_name FROM runs"
             " ORDER BY dump_id",
             NO_VALUES);
    add_list(report, "unread", TOP_INDENT, "SELECT message FROM unread_inputs", NO_VALUES);
    buffer_add(report->out, "\n}\n");
}
