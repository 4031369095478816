/*
 * A set of characteristics describes one block or attribute, in versions 1 to 4. It is a count, a
 * length, and items that each start with an id. Records have one, and so do entries of the index.
 */
#pragma once

#include "parsers/bp/output.h"

enum set_item {
    ITEM_VALUE,
    ITEM_MINIMUM,
    ITEM_MAXIMUM,
    ITEM_RECORD_OFFSET,
    ITEM_DIMENSIONS,
    ITEM_VARIABLE_ID,
    ITEM_PAYLOAD_OFFSET,
    ITEM_SUBFILE,
    ITEM_TIME,
    ITEM_STATISTICS_BITMAP,
    ITEM_STATISTICS,
    ITEM_TRANSFORM,
    ITEM_RANGES,
};

enum {
    SET_HEAD_SIZE = 5,
    SET_DIMENSION_SIZE = 24,
};

#define OWN_FILE UINT32_MAX

enum set_place {
    SET_IN_RECORD,
    SET_IN_VARIABLE_INDEX,
    SET_IN_ATTRIBUTE_INDEX,
};

struct set {
    struct slice bytes;         /* all of it */
    const struct bp_type *type; /* of the elements, before any compression */
    struct bp_summary summary;  /* likewise */
    uint64_t stored_size;       /* of a block that ADIOS 1 has compressed */
    struct slice ranges;        /* the body of that item */
    bool is_compressed;

    /* Where these items' numbers are, or NULL. */
    const char *record_offset;
    const char *payload_offset;
    const char *subfile;
    const char *time;
    const char *variable_id;
};

/* Field by field: to clear it all at once, compilers use an instruction that is slow to start. */
static inline void set_begin(struct set *set, const struct bp_type *type)
{
    set->bytes = set->ranges = (struct slice){0};
    set->type = type;
    set->summary = (struct bp_summary){0};
    set->is_compressed = false;
    set->record_offset = set->payload_offset = set->subfile = set->time = set->variable_id = NULL;
}

/* After set_begin(), the caller gives any dimensions that it knows. False if the set is malformed.
 */
bool set_read(struct cursor *cursor, const struct bp_dialect *dialect, enum set_place place,
              struct set *set);

static inline struct slice cursor_counted(struct cursor *cursor, size_t count_size)
{
    return cursor_bytes(cursor, cursor_number(cursor, count_size));
}

static inline uint64_t cursor_id(struct cursor *cursor, const struct bp_dialect *dialect)
{
    return dialect->id_size == 2 ? cursor_number(cursor, 2) : cursor_number(cursor, 4);
}

/* Equal for a block as its record has it and as the index does. It is never stored. */
uint64_t block_hash(uint64_t variable_key, uint64_t payload_offset, const struct bp_type *type,
                    const struct bp_summary *summary);
