/* .stacks, and the stacks that other commands show. */
#include "cli/shell/shell.h"
#include "cli/stack_lines.h"

enum {
    MERGED_FRAMES = 30
};

void thread_add_stacks(struct shell *shell, int64_t thread_id, bool wants_both, size_t limit)
{
    CLEANUP(query_close)
    struct query thread =
        query_open(shell->db, "SELECT java_stack_id, native_stack_id FROM threads WHERE id = ?",
                   VALUES(as_int(thread_id)));
    if (!query_next(&thread))
        return;
    bool has_java = !query_is_null(&thread, 0);
    if (has_java)
        stack_add_lines(&shell->out, shell->db, query_int(&thread, 0), limit);
    if (query_is_null(&thread, 1) || (has_java && !wants_both))
        return;
    buffer_add(&shell->out, has_java ? "  native:\n" : "");
    stack_add_lines(&shell->out, shell->db, query_int(&thread, 1), limit);
}

struct error *run_stacks(struct shell *shell, const struct arguments *arguments)
{
    CLEANUP(query_close)
    struct query groups = query_open(
        shell->db,
        "SELECT format('%d %s%s%s: %s', count(*), iif(count(*) = 1, 'thread', 'threads'),"
        "              coalesce(', ' || group_concat(DISTINCT activity), ''),"
        "              CASE WHEN stack_id IS NULL THEN ', with no stack'"
        "                   WHEN min(is_idle) THEN ', idle' END,"
        "              name_list(label)), min(id)"
        " FROM (SELECT id, coalesce(java_stack_id, native_stack_id) AS stack_id, activity, is_idle,"
        "              thread_label(id) AS label"
        "       FROM threads JOIN thread_activity ON thread_id = id"
        "       WHERE threads.dump_id IN " SHOWN_DUMPS " AND label REGEXP ?2 ORDER BY id LIMIT -1)"
        " GROUP BY stack_id ORDER BY min(is_idle), stack_id IS NULL, count(*) DESC, min(id)",
        VALUES(as_int(shell->dump_id), as_text(threads_pattern(shell, arguments->text))));
    while (query_next(&groups)) {
        buffer_add(&shell->out, shell->out.size > 0 ? "\n" : "");
        shell_add_prose(shell, 0, "%s", query_text(&groups, 0));
        thread_add_stacks(shell, query_int(&groups, 1), false, MERGED_FRAMES);
    }
    buffer_add(&shell->out, shell->out.size > 0 ? "" : "No threads.\n");
    return NULL;
}
