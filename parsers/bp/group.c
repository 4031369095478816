#include "parsers/bp/group.h"

enum {
    METHOD_LUSTRE = 10,
    LITERAL_DIMENSION_SIZE = 27,
    MAX_GROUP_NAME_SIZE = 255,
    USUAL_RECORD_HEAD_SIZE = 256,
};

struct reader {
    struct group *group;
    struct arena *arena;
    const struct bp_dialect *dialect;
    struct slice file;
    struct cursor cursor;
};

static inline uint64_t position(const struct reader *reader)
{
    return (uint64_t)(reader->cursor.rest.data - reader->file.data);
}

static inline bool take_tag(struct reader *reader, const char *tag)
{
    return !reader->dialect->has_tags || slice_equals(cursor_bytes(&reader->cursor, TAG_SIZE), tag);
}

static inline bool is_flag(uint64_t byte)
{
    return byte == 'y' || byte == 'n';
}

bool is_name(struct slice text)
{
    for (size_t i = 0; i < text.size; i++) {
        if ((uint8_t)text.data[i] < ' ')
            return false;
    }
    return text.size > 0;
}

static bool read_header(struct reader *reader)
{
    struct group *group = reader->group;
    struct cursor *cursor = &reader->cursor;
    if (!take_tag(reader, "[PGI"))
        return false;
    group->declared_size = cursor_number(cursor, 8);
    uint64_t order = cursor_number(cursor, 1);
    group->is_column_major = order == 'y';
    group->name = cursor_counted(cursor, 2);
    if (!is_flag(order) || group->name.size > MAX_GROUP_NAME_SIZE || !is_name(group->name))
        return false;

    cursor_id(cursor, reader->dialect);
    group->time_name = cursor_counted(cursor, 2);
    group->time = (uint32_t)cursor_number(cursor, 4);
    uint64_t method_count = cursor_number(cursor, 1);
    struct cursor methods = {cursor_counted(cursor, 2), cursor->is_big_endian};
    group->is_striped = false;
    for (; method_count > 0; method_count--) {
        group->is_striped |= cursor_number(&methods, 1) == METHOD_LUSTRE;
        cursor_counted(&methods, 2);
    }
    return !cursor->has_failed && !methods.has_failed && methods.rest.size == 0 &&
           group->time_name.size <= MAX_GROUP_NAME_SIZE &&
           (group->time_name.size == 0 || is_name(group->time_name));
}

/* A local array leaves its shape and start unwritten, so they hold whatever was in the buffer. */
static inline bool read_literal_dimensions(struct slice list, uint8_t count, bool is_big_endian,
                                           struct bp_dimensions *dimensions)
{
    *dimensions = (struct bp_dimensions){.count = count, LITERAL_DIMENSION_SIZE, is_big_endian};
    if (list.size != (size_t)count * LITERAL_DIMENSION_SIZE)
        return false;

    bool is_global = count > 0;
    for (size_t at = 0; at < list.size; at += LITERAL_DIMENSION_SIZE) {
        if (list.data[at] != 'n')
            return false;
        is_global &= list.data[at + 9] == 'n' && list.data[at + 18] == 'n';
    }
    dimensions->counts = list.data + 1;
    if (is_global) {
        dimensions->shape = list.data + 10;
        dimensions->start = list.data + 19;
    }
    return true;
}

/*
 * With deferred puts, ADIOS2 gives each record of a variable the dimensions of the last. Version 3
 * has the true ones in the record's set, and version 4 only in the index.
 */
static inline bool read_adios2_set(struct reader *reader, uint8_t count, struct slice list,
                                   struct set *set)
{
    struct cursor *cursor = &reader->cursor;
    struct bp_dimensions *dimensions = &set->summary.dimensions;
    if (!read_literal_dimensions(list, count, cursor->is_big_endian, dimensions))
        return false;
    /* A string's set is skipped, and not written. */
    if (set->type->class == BP_TEXT)
        return cursor_bytes(cursor, SET_HEAD_SIZE).size > 0;

    bool is_local = !dimensions->shape;
    if (!set_read(cursor, reader->dialect, SET_IN_RECORD, set))
        return false;
    if (is_local)
        dimensions->shape = dimensions->start = NULL;
    return dimensions->count == count;
}

/* Each of a dimension's three numbers is given, or else named by an id. The set has their values.
 */
static inline bool read_adios1_set(struct reader *reader, uint8_t count, struct slice list,
                                   struct set *set)
{
    size_t at = 0;
    for (size_t left = 3 * (size_t)count; left > 0; left--) {
        if (at >= list.size || !is_flag((uint8_t)list.data[at]))
            return false;
        at += 1 + (list.data[at] == 'y' ? reader->dialect->id_size : 8);
    }
    return at == list.size && set_read(&reader->cursor, reader->dialect, SET_IN_RECORD, set) &&
           (count == 0) == (set->summary.dimensions.count == 0);
}

/* All that comes before the payload. */
static inline bool read_record_head(struct reader *reader, struct record *record, uint64_t *end)
{
    const struct bp_dialect *dialect = reader->dialect;
    struct cursor *cursor = &reader->cursor;
    record->offset = position(reader);
    if (!take_tag(reader, "[VMD"))
        return false;
    *end = position(reader);
    *end += cursor_number(cursor, 8);

    struct label *label = &record->label;
    label->id = (uint32_t)cursor_id(cursor, dialect);
    label->group = slice_first(reader->group->name, dialect->is_adios2 ? 0 : SIZE_MAX);
    label->name = cursor_counted(cursor, 2);
    label->path =
        dialect->has_tags ? slice_first(cursor_bytes(cursor, 2), 0) : cursor_counted(cursor, 2);
    label->type_code = (uint8_t)cursor_number(cursor, 1);
    set_begin(&record->set, bp_type_numbered(label->type_code));
    if (!is_flag(cursor_number(cursor, 1)) || !record->set.type || label->name.size == 0)
        return false;

    uint8_t count = (uint8_t)cursor_number(cursor, 1);
    struct slice list = cursor_counted(cursor, 2);
    bool has_set = dialect->is_adios2 ? read_adios2_set(reader, count, list, &record->set)
                                      : read_adios1_set(reader, count, list, &record->set);
    if (!has_set)
        return false;

    struct slice tag = dialect->has_tags ? cursor_counted(cursor, 1) : slice_of("VMD]");
    record->payload_offset = position(reader);
    return slice_ends_with(tag, "VMD]");
}

static bool is_record_at(const struct reader *reader, uint64_t offset)
{
    struct reader trial = *reader;
    trial.cursor = cursor_at(reader->file, offset, reader->cursor.is_big_endian);
    struct record record;
    uint64_t end;
    return read_record_head(&trial, &record, &end) && is_name(record.label.name);
}

/* ADIOS2's version 3 gives a compressed record the length that it would have had otherwise. */
static uint64_t find_true_end(const struct reader *reader, const struct record *record,
                              uint64_t declared_end, uint64_t section_end, bool is_last)
{
    if (is_last || section_end > reader->file.size)
        return is_last ? section_end : declared_end;
    if (declared_end < section_end && is_record_at(reader, declared_end))
        return declared_end;
    for (uint64_t offset = record->payload_offset; offset < section_end; offset++) {
        reader->group->searched_size++;
        if (is_record_at(reader, offset))
            return offset;
    }
    return UINT64_MAX;
}

/*
 * For a span, ADIOS2 aligns the payload with a tag, also in version 3, and in version 4 leaves the
 * length as 0. Returns where the record ends.
 */
static inline uint64_t allow_for_span(struct reader *reader, struct record *record, uint64_t end)
{
    uint64_t size = bp_dimensions_bytes(&record->set.summary.dimensions, record->set.type->size);
    if (reader->dialect->has_tags)
        return end == record->offset + TAG_SIZE ? record->payload_offset + size : end;

    struct cursor cursor = reader->cursor;
    struct slice tag = cursor_counted(&cursor, 1);
    if (end - record->payload_offset == 1 + tag.size + size && slice_ends_with(tag, "VMD]")) {
        reader->cursor = cursor;
        record->payload_offset = position(reader);
    }
    return end;
}

static inline bool read_payload(const struct bp_dialect *dialect, struct cursor *cursor,
                                struct record *record)
{
    struct set *set = &record->set;
    const struct bp_dimensions *dimensions = &set->summary.dimensions;
    struct cursor payload = {cursor_bytes(cursor, record->payload_size), cursor->is_big_endian};
    if (set->type->size == 0) {
        set->summary.value = dialect->is_adios2 ? cursor_counted(&payload, 2) : payload.rest;
        return !payload.has_failed && (!dialect->is_adios2 || payload.rest.size == 0);
    }

    if (dimensions->count == 0 ||
        bp_dimension(dimensions, dimensions->shape, 0) == BP_LOCAL_VALUE) {
        struct slice copy = set->summary.value;
        set->summary.value = payload.rest;
        return payload.rest.size == set->type->size &&
               (copy.size != payload.rest.size ||
                bp_values_are_equal(set->type, copy, payload.rest));
    }

    /* ADIOS 1 gives no array a value, and a recovery would copy that into its index. */
    if (!dialect->is_adios2 && set->summary.value.size > 0)
        return false;

    uint64_t size =
        set->is_compressed ? set->stored_size : bp_dimensions_bytes(dimensions, set->type->size);
    set->summary.value.size = 0;
    set->is_compressed |= dialect->is_adios2 && size != record->payload_size;
    return dialect->is_adios2 || size == record->payload_size;
}

static bool read_records(struct reader *reader)
{
    const struct bp_dialect *dialect = reader->dialect;
    struct group *group = reader->group;
    struct cursor *cursor = &reader->cursor;
    uint64_t start = group->bad_record = position(reader);
    uint64_t count = cursor_id(cursor, dialect);
    uint64_t length = cursor_number(cursor, 8);

    /* Each writer counts this length in its own way. */
    bool may_overstate = dialect->is_adios2 && !dialect->has_tags;
    uint64_t section_end = (dialect->is_adios2 ? position(reader) : start) + length;
    section_end += may_overstate ? 4 : 0;

    for (; count > 0; count--) {
        VECTOR_RESERVE(reader->arena, group->records, 1);
        struct record *record = &group->records.items[group->records.count];
        uint64_t end;
        group->bad_record = position(reader);
        /* Each record is found from the one before, but the next group mostly has the same layout.
         */
        cursor_prefetch(cursor, group->declared_size, USUAL_RECORD_HEAD_SIZE);
        if (!read_record_head(reader, record, &end))
            return false;

        if (dialect->is_adios2 && record->set.summary.dimensions.count > 0)
            end = allow_for_span(reader, record, end);
        uint64_t declared_end = end;
        if (may_overstate && record->set.summary.dimensions.count > 0)
            end = find_true_end(reader, record, end, section_end, count == 1);
        record->payload_size = end - record->payload_offset;
        if (!read_payload(dialect, cursor, record) || cursor->has_failed)
            return false;
        record->has_wrong_length =
            end != declared_end && !record->set.is_compressed && record->payload_size > 0;
        group->records.count++;
    }
    group->bad_record = start;
    return position(reader) == section_end && !cursor->has_failed;
}

static bool read_attribute(struct reader *reader, struct attribute_record *record)
{
    const struct bp_dialect *dialect = reader->dialect;
    struct cursor *cursor = &reader->cursor;
    *record = (struct attribute_record){.offset = position(reader), .length_size = 4};
    if (!take_tag(reader, "[AMD"))
        return false;
    uint64_t end = position(reader) + (dialect->is_adios2 ? 0 : 4);
    end += cursor_number(cursor, 4);

    struct label *label = &record->label;
    label->id = (uint32_t)cursor_id(cursor, dialect);
    label->group = slice_first(reader->group->name, dialect->is_adios2 ? 0 : SIZE_MAX);
    label->name = cursor_counted(cursor, 2);
    label->path = cursor_counted(cursor, 2);
    uint64_t is_reference = cursor_number(cursor, 1);
    record->payload_offset = position(reader);
    if (is_reference == 'y') {
        label->type_code = REFERENCE_TYPE_CODE;
        record->variable_id = (uint32_t)cursor_id(cursor, dialect);
    } else {
        label->type_code = (uint8_t)cursor_number(cursor, 1);
        const struct bp_type *type = bp_type_numbered(label->type_code);
        if (is_reference != 'n' || !type)
            return false;
        record->count = type->class == BP_TEXTS ? cursor_number(cursor, 4) : 1;
        record->value = cursor->rest;
        struct slice last = {0};
        for (uint64_t left = record->count; left > 0 && !cursor->has_failed; left--)
            last = cursor_counted(cursor, 4);
        record->value.size -= cursor->rest.size;
        if (type->class != BP_TEXTS)
            record->value = last;
    }
    return take_tag(reader, "AMD]") && !cursor->has_failed && position(reader) == end &&
           label->name.size > 0;
}

static bool read_attributes(struct reader *reader)
{
    const struct bp_dialect *dialect = reader->dialect;
    struct group *group = reader->group;
    uint64_t start = group->bad_record = position(reader);
    /* When its buffer is full, ADIOS 1 ends a group with no list of attributes. */
    group->has_overflowed = !dialect->is_adios2 && start == group->offset + group->declared_size;
    if (group->has_overflowed)
        return true;
    uint64_t count = cursor_id(&reader->cursor, dialect);
    uint64_t length = cursor_number(&reader->cursor, 8);

    /* With no attributes, ADIOS2 can leave those two numbers as the buffer had them. */
    if (dialect->has_tags && slice_starts_with(reader->cursor.rest, "PGI]"))
        return take_tag(reader, "PGI]");
    if (dialect->is_adios2 && position(reader) == group->offset + 8 + group->declared_size)
        return !reader->cursor.has_failed;

    /* It also counts the attributes of earlier steps. */
    for (; count > 0 && !(dialect->is_adios2 && position(reader) == start + 4 + length); count--) {
        struct attribute_record record;
        group->bad_record = position(reader);
        if (!read_attribute(reader, &record))
            return false;
        VECTOR_ADD(reader->arena, group->attributes, record);
    }

    group->bad_record = start;
    uint64_t size = position(reader) - start;
    bool has_right_length =
        dialect->is_adios2 ? length + 4 == size || group->attributes.count == 0 : length == size;
    return has_right_length && take_tag(reader, "PGI]") && !reader->cursor.has_failed;
}

bool group_read(struct group *group, struct arena *arena, const struct bp_dialect *dialect,
                struct slice file, uint64_t offset)
{
    struct reader reader = {group, arena, dialect, file,
                            cursor_at(file, offset, dialect->is_big_endian)};
    group->offset = group->bad_record = offset;
    group->records.count = group->attributes.count = 0;
    group->searched_size = 0;
    group->has_header = read_header(&reader);
    bool is_good = group->has_header && read_records(&reader) && read_attributes(&reader);
    group->end = position(&reader);
    group->bad_byte = group->end > offset ? group->end - 1 : offset;
    group->has_run_out = reader.cursor.has_failed;
    return is_good;
}

uint64_t group_proper_length(const struct group *group, const struct bp_dialect *dialect)
{
    uint64_t size = group->end - group->offset;
    if (dialect->has_tags)
        return size - TAG_SIZE;
    return dialect->is_adios2 ? size - 8 : size;
}

bool group_has_right_length(const struct group *group, const struct bp_dialect *dialect,
                            uint64_t file_size)
{
    static const uint64_t max_reserve = (uint64_t)1 << 32;

    uint64_t spare = group->declared_size - group_proper_length(group, dialect);
    return spare == 0 || (!dialect->has_exact_lengths && spare < file_size + max_reserve);
}

static bool begins_like_group(struct slice file, uint64_t flag_offset, bool is_big_endian)
{
    struct cursor cursor = cursor_at(file, flag_offset + 1, is_big_endian);
    struct slice name = cursor_counted(&cursor, 2);
    return name.size <= MAX_GROUP_NAME_SIZE && is_name(name);
}

static uint64_t search_flag(struct slice file, uint64_t start, uint64_t limit, char flag,
                            bool is_big_endian)
{
    for (const char *found; start < limit; start++) {
        found = memchr(file.data + start, flag, limit - start);
        if (!found)
            break;
        start = (uint64_t)(found - file.data);
        if (begins_like_group(file, start, is_big_endian))
            return start;
    }
    return limit;
}

uint64_t group_search(const struct bp_dialect *dialect, struct slice file, uint64_t start,
                      uint64_t limit)
{
    static const uint64_t stretch = 4096;

    if (start >= limit)
        return limit;
    if (dialect->has_tags) {
        const char *tag = memmem(file.data + start, limit - start, "[PGI", TAG_SIZE);
        return tag ? (uint64_t)(tag - file.data) : limit;
    }

    /* A stretch at a time, or a flag that never comes would be sought to the end at each call. */
    uint64_t flag_limit = limit + 8 < file.size ? limit + 8 : file.size;
    for (uint64_t from = start + 8; from < flag_limit; from += stretch) {
        uint64_t to = from + stretch < flag_limit ? from + stretch : flag_limit;
        uint64_t found = search_flag(file, from, to, 'n', dialect->is_big_endian);
        found = search_flag(file, from, found, 'y', dialect->is_big_endian);
        if (found < to)
            return found - 8;
    }
    return limit;
}
