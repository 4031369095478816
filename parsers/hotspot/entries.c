/* The lines under a thread's header. */
#include "parsers/hotspot/piece.h"

struct entry *entry_new(struct piece *piece, int64_t line)
{
    struct entry *entry = ARENA_NEW(piece->arena, struct entry);
    entry->thread.listed = true;
    entry->thread.input_line = line;
    piece->current = entry;
    return entry;
}

bool entry_is_inside(const struct entry *entry, const char *function_prefix)
{
    /* Object.wait(), park() and their helpers take up to this many frames. */
    static const size_t depth_limit = 6;

    const struct stack *stack = &entry->thread.java_stack;
    for (size_t i = 0; i < stack->frames.count && i < depth_limit; i++) {
        if (slice_starts_with(slice_of(stack->frames.items[i].location->function), function_prefix))
            return true;
    }
    return false;
}

static bool read_mention(struct piece *piece, struct entry *entry, struct slice text, int64_t line)
{
    struct mention mention = {.input_line = line};
    if (!mention_parse(piece->arena, text, &mention))
        return false;

    size_t frame_count = entry->thread.java_stack.frames.count;
    if (entry->in_synchronizers && !mention_is_wait(&mention))
        mention.relation = RELATION_OWNS;
    else if (mention.relation == RELATION_OWNS)
        return false;
    else if (frame_count > 0)
        mention.depth = known_integer((int64_t)frame_count - 1);
    VECTOR_ADD(piece->arena, entry->mentions, mention);
    return true;
}

static bool is_synchronizer_heading(struct slice text)
{
    return slice_starts_with(text, "Locked ownable synchronizers:") ||
           slice_starts_with(text, "Number of locked synchronizers") ||
           slice_starts_with(text, "Locked synchronizers:");
}

/* "...", "[...]" or "... 12 more", from ThreadInfo.toString() or from whoever pasted the stack. */
static bool is_elision(struct slice text)
{
    if (!slice_take_prefix(&text, "[") && !slice_take_prefix(&text, "("))
        slice_take_prefix(&text, "<");
    return slice_starts_with(text, "...") || slice_starts_with(text, "\u2026") ||
           slice_starts_with(text, "snip");
}

static bool tells_nothing(struct slice text)
{
    return slice_equals(text, "- None") || slice_starts_with(text, "- eliminated ") ||
           slice_equals(text, "- lock is eliminated") || slice_equals(text, "at") ||
           slice_starts_with(text, "JavaThread state:") || slice_starts_with(text, "Thread: 0x");
}

static bool read_remark(struct piece *piece, struct entry *entry, struct slice text, int64_t line)
{
    if (is_synchronizer_heading(text)) {
        entry->in_synchronizers = true;
        piece->lists_synchronizers = true;
    } else if (slice_take_prefix(&text, "Compiling:")) {
        entry->compile_task = arena_copy(piece->arena, slice_trim(text));
        entry->compile_line = line;
    } else if (slice_equals(text, "No compile task")) {
        entry->is_idle_compiler = true;
    } else if (slice_starts_with(text, "Carrying virtual thread")) {
        entry->thread.vm_state = arena_copy(piece->arena, text);
        piece->has_virtual_threads = true;
    } else if (slice_starts_with(text, "Mounted virtual thread")) {
        entry->carrier_frames = entry->thread.java_stack.frames.count;
    } else if (entry->mentions.count > 0 && slice_take_prefix(&text, "owned by ")) {
        mention_parse_owner(piece->arena, text, &entry->mentions.items[0]);
    } else if (is_elision(text)) {
        entry->is_elided |= !entry->in_synchronizers;
    } else {
        return tells_nothing(text);
    }
    return true;
}

bool entry_read_line(struct piece *piece, struct slice text, int64_t line)
{
    struct entry *entry = piece->current;
    if (!entry)
        return false;

    if (slice_take_prefix(&text, "java.lang.Thread.State:")) {
        entry->thread.java_state = arena_copy(piece->arena, slice_take_word(&text));
        return true;
    }
    return (!entry->in_synchronizers && frame_add(piece, entry, text, line)) ||
           read_mention(piece, entry, text, line) || read_remark(piece, entry, text, line);
}
