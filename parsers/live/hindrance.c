/* Why a process could not be stopped, and what would allow it. The kernel says only EPERM. */
#include <inttypes.h>
#include <unistd.h>

#include "parsers/live/snapshot.h"

enum yama_scope {
    YAMA_OFF,
    YAMA_DESCENDANTS_ONLY,
    YAMA_ADMIN_ONLY,
    YAMA_NOBODY,
};

static int64_t read_yama_scope(struct arena *arena)
{
    struct slice text = proc_read_path(arena, "/proc/sys/kernel/yama/ptrace_scope");
    int64_t scope = YAMA_OFF;
    slice_take_decimal(&text, &scope);
    return scope;
}

static const char *explain_refusal(struct snapshot *snapshot)
{
    struct arena *arena = &snapshot->arena;
    const struct proc_status *status = &snapshot->status;
    if (status->tracer_id.value > 0) {
        return arena_format(arena, "process %" PRId64 " is tracing it already; detach that first",
                            status->tracer_id.value);
    }

    int64_t scope = read_yama_scope(arena);
    if (scope >= YAMA_NOBODY)
        return "kernel.yama.ptrace_scope is 3, which forbids all tracing until the next boot";
    if (geteuid() == 0) {
        return "there is no permission to trace it; in a container, add the capability "
               "(docker run --cap-add SYS_PTRACE)";
    }
    if (status->user_id.value != geteuid()) {
        return arena_format(arena,
                            "there is no permission to trace a process of user %" PRId64
                            "; run triage as that user, or with sudo",
                            status->user_id.value);
    }
    if (scope == YAMA_DESCENDANTS_ONLY) {
        return "kernel.yama.ptrace_scope is 1, so only an ancestor has permission to trace it; "
               "start it with 'triage run', or use sudo";
    }
    if (scope == YAMA_ADMIN_ONLY)
        return "kernel.yama.ptrace_scope is 2, so only root has permission to trace it; use sudo";
    return "there is no permission to trace it, as when a process has changed its user or turned "
           "off its dumps, or a sandbox forbids it; use sudo";
}

static const char *explain_unstopped(struct snapshot *snapshot)
{
    const struct live_thread *first = NULL;
    size_t count = 0;
    VECTOR_FOR_EACH (thread, snapshot->threads) {
        if ((*thread)->grip == GRIP_SEIZED && count++ == 0)
            first = *thread;
    }
    if (!first)
        return NULL;

    struct arena *arena = &snapshot->arena;
    const char *others = count > 1 ? arena_format(arena, " and %zu more", count - 1) : "";
    if (first->stat.state != 'D') {
        return arena_format(arena, "thread %d%s did not stop in time; try again", first->id,
                            others);
    }
    return arena_format(arena,
                        "thread %d%s cannot be stopped before leaving the kernel%s%s; as root, "
                        "/proc/%d/stack shows more",
                        first->id, others, first->wait_channel ? ", in " : "",
                        first->wait_channel ? first->wait_channel : "", first->id);
}

const char *hindrance_explain(struct snapshot *snapshot)
{
    if (snapshot->refusal)
        return explain_refusal(snapshot);
    if (snapshot->is_32_bit)
        return "it is a 32-bit program, and only the stacks of 64-bit ones are read";
    VECTOR_FOR_EACH (segment, snapshot->segments) {
        if (segment->file_size > 0)
            return explain_unstopped(snapshot);
    }
    return "its memory could not be read: it may be ending, or a sandbox forbids process_vm_readv";
}
