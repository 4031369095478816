/* The rows of a BP output. The members mirror the columns in outputs.sql, which describes them. */
#pragma once

#include "schema/dump.h"

struct bp_file_row {
    const char *path;
    const char *role;
    struct integer size;
};

struct bp_step_row {
    int64_t step;
    bool is_whole;
    int64_t time_index;
    bool is_listed;
    int64_t writers;
    int64_t whole_writers;
    const char *lost_ranks;
    const char *reason;
};

struct bp_variable_row {
    const char *name;
    const char *type;
    const char *kind;
    const char *shape;
    struct value minimum;
    struct value maximum;
    int64_t blocks;
    bool is_compressed;
};

struct bp_attribute_row {
    const char *name;
    const char *type;
    const char *value;
    int64_t step;
};

struct bp_writer_row {
    int64_t rank;
    const char *file;
    int64_t first_step;
    int64_t last_step;
    int64_t steps;
};

struct bp_fault_row {
    const char *kind;
    const char *region;
    const char *file;
    int64_t offset;
    int64_t first_step;
    int64_t last_step;
    const char *detail;
    int64_t input_line;
};

struct bp_rows {
    int64_t version;
    bool is_big_endian;
    int64_t active_line;
    int64_t payload_bytes;
    int64_t checked_bytes;
    int64_t uncheckable_bytes;
    int64_t fingerprint;
    VECTOR(struct bp_file_row) files;
    VECTOR(struct bp_step_row) steps;
    VECTOR(struct bp_variable_row) variables;
    VECTOR(struct bp_attribute_row) attributes;
    VECTOR(struct bp_writer_row *) writers;
    VECTOR(struct bp_fault_row) faults;
};

void bp_rows_write(struct db *db, struct value dump_id, const struct dump *dump);
