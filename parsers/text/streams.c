#include "parsers/text/streams.h"

#include "base/utf8.h"

enum {
    MAX_IDLE_LINES = 20000,
    LINES_BETWEEN_SWEEPS = 1024,
    MAX_OPEN_STREAMS = 2048,
};

void streams_release(struct streams *streams)
{
    arena_release(&streams->arena);
    buffer_release(&streams->repaired);
    error_free(streams->error);
}

const struct prefix_shape *streams_find_shape(const struct streams *streams,
                                              const struct prefix_shape *shape)
{
    VECTOR_FOR_EACH (known, streams->shapes) {
        if (prefix_shapes_equal(*known, shape))
            return *known;
    }
    return NULL;
}

const struct prefix_shape *streams_add_shape(struct streams *streams,
                                             const struct prefix_shape *shape)
{
    if (streams->shapes.count >= MAX_PREFIX_SHAPES && shape->count > 0)
        return NULL;
    struct prefix_shape *copy = ARENA_NEW(&streams->arena, struct prefix_shape);
    *copy = *shape;

    VECTOR_ADD(&streams->arena, streams->shapes, copy);
    struct prefix_shape **place = VECTOR_LAST(streams->shapes);
    for (; place > streams->shapes.items && place[-1]->count < copy->count; place--)
        place[0] = place[-1];
    *place = copy;
    return copy;
}

struct stream *streams_find(const struct streams *streams, struct slice *line)
{
    VECTOR_FOR_EACH (shape, streams->shapes) {
        struct slice rest = *line;
        uint64_t source;
        if (!prefix_take(*shape, &rest, &source))
            continue;
        struct stream *stream = map_get(&streams->by_source, source);
        if (stream && stream->is_open) {
            *line = rest;
            return stream;
        }
    }
    return NULL;
}

static void close_stream(struct streams *streams, struct stream *stream)
{
    for (size_t format = 0; streams->formats[format]; format++) {
        if (!stream->parsers[format])
            continue;
        struct error *error =
            streams->formats[format]->end(stream->parsers[format], &stream->last_line);
        streams->error = error_prefer(streams->error, error);
    }
    *stream = (struct stream){0};
}

static void close_unused_since(struct streams *streams, int64_t time)
{
    size_t kept = 0;
    VECTOR_FOR_EACH (stream, streams->open) {
        if ((*stream)->last_use < time)
            close_stream(streams, *stream);
        else
            streams->open.items[kept++] = *stream;
    }
    streams->open.count = kept;
}

struct stream *streams_open(struct streams *streams, const struct prefix_shape *shape,
                            uint64_t source)
{
    struct stream *stream = map_get(&streams->by_source, source);
    if (stream && stream->is_open)
        return stream;
    if (streams->open.count >= MAX_OPEN_STREAMS)
        close_unused_since(streams, streams->clock - MAX_OPEN_STREAMS / 2);

    if (!stream) {
        stream = ARENA_NEW(&streams->arena, struct stream);
        map_put(&streams->by_source, &streams->arena, source, stream);
    }
    *stream = (struct stream){shape, source, true, streams->clock};
    VECTOR_ADD(&streams->arena, streams->open, stream);
    return stream;
}

bool streams_choose(struct streams *streams, struct stream *stream, size_t format)
{
    stream->format = format;
    stream->last_use = streams->clock;
    if (stream->parsers[format])
        return false;
    stream->parsers[format] = streams->formats[format]->begin(streams->origin);
    return true;
}

/* As where a block of the file was lost. Programs print a stray NUL, but not so many. */
static bool has_zeros(struct slice text)
{
    static const char zeros[16];
    return text.size > 0 && memmem(text.data, text.size, zeros, sizeof(zeros));
}

bool streams_offer(struct streams *streams, struct stream *stream, const struct line *line)
{
    const struct text_format *format = streams->formats[stream->format];
    struct line clean;
    if (!format->takes_any_bytes) {
        clean = *line;
        clean.text = encoding_clean_line(NULL, slice_trim_end(line->text), &streams->repaired);
        clean.had_zeros = clean.text.data != line->text.data && has_zeros(line->text);
        line = &clean;
    }
    if (!format->read_line(stream->parsers[stream->format], line))
        return false;

    stream->last_use = streams->clock;
    stream->last_line = *line;
    stream->last_line.text = slice_of("");
    return true;
}

void streams_tick(struct streams *streams)
{
    if (++streams->clock % LINES_BETWEEN_SWEEPS == 0)
        close_unused_since(streams, streams->clock - MAX_IDLE_LINES);
}

void streams_close(struct streams *streams)
{
    close_unused_since(streams, INT64_MAX);
}
