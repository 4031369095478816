/* Copies a process group. Only a few numbers in it ever change, and no payload does. */
#include <errno.h>
#include <inttypes.h>

#include "parsers/bp/index_writer.h"

bool group_reread(struct recovery *recovery, struct sink *sink, const struct kept_part *kept)
{
    struct bp_output *output = recovery->output;
    const struct bp_part *part = kept->part;
    if (sink->failure)
        return false;
    if (!part_read_blocks(output, NULL, part) || output->group->end != part->offset + part->size)
        sink->failure = ENODATA;
    return !sink->failure;
}

/* ADIOS2 names the time by its number. The name keeps its length, so that no record moves. */
static void rename_time(struct buffer *head, size_t offset, size_t size, uint32_t time)
{
    CLEANUP(buffer_release) struct buffer name = {0};
    buffer_add_format(&name, "%0*" PRIu32, (int)size, time);
    if (name.size == size)
        memcpy(head->data + offset, name.data, size);
}

/* Returns how far into the input that got. */
static uint64_t write_head(const struct recovery *recovery, struct sink *sink,
                           const struct kept_part *kept)
{
    const struct bp_dialect *dialect = &recovery->output->dialect;
    const struct group *group = recovery->output->group;
    uint64_t length = group_proper_length(group, dialect);
    if (group->time == kept->step->time && group->declared_size == length)
        return group->offset;

    const char *start = kept->part->file->bytes.data + group->offset;
    size_t name_offset = (size_t)(group->time_name.data - start);
    CLEANUP(buffer_release) struct buffer head = {0};
    struct pen pen = pen_for(recovery, &head);
    pen_bytes(pen, (struct slice){start, name_offset + group->time_name.size});
    pen_number(pen, 4, kept->step->time);
    pen_patch(pen, dialect->has_tags ? TAG_SIZE : 0, 8, length);
    if (dialect->is_adios2)
        rename_time(&head, name_offset, group->time_name.size, kept->step->time);
    sink_write(sink, buffer_slice(&head));
    return group->offset + head.size;
}

void group_write(struct recovery *recovery, struct sink *sink, struct kept_part *kept)
{
    const struct bp_file *file = kept->part->file;
    const struct group *group = recovery->output->group;
    kept->offset = sink->size;
    uint64_t offset = write_head(recovery, sink, kept);

    VECTOR_FOR_EACH (record, group->records) {
        if (!record->has_wrong_length)
            continue;
        CLEANUP(buffer_release) struct buffer length = {0};
        pen_number(pen_for(recovery, &length), 8,
                   record->payload_offset + record->payload_size - record->offset);
        sink_copy(sink, file, offset, record->offset - offset);
        sink_write(sink, buffer_slice(&length));
        offset = record->offset + length.size;
    }
    sink_copy(sink, file, offset, group->end - offset);
}
