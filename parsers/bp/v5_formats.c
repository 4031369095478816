/* What the fields of version 5's FFS blocks mean. Offsets and sizes all come from mmd.0. */
#include "base/hash.h"
#include "parsers/bp/v5.h"

enum {
    /* BitFieldCount, BitField and DataBlockSize. */
    LEADING_FIELDS = 3,
    REQUIRED_ARRAY_FIELDS = 7,
    MIN_ORPHAN_SIZE = 16,
    MAX_DATA_PADDING = 16,
    MAX_VARIABLE_NAME = 1024,
};

struct array_fields {
    const struct ffs_field *dimension_count, *block_count, *list_size;
    const struct ffs_field *shape, *counts, *start, *locations, *stored_sizes, *ranges;
    const struct ffs_field *compression;
};

struct member {
    const struct ffs_field *field;
    struct bp_variable *variable; /* NULL if it is of a kind that we do not know */
    uint64_t base;                /* of an array's fields */
    uint64_t element_size;
    bool is_array;
    bool is_global;
    struct array_fields array;
};

struct v5_format {
    struct ffs_format ffs;
    bool is_prepared;
    bool is_understood; /* we read all that its members point to */
    VECTOR(struct member) members;
};

static uint64_t id_key(struct slice block)
{
    return hash_slice(0, slice_first(block, FFS_ID_SIZE));
}

struct v5_format *v5_format_of(const struct bp_output *output, struct slice block)
{
    return map_get(&output->v5->formats, id_key(block));
}

const struct ffs_format *v5_ffs_format_of(const struct bp_output *output, struct slice block)
{
    const struct v5_format *format = v5_format_of(output, block);
    return format ? &format->ffs : NULL;
}

static bool read_format_record(struct bp_output *output, struct cursor *cursor)
{
    const char *start = cursor->rest.data;
    uint64_t id_size = cursor_number(cursor, 8);
    uint64_t size = cursor_number(cursor, 8);
    if (id_size != FFS_ID_SIZE)
        return false;
    struct slice id = cursor_bytes(cursor, id_size);
    struct slice description = cursor_bytes(cursor, size);
    struct ffs_format ffs = {0};
    if (cursor->has_failed || !ffs_read_format(&output->arena, id, description, &ffs))
        return false;

    if (!v5_format_of(output, id)) {
        struct v5_format *format = ARENA_NEW(&output->arena, struct v5_format);
        format->ffs = ffs;
        map_put(&output->v5->formats, &output->arena, id_key(id), format);
        VECTOR_ADD(&output->arena, output->v5->format_records,
                   (struct slice){start, (size_t)(cursor->rest.data - start)});
    }
    return true;
}

void v5_read_formats(struct bp_output *output)
{
    const struct bp_file *file = output->formats;
    struct slice bytes = file->bytes;
    if (output->signature.size == 0 && bytes.size >= 8)
        output->dialect.is_big_endian = number_at(bytes.data, 8, true) == FFS_ID_SIZE;

    for (uint64_t offset = 0; offset < bytes.size;) {
        struct cursor cursor = cursor_at(bytes, offset, output->dialect.is_big_endian);
        if (read_format_record(output, &cursor)) {
            offset = bytes.size - cursor.rest.size;
            continue;
        }

        struct bp_fault fault = {
            BP_GARBLED, BP_INDEX,  file, offset, "the description of a format is damaged",
            0,          UINT32_MAX};
        if (cursor.has_failed) {
            fault.damage = BP_CUT;
            fault.offset = bytes.size;
            fault.detail = "the file ends inside the description of a format";
        }
        if (!output->v5->has_lost_formats)
            output_add_fault(output, fault);
        output->v5->has_lost_formats = true;
        offset++;
    }
}

const struct bp_type *v5_scalar_type(const struct ffs_field *field)
{
    static const struct {
        const char *name;
        uint8_t first_code;
        uint8_t last_code;
    } kinds[] = {
        {"integer", 1, 4},    {"unsigned integer", 5, 8}, {"float", 9, 11},
        {"complex4", 12, 12}, {"complex8", 13, 13},       {"char", 15, 15},
    };

    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        for (uint8_t code = kinds[i].first_code; code <= kinds[i].last_code; code++) {
            const struct bp_type *type = bp_type_numbered_in_v5(code);
            if (type->size == field->size && slice_equals(field->type, kinds[i].name))
                return type;
        }
    }
    return bp_type_numbered_in_v5(slice_equals(field->type, "string") ? TYPE_STRING
                                                                      : TYPE_STRUCTURE);
}

static struct array_fields array_fields_of(const struct ffs_structure *structure)
{
    return (struct array_fields){
        ffs_field_named(structure, "Dims"),
        ffs_field_named(structure, "BlockCount"),
        ffs_field_named(structure, "DBCount"),
        ffs_field_named(structure, "Shape"),
        ffs_field_named(structure, "Count"),
        ffs_field_named(structure, "Offset"),
        ffs_field_named(structure, "DataBlockLocation"),
        ffs_field_named(structure, "DataBlockSize"),
        ffs_field_named(structure, "MinMax"),
        ffs_field_named(structure, "CompressionMethod"),
    };
}

static bool has_only_known_fields(const struct ffs_structure *structure,
                                  const struct array_fields *fields)
{
    size_t optional = (size_t)(fields->stored_sizes != NULL) + (fields->ranges != NULL) +
                      (fields->compression != NULL);
    return structure->fields.count == REQUIRED_ARRAY_FIELDS + optional;
}

/* ADIOS2 2.8 has an array's fields among the block's own, and its name in the fifth. */
static size_t find_flat_fields(const struct ffs_field *fields, size_t left,
                               struct array_fields *array)
{
    struct slice name = fields->name;
    if (left < REQUIRED_ARRAY_FIELDS || slice_starts_with(name, "BPg") ||
        slice_starts_with(name, "BPl") || !slice_equals(fields->type, "integer") ||
        !slice_drop_suffix(&name, "_Dims"))
        return 0;

    *array = (struct array_fields){&fields[0], &fields[1], &fields[2], &fields[3],
                                   &fields[4], &fields[5], &fields[6]};
    size_t count = REQUIRED_ARRAY_FIELDS;
    for (; count < left && fields[count].name.size > name.size &&
           memcmp(fields[count].name.data, name.data, name.size + 1) == 0;
         count++) {
        struct slice role = slice_from(fields[count].name, name.size);
        if (slice_equals(role, "_DataLengths"))
            array->stored_sizes = &fields[count];
        else if (slice_equals(role, "_MinMax"))
            array->ranges = &fields[count];
        else
            break;
    }
    return count;
}

/* From "SIZE_TYPE_NAME", of which the name is left. NULL if it is not of that form. */
static const struct bp_type *take_element_type(struct slice *name, uint64_t *element_size)
{
    int64_t size, code;
    if (!slice_take_decimal(name, &size) || !slice_take_prefix(name, "_") ||
        !slice_take_decimal(name, &code))
        return NULL;
    /* Options can follow the type, and the id of a structure's format comes before its name. */
    slice_take_until(name, "_");
    if (code == TYPE_STRUCTURE)
        slice_split(*name, "_", NULL, name);

    const struct bp_type *type = bp_type_numbered_in_v5((uint64_t)code);
    *element_size = (uint64_t)size;
    return type && type->size == size ? type : bp_type_numbered_in_v5(TYPE_STRUCTURE);
}

/* A value is named "BPg_NAME", and an array "BPG_SIZE_TYPE_NAME". The letter gives its kind. */
static void name_member(struct bp_output *output, struct member *member, struct slice name)
{
    if (!slice_take_prefix(&name, "BP") || name.size < 2 || name.data[1] != '_')
        return;
    char kind = name.data[0];
    name = slice_from(name, 2);

    member->is_array = kind == 'G' || kind == 'L' || kind == 'J';
    member->is_global = kind == 'G';
    const struct bp_type *type = member->is_array ? take_element_type(&name, &member->element_size)
                                                  : v5_scalar_type(member->field);
    if (!type ||
        (member->is_array && (!member->array.locations || member->array.locations->size != 8)))
        return;

    name = slice_first(name, MAX_VARIABLE_NAME);
    member->variable =
        output_variable(output, hash_slice(hash_slice(0, name), slice_of(type->name)));
    if (!member->variable->name) {
        member->variable->name = arena_copy(&output->arena, name);
        member->variable->type = type;
        member->variable->is_column_major = output->is_column_major;
        member->variable->is_local_value = kind == 'l';
    }
}

/* Returns how many fields it has. */
static size_t add_member(struct bp_output *output, struct v5_format *format,
                         const struct ffs_field *field, size_t left)
{
    const struct ffs_structure *structure = ffs_structure_named(&format->ffs, field->type);
    struct member member = {field, .base = field->offset, .array = array_fields_of(structure)};
    struct slice name = field->name;
    size_t flat_count = find_flat_fields(field, left, &member.array);
    if (flat_count > 0) {
        member.base = 0;
        name = member.array.counts->name;
        slice_drop_suffix(&name, "_Count");
    }

    name_member(output, &member, name);
    format->is_understood &= member.variable &&
                             member.variable->type != bp_type_numbered_in_v5(TYPE_STRUCTURE) &&
                             (!member.is_array || flat_count > 0 ||
                              (structure && has_only_known_fields(structure, &member.array)));
    VECTOR_ADD(&output->arena, format->members, member);
    return flat_count > 0 ? flat_count : 1;
}

static void prepare(struct bp_output *output, struct v5_format *format)
{
    const struct ffs_structure *top = format->ffs.structures.items;
    if (format->is_prepared)
        return;
    format->is_prepared = format->is_understood = true;
    for (size_t i = LEADING_FIELDS; i < top->fields.count;)
        i += add_member(output, format, &top->fields.items[i], top->fields.count - i);
}

static void decode_value(struct bp_output *output, struct ffs_data *data,
                         const struct member *member)
{
    struct bp_block block = {member->variable};
    const struct ffs_field *field = member->field;
    if (member->variable->type->class == BP_TEXT) {
        block.summary.value = ffs_string(data, 0, field);
    } else {
        struct cursor cursor = cursor_at(data->bytes, field->offset, data->is_big_endian);
        block.summary.value = cursor_bytes(&cursor, field->size);
        data->has_failed |= cursor.has_failed;
    }
    VECTOR_ADD(&output->arena, output->blocks, block);
}

static bool is_plausible(const struct member *member, const struct bp_block *block,
                         bool is_big_endian)
{
    const struct bp_summary *summary = &block->summary;
    const struct bp_dimensions *dimensions = &summary->dimensions;
    const struct bp_type *type = member->variable->type;
    bool is_empty = bp_dimensions_bytes(dimensions, 1) == 0;
    for (size_t i = 0; member->is_global && i < dimensions->count; i++) {
        uint64_t size = bp_dimension(dimensions, dimensions->shape, i);
        if (size > BP_MAX_DIMENSION || (size == 0 && !is_empty) ||
            (bp_dimension(dimensions, dimensions->start, i) > BP_MAX_DIMENSION && !is_empty))
            return false;
    }
    /* An empty block's minimum is above its maximum. */
    if (!is_empty || !summary->minimum || !bp_type_is_ordered(type))
        return true;
    uint64_t minimum = bp_key_at(type, summary->minimum, is_big_endian);
    uint64_t maximum = bp_key_at(type, summary->maximum, is_big_endian);
    return minimum > maximum || (minimum == maximum && block->offset > 0);
}

static bool decode_array(struct bp_output *output, struct ffs_data *data,
                         const struct member *member)
{
    const struct array_fields *fields = &member->array;
    uint64_t base = member->base;
    uint64_t rank = ffs_number(data, base, fields->dimension_count);
    uint64_t count = ffs_number(data, base, fields->block_count);
    uint64_t element_size = member->element_size;
    const char *shape = ffs_array(data, base, fields->shape, rank, 8);
    const char *counts = ffs_array(data, base, fields->counts, count, 8 * rank);
    const char *start = ffs_array(data, base, fields->start, count, 8 * rank);
    const char *locations = ffs_array(data, base, fields->locations, count, 8);
    const char *sizes = ffs_array(data, base, fields->stored_sizes, count, 8);
    const char *ranges = member->variable->type->size
                             ? ffs_array(data, base, fields->ranges, count, 2 * element_size)
                             : NULL;
    ffs_string(data, base, fields->compression);
    if (data->has_failed || rank == 0 || rank > UINT8_MAX || count == 0 || !counts || !locations ||
        ffs_number(data, base, fields->list_size) != rank * count ||
        (member->is_global && (!shape || !start)) || (fields->stored_sizes && !sizes))
        return false;

    for (uint64_t i = 0; i < count; i++) {
        struct bp_block block = {member->variable, .is_compressed = sizes != NULL};
        struct bp_summary *summary = &block.summary;
        summary->dimensions = (struct bp_dimensions){
            counts + 8 * rank * i, shape, start ? start + 8 * rank * i : NULL,
            (uint8_t)rank,         8,     data->is_big_endian};
        summary->minimum = ranges ? ranges + 2 * element_size * i : NULL;
        summary->maximum = ranges ? summary->minimum + element_size : NULL;
        block.offset = number_at(locations + 8 * i, 8, data->is_big_endian);
        block.size = sizes ? number_at(sizes + 8 * i, 8, data->is_big_endian)
                           : bp_dimensions_bytes(&summary->dimensions, element_size);
        if (!is_plausible(member, &block, data->is_big_endian))
            return false;
        VECTOR_ADD(&output->arena, output->blocks, block);
    }
    return true;
}

/* Blocks do not overlap, and lie within the data. A 32-bit writer leaves its size as 0. */
static bool fit_in_data(const struct bp_output *output, uint64_t *data_size)
{
    uint64_t total = 0;
    uint64_t end = 0;
    size_t first_count = 0;
    bool has_blank = false;
    VECTOR_FOR_EACH (block, output->blocks) {
        uint64_t block_end;
        has_blank |= block->summary.dimensions.count > 0 && block->size == 0 && block->offset == 0;
        if (block->size == 0)
            continue;
        first_count += block->offset == 0;
        if (__builtin_add_overflow(total, block->size, &total) ||
            __builtin_add_overflow(block->offset, block->size, &block_end))
            return false;
        end = block_end > end ? block_end : end;
    }
    if (*data_size == 0)
        *data_size = end;

    /* Zeros make a block an empty one at the start, and leave its data to no block. */
    bool has_orphans =
        has_blank && total + MAX_DATA_PADDING * (output->blocks.count + 1) < *data_size;
    return !has_orphans && first_count <= 1 && total <= end && end <= *data_size &&
           *data_size <= BP_MAX_DIMENSION;
}

bool v5_decode_variables(struct bp_output *output, struct slice block, uint64_t *data_size)
{
    struct v5_format *format = v5_format_of(output, block);
    output->blocks.count = 0;
    *data_size = 0;
    if (!format || format->ffs.structures.items->fields.count < LEADING_FIELDS)
        return block.size == 0;
    prepare(output, format);

    struct ffs_data data = ffs_open_block(&format->ffs, block);
    const struct ffs_field *leading = format->ffs.structures.items->fields.items;
    uint64_t word_count = ffs_number(&data, 0, &leading[0]);
    const char *words = ffs_array(&data, 0, &leading[1], word_count, 8);
    *data_size = ffs_number(&data, 0, &leading[2]);

    for (size_t i = 0; i < format->members.count && !data.has_failed; i++) {
        const struct member *member = &format->members.items[i];
        bool is_written = words && i / 64 < word_count &&
                          number_at(words + i / 64 * 8, 8, data.is_big_endian) >> i % 64 & 1;
        if (!member->variable)
            continue;
        if (!member->is_array && is_written)
            decode_value(output, &data, member);
        else if (member->is_array && is_written)
            data.has_failed |= !decode_array(output, &data, member);
        else if (member->is_array)
            data.has_failed |= ffs_number(&data, member->base, member->array.block_count) != 0;
        /* Arrays that share their lists could otherwise give blocks without bound. */
        data.has_failed |= output->blocks.count > block.size;
    }

    /* FFS leaves no holes, so bytes that nothing points to have lost their pointer. */
    uint64_t reached_size = format->ffs.structures.items->size + data.reached_size;
    bool has_orphans = format->is_understood && data.bytes.size >= reached_size + MIN_ORPHAN_SIZE;
    return !data.has_failed && !has_orphans && fit_in_data(output, data_size);
}
