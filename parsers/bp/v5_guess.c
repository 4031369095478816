/*
 * Only md.idx says where version 5's payloads are. For a step that it lacks, we lay them out as a
 * writer with default settings does, and believe that only if the stored ranges agree.
 */
#include "parsers/bp/v5.h"

/* The step starts with its size and two for each writer, and then comes the id of a format. */
uint32_t v5_count_writers(const struct bp_output *output, uint64_t offset, uint32_t limit)
{
    struct slice bytes = output->metadata->bytes;
    struct cursor cursor = cursor_at(bytes, offset, output->dialect.is_big_endian);
    uint64_t size = cursor_number(&cursor, 8);
    if (size > cursor.rest.size)
        return 0;

    uint64_t used = 0;
    for (uint32_t count = 1; used < size && count - 1 < limit; count++) {
        uint64_t first = cursor_number(&cursor, 8);
        uint64_t second = cursor_number(&cursor, 8);
        if (first > size || second > size || cursor.has_failed)
            return 0;
        used += 16 + first + second;
        if (used == size && v5_format_of(output, cursor.rest))
            return count;
    }
    return 0;
}

const struct v5_writers *v5_guess_writers(struct bp_output *output, uint64_t offset,
                                          const struct v5_writers *earlier)
{
    uint32_t count = v5_count_writers(output, offset, UINT32_MAX - 1);
    if (count == 0 || (earlier && earlier->count == count))
        return count ? earlier : NULL;

    /* Consecutive ranks share a file, and the first files have one more if they do not divide. */
    locate_missing_subfiles(output);
    uint32_t files = output->subfiles.count < count ? (uint32_t)output->subfiles.count : count;
    struct v5_writers *writers = ARENA_NEW(&output->arena, struct v5_writers);
    *writers = (struct v5_writers){count, files, files,
                                   arena_allocate(&output->arena, count, sizeof(uint32_t))};
    for (uint32_t file = 0, rank = 0; file < files; file++) {
        for (uint32_t left = count / files + (file < count % files); left > 0; left--)
            writers->subfiles[rank++] = file;
    }
    return writers;
}

static void lay_out(struct bp_step *step, bool aligns_each_writer)
{
    struct v5_step *v5 = step->v5;
    for (uint32_t rank = 0; rank < step->parts.count; rank++) {
        const struct bp_file *file = step->parts.items[rank]->file;
        bool is_first = rank == 0 || step->parts.items[rank - 1]->file != file;
        uint64_t start = is_first ? file->described_end : v5_data_end(v5, rank - 1);
        v5->positions[rank] = is_first || aligns_each_writer ? round_up_to_stripe(start) : start;
    }
}

/* A flush would shift all that follows it, so the last block must agree. Zeros prove nothing. */
bool v5_is_confirmed(struct bp_output *output, const struct bp_step *step,
                     const struct bp_part *part)
{
    v5_read_blocks(output, step, part);
    const struct bp_block *last = NULL;
    const struct bp_block *last_agreeing = NULL;
    VECTOR_FOR_EACH (block, output->blocks) {
        struct payload_check check = payload_check(output, part->file, block);
        if (check.verdict == PAYLOAD_DISAGREES)
            return false;
        if (block->size > 0 && (!last || block->offset > last->offset))
            last = block;
        bool is_zeros =
            zeros_around(part->file->bytes, block->offset, block->offset, block->size).known;
        if (check.verdict == PAYLOAD_AGREES && !is_zeros &&
            (!last_agreeing || block->offset > last_agreeing->offset))
            last_agreeing = block;
    }
    return last == last_agreeing;
}

static bool try_layout(struct bp_output *output, struct bp_step *step, bool aligns_each_writer)
{
    lay_out(step, aligns_each_writer);
    VECTOR_FOR_EACH (part, step->parts) {
        if ((*part)->is_damaged || !v5_is_confirmed(output, step, *part))
            return false;
    }
    return true;
}

bool v5_guess_positions(struct bp_output *output, struct bp_step *step)
{
    /* The layout is chosen once, or damage could make a wrong one seem to fit. */
    struct v5_output *v5 = output->v5;
    if (!v5->is_layout_known)
        v5->aligns_each_writer = !try_layout(output, step, false) && try_layout(output, step, true);
    bool is_right = try_layout(output, step, v5->aligns_each_writer);
    v5->is_layout_known |= is_right;
    return is_right;
}
