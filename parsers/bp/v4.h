/* A record of version 4's md.idx, which says where a step's index is in md.0. */
#pragma once

#include "parsers/bp/index.h"

struct v4_record {
    bool is_valid;
    uint64_t time;
    uint64_t places[SECTION_COUNT + 1];
    uint64_t clock; /* when it was written, in Unix time */
};

/* `number` counts from 0. */
struct v4_record v4_read_record(const struct bp_output *output, size_t number);
