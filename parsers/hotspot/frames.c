/* Java frames. Most recur, so each distinct text is taken apart only once. */
#include "base/hash.h"
#include "parsers/decimal.h"
#include "parsers/hotspot/piece.h"

struct frame_text {
    struct slice function;
    struct slice place;   /* between the brackets */
    struct slice details; /* after them */
};

/* "at Shop.sell(Shop.java:8)". Files that jcmd writes lack the "at", and debuggers have a dash. */
static bool split_frame(struct slice text, struct frame_text *frame)
{
    bool is_marked = slice_take_prefix(&text, "at ");
    if (!is_marked && slice_contains(text, " @bci="))
        is_marked = slice_take_prefix(&text, "- ");

    if (!slice_split(text, "(", &frame->function, &text) ||
        !slice_split(text, ")", &frame->place, &frame->details))
        return false;
    if (!is_marked && (frame->details.size > 0 || slice_contains(frame->function, " ")))
        return false;
    if (!is_marked && !slice_contains(frame->place, ":") && !slice_contains(frame->place, ".") &&
        !slice_contains(frame->place, "Native Method") &&
        !slice_contains(frame->place, "Unknown Source"))
        return false;

    /* Kotlin's and Groovy's methods may have blanks in their names, but their packages do not. */
    frame->function = slice_trim(frame->function);
    struct slice first_part;
    return slice_split(frame->function, ".", &first_part, NULL) && first_part.size > 0 &&
           !slice_contains(first_part, " ");
}

bool frame_is_java(struct slice text)
{
    struct frame_text frame;
    return split_frame(text, &frame);
}

/*
 * "LOADER/MODULE@VERSION/Shop$$Lambda$1/0x0800.run" becomes "Shop$$Lambda$1.run". The number of a
 * hidden class differs in each run, so it would keep equal stacks apart.
 */
static const char *plain_function(struct arena *arena, struct slice name)
{
    struct slice before, after;
    struct slice method = slice_of("");
    if (slice_split_last(name, "/", &before, &after) && after.size > 0 && is_digit(after.data[0])) {
        slice_split(after, ".", NULL, &method);
        name = before;
    }
    slice_split_last(name, "/", NULL, &name);
    if (method.size == 0)
        return arena_copy(arena, name);
    return arena_format(arena, "%.*s.%.*s", SLICE_ARGS(name), SLICE_ARGS(method));
}

static struct integer number_after(struct slice text, const char *label)
{
    return slice_split(text, label, NULL, &text) ? decimal_of(text) : (struct integer){0};
}

/* "java.base@17/Thread.java:833" */
static void read_place(struct arena *arena, struct slice place, struct location *location)
{
    slice_split_last(place, "/", NULL, &place);
    if (slice_equals(place, "Native Method")) {
        location->execution = "native";
    } else if (place.size > 0 && !slice_starts_with(place, "Unknown Source")) {
        location->line = number_after(place, ":");
        location->file = arena_copy(arena, slice_take_until(&place, ":"));
    }
}

/* " @bci=5, line=12 (Compiled frame)" */
static void read_debugger_details(struct slice details, struct location *location)
{
    location->bytecode_offset = number_after(details, "@bci=");
    location->line = number_after(details, "line=");
    if (slice_contains(details, "(Compiled frame"))
        location->execution = "compiled";
}

static struct location *new_location(struct arena *arena, struct slice text, uint64_t key)
{
    struct frame_text frame;
    if (!split_frame(text, &frame))
        return NULL;

    struct location *location = ARENA_NEW(arena, struct location);
    location->key = key;
    location->function = plain_function(arena, frame.function);
    if (slice_contains(frame.details, "@bci="))
        read_debugger_details(frame.details, location);
    else
        read_place(arena, frame.place, location);
    return location;
}

bool frame_add(struct piece *piece, struct entry *entry, struct slice text, int64_t line)
{
    /* A javacore's frame can have the same text, and is read in another way. */
    static const uint64_t seed = 'H';

    uint64_t key = hash_slice(seed, text);
    struct location *location = map_get(&piece->locations, key);
    if (!location) {
        location = new_location(piece->arena, text, key);
        if (!location)
            return false;
        map_put(&piece->locations, piece->arena, key, location);
    }
    VECTOR_ADD(piece->arena, entry->thread.java_stack.frames, (struct frame){location, line});
    return true;
}
