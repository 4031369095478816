/* How much one packed input may unpack to, with all that is nested in it. */
#pragma once

#include "parsers/source.h"

/* Zeroed, it has the defaults, which docs/limits.md gives. */
struct unpack_limits {
    uint64_t max_nesting;
    uint64_t max_members;
    uint64_t max_unpacked;
};

struct allowance {
    struct unpack_limits limits;
    const struct source *packed; /* the outermost */
    uint64_t member_count;
    uint64_t unpacked_size;
    bool expects_zeros; /* a core or a BP file is being unpacked */
    char *refusal;      /* once a limit has been passed, which ends all unpacking */
};

void allowance_init(struct allowance *allowance, struct unpack_limits limits,
                    const struct source *packed);
void allowance_release(struct allowance *allowance);

/* `depth` counts the archives and compressions around the one that is to be opened. */
MUST_CHECK struct error *allowance_check_depth(const struct allowance *allowance, uint64_t depth);

MUST_CHECK struct error *allowance_take_member(struct allowance *allowance);
MUST_CHECK struct error *allowance_take_bytes(struct allowance *allowance, struct slice bytes);
