/* Shifts, rotates and the instructions that work on single bits. */
#include "analyzers/loops/x86_64/x86.h"

/* Variants that are neither an opcode nor an update. */
enum {
    ROTATE_RIGHT = 0x100,
    ONLY_TESTS,
};

static ir_value read_count(struct x86 *x)
{
    return ir_low(x->ir, x->bits == 64 ? 6 : 5, x86_read(x, x->operand_count - 1));
}

static ir_value shifted(struct x86 *x, ir_value value, ir_value count)
{
    if (x->form->variant == ROTATE_RIGHT)
        return ir_rotate_right(x->ir, x->bits, value, count);
    return ir_binary(x->ir, x->form->variant, x->bits, value, count);
}

/* A count of 0 leaves the flags, and only a count of 1 defines the overflow flag. */
static void finish_shift(struct x86 *x, ir_value old, ir_value result, ir_value count,
                         struct outcome flags)
{
    struct ir *ir = x->ir;
    flags.overflow =
        ir_select(ir, ir_is(ir, 64, count, 1), ir_is_negative(ir, x->bits, ir_xor(ir, old, result)),
                  ir_undefined(ir));
    flags.is_less = ir_xor(ir, flags.is_negative, flags.overflow);

    struct outcome before = x86_current_flags(x);
    x86_set_flags(x, (struct outcome){
                         .result = ir_select(ir, count, flags.result, before.result),
                         .is_zero = ir_select(ir, count, flags.is_zero, before.is_zero),
                         .is_negative = ir_select(ir, count, flags.is_negative, before.is_negative),
                         .carry = ir_select(ir, count, flags.carry, before.carry),
                         .overflow = ir_select(ir, count, flags.overflow, before.overflow),
                         .is_less = ir_select(ir, count, flags.is_less, before.is_less),
                     });
    x86_write(x, 0, result);
}

static struct outcome flags_of_shift(struct x86 *x, ir_value old, ir_value result, ir_value count)
{
    struct ir *ir = x->ir;
    struct outcome flags = ir_plain_outcome(ir, x->bits, result);
    ir_value all_but_last = shifted(x, old, ir_offset(ir, count, -1));
    ir_value last_out = x->form->variant == IR_SHIFT_LEFT
                            ? ir_is_negative(ir, x->bits, all_but_last)
                            : ir_low(ir, 1, all_but_last);
    ir_value is_within = ir_binary(ir, IR_LESS, 64, count, ir_constant(x->bits));
    flags.carry = ir_select(ir, is_within, last_out, ir_undefined(ir));
    return flags;
}

static void lower_shift(struct x86 *x)
{
    ir_value old = x86_read(x, 0);
    ir_value count = read_count(x);
    ir_value result = shifted(x, old, count);
    finish_shift(x, old, result, count, flags_of_shift(x, old, result, count));
}

static void lower_double_shift(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_refuse_if(ir, x->bits == 16);
    ir_value old = x86_read(x, 0);
    ir_value count = read_count(x);
    enum opcode opposite = x->form->variant == IR_SHIFT_LEFT ? IR_SHIFT_RIGHT : IR_SHIFT_LEFT;
    ir_value rest = ir_binary(ir, IR_SUBTRACT, 64, ir_constant(x->bits), count);
    ir_value result =
        ir_or(ir, shifted(x, old, count), ir_binary(ir, opposite, x->bits, x86_read(x, 1), rest));
    finish_shift(x, old, result, count, flags_of_shift(x, old, result, count));
}

static void lower_rotate(struct x86 *x)
{
    ir_value old = x86_read(x, 0);
    ir_value count = read_count(x);
    ir_value result = shifted(x, old, count);
    struct outcome flags = x86_current_flags(x);
    flags.carry = x->form->variant == ROTATE_RIGHT ? ir_is_negative(x->ir, x->bits, result)
                                                   : ir_low(x->ir, 1, result);
    finish_shift(x, old, result, count, flags);
}

static void lower_shift_without_flags(struct x86 *x)
{
    x86_write(x, 0, shifted(x, x86_read(x, 1), read_count(x)));
}

static void lower_bit_test(struct x86 *x)
{
    struct ir *ir = x->ir;
    unsigned index_bits = (unsigned)__builtin_ctz(x->bits);
    ir_value index = x86_read(x, 1);
    /* A register can name a bit outside the operand in memory. */
    if (x86_is_memory(x, 0) && x->operands[1]->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        ir_refuse_if(ir, x->info.address_width != 64);
        ir_value words = ir_binary(ir, IR_SHIFT_RIGHT_SIGNED, 64, ir_signed(ir, x->bits, index),
                                   ir_constant(index_bits));
        x->address = ir_add(ir, x->address, ir_left(ir, words, index_bits - 3));
    }
    index = ir_low(ir, index_bits, index);
    ir_value old = x86_read(x, 0);

    struct outcome flags = x86_undefined_flags(x);
    flags.is_zero = ir_get(ir, ZERO_FLAG);
    flags.carry = ir_low(ir, 1, ir_binary(ir, IR_SHIFT_RIGHT, 64, old, index));
    x86_set_flags(x, flags);
    ir_value bit = ir_binary(ir, IR_SHIFT_LEFT, 64, ir_constant(1), index);
    if (x->form->variant != ONLY_TESTS)
        x86_write(x, 0, ir_combine(ir, x->form->variant, x->bits, old, bit));
}

static void lower_scan(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_value source = x86_read(x, 1);
    ir_value index = ir_unary(ir, x->form->variant, x->bits, source);
    if (x->form->variant == IR_LEADING_ZEROS)
        index = ir_xor(ir, index, ir_constant(x->bits - 1));

    struct outcome flags = x86_undefined_flags(x);
    flags.is_zero = ir_is(ir, x->bits, source, 0);
    x86_set_flags(x, flags);
    x86_write(x, 0, index);
    unsigned slot = x86_slot_of(x->operands[0]->reg.value);
    ir_set(ir, slot, ir_select(ir, flags.is_zero, ir_undefined(ir), ir_get(ir, slot)));
}

static void lower_count_zeros(struct x86 *x)
{
    ir_value source = x86_read(x, 1);
    ir_value count = ir_unary(x->ir, x->form->variant, x->bits, source);
    struct outcome flags = x86_undefined_flags(x);
    flags.carry = ir_is(x->ir, x->bits, source, 0);
    flags.is_zero = ir_is(x->ir, x->bits, count, 0);
    x86_set_flags(x, flags);
    x86_write(x, 0, count);
}

static void lower_count_ones(struct x86 *x)
{
    ir_value source = x86_read(x, 1);
    x86_set_flags(x, (struct outcome){ir_constant(1), ir_is(x->ir, x->bits, source, 0)});
    x86_write(x, 0, ir_unary(x->ir, IR_COUNT_ONES, x->bits, source));
}

static void finish_bit_manipulation(struct x86 *x, ir_value result, ir_value carry)
{
    struct outcome flags = ir_plain_outcome(x->ir, x->bits, result);
    flags.carry = carry;
    flags.result = ir_undefined(x->ir);
    x86_set_flags(x, flags);
    x86_write(x, 0, result);
}

static void lower_and_not(struct x86 *x)
{
    finish_bit_manipulation(x, ir_and(x->ir, x86_read(x, 2), ir_not(x->ir, x86_read(x, 1))),
                            ir_constant(0));
}

static void lower_below_lowest_bit(struct x86 *x)
{
    ir_value source = x86_read(x, 1);
    ir_value result = ir_binary(x->ir, x->form->variant, 64, source, ir_offset(x->ir, source, -1));
    finish_bit_manipulation(x, result, ir_is(x->ir, x->bits, source, 0));
}

static void lower_lowest_bit(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_value source = x86_read(x, 1);
    finish_bit_manipulation(x, ir_and(ir, source, ir_negate(ir, 64, source)),
                            ir_flip(ir, ir_is(ir, x->bits, source, 0)));
}

static ir_value keep_low(struct x86 *x, ir_value value, ir_value count)
{
    ir_value dropped = ir_binary(x->ir, IR_SHIFT_LEFT, 64, ir_constant(UINT64_MAX), count);
    return ir_and(x->ir, value, ir_not(x->ir, dropped));
}

static void lower_zero_high_bits(struct x86 *x)
{
    ir_value count = ir_low(x->ir, 8, x86_read(x, 2));
    finish_bit_manipulation(x, keep_low(x, x86_read(x, 1), count),
                            ir_binary(x->ir, IR_LESS, 64, ir_constant(x->bits - 1), count));
}

static void lower_extract_field(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_value control = x86_read(x, 2);
    ir_value rest = ir_binary(ir, IR_SHIFT_RIGHT, 64, x86_read(x, 1), ir_low(ir, 8, control));
    finish_bit_manipulation(x, keep_low(x, rest, ir_field(ir, control, 8, 8)), ir_constant(0));
    ir_set(ir, SIGN_FLAG, ir_undefined(ir));
    ir_set(ir, LESS_FLAG, ir_undefined(ir));
}

static void lower_by_mask(struct x86 *x)
{
    x86_write(x, 0, ir_binary(x->ir, x->form->variant, x->bits, x86_read(x, 1), x86_read(x, 2)));
}

const struct x86_form x86_bits[] = {
    FORM(SHL, lower_shift, IR_SHIFT_LEFT),
    FORM(SHR, lower_shift, IR_SHIFT_RIGHT),
    FORM(SAR, lower_shift, IR_SHIFT_RIGHT_SIGNED),
    FORM(SHLD, lower_double_shift, IR_SHIFT_LEFT),
    FORM(SHRD, lower_double_shift, IR_SHIFT_RIGHT),
    FORM(ROL, lower_rotate, IR_ROTATE_LEFT),
    FORM(ROR, lower_rotate, ROTATE_RIGHT),
    FORM(SHLX, lower_shift_without_flags, IR_SHIFT_LEFT),
    FORM(SHRX, lower_shift_without_flags, IR_SHIFT_RIGHT),
    FORM(SARX, lower_shift_without_flags, IR_SHIFT_RIGHT_SIGNED),
    FORM(RORX, lower_shift_without_flags, ROTATE_RIGHT),
    FORM(BT, lower_bit_test, ONLY_TESTS),
    FORM(BTS, lower_bit_test, UPDATE_OR),
    FORM(BTR, lower_bit_test, UPDATE_CLEAR),
    FORM(BTC, lower_bit_test, UPDATE_XOR),
    FORM(BSF, lower_scan, IR_TRAILING_ZEROS),
    FORM(BSR, lower_scan, IR_LEADING_ZEROS),
    FORM(TZCNT, lower_count_zeros, IR_TRAILING_ZEROS),
    FORM(LZCNT, lower_count_zeros, IR_LEADING_ZEROS),
    FORM(POPCNT, lower_count_ones),
    FORM(ANDN, lower_and_not),
    FORM(BLSR, lower_below_lowest_bit, IR_AND),
    FORM(BLSMSK, lower_below_lowest_bit, IR_XOR),
    FORM(BLSI, lower_lowest_bit),
    FORM(BZHI, lower_zero_high_bits),
    FORM(BEXTR, lower_extract_field),
    FORM(PEXT, lower_by_mask, IR_GATHER),
    FORM(PDEP, lower_by_mask, IR_SCATTER),
    {0},
};
