/* Writes the copy of version 4. md.0 and md.idx are made anew from the groups. */
#include "parsers/bp/header.h"
#include "parsers/bp/index_writer.h"
#include "parsers/bp/v4.h"

static void write_header(const struct recovery *recovery, struct sink *sink, const char *title)
{
    char header[HEADER_SIZE];
    header_compose(recovery->output, title, header);
    sink_write(sink, (struct slice){header, sizeof(header)});
}

static struct error *write_data_file(struct recovery *recovery, const struct kept_file *file)
{
    struct sink sink;
    recovery_open(recovery, file->file, &sink);
    write_header(recovery, &sink, "Data");
    VECTOR_FOR_EACH (part, file->parts) {
        if (!group_reread(recovery, &sink, *part))
            break;
        group_write(recovery, &sink, *part);
    }
    return recovery_close(recovery, &sink);
}

static void write_step(struct recovery *recovery, struct sink *metadata, struct pen records,
                       const struct kept_step *step)
{
    CLEANUP(index_writer_release) struct index_writer index = {recovery};
    uint64_t places[SECTION_COUNT + 1];
    index_add_step(&index, metadata, step);
    index_add_attributes(&index, step);
    index_write(&index, metadata, places);

    struct v4_record old = v4_read_record(recovery->output, step->step->time - 1);
    pen_number(records, 8, step->time);
    pen_number(records, 8, 0);
    for (size_t i = 0; i < COUNT_OF(places); i++)
        pen_number(records, 8, places[i]);
    pen_number(records, 8, old.is_valid && old.time == step->step->time ? old.clock : 0);
    pen_number(records, 8, 0);
}

struct error *v4_write(struct recovery *recovery)
{
    VECTOR_FOR_EACH (file, recovery->files)
        TRY(write_data_file(recovery, *file));

    CLEANUP(buffer_release) struct buffer records = {0};
    struct sink sink;
    recovery_open(recovery, recovery->output->metadata, &sink);
    write_header(recovery, &sink, "Metadata");
    VECTOR_FOR_EACH (step, recovery->steps)
        write_step(recovery, &sink, pen_for(recovery, &records), step);
    TRY(recovery_close(recovery, &sink));

    recovery_open(recovery, recovery->output->top, &sink);
    write_header(recovery, &sink, "Index Table");
    sink_write(&sink, buffer_slice(&records));
    return recovery_close(recovery, &sink);
}
