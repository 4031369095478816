/* The sources whose lines are mixed in one text, each with its own parsers. */
#pragma once

#include "parsers/text/format.h"
#include "parsers/text/prefix.h"

enum {
    MAX_TEXT_FORMATS = 8,
    MAX_PREFIX_SHAPES = 64,
};

struct stream {
    const struct prefix_shape *shape;
    uint64_t source;
    bool is_open;
    int64_t last_use; /* by the clock below */
    struct line last_line;
    size_t format; /* that was last started */
    void *parsers[MAX_TEXT_FORMATS];
};

struct streams {
    const struct text_format *const *formats;
    const struct text_origin *origin;
    struct arena arena;
    VECTOR(struct prefix_shape *) shapes; /* the longest first */
    struct map by_source;
    VECTOR(struct stream *) open;
    int64_t clock; /* lines passed */
    struct buffer repaired;
    struct error *error; /* the first that a parser gave */
};

/* Close them first. */
void streams_release(struct streams *streams);

/* NULL if there is no such shape yet; or, for the second, if there are too many. */
const struct prefix_shape *streams_find_shape(const struct streams *streams,
                                              const struct prefix_shape *shape);
const struct prefix_shape *streams_add_shape(struct streams *streams,
                                             const struct prefix_shape *shape);

/* The open stream that has the line's prefix, which is then taken off. */
struct stream *streams_find(const struct streams *streams, struct slice *line);
struct stream *streams_open(struct streams *streams, const struct prefix_shape *shape,
                            uint64_t source);

/* Turns to a format. True if it is the first time, so that its parser has just begun. */
bool streams_choose(struct streams *streams, struct stream *stream, size_t format);
/* Gives a line to the format that the stream is at. True if it was of that format. */
bool streams_offer(struct streams *streams, struct stream *stream, const struct line *line);

/* Counts a line, and closes the streams that have long had none. */
void streams_tick(struct streams *streams);
void streams_close(struct streams *streams);
