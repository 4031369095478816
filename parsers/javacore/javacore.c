/* The pass over a file: finding each line's tag, accounting for damage, delivering dumps. */
#include "parsers/javacore/javacore.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "parsers/javacore/incidents.h"
#include "parsers/javacore/parser.h"

enum {
    /* How much is held back to be sorted into dumps, where there is no header to go by. */
    MAX_PIECES_SIZE = 4 << 20,
    /* How many line feeds a thread's name may hold. */
    MAX_NAME_LINES = 200,
    MAX_DAMAGE_ROWS = 100,
    MIN_TAG_SIZE = 4,
    MIN_SURE_TAG_SIZE = 7,
};

/* Consecutive lines that could not be read, which make one row of damage. */
struct unread_run {
    int64_t first_line;
    int64_t line_count;
    int64_t offset;
    bool has_binary;
    bool is_preamble;
};

/* A tagged line whose quoted name is still open, with the lines that may continue it. */
struct open_name {
    const struct tag *tag;
    struct line first;
    struct buffer text;
    struct line second;
    int64_t line_count;
};

struct pass {
    const struct text_origin *origin;
    struct arena arena;
    struct map tags; /* by the hash of their names */
    struct parser parser;
    bool has_evidence; /* the current dump has a line worth storing */
    struct backlog pieces;
    int64_t prose_count; /* of the last lines among those */
    bool in_secret;      /* the last tagged line may go on over untagged ones */
    struct unread_run unread;
    struct open_name open_name;
    struct buffer repaired;
    struct error *error;
};

static void parser_release(struct parser *parser)
{
    dump_release(&parser->dump);
    converter_close(&parser->title.charset);
    *parser = (struct parser){0};
}

static void pass_release(struct pass *pass)
{
    parser_release(&pass->parser);
    backlog_release(&pass->pieces);
    arena_release(&pass->arena);
    buffer_release(&pass->open_name.text);
    buffer_release(&pass->repaired);
}

static void index_tags(struct pass *pass)
{
    static const struct tag *const lists[] = {
        structure_tags, title_tags, crash_tags, memory_tags, lock_tags, thread_tags, frame_tags,
    };

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const struct tag *tag = lists[i]; tag->name; tag++) {
            struct tag *entry = ARENA_NEW(&pass->arena, struct tag);
            *entry = *tag;
            map_put(&pass->tags, &pass->arena, hash_slice(0, slice_of(tag->name)), entry);
        }
    }
}

static void append_damage(struct pass *pass, int64_t line, int64_t offset, const char *message)
{
    struct dump *dump = &pass->parser.dump;
    struct damage damage = {message, {pass->origin->has_offsets, offset}, line};
    VECTOR_ADD(&dump->arena, dump->damage, damage);
}

static void add_damage(struct pass *pass, int64_t line, int64_t offset, const char *message)
{
    size_t count = pass->parser.dump.damage.count;
    if (count < MAX_DAMAGE_ROWS)
        append_damage(pass, line, offset, message);
    else if (count == MAX_DAMAGE_ROWS)
        append_damage(pass, line, offset, "there is more damage from here on, which is not listed");
}

static bool is_inside_whole_dump(const struct parser *parser)
{
    return parser->title.is_present && !parser->has_ended;
}

/* The message never quotes the lines: they might be part of a secret. */
static void flush_unread_run(struct pass *pass)
{
    struct unread_run run = pass->unread;
    pass->unread = (struct unread_run){0};
    if (!run.has_binary && !(run.line_count > 0 && is_inside_whole_dump(&pass->parser)))
        return;

    const char *message = arena_format(
        &pass->parser.dump.arena, "%" PRId64 " %s of %s%s %s skipped", run.line_count,
        run.line_count == 1 ? "line" : "lines", run.has_binary ? "binary data" : "untagged text",
        run.is_preamble ? " before the javacore" : "", run.line_count == 1 ? "was" : "were");
    add_damage(pass, run.first_line, run.offset, message);
}

static void add_unread_line(struct pass *pass, const struct line *line, bool is_binary)
{
    struct unread_run *run = &pass->unread;
    if (!run->first_line) {
        run->first_line = line->number;
        run->offset = line->offset;
        run->is_preamble = !pass->has_evidence;
    }
    run->line_count++;
    run->has_binary |= is_binary;
    structure_note_lost_lines(&pass->parser);
}

static void finish_dump(struct pass *pass, int64_t last_line, int64_t end_offset)
{
    struct parser *parser = &pass->parser;
    if (is_inside_whole_dump(parser)) {
        /* The cut matters more than any other damage, so it is listed even past the limit. */
        append_damage(pass, last_line, end_offset,
                      "the dump is cut short: it has no END OF DUMP line");
        VECTOR_LAST(parser->dump.damage)->is_cut = true;
    }

    title_finish(parser);
    crash_finish(parser);
    memory_finish(parser);
    threads_finish(parser);
    frames_finish(parser);
    resolve_locks(parser);
    states_finish(parser);

    parser->dump.path = pass->origin->path;
    parser->dump.kind = "javacore";
    parser->dump.text_is_tagged = true;
    if (!pass->error)
        pass->error = pass->origin->sink.accept(pass->origin->sink.context, &parser->dump);
    pass->has_evidence = false;
    parser_release(parser);
}

static void keep_lines(struct dump *dump, int64_t number, struct slice text)
{
    do
        dump_keep_line(dump, number++, slice_take_until(&text, "\n"));
    while (text.size > 0);
}

/* `line` holds clean text that starts with the tag. */
static void dispatch(struct pass *pass, const struct tag *tag, const struct line *line)
{
    struct parser *parser = &pass->parser;
    struct slice text = slice_trim(slice_from(line->text, strlen(tag->name)));
    if (pass->has_evidence && structure_starts_new_dump(parser, tag, text))
        finish_dump(pass, line->number - 1, line->offset);

    parser->line = line->number;
    parser->tag = tag;
    if (!tag->read(parser, text)) {
        add_damage(pass, line->number, line->offset,
                   arena_format(&parser->dump.arena,
                                "a %s line is incomplete or has an unknown form", tag->name));
    } else if (!(tag->flags & TAG_DECORATION)) {
        pass->has_evidence = true;
    }

    if (!(tag->flags & (TAG_SECRET | TAG_BULK)))
        keep_lines(&parser->dump, line->number, line->text);
}

static bool has_open_name(struct slice text)
{
    struct slice rest;
    if (!split_quoted_name(text, NULL, &rest))
        return slice_contains(text, "\"");
    return !slice_contains(rest, "0x");
}

/* The name was never closed: read its first line alone, and count the others as damage. */
static void abandon_open_name(struct pass *pass)
{
    struct open_name *open = &pass->open_name;
    if (!open->tag)
        return;

    struct slice text = buffer_slice(&open->text);
    open->first.text = slice_take_until(&text, "\n");
    dispatch(pass, open->tag, &open->first);
    for (; text.size > 0; open->second.number++) {
        if (slice_take_until(&text, "\n").size > 0)
            add_unread_line(pass, &open->second, false);
    }
    open->tag = NULL;
}

static struct slice clean_text(struct pass *pass, struct slice text)
{
    return encoding_clean_line(&pass->parser.title.charset, text, &pass->repaired);
}

static void continue_open_name(struct pass *pass, const struct line *line)
{
    struct open_name *open = &pass->open_name;
    struct slice piece = clean_text(pass, slice_trim_end(line->text));

    if (++open->line_count == 2)
        open->second = *line;
    buffer_add_char(&open->text, '\n');
    buffer_add_slice(&open->text, piece);

    if (slice_contains(piece, "\"") && !has_open_name(buffer_slice(&open->text))) {
        open->first.text = slice_trim(buffer_slice(&open->text));
        dispatch(pass, open->tag, &open->first);
        open->tag = NULL;
    } else if (open->line_count > MAX_NAME_LINES || open->text.size > MAX_LINE_SIZE) {
        abandon_open_name(pass);
    }
}

static void read_tagged_line(struct pass *pass, const struct tag *tag, struct line line)
{
    if (!(tag->flags & TAG_BULK)) {
        if (!(tag->flags & TAG_NAMES_THREAD) && memchr(line.text.data, '\0', line.text.size))
            add_damage(pass, line.number, line.offset, "a line holds binary data");
        line.text = clean_text(pass, line.text);
    }
    pass->in_secret = (tag->flags & TAG_SECRET) != 0;

    if (!(tag->flags & TAG_NAMES_THREAD) || !has_open_name(line.text)) {
        dispatch(pass, tag, &line);
        return;
    }
    struct open_name *open = &pass->open_name;
    open->tag = tag;
    open->first = line;
    open->line_count = 1;
    buffer_truncate(&open->text, 0);
    buffer_add_slice(&open->text, line.text);
}

static bool is_tag_character(char c)
{
    return (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_';
}

struct slice leading_tag(struct slice text)
{
    size_t size = 0;
    while (size < text.size && is_tag_character(text.data[size]))
        size++;

    struct slice word = slice_first(text, size);
    bool is_whole_word = size >= MIN_TAG_SIZE && (size == text.size || is_blank(text.data[size]));
    if (is_whole_word && is_digit(word.data[0]) && !is_digit(word.data[1]))
        return word;
    return is_whole_word && slice_equals(word, "NULL") ? word : slice_of("");
}

/* False if the line has no tag. */
static bool try_tagged_line(struct pass *pass, struct line line)
{
    line.text = slice_trim(line.text);
    struct slice name = leading_tag(line.text);
    if (name.size == 0)
        return false;

    abandon_open_name(pass);
    flush_unread_run(pass);
    const struct tag *tag = map_get(&pass->tags, hash_slice(0, name));
    if (tag && slice_equals(name, tag->name))
        read_tagged_line(pass, tag, line);
    else
        pass->in_secret = false;
    return true;
}

/* The offset just past the last byte that has no place in text, or 0. */
static size_t end_of_binary(struct slice text)
{
    for (size_t end = text.size; end > 0; end--) {
        unsigned char c = (unsigned char)text.data[end - 1];
        if (c < ' ' && !is_blank((char)c) && c != '\033')
            return end;
    }
    return 0;
}

static bool has_tag_after_junk(struct slice text)
{
    size_t size = end_of_binary(text);
    return size > 0 && leading_tag(slice_trim(slice_from(text, size))).size > 0;
}

/* Old VMs draw some of their rules without a tag. */
static bool is_blank_or_rule(struct slice text)
{
    text = slice_trim(text);
    while (slice_take_prefix(&text, "-") || slice_take_prefix(&text, "="))
        continue;
    return text.size == 0;
}

static void read_untagged_line(struct pass *pass, struct line line)
{
    if (pass->open_name.tag) {
        continue_open_name(pass, &line);
        return;
    }

    size_t binary_size = end_of_binary(line.text);
    if (binary_size == 0 && (pass->in_secret || is_blank_or_rule(line.text)))
        return;

    add_unread_line(pass, &line, binary_size > 0);
    if (binary_size > 0) {
        /* Junk seldom ends in a line feed, so a good line may be glued to it. */
        pass->in_secret = false;
        line.text = slice_from(line.text, binary_size);
        try_tagged_line(pass, line);
    }
}

/* Class lists are most of a large javacore, and tell nothing about a hang. */
static bool is_class_line(struct slice text)
{
    return text.size > MIN_TAG_SIZE && is_digit(text.data[0]) && text.data[1] == 'C' &&
           text.data[2] == 'L';
}

/* False if the line has no tag. */
static bool parse_line(struct pass *pass, struct line line)
{
    if (line.is_overlong)
        add_damage(pass, line.number, line.offset, "a line is too long to be read whole");
    if (try_tagged_line(pass, line))
        return true;
    bool is_in_name = pass->open_name.tag != NULL;
    read_untagged_line(pass, line);
    return is_in_name || has_tag_after_junk(line.text);
}

static void finish_if_any(struct pass *pass, int64_t last_line, int64_t end_offset)
{
    abandon_open_name(pass);
    if (!pass->unread.has_binary)
        pass->unread = (struct unread_run){0};
    flush_unread_run(pass);
    if (pass->has_evidence)
        finish_dump(pass, last_line, end_offset);
}

static void parse_pieces(struct pass *pass)
{
    CLEANUP(arena_release) struct arena arena = {0};
    const bool *starts = incidents_find_starts(&arena, &pass->pieces);
    struct line line;
    for (size_t position = 0; backlog_next(&pass->pieces, &position, &line); starts++) {
        if (*starts)
            finish_if_any(pass, line.number - 1, line.offset);
        parse_line(pass, line);
    }
    backlog_clear(&pass->pieces);
}

static bool has_header(const struct parser *parser)
{
    return (parser->title.is_present || parser->dump.event_line) && !parser->has_ended;
}

static bool read_line(void *context, const struct line *line)
{
    struct pass *pass = context;
    if (is_class_line(line->text) && !pass->unread.first_line && !pass->open_name.tag)
        return true;
    if (has_header(&pass->parser) && pass->pieces.count == 0)
        return parse_line(pass, *line);

    struct slice text = slice_trim(line->text);
    struct slice tag = leading_tag(text);
    pass->prose_count = tag.size > 0 ? 0 : pass->prose_count + (text.size > 0);
    if (pass->prose_count <= MAX_NAME_LINES)
        backlog_add(&pass->pieces, line);
    if (slice_equals(tag, "0SECTION") || slice_starts_with(tag, "1TI") ||
        pass->pieces.bytes.size > MAX_PIECES_SIZE)
        parse_pieces(pass);
    return tag.size > 0 || has_tag_after_junk(text);
}

/* The letters after a tag's digit name its section. */
static bool is_sure_tag(struct slice tag)
{
    static const char *const sections[] = {"SECTION", "TI", "CI", "LK", "XM",
                                           "XE",      "XH", "ST", "MEM"};

    for (size_t i = 0; i < COUNT_OF(sections) && tag.size >= MIN_SURE_TAG_SIZE; i++) {
        if (tag.data[0] <= '6' && slice_starts_with(slice_from(tag, 1), sections[i]))
            return true;
    }
    return false;
}

static bool find_start(struct slice line, size_t *start)
{
    for (*start = 0; *start < line.size; ++*start) {
        bool begins_word = *start == 0 || !is_tag_character(line.data[*start - 1]);
        if (begins_word && is_digit(line.data[*start]) &&
            is_sure_tag(leading_tag(slice_from(line, *start))))
            return true;
    }
    return false;
}

static void *begin(const struct text_origin *origin)
{
    struct pass *pass = memory_zeroed(1, sizeof(*pass));
    pass->origin = origin;
    index_tags(pass);
    return pass;
}

static struct error *end(void *context, const struct line *last)
{
    struct pass *pass = context;
    parse_pieces(pass);
    finish_if_any(pass, last->number, last->offset);
    struct error *error = pass->error;
    pass_release(pass);
    free(pass);
    return error;
}

static const char *const cues[] = {
    "0SECTION", "1TI", "1CI", "2CI", "3CI", "1LK", "2LK", "3LK", "4LK", "1XM",  "2XM",
    "3XM",      "4XE", "5XE", "1XH", "2XH", "3XH", "1ST", "2ST", "3ST", "1MEM", NULL,
};

const struct text_format javacore_format = {
    "javacore", cues, find_start, begin, read_line, end, .takes_any_bytes = true,
};
