#include "parsers/procfs/timers.h"

#include <inttypes.h>

#include "parsers/procfs/fields.h"
#include "parsers/procfs/status.h"

enum {
    MAX_NOTIFY_SIZE = 40
};

bool proc_timers_recognises(struct slice head)
{
    struct proc_fields fields = proc_fields_of(head);
    return slice_starts_with(fields.rest, "ID:") && proc_fields_have(fields, "signal") &&
           proc_fields_have(fields, "notify");
}

static void read_notify(struct proc_timer *timer, struct slice value)
{
    timer->notify = slice_first(value, MAX_NOTIFY_SIZE);
    slice_take_until(&value, "/");
    timer->aims_at_thread = slice_take_prefix(&value, "tid.");
    if (timer->aims_at_thread || slice_take_prefix(&value, "pid."))
        timer->target.known = slice_take_decimal(&value, &timer->target.value) && value.size == 0;
}

proc_timers proc_timers_parse(struct arena *arena, struct slice text)
{
    proc_timers timers = {0};
    struct proc_timer *timer = NULL;
    struct proc_fields fields = proc_fields_of(text);
    for (struct slice key, value; proc_fields_next(&fields, &key, &value);) {
        int64_t id;
        if (slice_equals(key, "ID") && slice_take_decimal(&value, &id)) {
            VECTOR_ADD(arena, timers, (struct proc_timer){id, .notify = slice_of("")});
            timer = VECTOR_LAST(timers);
        } else if (timer && slice_equals(key, "signal")) {
            timer->signal.known = slice_take_decimal(&value, &timer->signal.value);
        } else if (timer && slice_equals(key, "notify")) {
            read_notify(timer, value);
        }
    }
    return timers;
}

void proc_timers_record(proc_timers timers, const struct map *thread_ids, const char *file,
                        struct dump *dump)
{
    struct arena *arena = &dump->arena;
    struct map callbacks = {0};
    VECTOR_FOR_EACH (row, dump->timers) {
        if (row->callback)
            map_put(&callbacks, arena, (uint64_t)row->kernel_id, (void *)row->callback);
    }
    dump->timers.count = 0;

    VECTOR_FOR_EACH (timer, timers) {
        struct timer row = {timer->id, map_get(&callbacks, (uint64_t)timer->id),
                            .signal = timer->signal};
        if (timer->aims_at_thread && timer->target.known) {
            row.target_id = timer->target;
            if (thread_ids)
                row.target_exists =
                    known_integer(map_get(thread_ids, (uint64_t)timer->target.value) != NULL);
        }
        const char *text = arena_format(arena, "timer %" PRId64 ", notify: %.*s", timer->id,
                                        SLICE_ARGS(timer->notify));
        row.input_line = proc_add_record(dump, file, text);
        VECTOR_ADD(arena, dump->timers, row);
    }
    kernel_rows_of(dump)->timer_count = known_integer((int64_t)timers.count);
}
