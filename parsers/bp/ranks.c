/*
 * Which writer each part is from. A process group does not say, and most indices cannot be matched
 * to one. But writers come in the order of their ranks, file by file.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "parsers/bp/output.h"

enum {
    MAX_RANK_RUNS = 8
};

uint32_t step_count_good_parts(const struct bp_step *step)
{
    uint32_t count = 0;
    VECTOR_FOR_EACH (part, step->parts)
        count += !(*part)->is_damaged;
    return count;
}

static void give_rank(struct bp_part *part, size_t rank)
{
    if (!part->has_rank)
        part->rank = (uint32_t)rank;
    part->has_rank = true;
}

/* A writer whose buffer fills up writes several groups in a step, which only the index shows. */
static void rank_all(struct bp_step *step)
{
    bool is_listed = step->listed_ranks.count == step->parts.count && step->parts.count > 0;
    if (is_listed)
        qsort(step->listed_ranks.items, step->listed_ranks.count, sizeof(uint32_t),
              compare_numbers);
    for (size_t i = 0; i < step->parts.count; i++)
        give_rank(step->parts.items[i], is_listed ? step->listed_ranks.items[i] : i);
}

static bool is_after_break(struct bp_part *const *parts, size_t i)
{
    uint32_t next_file = i > 0 ? parts[i - 1]->file->number + 1 : parts[i]->file->number;
    return parts[i]->follows_gap || parts[i]->file->number > next_file;
}

/* Parts before the one break count from `first`, and those after it back from `end`. */
static void rank_run(struct bp_part *const *parts, size_t count, size_t first, size_t end)
{
    size_t at = count;
    size_t breaks = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_after_break(parts, i) || (i == 0 && first == 0 && parts[0]->file->number > 0)) {
            at = i;
            breaks++;
        }
    }
    size_t expected = end - first;
    if (count > expected || (breaks > 1 && count < expected))
        return;
    for (size_t i = 0; i < count; i++)
        give_rank(parts[i], i < at ? first + i : end - (count - i));
}

static size_t count_in_file(const struct bp_step *step, size_t from, const struct bp_file *file)
{
    size_t count = 0;
    while (from + count < step->parts.count && step->parts.items[from + count]->file == file)
        count++;
    return count;
}

/* A whole step with as many writers shows which ranks each file has. */
static void rank_like(struct bp_step *step, const struct bp_step *model)
{
    size_t own = 0;
    for (size_t rank = 0; rank < model->parts.count;) {
        const struct bp_file *file = model->parts.items[rank]->file;
        size_t expected = count_in_file(model, rank, file);
        size_t count = count_in_file(step, own, file);
        if (count > 0)
            rank_run(step->parts.items + own, count, rank, rank + expected);
        own += count;
        rank += expected;
    }
}

void ranks_assign(struct bp_output *output)
{
    const struct bp_step *model = NULL;
    for (size_t i = output->steps.count; i-- > 0;)
        model = output->steps.items[i]->is_whole ? output->steps.items[i] : model;

    VECTOR_FOR_EACH (item, output->steps) {
        struct bp_step *step = *item;
        if (step->parts.count == step->expected_parts)
            rank_all(step);
        else if (model && model->parts.count == step->expected_parts)
            rank_like(step, model);
        else if (step->parts.count > 0)
            rank_run(step->parts.items, step->parts.count, 0, step->expected_parts);
        model = step->is_whole ? step : model;
    }
}

static bool has_one_part_each(const struct bp_step *step)
{
    uint64_t sum = 0;
    VECTOR_FOR_EACH (rank, step->listed_ranks)
        sum += *rank;
    uint64_t count = step->listed_ranks.count;
    return count == 0 || sum == count * (count - 1) / 2;
}

static void add_run(struct buffer *text, size_t *run_count, uint32_t first, uint32_t end)
{
    if (first >= end || ++*run_count > MAX_RANK_RUNS + 1)
        return;
    buffer_add(text, text->size ? ", " : "");
    if (*run_count > MAX_RANK_RUNS)
        buffer_add(text, "...");
    else if (end - first == 1)
        buffer_add_format(text, "%" PRIu32, first);
    else
        buffer_add_format(text, "%" PRIu32 "-%" PRIu32, first, end - 1);
}

const char *ranks_lost(struct arena *arena, const struct bp_step *step)
{
    if (step->is_whole || !has_one_part_each(step))
        return NULL;

    CLEANUP(buffer_release) struct buffer text = {0};
    size_t run_count = 0;
    uint32_t next = 0;
    VECTOR_FOR_EACH (item, step->parts) {
        const struct bp_part *part = *item;
        if (!part->has_rank || part->rank < next)
            return NULL;
        if (part->is_damaged)
            continue;
        add_run(&text, &run_count, next, part->rank);
        next = part->rank + 1;
    }
    add_run(&text, &run_count, next, step->expected_parts);
    return text.size ? arena_copy(arena, buffer_slice(&text)) : NULL;
}
