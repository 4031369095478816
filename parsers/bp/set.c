#include "parsers/bp/set.h"

#include "base/hash.h"

enum statistic {
    STATISTIC_MINIMUM,
    STATISTIC_MAXIMUM,
    STATISTIC_COUNT,
    STATISTIC_SUM,
    STATISTIC_SUM_OF_SQUARES,
    STATISTIC_HISTOGRAM,
    STATISTIC_IS_FINITE,
    STATISTIC_KINDS,
};

static inline bool read_dimensions(struct cursor *items, struct bp_dimensions *dimensions)
{
    uint8_t count = (uint8_t)cursor_number(items, 1);
    struct slice list = cursor_counted(items, 2);
    if (list.size != (size_t)count * SET_DIMENSION_SIZE)
        return false;
    *dimensions = (struct bp_dimensions){.count = count, SET_DIMENSION_SIZE, items->is_big_endian};
    if (count > 0) {
        dimensions->counts = list.data;
        dimensions->shape = list.data + 8;
        dimensions->start = list.data + 16;
    }
    return true;
}

static inline bool read_value(struct cursor *items, const struct bp_dialect *dialect,
                              enum set_place place, struct set *set)
{
    const struct bp_type *type = set->type;
    const struct bp_dimensions *dimensions = &set->summary.dimensions;
    if (!type)
        return false;

    if (type->class == BP_TEXT || (place == SET_IN_RECORD && dialect->is_adios2)) {
        set->summary.value = cursor_counted(items, 2);
    } else if (type->class == BP_TEXTS) {
        const char *start = items->rest.data;
        for (uint64_t left = bp_dimensions_bytes(dimensions, 1); left && !items->has_failed; left--)
            cursor_counted(items, 2);
        set->summary.value = (struct slice){start, (size_t)(items->rest.data - start)};
    } else if (place == SET_IN_ATTRIBUTE_INDEX) {
        set->summary.value = cursor_bytes(items, bp_dimensions_bytes(dimensions, type->size));
    } else {
        set->summary.value = cursor_bytes(items, type->size);
    }
    return true;
}

static inline uint64_t statistic_size(struct cursor *items, enum statistic statistic,
                                      const struct bp_type *type)
{
    if (statistic == STATISTIC_COUNT)
        return 4;
    if (statistic == STATISTIC_IS_FINITE)
        return 1;
    if (statistic == STATISTIC_HISTOGRAM)
        return 20 + 12 * cursor_number(items, 4);
    return type->class == BP_COMPLEX || statistic <= STATISTIC_MAXIMUM ? type->size : 8;
}

/* A complex type has them three times: for the magnitude, and for each of its parts. */
static inline void read_statistics(struct cursor *items, uint64_t bitmap, struct set *set)
{
    for (int round = set->type->class == BP_COMPLEX ? 3 : 1; round > 0; round--) {
        for (uint64_t left = bitmap; left; left &= left - 1) {
            enum statistic statistic = (enum statistic)__builtin_ctzll(left);
            const char *bytes =
                cursor_bytes(items, statistic_size(items, statistic, set->type)).data;
            if (statistic == STATISTIC_MINIMUM)
                set->summary.minimum = bytes;
            else if (statistic == STATISTIC_MAXIMUM)
                set->summary.maximum = bytes;
        }
    }
}

static bool read_transform(struct cursor *items, struct set *set)
{
    set->stored_size = bp_dimensions_bytes(&set->summary.dimensions, 1);
    set->is_compressed = true;
    cursor_counted(items, 1);
    set->type = bp_type_numbered((uint8_t)cursor_number(items, 1));
    bool has_dimensions = read_dimensions(items, &set->summary.dimensions);
    cursor_counted(items, 2);
    return has_dimensions && set->type;
}

static inline void read_ranges(struct cursor *items, struct set *set)
{
    set->ranges = items->rest;
    uint64_t sub_blocks = cursor_number(items, 2);
    size_t size = set->type->size;
    set->summary.minimum = cursor_bytes(items, size).data;
    set->summary.maximum = cursor_bytes(items, size).data;
    if (sub_blocks > 1)
        cursor_bytes(items, 9 + 2 * (set->summary.dimensions.count + sub_blocks * size));
    set->ranges.size -= items->rest.size;
}

static inline bool read_item(struct cursor *items, const struct bp_dialect *dialect,
                             enum set_place place, uint64_t *bitmap, struct set *set)
{
    uint64_t id = cursor_number(items, 1);
    bool needs_type = id == ITEM_MINIMUM || id == ITEM_MAXIMUM || id >= ITEM_STATISTICS;
    if (needs_type && !set->type)
        return false;

    switch (id) {
    case ITEM_VALUE:
        return read_value(items, dialect, place, set);
    case ITEM_MINIMUM:
        set->summary.minimum = cursor_bytes(items, set->type->size).data;
        return true;
    case ITEM_MAXIMUM:
        set->summary.maximum = cursor_bytes(items, set->type->size).data;
        return true;
    case ITEM_RECORD_OFFSET:
        set->record_offset = cursor_bytes(items, 8).data;
        return true;
    case ITEM_DIMENSIONS:
        return read_dimensions(items, &set->summary.dimensions);
    case ITEM_VARIABLE_ID:
        set->variable_id = cursor_bytes(items, dialect->id_size).data;
        return true;
    case ITEM_PAYLOAD_OFFSET:
        set->payload_offset = cursor_bytes(items, 8).data;
        return true;
    case ITEM_SUBFILE:
        set->subfile = cursor_bytes(items, 4).data;
        return true;
    case ITEM_TIME:
        set->time = cursor_bytes(items, 4).data;
        return true;
    case ITEM_STATISTICS_BITMAP:
        *bitmap = cursor_number(items, 4);
        return *bitmap >> STATISTIC_KINDS == 0;
    case ITEM_STATISTICS:
        read_statistics(items, *bitmap, set);
        return true;
    case ITEM_TRANSFORM:
        return read_transform(items, set);
    case ITEM_RANGES:
        read_ranges(items, set);
        return true;
    default:
        return false;
    }
}

bool set_read(struct cursor *cursor, const struct bp_dialect *dialect, enum set_place place,
              struct set *set)
{
    const char *start = cursor->rest.data;
    uint64_t count = cursor_number(cursor, 1);
    struct cursor items = {cursor_counted(cursor, 4), cursor->is_big_endian};
    if (cursor->has_failed)
        return false;
    set->bytes = (struct slice){start, SET_HEAD_SIZE + items.rest.size};

    uint64_t bitmap = 0;
    bool is_good = true;
    for (; count > 0 && is_good; count--)
        is_good = read_item(&items, dialect, place, &bitmap, set);
    if (is_good && !items.has_failed && items.rest.size == 0)
        return true;

    /* The caller wants to know how far it made sense. */
    cursor->rest.size += items.rest.size;
    cursor->rest.data = items.rest.data;
    return false;
}

static inline uint64_t mix(uint64_t hash, uint64_t number)
{
    hash = (hash ^ number) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

static inline uint64_t mix_bytes(uint64_t hash, const char *bytes, size_t size)
{
    if (size == 8)
        return mix(hash, number_at(bytes, 8, false));
    if (size == 4)
        return mix(hash, number_at(bytes, 4, false));
    return hash_slice(hash, (struct slice){bytes, size});
}

uint64_t block_hash(uint64_t variable_key, uint64_t payload_offset, const struct bp_type *type,
                    const struct bp_summary *summary)
{
    uint64_t hash = mix(variable_key, payload_offset);
    if (summary->value.size > 0)
        return mix_bytes(hash, summary->value.data,
                         bp_significant_bytes(type, summary->value).size);

    const struct bp_dimensions *dimensions = &summary->dimensions;
    for (size_t i = 0; i < dimensions->count; i++) {
        hash = mix(hash, bp_dimension(dimensions, dimensions->counts, i) * 0x100000001b3 +
                             bp_dimension(dimensions, dimensions->shape, i) * 0x10001 +
                             bp_dimension(dimensions, dimensions->start, i));
    }
    if (summary->minimum && summary->maximum && bp_type_is_ordered(type))
        hash =
            mix_bytes(mix_bytes(hash, summary->minimum, type->size), summary->maximum, type->size);
    return hash;
}
