/*
 * What `jcmd PID Thread.dump_to_file -format=json` writes. It is read token by token, so that each
 * fact keeps its line and a cut file gives what it has:
 *
 *     {"threadDump": {"processId": "7", "threadContainers": [{"threads": [
 *         {"tid": "3", "name": "main", "state": "BLOCKED", "blockedOn": "java.lang.Object@1b6d",
 *          "stack": ["Shop.sell(Shop.java:8)"], "monitorsOwned": [{"depth": 0, "locks": [...]}]}
 *
 * Before JDK 25 there are no states and no locks.
 */
#include <stdlib.h>

#include "base/memory.h"
#include "base/utf8.h"
#include "parsers/decimal.h"
#include "parsers/hotspot/hotspot.h"
#include "parsers/hotspot/piece.h"
#include "parsers/json_escape.h"

enum {
    MAX_KEY_SIZE = 24,
};

struct json_reader {
    const struct text_origin *origin;
    struct arena arena;
    struct piece piece;
    int64_t line;
    size_t nesting;        /* open brackets; 0 outside a dump */
    size_t thread_nesting; /* the same inside the list of threads, or 0 */
    char key[MAX_KEY_SIZE];
    struct integer monitor_depth;
    struct buffer value;
    struct error *error;
};

static const char opening_key[] = "\"threadDump\"";

static void finish_dump(struct json_reader *reader)
{
    if (!reader->error && piece_has_threads(&reader->piece))
        reader->error = piece_deliver(&reader->piece, reader->origin);
    arena_release(&reader->arena);
    reader->piece = (struct piece){.arena = &reader->arena};
    reader->nesting = 0;
    reader->thread_nesting = 0;
}

static bool key_is(const struct json_reader *reader, const char *key)
{
    return strcmp(reader->key, key) == 0;
}

static void read_heading_value(struct json_reader *reader, struct slice value)
{
    struct heading *heading = &reader->piece.heading;
    if (key_is(reader, "processId"))
        heading->pid = decimal_of(value);
    else if (key_is(reader, "time"))
        heading_read_time(heading, value);
    else if (key_is(reader, "runtimeVersion"))
        heading->runtime = arena_copy(&reader->arena, value);
}

static void add_mention(struct json_reader *reader, enum relation relation, struct slice object)
{
    struct mention mention = {relation, .input_line = reader->line};
    if (relation == RELATION_HOLDS)
        mention.depth = reader->monitor_depth;
    if (mention_parse_object(&reader->arena, object, &mention))
        VECTOR_ADD(&reader->arena, reader->piece.current->mentions, mention);
}

static void read_lock_value(struct json_reader *reader, struct slice value)
{
    struct entry *entry = reader->piece.current;
    if (key_is(reader, "blockedOn"))
        add_mention(reader, RELATION_ENTERS, value);
    else if (key_is(reader, "waitingOn"))
        add_mention(reader, RELATION_AWAITS, value);
    else if (key_is(reader, "object"))
        add_mention(reader, RELATION_PARKS, value);
    else if (key_is(reader, "owner") && entry->mentions.count > 0)
        VECTOR_LAST(entry->mentions)->owner_id = decimal_of(value);
    else if (key_is(reader, "depth"))
        reader->monitor_depth = decimal_of(value);
    else if (key_is(reader, "locks"))
        add_mention(reader, RELATION_HOLDS, value);
}

static void read_thread_value(struct json_reader *reader, struct slice value)
{
    struct piece *piece = &reader->piece;
    struct thread *thread = &piece->current->thread;
    if (key_is(reader, "stack")) {
        frame_add(piece, piece->current, value, reader->line);
    } else if (key_is(reader, "tid")) {
        thread->java_id = decimal_of(value);
        thread->input_line = reader->line;
    } else if (key_is(reader, "name")) {
        thread->name = value.size ? arena_copy(&reader->arena, value) : NULL;
    } else if (key_is(reader, "state")) {
        thread->java_state = arena_copy(&reader->arena, value);
    } else if (key_is(reader, "virtual")) {
        thread->is_virtual = known_integer(slice_equals(value, "true"));
    } else {
        read_lock_value(reader, value);
    }
}

static void read_value(struct json_reader *reader, struct slice value)
{
    if (reader->piece.current)
        read_thread_value(reader, value);
    else if (reader->nesting == 1)
        read_heading_value(reader, value);
}

static void open_bracket(struct json_reader *reader)
{
    reader->nesting++;
    if (!reader->thread_nesting && key_is(reader, "threads"))
        reader->thread_nesting = reader->nesting;
    else if (reader->thread_nesting && reader->nesting == reader->thread_nesting + 1)
        piece_add_entry(&reader->piece, entry_new(&reader->piece, reader->line));
}

static void close_bracket(struct json_reader *reader)
{
    if (reader->nesting == reader->thread_nesting + 1)
        reader->piece.current = NULL;
    else if (reader->nesting == reader->thread_nesting)
        reader->thread_nesting = 0;
    if (reader->nesting <= 1)
        reader->piece.list_has_ended = true;
    else
        reader->nesting--;
    reader->key[0] = '\0';
}

/* From just after the opening quote. False if the line ends first. */
static bool take_string(struct slice *text, struct buffer *out)
{
    buffer_truncate(out, 0);
    while (text->size > 0) {
        char c = text->data[0];
        *text = slice_from(*text, 1);
        if (c == '"')
            return true;
        if (c == '\\' && text->size > 0)
            utf8_add(out, json_escape_take(text));
        else
            buffer_add_char(out, c);
    }
    return false;
}

static void read_string(struct json_reader *reader, struct slice *text)
{
    if (!take_string(text, &reader->value))
        return;
    *text = slice_trim(*text);
    if (!slice_take_prefix(text, ":")) {
        read_value(reader, buffer_slice(&reader->value));
        return;
    }
    size_t size = reader->value.size < MAX_KEY_SIZE ? reader->value.size : 0;
    memcpy(reader->key, buffer_text(&reader->value), size);
    reader->key[size] = '\0';
}

/* A number, or true, false or null. */
static void read_word(struct json_reader *reader, struct slice *text)
{
    size_t size = 1;
    while (size < text->size && !strchr(",]} \t", text->data[size]))
        size++;
    read_value(reader, slice_first(*text, size));
    *text = slice_from(*text, size);
}

static void read_tokens(struct json_reader *reader, struct slice text)
{
    while (text.size > 0 && !reader->piece.list_has_ended) {
        if (slice_take_prefix(&text, "\""))
            read_string(reader, &text);
        else if (slice_take_prefix(&text, "{") || slice_take_prefix(&text, "["))
            open_bracket(reader);
        else if (slice_take_prefix(&text, "}") || slice_take_prefix(&text, "]"))
            close_bracket(reader);
        else if (text.data[0] == ',' || is_blank(text.data[0]))
            text = slice_from(text, 1);
        else
            read_word(reader, &text);
    }
}

static bool find_start(struct slice line, size_t *start)
{
    struct slice before, after;
    if (!slice_split(line, opening_key, &before, &after))
        return false;
    after = slice_trim(after);
    if (!slice_take_prefix(&after, ":") || !slice_starts_with(slice_trim(after), "{"))
        return false;

    struct slice prefix = slice_trim_end(before);
    *start = slice_drop_suffix(&prefix, "{") ? prefix.size : before.size;
    return true;
}

/* Anything else is prose, or the output of another program. */
static bool may_be_json(struct slice text)
{
    if (slice_take_prefix(&text, "["))
        return text.size == 0;
    return text.size > 0 && strchr("\"{}]", text.data[0]);
}

static bool read_line(void *parser, const struct line *line)
{
    struct json_reader *reader = parser;
    struct piece *piece = &reader->piece;
    struct slice text = slice_trim(line->text);
    struct slice tokens = text;

    size_t start;
    if (find_start(text, &start)) {
        finish_dump(reader);
        piece->dialect = DIALECT_JSON;
        piece->heading.is_present = true;
        slice_split(text, opening_key, NULL, &tokens);
        slice_take_until(&tokens, "{");
        reader->nesting = 1;
    } else if (reader->nesting == 0 || !may_be_json(text)) {
        return false;
    }

    reader->line = line->number;
    piece_keep_line(piece, line->number, text);
    piece->end_offset = line->offset + (int64_t)line->text.size;
    read_tokens(reader, tokens);
    if (piece->list_has_ended)
        finish_dump(reader);
    return true;
}

static void *begin(const struct text_origin *origin)
{
    struct json_reader *reader = memory_zeroed(1, sizeof(*reader));
    reader->origin = origin;
    reader->piece.arena = &reader->arena;
    return reader;
}

static struct error *end(void *parser, UNUSED const struct line *last)
{
    struct json_reader *reader = parser;
    finish_dump(reader);
    struct error *error = reader->error;
    buffer_release(&reader->value);
    free(reader);
    return error;
}

static const char *const cues[] = {"threadDump", NULL};

const struct text_format hotspot_json_format = {
    "hotspot-json", cues, find_start, begin, read_line, end,
};
