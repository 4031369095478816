/*
 * Lines go to a reader for their process (ranks.c), which cuts them into pieces of one stack each
 * (reader.c). Pieces that belong together make an incident (incident.c), and that makes a dump.
 * A line that fits no form is passed over, and is not damage: pasted text has many.
 */
#include "parsers/backtrace/backtrace.h"

#include <stdlib.h>

#include "base/memory.h"
#include "parsers/backtrace/ranks.h"

enum {
    MAX_PREFIX_SIZE = 512,
    MAX_PREFIX_WORDS = 32,
};

/* As a row of `info threads` has, after its number. */
static bool has_target_id(struct slice text)
{
    while (text.size > 0 && (is_digit(text.data[0]) || text.data[0] == '.'))
        text = slice_from(text, 1);
    if (text.size == 0 || !is_blank(text.data[0]))
        return false;
    text = slice_trim(text);
    return slice_starts_with(text, "Thread ") || slice_starts_with(text, "LWP ") ||
           slice_starts_with(text, "process ");
}

/* A glance that spares most words of a log the parsers below. */
static bool may_be_unmistakable(struct slice text)
{
    switch (text.data[0]) {
    case '#':
    case '*':
        return true;
    case '[':
        return slice_contains(text, "]");
    case 'P':
        return slice_starts_with(text, "Program ");
    case 'S':
        return slice_starts_with(text, "Signal: ") || slice_starts_with(text, "Stack ");
    case 'T':
        return slice_starts_with(text, "Thread ") || slice_starts_with(text, "TID ");
    case 'f':
        return slice_starts_with(text, "frame #");
    case 't':
        return slice_starts_with(text, "thread #") || slice_starts_with(text, "terminate ");
    default:
        return is_digit(text.data[0]) && (slice_starts_with(text, "0x") || has_target_id(text));
    }
}

static bool is_unmistakable(struct slice text)
{
    struct printed_frame frame;
    struct thread_line thread;
    struct signal_line signal;
    struct slice tag;
    int64_t pid;
    if (ranks_take_tag(&text, &tag, &pid) && !slice_starts_with(text, "["))
        return true;
    if (thread_line_parse(text, &thread))
        return thread.native_id.known || thread.stop_reason.size > 0;
    if (signal_line_parse(text, &signal))
        return signal.witness >= WITNESS_HANDLER;
    if (slice_starts_with(text, "[New LWP ") || slice_starts_with(text, "terminate called after "))
        return true;

    /* A bare number before a frame is more likely a prefix than a number that has lost its #. */
    bool has_mark = text.data[0] == '#' || text.data[0] == '*' ||
                    slice_starts_with(text, "frame #") || slice_starts_with(text, "0x");
    return has_mark && printed_frame_parse(text, &frame) && !frame.is_doubtful &&
           frame.dialect != DIALECT_GLIBC;
}

/* Open MPI's tag is left on, for this parser to sort by. */
static size_t include_rank_tag(struct slice line, size_t start)
{
    struct slice before = slice_trim_end(slice_first(line, start));
    struct slice tag;
    int64_t pid;
    if (!slice_split_last(before, "[", &before, NULL))
        return start;
    struct slice rest = slice_from(line, before.size);
    return ranks_take_tag(&rest, &tag, &pid) ? before.size : start;
}

static bool find_start(struct slice line, size_t *start)
{
    struct printed_frame frame;
    line = slice_trim_end(line);
    if (printed_frame_parse_glibc(line, &frame, start)) {
        *start = include_rank_tag(line, *start);
        return !frame.is_doubtful;
    }

    size_t words = 0;
    for (size_t i = 0; i < line.size && i < MAX_PREFIX_SIZE && words < MAX_PREFIX_WORDS; i++) {
        bool starts_word = i == 0 || !is_name_character(line.data[i - 1]);
        if (!starts_word || !may_be_unmistakable(slice_from(line, i)))
            continue;
        words += i == 0 || is_blank(line.data[i - 1]);
        if (is_unmistakable(slice_from(line, i))) {
            *start = i;
            return true;
        }
    }
    return false;
}

static void *begin(const struct text_origin *origin)
{
    struct ranks *ranks = memory_zeroed(1, sizeof(*ranks));
    ranks->untagged.incidents.origin = origin;
    return ranks;
}

static bool read_line(void *ranks, const struct line *line)
{
    return ranks_read(ranks, slice_trim(line->text), line->number);
}

static struct error *end(void *ranks, UNUSED const struct line *last)
{
    struct error *error = ranks_finish(ranks);
    free(ranks);
    return error;
}

/* Nearly every frame has an address. */
static const char *const cues[] = {"0x??????", "[0x", "SIG", "LWP", "TID", NULL};

const struct text_format backtrace_format = {"backtrace", cues, find_start, begin, read_line, end};
