#include "analyzers/loops/idioms.h"

ir_value ir_add(struct ir *ir, ir_value a, ir_value b)
{
    return ir_binary(ir, IR_ADD, 64, a, b);
}

ir_value ir_offset(struct ir *ir, ir_value base, int64_t offset)
{
    return ir_add(ir, base, ir_constant((uint64_t)offset));
}

ir_value ir_and(struct ir *ir, ir_value a, ir_value b)
{
    return ir_binary(ir, IR_AND, 64, a, b);
}

ir_value ir_mask(struct ir *ir, ir_value a, uint64_t mask)
{
    return mask == UINT64_MAX ? a : ir_and(ir, a, ir_constant(mask));
}

ir_value ir_or(struct ir *ir, ir_value a, ir_value b)
{
    return ir_binary(ir, IR_OR, 64, a, b);
}

ir_value ir_xor(struct ir *ir, ir_value a, ir_value b)
{
    return ir_binary(ir, IR_XOR, 64, a, b);
}

ir_value ir_not(struct ir *ir, ir_value a)
{
    return ir_xor(ir, a, ir_constant(UINT64_MAX));
}

ir_value ir_negate(struct ir *ir, unsigned bits, ir_value a)
{
    return ir_binary(ir, IR_SUBTRACT, bits, ir_constant(0), a);
}

ir_value ir_left(struct ir *ir, ir_value a, unsigned count)
{
    return ir_binary(ir, IR_SHIFT_LEFT, 64, a, ir_constant(count));
}

ir_value ir_right(struct ir *ir, ir_value a, unsigned count)
{
    return ir_binary(ir, IR_SHIFT_RIGHT, 64, a, ir_constant(count));
}

ir_value ir_rotate_right(struct ir *ir, unsigned bits, ir_value a, ir_value count)
{
    return ir_binary(ir, IR_ROTATE_LEFT, bits, a, ir_negate(ir, bits, count));
}

ir_value ir_low(struct ir *ir, unsigned bits, ir_value a)
{
    return ir_unary(ir, IR_MOVE, bits, a);
}

ir_value ir_signed(struct ir *ir, unsigned bits, ir_value a)
{
    return ir_unary(ir, IR_SIGN_EXTEND, bits, a);
}

ir_value ir_extend(struct ir *ir, unsigned bits, bool is_signed, ir_value a)
{
    return is_signed ? ir_signed(ir, bits, a) : ir_low(ir, bits, a);
}

ir_value ir_field(struct ir *ir, ir_value a, unsigned low, unsigned count)
{
    return ir_low(ir, count, ir_right(ir, a, low));
}

ir_value ir_blend(struct ir *ir, ir_value old, ir_value new, ir_value mask)
{
    return ir_or(ir, ir_and(ir, new, mask), ir_and(ir, old, ir_not(ir, mask)));
}

ir_value ir_insert(struct ir *ir, ir_value old, ir_value field, unsigned low, unsigned count)
{
    return ir_or(ir, ir_left(ir, ir_low(ir, count, field), low),
                 ir_mask(ir, old, ~(low_mask(count) << low)));
}

ir_value ir_remainder(struct ir *ir, unsigned bits, ir_value a, ir_value b, ir_value quotient)
{
    return ir_binary(ir, IR_SUBTRACT, bits, a, ir_binary(ir, IR_MULTIPLY, bits, quotient, b));
}

ir_value ir_flip(struct ir *ir, ir_value condition)
{
    return ir_xor(ir, condition, ir_constant(1));
}

ir_value ir_is(struct ir *ir, unsigned bits, ir_value a, uint64_t number)
{
    return ir_binary(ir, IR_EQUAL, bits, a, ir_constant(number));
}

ir_value ir_is_negative(struct ir *ir, unsigned bits, ir_value a)
{
    return ir_binary(ir, IR_LESS_SIGNED, bits, a, ir_constant(0));
}

ir_value ir_select(struct ir *ir, ir_value condition, ir_value then, ir_value otherwise)
{
    return ir_ternary(ir, IR_SELECT, 64, condition, then, otherwise);
}

ir_value ir_undefined(struct ir *ir)
{
    return ir_unknown(ir, OBSTACLE_RESULT);
}

struct outcome ir_plain_outcome(struct ir *ir, unsigned bits, ir_value result)
{
    struct outcome outcome = {result, ir_is(ir, bits, result, 0)};
    outcome.is_negative = outcome.is_less = ir_is_negative(ir, bits, result);
    return outcome;
}

struct outcome ir_sum(struct ir *ir, unsigned bits, ir_value a, ir_value b, ir_value carry)
{
    ir_value partial = ir_binary(ir, IR_ADD, bits, a, b);
    ir_value result = ir_binary(ir, IR_ADD, bits, partial, carry);
    struct outcome outcome = ir_plain_outcome(ir, bits, result);
    outcome.carry = ir_or(ir, ir_binary(ir, IR_LESS, bits, partial, a),
                          ir_binary(ir, IR_LESS, bits, result, partial));
    outcome.overflow = ir_ternary(ir, IR_OVERFLOWS, bits, a, b, result);
    outcome.is_less = ir_xor(ir, outcome.is_negative, outcome.overflow);
    return outcome;
}

struct outcome ir_difference(struct ir *ir, unsigned bits, ir_value a, ir_value b, ir_value borrow)
{
    ir_value partial = ir_binary(ir, IR_SUBTRACT, bits, a, b);
    ir_value result = ir_binary(ir, IR_SUBTRACT, bits, partial, borrow);
    struct outcome outcome = ir_plain_outcome(ir, bits, result);
    outcome.carry = ir_or(ir, ir_binary(ir, IR_LESS, bits, a, b),
                          ir_binary(ir, IR_LESS, bits, partial, borrow));
    outcome.overflow = ir_ternary(ir, IR_OVERFLOWS, bits, b, result, a);
    if (borrow.slot == SLOT_ZERO) {
        outcome.is_zero = ir_binary(ir, IR_EQUAL, bits, a, b);
        outcome.is_less = ir_binary(ir, IR_LESS_SIGNED, bits, a, b);
    } else {
        outcome.is_less = ir_xor(ir, outcome.is_negative, outcome.overflow);
    }
    return outcome;
}

void ir_require_aligned(struct ir *ir, ir_value address, unsigned size)
{
    ir_require(ir, ir_is(ir, 64, ir_mask(ir, address, size - 1), 0), OBSTACLE_TRAP);
}

/* Never 0, and different for each size. */
static ir_value reservation_for(struct ir *ir, unsigned bits, ir_value address)
{
    ir_require_aligned(ir, address, bits / 8);
    return ir_or(ir, ir_left(ir, address, 8), ir_constant(bits));
}

ir_value ir_load_reserved(struct ir *ir, unsigned bits, ir_value address)
{
    ir_set(ir, SLOT_RESERVATION, reservation_for(ir, bits, address));
    return ir_load(ir, bits, address, IS_UPDATE);
}

ir_value ir_take_reservation(struct ir *ir, unsigned bits, ir_value address)
{
    ir_value reservation = ir_get(ir, SLOT_RESERVATION);
    ir_value is_held = ir_binary(ir, IR_EQUAL, 64, reservation, reservation_for(ir, bits, address));
    /* Under a reservation for another address or size, a store may or may not succeed. */
    ir_require(ir, ir_or(ir, ir_is(ir, 64, reservation, 0), is_held), OBSTACLE_RESULT);
    /* Even one that fails may fault. */
    ir_load(ir, bits, address, 0);
    ir_set(ir, SLOT_RESERVATION, ir_constant(0));
    return is_held;
}

void ir_store_if(struct ir *ir, ir_value condition, unsigned bits, ir_value address, ir_value value)
{
    ir_branch(ir, ir_flip(ir, condition), ir_constant(ir->next), IS_INTERNAL);
    ir_store(ir, bits, address, value);
}

ir_value ir_combine(struct ir *ir, enum update update, unsigned bits, ir_value old, ir_value value)
{
    switch (update) {
    case UPDATE_SWAP:
        return value;
    case UPDATE_ADD:
        return ir_add(ir, old, value);
    case UPDATE_AND:
        return ir_and(ir, old, value);
    case UPDATE_CLEAR:
        return ir_and(ir, old, ir_not(ir, value));
    case UPDATE_OR:
        return ir_or(ir, old, value);
    case UPDATE_XOR:
        return ir_xor(ir, old, value);
    default:
        break;
    }
    ir_value is_less =
        ir_binary(ir, update >= UPDATE_MIN_SIGNED ? IR_LESS_SIGNED : IR_LESS, bits, old, value);
    bool wants_least = update == UPDATE_MIN || update == UPDATE_MIN_SIGNED;
    return wants_least ? ir_select(ir, is_less, old, value) : ir_select(ir, is_less, value, old);
}

ir_value ir_update(struct ir *ir, enum update update, unsigned bits, ir_value address,
                   ir_value value)
{
    ir_require_aligned(ir, address, bits / 8);
    ir_value old = ir_load(ir, bits, address, IS_UPDATE);
    ir_store(ir, bits, address, ir_combine(ir, update, bits, old, value));
    return old;
}
