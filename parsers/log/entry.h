/* A line of a log, with what has been learnt about it. */
#pragma once

#include "parsers/log/scan.h"
#include "schema/logs.h"

enum {
    MIN_PATTERN_LINES = 3
};

struct entry {
    int64_t number;
    struct slice text;
    struct stamp stamps[MAX_STAMPS];

    /* From its scan. */
    uint64_t shape;
    uint64_t wording;
    uint64_t head;
    double lead_value;
    bool lead_has_total;

    bool recurs;         /* MIN_PATTERN_LINES or more have its shape */
    bool is_new_wording; /* none of the last few of those is worded like it */
    bool is_timed;       /* else `seconds` is that of the line before */
    bool is_kept;
    double seconds; /* since the log began; it never falls */
    const struct log_pattern *pattern;
};

/* Some of a log's entries, in the order of their lines unless it says otherwise. */
struct entries {
    struct entry **items;
    size_t count;
};
