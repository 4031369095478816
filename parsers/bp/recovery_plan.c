/* What a recovery keeps: every whole step, and the attributes that were in force in them. */
#include "parsers/bp/group.h"
#include "parsers/bp/recovery.h"
#include "parsers/bp/v5.h"

static void keep_step(struct recovery *recovery, const struct bp_step *step,
                      const struct map *files)
{
    struct arena *arena = &recovery->output->arena;
    struct kept_step *kept = &recovery->steps.items[recovery->steps.count++];
    *kept = (struct kept_step){step, (uint32_t)recovery->steps.count};
    kept->parts.count = step->parts.count;
    kept->parts.items = arena_allocate(arena, step->parts.count, sizeof(struct kept_part));

    for (size_t i = 0; i < step->parts.count; i++) {
        struct bp_part *part = step->parts.items[i];
        part->is_kept = true;
        struct kept_file *file = map_get(files, (uintptr_t)part->file);
        kept->parts.items[i] = (struct kept_part){part, kept};
        VECTOR_ADD(arena, file->parts, &kept->parts.items[i]);

        /* A group in a subfile is read again for the index of them all. */
        uint64_t more = part->file->role == BP_SUBFILE ? part->size : 0;
        recovery->progress.total +=
            part->size + (step->v5 ? step->v5->data_sizes[part->rank] : more);
    }
}

/* NULL if there is none. */
static struct kept_step *first_kept_from(const struct recovery *recovery, uint32_t time)
{
    size_t low = 0;
    for (size_t high = recovery->steps.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (recovery->steps.items[middle].step->time < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low < recovery->steps.count ? &recovery->steps.items[low] : NULL;
}

/* ADIOS2 writes an attribute once, so a step that is dropped must hand its own on. */
static void carry_attributes(struct recovery *recovery)
{
    VECTOR_FOR_EACH (attribute, recovery->output->attributes) {
        struct kept_step *step = first_kept_from(recovery, attribute->time);
        /* A last step with only attributes is no step, and is not dropped. */
        if (!step && (*VECTOR_LAST(recovery->output->steps))->is_whole)
            step = VECTOR_LAST(recovery->steps);
        if (step)
            VECTOR_ADD(&recovery->output->arena, step->attributes, attribute);
        recovery->has_cut_attribute |= step && attribute->type &&
                                       attribute->type->class == BP_TEXT &&
                                       attribute->record->value.size > UINT16_MAX;
    }
}

/* A step has room for one block from each writer. What does not fit waits for the next, in order.
 */
static void carry_attribute_blocks(struct recovery *recovery)
{
    struct bp_output *output = recovery->output;
    VECTOR(struct slice) queue = {0};
    size_t next = 0;
    struct kept_step *kept = recovery->steps.items;
    for (size_t i = 0; kept < recovery->steps.items + recovery->steps.count; i++) {
        const struct bp_step *step = output->steps.items[i];
        struct slice *blocks = step->v5 ? step->v5->attribute_blocks : NULL;
        bool must_carry = next < queue.count || !step->is_whole;
        for (size_t rank = 0; must_carry && blocks && rank < step->parts.count; rank++) {
            if (blocks[rank].size > 0)
                VECTOR_ADD(&output->arena, queue, blocks[rank]);
        }
        if (!step->is_whole)
            continue;

        if (must_carry)
            blocks = arena_allocate(&output->arena, step->parts.count, sizeof(*blocks));
        for (size_t rank = 0; blocks && next < queue.count && rank < step->parts.count; rank++)
            blocks[rank] = queue.items[next++];
        (kept++)->attribute_blocks = blocks;
    }
    recovery->has_lost_attributes = next < queue.count;
}

void recovery_plan(struct recovery *recovery)
{
    struct bp_output *output = recovery->output;
    struct map files = {0};
    VECTOR_FOR_EACH (file, output->files) {
        if (!output_has_data_in(output, *file))
            continue;
        struct kept_file *kept = ARENA_NEW(&output->arena, struct kept_file);
        kept->file = *file;
        map_put(&files, &output->arena, (uintptr_t)*file, kept);
        VECTOR_ADD(&output->arena, recovery->files, kept);
    }

    VECTOR_RESERVE(&output->arena, recovery->steps, output->steps.count);
    VECTOR_FOR_EACH (step, output->steps) {
        if ((*step)->is_whole)
            keep_step(recovery, *step, &files);
    }
    if (recovery->steps.count == 0)
        return;
    if (output->version == 5)
        carry_attribute_blocks(recovery);
    else
        carry_attributes(recovery);
}
