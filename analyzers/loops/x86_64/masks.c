/* AVX-512's mask registers, as far as glibc's string routines use them. */
#include "analyzers/loops/x86_64/x86.h"

static ir_value read_mask(struct x86 *x, unsigned index)
{
    return ir_low(x->ir, x->form->lane, x86_read(x, index));
}

static void lower_move(struct x86 *x)
{
    x86_write(x, 0, read_mask(x, 1));
}

static void lower_or(struct x86 *x)
{
    x86_write(x, 0, ir_or(x->ir, read_mask(x, 1), read_mask(x, 2)));
}

static void lower_equivalence(struct x86 *x)
{
    x86_write(x, 0, ir_not(x->ir, ir_xor(x->ir, read_mask(x, 1), read_mask(x, 2))));
}

static void lower_unpack(struct x86 *x)
{
    x86_write(x, 0, ir_or(x->ir, ir_left(x->ir, read_mask(x, 1), x->form->lane), read_mask(x, 2)));
}

static void lower_or_test(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_value either = ir_or(ir, read_mask(x, 0), read_mask(x, 1));
    x86_set_flags(x, (struct outcome){ir_constant(1), ir_is(ir, x->form->lane, either, 0),
                                      .carry = ir_is(ir, x->form->lane, either, UINT64_MAX)});
}

static void lower_test(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_value a = read_mask(x, 0);
    ir_value b = read_mask(x, 1);
    x86_set_flags(x, (struct outcome){ir_constant(1), ir_is(ir, 64, ir_and(ir, a, b), 0),
                                      .carry = ir_is(ir, 64, ir_and(ir, b, ir_not(ir, a)), 0)});
}

const struct x86_form x86_masks[] = {
    FORM(KMOVD, lower_move, 0, 32),
    FORM(KMOVQ, lower_move, 0, 64),
    FORM(KORD, lower_or, 0, 32),
    FORM(KXNORQ, lower_equivalence, 0, 64),
    FORM(KUNPCKDQ, lower_unpack, 0, 32),
    FORM(KORTESTD, lower_or_test, 0, 32),
    FORM(KORTESTQ, lower_or_test, 0, 64),
    FORM(KTESTD, lower_test, 0, 32),
    {0},
};
