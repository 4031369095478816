/*
 * The JVM's own deadlock report, which is often all that gets pasted:
 *
 *     Found one Java-level deadlock:
 *     "left":
 *       waiting to lock monitor 0x7f13e00 (object 0x70fe20f58, a java.lang.Object),
 *       which is held by "right"
 *     ...
 *     Java stack information for the threads listed above:
 *     "left":
 *             at Shop.sell(Shop.java:8)
 */
#include "parsers/hotspot/piece.h"
#include "parsers/java.h"

bool report_starts(struct slice text)
{
    return slice_starts_with(text, "Found one Java-level deadlock");
}

/* "0x70fe20f58, a java.lang.Object)," or "0x70fe20f58, (a java.util.concurrent...)," */
static void read_object(struct piece *piece, struct slice text, struct mention *wanted)
{
    uint64_t address;
    if (!slice_take_hex(&text, &address) || !slice_take_prefix(&text, ", "))
        return;
    wanted->address = known_integer((int64_t)address);

    struct slice name;
    slice_take_prefix(&text, "(");
    if (slice_take_prefix(&text, "a ") && slice_split(text, ")", &name, NULL))
        wanted->class_name = java_copy_name(piece->arena, name);
}

static bool names_owner(struct slice text)
{
    return slice_starts_with(text, "which is held by") || slice_starts_with(text, "in JNI");
}

bool report_leaves_owner_open(struct slice text)
{
    struct slice name;
    if (!names_owner(text) || !slice_split(text, "\"", NULL, &name))
        return false;
    if (!slice_drop_suffix(&name, "\""))
        return true;
    /* The last quote may pair with an inner one. Of lines that were joined, no more is expected. */
    return slice_contains(name, "\"") && !slice_contains(name, "\n");
}

static bool read_step(struct piece *piece, struct slice text, int64_t line)
{
    struct mention *wanted = &VECTOR_LAST(piece->report)->wanted;
    struct slice rest;
    if (slice_take_prefix(&text, "waiting to lock ")) {
        *wanted = (struct mention){.relation = RELATION_ENTERS, .input_line = line};
        if (slice_split(text, "(object ", NULL, &rest) ||
            slice_split(text, "(Object@", NULL, &rest))
            read_object(piece, rest, wanted);
    } else if (slice_take_prefix(&text, "waiting for ownable synchronizer ")) {
        *wanted = (struct mention){.relation = RELATION_PARKS, .input_line = line};
        read_object(piece, text, wanted);
    } else if (!names_owner(text)) {
        return false;
    }

    /* An owner that the JVM could not find has no quotes. */
    struct slice name;
    if (slice_split(text, "which is held by \"", NULL, &rest) &&
        slice_split_last(rest, "\"", &name, NULL))
        wanted->owner_name = arena_copy(piece->arena, name);
    /* Then it may come again, joined to the lines that follow. */
    return !report_leaves_owner_open(text);
}

static void start_thread(struct piece *piece, struct slice name, int64_t line)
{
    if (piece->report_part == REPORT_STEPS) {
        struct report_step step = {arena_copy(piece->arena, name), .input_line = line};
        VECTOR_ADD(piece->arena, piece->report, step);
        return;
    }
    struct entry *entry = entry_new(piece, line);
    entry->thread.name = arena_copy(piece->arena, name);
    VECTOR_ADD(piece->arena, piece->report_entries, entry);
}

static bool is_last_line(struct slice text)
{
    int64_t count;
    if (!slice_take_prefix(&text, "Found "))
        return false;
    slice_take_prefix(&text, "a total of ");
    return slice_take_decimal(&text, &count) && slice_starts_with(text, " deadlock");
}

static bool enter_part(struct piece *piece, enum report_part part)
{
    piece->report_part = part;
    piece->current = NULL;
    return true;
}

bool report_read_line(struct piece *piece, struct slice text, int64_t line)
{
    if (report_starts(text))
        return enter_part(piece, REPORT_STEPS);
    if (slice_starts_with(text, "Java stack information for the threads listed above"))
        return enter_part(piece, REPORT_STACKS);
    if (piece->report_part != REPORT_STEPS && piece->report_part != REPORT_STACKS)
        return false;
    if (is_last_line(text))
        return enter_part(piece, REPORT_ENDED);

    struct slice name = text;
    if (slice_take_prefix(&name, "\"") && slice_drop_suffix(&name, "\":")) {
        start_thread(piece, name, line);
        return true;
    }
    if (piece->report_part == REPORT_STEPS && piece->report.count > 0 &&
        read_step(piece, text, line))
        return true;
    return slice_starts_with(text, "=====");
}
