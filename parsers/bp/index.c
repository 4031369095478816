#include "parsers/bp/index.h"

enum {
    PREFETCH_DISTANCE = 2048,
    USUAL_SET_SIZE = 128,
    MIN_GROUP_ENTRY_SIZE = 23,
    /* Longer than any usual entry or set. */
    MAX_RECOGNISED_SIZE = 1024,
};

struct reader {
    struct index *index;
    const struct bp_dialect *dialect;
    const struct index_visitor *visitor;
    struct slice file;
    bool has_failed; /* in the current section */
};

static uint64_t position(const struct reader *reader, const struct cursor *cursor)
{
    return (uint64_t)(cursor->rest.data - reader->file.data);
}

/* `cursor` is where reading stopped. */
static void fail(struct reader *reader, uint64_t offset, const struct cursor *cursor,
                 const char *detail)
{
    struct index *index = reader->index;
    reader->has_failed = true;
    if (index->fault.file)
        return;

    index->fault = (struct bp_fault){BP_GARBLED, BP_INDEX, index->file, offset, detail};
    uint64_t stop = position(reader, cursor);
    struct integer zeros = zeros_around(reader->file, stop > offset ? stop - 1 : offset,
                                        index->expected[0], MIN_ZEROED_BYTES);
    if (zeros.known) {
        index->fault.damage = BP_ZEROED;
        index->fault.offset = (uint64_t)zeros.value;
        index->fault.detail = "zeros stand in place of the index";
    } else if (cursor->has_failed && stop + cursor->rest.size == reader->file.size &&
               !index->expected[SECTION_COUNT]) {
        index->fault.damage = BP_CUT;
        index->fault.offset = reader->file.size;
        index->fault.detail = "the file ends inside the index";
    }
}

static bool read_group_entry(struct cursor *cursor, struct group_entry *entry)
{
    struct cursor fields = {cursor_counted(cursor, 2), cursor->is_big_endian};
    struct slice name = cursor_counted(&fields, 2);
    uint64_t order = cursor_number(&fields, 1);
    entry->rank = (uint32_t)cursor_number(&fields, 4);
    cursor_counted(&fields, 2);
    entry->time = (uint32_t)cursor_number(&fields, 4);
    entry->offset = cursor_number(&fields, 8);
    return !fields.has_failed && fields.rest.size == 0 && (order == 'y' || order == 'n') &&
           is_name(name);
}

/* ADIOS 1 leaves the entries' own length fields out of a section's length. */
static bool check_length(struct reader *reader, const struct cursor *cursor, uint64_t body,
                         uint64_t length, uint64_t prefixes)
{
    uint64_t size = position(reader, cursor) - body;
    if (!cursor->has_failed && (length == size || length + prefixes == size))
        return true;
    fail(reader, body - 8, cursor, "the length of a part of the index is wrong");
    return false;
}

static bool read_groups(struct reader *reader, struct cursor *cursor)
{
    uint64_t start = position(reader, cursor);
    uint64_t count = cursor_number(cursor, 8);
    uint64_t length = cursor_number(cursor, 8);
    uint64_t body = position(reader, cursor);
    if (cursor->has_failed || count > length) {
        fail(reader, start, cursor, "the list of process groups has no valid head");
        return false;
    }

    for (uint64_t i = 0; i < count; i++) {
        struct group_entry entry = {position(reader, cursor)};
        if (!read_group_entry(cursor, &entry)) {
            fail(reader, entry.position, cursor,
                 "an entry in the list of process groups is unreadable");
            return false;
        }
        if (i == 0)
            reader->index->first_time = entry.time;
        if (reader->visitor->group)
            reader->visitor->group(reader->visitor->context, &entry);
    }
    return check_length(reader, cursor, body, length, 2 * count);
}

static inline bool read_set(struct reader *reader, struct cursor *sets, const struct bp_type *type,
                            enum set_place place, struct set *set)
{
    uint64_t offset = position(reader, sets);
    /* The processor's own guesses stop at the end of each page. */
    cursor_prefetch(sets, PREFETCH_DISTANCE, USUAL_SET_SIZE);
    set_begin(set, type);
    if (set_read(sets, reader->dialect, place, set) && set->record_offset)
        return true;
    fail(reader, offset, sets, "the index's description of a block is unreadable");
    return false;
}

/* Each set is passed on once the next has been read. Returns how many there were. */
static uint64_t read_blocks(struct reader *reader, const struct label *label, struct cursor *sets)
{
    const struct bp_type *type = bp_type_numbered(label->type_code);
    struct set pair[2];
    uint64_t count = 0;
    bool has_next =
        sets->rest.size > 0 && read_set(reader, sets, type, SET_IN_VARIABLE_INDEX, pair);
    for (; has_next; count++) {
        bool has_more = sets->rest.size > 0;
        has_next =
            has_more && read_set(reader, sets, type, SET_IN_VARIABLE_INDEX, &pair[(count + 1) % 2]);
        reader->visitor->block(reader->visitor->context, label, &pair[count % 2],
                               has_more && !has_next);
    }
    return count;
}

static uint64_t read_attributes(struct reader *reader, const struct label *label,
                                struct cursor *sets)
{
    const struct bp_type *type = bp_type_numbered(label->type_code);
    uint64_t count = 0;
    struct set set;
    for (; sets->rest.size > 0 && read_set(reader, sets, type, SET_IN_ATTRIBUTE_INDEX, &set);
         count++) {
        if (reader->visitor->attribute)
            reader->visitor->attribute(reader->visitor->context, label, &set);
    }
    return count;
}

/* False if the next entry cannot be found. */
static bool read_entry(struct reader *reader, struct cursor *cursor, enum index_section section)
{
    const struct bp_dialect *dialect = reader->dialect;
    uint64_t offset = position(reader, cursor);
    uint64_t length = cursor_number(cursor, 4);
    struct cursor fields = *cursor;
    fields.rest = slice_first(fields.rest, length);

    struct label label = {(uint32_t)cursor_id(&fields, dialect)};
    label.group = slice_first(cursor_counted(&fields, 2), dialect->is_adios2 ? 0 : SIZE_MAX);
    label.name = cursor_counted(&fields, 2);
    label.path =
        dialect->has_tags ? slice_first(cursor_bytes(&fields, 2), 0) : cursor_counted(&fields, 2);
    label.type_code = (uint8_t)cursor_number(&fields, 1);
    uint64_t declared_count = cursor_number(&fields, 8);
    if (fields.has_failed || label.name.size == 0 ||
        (section == SECTION_VARIABLES && !bp_type_numbered(label.type_code))) {
        fail(reader, offset, &fields, "an entry of the index is unreadable");
        return false;
    }

    uint64_t count = section == SECTION_VARIABLES ? read_blocks(reader, &label, &fields)
                                                  : read_attributes(reader, &label, &fields);
    cursor_bytes(cursor, length);
    /* ADIOS2 2.5 counts too few. */
    if (cursor->has_failed || (count != declared_count && !dialect->has_tags))
        fail(reader, offset, cursor, "an entry of the index has a wrong length or count");
    return !cursor->has_failed;
}

static bool read_entries(struct reader *reader, struct cursor *cursor, enum index_section section)
{
    uint64_t count = cursor_id(cursor, reader->dialect);
    uint64_t length = cursor_number(cursor, 8);
    uint64_t body = position(reader, cursor);
    for (uint64_t i = 0; i < count; i++) {
        if (!read_entry(reader, cursor, section))
            return false;
    }

    /* Zeros read as an empty list. */
    uint64_t expected_end = reader->index->expected[section + 1];
    if (count == 0 && expected_end > body && zeros_around(reader->file, body, body, 8).known) {
        fail(reader, body, cursor, "a part of the index is unreadable");
        return false;
    }
    return check_length(reader, cursor, body, length, 4 * count);
}

void index_read(struct index *index, const struct bp_dialect *dialect,
                const struct index_visitor *visitor)
{
    struct reader reader = {index, dialect, visitor, index->file->bytes};
    uint64_t offset = index->expected[SECTION_GROUPS];
    for (enum index_section section = 0; section < SECTION_COUNT; section++) {
        index->found[section] = offset;
        struct cursor cursor = cursor_at(reader.file, offset, dialect->is_big_endian);
        reader.has_failed = false;
        bool has_end = section == SECTION_GROUPS ? read_groups(&reader, &cursor)
                                                 : read_entries(&reader, &cursor, section);
        index->is_whole[section] = !reader.has_failed;
        offset = has_end ? position(&reader, &cursor) : index->expected[section + 1];
        if (!offset)
            return;
    }
    index->found[SECTION_COUNT] = offset;
}

bool index_starts_at(const struct bp_dialect *dialect, struct slice file, uint64_t offset)
{
    struct cursor cursor = cursor_at(file, offset, dialect->is_big_endian);
    uint64_t count = cursor_number(&cursor, 8);
    uint64_t length = cursor_number(&cursor, 8);
    struct group_entry entry;
    return count > 0 && length / count + 2 >= MIN_GROUP_ENTRY_SIZE &&
           length / count < MAX_RECOGNISED_SIZE && read_group_entry(&cursor, &entry);
}

/* ADIOS 1 starts each with the offsets of the record and of the payload. */
static bool skip_set(struct cursor *cursor)
{
    cursor_number(cursor, 1);
    struct slice items = cursor_counted(cursor, 4);
    return items.size > 9 && items.size < MAX_RECOGNISED_SIZE &&
           items.data[0] == ITEM_RECORD_OFFSET && items.data[9] == ITEM_PAYLOAD_OFFSET;
}

bool index_shows_in(const struct bp_dialect *dialect, struct slice bytes)
{
    for (uint64_t offset = 0; offset < MAX_RECOGNISED_SIZE && offset < bytes.size; offset++) {
        struct cursor sets = cursor_at(bytes, offset, dialect->is_big_endian);
        struct cursor entries = sets;
        struct group_entry entry;
        if (skip_set(&sets) || read_group_entry(&entries, &entry))
            return true;
    }
    return false;
}
