#include "parsers/log/grouping.h"

#include <stdlib.h>

#include "parsers/log/counter.h"

enum {
    /* A heartbeat may name this many processes in turn. */
    REMEMBERED_WORDINGS = 8
};

typedef uint64_t key_of_entry(const struct entry *entry);

static uint64_t head_of(const struct entry *entry)
{
    return entry->head;
}

static uint64_t shape_of(const struct entry *entry)
{
    return entry->shape;
}

static int compare_by(key_of_entry *key, const struct entry *one, const struct entry *other)
{
    if (key(one) != key(other))
        return key(one) < key(other) ? -1 : 1;
    return (one->number > other->number) - (one->number < other->number);
}

static int compare_heads(const void *one, const void *other)
{
    return compare_by(head_of, *(struct entry *const *)one, *(struct entry *const *)other);
}

static int compare_shapes(const void *one, const void *other)
{
    return compare_by(shape_of, *(struct entry *const *)one, *(struct entry *const *)other);
}

static struct entries take_run(struct entries *rest, key_of_entry *key)
{
    struct entries run = {rest->items, 0};
    while (run.count < rest->count && key(rest->items[run.count]) == key(run.items[0]))
        run.count++;
    rest->items += run.count;
    rest->count -= run.count;
    return run;
}

struct entries grouping_take(struct entries *rest)
{
    return take_run(rest, shape_of);
}

struct recent {
    uint64_t hashes[REMEMBERED_WORDINGS];
    size_t count;
};

/* Returns whether the hash was new. */
static bool remember(struct recent *recent, uint64_t hash)
{
    for (size_t i = 0; i < recent->count && i < REMEMBERED_WORDINGS; i++) {
        if (recent->hashes[i] == hash)
            return false;
    }
    recent->hashes[recent->count++ % REMEMBERED_WORDINGS] = hash;
    return true;
}

/*
 * Lines that agree up to a rising number are one group, whatever follows it. But a plain number
 * before a few recurring messages may only number the lines.
 */
static bool is_one_group(struct entries run)
{
    if (run.count < MIN_PATTERN_LINES || run.items[0]->head == 0)
        return false;

    struct recent shapes = {0};
    size_t rises = 0, falls = 0;
    for (size_t i = 1; i < run.count; i++) {
        rises += run.items[i]->lead_value > run.items[i - 1]->lead_value;
        falls += run.items[i]->lead_value < run.items[i - 1]->lead_value;
        remember(&shapes, run.items[i]->shape);
    }
    return counter_keeps_direction(rises, falls) &&
           (run.items[0]->lead_has_total || 2 * shapes.count > run.count);
}

void grouping_sort(struct entries all)
{
    qsort(all.items, all.count, sizeof(struct entry *), compare_heads);
    for (struct entries rest = all; rest.count > 0;) {
        struct entries run = take_run(&rest, head_of);
        if (!is_one_group(run))
            continue;
        for (size_t i = 0; i < run.count; i++)
            run.items[i]->shape = run.items[i]->head;
    }

    qsort(all.items, all.count, sizeof(struct entry *), compare_shapes);
    for (struct entries rest = all; rest.count > 0;) {
        struct entries group = grouping_take(&rest);
        struct recent wordings = {0};
        for (size_t i = 0; i < group.count; i++) {
            group.items[i]->recurs = group.count >= MIN_PATTERN_LINES;
            group.items[i]->is_new_wording = remember(&wordings, group.items[i]->wording);
        }
    }
}
