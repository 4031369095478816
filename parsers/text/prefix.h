/*
 * The prefixes that loggers put before lines. A shape is a prefix's run of words, numbers, times
 * and punctuation. Some of its fields name the line's source; the others may change at any line.
 */
#pragma once

#include "base/arena.h"
#include "base/map.h"

enum {
    MAX_PREFIX_FIELDS = 64
};

struct shape_field {
    char kind; /* the character itself, for punctuation */
    bool names_source;
    bool is_level; /* or a day: it may be any such word, but no other */
};

/* Zeroed, it is the empty prefix. */
struct prefix_shape {
    size_t count;
    struct shape_field fields[MAX_PREFIX_FIELDS];
};

/* False if it has too many fields to be a prefix. */
bool prefix_shape_of(struct slice prefix, struct prefix_shape *shape);
bool prefix_shapes_equal(const struct prefix_shape *a, const struct prefix_shape *b);

/* Takes the prefix off the line. `source` is equal for the lines of one source. */
bool prefix_take(const struct prefix_shape *shape, struct slice *line, uint64_t *source);

/* Learns which fields name a source, from a line of this shape and the lines after it. */
void prefix_learn(struct prefix_shape *shape, const struct slice *lines, size_t count);
