#include "analyzers/loops/origins.h"

#include "base/cursor.h"

struct stored_value {
    struct provenance provenance;
    unsigned bits;
    uint64_t value;
};

struct origins *origins_new(struct machine *machine, struct arena *arena)
{
    struct origins *origins = ARENA_NEW(arena, struct origins);
    origins->machine = machine;
    origins->arena = arena;
    for (unsigned slot = FIRST_REGISTER; slot < FIRST_TEMPORARY; slot++)
        origins->slots[slot].origin = (struct origin){ORIGIN_HELD, slot};
    return origins;
}

static bool is_test(enum opcode code)
{
    return code == IR_EQUAL || code == IR_LESS || code == IR_LESS_SIGNED ||
           code == IR_FLOAT_EQUAL || code == IR_FLOAT_LESS;
}

static bool is_literal(const struct operation *operation, size_t input)
{
    return operation->inputs[input] <= SLOT_CONSTANT;
}

static const struct provenance *input_of(const struct origins *origins,
                                         const struct operation *operation, size_t input)
{
    return &origins->slots[operation->inputs[input]];
}

static struct origin operand_of(const struct origins *origins, const struct operation *operation,
                                size_t input, uint64_t value)
{
    struct origin origin = input_of(origins, operation, input)->origin;
    bool is_narrow = origin.kind == ORIGIN_LOADED && 8 * origin.size < operation->bits;
    origin.value = value & low_mask(is_narrow ? 8 * origin.size : operation->bits);
    return origin;
}

static struct comparison comparison_of(const struct origins *origins,
                                       const struct operation *operation,
                                       const struct inputs *values)
{
    /* A test of a test, or of a difference against zero, says nothing new. */
    const struct comparison *inner = &input_of(origins, operation, 0)->comparison;
    bool is_against_constant = input_of(origins, operation, 1)->origin.kind == ORIGIN_CONSTANT;
    if (inner->code != IR_MOVE && is_against_constant && (is_test(inner->code) || values->b == 0)) {
        struct comparison comparison = *inner;
        if (!is_test(inner->code))
            comparison.code = IR_EQUAL;
        return comparison;
    }
    return (struct comparison){operation->code, operation->bits,
                               operand_of(origins, operation, 0, values->a),
                               operand_of(origins, operation, 1, values->b)};
}

static struct provenance follow_load(struct origins *origins, const struct operation *operation,
                                     uint64_t address)
{
    bool is_update = operation->flags & IS_UPDATE;
    const struct stored_value *stored = map_get(&origins->stores, address);
    if (stored && stored->bits == operation->bits && !is_update) {
        struct access access = overlay_access(&origins->machine->overlay, address, operation->bits);
        if (access_get(&access, PLANE_VALUE) == stored->value)
            return stored->provenance;
    }
    return (struct provenance){{ORIGIN_LOADED, .address = address, .size = operation->bits / 8U,
                                .is_update = is_update, .load = operation}};
}

static void follow_store(struct origins *origins, const struct operation *operation,
                         const struct inputs *values)
{
    struct stored_value *stored = map_get(&origins->stores, values->a);
    if (!stored) {
        stored = ARENA_NEW(origins->arena, struct stored_value);
        map_put(&origins->stores, origins->arena, values->a, stored);
    }
    *stored = (struct stored_value){*input_of(origins, operation, 1), operation->bits,
                                    values->b & low_mask(operation->bits)};
    struct origin *origin = &stored->provenance.origin;
    if (origin->kind == ORIGIN_DERIVED && origin->size == 0) {
        origin->address = values->a;
        origin->size = operation->bits / 8U;
    }
}

static struct provenance follow_addition(const struct origins *origins,
                                         const struct operation *operation, uint64_t constant)
{
    const struct origin *source = &input_of(origins, operation, 0)->origin;
    struct origin sum = {ORIGIN_DERIVED, .load = source->load, .addition = operation,
                         .added = operation->code == IR_ADD ? constant : -constant};
    if (source->addition == operation) {
        /* It may be cut to 32 bits afterwards, and so be given as a 32-bit number. */
        sum.step = sign_extend(source->added,
                               constant >> 32 || operation->bits < 32 ? operation->bits : 32);
    } else if (source->addition) {
        sum.addition = source->addition;
        sum.added += source->added;
        sum.step = source->step;
    }
    return (struct provenance){sum};
}

static struct provenance follow_select(const struct origins *origins,
                                       const struct operation *operation,
                                       const struct inputs *values)
{
    struct provenance chosen = *input_of(origins, operation, values->a ? 1 : 2);
    if (chosen.origin.kind == ORIGIN_CONSTANT)
        chosen.comparison = input_of(origins, operation, 0)->comparison;
    chosen.origin.is_selected = true;
    return chosen;
}

/* Flags are combined, inverted and moved about with these, and still stand for their test. */
static struct provenance follow_logic(const struct origins *origins,
                                      const struct operation *operation,
                                      const struct inputs *values)
{
    const struct provenance *a = input_of(origins, operation, 0);
    const struct provenance *b = input_of(origins, operation, 1);
    if (is_test(a->comparison.code) || is_test(b->comparison.code))
        return (struct provenance){{ORIGIN_DERIVED},
                                   (is_test(a->comparison.code) ? a : b)->comparison};

    if (operation->code == IR_AND && is_literal(operation, 1) && a->origin.kind == ORIGIN_LOADED) {
        struct provenance masked = *a;
        uint64_t whole = low_mask(8 * a->origin.size);
        if (whole & ~values->b)
            masked.origin.mask = values->b & (a->origin.mask ? a->origin.mask : whole);
        return masked;
    }
    return (struct provenance){{ORIGIN_DERIVED}};
}

static struct provenance follow_result(struct origins *origins, const struct operation *operation,
                                       const struct inputs *values)
{
    enum opcode code = operation->code;
    const struct provenance *a = input_of(origins, operation, 0);
    const struct provenance *b = input_of(origins, operation, 1);
    if (code == IR_LOAD)
        return follow_load(origins, operation, values->a);
    if (code == IR_UNKNOWN || operation->flags & IN_LANES)
        return (struct provenance){{ORIGIN_DERIVED}};
    if (code == IR_MOVE || code == IR_SIGN_EXTEND)
        return *a;
    if (code == IR_SELECT)
        return follow_select(origins, operation, values);
    if (a->origin.kind == ORIGIN_CONSTANT && b->origin.kind == ORIGIN_CONSTANT &&
        !a->origin.is_selected && !b->origin.is_selected && is_literal(operation, 2))
        return (struct provenance){{ORIGIN_CONSTANT}};

    bool is_difference = (code == IR_SUBTRACT || code == IR_XOR) && !is_literal(operation, 1) &&
                         !is_literal(operation, 0) && !is_test(a->comparison.code);
    if (is_test(code) || is_difference)
        return (struct provenance){{ORIGIN_DERIVED}, comparison_of(origins, operation, values)};
    if ((code == IR_ADD || code == IR_SUBTRACT) && is_literal(operation, 1))
        return follow_addition(origins, operation, values->b);
    return follow_logic(origins, operation, values);
}

void origins_follow(struct origins *origins, const struct operation *operation,
                    const struct inputs *values)
{
    if (operation->code == IR_STORE)
        follow_store(origins, operation, values);
    unsigned target = operation->target;
    if (target == SLOT_NOTHING)
        return;

    struct provenance result = follow_result(origins, operation, values);
    if (target >= FIRST_REGISTER && target < FIRST_TEMPORARY) {
        origins->is_written[target] = true;
        if (result.origin.kind == ORIGIN_DERIVED && result.origin.slot == SLOT_ZERO)
            result.origin.slot = target;
    }
    origins->slots[target] = result;
}
