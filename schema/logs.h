/* The rows of a job log. logs.sql describes them. */
#pragma once

#include "schema/dump.h"

/* In rising order of what they say about progress. */
enum counter_kind {
    COUNTER_NONE,
    COUNTER_TIME,
    COUNTER_TICKS,
    COUNTER_WORK,
    COUNTER_SHARE,
};

/* How regularly a pattern's lines come. */
struct log_beat {
    double seconds;
    int64_t count;
    double share;
};

/* How fast its counter advances. */
struct log_pace {
    double usual_seconds;
    double longest_seconds;
    double steadiness;
};

struct log_pattern {
    uint64_t shape;
    int64_t line_count;
    int64_t wording_count;
    int64_t first_line;
    int64_t last_line;
    double first_seconds;
    double last_seconds;
    struct log_beat beat;
    bool has_gauges;
    enum counter_kind counter;

    /* The rest is known only if advance_count is above 0. */
    int64_t advance_count;
    int64_t advance_line;
    double advance_seconds;
    const char *advance_stamp;
    int64_t repeat_count;
    struct log_pace pace;
    double step;
    double total;
    struct real share_done;
};

struct log_line {
    int64_t input_line;
    double seconds;
    bool is_timed;
    const struct log_pattern *pattern;
};

struct log_rows {
    VECTOR(struct log_pattern *) patterns;
    VECTOR(struct log_line) lines;
};

void log_rows_write(struct db *db, struct value dump_id, const struct log_rows *log);
