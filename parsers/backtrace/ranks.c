#include "parsers/backtrace/ranks.h"

#include "base/hash.h"

enum {
    /* How many processes are kept apart at a time. */
    MAX_TAGGED_RANKS = 1024,
    MAX_FORTRAN_RANKS = 256,
    /* Each run puts a module elsewhere, and seldom this near. */
    NEAR_DISTANCE = 256 << 20,
    /* gfortran may take long to find the names for its frames, while others go on writing. */
    MAX_LINES_BEFORE_FRAMES = 2000,
};

bool ranks_take_tag(struct slice *text, struct slice *tag, int64_t *pid)
{
    static const char *const handler_lines[] = {
        "*** Process received signal ***",
        "Signal: *",
        "Signal code: *",
        "Failing at address: *",
        "[*",
        "*** End of error message ***",
        NULL,
    };

    struct slice rest = *text;
    struct slice digits;
    if (!slice_starts_with(rest, "["))
        return false;
    *tag = slice_take_word(&rest);
    if (!slice_split(*tag, ":", NULL, &digits) || !slice_take_decimal(&digits, pid) ||
        !slice_equals(digits, "]") || !is_one_of(rest, handler_lines))
        return false;

    struct printed_frame frame;
    size_t start;
    if (rest.data[0] == '[' && !printed_frame_parse_glibc(rest, &frame, &start))
        return false;
    *text = rest;
    return true;
}

static void finish_reader(struct ranks *ranks, struct reader *reader)
{
    reader_finish(reader);
    ranks->error = error_prefer(ranks->error, reader->incidents.error);
    reader->incidents.error = NULL;
}

static void finish_all_but_untagged(struct ranks *ranks)
{
    VECTOR_FOR_EACH (reader, ranks->tagged)
        finish_reader(ranks, *reader);
    VECTOR_FOR_EACH (rank, ranks->fortran)
        finish_reader(ranks, &(*rank)->reader);
    arena_release(&ranks->arena);
    *ranks =
        (struct ranks){ranks->untagged, .line_count = ranks->line_count, .error = ranks->error};
}

static void start_reader(struct ranks *ranks, struct reader *reader)
{
    reader->incidents.origin = ranks->untagged.incidents.origin;
    reader_pass_words(&ranks->untagged, reader);
}

static struct reader *tagged_reader(struct ranks *ranks, struct slice tag, int64_t pid)
{
    uint64_t key = hash_slice(0, tag);
    struct reader *reader = map_get(&ranks->by_tag, key);
    if (reader)
        return reader;
    if (ranks->tagged.count == MAX_TAGGED_RANKS)
        finish_all_but_untagged(ranks);

    reader = ARENA_NEW(&ranks->arena, struct reader);
    reader->incidents.pid = known_integer(pid);
    map_put(&ranks->by_tag, &ranks->arena, key, reader);
    VECTOR_ADD(&ranks->arena, ranks->tagged, reader);
    start_reader(ranks, reader);
    return reader;
}

static bool starts_fortran_report(struct slice text)
{
    struct signal_line signal;
    return slice_starts_with(text, "Fortran runtime error: ") ||
           (slice_starts_with(text, "Program ") && signal_line_parse(text, &signal) &&
            signal.witness == WITNESS_HANDLER);
}

static struct fortran_rank *add_fortran_rank(struct ranks *ranks)
{
    if (ranks->fortran.count == MAX_FORTRAN_RANKS)
        finish_all_but_untagged(ranks);
    struct fortran_rank *rank = ARENA_NEW(&ranks->arena, struct fortran_rank);
    VECTOR_ADD(&ranks->arena, ranks->fortran, rank);
    start_reader(ranks, &rank->reader);
    return rank;
}

static bool are_near(uint64_t a, uint64_t b)
{
    return (a > b ? a - b : b - a) < NEAR_DISTANCE;
}

/* Nothing marks the end of a stack. One has ended if all the others have had time to write. */
static bool may_go_on(const struct ranks *ranks, const struct fortran_rank *rank)
{
    int64_t patience =
        rank->next_number == 0 ? MAX_LINES_BEFORE_FRAMES : 4 * (int64_t)ranks->fortran.count;
    return ranks->line_count - rank->last_use <= patience;
}

/* Of those whose next frame it can be, one with a frame near it, or else the first. */
static struct fortran_rank *fortran_rank_of(const struct ranks *ranks,
                                            const struct printed_frame *frame)
{
    uint64_t address = (uint64_t)frame->address.value;
    struct fortran_rank *first = NULL;
    VECTOR_FOR_EACH (each, ranks->fortran) {
        struct fortran_rank *rank = *each;
        if (rank->next_number != frame->number.value || !may_go_on(ranks, rank))
            continue;
        if (are_near(address, rank->first_address) || are_near(address, rank->last_address))
            return rank;
        first = first ? first : rank;
    }

    /* An inlined function has its caller's number, and at times a number is left out. */
    struct fortran_rank *last = ranks->last_fortran;
    if (!first && last && frame->number.value > 0 && frame->number.value >= last->next_number - 1)
        return last;
    return first;
}

static struct fortran_rank *fortran_rank_for(struct ranks *ranks, struct slice text)
{
    if (starts_fortran_report(text))
        return add_fortran_rank(ranks);
    if (ranks->fortran.count == 0)
        return NULL;
    if (slice_starts_with(text, "at "))
        return ranks->last_fortran;

    struct printed_frame frame;
    if (!slice_starts_with(text, "#") || !printed_frame_parse(text, &frame) ||
        frame.dialect != DIALECT_GFORTRAN)
        return NULL;
    struct fortran_rank *rank = fortran_rank_of(ranks, &frame);
    if (rank) {
        rank->last_address = (uint64_t)frame.address.value;
        if (rank->next_number == 0)
            rank->first_address = rank->last_address;
        rank->next_number = frame.number.value + 1;
    }
    return rank;
}

bool ranks_read(struct ranks *ranks, struct slice text, int64_t number)
{
    struct slice tag;
    int64_t pid;
    if (text.size == 0)
        return false;
    ranks->line_count++;
    if (ranks_take_tag(&text, &tag, &pid)) {
        struct reader *reader = tagged_reader(ranks, tag, pid);
        if (slice_starts_with(text, "*** End "))
            finish_reader(ranks, reader);
        else
            reader_read(reader, text, number);
        return true;
    }

    struct fortran_rank *rank = fortran_rank_for(ranks, text);
    ranks->last_fortran = rank;
    if (!rank)
        return reader_read(&ranks->untagged, text, number);
    rank->last_use = ranks->line_count;
    reader_read(&rank->reader, text, number);
    return true;
}

struct error *ranks_finish(struct ranks *ranks)
{
    finish_reader(ranks, &ranks->untagged);
    finish_all_but_untagged(ranks);
    return ranks->error;
}
