/* Writes the copy of versions 1 to 3. Each subfile gets its own index, as after a clean close. */
#include "parsers/bp/footer.h"
#include "parsers/bp/header.h"
#include "parsers/bp/index_writer.h"

static void put_signature(struct pen pen, const struct bp_output *output)
{
    if (output->signature.size > 0) {
        pen_bytes(pen, output->signature);
    } else if (output->version > 1) {
        /* The release is lost. */
        const char *text = output->dialect.is_adios2 ? SIGNATURE_PREFIX "2" : SIGNATURE_PREFIX "1";
        buffer_add(pen.buffer, text);
        buffer_add_repeated(pen.buffer, 0, FOOTER_SIGNATURE_SIZE - strlen(text));
    }
}

static void write_ending(struct index_writer *index, struct sink *sink, bool has_subfiles)
{
    const struct bp_output *output = index->recovery->output;
    const struct bp_dialect *dialect = &output->dialect;
    uint64_t places[SECTION_COUNT + 1];
    index_write(index, sink, places);

    CLEANUP(buffer_release) struct buffer footer = {0};
    struct pen pen = pen_for(index->recovery, &footer);
    put_signature(pen, output);
    for (enum index_section section = 0; section < SECTION_COUNT; section++)
        pen_number(pen, 8, places[section]);
    uint8_t big_endian = dialect->is_adios2 ? 1 : FOOTER_BIG_ENDIAN_IN_ADIOS1;
    uint8_t own_flags = dialect->is_adios2 ? 0 : FOOTER_HAS_TIMES;
    pen_number(pen, 1, dialect->is_big_endian ? big_endian : 0);
    pen_number(pen, 1, 0);
    pen_number(pen, 1, has_subfiles ? FOOTER_HAS_SUBFILES | FOOTER_HAS_TIMES : own_flags);
    pen_number(pen, 1, (uint64_t)output->version);
    sink_write(sink, buffer_slice(&footer));
}

static void add_carried_attributes(struct index_writer *index)
{
    VECTOR_FOR_EACH (step, index->recovery->steps)
        index_add_attributes(index, step);
}

static struct error *write_data_file(struct recovery *recovery, const struct kept_file *file)
{
    CLEANUP(index_writer_release) struct index_writer index = {recovery};
    struct sink sink;
    recovery_open(recovery, file->file, &sink);
    if (file->file->role == BP_TOP && !recovery->output->dialect.is_adios2)
        index_place(&index, &sink, file);
    VECTOR_FOR_EACH (part, file->parts) {
        if (!group_reread(recovery, &sink, *part))
            break;
        group_write(recovery, &sink, *part);
        index_add_part(&index, *part);
    }
    if (file->file->role == BP_TOP)
        add_carried_attributes(&index);
    write_ending(&index, &sink, false);
    return recovery_close(recovery, &sink);
}

static struct error *write_top_index(struct recovery *recovery)
{
    CLEANUP(index_writer_release) struct index_writer index = {recovery};
    struct sink sink;
    recovery_open(recovery, recovery->output->top, &sink);
    VECTOR_FOR_EACH (step, recovery->steps)
        index_add_step(&index, &sink, step);
    add_carried_attributes(&index);
    write_ending(&index, &sink, true);
    return recovery_close(recovery, &sink);
}

struct error *v3_write(struct recovery *recovery)
{
    VECTOR_FOR_EACH (file, recovery->files) {
        if ((*file)->parts.count > 0)
            TRY(write_data_file(recovery, *file));
    }
    return recovery->output->subfiles.count > 0 ? write_top_index(recovery) : NULL;
}
