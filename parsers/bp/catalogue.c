/* The variables and attributes that the records and indices of versions 1 to 4 name. */
#include <inttypes.h>

#include "base/hash.h"
#include "parsers/bp/group.h"

static uint64_t name_key(const struct label *label)
{
    return hash_slice(hash_slice(hash_slice(0, label->group), label->path), label->name);
}

uint64_t label_key(const struct label *label)
{
    return hash_number(name_key(label), label->type_code);
}

static const char *full_name(struct arena *arena, const struct label *label)
{
    struct slice path = label->path;
    bool needs_slash = path.size > 0 && path.data[path.size - 1] != '/';
    return arena_format(arena, "%.*s%s%.*s", SLICE_ARGS(path), needs_slash ? "/" : "",
                        SLICE_ARGS(label->name));
}

static inline bool is_same(struct slice a, struct slice b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

struct bp_variable *catalogue_variable(struct bp_output *output, const struct label *label,
                                       const struct bp_type *type, struct bp_variable *previous)
{
    /* Writers put their variables in the same order each time. */
    struct bp_variable *variable = previous ? previous->successor : NULL;
    if (variable && variable->type_code == label->type_code && variable->type == type &&
        is_same(variable->own_name, label->name) && is_same(variable->path, label->path))
        return variable;

    variable = output_variable(output, hash_slice(label_key(label), slice_of(type->name)));
    if (!variable->name) {
        variable->name = full_name(&output->arena, label);
        variable->type = type;
        variable->group = label->group;
        variable->own_name = label->name;
        variable->path = label->path;
        variable->id = label->id;
        variable->type_code = label->type_code;
        variable->is_column_major = output->is_column_major;
    }
    if (previous)
        previous->successor = variable;
    return variable;
}

static uint64_t place_key(const struct bp_file *file, uint64_t payload_offset)
{
    return hash_number(file->number, payload_offset);
}

const struct set *correction_find(const struct bp_output *output, const struct bp_file *file,
                                  const struct record *record, struct set *room)
{
    const char *bytes = output->corrections.count
                            ? map_get(&output->corrections, place_key(file, record->payload_offset))
                            : NULL;
    if (!bytes)
        return NULL;

    /* It is in the index of the whole output, or else in the subfile's own. */
    struct slice index = (output->metadata ? output->metadata : output->top)->bytes;
    if ((size_t)(bytes - index.data) >= index.size)
        index = file->bytes;
    struct cursor cursor =
        cursor_at(index, (size_t)(bytes - index.data), output->dialect.is_big_endian);
    set_begin(room, record->set.type);
    bool is_good = set_read(&cursor, &output->dialect, SET_IN_VARIABLE_INDEX, room);
    return is_good && room->type == record->set.type ? room : NULL;
}

void correction_add(struct bp_output *output, const struct bp_file *file, uint64_t payload_offset,
                    const struct set *set)
{
    uint64_t key = place_key(file, payload_offset);
    if (!map_get(&output->corrections, key))
        map_put(&output->corrections, &output->arena, key, (char *)set->bytes.data);
}

static bool has_dimensions_of_next(const struct group *group, const struct record *record)
{
    const struct bp_dimensions *own = &record->set.summary.dimensions;
    if (!own->shape || record == VECTOR_LAST(group->records) ||
        !is_same(record->label.name, record[1].label.name))
        return false;
    const struct bp_dimensions *next = &record[1].set.summary.dimensions;
    return next->count == own->count &&
           memcmp(own->counts, next->counts, (size_t)own->count * own->stride - 1) == 0;
}

void catalogue_blocks(struct bp_output *output, const struct bp_file *file)
{
    const struct group *group = output->group;
    struct bp_variable *variable = NULL;
    output->is_column_major = group->is_column_major;
    output->blocks.count = 0;
    VECTOR_RESERVE(&output->arena, output->blocks, group->records.count);
    VECTOR_FOR_EACH (record, group->records) {
        struct set room;
        const struct set *set = correction_find(output, file, record, &room);
        bool needs_index = !set && output->dialect.is_adios2 &&
                           (record->set.is_compressed ||
                            (output->dialect.has_tags && has_dimensions_of_next(group, record)));
        set = set ? set : &record->set;
        variable = catalogue_variable(output, &record->label, record->set.type, variable);
        output->blocks.items[output->blocks.count++] = (struct bp_block){
            variable,           set->summary, record->payload_offset, record->payload_size,
            set->is_compressed, needs_index};
    }
}

/* In a record, each string of an array ends in NUL. */
struct slice attribute_take_text(const struct attribute_record *record, struct cursor *rest)
{
    struct slice text = cursor_counted(rest, record->length_size);
    return slice_first(text, strnlen(text.data, text.size));
}

static const char *describe_value(struct bp_output *output, const struct attribute_record *record)
{
    const struct bp_type *type = bp_type_numbered(record->label.type_code);
    bool is_big_endian = output->dialect.is_big_endian;
    CLEANUP(buffer_release) struct buffer text = {0};
    if (!type) {
        buffer_add_format(&text, "the variable with id %" PRIu32, record->variable_id);
    } else if (type->class == BP_TEXT) {
        buffer_add_slice(&text, slice_first(record->value, MAX_ATTRIBUTE_TEXT));
    } else if (type->class == BP_TEXTS) {
        struct cursor rest = {record->value, is_big_endian};
        for (uint64_t i = 0; i < record->count && text.size < MAX_ATTRIBUTE_TEXT; i++) {
            buffer_add(&text, i > 0 ? ", " : "");
            buffer_add_slice(&text,
                             slice_first(attribute_take_text(record, &rest), MAX_ATTRIBUTE_TEXT));
        }
    } else {
        bp_add_numbers(&text, type, record->value, is_big_endian);
    }
    return attribute_text(output, &text);
}

void catalogue_attribute(struct bp_output *output, const struct attribute_record *record,
                         uint32_t time, bool is_from_index)
{
    uint64_t key = name_key(&record->label);
    const struct bp_attribute *latest = output_latest_attribute(output, key);
    if (latest && (is_from_index || (is_same(latest->record->value, record->value) &&
                                     latest->record->variable_id == record->variable_id)))
        return;

    struct attribute_record *copy = ARENA_NEW(&output->arena, struct attribute_record);
    *copy = *record;
    output_add_attribute(output, key,
                         (struct bp_attribute){full_name(&output->arena, &record->label),
                                               bp_type_numbered(record->label.type_code),
                                               describe_value(output, record), time, copy});
}
