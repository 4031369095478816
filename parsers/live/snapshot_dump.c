/* Presents a snapshot as the core parser's process, so that all of that parser serves it too. */
#include "base/hash.h"
#include "parsers/core/attempts.h"
#include "parsers/core/process.h"
#include "parsers/live/snapshot.h"

struct job {
    const struct snapshot *snapshot;
    const struct core_options *options;
};

const char *snapshot_label(const struct snapshot *snapshot, struct arena *arena)
{
    /* These would make it pass for a directory or an archive. */
    char *name = arena_copy(arena, snapshot->stat.name);
    for (char *c = name; (c = strpbrk(c, "/\\!"));)
        *c = '_';
    return arena_format(arena, "%s[%d]", name, snapshot->name.id);
}

/* Our stop ends a transfer that was part done, so the registers show no sleep where there was one.
 */
static bool was_cut_by_stop(const struct live_thread *thread)
{
    const struct architecture *architecture = host_architecture();
    return host_call_can_be_cut(&thread->sleep) &&
           thread->registers.values[architecture->pc] == thread->sleep.pc &&
           thread->registers.values[architecture->stack_pointer] == thread->sleep.stack_pointer;
}

static struct system_call call_from_proc(const struct live_thread *thread)
{
    const struct proc_sleep *sleep = &thread->sleep;
    if (!thread->registers.known || sleep->call_number < 0)
        return (struct system_call){CALL_NONE};
    struct system_call call = {CALL_ASLEEP, (uint64_t)sleep->call_number};
    memcpy(call.arguments, sleep->arguments, sizeof(call.arguments));
    return call;
}

static struct signal_record signal_of(const struct live_thread *thread)
{
    const siginfo_t *stop = &thread->stop;
    return (struct signal_record){stop->si_signo, true, stop->si_code, (uintptr_t)stop->si_addr,
                                  stop->si_pid};
}

static void add_thread(struct process *process, const struct snapshot *snapshot,
                       const struct live_thread *live)
{
    struct process_thread thread = {
        .id = live->id,
        .inner_id = live->status.inner_thread_id,
        .registers = live->registers,
        .vector_notes = live->vector_notes,
        .thread_pointer = live->thread_pointer,
        .is_call_given =
            live->grip != GRIP_STOPPED || !live->registers.known || was_cut_by_stop(live),
    };
    if (thread.is_call_given)
        thread.call = call_from_proc(live);
    if (snapshot->status.inner_process_id.value == snapshot->name.id)
        thread.inner_id = known_integer(live->id);
    if (live->id == snapshot->options.signalled_thread)
        thread.signal = signal_of(live);
    process->was_running |= live->grip != GRIP_STOPPED && !live->has_stayed;
    VECTOR_ADD(&process->arena, process->threads, thread);
}

/* As in a core, the signalled thread comes first. */
static void add_threads(struct process *process, const struct snapshot *snapshot)
{
    const struct live_thread *signalled =
        map_get(&snapshot->threads_by_id, (uint64_t)snapshot->options.signalled_thread);
    if (signalled && signalled->grip != GRIP_GONE)
        add_thread(process, snapshot, signalled);
    VECTOR_FOR_EACH (thread, snapshot->threads) {
        if (*thread != signalled && (*thread)->grip != GRIP_GONE)
            add_thread(process, snapshot, *thread);
    }
}

static struct slice command_line(struct arena *arena, struct slice arguments)
{
    char *text = arena_copy(arena, arguments.data ? arguments : slice_of(""));
    for (size_t i = 0; i < arguments.size; i++) {
        if (text[i] == '\0')
            text[i] = ' ';
    }
    return slice_trim(slice_of(text));
}

static void open_process(struct process *process, const struct snapshot *snapshot)
{
    const struct architecture *architecture = host_architecture();
    *process = (struct process){
        .path = "/proc/",
        .bytes = buffer_slice(&snapshot->memory),
        .headers = {true, architecture->is_big_endian, .type = ET_CORE,
                    .machine = architecture->machine},
        .architecture = architecture,
        .segments = {snapshot->segments.items, snapshot->segments.count, snapshot->segments.count},
        .writer = WRITER_CAPTURE,
        .id = known_integer(snapshot->name.id),
        .parent_id = known_integer(snapshot->stat.parent),
        .group_id = known_integer(snapshot->stat.group),
        .is_forked = known_integer(snapshot->stat.is_forked),
        .name = snapshot->stat.name,
        .auxiliary_vector = snapshot->auxiliary_vector,
        .has_all_notes = true,
        .was_running = snapshot->is_32_bit,
    };
    process->arguments = command_line(&process->arena, snapshot->arguments);
    add_threads(process, snapshot);
    VECTOR_FOR_EACH (mapping, snapshot->mappings) {
        struct file_mapping file = {mapping->start, mapping->end, mapping->file_offset,
                                    mapping->name};
        if (mapping->is_file)
            VECTOR_ADD(&process->arena, process->file_mappings, file);
    }
}

/* The kernel still has a program that was deleted or rebuilt, and the files of a container. */
static struct file_search search_for(const struct job *job, struct process *process)
{
    const struct snapshot *snapshot = job->snapshot;
    struct file_search search = job->options->search;
    if (!search.sysroot && snapshot->has_own_root)
        search.sysroot =
            arena_copy(&process->arena, slice_of(proc_path(snapshot->task, "root").text));

    const struct file_mapping *program =
        memory_file_mapping_at(process, notes_auxiliary_value(process, AT_ENTRY));
    struct slice path = slice_of(program ? program->path : "");
    if (!search.executable && slice_drop_suffix(&path, " (deleted)"))
        search.executable =
            arena_copy(&process->arena, slice_of(proc_path(snapshot->task, "exe").text));
    return search;
}

static void record_mappings(const struct snapshot *snapshot, struct dump *dump)
{
    size_t next = 0;
    VECTOR_FOR_EACH (mapping, snapshot->mappings) {
        struct mapping row = {
            .start = (int64_t)mapping->start,
            .end = (int64_t)mapping->end,
            .permissions = {mapping->is_readable ? 'r' : '-', mapping->is_writable ? 'w' : '-',
                            mapping->is_executable ? 'x' : '-'},
            .path = mapping->is_file ? dump_copy(dump, mapping->name) : NULL,
        };
        const struct elf_segment *segments = snapshot->segments.items;
        for (; next < snapshot->segments.count && segments[next].address < mapping->end; next++)
            row.dumped_bytes += (int64_t)segments[next].file_size;
        VECTOR_ADD(&dump->arena, dump->mappings, row);
    }
}

static void record_identity(const struct snapshot *snapshot, struct dump *dump)
{
    struct timespec taken_at = snapshot->taken_at;
    dump_set_time(dump, taken_at);
    dump->uptime_seconds = known_real(snapshot->age);
    dump->process_key = hash_number(dump->process_key, (uint64_t)snapshot->name.start_ticks);
    dump->digest = hash_number(hash_number(dump->process_key, (uint64_t)taken_at.tv_sec),
                               (uint64_t)taken_at.tv_nsec);
}

static struct error *build_dump(const void *context, struct means means, struct dump *dump)
{
    const struct job *job = context;
    const struct snapshot *snapshot = job->snapshot;
    struct process process;
    open_process(&process, snapshot);
    process.uses_libdw = means.uses_libdw;
    struct file_search search = search_for(job, &process);
    if (process.bytes.size > 0)
        modules_find(&process, &search);

    dump->path = snapshot_label(snapshot, &dump->arena);
    dump->kind = "capture";
    record_modules(&process, dump);
    record_mappings(snapshot, dump);
    record_state(&process, means.examine, dump);
    kernel_record(snapshot, &process, dump);
    record_identity(snapshot, dump);

    /* They are places in our copy, which is not kept. */
    VECTOR_FOR_EACH (record, dump->records)
        record->offset = (struct integer){0};
    return NULL;
}

struct error *snapshot_read(const struct snapshot *snapshot, const struct core_options *options,
                            struct dump_sink sink)
{
    return attempts_build(build_dump, &(struct job){snapshot, options}, options->examine, sink);
}
