/* .loop: what the replay of a core's threads showed. */
#include "cli/shell/shell.h"

enum {
    MAX_INSTRUCTIONS = 200
};

static void add_verdict(struct shell *shell, int64_t thread_id)
{
    static const char *const lines[] = {
        "SELECT format('%s: nothing is proved, since %s', verdict, reason)"
        " FROM loops WHERE thread_id = ? AND period IS NULL",

        "SELECT format('%s: a cycle of %,d %s in %s, steered by %,d changeable %s', verdict,"
        "              period, iif(period = 1, 'instruction', 'instructions'), place,"
        "              word_count, iif(word_count = 1, 'word', 'words'))"
        " FROM loops JOIN proved_loops USING (thread_id) WHERE thread_id = ?",

        "SELECT format('It calls %s.', system_call)"
        " FROM loops WHERE thread_id = ? AND system_call NOT NULL",

        "SELECT 'It may well move on: another thread is about to change one of those words.'"
        " FROM loops WHERE thread_id = ? AND is_disturbed",

        "SELECT format('finding %d, %s: %s', id, severity, message)"
        " FROM finding_threads JOIN findings ON id = finding_id"
        " WHERE thread_id = ? AND role = 'culprit' AND rule GLOB 'non-progressing-loop*'",
    };

    for (size_t i = 0; i < COUNT_OF(lines); i++)
        shell_add_lines(shell, 2, lines[i], VALUES(as_int(thread_id)));
}

/* A long cycle is shown without the functions that it calls. */
static void add_instructions(struct shell *shell, int64_t thread_id)
{
#define SHOWN_INSTRUCTIONS                                                                         \
    "WITH shown AS (SELECT * FROM loop_instructions WHERE thread_id = ?1 AND (call_depth = 0"      \
    "  OR (SELECT count(*) FROM loop_instructions WHERE thread_id = ?1) <= ?2)"                    \
    " ORDER BY position LIMIT ?2)"

    buffer_add_char(&shell->out, '\n');
    shell_add_table(
        shell,
        SHOWN_INSTRUCTIONS
        " SELECT format('0x%x', address) AS address, text AS instruction, times,"
        "  iif(function || source IS lag(function || source) OVER (ORDER BY position), '',"
        "      function || source) AS place"
        " FROM shown JOIN places USING (location_id) ORDER BY position",
        VALUES(as_int(thread_id), as_int(MAX_INSTRUCTIONS)));
    shell_add_lines(shell, 0,
                    SHOWN_INSTRUCTIONS
                    " SELECT format('%d more are in loop_instructions, for thread_id %d.',"
                    "               count(*), ?1)"
                    " FROM loop_instructions WHERE thread_id = ?1"
                    "  AND position NOT IN (SELECT position FROM shown) HAVING count(*) > 0",
                    VALUES(as_int(thread_id), as_int(MAX_INSTRUCTIONS)));
}

static void add_exits(struct shell *shell, int64_t thread_id)
{
    buffer_add_char(&shell->out, '\n');
    size_t count = shell_add_lines(
        shell, 0,
        "SELECT format('0x%x does not leave for 0x%x: it %s.', address, target, reason)"
        " FROM loop_exits WHERE thread_id = ? ORDER BY position",
        VALUES(as_int(thread_id)));
    if (count == 0)
        shell_add_prose(shell, 0, "No branch of its own function leads out of the cycle.");
}

static void add_words(struct shell *shell, int64_t thread_id)
{
    if (!db_run(shell->db, "SELECT word_count FROM loops WHERE thread_id = ?",
                VALUES(as_int(thread_id))))
        return;
    buffer_add_char(&shell->out, '\n');
    shell_add_table(shell,
                    "SELECT name AS word, size, iif(value NOT NULL, format('0x%x', value), NULL)"
                    "  AS value, sharing,"
                    " iif(is_tested, 'tested', 'read') || iif(is_written, ', written', '') AS use"
                    " FROM loop_words WHERE thread_id = ? ORDER BY position",
                    VALUES(as_int(thread_id)));
}

static void explain_absence(struct shell *shell, int64_t thread_id)
{
    shell_add_lines(
        shell, 2,
        "SELECT CASE WHEN dump_id NOT IN native_dumps"
        "  THEN 'It was not replayed: only a core has the registers and memory for that.'"
        "  ELSE 'It was not replayed, since it is neither running nor in a short sleep.'"
        " END FROM threads WHERE id = ?",
        VALUES(as_int(thread_id)));
}

static void add_loop(struct shell *shell, int64_t thread_id)
{
    thread_add_headline(shell, thread_id);
    if (!db_run(shell->db, "SELECT 1 FROM loops WHERE thread_id = ?", VALUES(as_int(thread_id))))
        explain_absence(shell, thread_id);
    add_verdict(shell, thread_id);
    if (!db_run(shell->db, "SELECT period FROM loops WHERE thread_id = ?",
                VALUES(as_int(thread_id))))
        return;
    add_instructions(shell, thread_id);
    add_exits(shell, thread_id);
    add_words(shell, thread_id);
}

struct error *run_loop(struct shell *shell, const struct arguments *arguments)
{
    if (!*arguments->text) {
        shell_add_table(shell,
                        "SELECT thread_label(thread_id) AS thread, verdict, period,"
                        " coalesce(place, reason) AS \"place or reason\""
                        " FROM loops LEFT JOIN proved_loops USING (thread_id, dump_id)"
                        " WHERE dump_id IN " SHOWN_DUMPS " ORDER BY period IS NULL, thread_id",
                        VALUES(as_int(shell->dump_id)));
        return NULL;
    }

    id_list threads;
    TRY(threads_named(shell, arguments->text, &threads));
    VECTOR_FOR_EACH (id, threads) {
        buffer_add(&shell->out, id == threads.items ? "" : "\n");
        add_loop(shell, *id);
    }
    return NULL;
}
