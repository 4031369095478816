/* Adds to a dump what only /proc knows. */
#include <inttypes.h>

#include "parsers/core/process.h"
#include "parsers/decimal.h"
#include "parsers/live/snapshot.h"
#include "parsers/procfs/timers.h"

enum {
    LIMIT_NAME_WIDTH = 26
};

static void record_limits(struct slice text, struct dump *dump)
{
    static const struct {
        const char *heading;
        const char *name;
    } names[] = {
        {"Max cpu time", "RLIMIT_CPU"},           {"Max file size", "RLIMIT_FSIZE"},
        {"Max data size", "RLIMIT_DATA"},         {"Max stack size", "RLIMIT_STACK"},
        {"Max core file size", "RLIMIT_CORE"},    {"Max processes", "RLIMIT_NPROC"},
        {"Max open files", "RLIMIT_NOFILE"},      {"Max locked memory", "RLIMIT_MEMLOCK"},
        {"Max address space", "RLIMIT_AS"},       {"Max pending signals", "RLIMIT_SIGPENDING"},
        {"Max msgqueue size", "RLIMIT_MSGQUEUE"},
    };

    while (text.size > 0) {
        struct slice line = slice_take_until(&text, "\n");
        struct slice heading = slice_trim(slice_first(line, LIMIT_NAME_WIDTH));
        struct slice values = slice_from(line, LIMIT_NAME_WIDTH);
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            if (!slice_equals(heading, names[i].heading))
                continue;
            struct slice soft = slice_take_word(&(struct slice){values.data, values.size});
            const char *quote =
                arena_format(&dump->arena, "%s: %.*s", names[i].heading, SLICE_ARGS(soft));
            struct limit limit = {names[i].name, .input_line = proc_add_record(dump, NULL, quote)};
            limit.soft = decimal_of(slice_take_word(&values));
            limit.hard = decimal_of(slice_take_word(&values));
            VECTOR_ADD(&dump->arena, dump->limits, limit);
        }
    }
}

static struct integer awaited_descriptor(const struct process_thread *thread)
{
    static const char *const calls[] = {
        "accept", "accept4",  "connect", "fcntl",   "flock",  "fsync", "read",
        "readv",  "recvfrom", "recvmsg", "sendmsg", "sendto", "write", "writev",
    };
    for (size_t i = 0; thread->call.phase == CALL_ASLEEP && i < COUNT_OF(calls); i++) {
        if (strcmp(thread->call_name, calls[i]) == 0)
            return known_integer((int)thread->call.arguments[0]);
    }
    return (struct integer){0};
}

/* Registers tell best what a thread is doing, but they do not show that it was stopped already. */
static void settle_state(const struct snapshot *snapshot, const struct live_thread *live,
                         struct thread *row)
{
    char state = live->stat.state;
    bool is_halted = state == 'T' || (state == 't' && !snapshot->is_ours);
    bool has_no_call = live->grip != GRIP_STOPPED || !live->registers.known;
    if (row->state == THREAD_RUNNING && is_halted)
        row->state = THREAD_STOPPED;
    else if (row->state == THREAD_RUNNING && has_no_call && state != 'R')
        row->state = THREAD_WAITING;
}

static void record_thread(const struct snapshot *snapshot, const struct process_thread *thread,
                          struct dump *dump)
{
    const struct live_thread *live = map_get(&snapshot->threads_by_id, (uint64_t)thread->id);
    if (!live->has_facts)
        return;

    struct arena *arena = &dump->arena;
    struct thread *row = thread->row;
    const struct proc_stat *stat = &live->stat;
    row->name = arena_copy(arena, stat->name);
    row->user_seconds = known_real(stat->user_seconds);
    row->system_seconds = known_real(stat->system_seconds);
    row->cpu_seconds = known_real(stat->user_seconds + stat->system_seconds);
    row->age_seconds =
        known_real(snapshot->age - proc_stat_age(&snapshot->stat) + proc_stat_age(stat));
    settle_state(snapshot, live, row);

    struct kernel_thread facts = {
        .thread = row,
        .state =
            arena_format(arena, "%c", stat->state == 't' && snapshot->is_ours ? 'R' : stat->state),
        .wait_channel = dump_copy(dump, live->wait_channel),
        .voluntary_switches = live->status.voluntary_switches,
        .involuntary_switches = live->status.involuntary_switches,
        .descriptor = awaited_descriptor(thread),
    };
    const char *text =
        arena_format(arena, "thread %d is in state %s%s%s, and has used %.2f s of CPU", live->id,
                     facts.state, facts.wait_channel ? " in " : "",
                     facts.wait_channel ? facts.wait_channel : "", row->cpu_seconds.value);
    facts.input_line = row->cpu_line = proc_add_record(dump, NULL, text);
    VECTOR_ADD(arena, dump->kernel->threads, facts);
}

/* A thread that ended during the capture still counts as there. */
static void record_timers(const struct snapshot *snapshot, struct dump *dump)
{
    CLEANUP(arena_release) struct arena arena = {0};
    if (snapshot->timers.data) {
        proc_timers_record(proc_timers_parse(&arena, snapshot->timers), &snapshot->threads_by_id,
                           NULL, dump);
    }
}

void kernel_record(const struct snapshot *snapshot, const struct process *process,
                   struct dump *dump)
{
    struct arena *arena = &dump->arena;
    struct proc_status status = snapshot->status;
    status.name = snapshot->stat.name;
    if (snapshot->is_ours)
        status.tracer_id = (struct integer){0};
    proc_status_record(&status, NULL, dump);

    struct kernel_rows *rows = dump->kernel;
    rows->stopped_seconds = snapshot->stopped_seconds;
    rows->child_count = snapshot->child_count;
    rows->descriptor_count =
        (struct integer){snapshot->has_descriptors, (int64_t)snapshot->descriptors.count};
    VECTOR_FOR_EACH (descriptor, snapshot->descriptors) {
        VECTOR_ADD(arena, rows->descriptors, *descriptor);
        VECTOR_LAST(rows->descriptors)->target = dump_copy(dump, descriptor->target);
    }
    VECTOR_FOR_EACH (thread, process->threads)
        record_thread(snapshot, thread, dump);
    record_limits(snapshot->limits, dump);
    record_timers(snapshot, dump);

    if (snapshot->hindrance)
        dump_add_caveat(dump, "not-traced", dump_copy(dump, snapshot->hindrance), rows->input_line);
    if (snapshot->omission)
        dump_add_caveat(dump, "not-sampled", dump_copy(dump, snapshot->omission), 0);
    if (!snapshot->has_descriptors && snapshot->descriptors.count > 0)
        dump_add_caveat(dump, "not-sampled", "The process has too many descriptors to list", 0);
    if (snapshot->jvm_trouble)
        dump_add_caveat(dump, "no-thread-dump", dump_copy(dump, snapshot->jvm_trouble), 0);
}
