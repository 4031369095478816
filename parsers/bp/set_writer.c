/* The sets of a new index, with their items in the order that each library's own writer uses. */
#include "parsers/bp/index_writer.h"

struct set_pen {
    struct pen pen;
    size_t start;
    uint64_t item_count;
};

static inline struct set_pen begin_set(struct pen pen)
{
    buffer_extend(pen.buffer, SET_HEAD_SIZE);
    return (struct set_pen){pen, pen.buffer->size - SET_HEAD_SIZE};
}

static inline void end_set(const struct set_pen *set)
{
    pen_patch(set->pen, set->start, 1, set->item_count);
    pen_patch(set->pen, set->start + 1, 4, set->pen.buffer->size - set->start - SET_HEAD_SIZE);
}

static inline struct pen begin_item(struct set_pen *set, enum set_item id)
{
    set->item_count++;
    pen_number(set->pen, 1, id);
    return set->pen;
}

static inline void add_number(struct set_pen *set, enum set_item id, size_t size, uint64_t number)
{
    char *item = buffer_extend(set->pen.buffer, 1 + size);
    item[0] = (char)id;
    number_put(item + 1, size, set->pen.is_big_endian, number);
    set->item_count++;
}

/* Each of these leaves out what `known` has already. It may be NULL. */
static inline void add_offsets(struct set_pen *set, const struct set_address *address,
                               const struct set *known)
{
    if (!known || !known->record_offset)
        add_number(set, ITEM_RECORD_OFFSET, 8, address->record_offset);
    if (!known || !known->payload_offset)
        add_number(set, ITEM_PAYLOAD_OFFSET, 8, address->payload_offset);
}

static inline void add_origin(struct set_pen *set, const struct set_address *address,
                              const struct set *known)
{
    if (!known || !known->time)
        add_number(set, ITEM_TIME, 4, address->time);
    if (!known || !known->subfile)
        add_number(set, ITEM_SUBFILE, 4, address->subfile);
}

static inline struct pen begin_dimensions(struct set_pen *set, uint8_t count)
{
    add_number(set, ITEM_DIMENSIONS, 1, count);
    pen_number(set->pen, 2, (uint64_t)count * SET_DIMENSION_SIZE);
    return set->pen;
}

static void add_dimensions(struct set_pen *set, const struct bp_dimensions *dimensions)
{
    struct pen pen = begin_dimensions(set, dimensions->count);
    for (size_t i = 0; i < dimensions->count; i++) {
        pen_number(pen, 8, bp_dimension(dimensions, dimensions->counts, i));
        pen_number(pen, 8, bp_dimension(dimensions, dimensions->shape, i));
        pen_number(pen, 8, bp_dimension(dimensions, dimensions->start, i));
    }
}

static inline void add_value(struct set_pen *set, const struct bp_type *type, struct slice value)
{
    if (type->size == 0)
        pen_counted(begin_item(set, ITEM_VALUE), value);
    else
        pen_bytes(begin_item(set, ITEM_VALUE), value);
}

static inline bool is_value(const struct set *source)
{
    return source->type->size == 0 || source->summary.value.size > 0;
}

static void add_value_or_range(struct set_pen *set, const struct set *source)
{
    const struct bp_summary *summary = &source->summary;
    size_t size = source->type->size;
    if (is_value(source)) {
        add_value(set, source->type, summary->value);
    } else if (source->ranges.size > 0) {
        pen_bytes(begin_item(set, ITEM_RANGES), source->ranges);
    } else if (summary->minimum && summary->maximum) {
        pen_bytes(begin_item(set, ITEM_MINIMUM), (struct slice){summary->minimum, size});
        pen_bytes(begin_item(set, ITEM_MAXIMUM), (struct slice){summary->maximum, size});
    }
}

/* What we do not need to understand, such as statistics and compression, is copied as it is. */
static inline void copy_items(struct set_pen *set, const struct set *source,
                              const struct set_address *address)
{
    add_offsets(set, address, source);
    add_origin(set, address, source);

    struct slice items = slice_from(source->bytes, SET_HEAD_SIZE);
    size_t start = set->pen.buffer->size;
    pen_bytes(set->pen, items);
    set->item_count += (uint8_t)source->bytes.data[0];
    if (source->record_offset)
        pen_patch(set->pen, start + (size_t)(source->record_offset - items.data), 8,
                  address->record_offset);
    if (source->payload_offset)
        pen_patch(set->pen, start + (size_t)(source->payload_offset - items.data), 8,
                  address->payload_offset);
    if (source->time)
        pen_patch(set->pen, start + (size_t)(source->time - items.data), 4, address->time);
    if (source->subfile)
        pen_patch(set->pen, start + (size_t)(source->subfile - items.data), 4, address->subfile);
}

void set_write_block(struct pen pen, const struct bp_dialect *dialect, const struct record *record,
                     const struct set *correction, const struct set_address *address)
{
    struct set_pen set = begin_set(pen);
    const struct set *source = &record->set;
    if (correction || (!dialect->is_adios2 && !is_value(source))) {
        copy_items(&set, correction ? correction : source, address);
    } else if (!dialect->is_adios2) {
        add_offsets(&set, address, NULL);
        add_origin(&set, address, NULL);
        add_value(&set, source->type, source->summary.value);
    } else {
        add_origin(&set, address, NULL);
        if (dialect->has_tags)
            add_dimensions(&set, &source->summary.dimensions);
        add_value_or_range(&set, source);
        if (!dialect->has_tags)
            add_dimensions(&set, &source->summary.dimensions);
        add_offsets(&set, address, NULL);
    }
    end_set(&set);
}

uint64_t set_indexed_size(const struct set *source)
{
    static const uint64_t offset_item = 1 + 8;
    static const uint64_t origin_item = 1 + 4;

    if (is_value(source)) {
        struct slice value = slice_first(source->summary.value, UINT16_MAX);
        uint64_t value_item = value.size + (source->type->size == 0 ? 3 : 1);
        return SET_HEAD_SIZE + 2 * (offset_item + origin_item) + value_item;
    }
    return source->bytes.size +
           offset_item * (uint64_t)(!source->record_offset + !source->payload_offset) +
           origin_item * (uint64_t)(!source->time + !source->subfile);
}

static void add_attribute_value(struct set_pen *set, const struct bp_dialect *dialect,
                                const struct attribute_record *record, const struct bp_type *type)
{
    struct slice value = record->value;
    uint64_t count = type->class == BP_TEXTS ? record->count : 1;
    if (type->size > 0) {
        count = value.size / type->size;
        value.size = count * type->size;
    }
    if (dialect->is_adios2 || count != 1) {
        struct pen pen = begin_dimensions(set, 1);
        pen_number(pen, 8, count);
        buffer_add_repeated(pen.buffer, 0, SET_DIMENSION_SIZE - 8);
    }
    if (type->class != BP_TEXTS) {
        add_value(set, type, value);
        return;
    }

    struct pen pen = begin_item(set, ITEM_VALUE);
    struct cursor rest = {value, pen.is_big_endian};
    for (; count > 0; count--)
        pen_counted(pen, attribute_take_text(record, &rest));
}

void set_write_attribute(struct pen pen, const struct bp_dialect *dialect,
                         const struct attribute_record *record, const struct set_address *address)
{
    struct set_pen set = begin_set(pen);
    const struct bp_type *type = bp_type_numbered(record->label.type_code);
    add_offsets(&set, address, NULL);
    add_origin(&set, address, NULL);
    if (type)
        add_attribute_value(&set, dialect, record, type);
    else
        add_number(&set, ITEM_VARIABLE_ID, dialect->id_size, record->variable_id);
    end_set(&set);
}
