#include "parsers/live/snapshot.h"

#include <limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

enum {
    MAX_DESCRIPTORS = 100000
};

void snapshot_release(struct snapshot *snapshot)
{
    arena_release(&snapshot->arena);
    buffer_release(&snapshot->memory);
    *snapshot = (struct snapshot){0};
}

struct task snapshot_task(const struct snapshot *snapshot, const struct live_thread *thread)
{
    return (struct task){snapshot->name.id, thread->id};
}

void snapshot_find_threads(struct snapshot *snapshot)
{
    struct arena *arena = &snapshot->arena;
    pid_list ids = proc_list_threads(arena, snapshot->name.id);
    VECTOR_FOR_EACH (id, ids) {
        if (map_get(&snapshot->threads_by_id, (uint64_t)*id))
            continue;
        struct live_thread *thread = ARENA_NEW(arena, struct live_thread);
        thread->id = *id;
        map_put(&snapshot->threads_by_id, arena, (uint64_t)*id, thread);
        VECTOR_ADD(arena, snapshot->threads, thread);
    }
}

void snapshot_read_thread(struct snapshot *snapshot, struct live_thread *thread)
{
    struct arena *arena = &snapshot->arena;
    struct task task = snapshot_task(snapshot, thread);
    thread->has_facts = proc_read_stat(arena, task, &thread->stat);
    thread->status = proc_status_parse(proc_read(arena, task, "status"));
    thread->sleep = proc_read_sleep(arena, task);
    struct slice channel = proc_read(arena, task, "wchan");
    thread->wait_channel = channel.size == 0 || slice_equals(channel, "0") ? NULL : channel.data;

    bool is_alive = thread->has_facts && !proc_stat_has_ended(&thread->stat);
    if (!is_alive && thread->grip != GRIP_STOPPED)
        thread->grip = GRIP_GONE;
}

/* False if all have ended. */
static bool choose_task(struct snapshot *snapshot)
{
    VECTOR_FOR_EACH (thread, snapshot->threads) {
        if ((*thread)->grip != GRIP_GONE) {
            snapshot->task = snapshot_task(snapshot, *thread);
            return true;
        }
    }
    return false;
}

/* The mode of each link tells how its file is open. */
static void read_descriptors(struct snapshot *snapshot)
{
    struct arena *arena = &snapshot->arena;
    pid_list numbers = {0};
    snapshot->has_descriptors =
        proc_list_numbers(arena, proc_path(snapshot->task, "fd").text, &numbers) &&
        numbers.count <= MAX_DESCRIPTORS;

    for (size_t i = 0; i < numbers.count && i < MAX_DESCRIPTORS; i++) {
        struct proc_path link =
            proc_path(snapshot->task, arena_format(arena, "fd/%d", numbers.items[i]));
        char target[PATH_MAX];
        ssize_t size = readlink(link.text, target, sizeof(target));
        struct stat status;
        if (size <= 0 || lstat(link.text, &status) != 0)
            continue;
        struct descriptor descriptor = {numbers.items[i],
                                        arena_copy(arena, (struct slice){target, (size_t)size}),
                                        status.st_mode & S_IRUSR, status.st_mode & S_IWUSR};
        VECTOR_ADD(arena, snapshot->descriptors, descriptor);
    }
    snapshot->has_descriptors &= snapshot->descriptors.count > 0 || numbers.count == 0;
}

static bool has_own_root(struct task task)
{
    struct stat theirs, ours;
    return stat(proc_path(task, "ns/mnt").text, &theirs) == 0 &&
           stat("/proc/self/ns/mnt", &ours) == 0 && !file_is_same(&theirs, &ours);
}

/* What does not depend on the moment is read while the process still runs. */
static void read_surroundings(struct snapshot *snapshot)
{
    struct arena *arena = &snapshot->arena;
    snapshot->arguments = proc_read(arena, snapshot->task, "cmdline");
    snapshot->limits = proc_read(arena, snapshot->task, "limits");
    snapshot->status = proc_status_parse(proc_read(arena, snapshot->task, "status"));
    snapshot->is_ours = snapshot->status.tracer_id.value == getpid();
    snapshot->has_own_root = has_own_root(snapshot->task);
    read_descriptors(snapshot);
}

static bool waits_for_child(const struct snapshot *snapshot)
{
    VECTOR_FOR_EACH (thread, snapshot->threads) {
        const struct proc_sleep *sleep = &(*thread)->sleep;
        if (sleep->is_asleep &&
            (sleep->call_number == SYS_wait4 || sleep->call_number == SYS_waitid))
            return true;
    }
    return false;
}

/* A brief child may be gone before its turn to be sampled, but not while its parent is held. */
static struct integer count_children(struct snapshot *snapshot)
{
    int64_t count = 0;
    VECTOR_FOR_EACH (thread, snapshot->threads) {
        struct slice ids =
            proc_read(&snapshot->arena, snapshot_task(snapshot, *thread), "children");
        if (!ids.data)
            return (struct integer){0};
        while (slice_take_word(&ids).size > 0)
            count++;
    }
    return known_integer(count);
}

static void copy_held_process(struct snapshot *snapshot)
{
    struct arena *arena = &snapshot->arena;
    if (!choose_task(snapshot))
        return;
    clock_gettime(CLOCK_REALTIME, &snapshot->taken_at);
    snapshot->age = proc_stat_age(&snapshot->stat);

    /* The timers must be of the same moment as the list of threads. */
    snapshot->timers =
        proc_read_path(arena, arena_format(arena, "/proc/%d/timers", snapshot->name.id));
    struct proc_status now = proc_status_parse(proc_read(arena, snapshot->task, "status"));
    snapshot->status.queued_signals = now.queued_signals;
    snapshot->status.thread_count = now.thread_count;
    if (waits_for_child(snapshot))
        snapshot->child_count = count_children(snapshot);

    snapshot->auxiliary_vector = proc_read(arena, snapshot->task, "auxv");
    snapshot->mappings = proc_read_mappings(arena, snapshot->task);
    if (!snapshot->is_32_bit)
        memory_copy(snapshot);
}

struct error *snapshot_take(struct snapshot *snapshot, struct process_name name,
                            struct snapshot_options options)
{
    *snapshot = (struct snapshot){.name = name, .options = options};
    if (!host_architecture())
        return error_new("a live process can be read only on x86-64, aarch64, ppc64 or riscv64");
    if (!proc_read_stat(&snapshot->arena, (struct task){name.id, name.id}, &snapshot->stat) ||
        snapshot->stat.start_ticks != name.start_ticks)
        return error_new("process %d has ended", name.id);
    if (snapshot->stat.is_kernel_thread)
        return error_new("process %d is a thread of the kernel", name.id);

    snapshot_find_threads(snapshot);
    VECTOR_FOR_EACH (thread, snapshot->threads)
        snapshot_read_thread(snapshot, *thread);
    if (!choose_task(snapshot)) {
        return error_new("process %d has ended, and its parent %d has yet to wait for it", name.id,
                         snapshot->stat.parent);
    }
    read_surroundings(snapshot);
    memory_prepare_copy(snapshot);
    hold_process(snapshot, copy_held_process);

    VECTOR_FOR_EACH (thread, snapshot->threads) {
        if (!(*thread)->has_facts && (*thread)->grip != GRIP_GONE)
            snapshot_read_thread(snapshot, *thread);
    }
    if (!choose_task(snapshot) || !snapshot->taken_at.tv_sec)
        return error_new("process %d ended while it was being captured", name.id);
    snapshot->hindrance = hindrance_explain(snapshot);
    return NULL;
}
