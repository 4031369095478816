#include "analyzers/loops/shapes.h"

enum {
    MAX_STEPS_TO_LOCK = 32,
    MAX_EXITS_TRIED = 4,
    SMALLEST_POINTER = 4096,
};

static struct shape about_word(const char *name, const struct visit *exit,
                               const struct origin *word)
{
    return (struct shape){name, exit, true, word->address, {true, (int64_t)word->value}};
}

/* A local that is never written is what a held register looks like without optimisation. */
static bool is_never_reloaded(struct cycle *cycle, const struct origin *origin)
{
    if (origin->kind == ORIGIN_LOADED)
        return cycle_is_unchanged_local(cycle, origin->address);
    return origin->kind == ORIGIN_HELD;
}

static bool is_pointer(const struct cycle *cycle, uint64_t value)
{
    const struct image *image = cycle->machine->code->image;
    return value >= SMALLEST_POINTER && image->region_at(image->context, value).is_readable;
}

static struct shape shape_of_swap(struct cycle *cycle, const struct visit *exit,
                                  const struct origin *word, const struct origin *expected)
{
    if (word->kind != ORIGIN_LOADED || !map_get(&cycle->updated_words, word->address))
        return (struct shape){0};
    bool is_fixed = is_never_reloaded(cycle, expected);

    /* A lock may expect NULL too, but only a push onto an empty list links it into a node. */
    bool expects_pointer =
        is_pointer(cycle, expected->value) ||
        (expected->value == 0 && is_pointer(cycle, word->value) && cycle_copies(cycle, expected));
    if (is_fixed && word->size == WORD_SIZE && expects_pointer && word->value != expected->value)
        return about_word("stale-swap", exit, word);
    if (expected->kind == ORIGIN_CONSTANT || (is_fixed && expected->value <= 1))
        return about_word("spin-lock", exit, word);
    return (struct shape){0};
}

static struct shape find_swap(struct cycle *cycle)
{
    VECTOR_FOR_EACH (exit, cycle->exits) {
        const struct comparison *test = &(*exit)->comparison;
        struct shape shape = shape_of_swap(cycle, *exit, &test->a, &test->b);
        if (!shape.name)
            shape = shape_of_swap(cycle, *exit, &test->b, &test->a);
        if (shape.name)
            return shape;
    }
    return (struct shape){0};
}

/* An interpreter's program is a cyclic list too, but each of its nodes leads to other code. */
static bool dispatches(const struct cycle *cycle)
{
    VECTOR_FOR_EACH (visit, cycle->visits) {
        if ((*visit)->call_depth == 0 && !(*visit)->is_conditional &&
            (*visit)->has_several_successors)
            return true;
    }
    return false;
}

/* A ring that is meant to be one is left by way of a flag, which is tested at every node. */
static bool awaits_flag(const struct cycle *cycle)
{
    VECTOR_FOR_EACH (exit, cycle->exits) {
        const struct comparison *test = &(*exit)->comparison;
        if ((*exit)->times > 1 && !(*exit)->tests_several_words && test->a.kind == ORIGIN_LOADED &&
            test->b.kind == ORIGIN_CONSTANT && !cycle_is_local(cycle, test->a.address))
            return true;
    }
    return false;
}

static struct shape find_list(const struct cycle *cycle)
{
    if (dispatches(cycle) || awaits_flag(cycle))
        return (struct shape){0};
    VECTOR_FOR_EACH (item, cycle->visits) {
        const struct visit *visit = *item;
        if (visit->chases == visit->times)
            return (struct shape){
                "cyclic-list", NULL, true, visit->last_node, {true, visit->times}};
    }
    return (struct shape){0};
}

static struct shape find_counter(const struct cycle *cycle)
{
    VECTOR_FOR_EACH (exit, cycle->exits) {
        const struct comparison *test = &(*exit)->comparison;
        int64_t step = test->a.step ? test->a.step : test->b.step;
        if (test->code == IR_EQUAL && (step > 1 || step < -1))
            return (struct shape){"overstep", *exit, .amount = {true, step}};
    }
    VECTOR_FOR_EACH (visit, cycle->visits) {
        if (cycle->exits.count == 0 && (*visit)->call_depth == 0 && (*visit)->step < 0)
            return (struct shape){"countdown", .amount = {true, (*visit)->step}};
    }
    return (struct shape){0};
}

struct update_watch {
    uint64_t address;
    bool is_seen;
    bool is_cleared; /* as a flag is, once it has been seen */
};

static void watch_for_update(void *context, const struct operation *operation,
                             const struct inputs *values)
{
    struct update_watch *watch = context;
    if (operation->code == IR_LOAD && operation->flags & IS_UPDATE && values->a == watch->address)
        watch->is_seen = true;
    if (operation->code == IR_STORE && values->a == watch->address)
        watch->is_cleared = (values->b & low_mask(operation->bits)) == 0;
}

/*
 * Many spin locks only read the word until it looks free. Their way out leads to the update, and
 * back when that fails.
 */
static bool leads_to_update(struct cycle *cycle, size_t thread, const struct visit *exit)
{
    struct machine *machine = cycle->machine;
    machine_start(machine, thread);
    for (int64_t steps = 2 * cycle->period; machine->pc != exit->instruction->address; steps--) {
        if (steps == 0 || !machine_step(machine))
            return false;
    }

    struct update_watch watch = {exit->comparison.a.address};
    machine->pc = exit->other_way;
    machine->observer = (struct observer){watch_for_update, &watch};
    for (int steps = 0; steps < MAX_STEPS_TO_LOCK && !cycle_has(cycle, machine->pc); steps++)
        machine_step(machine);
    machine->observer = (struct observer){0};
    return watch.is_seen && !watch.is_cleared && cycle_has(cycle, machine->pc);
}

static struct shape find_lock_ahead(struct cycle *cycle, size_t thread)
{
    for (size_t i = 0; i < cycle->exits.count && i < MAX_EXITS_TRIED; i++) {
        const struct visit *exit = cycle->exits.items[i];
        const struct comparison *test = &exit->comparison;
        if (test->a.kind == ORIGIN_LOADED && test->b.kind == ORIGIN_CONSTANT && exit->times == 1 &&
            leads_to_update(cycle, thread, exit))
            return about_word("spin-lock", exit, &test->a);
    }
    return (struct shape){0};
}

/* The test may be out of sight, in a part of a register or in a function such as a try-lock. */
static struct shape find_failing_update(const struct cycle *cycle)
{
    if (cycle->updated_words.count != 1 || cycle->exits.count != 1)
        return (struct shape){0};
    const struct word *word = overlay_word(&cycle->machine->overlay, cycle->last_update);
    const struct comparison *test = &cycle->exits.items[0]->comparison;
    bool is_held = word->planes[PLANE_STEERING] & word->planes[PLANE_VALUE];
    if (!is_held || word->planes[PLANE_CHANGED] || test->a.kind == ORIGIN_LOADED ||
        test->b.kind == ORIGIN_LOADED)
        return (struct shape){0};
    return (struct shape){"spin-lock", NULL, true, cycle->last_update};
}

struct shape shape_of(struct cycle *cycle, size_t thread)
{
    struct shape shape = find_swap(cycle);
    if (!shape.name)
        shape = find_failing_update(cycle);
    if (!shape.name)
        shape = find_list(cycle);
    if (!shape.name)
        shape = find_counter(cycle);
    if (!shape.name)
        shape = find_lock_ahead(cycle, thread);

    struct origin word;
    if (!shape.name && find_hoisted_load(cycle, thread, &word))
        return about_word("hoisted-load", NULL, &word);
    return shape;
}
