#include <stdlib.h>

#include "parsers/bp/v5.h"

struct extent {
    uint64_t start;
    uint64_t end;
    struct bp_step *step;
    struct bp_part *part;
};

static int compare_extents(const void *first, const void *second)
{
    const struct extent *a = first;
    const struct extent *b = second;
    if (a->part->file != b->part->file)
        return a->part->file->number < b->part->file->number ? -1 : 1;
    return (a->start > b->start) - (a->start < b->start);
}

/* Its payloads take at least this much, in its first flush. */
static struct extent extent_of(struct bp_step *step, struct bp_part *part)
{
    const uint64_t *positions = v5_positions(step->v5, part->rank);
    uint64_t size = part->payload_size;
    if (step->v5->flush_count > 0 && positions[1] < size)
        size = positions[1];
    return (struct extent){positions[0], positions[0] + size, step, part};
}

static void blame(struct bp_output *output, const struct extent *extent)
{
    struct bp_step *step = extent->step;
    extent->part->is_damaged = true;
    if (step->reason)
        return;
    step->reason = "its place in the data files is lost";
    output_add_fault(output, (struct bp_fault){BP_GARBLED, BP_INDEX, output->top, step->v5->record,
                                               "a writer's data is said to overlap another's",
                                               step->time, step->time});
}

/* Returns whether `earlier` still stands. If the stored ranges clear neither, or both, both go. */
static bool settle(struct bp_output *output, const struct extent *earlier,
                   const struct extent *later)
{
    bool is_earlier_right = v5_is_confirmed(output, earlier->step, earlier->part);
    bool is_later_right = v5_is_confirmed(output, later->step, later->part);
    if (!is_earlier_right || is_later_right)
        blame(output, earlier);
    if (!is_later_right || is_earlier_right)
        blame(output, later);
    return !earlier->part->is_damaged;
}

void v5_check_overlaps(struct bp_output *output)
{
    CLEANUP(arena_release) struct arena arena = {0};
    VECTOR(struct extent) extents = {0};
    VECTOR_FOR_EACH (step, output->steps) {
        VECTOR_FOR_EACH (part, (*step)->parts) {
            struct extent extent = extent_of(*step, *part);
            if (!(*part)->is_damaged && extent.end > extent.start)
                VECTOR_ADD(&arena, extents, extent);
        }
    }
    if (extents.count == 0)
        return;

    qsort(extents.items, extents.count, sizeof(struct extent), compare_extents);
    const struct extent *earlier = extents.items;
    for (const struct extent *later = earlier + 1; later < extents.items + extents.count; later++) {
        bool overlaps = later->part->file == earlier->part->file && later->start < earlier->end;
        if (!overlaps || !settle(output, earlier, later))
            earlier = later;
    }
}
