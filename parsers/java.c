#include "parsers/java.h"

#include <inttypes.h>

const char *java_copy_name(struct arena *arena, struct slice name)
{
    char *copy = arena_copy(arena, name);
    for (char *c = copy; *c; c++) {
        if (*c == '/')
            *c = '.';
    }
    return copy;
}

bool java_take_time_part(struct slice *text, const char *before, int limit, int *part)
{
    int64_t value;
    if (!slice_take_prefix(text, before) || !slice_take_decimal(text, &value) || value > limit)
        return false;
    *part = (int)value;
    return true;
}

enum thread_state java_state_of_wait(enum wait_kind kind)
{
    switch (kind) {
    case WAIT_ENTER:
        return THREAD_BLOCKED;
    case WAIT_PARK:
        return THREAD_PARKED;
    case WAIT_NOTIFY:
    case WAIT_JOIN:
        return THREAD_WAITING;
    default:
        return THREAD_STATE_UNKNOWN;
    }
}

void java_dispute_owner(struct dump *dump, struct lock *lock, int64_t line)
{
    const char *message =
        arena_format(&dump->arena, "the owner of %s differs from that on line %" PRId64,
                     lock->name ? lock->name : "a lock", lock->input_line);
    lock->disputed = true;
    dump_add_caveat(dump, "owner-conflict", message, line);
}
