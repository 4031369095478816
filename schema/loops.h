/* The rows of the tables in loops.sql, which describes them. They live in their dump's arena. */
#pragma once

#include "schema/image.h"

enum verdict {
    VERDICT_UNDECIDED,
    VERDICT_NO_REPEAT,
    VERDICT_EXTERNAL,
    VERDICT_POLLS,
    VERDICT_WAITS,
    VERDICT_ENDLESS,
};

struct loop_instruction {
    uint64_t address;
    const char *text;
    int64_t times;
    int64_t call_depth;
    struct location *location;
    int64_t input_line;
};

struct loop_exit {
    uint64_t address;
    uint64_t target;
    const char *reason;
    struct integer first_value;
    struct integer second_value;
    int64_t input_line;
};

struct loop_word {
    uint64_t address;
    int64_t size;
    struct integer value;
    const char *name;
    enum sharing sharing;
    bool is_tested;
    bool is_written;
    int64_t input_line;
};

struct loop {
    const struct thread *thread;
    enum verdict verdict;
    const char *reason;
    bool has_run_out;
    int64_t steps;

    /* The rest are for a cycle. */
    int64_t period;
    uint64_t cycle_key;
    struct location *location;
    const char *system_call;
    const char *shape;
    const char *subject;
    struct integer amount;
    int64_t exit_count;
    int64_t word_count;
    enum sharing sharing;
    bool is_disturbed;
    bool feeds_another;
    bool is_verified;
    VECTOR(struct loop_instruction) instructions;
    VECTOR(struct loop_exit) exits;
    VECTOR(struct loop_word) words;
};

/* The dump's threads must have their ids. */
void loop_rows_write(struct db *db, struct value dump_id, const struct dump *dump);
