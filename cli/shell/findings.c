/* .findings and .finding */
#include "cli/shell/shell.h"

enum {
    CONTEXT_LINES = 2,
    SHOWN_FRAMES = 10,
    MAX_SHOWN_STACKS = 4,
};

struct error *run_findings(struct shell *shell, const struct arguments *arguments)
{
#define CHOSEN_FINDINGS                                                                            \
    " FROM stories JOIN findings ON id = finding_id"                                               \
    " WHERE ?1 IN ('', rule) OR rule GLOB ?1 || '.*' ORDER BY position"

    struct value rule = as_text(arguments->text);
    if (*arguments->text)
        TRY(rule_set_check_name(&shell->investigation.rules, slice_of(arguments->text)));
    if (!shell_is_for_reading(shell)) {
        shell_add_table(shell,
                        "SELECT id, severity, rule, confidence, caused_by, message" CHOSEN_FINDINGS,
                        VALUES(rule));
        return NULL;
    }

    CLEANUP(query_close)
    struct query rows = query_open(shell->db,
                                   "SELECT format('%s%d. %s: %s [%s, %s]', iif(depth, '-> ', ''),"
                                   "              id, severity, message, rule, confidence),"
                                   "       min(depth, 6)" CHOSEN_FINDINGS,
                                   VALUES(rule));
    while (query_next(&rows))
        shell_add_prose(shell, 2 * (size_t)query_int(&rows, 1), "%s", query_text(&rows, 0));
    buffer_add(&shell->out, shell->out.size > 0 ? "" : "No findings.\n");
    return NULL;
}

static void add_lines_around(struct shell *shell, int64_t dump_id, int64_t line)
{
    CLEANUP(query_close)
    struct query rows = query_open(
        shell->db,
        "WITH RECURSIVE near (line) AS ("
        "    SELECT ?2 - ?3 UNION ALL SELECT line + 1 FROM near LIMIT 2 * ?3 + 1)"
        " SELECT format('%s %6d | %s', iif(line = ?2, '>', ' '), line, text)"
        " FROM (SELECT line, whole_line(?1, line) AS text FROM near) WHERE text NOT NULL",
        VALUES(as_int(dump_id), as_int(line), as_int(CONTEXT_LINES)));
    while (query_next(&rows))
        terminal_add_line(&shell->out, "%s", query_text(&rows, 0));
}

/* Returns whether any is in a binary file. */
static bool add_evidence(struct shell *shell, int64_t id)
{
    CLEANUP(query_close)
    struct query rows =
        query_open(shell->db,
                   "SELECT file || coalesce(':' || line, '@' || lower(format_address(offset)), '')"
                   "       || coalesce('  ' || coalesce(meaning, nullif(text, input_line(dump_id, "
                   "line))), ''),"
                   "       dump_id, line, offset NOT NULL"
                   " FROM evidence WHERE finding_id = ? ORDER BY rowid",
                   VALUES(as_int(id)));
    bool is_binary = false;
    for (bool is_first = true; query_next(&rows); is_first = false) {
        buffer_add(&shell->out, is_first || !query_is_null(&rows, 2) ? "\n" : "");
        shell_add_prose(shell, 0, "%s", query_text(&rows, 0));
        if (!query_is_null(&rows, 2))
            add_lines_around(shell, query_int(&rows, 1), query_int(&rows, 2));
        is_binary |= query_int(&rows, 3) != 0;
    }
    return is_binary;
}

/* A core has no lines. What lies around its evidence is the stacks. */
static void add_stacks(struct shell *shell, int64_t id)
{
    CLEANUP(query_close)
    struct query threads = query_open(shell->db,
                                      "SELECT thread_id FROM finding_threads WHERE finding_id = ?"
                                      " ORDER BY role, thread_id LIMIT ?",
                                      VALUES(as_int(id), as_int(MAX_SHOWN_STACKS)));
    while (query_next(&threads)) {
        buffer_add_char(&shell->out, '\n');
        thread_add_headline(shell, query_int(&threads, 0));
        thread_add_stacks(shell, query_int(&threads, 0), false, SHOWN_FRAMES);
    }
}

struct error *run_finding(struct shell *shell, const struct arguments *arguments)
{
    int64_t id =
        db_run(shell->db, "SELECT id FROM findings WHERE id = ?", VALUES(as_text(arguments->text)));
    if (!id)
        return error_new("there is no finding '%s'; see .findings", arguments->text);

    shell_add_lines(shell, 0,
                    "SELECT format('%d. %s: %s [%s, %s]', id, severity, message, rule, confidence)"
                    " FROM findings WHERE id = ?",
                    VALUES(as_int(id)));
    shell_add_lines(shell, 2,
                    "SELECT format('follows from finding %d', caused_by)"
                    "  FROM findings WHERE id = ?1 AND caused_by"
                    " UNION ALL SELECT format('leads to finding %d', id)"
                    "  FROM findings WHERE caused_by = ?1"
                    " UNION ALL SELECT format('%s%s: %s', role, iif(count(*) > 1, 's', ''),"
                    "                         name_list(thread_label(thread_id)))"
                    "  FROM finding_threads WHERE finding_id = ?1 GROUP BY role",
                    VALUES(as_int(id)));
    if (add_evidence(shell, id))
        add_stacks(shell, id);
    buffer_add_char(&shell->out, '\n');
    shell_add_lines(shell, 0, "SELECT 'Next: ' || advice FROM findings WHERE id = ?",
                    VALUES(as_int(id)));
    return NULL;
}
