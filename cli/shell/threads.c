/* .threads, .thread and .locks, and finding the thread that the user means. */
#include <ctype.h>

#include "base/speller.h"
#include "cli/shell/shell.h"
#include "schema/regex.h"

enum {
    MAX_FRAMES = 1000
};

/* Each way of matching is tried in the shown dumps, and then in the latest that has a match. */
#define THREADS_WHERE(condition)                                                                   \
    "WITH found AS MATERIALIZED (SELECT id, dump_id, name, dump_id IN " SHOWN_DUMPS " AS is_shown" \
    "  FROM threads WHERE " condition ")"                                                          \
    " SELECT id, coalesce(name, id) FROM found"                                                    \
    " WHERE is_shown OR (NOT ?1 AND NOT EXISTS (SELECT 1 FROM found WHERE is_shown)"               \
    "  AND dump_id = (SELECT dump_id FROM found JOIN dump_series USING (dump_id)"                  \
    "                 ORDER BY sequence DESC))"

/* Returns whether they all have one name. */
static bool collect(struct shell *shell, const char *sql, const char *name, id_list *threads)
{
    CLEANUP(query_close)
    struct query rows = query_open(shell->db, sql, VALUES(as_int(shell->dump_id), as_text(name)));
    const char *first = NULL;
    bool has_one_name = true;
    while (query_next(&rows)) {
        first = first ? first : arena_copy(&shell->arena, query_slice(&rows, 1));
        has_one_name &= slice_equals(query_slice(&rows, 1), first);
        VECTOR_ADD(&shell->arena, *threads, query_int(&rows, 0));
    }
    return has_one_name;
}

static struct error *explain_many(struct shell *shell, const char *name, id_list threads)
{
    CLEANUP(query_close)
    struct query pair =
        query_open(shell->db, "SELECT thread_label(?) || ' and ' || thread_label(?)",
                   VALUES(as_int(threads.items[0]), as_int(*VECTOR_LAST(threads))));
    return error_new("'%s' is in the names of %zu threads, such as %s; see .threads %s", name,
                     threads.count, query_next(&pair) ? query_text(&pair, 0) : "", name);
}

static struct error *explain_none(struct shell *shell, const char *name)
{
    struct speller speller = speller_for(slice_of(name));
    CLEANUP(query_close)
    struct query names =
        query_open(shell->db, "SELECT thread_label(id) FROM threads WHERE dump_id IN " SHOWN_DUMPS,
                   VALUES(as_int(shell->dump_id)));
    while (query_next(&names))
        speller_offer(&speller, query_slice(&names, 0));
    struct error *error = error_new("there is no thread '%s'", name);
    return speller.best[0] ? speller_suggest(&speller, error) : error_remark(error, "see .threads");
}

struct error *threads_named(struct shell *shell, const char *name, id_list *threads)
{
    *threads = (id_list){0};
    collect(shell, THREADS_WHERE("name = ?2"), name, threads);
    if (threads->count == 0) {
        collect(
            shell,
            THREADS_WHERE(
                "native_id = ?2 OR format('0x%x', native_id) = lower(?2) OR thread_label(id) = ?2"),
            name, threads);
    }
    if (threads->count == 0 &&
        !collect(shell, THREADS_WHERE("instr(lower(name), lower(?2))"), name, threads))
        return explain_many(shell, name, *threads);
    TRY(db_take_error(shell->db));
    return threads->count > 0 ? NULL : explain_none(shell, name);
}

const char *threads_pattern(struct shell *shell, const char *text)
{
    CLEANUP(buffer_release) struct buffer pattern = {0};
    buffer_add(&pattern, "(?i)");
    for (const char *c = text; *c; c++) {
        if (*c == '*' || *c == '%')
            buffer_add(&pattern, ".*");
        else if (ispunct((unsigned char)*c))
            buffer_add_format(&pattern, "\\%c", *c);
        else
            buffer_add_char(&pattern, *c);
    }

    struct regex *regex = NULL;
    error_free(regex_compile(slice_of(text), &regex));
    if (regex && *text)
        buffer_add_format(&pattern, "|%s", text);
    regex_free(regex);
    return arena_copy(&shell->arena, buffer_slice(&pattern));
}

struct error *run_threads(struct shell *shell, const struct arguments *arguments)
{
#define LISTED_THREADS                                                                             \
    " thread_label(id) AS thread, state, format_duration(cpu_seconds) AS cpu,"                     \
    " nullif(activity, state) AS activity, place"                                                  \
    " FROM threads JOIN thread_activity ON thread_id = id"                                         \
    " WHERE threads.dump_id IN " SHOWN_DUMPS " AND (thread REGEXP ?2 OR name REGEXP ?2)"           \
    " ORDER BY threads.dump_id, id"

    bool has_several =
        db_run(shell->db, "SELECT count(*) > 1 FROM " SHOWN_DUMPS, VALUES(as_int(shell->dump_id)));
    shell_add_table(
        shell,
        has_several ? "SELECT threads.dump_id AS dump," LISTED_THREADS : "SELECT" LISTED_THREADS,
        VALUES(as_int(shell->dump_id), as_text(threads_pattern(shell, arguments->text))));
    return NULL;
}

void thread_add_headline(struct shell *shell, int64_t thread_id)
{
    shell_add_lines(shell, 0,
                    "SELECT thread_label(id) || coalesce(' is ' || activity, '')"
                    "       || coalesce(' in ' || place, '')"
                    " FROM threads JOIN thread_activity ON thread_id = id WHERE id = ?",
                    VALUES(as_int(thread_id)));
}

static void add_thread(struct shell *shell, int64_t id)
{
    thread_add_headline(shell, id);
    shell_add_lines(
        shell, 2,
        "SELECT format('dump %d, %s', dump_id, path)"
        "  || iif(dump_id IN native_dumps, '', coalesce(':' || input_line, ''))"
        "  || coalesce(', state ' || state, '') || coalesce(', native id ' || native_id, '')"
        "  || coalesce(', CPU ' || format_duration(cpu_seconds), '')"
        "  || coalesce(', in ' || system_call || '()', '')"
        "  FROM threads JOIN dumps ON dumps.id = dump_id WHERE threads.id = ?1"
        " UNION ALL SELECT format('waits (%s) for %s', waits.kind,"
        "   coalesce(thread_label(target_thread_id), lock_label(lock_id), 'no object'))"
        "  || coalesce(', which ' || thread_label(owner_thread_id) || ' holds', '')"
        "  FROM waits LEFT JOIN locks ON locks.id = lock_id WHERE thread_id = ?1"
        " UNION ALL SELECT 'holds ' || lock_label(id)"
        "  || coalesce(', wanted by ' || (SELECT name_list(thread_label(thread_id)) FROM waits"
        "                                 WHERE lock_id = id AND kind <> 'notify'), '')"
        "  FROM locks WHERE owner_thread_id = ?1"
        " UNION ALL SELECT format('%s in finding %d (%s)', role, finding_id, rule)"
        "  FROM finding_threads JOIN findings ON id = finding_id WHERE thread_id = ?1",
        VALUES(as_int(id)));
    thread_add_stacks(shell, id, true, MAX_FRAMES);
}

struct error *run_thread(struct shell *shell, const struct arguments *arguments)
{
    id_list threads;
    TRY(threads_named(shell, arguments->text, &threads));
    VECTOR_FOR_EACH (id, threads) {
        buffer_add(&shell->out, id == threads.items ? "" : "\n");
        add_thread(shell, *id);
    }
    return NULL;
}

struct error *run_locks(struct shell *shell, const struct arguments *arguments)
{
#define IS_OF_NOTE                                                                                 \
    "(owner_state IN ('owned', 'exited') OR dump_id IN native_dumps"                               \
    " OR EXISTS (SELECT 1 FROM waits WHERE lock_id = id AND (waits.kind = 'enter'"                 \
    "  OR thread_id IN (SELECT thread_id FROM finding_threads))))"

    bool wants_all = strcmp(arguments->text, "all") == 0;
    if (*arguments->text && !wants_all)
        return error_new("expected '.locks' or '.locks all'");
    shell_add_table(
        shell,
        "SELECT lock_label(id) AS lock,"
        " coalesce(thread_label(owner_thread_id), owner_name, owner_state)"
        "  || iif(owner_state = 'exited' AND coalesce(owner_thread_id, owner_name) NOT NULL,"
        "         ' (exited)', '') AS owner,"
        " (SELECT count(*) FROM waits WHERE lock_id = id) AS waiting,"
        " (SELECT name_list(thread_label(thread_id)) FROM waits WHERE lock_id = id) AS waiters"
        " FROM locks WHERE dump_id IN " SHOWN_DUMPS " AND (?2 OR " IS_OF_NOTE ")"
        " ORDER BY dump_id, waiting DESC, id",
        VALUES(as_int(shell->dump_id), as_int(wants_all)));
    if (!wants_all && shell_is_for_reading(shell)) {
        shell_add_lines(
            shell, 0,
            "SELECT format('.locks all adds %d that nobody holds or is queued for.', count(*))"
            " FROM locks WHERE dump_id IN " SHOWN_DUMPS " AND NOT " IS_OF_NOTE
            " HAVING count(*) > 0",
            VALUES(as_int(shell->dump_id)));
    }
    return NULL;
}
