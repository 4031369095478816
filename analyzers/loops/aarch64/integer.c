/* Arithmetic and logic. In additions the field o subtracts, and f sets the flags. */
#include "analyzers/loops/aarch64/aarch64.h"

enum {
    SETS_FLAGS = 1, /* for a row that has no field f */

    ROTATE = 3,
    AND_WITH_FLAGS = 3,
    PAGE_BITS = 12,
};

static void set_flags(struct ir *ir, struct outcome outcome)
{
    ir_set(ir, NEGATIVE_FLAG, outcome.is_negative);
    ir_set(ir, ZERO_FLAG, outcome.is_zero);
    ir_set(ir, CARRY_FLAG, outcome.carry);
    ir_set(ir, OVERFLOW_FLAG, outcome.overflow);
    ir_set(ir, LESS_FLAG, outcome.is_less);
}

static void set_result(struct decoded *d, ir_value value)
{
    a64_set(d, 'd', a64_width(d), value);
}

/* After a subtraction, the carry flag means that there was no borrow. */
static struct outcome add_or_subtract(struct decoded *d, ir_value a, ir_value b, ir_value extra)
{
    if (!field(d, 'o'))
        return ir_sum(d->ir, a64_width(d), a, b, extra);
    struct outcome outcome = ir_difference(d->ir, a64_width(d), a, b, extra);
    outcome.carry = ir_flip(d->ir, outcome.carry);
    return outcome;
}

static void finish_addition(struct decoded *d, struct outcome outcome, bool may_set_stack)
{
    bool sets_flags = field(d, 'f') || d->pattern->variant == SETS_FLAGS;
    if (sets_flags)
        set_flags(d->ir, outcome);
    if (may_set_stack && !sets_flags)
        a64_set_or_stack(d, 'd', a64_width(d), outcome.result);
    else
        set_result(d, outcome.result);
}

static ir_value shift(struct decoded *d, ir_value value, ir_value count)
{
    static const enum opcode codes[] = {IR_SHIFT_LEFT, IR_SHIFT_RIGHT, IR_SHIFT_RIGHT_SIGNED};
    if (field(d, 'h') == ROTATE)
        return ir_rotate_right(d->ir, a64_width(d), value, count);
    return ir_binary(d->ir, codes[field(d, 'h')], a64_width(d), value, count);
}

static ir_value shifted_register(struct decoded *d)
{
    ir_refuse_if(d->ir, field(d, 'i') >= a64_width(d));
    return shift(d, a64_get(d, 'm'), ir_constant(field(d, 'i')));
}

static void lower_add_immediate(struct decoded *d)
{
    ir_value b = immediate(d, (int64_t)field(d, 'i') << 12 * field(d, 'h'));
    finish_addition(d, add_or_subtract(d, a64_get_or_stack(d, 'n'), b, ir_constant(0)), true);
}

static void lower_add_shifted(struct decoded *d)
{
    ir_refuse_if(d->ir, field(d, 'h') == ROTATE);
    finish_addition(d, add_or_subtract(d, a64_get(d, 'n'), shifted_register(d), ir_constant(0)),
                    false);
}

static void lower_add_extended(struct decoded *d)
{
    ir_refuse_if(d->ir, field(d, 'i') > 4);
    ir_value b = ir_left(d->ir, a64_extended(d), field(d, 'i'));
    finish_addition(d, add_or_subtract(d, a64_get_or_stack(d, 'n'), b, ir_constant(0)), true);
}

static void lower_add_with_carry(struct decoded *d)
{
    ir_value carry = ir_get(d->ir, CARRY_FLAG);
    ir_value extra = field(d, 'o') ? ir_flip(d->ir, carry) : carry;
    finish_addition(d, add_or_subtract(d, a64_get(d, 'n'), a64_get(d, 'm'), extra), false);
}

static void lower_conditional_compare(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value holds = a64_condition(d);
    ir_value b = field_width(d, 'i') ? ir_constant(field(d, 'i')) : a64_get(d, 'm');
    struct outcome test = add_or_subtract(d, a64_get(d, 'n'), b, ir_constant(0));
    unsigned nzcv = field(d, 'g');
    test.is_negative = ir_select(ir, holds, test.is_negative, ir_constant(nzcv >> 3));
    test.is_zero = ir_select(ir, holds, test.is_zero, ir_constant(nzcv >> 2 & 1));
    test.carry = ir_select(ir, holds, test.carry, ir_constant(nzcv >> 1 & 1));
    test.overflow = ir_select(ir, holds, test.overflow, ir_constant(nzcv & 1));
    test.is_less = ir_select(ir, holds, test.is_less, ir_constant((nzcv >> 3 ^ nzcv) & 1));
    set_flags(ir, test);
}

static void lower_conditional_select(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value other = field(d, 'v') ? ir_not(ir, a64_get(d, 'm')) : a64_get(d, 'm');
    other = ir_offset(ir, other, field(d, 'p'));
    set_result(d, ir_select(ir, a64_condition(d), a64_get(d, 'n'), other));
}

static ir_value apply_logic(struct decoded *d, ir_value b)
{
    static const enum opcode codes[] = {IR_AND, IR_OR, IR_XOR, IR_AND};
    ir_value result = ir_binary(d->ir, codes[field(d, 'o')], a64_width(d), a64_get(d, 'n'), b);
    if (field(d, 'o') == AND_WITH_FLAGS)
        set_flags(d->ir, ir_plain_outcome(d->ir, a64_width(d), result));
    return result;
}

/* A run of ones, rotated within an element of 2 to 64 bits, which is then repeated. */
static uint64_t bit_pattern(struct decoded *d)
{
    unsigned sizes = field(d, 'k') << 6 | (~field(d, 's') & 0x3f);
    unsigned size = 1U << (31 - __builtin_clz(sizes | 2));
    unsigned ones = field(d, 's') % size + 1;
    unsigned rotation = field(d, 'r') % size;
    ir_refuse_if(d->ir, sizes < 2 || ones == size || size > a64_width(d));
    uint64_t element = low_mask(ones) >> rotation | low_mask(ones) << (size - rotation) % size;
    return in_every_lane(element, size) & low_mask(a64_width(d));
}

static void lower_logic_immediate(struct decoded *d)
{
    ir_value result = apply_logic(d, immediate(d, (int64_t)bit_pattern(d)));
    if (field(d, 'o') == AND_WITH_FLAGS)
        set_result(d, result);
    else
        a64_set_or_stack(d, 'd', a64_width(d), result);
}

static void lower_logic_shifted(struct decoded *d)
{
    ir_value b = shifted_register(d);
    set_result(d, apply_logic(d, field(d, 'v') ? ir_not(d->ir, b) : b));
}

static void lower_move(struct decoded *d)
{
    set_result(d, a64_get(d, 'm'));
}

static unsigned halfword_shift(struct decoded *d)
{
    ir_refuse_if(d->ir, 16 * field(d, 'h') >= a64_width(d));
    return 16 * field(d, 'h');
}

static void lower_move_wide(struct decoded *d)
{
    uint64_t number = (uint64_t)field(d, 'i') << halfword_shift(d);
    set_result(d, immediate(d, (int64_t)(field(d, 'v') ? number : ~number)));
}

static void lower_move_and_keep(struct decoded *d)
{
    set_result(
        d, ir_insert(d->ir, a64_get(d, 'd'), immediate(d, field(d, 'i')), halfword_shift(d), 16));
}

static void lower_bit_field(struct decoded *d)
{
    enum {
        SIGNED,
        INSERTING,
        UNSIGNED
    };

    struct ir *ir = d->ir;
    unsigned width = a64_width(d);
    unsigned rotation = field(d, 'r');
    unsigned last = field(d, 's');
    ir_refuse_if(ir, field(d, 'o') > UNSIGNED || field(d, 'k') != field(d, 'z') ||
                         rotation >= width || last >= width);
    if (ir->is_refused)
        return;

    unsigned from = last >= rotation ? rotation : 0;
    unsigned to = last >= rotation ? 0 : width - rotation;
    unsigned count = last - from + 1;
    ir_value bits = ir_right(ir, a64_get(d, 'n'), from);
    if (field(d, 'o') == INSERTING)
        set_result(d, ir_insert(ir, a64_get(d, 'd'), bits, to, count));
    else
        set_result(d, ir_left(ir, ir_extend(ir, count, field(d, 'o') == SIGNED, bits), to));
}

static void lower_extract(struct decoded *d)
{
    struct ir *ir = d->ir;
    unsigned width = a64_width(d);
    unsigned low = field(d, 's');
    ir_refuse_if(ir, field(d, 'k') != field(d, 'z') || low >= width);
    set_result(d, ir_or(ir, ir_right(ir, ir_low(ir, width, a64_get(d, 'm')), low),
                        ir_left(ir, a64_get(d, 'n'), width - low)));
}

static void lower_address(struct decoded *d)
{
    set_result(d, relative_address(d, signed_fields(d, "ij")));
}

static void lower_page_address(struct decoded *d)
{
    int64_t to_page = -(int64_t)(d->ir->address & low_mask(PAGE_BITS));
    set_result(d, relative_address(d, to_page + signed_fields(d, "ij") * (1 << PAGE_BITS)));
}

static void lower_binary(struct decoded *d)
{
    set_result(
        d, ir_binary(d->ir, d->pattern->variant, a64_width(d), a64_get(d, 'n'), a64_get(d, 'm')));
}

static void lower_shift_by_register(struct decoded *d)
{
    set_result(d, shift(d, a64_get(d, 'n'), ir_mask(d->ir, a64_get(d, 'm'), a64_width(d) - 1)));
}

static void lower_unary(struct decoded *d)
{
    set_result(d, ir_unary(d->ir, d->pattern->variant, a64_width(d), a64_get(d, 'n')));
}

static void lower_swap_in_lanes(struct decoded *d)
{
    set_result(
        d, ir_in_lanes(d->ir, IR_SWAP_BYTES, d->pattern->size, a64_get(d, 'n'), ir_constant(0)));
}

static void lower_count_sign_bits(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value value = a64_get(d, 'n');
    ir_value changes = ir_or(ir, ir_xor(ir, value, ir_left(ir, value, 1)), ir_constant(1));
    set_result(d, ir_unary(ir, IR_LEADING_ZEROS, a64_width(d), changes));
}

/* `size` is that of the factors. */
static void lower_multiply_and_add(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value a = ir_extend(ir, d->pattern->size, !field(d, 'u'), a64_get(d, 'n'));
    ir_value b = ir_extend(ir, d->pattern->size, !field(d, 'u'), a64_get(d, 'm'));
    set_result(d, ir_binary(ir, field(d, 'o') ? IR_SUBTRACT : IR_ADD, 64, a64_get(d, 'a'),
                            ir_binary(ir, IR_MULTIPLY, 64, a, b)));
}

#define SHIFT "{h:lsl|lsr|asr|ror}"
#define EXTEND "{x:uxtb|uxth|uxtw|uxtx|sxtb|sxth|sxtw|sxtx}"
#define LOGIC "{o:and|orr|eor|ands}"

const struct pattern aarch64_integer[] = {
    {"zo1 100010 h iiiiiiiiiiii nnnnn 11111", "{o:cmn|cmp} Sn, #I", lower_add_immediate,
     SETS_FLAGS},
    {"zof 100010 h iiiiiiiiiiii nnnnn ddddd", "{o:add|sub}{f:|s} Sd, Sn, #I", lower_add_immediate},
    {"zo1 01011 00 0 mmmmm 000000 nnnnn 11111", "{o:cmn|cmp} Rn, Rm", lower_add_shifted,
     SETS_FLAGS},
    {"zof 01011 00 0 mmmmm 000000 nnnnn ddddd", "{o:add|sub}{f:|s} Rd, Rn, Rm", lower_add_shifted},
    {"zof 01011 hh 0 mmmmm iiiiii nnnnn ddddd", "{o:add|sub}{f:|s} Rd, Rn, Rm, " SHIFT " #Ui",
     lower_add_shifted},
    {"zof 01011 00 1 mmmmm xxx iii nnnnn ddddd", "{o:add|sub}{f:|s} Sd, Sn, Rm, " EXTEND " #Ui",
     lower_add_extended},
    {"zof 11010000 mmmmm 000000 nnnnn ddddd", "{o:adc|sbc}{f:|s} Rd, Rn, Rm", lower_add_with_carry},
    {"zo1 11010010 mmmmm cccc 00 nnnnn 0 gggg", "{o:ccmn|ccmp} Rn, Rm, #Ug, Cc",
     lower_conditional_compare},
    {"zo1 11010010 iiiii cccc 10 nnnnn 0 gggg", "{o:ccmn|ccmp} Rn, #Ui, #Ug, Cc",
     lower_conditional_compare},
    {"z00 11010100 mmmmm cccc 0p nnnnn ddddd", "{p:csel|csinc} Rd, Rn, Rm, Cc",
     lower_conditional_select},
    {"zv0 11010100 mmmmm cccc 0p nnnnn ddddd", "{p:csinv|csneg} Rd, Rn, Rm, Cc",
     lower_conditional_select},
    {"zoo 100100 k rrrrrr ssssss nnnnn ddddd", LOGIC " Rd, Rn, #I", lower_logic_immediate},
    {"z01 01010 00 0 mmmmm 000000 11111 ddddd", "mov Rd, Rm", lower_move},
    {"zoo 01010 00 0 mmmmm 000000 nnnnn ddddd", LOGIC " Rd, Rn, Rm", lower_logic_shifted},
    {"zoo 01010 hh 0 mmmmm iiiiii nnnnn ddddd", LOGIC " Rd, Rn, Rm, " SHIFT " #Ui",
     lower_logic_shifted},
    {"zoo 01010 hh v mmmmm iiiiii nnnnn ddddd", "{o:bic|orn|eon|bics} Rd, Rn, Rm, " SHIFT " #Ui",
     lower_logic_shifted},
    {"zv0 100101 hh iiiiiiiiiiiiiiii ddddd", "mov Rd, #I", lower_move_wide},
    {"z11 100101 hh iiiiiiiiiiiiiiii ddddd", "movk Rd, #I, lsl #{h:0|16|32|48}",
     lower_move_and_keep},
    {"zoo 100110 k rrrrrr ssssss nnnnn ddddd", "{o:sbfm|bfm|ubfm} Rd, Rn, #Ur, #Us",
     lower_bit_field},
    {"z00 100111 k 0 mmmmm ssssss nnnnn ddddd", "extr Rd, Rn, Rm, #Us", lower_extract},
    {"0 jj 10000 iiiiiiiiiiiiiiiiiii ddddd", "adr Xd, A", lower_address},
    {"1 jj 10000 iiiiiiiiiiiiiiiiiii ddddd", "adrp Xd, A", lower_page_address},
    {"z00 11010110 mmmmm 000010 nnnnn ddddd", "udiv Rd, Rn, Rm", lower_binary, IR_DIVIDE},
    {"z00 11010110 mmmmm 000011 nnnnn ddddd", "sdiv Rd, Rn, Rm", lower_binary, IR_DIVIDE_SIGNED},
    {"z00 11010110 mmmmm 0010hh nnnnn ddddd", SHIFT " Rd, Rn, Rm", lower_shift_by_register},
    {"z10 11010110 00000 000000 nnnnn ddddd", "rbit Rd, Rn", lower_unary, IR_REVERSE_BITS},
    {"z10 11010110 00000 000001 nnnnn ddddd", "rev16 Rd, Rn", lower_swap_in_lanes, 0, 16},
    {"z10 11010110 00000 000010 nnnnn ddddd", "{z:rev|rev32} Rd, Rn", lower_swap_in_lanes, 0, 32},
    {"110 11010110 00000 000011 nnnnn ddddd", "rev Rd, Rn", lower_unary, IR_SWAP_BYTES},
    {"z10 11010110 00000 000100 nnnnn ddddd", "clz Rd, Rn", lower_unary, IR_LEADING_ZEROS},
    {"z10 11010110 00000 000101 nnnnn ddddd", "cls Rd, Rn", lower_count_sign_bits},
    {"z00 11011 000 mmmmm o aaaaa nnnnn ddddd", "{o:madd|msub} Rd, Rn, Rm, Ra",
     lower_multiply_and_add, 0, 64},
    {"100 11011 u01 mmmmm o aaaaa nnnnn ddddd", "{u:s|u}{o:madd|msub}l Xd, Wn, Wm, Xa",
     lower_multiply_and_add, 0, 32},
    {"100 11011 010 mmmmm 0 11111 nnnnn ddddd", "smulh Xd, Xn, Xm", lower_binary,
     IR_MULTIPLY_HIGH_SIGNED},
    {"100 11011 110 mmmmm 0 11111 nnnnn ddddd", "umulh Xd, Xn, Xm", lower_binary, IR_MULTIPLY_HIGH},
    {0},
};
