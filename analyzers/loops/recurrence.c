/*
 * The walk undoes each operation on a copy of the state, which is the `earlier` plane. `demand` is
 * the bits that matter at the point reached, `kept` those that must end as they began, and
 * `steering` those that were ever loaded while they mattered.
 */
#include "analyzers/loops/recurrence.h"

enum {
    WORK_TO_BEGIN_WALK = 64
};

void recurrence_open(struct recurrence *recurrence)
{
    recurrence->start = recurrence->machine->trace_length;
    recurrence->witness_count = 0;
}

static size_t witnesses_kept(const struct recurrence *recurrence)
{
    return recurrence->witness_count < MAX_WITNESSES ? recurrence->witness_count : MAX_WITNESSES;
}

bool recurrence_is_worth_testing(const struct recurrence *recurrence)
{
    for (size_t i = 0; i < witnesses_kept(recurrence); i++) {
        const struct witness *witness = &recurrence->witnesses[i];
        if ((*witness->place ^ witness->value) & witness->mask)
            return false;
    }
    return true;
}

static void add_witness(struct recurrence *recurrence, struct witness witness)
{
    for (size_t i = 0; i < witnesses_kept(recurrence); i++) {
        if (recurrence->witnesses[i].place == witness.place) {
            recurrence->witnesses[i].mask |= witness.mask;
            return;
        }
    }
    recurrence->witnesses[recurrence->witness_count++ % MAX_WITNESSES] = witness;
}

static void rewind_to_end(struct word *word)
{
    word->planes[PLANE_EARLIER] = word->planes[PLANE_VALUE];
    word->planes[PLANE_DEMAND] = word->planes[PLANE_KEPT];
}

static void include(struct recurrence *recurrence, struct word *word)
{
    if (!word || word->is_in_slice)
        return;
    word->is_in_slice = true;
    rewind_to_end(word);
    VECTOR_ADD(&recurrence->machine->overlay.arena, recurrence->words, word);
}

static struct access access_of(struct recurrence *recurrence, const struct operation *operation)
{
    struct access access = overlay_access(
        &recurrence->machine->overlay, recurrence->earlier[operation->inputs[0]], operation->bits);
    include(recurrence, access.low);
    include(recurrence, access.high);
    return access;
}

static struct inputs undo_store(struct recurrence *recurrence, const struct undo *undo)
{
    struct access access = access_of(recurrence, undo->operation);
    uint64_t wanted = access_get(&access, PLANE_DEMAND);
    access_put(&access, PLANE_DEMAND, 0);
    access_put(&access, PLANE_EARLIER, undo->old);
    return (struct inputs){UINT64_MAX, wanted};
}

static struct inputs undo_load(struct recurrence *recurrence, const struct operation *operation,
                               uint64_t wanted)
{
    if (wanted) {
        struct access access = access_of(recurrence, operation);
        access_add_bits(&access, PLANE_DEMAND, wanted);
        access_add_bits(&access, PLANE_STEERING, wanted);
    }
    return (struct inputs){UINT64_MAX};
}

static struct inputs needs_of(struct recurrence *recurrence, const struct undo *undo,
                              uint64_t wanted)
{
    const struct operation *operation = undo->operation;
    const uint64_t *earlier = recurrence->earlier;
    struct inputs values = {earlier[operation->inputs[0]], earlier[operation->inputs[1]],
                            earlier[operation->inputs[2]]};
    switch (operation->code) {
    case IR_LOAD:
        return undo_load(recurrence, operation, wanted);
    case IR_STORE:
        return undo_store(recurrence, undo);
    case IR_BRANCH:
        return (struct inputs){1, values.a & 1 ? UINT64_MAX : 0};
    case IR_JUMP:
        return (struct inputs){0, UINT64_MAX};
    case IR_REQUIRE:
        return (struct inputs){1};
    case IR_SYSTEM_CALL:
        recurrence->demand[SLOT_CALL_NUMBER] = UINT64_MAX;
        return (struct inputs){0};
    case IR_UNKNOWN:
        return (struct inputs){0};
    default:
        return operation_needs(operation, &values, wanted);
    }
}

/*
 * The machine has called a bit known only if all that it needs is known, by the same function. So
 * a walk from known bits never comes to an unknown one.
 */
static void walk_back(struct recurrence *recurrence, size_t from, size_t to)
{
    uint64_t *demand = recurrence->demand;
    for (size_t i = from; i-- > to;) {
        const struct undo *undo = &recurrence->machine->trace[i];
        const struct operation *operation = undo->operation;
        uint64_t wanted = demand[operation->target];
        demand[operation->target] = 0;
        recurrence->earlier[operation->target] = undo->old;
        if (wanted == 0 && operation->code < FIRST_EFFECT)
            continue;

        recurrence->earlier[SLOT_CONSTANT] = operation->constant;
        struct inputs needs = needs_of(recurrence, undo, wanted);
        demand[operation->inputs[0]] |= needs.a;
        demand[operation->inputs[1]] |= needs.b;
        demand[operation->inputs[2]] |= needs.c;
    }
    recurrence->machine->code->work += (int64_t)(from - to) + WORK_TO_BEGIN_WALK;
}

static void walk_window(struct recurrence *recurrence)
{
    const struct machine *machine = recurrence->machine;
    for (unsigned slot = 0; slot < SLOT_COUNT; slot++) {
        recurrence->earlier[slot] = machine->slots[slot].bits;
        recurrence->demand[slot] = slot < FIRST_TEMPORARY ? recurrence->kept[slot] : 0;
    }
    VECTOR_FOR_EACH (word, recurrence->words)
        rewind_to_end(*word);
    walk_back(recurrence, machine->trace_length, recurrence->start);
}

struct comparison_of_ends {
    bool differs;
    bool has_grown;
};

static void compare_ends(struct recurrence *recurrence, struct witness needed, uint64_t unknown,
                         uint64_t *kept, struct comparison_of_ends *result)
{
    if (((*needed.place ^ needed.value) | unknown) & needed.mask) {
        add_witness(recurrence, needed);
        result->differs = true;
    }
    result->has_grown |= (needed.mask & ~*kept) != 0;
    *kept |= needed.mask;
}

static struct comparison_of_ends compare_all_ends(struct recurrence *recurrence)
{
    struct comparison_of_ends result = {0};
    VECTOR_FOR_EACH (word, recurrence->words) {
        uint64_t *planes = (*word)->planes;
        struct witness needed = {&planes[PLANE_VALUE], planes[PLANE_DEMAND], planes[PLANE_EARLIER]};
        compare_ends(recurrence, needed, planes[PLANE_UNKNOWN], &planes[PLANE_KEPT], &result);
    }
    for (unsigned slot = SLOT_CALL_NUMBER; slot < FIRST_TEMPORARY; slot++) {
        const struct contents *now = &recurrence->machine->slots[slot];
        struct witness needed = {&now->bits, recurrence->demand[slot], recurrence->earlier[slot]};
        compare_ends(recurrence, needed, now->unknown, &recurrence->kept[slot], &result);
    }
    return result;
}

static void forget_slice(struct recurrence *recurrence)
{
    VECTOR_FOR_EACH (word, recurrence->words) {
        (*word)->is_in_slice = false;
        (*word)->planes[PLANE_KEPT] = 0;
        (*word)->planes[PLANE_STEERING] = 0;
    }
    recurrence->words.count = 0;
    memset(recurrence->kept, 0, sizeof(recurrence->kept));
}

bool recurrence_holds(struct recurrence *recurrence, int64_t work_limit)
{
    forget_slice(recurrence);
    while (recurrence->machine->code->work < work_limit) {
        walk_window(recurrence);
        struct comparison_of_ends ends = compare_all_ends(recurrence);
        if (ends.differs || !ends.has_grown)
            return !ends.differs;
    }
    return false;
}

void recurrence_add_lead_in(struct recurrence *recurrence)
{
    walk_back(recurrence, recurrence->start, 0);
}
