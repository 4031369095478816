/*
 * Which steps are whole, in versions 1 to 4. An index settles that for the steps it lists. For the
 * others, a step that borders on damage or on the end of a file is compared with a whole one
 * nearby.
 */
#include "parsers/bp/output.h"

enum {
    MIN_GROUP_SIZE = 48,
    MAX_STEPS_IN_GAP = 100000,
};

static bool is_listed(const struct bp_step *step)
{
    return step->listed_ranks.count > 0 || step->has_listed_blocks;
}

/* Times are 0 and UINT32_MAX where the gap starts or ends the file. */
static void open_around_gap(struct bp_output *output, struct bp_gap *gap, uint32_t before,
                            uint32_t after)
{
    gap->fault.first_time = before < after ? before : after;
    gap->fault.last_time = before < after ? after : before;
    if (gap->is_padding)
        return;

    uint32_t time = (uint32_t)gap->time.value;
    if (gap->time.known && time >= before && time <= after && (time <= before + 1 || before == 0))
        output_step(output, time)->has_lost_part = true;
    if (before == after)
        output_step(output, before)->has_lost_part = true;

    /* Whole steps can have gone. */
    uint64_t room = (gap->end - gap->start) / MIN_GROUP_SIZE;
    if (before < after &&
        after - before - 1 <= (room < MAX_STEPS_IN_GAP ? room : MAX_STEPS_IN_GAP)) {
        for (time = before + 1; time < after && output->steps.count < MAX_STEPS_IN_GAP; time++)
            output_step(output, time)->is_open = true;
    }
}

/* Returns the time from which steps may lack something of this file's. */
static uint64_t gather_file(struct bp_output *output, struct bp_file *file)
{
    bool is_in_order = true;
    size_t gap = 0;
    struct bp_step *step = NULL;
    VECTOR_FOR_EACH (part, file->parts) {
        struct bp_step *before = step;
        step = before && before->time == part->time ? before : output_step(output, part->time);
        VECTOR_ADD(&output->arena, step->parts, part);
        is_in_order &= !before || before->time <= step->time;

        for (; gap < file->gaps.count && file->gaps.items[gap].start < part->offset; gap++) {
            open_around_gap(output, &file->gaps.items[gap], before ? before->time : 0, step->time);
            step->is_open = true;
            if (before)
                before->is_open = true;
        }
    }

    bool ends_cleanly = file->is_closed && gap == file->gaps.count;
    for (; gap < file->gaps.count; gap++)
        open_around_gap(output, &file->gaps.items[gap], step ? step->time : 0, UINT32_MAX);
    return step && is_in_order ? (uint64_t)step->time + ends_cleanly : 0;
}

/* An append after a kill writes the unfinished step again, and leaves the first attempt behind. */
static void drop_leftovers(struct bp_output *output, struct bp_step *step)
{
    size_t listed = 0;
    VECTOR_FOR_EACH (part, step->parts)
        listed += (*part)->is_listed || (*part)->block_count == 0;
    if (!step->has_listed_blocks || listed == step->parts.count ||
        listed != step->listed_ranks.count)
        return;

    size_t count = 0;
    VECTOR_FOR_EACH (part, step->parts) {
        const struct bp_part *last = VECTOR_LAST((*part)->file->parts);
        if ((*part)->is_listed || (*part)->block_count == 0 || !last->is_listed)
            step->parts.items[count++] = *part;
    }
    output->has_leftovers |= count < step->parts.count;
    step->parts.count = count;
    step->text_digest = step->listed_text_digest;
}

static bool has_data_fault(const struct bp_output *output)
{
    VECTOR_FOR_EACH (file, output->files) {
        if ((*file)->role == BP_SUBFILE && (*file)->bytes.size == 0)
            return true;
        VECTOR_FOR_EACH (gap, (*file)->gaps) {
            if (!gap->is_padding)
                return true;
        }
    }
    return false;
}

/* Whether a step that has no part ever had one. Damage to a time in an index makes up a step. */
static bool has_existed(const struct bp_output *output, const struct bp_step *step,
                        bool may_have_lost, bool lists_groups)
{
    bool has_stray = step->stray.in_index.file != NULL;
    if (step->is_visible)
        return true;
    if (step->listed_ranks.count > 0)
        return has_stray || may_have_lost;
    /* A gap suggests it. But a step with only attributes leaves junk, and is in no index. */
    if (step->has_lost_part || step->is_open)
        return has_stray || (may_have_lost && !output->has_whole_index);
    /* Only blocks name it, which a whole list of groups overrules. */
    return has_stray && (!lists_groups || output->dialect.has_tags);
}

static void drop_invented_steps(struct bp_output *output)
{
    bool may_have_lost = has_data_fault(output);
    bool lists_groups = false;
    VECTOR_FOR_EACH (step, output->steps)
        lists_groups |= (*step)->listed_ranks.count > 0;

    size_t count = 0;
    VECTOR_FOR_EACH (item, output->steps) {
        struct bp_step *step = *item;
        if (step->parts.count > 0 || has_existed(output, step, may_have_lost, lists_groups))
            output->steps.items[count++] = step;
        else if (step->stray.in_index.file)
            output_add_fault(output, step->stray.in_index);
        else if (step->listed_ranks.count > 0)
            output_add_fault(output, step->listing);
    }
    output->steps.count = count;
}

void steps_gather(struct bp_output *output)
{
    uint64_t open_from = UINT64_MAX;
    bool lacks_file = false;
    VECTOR_FOR_EACH (file, output->files) {
        if (!output_has_data_in(output, *file))
            continue;
        uint64_t time = gather_file(output, *file);
        open_from = time < open_from ? time : open_from;
        lacks_file |= (*file)->is_missing;
    }

    drop_invented_steps(output);
    output_sort_steps(output);
    VECTOR_FOR_EACH (item, output->steps) {
        struct bp_step *step = *item;
        drop_leftovers(output, step);
        step->is_open |= step->time >= open_from;
        step->has_lost_part |= lacks_file;
        step->is_visible |= !output->dialect.has_tags && is_listed(step);
    }

    /* What was being written last is the likeliest to be torn. */
    const struct bp_step *last = output->steps.count ? *VECTOR_LAST(output->steps) : NULL;
    for (size_t i = 0; last && output->faults.count > 0 && i < last->parts.count; i++)
        last->parts.items[i]->is_suspect = true;
}

/* How much of its first global array a step holds. */
struct coverage {
    bool is_known;
    bool is_full;
    bool is_everyones; /* each part holds some */
    double share;
    double margin; /* half of the least that a part holds */
};

static struct coverage coverage_of(const struct bp_step *step)
{
    const struct bp_variable *variable = NULL;
    struct coverage coverage = {.is_everyones = true};
    double smallest = 1;
    VECTOR_FOR_EACH (item, step->parts) {
        const struct bp_part *part = *item;
        variable = variable ? variable : part->shared;
        if (!variable || part->shared != variable) {
            coverage.is_everyones = false;
            continue;
        }
        coverage.share += part->share;
        smallest = part->share < smallest ? part->share : smallest;
    }
    coverage.is_known = variable != NULL;
    coverage.margin = smallest / 2;
    coverage.is_full = coverage.is_known && coverage.share >= 1 - coverage.margin;
    return coverage;
}

/* With no step to compare. A lost subfile of the highest number leaves no other trace. */
static bool looks_complete(const struct bp_output *output, const struct bp_step *step)
{
    struct coverage own = coverage_of(step);
    if (step->is_open || (own.is_known && output->subfiles.count > 0))
        return own.is_full;
    return step->parts.count > 1 || !own.is_known || own.share > 0.5;
}

/* The number of writers can change at an append, and the global arrays show when it has. */
static bool has_right_writers(const struct bp_step *step, const struct bp_step *model)
{
    struct coverage own = coverage_of(step);
    struct coverage usual = coverage_of(model);
    bool can_compare = own.is_known && usual.is_full;
    if (step->parts.count == model->parts.count)
        return !step->is_open || !can_compare || own.is_full;
    if (step->parts.count > model->parts.count)
        return !can_compare || (own.is_full && own.share < usual.share + own.margin);
    if (!step->is_open)
        return !can_compare || own.is_full;
    return own.is_full && own.is_everyones && usual.is_everyones;
}

static bool has_unlisted_part(const struct bp_step *step)
{
    if (step->listed_ranks.count > 0)
        return step->parts.count > step->listed_ranks.count;
    VECTOR_FOR_EACH (part, step->parts) {
        if (!(*part)->is_listed && (*part)->block_count > 0)
            return true;
    }
    return false;
}

/* Whether the index shows that some of it is gone. Where it is the index that is wrong, says so. */
static bool lacks_listed_data(struct bp_output *output, const struct bp_step *step)
{
    bool is_short = step->parts.count < step->listed_ranks.count;
    if (step->stray.in_index.file) {
        if (is_short || step->listed_ranks.count == 0)
            return true;
        output_add_fault(output, step->stray.in_index);
    } else if (is_short &&
               (step->has_lost_part || !step->has_listed_blocks || step->parts.count == 0)) {
        return true;
    } else if (step->listed_ranks.count > 0 && step->parts.count != step->listed_ranks.count) {
        output_add_fault(output, step->listing);
    }
    return false;
}

static bool lacks_description(struct bp_output *output, const struct bp_step *step)
{
    VECTOR_FOR_EACH (part, step->parts) {
        if (!(*part)->needs_index)
            continue;
        part_read_blocks(output, step, *part);
        VECTOR_FOR_EACH (block, output->blocks) {
            if (block->needs_index)
                return true;
        }
    }
    return false;
}

static bool has_disputed_text(struct bp_output *output, const struct bp_step *step)
{
    if (!step->has_listed_blocks || step->text_digest == step->listed_text_digest)
        return false;
    const struct bp_part *part = step->parts.items[0];
    output_add_fault(output, (struct bp_fault){BP_DISPUTED, BP_DATA, part->file, part->offset,
                                               "a string of this step and the index disagree",
                                               step->time, step->time});
    return true;
}

static const char *explain_writers(const struct bp_step *step, const struct bp_step *model)
{
    if (model && step->parts.count > model->parts.count)
        return "it holds data that is not its own";
    if (model)
        return "some writers' data is missing";
    return coverage_of(step).is_known
               ? "its global array is not filled, so writers seem to be missing"
               : "nothing shows how many writers it had";
}

/* NULL if it is whole. */
static const char *find_reason(struct bp_output *output, const struct bp_step *step,
                               const struct bp_step *model)
{
    bool is_vouched_for = is_listed(step) && !has_unlisted_part(step);
    if (lacks_listed_data(output, step) || step->parts.count == 0 ||
        (!is_vouched_for && step->has_lost_part))
        return "some writers' data is missing or unreadable";
    if (step_count_good_parts(step) < step->parts.count)
        return "some writers' data is damaged";
    if (step->is_written_twice)
        return "two runs wrote a step of this number";
    if (!is_vouched_for && !(model ? has_right_writers(step, model) : looks_complete(output, step)))
        return explain_writers(step, model);
    if (lacks_description(output, step))
        return "some of its blocks were described only in the index";
    return has_disputed_text(output, step) ? "a string in it may be damaged" : NULL;
}

/* Until a step has been found whole, one that no damage borders on stands in: best, an exact fit.
 */
static const struct bp_step *first_model(const struct bp_output *output)
{
    const struct bp_step *first = NULL;
    VECTOR_FOR_EACH (item, output->steps) {
        const struct bp_step *step = *item;
        if (step->is_open || step->parts.count == 0 || !looks_complete(output, step))
            continue;
        struct coverage own = coverage_of(step);
        if (!own.is_known || (own.is_full && own.share < 1 + own.margin))
            return step;
        first = first ? first : step;
    }
    return first;
}

/* Whether the file has as many parts of its last step as of the one before. */
static bool ends_with_full_step(const struct bp_file *file)
{
    size_t counts[2] = {0};
    size_t left = file->parts.items ? file->parts.count : 0;
    for (size_t i = 0; i < COUNT_OF(counts) && left > 0; i++) {
        uint32_t time = file->parts.items[left - 1].time;
        for (; left > 0 && file->parts.items[left - 1].time == time; left--)
            counts[i]++;
    }
    return counts[0] > 0 && counts[0] == counts[1];
}

static struct bp_fault fault_of_gap(const struct bp_file *file, const struct bp_gap *gap)
{
    if (gap->fault.damage != BP_UNWRITTEN || gap->end < file->bytes.size || gap->is_referenced ||
        !ends_with_full_step(file))
        return gap->fault;
    return (struct bp_fault){BP_UNWRITTEN, BP_INDEX, file, gap->start,
                             "the new index was never written, and the old one shows through"};
}

/* An index may leave out junk between groups, as it does after some repairs. */
static void add_gap_faults(struct bp_output *output, bool is_all_well)
{
    VECTOR_FOR_EACH (item, output->files) {
        const struct bp_file *file = *item;
        const struct bp_part *last = file->parts.count ? VECTOR_LAST(file->parts) : NULL;
        VECTOR_FOR_EACH (gap, file->gaps) {
            bool is_passed_over =
                is_all_well && (file->is_closed || output->has_whole_index ||
                                (last && last->is_listed && last->offset > gap->start));
            if (gap->is_referenced || !(gap->is_padding || is_passed_over))
                output_add_fault(output, fault_of_gap(file, gap));
        }
    }
}

static void add_cut_files(struct bp_output *output)
{
    VECTOR_FOR_EACH (item, output->steps) {
        const struct bp_step *step = *item;
        struct bp_file *file = map_get(&output->subfiles, step->stray.file_number);
        if (step->is_whole || !step->stray.in_index.file || !file || file->is_missing ||
            file->is_short || step->stray.offset < file->bytes.size ||
            (file->gaps.count && VECTOR_LAST(file->gaps)->end == file->bytes.size))
            continue;
        file->is_short = true;
        output_add_fault(output,
                         (struct bp_fault){BP_CUT, BP_DATA, file, file->bytes.size,
                                           "the file ends before blocks that the index lists",
                                           step->time, UINT32_MAX});
    }
}

void steps_settle(struct bp_output *output)
{
    const struct bp_step *model = first_model(output);
    bool is_all_well = true;
    VECTOR_FOR_EACH (item, output->steps) {
        struct bp_step *step = *item;
        step->reason = find_reason(output, step, model);
        step->is_whole = !step->reason;
        step->expected_parts =
            (uint32_t)(step->is_whole ? step->parts.count : step->listed_ranks.count);
        if (!step->expected_parts && model && model->parts.count >= step->parts.count)
            step->expected_parts = (uint32_t)model->parts.count;
        model = step->is_whole ? step : model;
        is_all_well &= step->is_whole && is_listed(step);
    }
    add_gap_faults(output, is_all_well);
    add_cut_files(output);
}
