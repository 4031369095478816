#include "analyzers/loops/ir.h"

#include <string.h>

#include "base/attributes.h"

void ir_start(struct ir *ir, uint64_t address, bool is_big_endian)
{
    ir->address = ir->next = address;
    ir->is_big_endian = is_big_endian;
    ir->is_refused = false;
    ir->count = 0;
    memset(ir->written_before, 0, sizeof(ir->written_before));
}

void ir_refuse_if(struct ir *ir, bool condition)
{
    ir->is_refused |= condition;
}

ir_value ir_constant(uint64_t number)
{
    return (ir_value){number ? SLOT_CONSTANT : SLOT_ZERO, number};
}

bool ir_is_constant(ir_value value)
{
    return value.slot <= SLOT_CONSTANT;
}

/* Each operation has a temporary of its own. */
static ir_value append(struct ir *ir, struct operation operation)
{
    if (ir->count == MAX_OPERATIONS) {
        ir->is_refused = true;
        return ir_constant(0);
    }
    if (operation.target == SLOT_ZERO)
        operation.target = (uint16_t)(FIRST_TEMPORARY + ir->count);
    ir->operations[ir->count++] = operation;
    return (ir_value){operation.target};
}

static bool is_temporary(ir_value value)
{
    return value.slot >= FIRST_TEMPORARY;
}

static const struct operation *definition_of(const struct ir *ir, ir_value temporary)
{
    return &ir->operations[temporary.slot - FIRST_TEMPORARY];
}

/* What a value is a copy of, as far as its low `bits` go, if that is still at hand. */
static ir_value original_of(const struct ir *ir, ir_value value, unsigned bits)
{
    while (is_temporary(value)) {
        const struct operation *copy = definition_of(ir, value);
        if (copy->code != IR_MOVE || copy->bits < bits || copy->inputs[0] == SLOT_CONSTANT)
            return value;
        unsigned source = copy->inputs[0];
        if (source < FIRST_TEMPORARY && ir->written_before[source] > copy - ir->operations)
            return value;
        value = (ir_value){(uint16_t)source};
    }
    return value;
}

static unsigned bits_read(const struct operation *operation)
{
    bool reads_all = operation->flags & IN_LANES || operation->code >= IR_FLOAT_FROM_INTEGER;
    return reads_all ? 64 : operation->bits;
}

static ir_value emit(struct ir *ir, struct operation operation, ir_value a, ir_value b, ir_value c)
{
    const ir_value inputs[] = {a, b, c};
    bool has_constant = false;
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        ir_value input = original_of(ir, inputs[i], bits_read(&operation));
        if (input.slot == SLOT_CONSTANT && has_constant) {
            input = append(ir, (struct operation){IR_MOVE, 64, .inputs = {SLOT_CONSTANT},
                                                  .constant = input.constant});
        } else if (input.slot == SLOT_CONSTANT) {
            operation.constant = input.constant;
            has_constant = true;
        }
        operation.inputs[i] = input.slot;
    }
    return append(ir, operation);
}

static bool gives_at_most(const struct operation *operation, unsigned bits)
{
    return operation->bits <= bits && !(operation->flags & IN_LANES) &&
           operation->code != IR_SIGN_EXTEND && operation->code != IR_FLOAT_TO_INTEGER;
}

static ir_value cut_to(struct ir *ir, unsigned bits, ir_value value)
{
    if (ir_is_constant(value))
        return ir_constant(value.constant & low_mask(bits));
    if (bits == 64 || (is_temporary(value) && gives_at_most(definition_of(ir, value), bits)))
        return value;
    return emit(ir, (struct operation){IR_MOVE, (uint8_t)bits}, value, ir_constant(0),
                ir_constant(0));
}

static bool is_commutative(enum opcode code)
{
    return code == IR_AND || code == IR_OR || code == IR_XOR || code == IR_ADD ||
           code == IR_MULTIPLY || code == IR_EQUAL;
}

static bool ignores_zero(enum opcode code)
{
    return code == IR_MOVE || code == IR_OR || code == IR_XOR || code == IR_ADD ||
           code == IR_SUBTRACT || (code >= IR_SHIFT_LEFT && code <= IR_ROTATE_LEFT);
}

/* Such as `xor eax, eax`, which must not seem to depend on eax. */
static bool ignores_equal_inputs(enum opcode code)
{
    return code == IR_XOR || code == IR_SUBTRACT || code == IR_EQUAL || code == IR_LESS ||
           code == IR_LESS_SIGNED;
}

static ir_value fold_or_emit(struct ir *ir, struct operation operation, ir_value a, ir_value b,
                             ir_value c)
{
    enum opcode code = operation.code;
    unsigned bits = bits_read(&operation);
    if (ir_is_constant(a) && is_commutative(code)) {
        ir_value constant = a;
        a = b;
        b = constant;
    }

    bool are_equal =
        !ir_is_constant(a) && original_of(ir, a, bits).slot == original_of(ir, b, bits).slot;
    if ((are_equal && ignores_equal_inputs(code)) ||
        (b.slot == SLOT_ZERO && (code == IR_AND || code == IR_LESS)))
        a = b = ir_constant(0);
    if (ir_is_constant(a) && ir_is_constant(b) && ir_is_constant(c))
        return ir_constant(
            operation_compute(&operation, &(struct inputs){a.constant, b.constant, c.constant}));

    bool gives_a = (b.slot == SLOT_ZERO && ignores_zero(code)) ||
                   (are_equal && (code == IR_AND || code == IR_OR)) ||
                   (code == IR_SIGN_EXTEND && bits == 64);
    if (gives_a)
        return cut_to(ir, bits, a);
    if (code == IR_SELECT && ir_is_constant(a) && !(operation.flags & IN_LANES))
        return cut_to(ir, bits, a.constant & low_mask(bits) ? b : c);
    return emit(ir, operation, a, b, c);
}

ir_value ir_ternary(struct ir *ir, enum opcode code, unsigned bits, ir_value a, ir_value b,
                    ir_value c)
{
    return fold_or_emit(ir, (struct operation){(uint8_t)code, (uint8_t)bits}, a, b, c);
}

ir_value ir_binary(struct ir *ir, enum opcode code, unsigned bits, ir_value a, ir_value b)
{
    return ir_ternary(ir, code, bits, a, b, ir_constant(0));
}

ir_value ir_unary(struct ir *ir, enum opcode code, unsigned bits, ir_value a)
{
    return ir_binary(ir, code, bits, a, ir_constant(0));
}

ir_value ir_in_lanes(struct ir *ir, enum opcode code, unsigned bits, ir_value a, ir_value b)
{
    return fold_or_emit(ir, (struct operation){(uint8_t)code, (uint8_t)bits, IN_LANES}, a, b,
                        ir_constant(0));
}

ir_value ir_select_lanes(struct ir *ir, unsigned bits, ir_value a, ir_value b, ir_value c)
{
    return fold_or_emit(ir, (struct operation){IR_SELECT, (uint8_t)bits, IN_LANES}, a, b, c);
}

ir_value ir_get(struct ir *ir, unsigned slot)
{
    return append(ir, (struct operation){IR_MOVE, 64, .inputs = {(uint16_t)slot}});
}

void ir_set(struct ir *ir, unsigned slot, ir_value value)
{
    emit(ir, (struct operation){IR_MOVE, 64, .target = (uint16_t)slot}, value, ir_constant(0),
         ir_constant(0));
    ir->written_before[slot] = (uint16_t)ir->count;
}

static void emit_effect(struct ir *ir, struct operation operation, ir_value a, ir_value b)
{
    operation.target = SLOT_NOTHING;
    emit(ir, operation, a, b, ir_constant(0));
}

ir_value ir_unknown(struct ir *ir, enum obstacle_kind kind)
{
    return append(ir, (struct operation){IR_UNKNOWN, 64, .constant = kind});
}

ir_value ir_load(struct ir *ir, unsigned bits, ir_value address, enum operation_flag flags)
{
    return emit(ir, (struct operation){IR_LOAD, (uint8_t)bits, (uint8_t)flags}, address,
                ir_constant(0), ir_constant(0));
}

void ir_store(struct ir *ir, unsigned bits, ir_value address, ir_value value)
{
    emit_effect(ir, (struct operation){IR_STORE, (uint8_t)bits}, address, value);
}

void ir_branch(struct ir *ir, ir_value condition, ir_value target, enum operation_flag flags)
{
    if (!ir_is_constant(condition))
        emit_effect(ir, (struct operation){IR_BRANCH, 64, (uint8_t)flags}, condition, target);
    else if (condition.constant)
        ir_jump(ir, target, flags);
}

void ir_jump(struct ir *ir, ir_value target, enum operation_flag flags)
{
    emit_effect(ir, (struct operation){IR_JUMP, 64, (uint8_t)flags}, ir_constant(0), target);
}

void ir_require(struct ir *ir, ir_value condition, enum obstacle_kind otherwise)
{
    if (condition.slot != SLOT_CONSTANT)
        emit_effect(ir, (struct operation){IR_REQUIRE, 64, .constant = otherwise}, condition,
                    ir_constant(0));
}

void ir_system_call(struct ir *ir)
{
    emit_effect(ir, (struct operation){IR_SYSTEM_CALL, 64}, ir_constant(0), ir_constant(0));
}

/* A load stays even if its result is not used, because it can fault. */
static void count_uses(const struct ir *ir, uint16_t uses[SLOT_COUNT])
{
    for (size_t i = ir->count; i-- > 0;) {
        const struct operation *operation = &ir->operations[i];
        if (operation->target < FIRST_TEMPORARY || operation->code == IR_LOAD)
            uses[operation->target]++;
        for (size_t j = 0; uses[operation->target] && j < COUNT_OF(operation->inputs); j++)
            uses[operation->inputs[j]]++;
    }
}

bool ir_finish(struct ir *ir)
{
    uint16_t uses[SLOT_COUNT] = {0};
    count_uses(ir, uses);

    size_t count = 0;
    for (size_t i = 0; i < ir->count; i++) {
        struct operation operation = ir->operations[i];
        if (uses[operation.target] == 0)
            continue;
        unsigned source = operation.inputs[0];
        bool only_hands_on = operation.code == IR_MOVE && operation.bits == 64 &&
                             source >= FIRST_TEMPORARY && uses[source] == 1 && count > 0 &&
                             ir->operations[count - 1].target == source;
        if (only_hands_on)
            ir->operations[count - 1].target = operation.target;
        else
            ir->operations[count++] = operation;
    }
    ir->count = count;
    return !ir->is_refused;
}
