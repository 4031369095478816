#include "analyzers/loops/x86_64/x86.h"

enum {
    WITH_CARRY = 1,
    ONLY_FLAGS = 2,
    SUBTRACTS = 4,
};

static struct outcome add_or_subtract(struct x86 *x, ir_value a, ir_value b)
{
    unsigned variant = x->form->variant;
    ir_value carry = variant & WITH_CARRY ? ir_get(x->ir, CARRY_FLAG) : ir_constant(0);
    return (variant & SUBTRACTS ? ir_difference : ir_sum)(x->ir, x->bits, a, b, carry);
}

static void finish(struct x86 *x, struct outcome outcome, bool is_stored)
{
    x86_set_flags(x, outcome);
    if (is_stored)
        x86_write(x, 0, outcome.result);
}

static void lower_add(struct x86 *x)
{
    finish(x, add_or_subtract(x, x86_read(x, 0), x86_read(x, 1)), !(x->form->variant & ONLY_FLAGS));
}

static void lower_step(struct x86 *x)
{
    struct outcome outcome = add_or_subtract(x, x86_read(x, 0), ir_constant(1));
    outcome.carry = ir_get(x->ir, CARRY_FLAG);
    finish(x, outcome, true);
}

static void lower_negate(struct x86 *x)
{
    finish(x, add_or_subtract(x, ir_constant(0), x86_read(x, 0)), true);
}

/* It carries through one flag, and leaves the others. */
static void lower_add_by_flag(struct x86 *x)
{
    struct ir *ir = x->ir;
    unsigned flag = x->form->variant;
    struct outcome sum = ir_sum(ir, x->bits, x86_read(x, 0), x86_read(x, 1), ir_get(ir, flag));
    x86_write(x, 0, sum.result);
    ir_set(ir, flag, sum.carry);
    ir_set(ir, LESS_FLAG, ir_xor(ir, ir_get(ir, SIGN_FLAG), ir_get(ir, OVERFLOW_FLAG)));
}

static void lower_logic(struct x86 *x)
{
    ir_value result = ir_binary(x->ir, x->form->variant, x->bits, x86_read(x, 0), x86_read(x, 1));
    finish(x, ir_plain_outcome(x->ir, x->bits, result), x->info.mnemonic != ZYDIS_MNEMONIC_TEST);
}

static void lower_not(struct x86 *x)
{
    x86_write(x, 0, ir_not(x->ir, x86_read(x, 0)));
}

/* For bytes, the pair is the two halves of ax. */
static void write_pair(struct x86 *x, ir_value low, ir_value high)
{
    if (x->bits == 8) {
        x86_write_register(x, RAX, 16, ir_insert(x->ir, low, high, 8, 8));
        return;
    }
    x86_write_register(x, RAX, x->bits, low);
    x86_write_register(x, RDX, x->bits, high);
}

static ir_value high_half_of(struct x86 *x, bool is_signed, ir_value low)
{
    ir_value count = ir_constant(x->bits - 1);
    return is_signed ? ir_binary(x->ir, IR_SHIFT_RIGHT_SIGNED, x->bits, low, count)
                     : ir_constant(0);
}

static void lower_multiply(struct x86 *x)
{
    struct ir *ir = x->ir;
    bool is_signed = x->form->variant == IR_MULTIPLY_HIGH_SIGNED;
    ir_value a = x->operand_count == 1 ? ir_get(ir, RAX) : x86_read(x, x->operand_count - 2);
    ir_value b = x86_read(x, x->operand_count - 1);
    ir_value low = ir_binary(ir, IR_MULTIPLY, x->bits, a, b);
    ir_value high = ir_binary(ir, x->form->variant, x->bits, a, b);

    struct outcome flags = x86_undefined_flags(x);
    flags.carry = flags.overflow =
        ir_flip(ir, ir_binary(ir, IR_EQUAL, x->bits, high, high_half_of(x, is_signed, low)));
    x86_set_flags(x, flags);
    if (x->operand_count == 1)
        write_pair(x, low, high);
    else
        x86_write(x, 0, low);
}

static void lower_mulx(struct x86 *x)
{
    ir_value a = ir_get(x->ir, RDX);
    ir_value b = x86_read(x, 2);
    x86_write(x, 1, ir_binary(x->ir, IR_MULTIPLY, x->bits, a, b));
    x86_write(x, 0, ir_binary(x->ir, IR_MULTIPLY_HIGH, x->bits, a, b));
}

/* Compilers divide only numbers that fit the low half. */
static ir_value signed_quotient(struct x86 *x, ir_value low, ir_value high, ir_value divisor)
{
    struct ir *ir = x->ir;
    unsigned bits = x->bits;
    ir_require(ir, ir_binary(ir, IR_EQUAL, bits, high, high_half_of(x, true, low)),
               OBSTACLE_INSTRUCTION);
    ir_value overflows = ir_and(ir, ir_is(ir, bits, low, (uint64_t)1 << (bits - 1)),
                                ir_is(ir, bits, divisor, UINT64_MAX));
    ir_require(ir, ir_flip(ir, ir_or(ir, overflows, ir_is(ir, bits, divisor, 0))), OBSTACLE_TRAP);
    return ir_binary(ir, IR_DIVIDE_SIGNED, bits, low, divisor);
}

static void lower_divide(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_value low = ir_get(ir, RAX);
    ir_value high = x->bits == 8 ? ir_right(ir, low, 8) : ir_get(ir, RDX);
    ir_value divisor = x86_read(x, 0);
    ir_value quotient;
    if (x->form->variant == IR_DIVIDE_SIGNED) {
        quotient = signed_quotient(x, low, high, divisor);
    } else {
        ir_require(ir, ir_binary(ir, IR_LESS, x->bits, high, divisor), OBSTACLE_TRAP);
        quotient = ir_ternary(ir, IR_DIVIDE, x->bits, low, divisor, high);
    }
    write_pair(x, quotient, ir_remainder(ir, x->bits, low, divisor, quotient));
    x86_set_flags(x, x86_undefined_flags(x));
}

static void lower_set_carry(struct x86 *x)
{
    ir_set(x->ir, CARRY_FLAG, ir_constant(x->form->variant));
}

const struct x86_form x86_arithmetic[] = {
    FORM(ADD, lower_add),
    FORM(ADC, lower_add, WITH_CARRY),
    FORM(SUB, lower_add, SUBTRACTS),
    FORM(SBB, lower_add, SUBTRACTS | WITH_CARRY),
    FORM(CMP, lower_add, SUBTRACTS | ONLY_FLAGS),
    FORM(INC, lower_step),
    FORM(DEC, lower_step, SUBTRACTS),
    FORM(NEG, lower_negate, SUBTRACTS),
    FORM(ADCX, lower_add_by_flag, CARRY_FLAG),
    FORM(ADOX, lower_add_by_flag, OVERFLOW_FLAG),
    FORM(AND, lower_logic, IR_AND),
    FORM(TEST, lower_logic, IR_AND),
    FORM(OR, lower_logic, IR_OR),
    FORM(XOR, lower_logic, IR_XOR),
    FORM(NOT, lower_not),
    FORM(MUL, lower_multiply, IR_MULTIPLY_HIGH),
    FORM(IMUL, lower_multiply, IR_MULTIPLY_HIGH_SIGNED),
    FORM(MULX, lower_mulx),
    FORM(DIV, lower_divide, IR_DIVIDE),
    FORM(IDIV, lower_divide, IR_DIVIDE_SIGNED),
    FORM(CLC, lower_set_carry, 0),
    FORM(STC, lower_set_carry, 1),
    {0},
};
