#include "parsers/log/pattern.h"

#include <math.h>

#include "parsers/log/counter.h"
#include "parsers/log/rhythm.h"

enum {
    KEPT_LAST_LINES = 10
};

struct study {
    struct arena scratch;
    struct entries group;
    struct counter counters[MAX_QUANTITIES];
    size_t best;       /* the counter that says most */
    uint32_t *changes; /* for each line, a bit for each counter that differs from the line before */
    double *gaps;
};

static void study_release(struct study *study)
{
    arena_release(&study->scratch);
}

static void follow_numbers(struct study *study)
{
    for (size_t i = 0; i < study->group.count; i++) {
        const struct entry *entry = study->group.items[i];
        struct scan scan;
        scan_line(entry->text, &scan);
        for (size_t k = 0; k < scan.quantity_count; k++) {
            struct counter *counter = &study->counters[k];
            if (counter->readings > 0 && counter->last.value != scan.quantities[k].value)
                study->changes[i] |= 1U << k;
            counter_add(counter, scan.quantities[k], entry->seconds);
        }
    }
}

/* Returns a bit for each counter whose change is an advance. */
static uint32_t choose_counters(struct study *study, struct log_pattern *pattern)
{
    uint32_t of_kind[COUNTER_SHARE + 1] = {0};
    for (size_t k = 0; k < MAX_QUANTITIES; k++) {
        const struct counter *counter = &study->counters[k];
        enum counter_kind kind = counter_kind(counter);
        of_kind[kind] |= 1U << k;
        pattern->has_gauges |= kind == COUNTER_NONE && counter->rises + counter->falls > 0;
        if (kind > pattern->counter) {
            pattern->counter = kind;
            study->best = k;
        }
    }
    uint32_t work = of_kind[COUNTER_SHARE] | of_kind[COUNTER_WORK];
    return work ? work : of_kind[COUNTER_TICKS];
}

/* The innermost stamp before the counter that keeps pace with the clock is the job's own. */
static struct slice own_stamp(const struct study *study, const struct entry *entry, size_t clock)
{
    static const double tolerated_delay = 30;

    const struct entry *first = study->group.items[0];
    double elapsed = entry->seconds - first->seconds;
    struct scan scan;
    scan_line(entry->text, &scan);
    for (size_t i = scan.stamp_count; i-- > clock + 1;) {
        if (study->best >= scan.quantity_count ||
            scan.stamp_texts[i].data > scan.quantities[study->best].place ||
            !stamp_is_comparable(first->stamps[i], scan.stamps[i]))
            continue;
        double own_elapsed = stamp_seconds_between(first->stamps[i], scan.stamps[i]);
        if (own_elapsed > 0 && fabs(own_elapsed - elapsed) <= tolerated_delay + elapsed / 10)
            return scan.stamp_texts[i];
    }
    return scan.stamp_texts[clock];
}

/* New words are an advance too: a build names many files at each percent. */
static const struct entry *follow_advances(struct study *study, uint32_t advancing,
                                           struct log_pattern *pattern)
{
    struct entry *last = study->group.items[0];
    size_t count = 0;
    for (size_t i = 1; i < study->group.count; i++) {
        struct entry *entry = study->group.items[i];
        pattern->repeat_count++;
        if ((study->changes[i] & advancing) || entry->is_new_wording) {
            study->gaps[count++] = entry->seconds - last->seconds;
            pattern->repeat_count = 0;
            last = entry;
        }
    }

    const struct counter *best = &study->counters[study->best];
    last->is_kept = true;
    pattern->advance_count = (int64_t)count;
    pattern->advance_line = last->number;
    pattern->advance_seconds = last->seconds;
    pattern->pace = rhythm_find_pace(study->gaps, count);
    pattern->share_done = counter_share_done(best);
    pattern->total = best->last.total;
    pattern->step = best->rises > 0 ? best->gain / (double)best->rises : 0;
    return last;
}

static void describe_lines(struct study *study, struct log_pattern *pattern)
{
    struct entries group = study->group;
    for (size_t i = 0; i < group.count; i++) {
        struct entry *entry = group.items[i];
        entry->pattern = pattern;
        entry->is_kept = i + KEPT_LAST_LINES >= group.count;
        pattern->wording_count += entry->is_new_wording;
        if (i > 0)
            study->gaps[i - 1] = entry->seconds - group.items[i - 1]->seconds;
    }

    const struct entry *first = group.items[0];
    const struct entry *last = group.items[group.count - 1];
    pattern->shape = first->shape;
    pattern->line_count = (int64_t)group.count;
    pattern->first_line = first->number;
    pattern->last_line = last->number;
    pattern->first_seconds = first->seconds;
    pattern->last_seconds = last->seconds;
    pattern->beat = rhythm_find_beat(study->gaps, group.count - 1);
}

struct log_pattern *pattern_describe(struct arena *arena, struct entries group, size_t clock)
{
    CLEANUP(study_release) struct study study = {.group = group};
    study.changes = arena_allocate(&study.scratch, group.count, sizeof(*study.changes));
    study.gaps = arena_allocate(&study.scratch, group.count, sizeof(*study.gaps));

    struct log_pattern *pattern = ARENA_NEW(arena, struct log_pattern);
    describe_lines(&study, pattern);
    follow_numbers(&study);
    uint32_t advancing = choose_counters(&study, pattern);
    if (advancing) {
        const struct entry *last = follow_advances(&study, advancing, pattern);
        if (last->is_timed)
            pattern->advance_stamp = arena_copy(arena, own_stamp(&study, last, clock));
    }
    return pattern;
}
