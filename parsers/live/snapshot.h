/*
 * A copy of a live process: its registers, enough of its memory, and what /proc says of it. The
 * process is held only while that is copied. docs/capture.md says what is taken, and why.
 */
#pragma once

#include <signal.h>

#include "parsers/core/architecture.h"
#include "parsers/core/core.h"
#include "parsers/live/tree.h"
#include "parsers/procfs/status.h"

struct snapshot_options {
    uint64_t max_copy;
    /* Leaves alone a thread whose call would come back half done, at a cost to its stack. */
    bool is_gentle;
    /* One that we trace, and that has stopped at the signal which is to be recorded; or 0. */
    pid_t signalled_thread;
};

enum grip {
    GRIP_NONE,
    GRIP_SEIZED,
    GRIP_STOPPED,
    GRIP_GONE,
};

struct live_thread {
    pid_t id;

    /* From before the stop, which changes them. */
    bool has_facts;
    struct proc_stat stat;
    struct proc_status status;
    struct proc_sleep sleep;
    const char *wait_channel;

    enum grip grip;
    bool has_stayed; /* it was not stopped, but slept throughout */
    siginfo_t stop;
    struct registers registers;
    struct integer thread_pointer;
    struct vector_notes vector_notes;
};

struct snapshot {
    struct arena arena;
    struct process_name name;
    struct snapshot_options options;
    struct task task; /* of a thread that has not ended */
    struct timespec taken_at;
    double age;

    struct proc_stat stat;
    struct proc_status status;
    struct slice arguments; /* each is ended by a NUL */
    struct slice auxiliary_vector;
    struct slice limits;
    struct slice timers;
    VECTOR(struct descriptor) descriptors;
    bool has_descriptors;
    bool has_own_root;
    struct integer child_count;

    VECTOR(struct live_thread *) threads;
    struct map threads_by_id;
    proc_mappings mappings;
    VECTOR(struct elf_segment) segments; /* whose offsets are in `memory` */
    struct buffer memory;

    bool is_ours; /* we were tracing it already */
    bool is_32_bit;
    int refusal; /* the errno of a thread that could not be seized */
    struct real stopped_seconds;

    /* For the report; NULL if there is none. */
    const char *hindrance; /* why some threads were not stopped, and what would allow it */
    const char *jvm_trouble;
    const char *omission; /* which other processes of its tree were not sampled */
};

/* It fails only if there is no process to copy. Release the snapshot whatever the outcome. */
MUST_CHECK struct error *snapshot_take(struct snapshot *snapshot, struct process_name name,
                                       struct snapshot_options options);
void snapshot_release(struct snapshot *snapshot);

/* snapshot_dump.c. The process need no longer exist. */
MUST_CHECK struct error *snapshot_read(const struct snapshot *snapshot,
                                       const struct core_options *options, struct dump_sink sink);
/* "name[pid]", which stands for the path of a file. */
const char *snapshot_label(const struct snapshot *snapshot, struct arena *arena);

/* The rest is what the files of this folder share. */

/* Adds the threads that are new to us. */
void snapshot_find_threads(struct snapshot *snapshot);
struct task snapshot_task(const struct snapshot *snapshot, const struct live_thread *thread);
void snapshot_read_thread(struct snapshot *snapshot, struct live_thread *thread);

/* hold.c: stops the threads, reads their registers, calls `work` and lets them go. */
void hold_process(struct snapshot *snapshot, void (*work)(struct snapshot *snapshot));

/* host.c. NULL on a processor that we do not know. */
const struct architecture *host_architecture(void);
bool host_read_registers(struct snapshot *snapshot, struct live_thread *thread);
bool host_call_can_be_cut(const struct proc_sleep *sleep);

/* A call that is repeated starts its time limit afresh, so if stops keep coming it never ends. */
enum repetition {
    REPEAT_ANY,
    REPEAT_UNLESS_TIMED,
};

/* Has a stopped thread repeat a call that our stop made fail with EINTR. */
void host_undo_interruption(pid_t thread, enum repetition repetition);

/* memory_copy.c. The first is for before the stop. */
void memory_prepare_copy(struct snapshot *snapshot);
void memory_copy(struct snapshot *snapshot);

/* hindrance.c */
const char *hindrance_explain(struct snapshot *snapshot);

/* kernel_record.c: adds what /proc said to a dump that has its threads. */
void kernel_record(const struct snapshot *snapshot, const struct process *process,
                   struct dump *dump);
