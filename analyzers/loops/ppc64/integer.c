/* Arithmetic, logic and comparisons. The forms that record an overflow are not interpreted. */
#include "analyzers/loops/ppc64/ppc64.h"

enum {
    OPCODE = 0xff,
    SUBTRACTS = 0x100,
    CARRIES_IN = 0x200,
    MINUS_ONE = 0x400, /* stands for the second operand; otherwise zero does */
    INVERTS_OPERAND = 0x800,
    INVERTS_RESULT = 0x1000,
    ALWAYS_RECORDS = 0x2000,
};

static bool has(const struct decoded *d, unsigned flag)
{
    return d->pattern->variant & flag;
}

static enum opcode opcode_of(const struct decoded *d)
{
    return d->pattern->variant & OPCODE;
}

static ir_value second_operand(struct decoded *d)
{
    if (field_width(d, 'b'))
        return ppc_get(d, 'b');
    if (field_width(d, 'i'))
        return immediate(d, signed_fields(d, "i"));
    return has(d, MINUS_ONE) ? ir_constant(UINT64_MAX) : immediate(d, field(d, 'u'));
}

static void lower_add_immediate(struct decoded *d)
{
    ir_value number = ir_left(d->ir, second_operand(d), 16 * field(d, 'h'));
    ppc_set(d, 't', ir_add(d->ir, ppc_get_or_zero(d, 'a'), number));
}

/* It is a that is taken from b. */
static void lower_arithmetic(struct decoded *d)
{
    ppc_set(d, 't', ir_binary(d->ir, opcode_of(d), 64, second_operand(d), ppc_get(d, 'a')));
}

static void lower_add_carrying(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value a = has(d, SUBTRACTS) ? ir_not(ir, ppc_get(d, 'a')) : ppc_get(d, 'a');
    ir_value carry = has(d, CARRIES_IN) ? ir_get(ir, CARRY) : ir_constant(has(d, SUBTRACTS));
    struct outcome sum = ir_sum(ir, 64, a, second_operand(d), carry);
    /* Compilers subtract a register from itself to spread the carry, whatever it holds. */
    if (has(d, SUBTRACTS) && field_width(d, 'b') && field(d, 'a') == field(d, 'b'))
        sum = (struct outcome){ir_offset(ir, carry, -1), .carry = carry};
    ir_set(ir, CARRY, sum.carry);
    ppc_set(d, 't', sum.result);
}

static void lower_multiply_words(struct decoded *d)
{
    struct ir *ir = d->ir;
    ppc_set(d, 't',
            ir_binary(ir, IR_MULTIPLY, 64, ir_signed(ir, 32, ppc_get(d, 'a')),
                      ir_signed(ir, 32, ppc_get(d, 'b'))));
}

static void lower_multiply_and_add(struct decoded *d)
{
    ir_value product = ir_binary(d->ir, IR_MULTIPLY, 64, ppc_get(d, 'a'), ppc_get(d, 'b'));
    ppc_set(d, 't', ir_add(d->ir, product, ppc_get(d, 'c')));
}

/* Of a word's product or quotient, the upper half is undefined. */
static void set_partly(struct decoded *d, ir_value value)
{
    unsigned bits = d->pattern->size;
    ppc_set(d, 't', bits == 64 ? value : ir_insert(d->ir, ir_undefined(d->ir), value, 0, bits));
}

static void lower_multiply_high(struct decoded *d)
{
    set_partly(d,
               ir_binary(d->ir, opcode_of(d), d->pattern->size, ppc_get(d, 'a'), ppc_get(d, 'b')));
}

static ir_value quotient_of(struct decoded *d)
{
    struct ir *ir = d->ir;
    unsigned bits = d->pattern->size;
    ir_value a = ppc_get(d, 'a');
    ir_value b = ppc_get(d, 'b');
    ir_value is_undefined = ir_is(ir, bits, b, 0);
    if (opcode_of(d) == IR_DIVIDE_SIGNED)
        is_undefined = ir_or(ir, is_undefined,
                             ir_and(ir, ir_is(ir, bits, a, (uint64_t)1 << (bits - 1)),
                                    ir_is(ir, bits, b, UINT64_MAX)));
    return ir_select(ir, is_undefined, ir_undefined(ir), ir_binary(ir, opcode_of(d), bits, a, b));
}

static void lower_divide(struct decoded *d)
{
    set_partly(d, quotient_of(d));
}

static void lower_modulo(struct decoded *d)
{
    set_partly(
        d, ir_remainder(d->ir, d->pattern->size, ppc_get(d, 'a'), ppc_get(d, 'b'), quotient_of(d)));
}

static void lower_logic(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value b = ir_left(ir, second_operand(d), 16 * field(d, 'h'));
    ir_value result = ir_binary(ir, opcode_of(d), 64, ppc_get(d, 't'),
                                has(d, INVERTS_OPERAND) ? ir_not(ir, b) : b);
    ppc_set(d, 'a', has(d, INVERTS_RESULT) ? ir_not(ir, result) : result);
    if (has(d, ALWAYS_RECORDS))
        ppc_compare(ir, 0, IR_LESS_SIGNED, 64, result, ir_constant(0));
}

static void lower_unary(struct decoded *d)
{
    ppc_set(d, 'a', ir_unary(d->ir, opcode_of(d), d->pattern->size, ppc_get(d, 't')));
}

static void lower_count_ones(struct decoded *d)
{
    ppc_set(d, 'a',
            ir_in_lanes(d->ir, IR_COUNT_ONES, d->pattern->size, ppc_get(d, 't'), ir_constant(0)));
}

static void lower_compare_bytes(struct decoded *d)
{
    struct vector a = {1, {ppc_get(d, 't')}};
    struct vector b = {1, {ppc_get(d, 'b')}};
    ppc_set(d, 'a', vector_apply(d->ir, LANES_EQUAL, 8, &a, &b).parts[0]);
}

static void lower_permute_bits(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value result = ir_constant(0);
    for (unsigned i = 0; i < 8; i++) {
        ir_value index = ir_field(ir, ppc_get(d, 't'), 8 * i, 8);
        ir_value bit = ir_right(ir, ir_binary(ir, IR_SHIFT_LEFT, 64, ppc_get(d, 'b'), index), 63);
        result = ir_or(ir, result, ir_left(ir, bit, i));
    }
    ppc_set(d, 'a', result);
}

static void lower_compare(struct decoded *d)
{
    ppc_compare(d->ir, field(d, 'f'), opcode_of(d), 32U << field(d, 'l'), ppc_get(d, 'a'),
                second_operand(d));
}

static void lower_select(struct decoded *d)
{
    ir_value condition = ir_get(d->ir, CR0 + field(d, 'c'));
    ppc_set(d, 't', ir_select(d->ir, condition, ppc_get_or_zero(d, 'a'), ppc_get(d, 'b')));
}

static void lower_set_by_order(struct decoded *d)
{
    struct ir *ir = d->ir;
    unsigned first = CR0 + BITS_IN_FIELD * field(d, 'f');
    ppc_set(d, 't',
            ir_select(ir, ir_get(ir, first + IS_LESS), ir_constant(UINT64_MAX),
                      ir_get(ir, first + IS_GREATER)));
}

const struct pattern ppc64_integer[] = {
    {"00111h ttttt 00000 iiiiiiiiiiiiiiii", "li{h:|s} Rt, I", lower_add_immediate},
    {"00111h ttttt aaaaa iiiiiiiiiiiiiiii", "addi{h:|s} Rt, Ra, I", lower_add_immediate},
    {"00110r ttttt aaaaa iiiiiiiiiiiiiiii", "addic{r:|.} Rt, Ra, I", lower_add_carrying},
    {"001000 ttttt aaaaa iiiiiiiiiiiiiiii", "subfic Rt, Ra, I", lower_add_carrying, SUBTRACTS},
    {"000111 ttttt aaaaa iiiiiiiiiiiiiiii", "mulli Rt, Ra, I", lower_arithmetic, IR_MULTIPLY},
    {"001011 fff0l aaaaa iiiiiiiiiiiiiiii", "cmp{l:w|d}i crUf, Ra, I", lower_compare,
     IR_LESS_SIGNED},
    {"001010 fff0l aaaaa uuuuuuuuuuuuuuuu", "cmpl{l:w|d}i crUf, Ra, I", lower_compare, IR_LESS},
    {"011000 00000 00000 0000000000000000", "nop", lower_nothing},
    {"01100h ttttt aaaaa uuuuuuuuuuuuuuuu", "ori{h:|s} Ra, Rt, I", lower_logic, IR_OR},
    {"01101h ttttt aaaaa uuuuuuuuuuuuuuuu", "xori{h:|s} Ra, Rt, I", lower_logic, IR_XOR},
    {"01110h ttttt aaaaa uuuuuuuuuuuuuuuu", "andi{h:|s}. Ra, Rt, I", lower_logic,
     IR_AND | ALWAYS_RECORDS},
    {"011111 fff0l aaaaa bbbbb 0000000000 0", "cmp{l:w|d} crUf, Ra, Rb", lower_compare,
     IR_LESS_SIGNED},
    {"011111 fff0l aaaaa bbbbb 0000100000 0", "cmpl{l:w|d} crUf, Ra, Rb", lower_compare, IR_LESS},
    {"011111 ttttt aaaaa bbbbb 0100001010 r", "add{r:|.} Rt, Ra, Rb", lower_arithmetic, IR_ADD},
    {"011111 ttttt aaaaa bbbbb 0000101000 r", "subf{r:|.} Rt, Ra, Rb", lower_arithmetic,
     IR_SUBTRACT},
    {"011111 ttttt aaaaa 00000 0001101000 r", "neg{r:|.} Rt, Ra", lower_arithmetic, IR_SUBTRACT},
    {"011111 ttttt aaaaa bbbbb 0000001010 r", "addc{r:|.} Rt, Ra, Rb", lower_add_carrying},
    {"011111 ttttt aaaaa bbbbb 0010001010 r", "adde{r:|.} Rt, Ra, Rb", lower_add_carrying,
     CARRIES_IN},
    {"011111 ttttt aaaaa 00000 0011101010 r", "addme{r:|.} Rt, Ra", lower_add_carrying,
     CARRIES_IN | MINUS_ONE},
    {"011111 ttttt aaaaa 00000 0011001010 r", "addze{r:|.} Rt, Ra", lower_add_carrying, CARRIES_IN},
    {"011111 ttttt aaaaa bbbbb 0000001000 r", "subfc{r:|.} Rt, Ra, Rb", lower_add_carrying,
     SUBTRACTS},
    {"011111 ttttt aaaaa bbbbb 0010001000 r", "subfe{r:|.} Rt, Ra, Rb", lower_add_carrying,
     SUBTRACTS | CARRIES_IN},
    {"011111 ttttt aaaaa 00000 0011101000 r", "subfme{r:|.} Rt, Ra", lower_add_carrying,
     SUBTRACTS | CARRIES_IN | MINUS_ONE},
    {"011111 ttttt aaaaa 00000 0011001000 r", "subfze{r:|.} Rt, Ra", lower_add_carrying,
     SUBTRACTS | CARRIES_IN},
    {"011111 ttttt aaaaa bbbbb 0011101011 r", "mullw{r:|.} Rt, Ra, Rb", lower_multiply_words},
    {"011111 ttttt aaaaa bbbbb 0011101001 r", "mulld{r:|.} Rt, Ra, Rb", lower_arithmetic,
     IR_MULTIPLY},
    {"000100 ttttt aaaaa bbbbb ccccc 110011", "maddld Rt, Ra, Rb, Rc", lower_multiply_and_add},
    {"011111 ttttt aaaaa bbbbb 0001001011 r", "mulhw{r:|.} Rt, Ra, Rb", lower_multiply_high,
     IR_MULTIPLY_HIGH_SIGNED, 32},
    {"011111 ttttt aaaaa bbbbb 0000001011 r", "mulhwu{r:|.} Rt, Ra, Rb", lower_multiply_high,
     IR_MULTIPLY_HIGH, 32},
    {"011111 ttttt aaaaa bbbbb 0001001001 r", "mulhd{r:|.} Rt, Ra, Rb", lower_multiply_high,
     IR_MULTIPLY_HIGH_SIGNED, 64},
    {"011111 ttttt aaaaa bbbbb 0000001001 r", "mulhdu{r:|.} Rt, Ra, Rb", lower_multiply_high,
     IR_MULTIPLY_HIGH, 64},
    {"011111 ttttt aaaaa bbbbb 0111101011 r", "divw{r:|.} Rt, Ra, Rb", lower_divide,
     IR_DIVIDE_SIGNED, 32},
    {"011111 ttttt aaaaa bbbbb 0111001011 r", "divwu{r:|.} Rt, Ra, Rb", lower_divide, IR_DIVIDE,
     32},
    {"011111 ttttt aaaaa bbbbb 0111101001 r", "divd{r:|.} Rt, Ra, Rb", lower_divide,
     IR_DIVIDE_SIGNED, 64},
    {"011111 ttttt aaaaa bbbbb 0111001001 r", "divdu{r:|.} Rt, Ra, Rb", lower_divide, IR_DIVIDE,
     64},
    {"011111 ttttt aaaaa bbbbb 1100001011 0", "modsw Rt, Ra, Rb", lower_modulo, IR_DIVIDE_SIGNED,
     32},
    {"011111 ttttt aaaaa bbbbb 0100001011 0", "moduw Rt, Ra, Rb", lower_modulo, IR_DIVIDE, 32},
    {"011111 ttttt aaaaa bbbbb 1100001001 0", "modsd Rt, Ra, Rb", lower_modulo, IR_DIVIDE_SIGNED,
     64},
    {"011111 ttttt aaaaa bbbbb 0100001001 0", "modud Rt, Ra, Rb", lower_modulo, IR_DIVIDE, 64},
    {"011111 ttttt aaaaa bbbbb 0000011100 r", "and{r:|.} Ra, Rt, Rb", lower_logic, IR_AND},
    {"011111 ttttt aaaaa bbbbb 0000111100 r", "andc{r:|.} Ra, Rt, Rb", lower_logic,
     IR_AND | INVERTS_OPERAND},
    {"011111 ttttt aaaaa bbbbb 0111011100 r", "nand{r:|.} Ra, Rt, Rb", lower_logic,
     IR_AND | INVERTS_RESULT},
    {"011111 ttttt aaaaa bbbbb 0110111100 r", "or{r:|.} Ra, Rt, Rb", lower_logic, IR_OR},
    {"011111 ttttt aaaaa bbbbb 0110011100 r", "orc{r:|.} Ra, Rt, Rb", lower_logic,
     IR_OR | INVERTS_OPERAND},
    {"011111 ttttt aaaaa bbbbb 0001111100 r", "nor{r:|.} Ra, Rt, Rb", lower_logic,
     IR_OR | INVERTS_RESULT},
    {"011111 ttttt aaaaa bbbbb 0100111100 r", "xor{r:|.} Ra, Rt, Rb", lower_logic, IR_XOR},
    {"011111 ttttt aaaaa bbbbb 0100011100 r", "eqv{r:|.} Ra, Rt, Rb", lower_logic,
     IR_XOR | INVERTS_RESULT},
    {"011111 ttttt aaaaa 00000 1110111010 r", "extsb{r:|.} Ra, Rt", lower_unary, IR_SIGN_EXTEND, 8},
    {"011111 ttttt aaaaa 00000 1110011010 r", "extsh{r:|.} Ra, Rt", lower_unary, IR_SIGN_EXTEND,
     16},
    {"011111 ttttt aaaaa 00000 1111011010 r", "extsw{r:|.} Ra, Rt", lower_unary, IR_SIGN_EXTEND,
     32},
    {"011111 ttttt aaaaa 00000 0000011010 r", "cntlzw{r:|.} Ra, Rt", lower_unary, IR_LEADING_ZEROS,
     32},
    {"011111 ttttt aaaaa 00000 0000111010 r", "cntlzd{r:|.} Ra, Rt", lower_unary, IR_LEADING_ZEROS,
     64},
    {"011111 ttttt aaaaa 00000 1000011010 r", "cnttzw{r:|.} Ra, Rt", lower_unary, IR_TRAILING_ZEROS,
     32},
    {"011111 ttttt aaaaa 00000 1000111010 r", "cnttzd{r:|.} Ra, Rt", lower_unary, IR_TRAILING_ZEROS,
     64},
    {"011111 ttttt aaaaa 00000 0001111010 0", "popcntb Ra, Rt", lower_count_ones, 0, 8},
    {"011111 ttttt aaaaa 00000 0101111010 0", "popcntw Ra, Rt", lower_count_ones, 0, 32},
    {"011111 ttttt aaaaa 00000 0111111010 0", "popcntd Ra, Rt", lower_count_ones, 0, 64},
    {"011111 ttttt aaaaa bbbbb 0111111100 0", "cmpb Ra, Rt, Rb", lower_compare_bytes},
    {"011111 ttttt aaaaa bbbbb 0011111100 0", "bpermd Ra, Rt, Rb", lower_permute_bits},
    {"011111 ttttt aaaaa bbbbb ccccc 01111 0", "isel Rt, Za, Rb, Uc", lower_select},
    {"011111 ttttt fff00 00000 0010000000 0", "setb Rt, crUf", lower_set_by_order},
    {0},
};
