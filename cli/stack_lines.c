#include "cli/stack_lines.h"

#include "cli/terminal.h"

enum {
    MAX_PERIOD = 16,
    MIN_FOLDED_FRAMES = 6,
};

typedef VECTOR(int64_t) location_ids;

struct repeat {
    size_t period;
    size_t times; /* after the first */
};

static struct repeat find_repeat(const location_ids *frames, size_t start)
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

static void add_frame(struct buffer *out, struct db *db, size_t depth, int64_t location_id)
{
    CLEANUP(query_close)
    struct query place =
        query_open(db, "SELECT function || source FROM places WHERE location_id = ?",
                   VALUES(as_int(location_id)));
    if (query_next(&place))
        terminal_add_line(out, "  #%-3zu %s", depth, query_text(&place, 0));
}

void stack_add_lines(struct buffer *out, struct db *db, int64_t stack_id, size_t limit)
{
    CLEANUP(arena_release) struct arena arena = {0};
    location_ids frames = {0};
    CLEANUP(query_close)
    struct query rows =
        query_open(db, "SELECT location_id FROM stack_frames WHERE stack_id = ? ORDER BY depth",
                   VALUES(as_int(stack_id)));
    while (query_next(&rows))
        VECTOR_ADD(&arena, frames, query_int(&rows, 0));

    size_t depth = (size_t)db_run(db, "SELECT capture_frames FROM stacks WHERE id = ?",
                                  VALUES(as_int(stack_id)));
    for (size_t lines = 0; depth < frames.count && lines < limit;) {
        struct repeat repeat = find_repeat(&frames, depth);
        for (size_t i = 0; i < repeat.period; i++, depth++, lines++)
            add_frame(out, db, depth, frames.items[depth]);
        if (repeat.times > 0) {
            terminal_add_line(out, "  ... the last %zu, %zu more times", repeat.period,
                              repeat.times);
        }
        depth += repeat.times * repeat.period;
    }
    if (depth < frames.count)
        terminal_add_line(out, "  ... and %zu more", frames.count - depth);
}
