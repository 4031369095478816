#include "parsers/bp/index_writer.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    MAX_HELD_SIZE = 16 << 20,
    GROUP_LIST_HEAD_SIZE = 16,
    GROUP_ENTRY_SIZE = 23, /* without its two names */
};

struct extent {
    uint64_t offset;
    uint64_t size;
};

struct index_entry {
    struct label label;
    uint64_t set_count;
    uint64_t place; /* of its sets in the target, or 0 */
    uint64_t spilled_size;
    VECTOR(struct extent) spilled; /* in the scratch file */
    struct buffer held;            /* the sets after those */
};

void index_writer_release(struct index_writer *writer)
{
    for (enum index_section section = 0; section < SECTION_COUNT; section++) {
        VECTOR_FOR_EACH (entry, writer->lists[section].entries)
            buffer_release(&(*entry)->held);
    }
    arena_release(&writer->arena);
    UNUSED int failure = sink_close(&writer->scratch);
}

static inline struct index_entry *entry_for(struct index_writer *writer, enum index_section section,
                                            uint64_t key, const struct label *label)
{
    struct index_list *list = &writer->lists[section];
    struct index_entry *entry = map_get(&list->by_key, key);
    if (!entry) {
        entry = ARENA_NEW(&writer->arena, struct index_entry);
        entry->label = *label;
        map_put(&list->by_key, &writer->arena, key, entry);
        VECTOR_ADD(&writer->arena, list->entries, entry);
    }
    return entry;
}

static void spill_entry(struct index_writer *writer, struct index_entry *entry)
{
    size_t size = entry->held.size;
    if (entry->place) {
        sink_write_ahead(writer->target, entry->place + entry->spilled_size,
                         buffer_slice(&entry->held));
    } else if (size > 0) {
        VECTOR_ADD(&writer->arena, entry->spilled, (struct extent){writer->scratch.size, size});
        sink_write(&writer->scratch, buffer_slice(&entry->held));
    }
    entry->spilled_size += size;

    /* Variables that are no longer written must not keep their room. */
    if (size < entry->held.capacity / 4)
        buffer_release(&entry->held);
    buffer_truncate(&entry->held, 0);
}

static void spill(struct index_writer *writer)
{
    if (!writer->scratch.progress)
        recovery_open_scratch(writer->recovery, &writer->scratch);
    for (enum index_section section = 0; section < SECTION_COUNT; section++) {
        VECTOR_FOR_EACH (entry, writer->lists[section].entries)
            spill_entry(writer, *entry);
    }
    writer->held_size = 0;
}

static void add_group(struct index_writer *writer, const struct kept_part *kept)
{
    const struct bp_output *output = writer->recovery->output;
    const struct group *group = output->group;
    struct index_entry *entry = entry_for(writer, SECTION_GROUPS, 0, &(struct label){0});
    struct pen pen = pen_for(writer->recovery, &entry->held);
    size_t start = entry->held.size;
    char number[sizeof("4294967295")];
    if (output->dialect.is_adios2)
        snprintf(number, sizeof(number), "%" PRIu32, kept->step->time);

    pen_number(pen, 2, 0);
    pen_counted(pen, group->name);
    pen_number(pen, 1, group->is_column_major ? 'y' : 'n');
    pen_number(pen, 4, kept->part->rank);
    pen_counted(pen, output->dialect.is_adios2 ? slice_of(number) : group->time_name);
    pen_number(pen, 4, kept->step->time);
    pen_number(pen, 8, kept->offset);
    pen_patch(pen, start, 2, entry->held.size - start - 2);
    entry->set_count++;
    writer->held_size += entry->held.size - start;
}

static struct set_address address_of(const struct kept_part *kept)
{
    const struct bp_file *file = kept->part->file;
    return (struct set_address){kept->offset, kept->offset,
                                file->role == BP_TOP ? OWN_FILE : file->number, kept->step->time};
}

/* ADIOS 1 lists an attribute each time that it is written, with no time. ADIOS2 lists it once. */
static void add_attribute(struct index_writer *writer, const struct attribute_record *record,
                          struct set_address address, bool only_if_new)
{
    const struct bp_dialect *dialect = &writer->recovery->output->dialect;
    struct index_entry *entry =
        entry_for(writer, SECTION_ATTRIBUTES, label_key(&record->label), &record->label);
    if (entry->set_count > 0 && (only_if_new || dialect->is_adios2))
        return;

    size_t start = entry->held.size;
    address.time = dialect->is_adios2 ? address.time : 0;
    set_write_attribute(pen_for(writer->recovery, &entry->held), dialect, record, &address);
    entry->set_count++;
    writer->held_size += entry->held.size - start;
}

void index_add_part(struct index_writer *writer, const struct kept_part *kept)
{
    const struct bp_output *output = writer->recovery->output;
    const struct group *group = output->group;
    const struct bp_file *file = kept->part->file;
    uint64_t shift = kept->offset - kept->part->offset;
    struct set_address address = address_of(kept);
    struct set room;
    add_group(writer, kept);

    for (size_t i = 0; i < output->blocks.count; i++) {
        const struct record *record = &group->records.items[i];
        struct index_entry *entry = entry_for(
            writer, SECTION_VARIABLES, output->blocks.items[i].variable->key, &record->label);
        size_t start = entry->held.size;
        address.record_offset = record->offset + shift;
        address.payload_offset = record->payload_offset + shift;
        set_write_block(pen_for(writer->recovery, &entry->held), &output->dialect, record,
                        correction_find(output, file, record, &room), &address);
        entry->set_count++;
        writer->held_size += entry->held.size - start;
    }
    VECTOR_FOR_EACH (record, group->attributes) {
        address.record_offset = record->offset + shift;
        address.payload_offset = record->payload_offset + shift;
        add_attribute(writer, record, address, false);
    }
    if (writer->held_size > MAX_HELD_SIZE)
        spill(writer);
}

void index_add_step(struct index_writer *writer, struct sink *sink, const struct kept_step *step)
{
    VECTOR_FOR_EACH (kept, step->parts) {
        if (!progress_add(&writer->recovery->progress, kept->part->size) ||
            !group_reread(writer->recovery, sink, kept))
            return;
        index_add_part(writer, kept);
    }
}

/* Readers take an attribute's value from the index, so it needs no record to point at. */
void index_add_attributes(struct index_writer *writer, const struct kept_step *step)
{
    for (size_t i = step->attributes.count; i-- > 0;)
        add_attribute(writer, step->attributes.items[i]->record, address_of(step->parts.items),
                      true);
}

static uint64_t size_of_sets(const struct index_entry *entry)
{
    return entry->spilled_size + entry->held.size;
}

static void write_sets(struct index_writer *writer, struct sink *sink,
                       const struct index_entry *entry)
{
    if (entry->place && entry->place != sink->size && !sink->failure)
        sink->failure = ENODATA;
    if (entry->place)
        sink_skip(sink, entry->spilled_size);
    VECTOR_FOR_EACH (extent, entry->spilled)
        sink_copy_back(sink, &writer->scratch, extent->offset, extent->size);
    sink_write(sink, buffer_slice(&entry->held));
}

static void put_label(struct pen pen, const struct bp_dialect *dialect, enum index_section section,
                      const struct index_entry *entry)
{
    const struct label *label = &entry->label;
    pen_number(pen, dialect->id_size, label->id);
    pen_counted(pen, label->group);
    pen_counted(pen, label->name);
    /* In place of a path, version 4 has the order of the dimensions. */
    if (dialect->has_tags && section == SECTION_VARIABLES)
        pen_bytes(pen, (struct slice){label->path.data, 2});
    else
        pen_counted(pen, slice_first(label->path, dialect->has_tags ? 0 : SIZE_MAX));
    pen_number(pen, 1, label->type_code);
    pen_number(pen, 8, entry->set_count);
}

void index_tally(struct bp_output *output, int sign)
{
    const struct group *group = output->group;
    uint64_t factor = (uint64_t)sign;
    output->group_list_size +=
        factor * (GROUP_ENTRY_SIZE + group->name.size + group->time_name.size);
    for (size_t i = 0; i < output->blocks.count; i++)
        output->blocks.items[i].variable->indexed_size +=
            factor * set_indexed_size(&group->records.items[i].set);
}

void index_place(struct index_writer *writer, struct sink *target, const struct kept_file *file)
{
    struct bp_output *output = writer->recovery->output;
    uint64_t place = GROUP_LIST_HEAD_SIZE;
    VECTOR_FOR_EACH (part, file->file->parts) {
        if (part->is_kept)
            place += part->size;
        else if (part_read_blocks(output, NULL, part))
            index_tally(output, -1);
    }
    writer->target = target;
    entry_for(writer, SECTION_GROUPS, 0, &(struct label){0})->place = place;
    place += output->group_list_size + output->dialect.id_size + 8;

    VECTOR_FOR_EACH (item, output->variables) {
        const struct bp_variable *variable = *item;
        if (variable->indexed_size == 0)
            continue;
        struct label label = {variable->id, variable->group, variable->own_name, variable->path,
                              variable->type_code};
        struct index_entry *entry = entry_for(writer, SECTION_VARIABLES, variable->key, &label);
        CLEANUP(buffer_release) struct buffer head = {0};
        put_label(pen_for(writer->recovery, &head), &output->dialect, SECTION_VARIABLES, entry);
        entry->place = place + 4 + head.size;
        place = entry->place + variable->indexed_size;
    }
}

/* ADIOS 1 leaves the entries' own length fields out of a section's length. */
static void write_groups(struct index_writer *writer, struct sink *sink)
{
    const struct index_entry *entry = entry_for(writer, SECTION_GROUPS, 0, &(struct label){0});
    uint64_t uncounted = writer->recovery->output->dialect.is_adios2 ? 0 : 2 * entry->set_count;
    CLEANUP(buffer_release) struct buffer head = {0};
    struct pen pen = pen_for(writer->recovery, &head);
    pen_number(pen, 8, entry->set_count);
    pen_number(pen, 8, size_of_sets(entry) - uncounted);
    sink_write(sink, buffer_slice(&head));
    write_sets(writer, sink, entry);
}

static void write_entries(struct index_writer *writer, struct sink *sink,
                          enum index_section section)
{
    const struct bp_dialect *dialect = &writer->recovery->output->dialect;
    const struct index_list *list = &writer->lists[section];
    CLEANUP(buffer_release) struct buffer head = {0};
    struct pen pen = pen_for(writer->recovery, &head);
    uint64_t length = 0;
    VECTOR_FOR_EACH (entry, list->entries) {
        buffer_truncate(&head, 0);
        put_label(pen, dialect, section, *entry);
        uint64_t size = head.size + size_of_sets(*entry);
        length += size + (dialect->is_adios2 ? 4 : 0);
        if (size > UINT32_MAX || list->entries.count >> 8 * dialect->id_size)
            sink->failure = EOVERFLOW;
    }

    buffer_truncate(&head, 0);
    pen_number(pen, dialect->id_size, list->entries.count);
    pen_number(pen, 8, length);
    sink_write(sink, buffer_slice(&head));
    VECTOR_FOR_EACH (entry, list->entries) {
        buffer_truncate(&head, 0);
        pen_number(pen, 4, 0);
        put_label(pen, dialect, section, *entry);
        pen_patch(pen, 0, 4, head.size - 4 + size_of_sets(*entry));
        sink_write(sink, buffer_slice(&head));
        write_sets(writer, sink, *entry);
    }
}

void index_write(struct index_writer *writer, struct sink *sink, uint64_t places[SECTION_COUNT + 1])
{
    for (enum index_section section = 0; section < SECTION_COUNT; section++) {
        places[section] = sink->size;
        if (section == SECTION_GROUPS)
            write_groups(writer, sink);
        else
            write_entries(writer, sink, section);
    }
    places[SECTION_COUNT] = sink->size;
}
