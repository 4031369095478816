/*
 * Version 4. Each data.N is a header and process groups. md.0 has an index for each step, and
 * md.idx a record that says where that index is. A step is written to them in that order.
 */
#include "parsers/bp/v4.h"

#include "parsers/bp/header.h"

enum {
    RECORD_SIZE = 64
};

static uint64_t record_offset(size_t number)
{
    return HEADER_SIZE + RECORD_SIZE * (uint64_t)number;
}

struct v4_record v4_read_record(const struct bp_output *output, size_t number)
{
    struct cursor cursor =
        cursor_at(output->top->bytes, record_offset(number), output->dialect.is_big_endian);
    struct v4_record record = {.time = cursor_number(&cursor, 8)};
    record.is_valid = record.time > 0 && record.time < UINT32_MAX && cursor_number(&cursor, 8) == 0;
    for (size_t i = 0; i <= SECTION_COUNT; i++) {
        record.places[i] = cursor_number(&cursor, 8);
        record.is_valid &= record.places[i] > (i > 0 ? record.places[i - 1] : HEADER_SIZE - 1);
    }
    record.clock = cursor_number(&cursor, 8);
    cursor_bytes(&cursor, 8);
    record.is_valid &= !cursor.has_failed;
    return record;
}

static void blame_record(struct bp_output *output, size_t number)
{
    const struct bp_file *file = output->top;
    uint64_t offset = record_offset(number);
    bool is_zeroed =
        zeros_around(file->bytes, offset + RECORD_SIZE / 2, offset, RECORD_SIZE / 2).known;
    output_add_fault(output, (struct bp_fault){is_zeroed ? BP_ZEROED : BP_GARBLED, BP_INDEX, file,
                                               offset, "the record of a step is wrong"});
}

static bool starts_index_of(const struct bp_output *output, const struct v4_record *record)
{
    struct cursor head =
        cursor_at(output->metadata->bytes, record->places[0] + 8, output->dialect.is_big_endian);
    return record->places[0] + 16 + cursor_number(&head, 8) == record->places[SECTION_VARIABLES] &&
           index_starts_at(&output->dialect, output->metadata->bytes, record->places[0]);
}

/* After a torn record, the library appends from step 1 again. */
static void check_time_order(struct bp_output *output, uint32_t time, uint32_t *latest_time)
{
    struct bp_step *step = map_get(&output->steps_by_time, time);
    if (time == 0 || !step)
        return;
    step->is_written_twice |= step->has_had_index && time != *latest_time;
    step->has_had_index = true;
    *latest_time = time;
}

/* Returns where the next step's index starts, or 0 if that is not known. */
static uint64_t check_step(struct bp_output *output, uint64_t offset, size_t number,
                           bool has_record, uint32_t *latest_time)
{
    const struct bp_file *file = output->metadata;
    struct v4_record record = v4_read_record(output, number);
    /* An append after a kill leaves what md.0 had of the unfinished step. */
    if (record.is_valid && record.places[0] > offset && number > 0 &&
        v4_read_record(output, number - 1).places[SECTION_COUNT] == offset &&
        starts_index_of(output, &record))
        offset = record.places[0];
    struct index index = {file, {offset}};
    bool is_placed = record.is_valid && record.places[0] == offset;
    if (is_placed && record.places[SECTION_COUNT] <= file->bytes.size)
        memcpy(index.expected, record.places, sizeof(index.expected));
    index_check(output, &index);

    if (index.fault.file) {
        index.fault.first_time = index.fault.last_time =
            is_placed ? (uint32_t)record.time : index.first_time;
        output_add_fault(output, index.fault);
    }
    if (!index_is_whole(&index))
        return is_placed ? record.places[SECTION_COUNT] : 0;

    if (!index.fault.file)
        check_time_order(output, index.first_time, latest_time);
    if (has_record && (!is_placed || memcmp(index.found, record.places, sizeof(index.found)) != 0))
        blame_record(output, number);
    if (has_record && index.found[SECTION_VARIABLES] > offset + 16)
        output_step(output, index.first_time)->is_visible = true;
    return index.found[SECTION_COUNT];
}

static void check_metadata(struct bp_output *output, size_t record_count)
{
    const struct bp_file *file = output->metadata;
    size_t fault_count = output->faults.count;
    size_t number = 0;
    uint32_t latest_time = 0;
    for (uint64_t offset = HEADER_SIZE; offset < file->bytes.size;) {
        uint64_t next = check_step(output, offset, number, number < record_count, &latest_time);
        number++;

        /* Where the end of a step's index is lost, a later record says where to go on. */
        while (next <= offset && number < record_count) {
            struct v4_record record = v4_read_record(output, number);
            if (record.is_valid && record.places[0] > offset)
                next = record.places[0];
            else
                number++;
        }
        offset = next > offset ? next : UINT64_MAX;
    }

    if (number < record_count && file->bytes.size > 0 && output->faults.count == fault_count) {
        output_add_fault(output, (struct bp_fault){BP_CUT, BP_INDEX, file, file->bytes.size,
                                                   "the file ends before steps that md.idx lists"});
    }
    /* Those steps were written, whether or not any of them is left. */
    for (; number < record_count; number++) {
        struct v4_record record = v4_read_record(output, number);
        if (record.is_valid)
            output_step(output, (uint32_t)record.time)->is_visible = true;
    }
}

/* A step in which nothing is put gets no record, and the library's own readers crash on that. */
static void check_numbering(struct bp_output *output, size_t record_count)
{
    uint64_t time = 0;
    for (size_t number = 0; number < record_count; number++) {
        uint64_t next = v4_read_record(output, number).time;
        if (number > 0 && next > time + 1) {
            output_add_fault(output,
                             (struct bp_fault){
                                 BP_GARBLED, BP_INDEX, output->top, record_offset(number),
                                 "a step's number is left out, as when no variable was put in it"});
            return;
        }
        time = next;
    }
}

void v4_read(struct bp_output *output)
{
    output->dialect = (struct bp_dialect){
        .id_size = 4, .is_adios2 = true, .has_tags = true, .has_exact_lengths = true};
    VECTOR_FOR_EACH (file, output->files)
        header_read(output, *file);
    VECTOR_FOR_EACH (file, output->files) {
        if ((*file)->role == BP_SUBFILE && (*file)->bytes.size > HEADER_SIZE)
            walk_file(output, *file, HEADER_SIZE, (*file)->bytes.size);
    }

    const struct bp_file *steps = output->top;
    uint64_t size = steps->bytes.size > HEADER_SIZE ? steps->bytes.size - HEADER_SIZE : 0;
    if (size % RECORD_SIZE != 0) {
        output_add_fault(output, (struct bp_fault){BP_CUT, BP_INDEX, steps, steps->bytes.size,
                                                   "the file ends inside the record of a step"});
    }
    check_metadata(output, size / RECORD_SIZE);

    const struct bp_file *metadata = output->metadata;
    if (metadata->is_missing || (metadata->bytes.size == 0 && size > 0))
        output_add_missing_file(output, metadata);
    if (output->faults.count > 0) {
        locate_missing_subfiles(output);
        return;
    }
    output->has_whole_index = size > 0 && !steps->bytes.data[header_active_flag(4)];
    check_numbering(output, size / RECORD_SIZE);
}
