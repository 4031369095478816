/* The rows of kernel.sql, as a parser builds them. */
#pragma once

#include "schema/dump.h"

struct kernel_thread {
    const struct thread *thread;
    const char *state;
    const char *wait_channel;
    struct integer voluntary_switches;
    struct integer involuntary_switches;
    struct integer descriptor;
    int64_t input_line;
};

struct descriptor {
    int64_t number;
    const char *target;
    bool can_read;
    bool can_write;
};

struct kernel_rows {
    const char *name;
    const char *state;
    struct integer parent_pid;
    struct integer tracer_pid;
    struct integer thread_count;
    struct integer resident_bytes;
    struct integer queued_signals;
    struct integer signal_quota;
    struct integer timer_count;
    struct integer descriptor_count;
    struct integer child_count;
    struct real stopped_seconds;
    int64_t input_line;
    int64_t quota_line;
    VECTOR(struct kernel_thread) threads;
    VECTOR(struct descriptor) descriptors;
};

struct run_row {
    const char *program;
    const char *outcome;
    double seconds;
    struct real limit_seconds;
    struct integer exit_status;
    const char *signal_name;
    int64_t input_line;
};

void kernel_rows_write(struct db *db, struct value dump_id, const struct kernel_rows *rows);
void run_row_write(struct db *db, struct value dump_id, const struct run_row *run);
