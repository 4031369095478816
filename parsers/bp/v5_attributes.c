/* The attributes in version 5's FFS blocks. */
#include "base/hash.h"
#include "parsers/bp/v5.h"

enum {
    ARRAY_TYPE_SHIFT = 18
};

struct attribute_list {
    const struct ffs_structure *structure;
    uint64_t start;
    uint64_t count;
};

static struct attribute_list find_attributes(struct ffs_data *data, const struct ffs_format *format,
                                             const char *list_name, const char *count_name)
{
    const struct ffs_structure *top = format->structures.items;
    const struct ffs_field *list = ffs_field_named(top, list_name);
    const struct ffs_structure *structure = list ? ffs_structure_named(format, list->type) : NULL;
    uint64_t count = ffs_number(data, 0, ffs_field_named(top, count_name));
    if (!structure || structure->fields.count < 3 || count == 0)
        return (struct attribute_list){0};
    data->has_failed |= !ffs_array(data, 0, list, count, structure->size);
    return (struct attribute_list){structure, ffs_pointer(data, 0, list), count};
}

static void add_strings(struct buffer *text, struct ffs_data *data, uint64_t base,
                        const struct ffs_field *values, uint64_t count)
{
    static const struct ffs_field element;

    uint64_t start = ffs_array(data, base, values, count, data->pointer_size)
                         ? ffs_pointer(data, base, values)
                         : 0;
    for (uint64_t i = 0; start && i < count && text->size < MAX_ATTRIBUTE_TEXT; i++) {
        struct slice string = ffs_string(data, start + i * data->pointer_size, &element);
        buffer_add(text, i > 0 ? ", " : "");
        buffer_add_slice(text, slice_first(string, MAX_ATTRIBUTE_TEXT));
    }
}

static void keep(struct bp_output *output, struct slice name, const struct bp_type *type,
                 struct buffer *text, uint32_t time)
{
    name = slice_first(name, MAX_ATTRIBUTE_TEXT);
    const struct bp_attribute *latest = output_latest_attribute(output, hash_slice(0, name));
    if (latest && strncmp(latest->text, buffer_text(text), MAX_ATTRIBUTE_TEXT) == 0)
        return;
    output_add_attribute(output, hash_slice(0, name),
                         (struct bp_attribute){arena_copy(&output->arena, name), type,
                                               attribute_text(output, text), time});
}

/* Each is a name that starts with its type, a size or a count, and the values. */
static void decode_attribute(struct bp_output *output, struct ffs_data *data, uint64_t base,
                             const struct ffs_field *fields, uint32_t time)
{
    struct slice name = slice_first(ffs_string(data, base, &fields[0]), MAX_ATTRIBUTE_TEXT);
    uint64_t code = name.size > 1 ? (uint64_t)(name.data[0] - '0') : 0;
    const struct bp_type *type =
        bp_type_numbered_in_v5(code > ARRAY_TYPE_SHIFT ? code - ARRAY_TYPE_SHIFT : code);
    uint64_t count = ffs_number(data, base, &fields[1]);
    data->has_failed |= !type;
    if (data->has_failed)
        return;

    CLEANUP(buffer_release) struct buffer text = {0};
    const char *values = ffs_array(data, base, &fields[2], count, 1);
    if (type->class == BP_TEXT)
        add_strings(&text, data, base, &fields[2], count);
    else if (values)
        bp_add_numbers(&text, type, (struct slice){values, count}, data->is_big_endian);

    if (!data->has_failed)
        keep(output, slice_from(name, 1), type, &text, time);
}

/* ADIOS2 2.8 has a field for each: "BPg_SIZE_TYPE_NAME", or "BPG_NAME" after one for its length. */
static void decode_field(struct bp_output *output, struct ffs_data *data,
                         const struct ffs_field *field, const struct ffs_field *before,
                         uint32_t time)
{
    struct ffs_field element = *field;
    bool is_array = before && slice_split(field->type, "[", &element.type, NULL);
    struct slice name = field->name;
    if (!slice_take_prefix(&name, is_array ? "BPG_" : "BPg_"))
        return;
    for (int skipped = 0; !is_array && skipped < 2; skipped++)
        slice_take_until(&name, "_");

    const struct bp_type *type = v5_scalar_type(&element);
    uint64_t count = is_array ? ffs_number(data, 0, before) : 1;
    CLEANUP(buffer_release) struct buffer text = {0};
    if (type->class == BP_TEXT && is_array) {
        add_strings(&text, data, 0, field, count);
    } else if (type->class == BP_TEXT) {
        buffer_add_slice(&text, slice_first(ffs_string(data, 0, field), MAX_ATTRIBUTE_TEXT));
    } else if (type->size > 0) {
        struct slice values = slice_first(slice_from(data->bytes, field->offset), type->size);
        if (is_array)
            values =
                (struct slice){ffs_array(data, 0, field, count, type->size), count * type->size};
        if (values.data)
            bp_add_numbers(&text, type, values, data->is_big_endian);
    }
    if (!data->has_failed)
        keep(output, name, type, &text, time);
}

bool v5_decode_attributes(struct bp_output *output, struct slice block, uint32_t time)
{
    const struct ffs_format *format = v5_ffs_format_of(output, block);
    if (!format)
        return false;

    struct ffs_data data = ffs_open_block(format, block);
    const struct attribute_list lists[] = {
        find_attributes(&data, format, "PrimAttrs", "PrimAttrCount"),
        find_attributes(&data, format, "StrAttrs", "StrAttrCount"),
    };
    for (const struct attribute_list *list = lists; list < lists + COUNT_OF(lists); list++) {
        for (uint64_t i = 0; i < list->count && !data.has_failed; i++) {
            decode_attribute(output, &data, list->start + i * list->structure->size,
                             list->structure->fields.items, time);
        }
    }

    const struct ffs_field *before = NULL;
    VECTOR_FOR_EACH (field, format->structures.items->fields) {
        if (!data.has_failed)
            decode_field(output, &data, field, before, time);
        before = field;
    }
    return !data.has_failed;
}
