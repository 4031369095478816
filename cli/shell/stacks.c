/* .stacks, and the stacks that other commands show. */
#include "cli/shell/shell.h"

enum {
    MERGED_FRAMES = 30,
    MAX_PERIOD = 16,
    MIN_FOLDED_FRAMES = 6,
};

struct repeat {
    size_t period;
    size_t times; /* after the first */
};

static struct repeat find_repeat(const id_list *frames, size_t start)
{
    for (size_t period = 1; period <= MAX_PERIOD; period++) {
        size_t end = start + period;
        while (end < frames->count && frames->items[end] == frames->items[end - period])
            end++;
        size_t times = (end - start - period) / period;
        if (times * period >= MIN_FOLDED_FRAMES && times >= 2)
            return (struct repeat){period, times};
    }
    return (struct repeat){1, 0};
}

static void add_frame(struct shell *shell, size_t depth, int64_t location_id)
{
    CLEANUP(query_close)
    struct query place =
        query_open(shell->db, "SELECT function || source FROM places WHERE location_id = ?",
                   VALUES(as_int(location_id)));
    if (query_next(&place))
        terminal_add_line(&shell->out, "  #%-3zu %s", depth, query_text(&place, 0));
}

static void add_stack(struct shell *shell, int64_t stack_id, size_t limit)
{
    CLEANUP(arena_release) struct arena arena = {0};
    id_list frames = {0};
    CLEANUP(query_close)
    struct query rows = query_open(
        shell->db, "SELECT location_id FROM stack_frames WHERE stack_id = ? ORDER BY depth",
        VALUES(as_int(stack_id)));
    while (query_next(&rows))
        VECTOR_ADD(&arena, frames, query_int(&rows, 0));

    size_t depth = (size_t)db_run(shell->db, "SELECT capture_frames FROM stacks WHERE id = ?",
                                  VALUES(as_int(stack_id)));
    for (size_t lines = 0; depth < frames.count && lines < limit;) {
        struct repeat repeat = find_repeat(&frames, depth);
        for (size_t i = 0; i < repeat.period; i++, depth++, lines++)
            add_frame(shell, depth, frames.items[depth]);
        if (repeat.times > 0) {
            terminal_add_line(&shell->out, "  ... the last %zu, %zu more times", repeat.period,
                              repeat.times);
        }
        depth += repeat.times * repeat.period;
    }
    if (depth < frames.count)
        terminal_add_line(&shell->out, "  ... and %zu more", frames.count - depth);
}

void stacks_add(struct shell *shell, int64_t thread_id, bool wants_both, size_t limit)
{
    CLEANUP(query_close)
    struct query thread =
        query_open(shell->db, "SELECT java_stack_id, native_stack_id FROM threads WHERE id = ?",
                   VALUES(as_int(thread_id)));
    if (!query_next(&thread))
        return;
    bool has_java = !query_is_null(&thread, 0);
    if (has_java)
        add_stack(shell, query_int(&thread, 0), limit);
    if (query_is_null(&thread, 1) || (has_java && !wants_both))
        return;
    buffer_add(&shell->out, has_java ? "  native:\n" : "");
    add_stack(shell, query_int(&thread, 1), limit);
}

struct error *run_stacks(struct shell *shell, const struct arguments *arguments)
{
    CLEANUP(query_close)
    struct query groups = query_open(
        shell->db,
        "SELECT format('%d %s%s%s: %s', count(*), iif(count(*) = 1, 'thread', 'threads'),"
        "              coalesce(', ' || group_concat(DISTINCT activity), ''),"
        "              CASE WHEN stack_id IS NULL THEN ', with no stack' WHEN min(is_idle) THEN ', "
        "idle' END,"
        "              name_list(label)), min(id)"
        " FROM (SELECT id, coalesce(java_stack_id, native_stack_id) AS stack_id, activity, is_idle,"
        "              thread_label(id) AS label"
        "       FROM threads JOIN thread_activity ON thread_id = id WHERE threads.dump_id "
        "IN " SHOWN_DUMPS "       AND label REGEXP ?2 ORDER BY id LIMIT -1)"
        " GROUP BY stack_id ORDER BY min(is_idle), stack_id IS NULL, count(*) DESC, min(id)",
        VALUES(as_int(shell->dump_id), as_text(threads_pattern(shell, arguments->text))));
    while (query_next(&groups)) {
        buffer_add(&shell->out, shell->out.size > 0 ? "\n" : "");
        shell_add_prose(shell, 0, "%s", query_text(&groups, 0));
        stacks_add(shell, query_int(&groups, 1), false, MERGED_FRAMES);
    }
    buffer_add(&shell->out, shell->out.size > 0 ? "" : "No threads.\n");
    return NULL;
}
