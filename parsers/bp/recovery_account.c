/* What a recovery keeps, drops and renumbers, in words. */
#include <inttypes.h>

#include "base/units.h"
#include "parsers/bp/recovery.h"
#include "parsers/bp/v5.h"

static void add_label(struct buffer *account, const char *label)
{
    buffer_add_format(account, "%-12s", label);
}

static void add_range(struct buffer *account, uint32_t first, uint32_t last)
{
    buffer_add_format(account, "%" PRIu32, first);
    if (last > first)
        buffer_add_format(account, "-%" PRIu32, last);
}

/* The last of the kept steps that follow `first` with none dropped in between. */
static const struct kept_step *end_of_run(const struct recovery *recovery,
                                          const struct kept_step *first)
{
    const struct kept_step *last = first;
    while (last < VECTOR_LAST(recovery->steps) && last[1].step->number == last->step->number + 1)
        last++;
    return last;
}

static void add_kept(const struct recovery *recovery, struct buffer *account)
{
    size_t count = recovery->steps.count;
    add_label(account, "kept");
    buffer_add(account, count == 1 ? "step " : "steps ");
    VECTOR_FOR_EACH (step, recovery->steps) {
        const struct kept_step *last = end_of_run(recovery, step);
        buffer_add(account, step == recovery->steps.items ? "" : ", ");
        add_range(account, step->step->number, last->step->number);
        step += last - step;
    }
    buffer_add_format(account, " (%zu of %zu)\n", count, recovery->output->steps.count);
}

static void add_renumbered(const struct recovery *recovery, struct buffer *account)
{
    VECTOR_FOR_EACH (step, recovery->steps) {
        const struct kept_step *last = end_of_run(recovery, step);
        if (step->time != step->step->number) {
            add_label(account, "renumbered");
            buffer_add(account, last == step ? "step " : "steps ");
            add_range(account, step->step->number, last->step->number);
            buffer_add(account, " as ");
            add_range(account, step->time, last->time);
            buffer_add_char(account, '\n');
        }
        step += last - step;
    }
}

static void add_loss(struct buffer *loss, struct arena *arena, const struct bp_step *step)
{
    const char *ranks = ranks_lost(arena, step);
    buffer_add(loss, step->reason);
    if (ranks && step_count_good_parts(step) > 0) {
        buffer_add_format(loss, " (%s %s of %" PRIu32 ")", strpbrk(ranks, ",-") ? "ranks" : "rank",
                          ranks, step->expected_parts);
    }
}

/* Steps in a row that were lost in the same way share a line. */
static void add_dropped(const struct recovery *recovery, struct buffer *account)
{
    struct bp_output *output = recovery->output;
    CLEANUP(buffer_release) struct buffer earlier = {0};
    uint32_t first = 0;
    for (uint32_t i = 0; i <= output->steps.count; i++) {
        CLEANUP(buffer_release) struct buffer loss = {0};
        if (i < output->steps.count && !output->steps.items[i]->is_whole)
            add_loss(&loss, &output->arena, output->steps.items[i]);
        if (strcmp(buffer_text(&loss), buffer_text(&earlier)) == 0)
            continue;

        if (earlier.size > 0) {
            add_label(account, "dropped");
            buffer_add(account, i == first ? "step " : "steps ");
            add_range(account, first, i);
            buffer_add_format(account, ": %s\n", earlier.data);
        }
        buffer_truncate(&earlier, 0);
        buffer_add_slice(&earlier, buffer_slice(&loss));
        first = i + 1;
    }
    if (recovery->steps.count == output->steps.count && output->steps.count > 0) {
        add_label(account, "dropped");
        buffer_add(account, "nothing\n");
    }
}

static void add_note(struct buffer *account, bool applies, const char *text)
{
    if (!applies)
        return;
    add_label(account, "note");
    buffer_add_format(account, "%s\n", text);
}

static void add_notes(const struct recovery *recovery, struct buffer *account)
{
    const struct bp_output *output = recovery->output;
    const struct kept_step *last = VECTOR_LAST(recovery->steps);
    const struct bp_step *first = recovery->steps.items->step;
    bool has_guess = false;
    VECTOR_FOR_EACH (step, recovery->steps)
        has_guess |= step->step->v5 && step->step->v5->is_guessed;

    add_note(account, output->active.file,
             "the writer is marked active; if it is still running, its later steps are not here");
    add_note(account, last->step->time - first->time > last->step->number - first->number,
             "steps in which nothing was written are not counted here, and the copy lacks them");
    add_note(account, has_guess,
             "md.idx lacks some steps: their offsets were guessed, and the stored minimums and "
             "maximums confirm them");
    add_note(account, output->version == 5 && output->signature.size == 0,
             "md.idx had the order of the dimensions: C's is assumed");
    add_note(account,
             output->dialect.is_adios2 && last->time != last->step->number &&
                 !recovery->has_lost_attributes,
             "attributes that a dropped step defined are kept if they can still be read");
    add_note(account, recovery->has_lost_attributes,
             "the kept steps have no room for some attributes that dropped steps defined");

    add_note(account, recovery->has_cut_attribute,
             "an attribute's text is cut to 65,535 bytes, which is all that an index can hold");
    add_note(account, output->has_leftovers,
             "what an earlier or unfinished run left, and no index lists, is left out");

    const struct bp_payload_totals *payloads = &output->payloads;
    if (payloads->skipped > 0) {
        add_label(account, "note");
        units_add_size(account, (double)payloads->skipped);
        buffer_add(account,
                   " of arrays showed no sign of damage, and are not checked without --deep\n");
    }
}

void recovery_add_account(const struct recovery *recovery, struct buffer *account)
{
    if (recovery->steps.count > 0)
        add_kept(recovery, account);
    add_dropped(recovery, account);
    add_renumbered(recovery, account);
    if (recovery->steps.count > 0)
        add_notes(recovery, account);
}
