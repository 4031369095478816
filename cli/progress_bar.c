#include "cli/progress_bar.h"

#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"

enum {
    BAR_WIDTH = 24
};

static size_t shown_width;

/* Spaces wipe the line before, so that no terminal needs to know any escape. */
static void show_line(struct slice line)
{
    fprintf(stderr, "\r%-*.*s\r", (int)shown_width, SLICE_ARGS(line));
    shown_width = line.size;
}

void progress_bar_show(const char *activity, uint64_t done, uint64_t total)
{
    if (!isatty(STDERR_FILENO))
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

void progress_bar_clear(void)
{
    if (shown_width > 0)
        show_line(slice_of(""));
}
