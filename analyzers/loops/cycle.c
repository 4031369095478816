#include "analyzers/loops/cycle.h"

enum {
    RED_ZONE = 512, /* below the stack pointer, where a leaf function may keep its locals */
    LIKELY_FRAME_SIZE = 256,
    LARGEST_FRAME = 8192, /* a longer move of the stack pointer may be to another stack */
    SHORT_PERIOD = 4096,
};

struct watcher {
    struct cycle *cycle;
    int64_t call_depth;
    struct visit *visit; /* NULL but on the last pass */
    bool is_calling;
    bool may_share_frames;
};

void cycle_release(struct cycle *cycle)
{
    arena_release(&cycle->arena);
}

bool cycle_has(const struct cycle *cycle, uint64_t address)
{
    return map_get(&cycle->visits_by_address, address) != NULL;
}

static uint64_t key_of(const struct origin *origin)
{
    return origin->kind == ORIGIN_HELD ? origin->slot : origin->address;
}

bool cycle_copies(const struct cycle *cycle, const struct origin *value)
{
    return map_get(&cycle->copied, key_of(value)) != NULL;
}

bool cycle_is_local(const struct cycle *cycle, uint64_t address)
{
    return address - (cycle->stack_high - RED_ZONE) < RED_ZONE + LIKELY_FRAME_SIZE;
}

static bool is_in_callee(const struct cycle *cycle, uint64_t address)
{
    uint64_t bottom = cycle->stack_low - RED_ZONE;
    uint64_t top = cycle->stack_high + cycle->machine->code->processor->linkage_size;
    return address - bottom < top - bottom;
}

bool cycle_is_unchanged_local(const struct cycle *cycle, uint64_t address)
{
    return cycle_is_local(cycle, address) && !map_get(&cycle->origins->stores, address);
}

/* A store that has changed nothing so far may still do so, unless its value is fixed. */
static bool stores_fixed_value(const struct origin *value, uint64_t address)
{
    if (value->kind == ORIGIN_LOADED)
        return value->address == address && value->mask == 0;
    return value->kind != ORIGIN_DERIVED && !value->is_selected;
}

/*
 * A callee's frame lasts less than one pass. So no other thread can know of it, unless the pass
 * stores its address somewhere else.
 */
static void watch_store(struct watcher *watcher, const struct operation *operation,
                        const struct inputs *values)
{
    struct cycle *cycle = watcher->cycle;
    uint64_t address = values->a;
    bool is_scratch =
        (watcher->call_depth > 0 || watcher->is_calling) && is_in_callee(cycle, address);
    if (!is_scratch && operation->bits == 64 && is_in_callee(cycle, values->b))
        watcher->may_share_frames = true;

    struct access access = overlay_access(&cycle->machine->overlay, address, operation->bits);
    access.low->is_scratch |= is_scratch;
    if (access.high)
        access.high->is_scratch |= is_scratch;

    const struct origin *value = &cycle->origins->slots[operation->inputs[1]].origin;
    if (!stores_fixed_value(value, address))
        access_add_bits(&access, PLANE_CHANGED, low_mask(operation->bits));
    if (!is_scratch && !cycle_is_local(cycle, address) && value->kind != ORIGIN_DERIVED)
        map_put(&cycle->copied, &cycle->arena, key_of(value), cycle);
}

static void watch_load(struct watcher *watcher, const struct operation *operation, uint64_t address)
{
    struct cycle *cycle = watcher->cycle;
    if (operation->flags & IS_UPDATE) {
        map_put(&cycle->updated_words, &cycle->arena, address, cycle);
        cycle->last_update = address;
    }
    if (watcher->call_depth == 0 || operation->flags & IS_UPDATE)
        overlay_word(&cycle->machine->overlay, address)->is_prominent = true;

    /* Saved frame pointers form a chain too, but the loop has stored those itself. */
    if (cycle->origins->slots[operation->inputs[0]].origin.load == operation &&
        !map_get(&cycle->origins->stores, address)) {
        watcher->visit->chases++;
        struct access access = overlay_access(&cycle->machine->overlay, address, operation->bits);
        watcher->visit->last_node = access_get(&access, PLANE_VALUE);
    }
}

static void watch_branch(struct watcher *watcher, const struct operation *operation,
                         const struct inputs *values)
{
    struct visit *visit = watcher->visit;
    const struct provenance *condition = &watcher->cycle->origins->slots[operation->inputs[0]];
    visit->tests_several_words |=
        visit->is_conditional && visit->comparison.a.address != condition->comparison.a.address;
    visit->is_conditional = true;
    visit->other_way = values->a & 1 ? visit->instruction->next : values->b;
    visit->comparison = condition->comparison;
}

static void notify(void *context, const struct operation *operation, const struct inputs *values)
{
    struct watcher *watcher = context;
    struct origins *origins = watcher->cycle->origins;
    if (watcher->visit && operation->code == IR_STORE)
        watch_store(watcher, operation, values);
    else if (watcher->visit && operation->code == IR_LOAD)
        watch_load(watcher, operation, values->a);
    else if (watcher->visit && operation->code == IR_BRANCH && !(operation->flags & IS_INTERNAL))
        watch_branch(watcher, operation, values);

    if (operation->code == IR_JUMP || (operation->code == IR_BRANCH && values->a & 1))
        watcher->call_depth += !!(operation->flags & IS_CALL) - !!(operation->flags & IS_RETURN);

    origins_follow(origins, operation, values);
    const struct origin *result = &origins->slots[operation->target].origin;
    if (watcher->visit && result->addition == operation && result->step)
        watcher->visit->step = result->step;
}

/* Makes one pass, and gives the steps from there to the head. */
static int64_t survey(struct watcher *watcher)
{
    struct cycle *cycle = watcher->cycle;
    struct machine *machine = cycle->machine;
    uint64_t head = machine->pc;
    int64_t head_depth = 0;
    int64_t head_step = 0;
    cycle->stack_low = UINT64_MAX;
    for (int64_t step = 0; step < cycle->period; step++) {
        int64_t depth = watcher->call_depth;
        if (depth < head_depth || (depth == head_depth && machine->pc < head)) {
            head = machine->pc;
            head_depth = depth;
            head_step = step;
        }
        uint64_t stack = machine->slots[machine->code->processor->stack_pointer].bits;
        if (stack < cycle->stack_low)
            cycle->stack_low = stack;
        if (stack > cycle->stack_high)
            cycle->stack_high = stack;
        machine_step(machine);
        uint64_t move = machine->slots[machine->code->processor->stack_pointer].bits - stack;
        watcher->may_share_frames |= move > LARGEST_FRAME && -move > LARGEST_FRAME;
    }
    return head_step;
}

static struct visit *visit_at(struct cycle *cycle, uint64_t address)
{
    struct visit *visit = map_get(&cycle->visits_by_address, address);
    if (visit)
        return visit;
    visit = ARENA_NEW(&cycle->arena, struct visit);
    visit->instruction = code_at(cycle->machine->code, address);
    map_put(&cycle->visits_by_address, &cycle->arena, address, visit);
    VECTOR_ADD(&cycle->arena, cycle->visits, visit);
    return visit;
}

static void record_step(struct watcher *watcher)
{
    struct machine *machine = watcher->cycle->machine;
    struct visit *visit = visit_at(watcher->cycle, machine->pc);
    if (visit->times == 0 || watcher->call_depth < visit->call_depth)
        visit->call_depth = watcher->call_depth > 0 ? watcher->call_depth : 0;

    const struct operation *jump = instruction_find(visit->instruction, IR_JUMP);
    watcher->is_calling = jump && jump->flags & IS_CALL;
    watcher->visit = visit;
    machine_step(machine);

    visit->has_several_successors |= visit->times > 0 && visit->successor != machine->pc;
    visit->successor = machine->pc;
    visit->times++;
}

static void find_exits(struct cycle *cycle)
{
    VECTOR_FOR_EACH (item, cycle->visits) {
        const struct visit *visit = *item;
        if (visit->is_conditional && visit->call_depth == 0 && !cycle_has(cycle, visit->other_way))
            VECTOR_ADD(&cycle->arena, cycle->exits, visit);
    }
}

void cycle_watch(struct cycle *cycle, struct machine *machine, int64_t period)
{
    *cycle = (struct cycle){machine, .period = period};
    cycle->origins = origins_new(machine, &cycle->arena);
    struct watcher watcher = {cycle};
    machine->observer = (struct observer){notify, &watcher};
    machine->system_call = NULL;

    /* A counter's step shows on its second trip, which may end after its test. */
    int64_t warm_up = period <= SHORT_PERIOD ? period : 0;
    for (int64_t steps = survey(&watcher) + warm_up; steps > 0; steps--)
        machine_step(machine);
    watcher.call_depth = 0;
    for (int64_t step = 0; step < period; step++)
        record_step(&watcher);

    machine->observer = (struct observer){0};
    find_exits(cycle);
    VECTOR_FOR_EACH (word, machine->overlay.words)
        (*word)->is_scratch &= !watcher.may_share_frames;
}
