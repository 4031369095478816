/* The last lines of a log, in bounded memory. A zeroed window is empty. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"

struct window_line {
    int64_t number;
    size_t size;
};

struct window {
    struct arena arena;
    struct buffer text; /* the lines, one after another */
    VECTOR(struct window_line) lines;
    bool has_forgotten;
};

void window_release(struct window *window);

/* Leaves out a blank line, shortens a long one, and forgets the oldest when it is full. */
void window_add(struct window *window, int64_t number, struct slice text);
