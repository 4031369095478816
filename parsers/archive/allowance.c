#include "parsers/archive/allowance.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/units.h"

enum {
    DEFAULT_MAX_NESTING = 16,
    DEFAULT_MAX_MEMBERS = 1000000,

    /* A fixed size would either refuse a real core or give a bomb of a few kilobytes an hour. */
    DEFAULT_BASE_GIBIBYTES = 2,
    DEFAULT_RATIO = 100,

    /* A core is often gigabytes of memory that was never touched. */
    ZEROS_PER_BYTE = 128,
    /* Not so a tiny one: a sparse member's header can claim any size, at no cost. */
    PACKED_BYTES_PER_ZERO = 4096,
    ZERO_RUN_SIZE = 4096,
};

void allowance_init(struct allowance *allowance, struct unpack_limits limits,
                    const struct source *packed)
{
    if (!limits.max_nesting)
        limits.max_nesting = DEFAULT_MAX_NESTING;
    if (!limits.max_members)
        limits.max_members = DEFAULT_MAX_MEMBERS;
    *allowance = (struct allowance){limits, packed};
}

void allowance_release(struct allowance *allowance)
{
    free(allowance->refusal);
}

static struct error *refuse(struct allowance *allowance, struct error *error)
{
    if (!allowance->refusal)
        allowance->refusal = memory_copy_string(error->message);
    return error;
}

struct error *allowance_check_depth(const struct allowance *allowance, uint64_t depth)
{
    uint64_t limit = allowance->limits.max_nesting;
    if (depth < limit)
        return NULL;
    return error_new("is nested too deeply: the limit is %" PRIu64
                     " %s of archives and compression; --max-nesting raises it",
                     limit, limit == 1 ? "level" : "levels");
}

struct error *allowance_take_member(struct allowance *allowance)
{
    uint64_t limit = allowance->limits.max_members;
    if (++allowance->member_count <= limit)
        return NULL;
    return refuse(allowance, error_new("has more members than the limit of %" PRIu64
                                       ", so the rest was not read; --max-members raises it",
                                       limit));
}

static uint64_t packed_size(const struct allowance *allowance)
{
    const struct source *packed = allowance->packed;
    return packed->file_size ? packed->file_size : packed->size_read;
}

static uint64_t size_limit(const struct allowance *allowance)
{
    if (allowance->limits.max_unpacked)
        return allowance->limits.max_unpacked;
    return ((uint64_t)DEFAULT_BASE_GIBIBYTES << 30) + DEFAULT_RATIO * packed_size(allowance);
}

static uint64_t zeros_per_byte(const struct allowance *allowance)
{
    uint64_t earned = 1 + packed_size(allowance) / PACKED_BYTES_PER_ZERO;
    return earned < ZEROS_PER_BYTE ? earned : ZEROS_PER_BYTE;
}

static uint64_t weigh(const struct allowance *allowance, struct slice bytes)
{
    if (!allowance->expects_zeros || allowance->limits.max_unpacked)
        return bytes.size;

    uint64_t weight = 0;
    for (; bytes.size > 0; bytes = slice_from(bytes, ZERO_RUN_SIZE)) {
        struct slice run = slice_first(bytes, ZERO_RUN_SIZE);
        weight += slice_is_zeros(run) ? run.size / zeros_per_byte(allowance) : run.size;
    }
    return weight;
}

struct error *allowance_take_bytes(struct allowance *allowance, struct slice bytes)
{
    allowance->unpacked_size += weigh(allowance, bytes);
    if (allowance->unpacked_size <= size_limit(allowance))
        return NULL;

    CLEANUP(buffer_release) struct buffer limit = {0};
    units_add_size(&limit, (double)size_limit(allowance));
    return refuse(allowance, error_new("unpacks to more than the limit of %s, so the rest was not "
                                       "read; --max-unpacked raises it",
                                       limit.data));
}
