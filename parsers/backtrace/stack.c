/* From printed frames to a dump's. */
#include "base/hash.h"
#include "parsers/backtrace/incident.h"
#include "parsers/demangle.h"

static uint64_t key_of(const struct printed_frame *frame)
{
    const uint64_t numbers[] = {
        (uint64_t)frame->address.value,
        (uint64_t)frame->module_offset.value,
        (uint64_t)frame->line.value,
        frame->address.known,
        frame->is_inlined,
        frame->is_signal,
    };
    uint64_t key = hash_slice(0, slice_base_name(frame->module));
    key = hash_slice(hash_slice(key, frame->function), frame->file);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        key = hash_number(key, numbers[i]);
    return key;
}

static const char *copy_unless_empty(struct arena *arena, struct slice text)
{
    return text.size > 0 ? arena_copy(arena, text) : NULL;
}

static struct location *location_of(struct incident *incident, const struct printed_frame *frame)
{
    struct arena *arena = &incident->dump.arena;
    uint64_t key = key_of(frame);
    struct location *location = map_get(&incident->locations, key);
    if (location)
        return location;

    location = ARENA_NEW(arena, struct location);
    *location = (struct location){
        .key = key,
        .function = frame->function.size > 0 ? demangle(arena, frame->function) : NULL,
        .file = copy_unless_empty(arena, frame->file),
        .module = copy_unless_empty(arena, slice_base_name(frame->module)),
        .line = frame->line,
        .module_offset = frame->module_offset,
        .address = frame->address,
        .is_inlined = frame->is_inlined,
        .is_signal = frame->is_signal,
    };
    map_put(&incident->locations, arena, key, location);
    return location;
}

void incident_set_stack(struct incident *incident, struct shown_thread *thread,
                        const struct piece *piece)
{
    struct arena *arena = &incident->dump.arena;
    struct stack *stack = &thread->row->native_stack;
    stack->frames.count = thread->frame_numbers.count = 0;
    VECTOR_FOR_EACH (frame, piece->frames) {
        VECTOR_ADD(arena, stack->frames,
                   (struct frame){location_of(incident, frame), frame->input_line});
        VECTOR_ADD(arena, thread->frame_numbers, frame->number.value);
    }

    thread->signs = piece_signal_signs(piece, arena);
    thread->sleep = piece_sleep(piece);
    thread->sleep.lock_name = slice_of(arena_copy(arena, thread->sleep.lock_name));
}

static bool is_same_frame(const struct location *location, const struct printed_frame *frame)
{
    /* A frame on its own lacks the address that it would take from an inlined one. */
    if (location->address.known && frame->address.known)
        return location->address.value == frame->address.value;
    return location->line.value == frame->line.value &&
           slice_equals(frame->function, location->function ? location->function : "");
}

/* The index of the first frame with at least this number. */
static size_t find_frame(const struct shown_thread *thread, int64_t number)
{
    size_t low = 0;
    size_t high = thread->frame_numbers.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (thread->frame_numbers.items[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

enum agreement incident_compare_stack(const struct shown_thread *thread, const struct piece *piece)
{
    enum agreement agreement = STACKS_DO_NOT_MEET;
    VECTOR_FOR_EACH (frame, piece->frames) {
        size_t index = find_frame(thread, frame->number.value);
        if (index == thread->frame_numbers.count ||
            thread->frame_numbers.items[index] != frame->number.value)
            continue;
        if (!is_same_frame(thread->row->native_stack.frames.items[index].location, frame))
            return STACKS_DIFFER;
        agreement = STACKS_AGREE;
    }
    return agreement;
}
