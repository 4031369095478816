/*
 * One dump, as a parser builds it and before it is stored. The members mirror the columns of the
 * tables in this folder, which describe them. All of it lives in the dump's arena. Zero means
 * unknown throughout: a NULL pointer, line 0, or a number that is not `known`.
 */
#pragma once

#include <time.h>

#include "base/buffer.h"
#include "schema/db.h"

enum thread_state {
    THREAD_STATE_UNKNOWN,
    THREAD_RUNNING,
    THREAD_BLOCKED,
    THREAD_WAITING,
    THREAD_PARKED,
    THREAD_STOPPED,
    THREAD_DEAD,
};

enum owner_state {
    OWNER_UNKNOWN,
    OWNER_OWNED,
    OWNER_UNOWNED,
    OWNER_EXITED,
};

enum lock_kind {
    LOCK_MONITOR,
    LOCK_SYSTEM,
    LOCK_SYNCHRONIZER,
    LOCK_MUTEX,
    LOCK_RWLOCK,
    LOCK_CONDITION,
    LOCK_SEMAPHORE,
    LOCK_BARRIER,
    LOCK_THREAD,
    LOCK_FUTEX,
};

enum wait_kind {
    WAIT_NONE,
    WAIT_ENTER,
    WAIT_NOTIFY,
    WAIT_PARK,
    WAIT_JOIN,
};

struct location {
    uint64_t key; /* equal for equal locations, in any dump */
    const char *function;
    const char *file;
    const char *module;
    const char *execution;
    struct integer line;
    struct integer module_offset;
    struct integer address;
    struct integer bytecode_offset;
    struct integer function_offset;
    bool is_inlined;
    bool is_signal;
    bool is_guessed;
    bool is_stored;
};

struct frame {
    struct location *location;
    int64_t input_line;
};

struct stack {
    VECTOR(struct frame) frames;
    size_t capture_frames;
};

struct lock {
    int64_t id; /* given when it is stored */
    const char *name;
    enum lock_kind kind;
    struct integer address;
    struct thread *owner;
    enum owner_state owner_state;
    const char *owner_name;
    struct integer entry_count;
    struct integer is_shared;
    bool listed;
    bool disputed;
    int64_t input_line;
};

struct wait {
    enum wait_kind kind;
    struct lock *lock;
    struct thread *target;
    struct integer is_timed;
    int64_t input_line;
};

struct held_lock {
    struct lock *lock;
    struct integer depth;
    struct integer entry_count;
    int64_t input_line;
};

struct reported_deadlock {
    struct lock *lock;
    struct thread *owner;
    int64_t input_line;
};

struct thread {
    int64_t id;   /* given when it is stored */
    uint64_t key; /* equal for the same thread in all dumps of its process */
    const char *name;
    enum thread_state state;
    const char *java_state;
    const char *vm_state;
    const char *category;
    bool listed;
    bool is_current;
    struct integer native_id;
    struct integer address;
    struct integer object_address; /* of its java.lang.Thread; not stored */
    struct integer java_id;
    struct integer raw_state;
    struct integer vm_flags;
    struct integer is_daemon;
    struct integer is_virtual;
    struct integer priority;
    struct integer allocated_bytes;
    const char *system_call;
    struct integer error_number;
    struct integer stack_pointer;
    const char *registers;
    struct integer fault_address;
    struct real age_seconds;
    struct real cpu_seconds;
    struct real user_seconds;
    struct real system_seconds;
    struct stack java_stack;
    struct stack native_stack;
    struct wait wait;
    struct reported_deadlock reported_deadlock;
    VECTOR(struct held_lock) held_locks;
    int64_t input_line;
    int64_t cpu_line;
};

struct property {
    const char *section;
    const char *name;
    const char *value;
    bool may_be_secret;
    int64_t input_line;
};

struct limit {
    const char *name;
    struct integer soft;
    struct integer hard;
    int64_t input_line;
};

struct crash {
    bool happened;
    struct integer signal;
    const char *signal_name;
    struct integer fault_address;
    const char *module;
    const char *function;
    const char *compiling_method;
    const char *compiled_method;
    int64_t signal_line;
    int64_t address_line;
    int64_t place_line;
    const char *origin;
    struct integer signal_code;
    struct integer sender;
    const char *message;
    const char *exception_type;
    const char *exception_message;
    const char *failed_call;
    int64_t message_line;
    int64_t exception_line;
};

struct loaded_module {
    const char *path;
    int64_t start;
    int64_t end;
    int64_t bias;
    bool is_executable;
    const char *build_id;
    const char *file;
    struct integer is_verified;
    const char *debug_file;
    const char *symbols;
    const char *wrong_file;
    const char *wrong_build_id;
    int64_t input_line;
};

struct mapping {
    int64_t start;
    int64_t end;
    char permissions[sizeof("rwx")];
    const char *path;
    int64_t dumped_bytes;
};

struct timer {
    int64_t kernel_id;
    const char *callback;
    int64_t input_line;
    struct integer signal;
    struct integer target_id;
    struct integer target_exists;
};

struct input_record {
    int64_t number;
    struct integer offset;
    const char *text;
    const struct thread *thread;
    const char *file; /* NULL for the dump's own */
};

struct memory_area {
    const char *kind;
    const char *name;
    struct integer address;
    struct integer total_bytes;
    struct integer used_bytes;
    struct integer free_bytes;
    struct integer limit_bytes;
    struct integer segment_count;
    int64_t input_line;
    int64_t used_line;
};

struct native_memory {
    const char *path;
    const char *name;
    int64_t depth;
    struct integer bytes;
    struct integer allocations;
    int64_t input_line;
};

struct history_entry {
    const char *subject;
    const char *time_of_day;
    const char *trace_point;
    const char *text;
    int64_t input_line;
};

struct caveat {
    const char *kind;
    const char *message;
    int64_t input_line;
};

struct damage {
    const char *message;
    struct integer offset;
    int64_t line;
    bool is_cut;
    const char *file; /* NULL for the dump's own */
};

/* Consecutive lines in `struct dump`'s text. */
struct text_run {
    int64_t first_line;
    int64_t line_count;
    size_t start;
    size_t size;
};

struct dump {
    struct arena arena;
    const char *path;
    const char *kind;

    uint64_t process_key; /* 0 if the dump does not identify its process */
    struct integer pid;
    const char *started_at;

    const char *taken_at;
    const char *taken_at_utc;
    struct real uptime_seconds;
    const char *event;
    const char *event_detail;
    const char *event_message;
    int64_t event_line;
    const char *runtime;
    const char *os;
    const char *architecture;
    struct integer cpu_count;
    struct integer world_stopped;
    bool is_fragment;
    bool threads_complete;
    bool locks_complete;

    VECTOR(struct thread *) threads;
    VECTOR(struct lock *) locks;
    VECTOR(struct property) properties;
    VECTOR(struct limit) limits;
    VECTOR(struct memory_area) memory_areas;
    VECTOR(struct native_memory) native_memory;
    VECTOR(struct history_entry) history;
    VECTOR(struct caveat) caveats;
    VECTOR(struct damage) damage;
    struct crash crash;

    struct buffer text;
    VECTOR(struct text_run) text_runs;
    bool text_is_tagged;

    struct log_rows *log; /* of a job log */

    /* Of a binary dump. */
    uint64_t digest;
    uint64_t fingerprint;
    const char *full_path;
    VECTOR(struct loaded_module) modules;
    VECTOR(struct mapping) mappings;
    VECTOR(struct timer) timers;
    VECTOR(struct input_record) records;
    int64_t last_record_number;
    VECTOR(struct loop *) loops;
    struct bp_rows *bp;
    struct kernel_rows *kernel;
    struct run_row *run;
};

void dump_release(struct dump *dump);

/* NULL gives NULL. */
const char *dump_copy(struct dump *dump, const char *text);

struct thread *dump_add_thread(struct dump *dump);
struct lock *dump_add_lock(struct dump *dump, enum lock_kind kind, const char *name);
void dump_add_caveat(struct dump *dump, const char *kind, const char *message, int64_t line);

/*
 * One line of a file may hold many, as a JSON string can. From the first such line on, a parser is
 * given numbers that have the file's line in their high bits.
 */
int64_t line_folded(int64_t line, int64_t piece);
int64_t line_in_file(int64_t number);

/* Keeps a line of input, so that a finding can quote it. Lines come in ascending order. */
void dump_keep_line(struct dump *dump, int64_t number, struct slice text);

/* The same for a place in a binary dump. Returns the number that stands for it as an input_line. */
int64_t dump_add_record(struct dump *dump, struct integer offset, const char *text,
                        const struct thread *thread);

const char *dump_format_time(struct dump *dump, const struct tm *when, int milliseconds);

/* Sets `taken_at` and `taken_at_utc`, unless the time is zero. */
void dump_set_time(struct dump *dump, struct timespec when);

/* One of the section "dump", which may be secret. An empty value is left out. */
void dump_add_property(struct dump *dump, const char *name, struct slice value);

/* Where parsers deliver dumps. The parser still owns the dump afterwards. */
struct dump_sink {
    struct error *(*accept)(void *context, struct dump *dump);
    void *context;
};
