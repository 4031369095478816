/*
 * Reads the log of a job, such as this one:
 *
 *     09:14:02 converted 120 of 900 files
 *     09:14:30 converted 160 of 900 files
 *     09:15:00 worker is alive
 *
 * Nothing is known about the words. Lines are grouped by shape and put on one clock, and each group
 * is described by its rhythm and its counters. A text in which no timed line counts anything is not
 * a job log. There is no such thing as damage: a line that fits no group is just another line.
 */
#include "parsers/log/log.h"

#include <stdlib.h>

#include "base/hash.h"
#include "base/memory.h"
#include "parsers/log/grouping.h"
#include "parsers/log/pattern.h"
#include "parsers/log/timeline.h"
#include "parsers/log/window.h"
#include "schema/secrets.h"

/* A stall shows at the end of a log, so it is the last ones that are stored. */
enum {
    MAX_PATTERNS = 200,
    MAX_STORED_LINES = 1000,
};

struct parser {
    const struct text_origin *origin;
    struct window window;
};

struct reading {
    struct arena arena;
    struct entry *entries;
    size_t count;
    struct entries by_shape;
    size_t clock;
};

static void reading_release(struct reading *reading)
{
    arena_release(&reading->arena);
}

/* Returns how many lines have a stamp. */
static size_t scan_window(struct reading *reading, const struct window *window)
{
    struct arena *arena = &reading->arena;
    reading->entries = arena_allocate(arena, window->lines.count, sizeof(struct entry));
    reading->by_shape.items = arena_allocate(arena, window->lines.count, sizeof(struct entry *));

    size_t stamped = 0;
    struct slice rest = buffer_slice(&window->text);
    VECTOR_FOR_EACH (line, window->lines) {
        struct slice text = slice_first(rest, line->size);
        rest = slice_from(rest, line->size);
        struct scan scan;
        scan_line(text, &scan);
        /* A row of a table of numbers, a rule or a fence says nothing. */
        if (scan.word_count == 0 && scan.lead.total == 0)
            continue;

        struct entry *entry = &reading->entries[reading->count++];
        *entry = (struct entry){
            .number = line->number,
            .text = text,
            .shape = scan.shape,
            .wording = scan.wording,
            .head = scan.head,
            .lead_value = scan.lead.value,
            .lead_has_total = scan.lead.total > 0,
            .is_kept = true,
        };
        memcpy(entry->stamps, scan.stamps, sizeof(entry->stamps));
        reading->by_shape.items[reading->by_shape.count++] = entry;
        stamped += scan.stamp_count > 0;
    }
    return stamped;
}

static int compare_latest_first(const void *one, const void *other)
{
    const struct entries *first = one, *second = other;
    int64_t first_end = first->items[first->count - 1]->number;
    int64_t second_end = second->items[second->count - 1]->number;
    return (first_end < second_end) - (first_end > second_end);
}

/* False if there were too many. */
static bool add_patterns(struct reading *reading, struct dump *dump)
{
    VECTOR(struct entries) groups = {0};
    for (struct entries rest = reading->by_shape; rest.count > 0;) {
        struct entries group = grouping_take(&rest);
        if (group.count >= MIN_PATTERN_LINES)
            VECTOR_ADD(&reading->arena, groups, group);
    }
    bool has_all = groups.count <= MAX_PATTERNS;
    if (!has_all) {
        qsort(groups.items, groups.count, sizeof(*groups.items), compare_latest_first);
        groups.count = MAX_PATTERNS;
    }
    VECTOR_FOR_EACH (group, groups) {
        struct log_pattern *pattern = pattern_describe(&dump->arena, *group, reading->clock);
        VECTOR_ADD(&dump->arena, dump->log->patterns, pattern);
    }
    return has_all;
}

static bool shows_progress(const struct log_rows *log)
{
    VECTOR_FOR_EACH (pattern, log->patterns) {
        if ((*pattern)->advance_stamp && (*pattern)->advance_seconds > (*pattern)->first_seconds)
            return true;
    }
    return false;
}

static size_t first_stored_entry(const struct reading *reading)
{
    size_t first = reading->count;
    for (size_t stored = 0; first > 0 && stored < MAX_STORED_LINES; first--)
        stored += reading->entries[first - 1].is_kept;
    return first;
}

/* Logs echo command lines, so each line is masked as one. */
static struct error *add_lines(const struct reading *reading, struct dump *dump)
{
    CLEANUP(dump_release) struct dump texts = {0};
    for (size_t i = first_stored_entry(reading); i < reading->count; i++) {
        const struct entry *entry = &reading->entries[i];
        if (!entry->is_kept)
            continue;
        struct log_line line = {entry->number, entry->seconds, entry->is_timed, entry->pattern};
        VECTOR_ADD(&dump->arena, dump->log->lines, line);
        struct property text = {.value = arena_copy(&texts.arena, entry->text),
                                .may_be_secret = true,
                                .input_line = entry->number};
        VECTOR_ADD(&texts.arena, texts.properties, text);
    }

    TRY(secrets_mask_dump(&texts));
    VECTOR_FOR_EACH (text, texts.properties)
        dump_keep_line(dump, text->input_line, slice_of(text->value));
    return NULL;
}

static struct error *deliver(const struct parser *parser)
{
    CLEANUP(reading_release) struct reading reading = {0};
    if (scan_window(&reading, &parser->window) < MIN_PATTERN_LINES)
        return NULL;
    grouping_sort(reading.by_shape);
    if (!timeline_assign(reading.entries, reading.count, &reading.clock))
        return NULL;

    const struct text_origin *origin = parser->origin;
    CLEANUP(dump_release) struct dump dump = {.path = origin->path, .kind = "log"};
    dump.log = ARENA_NEW(&dump.arena, struct log_rows);
    if (!add_patterns(&reading, &dump) || parser->window.has_forgotten)
        dump_add_caveat(&dump, "not-weighed", "only the end of the log was weighed", 0);
    if (!shows_progress(dump.log))
        return NULL;

    dump.digest = hash_slice(0, buffer_slice(&parser->window.text));
    TRY(add_lines(&reading, &dump));
    return origin->sink.accept(origin->sink.context, &dump);
}

static void *begin(const struct text_origin *origin)
{
    struct parser *parser = memory_zeroed(1, sizeof(*parser));
    parser->origin = origin;
    return parser;
}

/* Whether the lines are a log is known only at the end. */
static bool read_line(void *context, const struct line *line)
{
    struct parser *parser = context;
    window_add(&parser->window, line->number, line->text);
    return false;
}

static struct error *end(void *context, UNUSED const struct line *last)
{
    struct parser *parser = context;
    struct error *error = deliver(parser);
    window_release(&parser->window);
    free(parser);
    return error;
}

const struct text_format job_log_format = {
    .name = "log",
    .begin = begin,
    .read_line = read_line,
    .end = end,
};
