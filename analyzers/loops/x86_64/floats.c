/* Scalar floating point, in which awk and its kind keep all their numbers. */
#include "analyzers/loops/x86_64/x86.h"

enum {
    MXCSR_CONTROL = 0xffc0,
    MXCSR_DEFAULT = 0x1f80, /* round to nearest, keep denormals, and never trap */
};

static ir_value read_last(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_refuse_if(ir, x->info.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX);
    ir_require(ir, ir_is(ir, 64, ir_mask(ir, ir_get(ir, MXCSR), MXCSR_CONTROL), MXCSR_DEFAULT),
               OBSTACLE_INSTRUCTION);
    return x86_read(x, x->operand_count - 1);
}

static ir_value is_number(struct x86 *x, ir_value value)
{
    return ir_binary(x->ir, IR_FLOAT_EQUAL, x->form->lane, value, value);
}

/* The bits of a NaN depend on the processor that computes it. */
static void write_result(struct x86 *x, ir_value value)
{
    struct vector result = x86_read_xmm(x, x86_first_source(x));
    vector_set_element(x->ir, &result, x->form->lane, 0,
                       ir_select(x->ir, is_number(x, value), value, ir_undefined(x->ir)));
    x86_write_vector(x, result);
}

static void lower_arithmetic(struct x86 *x)
{
    write_result(x, ir_binary(x->ir, x->form->variant, x->form->lane,
                              x86_read(x, x86_first_source(x)), read_last(x)));
}

static void lower_from_integer(struct x86 *x)
{
    ir_value integer = ir_signed(x->ir, x->operands[x->operand_count - 1]->size, read_last(x));
    write_result(x, ir_unary(x->ir, IR_FLOAT_FROM_INTEGER, x->form->lane, integer));
}

static void lower_to_integer(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_value integer = ir_unary(ir, IR_FLOAT_TO_INTEGER, x->form->lane, read_last(x));
    ir_value fits = ir_binary(ir, IR_EQUAL, 64, integer, ir_signed(ir, x->bits, integer));
    x86_write(x, 0, ir_select(ir, fits, integer, ir_constant((uint64_t)1 << (x->bits - 1))));
}

static void lower_compare(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_value a = x86_read(x, 0);
    ir_value b = read_last(x);
    ir_value are_numbers = ir_and(ir, is_number(x, a), is_number(x, b));
    ir_value is_equal = ir_binary(ir, IR_FLOAT_EQUAL, x->form->lane, a, b);
    ir_value is_less = ir_binary(ir, IR_FLOAT_LESS, x->form->lane, a, b);
    x86_set_flags(x, (struct outcome){are_numbers, ir_or(ir, is_equal, ir_flip(ir, are_numbers)),
                                      .carry = ir_or(ir, is_less, ir_flip(ir, are_numbers))});
}

#define BOTH_SIZES(name, ...)                                                                      \
    SSE_AND_AVX(name##SS, __VA_ARGS__, 32), SSE_AND_AVX(name##SD, __VA_ARGS__, 64)

const struct x86_form x86_floats[] = {
    BOTH_SIZES(ADD, lower_arithmetic, IR_FLOAT_ADD),
    BOTH_SIZES(SUB, lower_arithmetic, IR_FLOAT_SUBTRACT),
    BOTH_SIZES(MUL, lower_arithmetic, IR_FLOAT_MULTIPLY),
    BOTH_SIZES(DIV, lower_arithmetic, IR_FLOAT_DIVIDE),
    BOTH_SIZES(COMI, lower_compare, 0),
    BOTH_SIZES(UCOMI, lower_compare, 0),
    BOTH_SIZES(CVTSI2, lower_from_integer, 0),
    SSE_AND_AVX(CVTTSS2SI, lower_to_integer, 0, 32),
    SSE_AND_AVX(CVTTSD2SI, lower_to_integer, 0, 64),
    {0},
};
