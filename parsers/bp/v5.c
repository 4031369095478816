#include "parsers/bp/v5.h"

#include "parsers/bp/header.h"

enum {
    /* A good block can have runs of about half this. */
    MIN_ZEROED_METADATA = 96
};

static struct slice block_of(const struct bp_output *output, const struct bp_part *part)
{
    return slice_first(slice_from(output->metadata->bytes, part->offset), part->size);
}

uint64_t v5_data_end(const struct v5_step *step, uint32_t rank)
{
    const uint64_t *positions = v5_positions(step, rank);
    uint64_t rest = step->data_sizes[rank];
    for (uint64_t i = 0; i < step->flush_count; i++)
        rest -= positions[2 * i + 1] < rest ? positions[2 * i + 1] : rest;
    return positions[2 * step->flush_count] + rest;
}

static uint64_t place_in_file(const struct v5_step *step, uint32_t rank, uint64_t location)
{
    const uint64_t *positions = v5_positions(step, rank);
    for (uint64_t i = 0; i < step->flush_count && location >= positions[1]; i++, positions += 2)
        location -= positions[1];
    return positions[0] + location;
}

bool v5_read_blocks(struct bp_output *output, const struct bp_step *step,
                    const struct bp_part *part)
{
    uint64_t data_size;
    if (!v5_decode_variables(output, block_of(output, part), &data_size)) {
        output->blocks.count = 0;
        return false;
    }
    VECTOR_FOR_EACH (block, output->blocks) {
        if (block->summary.dimensions.count > 0)
            block->offset = place_in_file(step->v5, part->rank, block->offset);
    }
    return true;
}

static void blame_metadata(struct bp_output *output, struct bp_step *step, struct slice bytes,
                           const char *detail)
{
    const struct bp_file *file = output->metadata;
    uint64_t start = (uint64_t)(bytes.data - file->bytes.data);
    struct bp_fault fault = {BP_GARBLED, BP_INDEX, file, start, detail, step->time, step->time};
    for (uint64_t offset = start; offset < start + bytes.size; offset += 8) {
        struct integer zeros = zeros_around(file->bytes, offset, offset, MIN_ZEROED_METADATA);
        if (zeros.known) {
            fault.damage = BP_ZEROED;
            fault.offset = offset;
            break;
        }
    }
    if (!step->reason)
        output_add_fault(output, fault);
    step->reason = "its metadata is damaged";
}

static void blame_block(struct bp_output *output, struct bp_step *step, struct slice block)
{
    if (!v5_format_of(output, block) && output->v5->has_lost_formats)
        step->reason = "the formats of its metadata are lost";
    else
        blame_metadata(output, step, block, "a writer's metadata is unreadable");
}

static void note_cut_metadata(struct bp_output *output, struct bp_step *step, const char *detail)
{
    struct bp_file *file = output->metadata;
    if (!file->is_short && file->bytes.size > 0) {
        output_add_fault(output, (struct bp_fault){BP_CUT, BP_INDEX, file, file->bytes.size, detail,
                                                   step->time, UINT32_MAX});
    }
    file->is_short = true;
    step->reason = "its metadata is missing, and the data does not describe itself";
}

/* Makes a part of each writer's block. False if the sizes at the start of the step are wrong. */
static bool split_metadata(struct bp_output *output, struct bp_step *step)
{
    struct v5_step *v5 = step->v5;
    struct slice bytes = slice_first(slice_from(output->metadata->bytes, v5->offset), v5->size);
    uint32_t count = v5->writers->count;
    struct cursor sizes = {bytes, output->dialect.is_big_endian};
    struct cursor blocks = cursor_at(bytes, 8 + 16 * (uint64_t)count, false);
    bool has_right_size = cursor_number(&sizes, 8) + 8 == v5->size;

    struct bp_part *parts = arena_allocate(&output->arena, count, sizeof(*parts));
    v5->attribute_blocks = arena_allocate(&output->arena, count, sizeof(struct slice));
    for (uint32_t rank = 0; rank < count; rank++) {
        struct slice block = cursor_bytes(&blocks, cursor_number(&sizes, 8));
        parts[rank] = (struct bp_part){output_subfile(output, v5->writers->subfiles[rank]),
                                       (uint64_t)(block.data - output->metadata->bytes.data),
                                       block.size,
                                       step->time,
                                       rank,
                                       .has_rank = true};
    }
    for (uint32_t rank = 0; rank < count; rank++)
        v5->attribute_blocks[rank] = cursor_bytes(&blocks, cursor_number(&sizes, 8));

    if (!has_right_size || blocks.has_failed || blocks.rest.size >= 8) {
        v5->attribute_blocks = NULL;
        blame_metadata(output, step, slice_first(bytes, 8 + 16 * (uint64_t)count),
                       "the sizes of a step's metadata do not add up");
        return false;
    }
    for (uint32_t rank = 0; rank < count; rank++)
        VECTOR_ADD(&output->arena, step->parts, &parts[rank]);
    return true;
}

static void decode_metadata(struct bp_output *output, struct bp_step *step)
{
    struct v5_step *v5 = step->v5;
    VECTOR_FOR_EACH (item, step->parts) {
        struct bp_part *part = *item;
        struct slice block = block_of(output, part);
        part->is_damaged = !v5_decode_variables(output, block, &v5->data_sizes[part->rank]);
        if (part->is_damaged) {
            v5->data_sizes[part->rank] = 0;
            blame_block(output, step, block);
        }
    }
    for (uint32_t rank = 0; rank < v5->writers->count; rank++) {
        struct slice *block = &v5->attribute_blocks[rank];
        if (block->size > 0 && !v5_decode_attributes(output, *block, step->time)) {
            blame_block(output, step, *block);
            block->size = 0;
        }
    }
}

static void check_extent(struct bp_output *output, struct bp_step *step, struct bp_part *part)
{
    struct bp_file *file = part->file;
    uint64_t end = 0;
    VECTOR_FOR_EACH (block, output->blocks) {
        if (block->size > 0 && block->offset + block->size > end)
            end = block->offset + block->size;
    }
    if (end <= file->bytes.size)
        return;

    part->is_damaged = true;
    step->reason = step->reason ? step->reason : "some writers' data is missing";
    if (!file->is_short && !file->is_missing) {
        output_add_fault(output,
                         (struct bp_fault){BP_CUT, BP_DATA, file, file->bytes.size,
                                           "the file ends before data that the metadata lists",
                                           step->time, UINT32_MAX});
    }
    file->is_short = true;
}

static void read_data(struct bp_output *output, struct bp_step *step)
{
    bool is_placed = !step->v5->is_guessed || v5_guess_positions(output, step);
    if (!is_placed && !step->reason)
        step->reason = "md.idx lacks it, and no guess at the place of its data could be confirmed";

    VECTOR_FOR_EACH (item, step->parts) {
        struct bp_part *part = *item;
        if (!v5_read_blocks(output, step, part))
            continue;
        if (is_placed)
            check_extent(output, step, part);
        part->is_damaged |= !is_placed;
        VECTOR_FOR_EACH (block, output->blocks)
            output_count_block(output, part->is_damaged ? NULL : part, block);
    }
    VECTOR_FOR_EACH (part, step->parts) {
        struct bp_file *file = (*part)->file;
        uint64_t end = v5_data_end(step->v5, (*part)->rank);
        if (end > file->described_end &&
            (end <= round_up_to_stripe(file->bytes.size) || step->v5->is_guessed))
            file->described_end = end;
    }
}

static struct bp_step *add_step(struct bp_output *output, const struct v5_writers *writers)
{
    struct bp_step *step = output_step(output, (uint32_t)output->steps.count + 1);
    step->expected_parts = writers ? writers->count : 0;
    return step;
}

static void read_step(struct bp_output *output, struct v5_step *v5)
{
    struct bp_step *step = add_step(output, v5->writers);
    step->v5 = v5;
    step->is_visible = !v5->is_guessed;
    if (v5->offset + v5->size > output->metadata->bytes.size) {
        note_cut_metadata(output, step, "the file ends before metadata that md.idx lists");
        return;
    }

    v5->data_sizes = arena_allocate(&output->arena, v5->writers->count, sizeof(uint64_t));
    if (split_metadata(output, step)) {
        decode_metadata(output, step);
        read_data(output, step);
    }
}

/* Reads the steps of md.0 from `offset` up to `limit`. Returns how far it got. */
static uint64_t read_unlisted_steps(struct bp_output *output, uint64_t offset, uint64_t limit,
                                    const struct v5_writers **writers)
{
    while (offset < limit) {
        const struct v5_writers *found = v5_guess_writers(output, offset, *writers);
        uint64_t size = found ? number_at(output->metadata->bytes.data + offset, 8,
                                          output->dialect.is_big_endian)
                              : 0;
        if (!found || size + 8 > limit - offset)
            break;
        struct v5_step *v5 = ARENA_NEW(&output->arena, struct v5_step);
        *v5 = (struct v5_step){offset, size + 8, found, .is_guessed = true};
        v5->positions = arena_allocate(&output->arena, found->count, sizeof(uint64_t));
        read_step(output, v5);
        offset += v5->size;
        *writers = found;
    }
    return offset;
}

static void read_broken_tail(struct bp_output *output, uint64_t offset,
                             const struct v5_writers *writers)
{
    struct slice rest = slice_from(output->metadata->bytes, offset);
    struct cursor cursor = {rest, output->dialect.is_big_endian};
    struct bp_step *step = add_step(output, writers);
    if (cursor_number(&cursor, 8) > cursor.rest.size || cursor.has_failed)
        note_cut_metadata(output, step, "the file ends inside the metadata of a step");
    else if (output->v5->has_lost_formats)
        step->reason = "the formats of its metadata are lost";
    else
        blame_metadata(output, step, slice_first(rest, MIN_ZEROED_METADATA),
                       "no step's metadata starts here");
}

/* Data comes first, so a kill leaves some that nothing describes. Less than last time is torn. */
static void look_at_data_tails(struct bp_output *output, const struct v5_writers *writers)
{
    const struct bp_step *last = output->steps.count ? *VECTOR_LAST(output->steps) : NULL;
    if (!output->active.file || !last || last->reason)
        return;

    struct bp_step *step = NULL;
    VECTOR_FOR_EACH (part, last->parts) {
        struct bp_file *file = (*part)->file;
        uint64_t start = round_up_to_stripe(file->described_end);
        if (file->bytes.size <= start || file->is_short)
            continue;
        step = step ? step : add_step(output, writers);
        step->reason = "its metadata was never written, and the data does not describe itself";
        file->is_short = true;
        if (file->bytes.size - start <
            file->described_end - v5_positions(last->v5, (*part)->rank)[0]) {
            output_add_fault(
                output,
                (struct bp_fault){BP_CUT, BP_DATA, file, file->bytes.size,
                                  "the file ends with less of a step than the one before had",
                                  step->time, step->time});
        }
    }
}

void v5_read(struct bp_output *output)
{
    output->v5 = ARENA_NEW(&output->arena, struct v5_output);
    output->dialect.is_adios2 = true;
    if (header_read(output, output->top))
        output->is_column_major = output->top->bytes.data[HEADER_COLUMN_MAJOR] == 'y';
    v5_read_formats(output);

    v5_step_list listed = {0};
    v5_read_index(output, &listed);
    const struct bp_file *metadata = output->metadata;
    if (metadata->is_missing || (metadata->bytes.size == 0 && listed.count > 0))
        output_add_missing_file(output, metadata);
    if (output->formats->is_missing ||
        (output->formats->bytes.size == 0 && metadata->bytes.size > 0)) {
        output_add_missing_file(output, output->formats);
        output->v5->has_lost_formats = true;
    }

    const struct v5_writers *writers = NULL;
    uint64_t offset = 0;
    VECTOR_FOR_EACH (step, listed) {
        writers = writers ? writers : step->writers;
        offset = read_unlisted_steps(output, offset, step->offset, &writers);
        if (offset < step->offset) {
            struct slice rest = slice_from(slice_first(metadata->bytes, step->offset), offset);
            blame_metadata(output, add_step(output, writers), rest,
                           "no whole step's metadata is here");
        }
        read_step(output, step);
        writers = step->writers;
        offset = step->offset + step->size;
    }
    offset = read_unlisted_steps(output, offset, metadata->bytes.size, &writers);
    if (offset < metadata->bytes.size)
        read_broken_tail(output, offset, writers);

    v5_check_overlaps(output);
    header_find_activity(output);
    look_at_data_tails(output, writers);
    output_sort_steps(output);
}
