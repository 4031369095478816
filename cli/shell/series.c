/* The commands that are about time: .dumps, .use, .top and .diff. */
#include "cli/shell/shell.h"

enum {
    USUAL_TOP_COUNT = 20
};

static struct error *find_dump(struct shell *shell, const char *name, int64_t *id)
{
    *id = db_run(shell->db,
                 "SELECT coalesce((SELECT id FROM dumps WHERE id = ?1),"
                 " (SELECT id FROM dumps WHERE ?1 IN (path, base_name(path))"
                 "  GROUP BY path HAVING count(*) = 1),"
                 " (SELECT min(id) FROM dumps WHERE instr(path, ?1) HAVING count(*) = 1))",
                 VALUES(as_text(name)));
    return *id ? NULL : error_new("'%s' is not the id or file of one dump; see .dumps", name);
}

struct error *run_dumps(struct shell *shell, UNUSED const struct arguments *arguments)
{
    shell_add_table(shell,
                    "SELECT id, iif(id IN " SHOWN_DUMPS
                    ", '*', NULL) AS shown, dumps.process_id AS process, kind, taken_at,"
                    " (SELECT count(*) FROM threads WHERE dump_id = dumps.id) AS threads, path"
                    " FROM dumps JOIN dump_series ON dump_id = id ORDER BY process, sequence",
                    VALUES(as_int(shell->dump_id)));
    return NULL;
}

struct error *run_use(struct shell *shell, const struct arguments *arguments)
{
    int64_t id = 0;
    if (*arguments->text)
        TRY(find_dump(shell, arguments->text, &id));
    shell->dump_id = id;
    return NULL;
}

static void add_top(struct shell *shell, int64_t dump_id, int64_t count)
{
#define OF_THE_DUMP " FROM threads JOIN thread_activity ON thread_activity.thread_id = id"

    const char *sql = "SELECT thread_label(id) AS thread, state, place" OF_THE_DUMP
                      " WHERE threads.dump_id = ? AND state = 'running' ORDER BY id LIMIT ?";
    const char *remark = "The dump has no CPU times. These threads were running.";
    if (db_run(shell->db, "SELECT 1 FROM thread_progress WHERE dump_id = ? AND cpu_share NOT NULL",
               VALUES(as_int(dump_id)))) {
        sql = "SELECT thread_label(id) AS thread, round(100 * cpu_share, 1) AS \"cpu%\","
              " format_duration(cpu_seconds) AS total, state, place" OF_THE_DUMP
              " LEFT JOIN thread_progress AS progress ON progress.thread_id = id"
              " WHERE threads.dump_id = ? AND cpu_seconds NOT NULL"
              " ORDER BY cpu_share DESC, cpu_seconds DESC LIMIT ?";
        remark = "cpu% is of one processor, since the dump before.";
    } else if (db_run(shell->db, "SELECT 1 FROM threads WHERE dump_id = ? AND cpu_seconds NOT NULL",
                      VALUES(as_int(dump_id)))) {
        sql = "SELECT thread_label(id) AS thread, format_duration(cpu_seconds) AS total,"
              " state, place" OF_THE_DUMP " WHERE threads.dump_id = ? AND cpu_seconds NOT NULL"
              " ORDER BY cpu_seconds DESC LIMIT ?";
        remark = "These are totals since each thread started. Two dumps of a process give rates.";
    }
    shell_add_table(shell, sql, VALUES(as_int(dump_id), as_int(count)));
    if (shell_is_for_reading(shell))
        shell_add_prose(shell, 0, "%s", remark);
}

struct error *run_top(struct shell *shell, const struct arguments *arguments)
{
    struct slice text = slice_of(arguments->text);
    int64_t count = USUAL_TOP_COUNT;
    if (text.size > 0 && (!slice_take_decimal(&text, &count) || text.size > 0))
        return error_new("expected a number of threads, found '%s'", arguments->text);

    CLEANUP(query_close)
    struct query dumps =
        query_open(shell->db,
                   "SELECT id, path, count(*) OVER () FROM dumps WHERE id IN " SHOWN_DUMPS
                   " AND id IN process_dumps",
                   VALUES(as_int(shell->dump_id)));
    while (query_next(&dumps)) {
        if (query_int(&dumps, 2) > 1 && shell_is_for_reading(shell)) {
            buffer_add(&shell->out, shell->out.size > 0 ? "\n" : "");
            shell_add_prose(shell, 0, "dump %s, %s", query_text(&dumps, 0), query_text(&dumps, 1));
        }
        add_top(shell, query_int(&dumps, 0), count);
    }
    return NULL;
}

/* The innermost frame in which one side's stack differs from the other's. */
#define FIRST_DIFFERENCE(side, other)                                                              \
    "(SELECT function || source FROM stack_frames AS own JOIN places USING (location_id)"          \
    " WHERE stack_id = " side ".stack_id AND location_id IS NOT"                                   \
    "  (SELECT location_id FROM stack_frames"                                                      \
    "   WHERE stack_id = " other ".stack_id AND depth = own.depth) ORDER BY depth)"
#define PLACE(side, other)                                                                         \
    "coalesce(iif(a.place = b.place AND a.stack_id <> b.stack_id,"                                 \
    "             " FIRST_DIFFERENCE(side, other) ", NULL), " side ".place)"
#define PLACE_BEFORE PLACE("a", "b")
#define PLACE_AFTER PLACE("b", "a")

/* Threads of different processes can only be paired by name. */
#define CHANGES                                                                                    \
    "WITH sides AS MATERIALIZED (SELECT id, threads.dump_id, cpu_seconds, place, is_idle,"         \
    "   coalesce(java_stack_id, native_stack_id) AS stack_id, iif(?3 OR name IS NULL, identity,"   \
    "   name || ' ' || row_number() OVER (PARTITION BY threads.dump_id, name ORDER BY id)) AS key" \
    "  FROM threads JOIN thread_activity ON thread_id = id WHERE threads.dump_id IN (?1, ?2)),"    \
    " changes AS (SELECT coalesce(b.id, a.id) AS id,"                                              \
    "   " PLACE_BEFORE " AS before, " PLACE_AFTER " AS after,"                                     \
    "   iif(?3, b.cpu_seconds - a.cpu_seconds, NULL) AS gain,"                                     \
    "   coalesce(b.is_idle, a.is_idle) AS is_idle,"                                                \
    "   CASE WHEN a.id IS NULL THEN 'came' WHEN b.id IS NULL THEN 'went'"                          \
    "        WHEN a.stack_id IS b.stack_id THEN 'stayed' ELSE 'moved' END AS change"               \
    "  FROM (SELECT max(iif(dump_id = ?1, id, NULL)) AS a_id,"                                     \
    "               max(iif(dump_id = ?2, id, NULL)) AS b_id FROM sides GROUP BY key)"             \
    "  LEFT JOIN sides AS a ON a.id = a_id LEFT JOIN sides AS b ON b.id = b_id)"

static struct error *choose_pair(struct shell *shell, const struct arguments *arguments,
                                 int64_t pair[2])
{
    if (arguments->words.count == 2) {
        TRY(find_dump(shell, arguments->words.items[0], &pair[0]));
        return find_dump(shell, arguments->words.items[1], &pair[1]);
    }
    pair[1] = db_run(
        shell->db, "SELECT dump_id FROM dump_series WHERE previous_id AND dump_id IN " SHOWN_DUMPS,
        VALUES(as_int(shell->dump_id)));
    pair[0] = db_run(shell->db, "SELECT previous_id FROM dump_series WHERE dump_id = ?",
                     VALUES(as_int(pair[1])));
    return pair[0] && arguments->words.count == 0
               ? NULL
               : error_new("expected '.diff A B', with two dumps from .dumps");
}

struct error *run_diff(struct shell *shell, const struct arguments *arguments)
{
    int64_t pair[2] = {0};
    TRY(choose_pair(shell, arguments, pair));
    struct value a = as_int(pair[0]);
    struct value b = as_int(pair[1]);
    struct value is_one_process = as_int(
        db_run(shell->db, "SELECT count(DISTINCT process_id) = 1 FROM dumps WHERE id IN (?, ?)",
               VALUES(a, b)));

    shell_add_table(shell,
                    CHANGES " SELECT change, thread_label(id) AS thread,"
                            "  iif(gain > 0, format_duration(gain), NULL) AS cpu,"
                            "  iif(change = 'stayed', NULL, before) AS before, after FROM changes"
                            " ORDER BY change = 'stayed' AND is_idle,"
                            "  instr('moved came went stayed', change), gain DESC, id",
                    VALUES(a, b, is_one_process));
    if (!shell_is_for_reading(shell))
        return NULL;
    shell_add_lines(shell, 0,
                    CHANGES " SELECT format('From dump %d to dump %d: %d moved,"
                            " %d stayed (%d of them idle), %d came, %d went.',"
                            "  ?1, ?2, total(change = 'moved'), total(change = 'stayed'),"
                            "  total(change = 'stayed' AND is_idle),"
                            "  total(change = 'came'), total(change = 'went')) FROM changes"
                            " UNION ALL SELECT 'They are of different processes,"
                            " so threads are paired by name.' WHERE NOT ?3"
                            " UNION ALL SELECT format('Dump %d may not list all its threads.', id)"
                            "  FROM dumps WHERE id IN (?1, ?2) AND NOT threads_complete",
                    VALUES(a, b, is_one_process));
    return NULL;
}
