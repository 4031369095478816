#include "parsers/procfs/status.h"

#include <inttypes.h>

#include "parsers/decimal.h"
#include "parsers/procfs/fields.h"

bool proc_status_recognises(struct slice head)
{
    struct proc_fields fields = proc_fields_of(head);
    return slice_starts_with(fields.rest, "Name:") && proc_fields_have(fields, "Tgid") &&
           proc_fields_have(fields, "PPid");
}

/* An id is given for each PID namespace, from ours inwards. */
static struct integer innermost_id(struct slice ids)
{
    struct slice last = ids;
    while (ids.size > 0)
        last = slice_take_word(&ids);
    return decimal_take(&last);
}

static void read_line(struct proc_status *status, struct slice key, struct slice value)
{
    const struct {
        const char *key;
        struct integer *field;
    } numbers[] = {
        {"Tgid", &status->process_id},
        {"PPid", &status->parent_id},
        {"TracerPid", &status->tracer_id},
        {"Uid", &status->user_id},
        {"Threads", &status->thread_count},
        {"VmRSS", &status->resident_kilobytes},
        {"voluntary_ctxt_switches", &status->voluntary_switches},
        {"nonvoluntary_ctxt_switches", &status->involuntary_switches},
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (slice_equals(key, numbers[i].key))
            *numbers[i].field = decimal_take(&value);
    }

    if (slice_equals(key, "Name")) {
        status->name = value;
    } else if (slice_equals(key, "State")) {
        status->state = value;
    } else if (slice_equals(key, "NStgid")) {
        status->inner_process_id = innermost_id(value);
    } else if (slice_equals(key, "NSpid")) {
        status->inner_thread_id = innermost_id(value);
    } else if (slice_equals(key, "SigCgt")) {
        slice_take_hex(&value, &status->caught_signals);
    } else if (slice_equals(key, "SigIgn")) {
        slice_take_hex(&value, &status->ignored_signals);
    } else if (slice_equals(key, "SigQ")) {
        /* "Unlimited" is a number too large to be read, and so stays unknown. */
        status->queued_signals = decimal_take(&value);
        if (slice_take_prefix(&value, "/"))
            status->signal_quota = decimal_take(&value);
    }
}

struct proc_status proc_status_parse(struct slice text)
{
    struct proc_status status = {slice_of(""), slice_of("")};
    struct proc_fields fields = proc_fields_of(text);
    for (struct slice key, value; proc_fields_next(&fields, &key, &value);)
        read_line(&status, key, value);
    if (!status.inner_process_id.known)
        status.inner_process_id = status.process_id;
    return status;
}

struct kernel_rows *kernel_rows_of(struct dump *dump)
{
    if (!dump->kernel)
        dump->kernel = ARENA_NEW(&dump->arena, struct kernel_rows);
    return dump->kernel;
}

int64_t proc_add_record(struct dump *dump, const char *file, const char *text)
{
    int64_t number = dump_add_record(dump, (struct integer){0}, text, NULL);
    VECTOR_LAST(dump->records)->file = file;
    return number;
}

void proc_status_record(const struct proc_status *status, const char *file, struct dump *dump)
{
    struct arena *arena = &dump->arena;
    struct kernel_rows *rows = kernel_rows_of(dump);
    rows->name = arena_copy(arena, status->name);
    rows->state = status->state.size ? arena_copy(arena, slice_first(status->state, 1)) : NULL;
    rows->parent_pid = status->parent_id;
    rows->tracer_pid = (struct integer){status->tracer_id.value > 0, status->tracer_id.value};
    rows->thread_count = status->thread_count;
    rows->resident_bytes.known = status->resident_kilobytes.known &&
                                 !__builtin_mul_overflow(status->resident_kilobytes.value, 1024,
                                                         &rows->resident_bytes.value);
    rows->queued_signals = status->queued_signals;
    rows->signal_quota = status->signal_quota;
    rows->input_line =
        proc_add_record(dump, file, arena_format(arena, "State: %.*s", SLICE_ARGS(status->state)));

    if (status->queued_signals.known && status->signal_quota.known) {
        const char *text = arena_format(arena, "SigQ: %" PRId64 "/%" PRId64,
                                        status->queued_signals.value, status->signal_quota.value);
        rows->quota_line = proc_add_record(dump, file, text);
    }
}
