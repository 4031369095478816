/* The pass over the lines: where a thread, a piece and a dump each begin and end. */
#include "parsers/hotspot/hotspot.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "parsers/hotspot/piece.h"

enum {
    /* A name can be a whole SQL statement. */
    MAX_NAME_LINES = 20,
    RECENT_LINES = MAX_NAME_LINES - 1,
    MAX_RECENT_SIZE = 1024,
    /* How many foreign lines may interrupt a thread, in a whole dump and in an excerpt. */
    MAX_INTERRUPTION = 20,
    MAX_EXCERPT_INTERRUPTION = 2,
};

/* A foreign line that the next may yet show to be ours. */
struct recent_line {
    int64_t number;
    size_t size;
    char text[MAX_RECENT_SIZE];
};

struct reader {
    const struct text_origin *origin;
    struct piece whole; /* the pieces so far that belong together */
    struct piece piece; /* the one being read */
    /* The first piece of `whole` is in the older arena, and all that came later in the newer. */
    struct arena older;
    struct arena newer;
    struct recent_line recent[RECENT_LINES];
    size_t foreign_count; /* lines since the last of ours, without blank ones */
    struct error *error;
};

static void deliver_whole(struct reader *reader)
{
    if (!reader->error && piece_has_threads(&reader->whole))
        reader->error = piece_deliver(&reader->whole, reader->origin);
    reader->whole = (struct piece){.arena = &reader->newer};
    arena_release(&reader->older);
    reader->older = reader->newer;
    reader->newer = (struct arena){0};
}

static void end_piece(struct reader *reader)
{
    if (piece_has_threads(&reader->piece) || reader->piece.heading.is_present) {
        if (!piece_continues(&reader->whole, &reader->piece))
            deliver_whole(reader);
        piece_join(&reader->whole, &reader->piece);
    }
    reader->piece = (struct piece){.arena = &reader->newer};
}

/* Age 0 is the line before this one. Empty if that was ours. */
static struct kept_line recent_line(const struct reader *reader, size_t age)
{
    if (age >= reader->foreign_count)
        return (struct kept_line){0, slice_of("")};
    const struct recent_line *line =
        &reader->recent[(reader->foreign_count - 1 - age) % RECENT_LINES];
    return (struct kept_line){line->number, {line->text, line->size}};
}

static void remember_line(struct reader *reader, int64_t number, struct slice text)
{
    struct recent_line *line = &reader->recent[reader->foreign_count++ % RECENT_LINES];
    line->number = number;
    line->size = text.size <= MAX_RECENT_SIZE ? text.size : 0;
    memcpy(line->text, text.data, line->size);
}

/* jcmd starts with the pid, on a line of its own. */
static struct integer read_pid(struct slice text)
{
    int64_t pid;
    slice_drop_suffix(&text, ":");
    return slice_take_decimal(&text, &pid) && text.size == 0 ? known_integer(pid)
                                                             : (struct integer){0};
}

/* The time is kept, since it may be all that tells two dumps of a stuck process apart. */
static bool read_recent_time(struct reader *reader, size_t age)
{
    struct kept_line line = recent_line(reader, age);
    if (!heading_read_time(&reader->piece.heading, line.text))
        return false;
    piece_keep_line(&reader->piece, line.number, line.text);
    reader->piece.heading.pid = read_pid(recent_line(reader, age + 1).text);
    return true;
}

static void start_dump(struct reader *reader, struct slice banner)
{
    end_piece(reader);
    /* The JVM prints the two lines apart, so other output can come between them. */
    if (!read_recent_time(reader, 0))
        read_recent_time(reader, 1);
    heading_read_banner(&reader->piece, banner);
}

static void start_thread(struct reader *reader, const struct header *header, int64_t line)
{
    struct piece *piece = &reader->piece;
    if ((reader->foreign_count > 0 && piece_has_threads(piece)) || !piece_admits(piece, header))
        end_piece(reader);

    if (header->dialect == DIALECT_TO_FILE && piece->lines.count == 0 &&
        read_recent_time(reader, 1)) {
        piece->heading.is_present = true;
        piece->heading.runtime = arena_copy(piece->arena, recent_line(reader, 0).text);
    }
    header_add_entry(piece, header, line);
}

static bool may_begin_name(struct slice above, struct slice last)
{
    return slice_starts_with(above, "\"") ||
           (report_leaves_owner_open(above) && slice_ends_with(last, "\""));
}

/*
 * The JVM prints a line feed in a name as it is, so this line may end one that began above: in a
 * thread's header, or in the deadlock report.
 */
static bool read_split_name(struct reader *reader, struct slice text)
{
    bool ends_header = slice_contains(text, " tid=0x");
    if (!ends_header && !slice_ends_with(text, "\"") && !slice_ends_with(text, "\":"))
        return false;

    size_t lines = 1;
    while (lines <= RECENT_LINES && !may_begin_name(recent_line(reader, lines - 1).text, text))
        lines++;
    if (lines > RECENT_LINES)
        return false;

    CLEANUP(buffer_release) struct buffer joined = {0};
    struct kept_line above[RECENT_LINES];
    for (size_t i = 0; i < lines; i++) {
        above[i] = recent_line(reader, lines - 1 - i);
        buffer_add_slice(&joined, above[i].text);
        buffer_add(&joined, "\n");
    }
    buffer_add_slice(&joined, text);
    struct header header;
    if (ends_header && header_parse(buffer_slice(&joined), &header)) {
        reader->foreign_count -= lines;
        start_thread(reader, &header, above[0].number);
    } else if (!report_read_line(&reader->piece, buffer_slice(&joined), above[0].number)) {
        return false;
    }
    for (size_t i = 0; i < lines; i++)
        piece_keep_line(&reader->piece, above[i].number, above[i].text);
    return true;
}

/* For a thread with no header that we know. The line of this age may at least quote its name. */
static void start_bare_thread(struct reader *reader, size_t age, int64_t line)
{
    struct header header = {0};
    struct kept_line above = recent_line(reader, age);
    struct slice name = above.text;
    bool is_named =
        slice_take_prefix(&name, "\"") && slice_split_last(name, "\"", &header.name, NULL);

    size_t own_lines = age + is_named;
    bool follows_prose = reader->foreign_count > own_lines && piece_has_threads(&reader->piece);
    if (follows_prose || !piece_admits(&reader->piece, &header))
        end_piece(reader);
    header_add_entry(&reader->piece, &header, is_named ? above.number : line);
    if (is_named)
        piece_keep_line(&reader->piece, above.number, above.text);
}

/* Bare frames could be an exception's, until a wait shows that they are not. */
static void start_thread_at_frame(struct reader *reader)
{
    struct kept_line frame = recent_line(reader, 0);
    if (!frame_is_java(frame.text))
        return;
    start_bare_thread(reader, 1, frame.number);
    frame_add(&reader->piece, reader->piece.current, frame.text, frame.number);
    piece_keep_line(&reader->piece, frame.number, frame.text);
}

static bool awaits_state(const struct entry *entry)
{
    return entry && entry->thread.java_stack.frames.count == 0 && !entry->in_synchronizers &&
           (!entry->thread.java_state || !entry->thread.address.known) &&
           (entry->thread.address.known || entry->thread.java_id.known);
}

/* Opens whatever this line is the first of. True if that was all there was to read in it. */
static bool read_opening(struct reader *reader, struct slice text, int64_t line)
{
    struct piece *piece = &reader->piece;
    struct header header;
    if (header_parse(text, &header)) {
        start_thread(reader, &header, line);
        return true;
    }
    if (read_split_name(reader, text))
        return true;
    if (heading_is_banner(text)) {
        start_dump(reader, text);
        return true;
    }

    if (report_starts(text)) {
        if (piece_has_threads(piece) &&
            (reader->foreign_count > 0 || piece->report_part == REPORT_ENDED))
            end_piece(reader);
    } else if (slice_starts_with(text, "java.lang.Thread.State:")) {
        if (!awaits_state(piece->current))
            start_bare_thread(reader, 0, line);
    } else if (!piece->current && mention_starts_stack(text)) {
        start_thread_at_frame(reader);
    }
    return false;
}

static bool read_list_end(struct piece *piece, struct slice text)
{
    if (!slice_starts_with(text, "JNI global ref"))
        return false;
    piece->list_has_ended = true;
    piece->current = NULL;
    return true;
}

static bool may_head_exception(struct slice text)
{
    return slice_contains(text, "Exception") || slice_contains(text, "Error") ||
           slice_contains(text, "Throwable") || slice_starts_with(text, "Caused by");
}

static bool is_in_whole_dump(const struct reader *reader)
{
    return reader->piece.heading.is_present ||
           (reader->whole.heading.is_present && !reader->whole.list_has_ended);
}

/* SIGQUIT's dump shares its stream with the program's output. In an excerpt, prose ends a stack. */
static bool ends_entry(const struct reader *reader, struct slice text)
{
    const struct stack *stack = &reader->piece.current->thread.java_stack;
    if (may_head_exception(text) || slice_starts_with(text, "\""))
        return true;
    if (is_in_whole_dump(reader))
        return reader->foreign_count >= MAX_INTERRUPTION;

    bool may_be_wrapped = stack->frames.count == 0 || !slice_contains(text, " ");
    return !may_be_wrapped || reader->foreign_count >= MAX_EXCERPT_INTERRUPTION;
}

static void pass_foreign_line(struct reader *reader, struct slice text, int64_t line)
{
    struct piece *piece = &reader->piece;
    if (piece->current && ends_entry(reader, text))
        piece->current = NULL;
    if (!piece->stray_line && !piece->list_has_ended && slice_starts_with(text, "- locked <"))
        piece->stray_line = line;
    remember_line(reader, line, text);
}

/* Whole threads may be lost there, so what follows need not be of the thread in hand. */
static void note_zeros(struct reader *reader, int64_t line)
{
    struct piece *piece = &reader->piece;
    piece->current = NULL;
    if (!piece->zeroed_line && !piece->list_has_ended && is_in_whole_dump(reader))
        piece->zeroed_line = line;
}

static bool read_line(void *parser, const struct line *line)
{
    struct reader *reader = parser;
    struct piece *piece = &reader->piece;
    struct slice text = slice_trim(line->text);
    if (text.size == 0)
        return false;

    bool is_ours = read_opening(reader, text, line->number) ||
                   report_read_line(piece, text, line->number) ||
                   entry_read_line(piece, text, line->number) || read_list_end(piece, text) ||
                   heading_read_detail(piece, text);
    if (line->had_zeros)
        note_zeros(reader, line->number);
    if (!is_ours) {
        pass_foreign_line(reader, text, line->number);
        return false;
    }
    piece_keep_line(piece, line->number, text);
    piece->end_offset = line->offset + (int64_t)line->text.size;
    reader->foreign_count = 0;
    return true;
}

static void *begin(const struct text_origin *origin)
{
    struct reader *reader = memory_zeroed(1, sizeof(*reader));
    reader->origin = origin;
    reader->whole.arena = &reader->newer;
    reader->piece.arena = &reader->newer;
    return reader;
}

static struct error *end(void *parser, UNUSED const struct line *last)
{
    struct reader *reader = parser;
    end_piece(reader);
    deliver_whole(reader);

    struct error *error = reader->error;
    arena_release(&reader->older);
    free(reader);
    return error;
}

static bool is_header(struct slice text)
{
    struct header header;
    return header_parse(text, &header) &&
           (header.dialect != DIALECT_TO_FILE || header.java_state.size > 0);
}

static bool is_state(struct slice text)
{
    slice_take_word(&text);
    return is_java_state(slice_take_word(&text));
}

/* Before JDK 25, only the lack of "at" marks the files that jcmd writes. */
static bool is_unmarked_frame(struct slice line, size_t start)
{
    struct slice before = slice_first(line, start);
    return slice_drop_suffix(&before, "      ") && frame_is_java(slice_from(line, start));
}

static bool find_start(struct slice line, size_t *start)
{
    static const struct {
        const char *opening;
        bool (*confirms)(struct slice text);
    } starts[] = {
        {"Full thread dump ", heading_is_banner},
        {"Attaching to process ID ", heading_is_banner},
        {"Found one Java-level deadlock:", report_starts},
        {"java.lang.Thread.State: ", is_state},
        {"#", is_header},
        {"\"", is_header},
        {"Thread ", is_header},
        {"- waiting ", mention_starts_stack},
        {"- parking ", mention_starts_stack},
    };

    line = slice_trim_end(line);
    struct slice before;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (slice_split(line, starts[i].opening, &before, NULL) &&
            starts[i].confirms(slice_from(line, before.size))) {
            *start = before.size;
            return true;
        }
    }
    if (!slice_split(line, "java.base/", &before, NULL) || !is_unmarked_frame(line, before.size))
        return false;
    *start = before.size;
    return true;
}

static const char *const cues[] = {
    "Full",    "Attaching", "Java-level", "tid=",         "RUNNABLE",       "WAITING",
    "BLOCKED", "(state",    "<0x",        "  java.base/", "\xa0java.base/", NULL,
};

const struct text_format hotspot_format = {"hotspot", cues, find_start, begin, read_line, end};
