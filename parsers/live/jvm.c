#include "parsers/live/jvm.h"

static bool runs_library(const struct snapshot *snapshot, const char *name_start)
{
    VECTOR_FOR_EACH (mapping, snapshot->mappings) {
        if (mapping->is_executable &&
            slice_starts_with(slice_base_name(slice_of(mapping->name)), name_start))
            return true;
    }
    return false;
}

/* A program may link libjvm and never start it. JDK 8 does not name its threads to the kernel. */
static bool has_started_hotspot(const struct snapshot *snapshot)
{
    VECTOR_FOR_EACH (thread, snapshot->threads) {
        if (slice_equals((*thread)->stat.name, "VM Thread"))
            return true;
    }
    VECTOR_FOR_EACH (mapping, snapshot->mappings) {
        if (slice_contains(slice_of(mapping->name), "/hsperfdata_"))
            return true;
    }
    return false;
}

enum jvm_kind jvm_recognise(const struct snapshot *snapshot)
{
    /* The forked copy of a JVM has its libraries and handlers, and only one thread. */
    if (snapshot->stat.is_forked && snapshot->threads.count == 1)
        return JVM_NONE;
    if (runs_library(snapshot, "libj9vm"))
        return JVM_OPENJ9;
    return runs_library(snapshot, "libjvm.so") && has_started_hotspot(snapshot) ? JVM_HOTSPOT
                                                                                : JVM_NONE;
}

struct error *jvm_request_dump(struct snapshot *snapshot, struct waiter waiter,
                               struct jvm_dump *dump)
{
    if (snapshot->stat.state == 'T' || (snapshot->status.tracer_id.value > 0 && !snapshot->is_ours))
        return error_new("it is stopped or traced, and cannot answer");

    /* jcmd sends SIGQUIT too, unless the JVM is listening for it already. */
    bool is_hotspot = jvm_recognise(snapshot) == JVM_HOTSPOT;
    struct proc_status now =
        proc_status_parse(proc_read(&snapshot->arena, snapshot->task, "status"));
    if (!process_name_is_in_use(snapshot->name))
        return error_new("it has ended");
    if (!signal_is_among(now.caught_signals, SIGQUIT) &&
        !(is_hotspot && hotspot_is_listening(snapshot)))
        return error_new("it does not handle SIGQUIT, as under -Xrs, so asking could end it");

    return is_hotspot ? hotspot_request_dump(snapshot, waiter, dump)
                      : openj9_request_dump(snapshot, waiter, dump);
}
