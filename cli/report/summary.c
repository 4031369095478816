/*
 * The verdict, and what was read and checked. It must never let missing evidence pass for a clean
 * result.
 */
#include <inttypes.h>

#include "cli/report/report.h"

static void add_count(struct buffer *line, int64_t count, const char *one, const char *many)
{
    buffer_add_format(line, "%" PRId64 " %s", count, count == 1 ? one : many);
}

struct summary {
    struct db *db;
    struct arena *arena;
    string_list lines;
};

static void add_line(struct summary *summary, struct slice line)
{
    if (line.size > 0)
        VECTOR_ADD(summary->arena, summary->lines, arena_copy(summary->arena, line));
}

static void add_query_lines(struct summary *summary, const char *sql)
{
    CLEANUP(query_close) struct query rows = query_open(summary->db, sql, NO_VALUES);
    while (query_next(&rows))
        add_line(summary, query_slice(&rows, 0));
}

static int64_t count_unread(struct db *db)
{
    return db_run(db, "SELECT count(*) FROM unread_inputs", NO_VALUES);
}

/* False if there is none. */
static bool add_problem_count(struct db *db, struct buffer *line)
{
    CLEANUP(query_close)
    struct query counts = query_open(db,
                                     "SELECT count(*), sum(is_known)"
                                     " FROM (SELECT min(known_as NOT NULL) AS is_known"
                                     "       FROM stories JOIN findings ON id = finding_id"
                                     "       WHERE severity <> 'note' GROUP BY root_id)",
                                     NO_VALUES);
    int64_t problems = query_next(&counts) ? query_int(&counts, 0) : 0;
    if (problems == 0)
        return false;

    int64_t known = query_int(&counts, 1);
    add_count(line, problems, "problem found", "problems found");
    if (known == problems) {
        buffer_add(line, known == 1 ? ", and it is known" : ", all of them known");
    } else if (known > 0) {
        buffer_add(line, ", of which ");
        add_count(line, known, "is known", "are known");
    }
    buffer_add_char(line, '.');
    return true;
}

static bool has_doubt(struct db *db, const char *reason)
{
    return db_run(db, "SELECT 1 FROM inconclusive_dumps WHERE reason = ?", VALUES(as_text(reason)));
}

const char *report_find_doubt(const struct report *report)
{
    struct db *db = report->db;
    if (count_unread(db) > 0 || has_doubt(db, "incomplete"))
        return "No problem found in what could be read, but the evidence is incomplete.";
    if (report->has_failed_rule)
        return "No problem found by the rules that could run.";
    if (has_doubt(db, "cut off"))
        return "No hang or crash found, though the command passed its time limit.";
    return has_doubt(db, "failed") ? "No hang or crash found, though the command failed." : NULL;
}

static const char *word_clean_verdict(const struct report *report)
{
    const char *doubt = report_find_doubt(report);
    if (doubt)
        return doubt;
    if (db_run(report->db, "SELECT min(kind = 'log') FROM dumps", NO_VALUES))
        return "No stall found, but a log alone cannot show that a job is healthy.";
    return "No problem found.";
}

/* Each takes an "s" for its plural. */
static void add_kind(struct buffer *line, struct slice kind, bool is_fragment)
{
    if (slice_equals(kind, "hotspot"))
        buffer_add(line, "HotSpot thread dump");
    else
        buffer_add_slice(line, kind);

    if (is_fragment)
        buffer_add(line, " fragment");
    else if (slice_equals(kind, "hs_err"))
        buffer_add(line, " file");
}

/* A backtrace has no header to lack, so it is not called a fragment. */
static void add_dump_counts(struct db *db, struct buffer *line)
{
    CLEANUP(query_close)
    struct query kinds =
        query_open(db,
                   "SELECT count(*), kind, is_fragment AND kind <> 'backtrace' AS is_part,"
                   "       count(*) OVER ()"
                   " FROM dumps WHERE id IN process_dumps GROUP BY kind, is_part",
                   NO_VALUES);
    for (int64_t position = 1; query_next(&kinds); position++) {
        if (position > 1)
            buffer_add(line, position == query_int(&kinds, 3) ? " and " : ", ");
        int64_t count = query_int(&kinds, 0);
        buffer_add_format(line, "%" PRId64 " ", count);
        add_kind(line, query_slice(&kinds, 1), query_int(&kinds, 2));
        buffer_add(line, count == 1 ? "" : "s");
    }

    CLEANUP(query_close)
    struct query span =
        query_open(db,
                   "SELECT count(*),"
                   "       count(DISTINCT coalesce(job || ' ' || pid, key)),"
                   "       format_duration(max(seconds))"
                   " FROM (SELECT *, sum(elapsed_seconds)"
                   "                     OVER (PARTITION BY process_id) AS seconds"
                   "       FROM dump_series WHERE dump_id IN process_dumps) AS series"
                   " JOIN dumps ON dumps.id = dump_id"
                   " JOIN processes ON processes.id = series.process_id",
                   NO_VALUES);
    if (!query_next(&span) || query_int(&span, 0) == 1)
        return;
    buffer_add(line, " of ");
    add_count(line, query_int(&span, 1), "process", "processes");
    if (query_int(&span, 1) == 1 && !query_is_null(&span, 2))
        buffer_add_format(line, " over %s", query_text(&span, 2));
}

static void add_dumps_read(struct db *db, struct buffer *line)
{
    if (!db_run(db, "SELECT 1 FROM process_dumps", NO_VALUES))
        return;
    buffer_add(line, "Read ");
    add_dump_counts(db, line);
    buffer_add(line, ": ");
    /* A captured JVM shows each thread twice: in the capture, and in its own dump. */
    int64_t threads = db_run(db,
                             "SELECT count(DISTINCT coalesce(job || ' ' || native_id, identity))"
                             " FROM dumps JOIN threads ON dump_id = dumps.id",
                             NO_VALUES);
    add_count(line, threads, "thread", "threads");
    buffer_add_char(line, '.');
}

static void add_outputs_read(struct db *db, struct buffer *line)
{
    CLEANUP(query_close)
    struct query outputs = query_open(db,
                                      "SELECT count(*), version, runtime"
                                      " FROM bp_outputs JOIN dumps ON id = dump_id",
                                      NO_VALUES);
    if (!query_next(&outputs) || query_int(&outputs, 0) == 0)
        return;
    buffer_add(line, line->size > 0 ? " Read " : "Read ");
    add_count(line, query_int(&outputs, 0), "BP output", "BP outputs");
    if (query_int(&outputs, 0) == 1 && !query_is_null(&outputs, 2))
        buffer_add_format(line, " (version %s, %s)", query_text(&outputs, 1),
                          query_text(&outputs, 2));
    buffer_add(line, ": ");
    add_count(line, db_run(db, "SELECT count(*) FROM bp_steps", NO_VALUES), "step", "steps");
    buffer_add(line, ", ");
    add_count(line, db_run(db, "SELECT count(*) FROM bp_variables", NO_VALUES), "variable",
              "variables");
    buffer_add_char(line, '.');
}

static void add_logs_read(struct db *db, struct buffer *line)
{
    int64_t count = db_run(db, "SELECT count(*) FROM dumps WHERE kind = 'log'", NO_VALUES);
    if (count == 0)
        return;
    buffer_add(line, line->size > 0 ? " Read " : "Read ");
    add_count(line, count, "job log.", "job logs.");
}

static void add_inputs_read(struct db *db, struct buffer *line)
{
    add_dumps_read(db, line);
    add_outputs_read(db, line);
    add_logs_read(db, line);
    if (count_unread(db) > 0) {
        buffer_add(line, " Could not read ");
        add_count(line, count_unread(db), "other input.", "other inputs.");
    }
}

void report_add_what_was_read(struct report *report)
{
    static const size_t indent = 2;

    CLEANUP(buffer_release) struct buffer line = {0};
    add_inputs_read(report->db, &line);
    terminal_add_prose(report->out, report->layout, buffer_slice(&line), 0, indent);
    buffer_add_char(report->out, '\n');
}

/* A thread that ended the process itself is in no doubt. */
static void add_undecided_threads(struct summary *summary)
{
    add_query_lines(
        summary,
        "SELECT format('Not proved: whether %s %s stuck in a loop (%s).',"
        "              name_list(thread_label(id)), iif(count(*) = 1, 'is', 'are'),"
        "              iif(min(reason) = max(reason), reason, 'the table loops says why'))"
        " FROM loops CROSS JOIN threads ON id = thread_id"
        " WHERE period IS NULL AND (state = 'running' OR has_run_out)"
        "  AND NOT (is_current AND loops.dump_id IN (SELECT dump_id FROM crashes"
        "                                            WHERE origin IN ('kernel', 'thread')))"
        " GROUP BY has_run_out");
}

static void add_checks(struct summary *summary)
{
    add_query_lines(summary,
                    "SELECT format('Checked: %s.', group_concat(family, ', '))"
                    " FROM (SELECT DISTINCT substr(rule, 1, instr(rule || '.', '.') - 1) AS family"
                    "       FROM rule_runs WHERE outcome = 'ran' ORDER BY family)"
                    " WHERE family NOT IN (SELECT rule FROM rule_runs WHERE outcome = 'skipped')"
                    " HAVING count(*) > 0");
    add_query_lines(summary,
                    "SELECT format('Not checked: %s (%s).', group_concat(rule, ', '),"
                    "              iif(outcome = 'failed', 'the rule failed', reason))"
                    " FROM (SELECT * FROM rule_runs WHERE outcome NOT IN ('ran', 'inapplicable')"
                    "       ORDER BY rule)"
                    " GROUP BY reason ORDER BY min(rule)");
    add_undecided_threads(summary);
    add_query_lines(
        summary, "SELECT format('Not checked: the earlier lines of %s (only the end of a long log"
                 " is weighed).', name_list(path))"
                 " FROM caveats JOIN dumps ON id = dump_id WHERE caveats.kind = 'not-weighed'"
                 " HAVING count(*) > 0");
    add_query_lines(
        summary,
        "SELECT format('Not checked: %s of arrays that %s.', format_size(sum(bytes)), reason)"
        " FROM unchecked GROUP BY reason");
    add_query_lines(
        summary,
        "SELECT 'Not checked: changes that stay within an array''s stored minimum and"
        " maximum (BP has no checksums).' FROM bp_outputs WHERE checked_bytes > 0 LIMIT 1");
}

string_list report_summarise(const struct report *report, struct arena *arena)
{
    struct summary summary = {report->db, arena};
    CLEANUP(buffer_release) struct buffer line = {0};
    if (!add_problem_count(report->db, &line))
        buffer_add(&line, word_clean_verdict(report));
    add_line(&summary, buffer_slice(&line));

    add_query_lines(&summary, "SELECT format('%s %s after %s.', program,"
                              "              coalesce('was killed by ' || signal_name,"
                              "                       'exited with status ' || exit_status),"
                              "              format_duration(seconds))"
                              " FROM runs WHERE outcome IN ('exit', 'signal') ORDER BY dump_id");
    buffer_truncate(&line, 0);
    add_inputs_read(report->db, &line);
    add_line(&summary, slice_trim(buffer_slice(&line)));
    add_checks(&summary);
    return summary.lines;
}

string_list report_list_commands(const struct report *report, struct arena *arena)
{
    struct summary summary = {report->db, arena};
    if (report->options->shows_command) {
        add_query_lines(&summary,
                        "SELECT substr(value, 1, 1000) FROM properties"
                        " JOIN dumps ON id = dump_id WHERE name = 'Command line'"
                        " GROUP BY value ORDER BY max(kind = 'run') DESC, min(id) LIMIT 10");
    }
    return summary.lines;
}
