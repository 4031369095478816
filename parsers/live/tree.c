#include "parsers/live/tree.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "parsers/procfs/status.h"

bool process_name_find(pid_t id, struct process_name *name)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct proc_status status =
        proc_status_parse(proc_read(&arena, (struct task){id, id}, "status"));
    pid_t process = (pid_t)status.process_id.value;
    struct proc_stat stat;
    if (!status.process_id.known || !proc_read_stat(&arena, (struct task){process, process}, &stat))
        return false;
    *name = (struct process_name){process, stat.start_ticks};
    return true;
}

static bool is_same_process(struct process_name a, struct process_name b)
{
    return a.id == b.id && a.start_ticks == b.start_ticks;
}

bool process_name_is_in_use(struct process_name name)
{
    struct process_name found;
    return process_name_find(name.id, &found) && is_same_process(found, name);
}

/* The descriptor pins the process between the check and the signal. Linux has it from 5.3 on. */
bool process_name_signal(struct process_name name, int signal)
{
    CLEANUP(descriptor_close) int pinned = (int)syscall(SYS_pidfd_open, name.id, 0);
    if (!process_name_is_in_use(name))
        return false;
    if (pinned >= 0 && syscall(SYS_pidfd_send_signal, pinned, signal, NULL, 0) == 0)
        return true;
    return (pinned < 0 || errno != ESRCH) && kill(name.id, signal) == 0;
}

/* A main thread that has ended is a zombie while the other threads run on. */
static bool is_alive(struct arena *arena, pid_t id, const struct proc_stat *stat)
{
    return !proc_stat_has_ended(stat) || proc_list_threads(arena, id).count > 1;
}

/* Not every kernel lists a process's children, so each process is asked for its parent. */
static struct map index_by_parent(struct arena *arena)
{
    struct map children = {0};
    pid_list all = {0};
    proc_list_numbers(arena, "/proc", &all);
    VECTOR_FOR_EACH (id, all) {
        struct proc_stat stat;
        if (!proc_read_stat(arena, (struct task){*id, *id}, &stat) || !is_alive(arena, *id, &stat))
            continue;
        process_names *siblings = map_get(&children, (uint64_t)stat.parent);
        if (!siblings) {
            siblings = ARENA_NEW(arena, process_names);
            map_put(&children, arena, (uint64_t)stat.parent, siblings);
        }
        VECTOR_ADD(arena, *siblings, (struct process_name){*id, stat.start_ticks});
    }
    return children;
}

bool process_names_have(process_names names, struct process_name name)
{
    VECTOR_FOR_EACH (other, names) {
        if (is_same_process(*other, name))
            return true;
    }
    return false;
}

/* How many of its sort have been met before this process. */
static size_t count_twins(struct arena *arena, struct map *counts, pid_t id)
{
    struct proc_stat stat = {slice_of("")};
    proc_read_stat(arena, (struct task){id, id}, &stat);
    uint64_t sort = hash_slice((uint64_t)stat.state, stat.name);
    size_t *count = map_get(counts, sort);
    if (!count) {
        count = ARENA_NEW(arena, size_t);
        map_put(counts, arena, sort, count);
    }
    return (*count)++;
}

process_names process_names_thin_out(struct arena *arena, process_names names, size_t count)
{
    struct map counts = {0};
    VECTOR(size_t) ranks = {0};
    VECTOR_FOR_EACH (name, names)
        VECTOR_ADD(arena, ranks, count_twins(arena, &counts, name->id));

    /* Every rank below this one fits, and `room` is what is left for it. */
    size_t last_rank = 0;
    size_t room = count;
    for (; last_rank < count; last_rank++) {
        size_t size = 0;
        VECTOR_FOR_EACH (rank, ranks)
            size += *rank == last_rank;
        if (size > room)
            break;
        room -= size;
    }

    process_names kept = {0};
    for (size_t i = 0; i < ranks.count; i++) {
        bool takes_room = ranks.items[i] == last_rank && room > 0;
        room -= takes_room;
        if (ranks.items[i] < last_rank || takes_room)
            VECTOR_ADD(arena, kept, names.items[i]);
    }
    return kept;
}

process_names tree_descendants(struct arena *arena, pid_t root, struct process_name left_out)
{
    CLEANUP(arena_release) struct arena scratch = {0};
    struct map children = index_by_parent(&scratch);
    process_names found = {0};
    for (size_t done = 0; done <= found.count; done++) {
        pid_t parent = done == 0 ? root : found.items[done - 1].id;
        const process_names *siblings = map_get(&children, (uint64_t)parent);
        for (size_t i = 0; siblings && i < siblings->count; i++) {
            /* Pids that change hands during the scan could close a circle. */
            struct process_name child = siblings->items[i];
            if (child.id != root && !is_same_process(child, left_out))
                VECTOR_ADD(arena, found, child);
        }
    }
    return found;
}
