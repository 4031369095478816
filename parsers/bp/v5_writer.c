/*
 * Writes the copy of version 5. The writers' blocks of FFS are copied as they are. Their offsets
 * count through a writer's flushes as if those were joined, so the copy joins them.
 */
#include "parsers/bp/header.h"
#include "parsers/bp/recovery.h"
#include "parsers/bp/v5.h"

/* The padding after the last payload of a file need not have been written. */
static void copy_stretch(struct sink *sink, const struct bp_file *file, uint64_t offset,
                         uint64_t size)
{
    uint64_t present = slice_first(slice_from(file->bytes, offset), size).size;
    uint64_t absent = size - present;
    sink_copy(sink, file, offset, present);
    sink_pad(sink, sink->size + (absent < STRIPE_UNIT ? absent : STRIPE_UNIT));
}

static void write_part(struct sink *sink, struct kept_part *kept)
{
    const struct v5_step *step = kept->step->step->v5;
    const struct bp_part *part = kept->part;
    const uint64_t *positions = v5_positions(step, part->rank);
    uint64_t rest = step->data_sizes[part->rank];
    kept->offset = sink->size;
    for (uint64_t i = 0; i <= step->flush_count; i++, positions += 2) {
        uint64_t size = i < step->flush_count && positions[1] < rest ? positions[1] : rest;
        copy_stretch(sink, part->file, positions[0], size);
        rest -= size;
    }
}

static struct error *write_data_file(struct recovery *recovery, const struct kept_file *file)
{
    struct sink sink;
    recovery_open(recovery, file->file, &sink);
    uint32_t time = 0;
    VECTOR_FOR_EACH (part, file->parts) {
        if ((*part)->step->time != time)
            sink_pad(&sink, round_up_to_stripe(sink.size));
        time = (*part)->step->time;
        write_part(&sink, *part);
    }
    return recovery_close(recovery, &sink);
}

static struct error *write_formats(struct recovery *recovery)
{
    struct sink sink;
    recovery_open(recovery, recovery->output->formats, &sink);
    VECTOR_FOR_EACH (record, recovery->output->v5->format_records)
        sink_write(&sink, *record);
    return recovery_close(recovery, &sink);
}

static void write_metadata(const struct recovery *recovery, struct sink *sink,
                           const struct kept_step *step)
{
    size_t count = step->parts.count;
    CLEANUP(buffer_release) struct buffer head = {0};
    struct pen pen = pen_for(recovery, &head);
    uint64_t size = 16 * count;
    pen_number(pen, 8, 0);
    for (size_t i = 0; i < 2 * count; i++) {
        uint64_t block_size =
            i < count ? step->parts.items[i].part->size : step->attribute_blocks[i - count].size;
        pen_number(pen, 8, block_size);
        size += block_size;
    }
    pen_patch(pen, 0, 8, size);

    sink_write(sink, buffer_slice(&head));
    VECTOR_FOR_EACH (kept, step->parts)
        sink_copy(sink, recovery->output->metadata, kept->part->offset, kept->part->size);
    for (size_t rank = 0; rank < count; rank++)
        sink_write(sink, step->attribute_blocks[rank]);
}

static void begin_record(struct pen pen, char kind, uint32_t writer_count)
{
    pen_number(pen, 1, (uint8_t)kind);
    pen_number(pen, 8, 8 * (LEADING_NUMBERS + (uint64_t)writer_count));
}

static void put_writers(struct pen pen, const struct v5_writers *writers)
{
    begin_record(pen, WRITERS_RECORD, writers->count);
    pen_number(pen, 8, writers->count);
    pen_number(pen, 8, writers->aggregator_count);
    pen_number(pen, 8, writers->subfile_count);
    for (uint32_t rank = 0; rank < writers->count; rank++)
        pen_number(pen, 8, writers->subfiles[rank]);
}

static void put_step(struct pen pen, const struct kept_step *step, uint64_t offset, uint64_t size)
{
    begin_record(pen, STEP_RECORD, (uint32_t)step->parts.count);
    pen_number(pen, 8, offset);
    pen_number(pen, 8, size);
    pen_number(pen, 8, 0);
    VECTOR_FOR_EACH (kept, step->parts)
        pen_number(pen, 8, kept->offset);
}

struct error *v5_write(struct recovery *recovery)
{
    VECTOR_FOR_EACH (file, recovery->files)
        TRY(write_data_file(recovery, *file));
    TRY(write_formats(recovery));

    CLEANUP(buffer_release) struct buffer index = {0};
    header_compose(recovery->output, "Index Table", buffer_extend(&index, HEADER_SIZE));
    const struct v5_writers *writers = NULL;
    struct sink sink;
    recovery_open(recovery, recovery->output->metadata, &sink);
    VECTOR_FOR_EACH (step, recovery->steps) {
        if (step->step->v5->writers != writers)
            put_writers(pen_for(recovery, &index), step->step->v5->writers);
        writers = step->step->v5->writers;
        uint64_t offset = sink.size;
        write_metadata(recovery, &sink, step);
        put_step(pen_for(recovery, &index), step, offset, sink.size - offset);
    }
    TRY(recovery_close(recovery, &sink));

    recovery_open(recovery, recovery->output->top, &sink);
    sink_write(&sink, buffer_slice(&index));
    return recovery_close(recovery, &sink);
}
