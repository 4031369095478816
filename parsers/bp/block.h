/* A block is what one writer put of one variable in one step. It points into the mapped files. */
#pragma once

#include "parsers/bp/types.h"

/* What ADIOS2 stores as the shape of a value that each writer has, and of a joined array. */
#define BP_LOCAL_VALUE (UINT64_MAX - 2)
#define BP_JOINED (UINT64_MAX - 1)

/* No true dimension is larger, and a damaged one nearly always is. */
#define BP_MAX_DIMENSION (((uint64_t)1 << 52) - 1)

/* Three lists of 8-byte numbers. A local array has no shape or start, or zeros for them. */
struct bp_dimensions {
    const char *counts;
    const char *shape;
    const char *start;
    uint8_t count;
    uint8_t stride;
    bool is_big_endian;
};

static inline uint64_t bp_dimension(const struct bp_dimensions *dimensions, const char *list,
                                    size_t index)
{
    return list ? number_at(list + index * dimensions->stride, 8, dimensions->is_big_endian) : 0;
}

/* UINT64_MAX if it is more than that. */
static inline uint64_t bp_dimensions_bytes(const struct bp_dimensions *dimensions, size_t each)
{
    uint64_t size = each;
    for (size_t i = 0; i < dimensions->count; i++) {
        if (__builtin_mul_overflow(size, bp_dimension(dimensions, dimensions->counts, i), &size))
            return UINT64_MAX;
    }
    return size;
}

/* What says which values a block holds, and where they belong. */
struct bp_summary {
    struct bp_dimensions dimensions;
    struct slice value;  /* of a scalar */
    const char *minimum; /* NULL if no range is stored */
    const char *maximum;
};

struct bp_block {
    struct bp_variable *variable;
    struct bp_summary summary;
    uint64_t offset; /* of the payload, in its writer's data file */
    uint64_t size;   /* 0 if there is none */
    bool is_compressed;
    bool needs_index; /* its record alone does not say how to read or place it */
};
