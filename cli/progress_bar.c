#include "cli/progress_bar.h"

#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"

enum {
    BAR_WIDTH = 24
};

static const double first_delay = 0.25;
static const double redraw_delay = 0.05;

static size_t shown_width;
static double next_draw_time;

/* Spaces wipe the line before, so that no terminal needs to know any escape. */
static void show_line(struct slice line)
{
    fprintf(stderr, "\r%-*.*s\r", (int)shown_width, SLICE_ARGS(line));
    shown_width = line.size;
}

void progress_bar_show(const char *activity, uint64_t done, uint64_t total)
{
    /* A job in the background would draw over what its user is typing. */
    if (!isatty(STDERR_FILENO) || tcgetpgrp(STDERR_FILENO) != getpgrp())
        return;

    double share = done < total ? (double)done / (double)total : 1;
    size_t filled = (size_t)(share * BAR_WIDTH);
    CLEANUP(buffer_release) struct buffer line = {0};
    buffer_add(&line, activity);
    if (total > 0) {
        buffer_add_format(&line, " %3d%% [", (int)(100 * share));
        buffer_add_repeated(&line, '#', filled);
        buffer_add_repeated(&line, '.', BAR_WIDTH - filled);
        buffer_add_char(&line, ']');
    }
    show_line(buffer_slice(&line));
}

void progress_bar_start(void)
{
    next_draw_time = clock_seconds() + first_delay;
}

void progress_bar_count(const char *activity, uint64_t done, uint64_t total)
{
    double now = clock_seconds();
    if (now < next_draw_time)
        return;
    next_draw_time = now + redraw_delay;
    progress_bar_show(activity, done, total);
}

void progress_bar_clear(void)
{
    if (shown_width > 0)
        show_line(slice_of(""));
}
