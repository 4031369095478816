/*
 * Lines pass by until one is unmistakably of some format. What comes before its start is a prefix,
 * and the lines that have the same one are a stream, which goes to a parser of that format.
 */
#include "parsers/text/text.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/units.h"
#include "base/utf8.h"
#include "parsers/text/backlog.h"
#include "parsers/text/cues.h"
#include "parsers/text/streams.h"
#include "parsers/text/unwrap.h"

enum {
    LINES_TO_LEARN_FROM = 1000,
    MAX_BYTES_AHEAD = 1 << 20,
    MAX_FULL_LESSONS = 200,
    LINES_OF_SHORT_LESSON = 16,
    LINES_LOOKED_BACK = 256,
    LINES_GIVEN_BEFORE_START = 8,
    TAIL_HALF_SIZE = 8 << 20,
    MAX_TAIL_LINE_SIZE = 4096,
    MAX_BINARY_PREAMBLE_MIB = 64,
};

struct front_end {
    const struct text_options *options;
    const struct text_format *formats[MAX_TEXT_FORMATS + 1];
    struct text_origin origin;
    struct dump_sink sink;
    size_t dump_count;
    int64_t long_line; /* the first whose end was dropped, and may have held a dump; or 0 */

    struct line_reader reader;
    struct backlog ahead; /* lines that were read to learn a prefix */
    size_t ahead_position;
    struct buffer current; /* a copy of the line in hand, once reading has gone past it */
    bool is_plain;         /* the file starts with a bare javacore, which has not ended */
    bool has_folded_line;

    struct cues *cues;
    struct unwrapper unwrapper;
    struct streams streams;
    size_t lesson_count;
    struct backlog tail[2];  /* the latest lines that no parser used, older half first */
    struct backlog unfolded; /* the same of the lines that are folded into the one in hand */
};

static void front_end_release(struct front_end *front)
{
    streams_close(&front->streams);
    streams_release(&front->streams);
    line_reader_release(&front->reader);
    backlog_release(&front->ahead);
    buffer_release(&front->current);
    free(front->cues);
    unwrapper_release(&front->unwrapper);
    backlog_release(&front->tail[0]);
    backlog_release(&front->tail[1]);
    backlog_release(&front->unfolded);
}

PRINTF_LIKE(2, 3) static void explain(const struct front_end *front, const char *format, ...)
{
    if (!front->options->explain)
        return;
    CLEANUP(buffer_release) struct buffer remark = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_add_vformat(&remark, format, arguments);
    va_end(arguments);
    front->options->explain(front->options->context, front->origin.path, buffer_text(&remark));
}

static struct error *deliver(void *context, struct dump *dump)
{
    struct front_end *front = context;
    VECTOR_FOR_EACH (damage, dump->damage)
        damage->line = line_in_file(damage->line);
    front->dump_count++;
    return front->sink.accept(front->sink.context, dump);
}

static bool next_line(struct front_end *front, struct line *line)
{
    if (front->ahead.count == 0)
        return line_reader_next(&front->reader, line);
    if (backlog_next(&front->ahead, &front->ahead_position, line))
        return true;
    backlog_clear(&front->ahead);
    front->ahead_position = 0;
    return line_reader_next(&front->reader, line);
}

static void read_ahead(struct front_end *front, size_t count)
{
    struct backlog fresh = {0};
    struct line line;
    while (backlog_next(&front->ahead, &front->ahead_position, &line))
        backlog_add(&fresh, &line);
    while (fresh.count < count && fresh.bytes.size < MAX_BYTES_AHEAD &&
           line_reader_next(&front->reader, &line))
        backlog_add(&fresh, &line);
    backlog_release(&front->ahead);
    front->ahead = fresh;
    front->ahead_position = 0;
}

typedef VECTOR(struct slice) line_list;

static void add_lines(line_list *lines, struct arena *arena, struct slice text, size_t limit)
{
    while (text.size > 0 && lines->count < limit) {
        struct slice line = slice_take_until(&text, "\n");
        line.data = arena_copy(arena, line);
        VECTOR_ADD(arena, *lines, line);
    }
}

static bool is_shared(const struct prefix_shape *shape, line_list lines)
{
    uint64_t own = 0;
    for (size_t i = 0; i < lines.count; i++) {
        uint64_t source;
        if (!prefix_take(shape, &lines.items[i], &source))
            continue;
        if (i > 0 && source == own)
            return true;
        own = i == 0 ? source : own;
    }
    return false;
}

/* `text` is the rest of the line in hand. NULL if no other line has the prefix, as with prose. */
static const struct prefix_shape *learn_prefix(struct front_end *front, struct prefix_shape *shape,
                                               struct slice text)
{
    /* Text in which every line has a prefix of its own must not cost a full lesson for each. */
    bool is_full = front->lesson_count++ < MAX_FULL_LESSONS;
    size_t limit = is_full ? LINES_TO_LEARN_FROM : LINES_OF_SHORT_LESSON;

    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(unwrapper_release) struct unwrapper unwrapper = {0};
    line_list lines = {0};
    add_lines(&lines, &arena, text, limit);
    if (lines.count < limit)
        read_ahead(front, limit);
    struct line line;
    size_t position = front->ahead_position;
    while (lines.count < limit && backlog_next(&front->ahead, &position, &line))
        add_lines(&lines, &arena, unwrap(&unwrapper, line.text), limit);

    prefix_learn(shape, lines.items, lines.count);
    return is_shared(shape, lines) ? streams_add_shape(&front->streams, shape) : NULL;
}

static void keep_if_own(struct backlog *own, const struct stream *stream, struct line line)
{
    uint64_t source;
    if (own->count < LINES_GIVEN_BEFORE_START && prefix_take(stream->shape, &line.text, &source) &&
        source == stream->source && slice_trim(line.text).size > 0)
        backlog_add(own, &line);
}

/* They may hold a time, a signal or the last words of the process. */
static void give_lines_before(struct front_end *front, struct stream *stream)
{
    CLEANUP(unwrapper_release) struct unwrapper unwrapper = {0};
    CLEANUP(backlog_release) struct backlog own = {0};
    struct line line;
    int looked = 0;
    size_t position = front->unfolded.bytes.size;
    while (looked++ < LINES_LOOKED_BACK && backlog_previous(&front->unfolded, &position, &line))
        keep_if_own(&own, stream, line);

    position = front->tail[1].bytes.size;
    while (looked++ < LINES_LOOKED_BACK && own.count < LINES_GIVEN_BEFORE_START &&
           backlog_previous(&front->tail[1], &position, &line)) {
        line.text = slice_trim_end(unwrap(&unwrapper, line.text));
        while (slice_drop_suffix(&line.text, "\n"))
            continue;
        slice_split_last(line.text, "\n", NULL, &line.text);
        keep_if_own(&own, stream, line);
    }
    for (position = own.bytes.size; backlog_previous(&own, &position, &line);)
        streams_offer(&front->streams, stream, &line);
}

static bool find_start(const struct front_end *front, struct slice text, size_t *format,
                       size_t *start)
{
    for (unsigned found = cues_find(front->cues, text); found; found &= found - 1) {
        *format = (size_t)__builtin_ctz(found);
        if (front->formats[*format]->find_start(text, start))
            return true;
    }
    return false;
}

/* `whole` runs from the line's start to the end of the lines folded with it. */
static struct stream *stream_for(struct front_end *front, struct slice whole, size_t prefix_size,
                                 struct stream *fallback)
{
    struct streams *streams = &front->streams;
    struct prefix_shape shape;
    struct slice prefix = slice_first(whole, prefix_size);
    const struct prefix_shape *known = NULL;
    if (prefix_shape_of(prefix, &shape)) {
        known = streams_find_shape(streams, &shape);
        if (!known && shape.count > 0)
            known = learn_prefix(front, &shape, whole);
    }

    uint64_t source = 0;
    if (known && prefix_take(known, &prefix, &source))
        return streams_open(streams, known, source);
    if (fallback)
        return fallback;
    shape.count = 0;
    known = streams_find_shape(streams, &shape);
    return streams_open(streams, known ? known : streams_add_shape(streams, &shape), 0);
}

/* `line` is one of those in `whole`, the first. True if a parser used it. */
static bool route(struct front_end *front, struct line line, struct slice whole)
{
    struct streams *streams = &front->streams;
    struct slice text = line.text;
    struct stream *stream = streams_find(streams, &line.text);
    if (stream && streams_offer(streams, stream, &line))
        return true;

    size_t format, start;
    if (!find_start(front, line.text, &format, &start))
        return false;
    bool has_more_prefix = slice_trim(slice_first(line.text, start)).size > 0;
    if (stream && !has_more_prefix && stream->format == format)
        return false;

    size_t prefix_size = text.size - line.text.size + start;
    line.text = slice_from(text, prefix_size);
    if (!stream || has_more_prefix)
        stream = stream_for(front, whole, prefix_size, stream);
    if (streams_choose(streams, stream, format)) {
        struct slice prefix = slice_trim(slice_first(text, prefix_size));
        explain(front, "line %" PRId64 " is of the format %s%s%.*s%s", line_in_file(line.number),
                front->formats[format]->name, prefix.size ? ", behind '" : "", SLICE_ARGS(prefix),
                prefix.size ? "'" : "");
        give_lines_before(front, stream);
    }
    return streams_offer(streams, stream, &line);
}

static void keep_in_tail(struct front_end *front, struct line *line)
{
    if (front->tail[1].bytes.size >= TAIL_HALF_SIZE) {
        struct backlog oldest = front->tail[0];
        front->tail[0] = front->tail[1];
        front->tail[1] = oldest;
        backlog_clear(&front->tail[1]);
    }
    if (line->text.size > MAX_TAIL_LINE_SIZE)
        line->text.size = MAX_TAIL_LINE_SIZE;
    if (front->has_folded_line)
        line->number = line_folded(line->number, 0);
    backlog_add(&front->tail[1], line);
}

static void read_wrapped_line(struct front_end *front, struct line raw)
{
    /* Learning a prefix reads on, and the reader then reuses its memory. */
    buffer_truncate(&front->current, 0);
    buffer_add_slice(&front->current, raw.text);
    raw.text = buffer_slice(&front->current);

    struct slice rest = unwrap(&front->unwrapper, raw.text);
    while (slice_take_prefix(&rest, "\n") || slice_drop_suffix(&rest, "\n"))
        continue;
    front->has_folded_line |= slice_contains(rest, "\n");

    bool is_used = false;
    int64_t piece = 0;
    do {
        struct slice whole = rest;
        struct line line = raw;
        line.text = slice_take_until(&rest, "\n");
        if (front->has_folded_line)
            line.number = line_folded(raw.number, piece++);
        if (unwrap_is_scaffolding(&front->unwrapper, line.text))
            continue;
        if (route(front, line, whole))
            is_used = true;
        else if (rest.size > 0)
            backlog_add(&front->unfolded, &line);
    } while (rest.size > 0);
    backlog_clear(&front->unfolded);
    if (!is_used)
        keep_in_tail(front, &raw);
}

/* In a javacore as the JVM wrote it, what looks like markup is part of a name. */
static bool read_plain_line(struct front_end *front, const struct line *line)
{
    if (streams_offer(&front->streams, front->streams.open.items[0], line)) {
        front->is_plain =
            !slice_starts_with(line->text, "NULL") || !slice_contains(line->text, "END OF DUMP");
        return true;
    }
    front->is_plain = !cues_find(front->cues, line->text);
    return front->is_plain;
}

static void read_line(struct front_end *front, struct line *line)
{
    struct streams *streams = &front->streams;
    /* On any line, because files get concatenated. */
    slice_take_prefix(&line->text, UTF8_BYTE_ORDER_MARK);
    if (streams->open.count == 0 && !cues_find(front->cues, line->text)) {
        keep_in_tail(front, line);
        return;
    }

    streams_tick(streams);
    if (!front->is_plain || streams->open.count == 0 || !read_plain_line(front, line))
        read_wrapped_line(front, *line);
}

static struct error *give_tail(struct front_end *front, const struct text_format *format)
{
    size_t count_before = front->dump_count;
    void *parser = format->begin(&front->origin);
    struct line line = {slice_of("")};
    for (size_t half = 0; half < COUNT_OF(front->tail); half++) {
        for (size_t position = 0; backlog_next(&front->tail[half], &position, &line);) {
            line.number = line_in_file(line.number);
            line.text = slice_trim_end(unwrap_colours(&front->unwrapper, line.text));
            line.text = encoding_clean_line(NULL, line.text, &front->streams.repaired);
            format->read_line(parser, &line);
        }
    }
    struct error *error = format->end(parser, &line);
    if (front->dump_count > count_before)
        explain(front, "its lines have the times and counts of the format %s", format->name);
    return error;
}

static struct error *explain_nothing_found(const struct front_end *front)
{
    CLEANUP(buffer_release) struct buffer names = {0};
    for (size_t i = 0; front->formats[i]; i++)
        buffer_add_format(&names, "%s%s", i ? ", " : "", front->formats[i]->name);
    return error_unrecognised(
        "holds no evidence: %s text in the format%s %s",
        front->options->format ? "it has no"
                               : "it is no core dump, BP output, archive or saved case, and has no",
        front->formats[1] ? "s" : "", buffer_text(&names));
}

static struct error *explain_long_line(const struct front_end *front)
{
    CLEANUP(buffer_release) struct buffer size = {0};
    units_add_size(&size, (double)front->reader.max_line_size);
    return error_new("line %" PRId64 " is longer than the limit of %s, so the rest of it was not "
                     "read; --max-line raises it",
                     front->long_line, size.data);
}

static struct error *read_lines(struct front_end *front, bool is_binary)
{
    struct line line;
    while (!front->streams.error && next_line(front, &line)) {
        if (is_binary && line.offset > (int64_t)MAX_BINARY_PREAMBLE_MIB << 20 &&
            front->streams.shapes.count == 0)
            return error_unrecognised("is binary, and has no line of a dump in its first %d MiB",
                                      MAX_BINARY_PREAMBLE_MIB);
        /* A bare javacore lists this among its damage, and binary data has no lines to lose. */
        if (line.is_overlong && !front->is_plain && !is_binary && !front->long_line)
            front->long_line = line.number;
        if (!line.is_overlong || line.text.size > 0)
            read_line(front, &line);
    }
    streams_close(&front->streams);
    struct error *error = front->streams.error;
    front->streams.error = NULL;
    return error;
}

static void choose_formats(struct front_end *front)
{
    size_t count = 0;
    const char *only = front->options->format;
    for (size_t i = 0; text_formats[i] && count < MAX_TEXT_FORMATS; i++) {
        if (!only || strcmp(only, text_formats[i]->name) == 0)
            front->formats[count++] = text_formats[i];
    }
    front->cues = memory_zeroed(1, sizeof(*front->cues));
    cues_init(front->cues, front->formats);
}

struct error *text_read(struct source *source, const struct text_options *options,
                        struct dump_sink sink)
{
    /* Its tests hold dumps, but nobody means those for evidence. */
    if (slice_starts_with(source_head(source), "-- rule:"))
        return error_unrecognised("is a rule file: give it with --rules");

    CLEANUP(front_end_release) struct front_end front = {options, .sink = sink};
    line_reader_init(&front.reader, source, options->max_line_size);
    front.origin = (struct text_origin){
        source->path, {deliver, &front}, line_reader_has_offsets(&front.reader)};
    front.streams = (struct streams){front.formats, &front.origin};
    choose_formats(&front);

    const char *charset = front.reader.decoder.charset;
    struct slice head = source_head(source);
    if (charset)
        explain(&front, "its first bytes are those of %s text", charset);
    front.is_plain = slice_starts_with(head, "0SECTION  ") || slice_starts_with(head, "NULL  ");
    TRY(read_lines(&front, !charset && memchr(head.data, '\0', head.size)));

    for (size_t i = 0; front.formats[i]; i++) {
        if (!front.formats[i]->find_start)
            TRY(give_tail(&front, front.formats[i]));
    }
    struct error *read_error = front.reader.error;
    front.reader.error = NULL;
    TRY(read_error);
    struct error *error = front.dump_count ? NULL : explain_nothing_found(&front);
    if (!front.long_line)
        return error;
    if (!error)
        return explain_long_line(&front);
    return error_remark(
        error, "line %" PRId64 " is too long to be read whole, unless --max-line is raised",
        front.long_line);
}
