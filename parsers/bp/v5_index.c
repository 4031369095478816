/* md.idx of version 5: records of a kind, a length and 8-byte numbers. */
#include "parsers/bp/header.h"
#include "parsers/bp/v5.h"

static const uint64_t max_offset = (uint64_t)1 << 56;

struct reader {
    struct bp_output *output;
    v5_step_list *steps;
    const struct v5_writers *writers;
    uint64_t offset; /* of the current record */
    uint64_t metadata_end;
    bool has_lost_track;
};

static bool read_writers(struct reader *reader, struct cursor *body)
{
    struct arena *arena = &reader->output->arena;
    uint64_t count = cursor_number(body, 8);
    struct v5_writers writers = {(uint32_t)count};
    writers.aggregator_count = cursor_number(body, 8);
    writers.subfile_count = cursor_number(body, 8);
    if (count == 0 || count != body->rest.size / 8 || count > UINT32_MAX ||
        writers.subfile_count == 0 || writers.subfile_count > count)
        return false;

    struct cursor check = *body;
    for (uint64_t i = 0; i < count; i++) {
        if (cursor_number(&check, 8) >= writers.subfile_count)
            return false;
    }
    writers.subfiles = arena_allocate(arena, count, sizeof(uint32_t));
    for (uint64_t i = 0; i < count; i++)
        writers.subfiles[i] = (uint32_t)cursor_number(body, 8);

    struct v5_writers *copy = ARENA_NEW(arena, struct v5_writers);
    *copy = writers;
    reader->writers = copy;
    return true;
}

/* Whether md.0 has only the start of a step between the last one and a whole one at `next`. */
static bool is_leftover(const struct reader *reader, uint64_t next)
{
    const struct bp_output *output = reader->output;
    struct cursor head =
        cursor_at(output->metadata->bytes, reader->metadata_end, output->dialect.is_big_endian);
    return cursor_number(&head, 8) + 8 > next - reader->metadata_end &&
           v5_count_writers(output, next, reader->writers->count) == reader->writers->count;
}

static bool read_step(struct reader *reader, struct cursor *body)
{
    struct v5_step step = {.writers = reader->writers, .record = reader->offset};
    step.offset = cursor_number(body, 8);
    step.size = cursor_number(body, 8);
    step.flush_count = cursor_number(body, 8);
    size_t count = body->rest.size / 8;

    /* An append after a kill goes on after what md.0 had of the unfinished step. */
    bool may_skip = reader->has_lost_track || (step.writers && step.offset > reader->metadata_end &&
                                               is_leftover(reader, step.offset));
    bool follows =
        may_skip ? step.offset >= reader->metadata_end : step.offset == reader->metadata_end;
    if (!step.writers || !follows || step.offset > max_offset || step.size > max_offset ||
        step.size < 8 + 16 * (uint64_t)step.writers->count || step.flush_count > count ||
        count != step.writers->count * (2 * step.flush_count + 1))
        return false;

    /* Where the two disagree about its size, md.0 is believed if its own sizes add up. */
    struct slice metadata = reader->output->metadata->bytes;
    struct cursor head = cursor_at(metadata, step.offset, body->is_big_endian);
    uint64_t size = cursor_number(&head, 8);
    if (size + 8 != step.size && v5_count_writers(reader->output, step.offset, step.writers->count))
        return false;

    struct cursor check = *body;
    for (size_t i = 0; i < count; i++) {
        if (cursor_number(&check, 8) > max_offset)
            return false;
    }
    step.positions = arena_allocate(&reader->output->arena, count, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++)
        step.positions[i] = cursor_number(body, 8);
    VECTOR_ADD(&reader->output->arena, *reader->steps, step);
    reader->metadata_end = step.offset + step.size;
    reader->has_lost_track = false;
    return true;
}

static bool read_record(struct reader *reader, struct cursor *cursor)
{
    uint64_t kind = cursor_number(cursor, 1);
    if (kind != WRITERS_RECORD && kind != STEP_RECORD)
        return false;
    struct cursor body = {cursor_bytes(cursor, cursor_number(cursor, 8)), cursor->is_big_endian};
    if (body.rest.size % 8 != 0 || body.rest.size / 8 <= LEADING_NUMBERS)
        return false;
    return kind == WRITERS_RECORD ? read_writers(reader, &body) : read_step(reader, &body);
}

static void add_fault(struct bp_output *output, uint64_t offset, bool has_run_out)
{
    const struct bp_file *file = output->top;
    struct bp_fault fault = {BP_GARBLED, BP_INDEX,  file, offset, "the record of a step is wrong",
                             0,          UINT32_MAX};
    if (zeros_around(file->bytes, offset, offset, MIN_ZEROED_BYTES).known) {
        fault.damage = BP_ZEROED;
    } else if (has_run_out) {
        fault.damage = BP_CUT;
        fault.offset = file->bytes.size;
        fault.detail = "the file ends inside the record of a step";
    }
    output_add_fault(output, fault);
}

void v5_read_index(struct bp_output *output, v5_step_list *steps)
{
    struct reader reader = {output, steps};
    struct slice bytes = output->top->bytes;
    for (uint64_t offset = HEADER_SIZE; offset < bytes.size;) {
        struct cursor cursor = cursor_at(bytes, offset, output->dialect.is_big_endian);
        reader.offset = offset;
        if (read_record(&reader, &cursor)) {
            offset = bytes.size - cursor.rest.size;
            continue;
        }
        if (!reader.has_lost_track)
            add_fault(output, offset, cursor.has_failed);
        reader.has_lost_track = true;
        offset++;
    }
}
