/*
 * RV64IMAC, the bit instructions of Zba and Zbb, and floating-point loads, stores and moves.
 * The fields are d, s and t for rd, rs1 and rs2. An immediate is scattered, and its pieces are i,
 * j, k and so on from the most significant; `size` is how far it is then shifted.
 */
#include "analyzers/loops/pattern.h"
#include "analyzers/loops/processor.h"
#include "base/cursor.h"

enum {
    X0 = FIRST_REGISTER,
    RA = 1,
    SP = 2,
    T0 = 5,
    A0 = 10,
    A7 = 17,
    F0 = X0 + 32,
    FIRST_COMPRESSED = 8, /* a field of three bits counts from this register */

    OPCODE = 0xff,
    WORD = 0x100,     /* on 32 bits, with the result sign-extended */
    UNSIGNED = 0x200, /* of a load's value, or of the immediate or first operand of the others */
    FLOAT = 0x400,
    INVERTED = 0x800, /* of a branch's condition, or of a second operand */
    FROM_STACK = 0x1000,
    FROM_ZERO = 0x2000,
    REMAINDER = 0x4000,
    NOT_ZERO = 0x8000, /* the encoding is reserved if the immediate is 0 */
};

#define PIECES "ijklmnop"

static const char *const register_names[] = {
    "zero", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
    "a1",   "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
    "s6",   "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
};

static bool has(const struct decoded *d, unsigned flag)
{
    return d->pattern->variant & flag;
}

static unsigned number_of(const struct decoded *d, char name)
{
    return field(d, name) + (field_width(d, name) == 3 ? FIRST_COMPRESSED : 0);
}

static ir_value get(struct decoded *d, unsigned number)
{
    return number ? ir_get(d->ir, X0 + number) : ir_constant(0);
}

static void set(struct decoded *d, unsigned number, ir_value value)
{
    if (number)
        ir_set(d->ir, X0 + number, value);
}

static unsigned width(const struct decoded *d)
{
    return has(d, WORD) ? 32 : 64;
}

static void set_result(struct decoded *d, ir_value value)
{
    set(d, number_of(d, 'd'), ir_signed(d->ir, width(d), value));
}

/* A compressed instruction may have no field for it. */
static ir_value first_operand(struct decoded *d)
{
    if (has(d, FROM_STACK | FROM_ZERO))
        return get(d, has(d, FROM_STACK) ? SP : 0);
    return get(d, number_of(d, field_width(d, 's') ? 's' : 'd'));
}

static ir_value constant(struct decoded *d, bool is_unsigned, unsigned shift)
{
    uint64_t number = is_unsigned ? joined_fields(d, PIECES) : (uint64_t)signed_fields(d, PIECES);
    ir_refuse_if(d->ir, has(d, NOT_ZERO) && number == 0);
    return immediate(d, (int64_t)(number << shift));
}

static ir_value second_operand(struct decoded *d)
{
    if (field_width(d, 't'))
        return get(d, number_of(d, 't'));
    return constant(d, has(d, UNSIGNED), d->pattern->size);
}

static void lower_arithmetic(struct decoded *d)
{
    struct ir *ir = d->ir;
    enum opcode code = d->pattern->variant & OPCODE;
    ir_value b = second_operand(d);
    if (code >= IR_SHIFT_LEFT && code <= IR_ROTATE_LEFT)
        b = ir_low(ir, has(d, WORD) ? 5 : 6, b);
    if (has(d, INVERTED))
        b = code == IR_ROTATE_LEFT ? ir_negate(ir, 64, b) : ir_not(ir, b);
    set_result(d, ir_binary(ir, code, width(d), first_operand(d), b));
}

static void lower_stack_adjustment(struct decoded *d)
{
    set(d, SP, ir_add(d->ir, get(d, SP), second_operand(d)));
}

static void lower_upper_pc(struct decoded *d)
{
    set_result(d, ir_add(d->ir, ir_constant(d->ir->address), second_operand(d)));
}

static void lower_multiply_mixed(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value a = first_operand(d);
    ir_value b = second_operand(d);
    ir_value excess = ir_select(ir, ir_is_negative(ir, 64, a), b, ir_constant(0));
    set_result(d,
               ir_binary(ir, IR_SUBTRACT, 64, ir_binary(ir, IR_MULTIPLY_HIGH, 64, a, b), excess));
}

static void lower_divide(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value a = first_operand(d);
    ir_value b = second_operand(d);
    ir_value quotient = ir_binary(ir, field(d, 'u') ? IR_DIVIDE : IR_DIVIDE_SIGNED, width(d), a, b);
    if (has(d, REMAINDER))
        set_result(d, ir_remainder(ir, width(d), a, b, quotient));
    else
        set_result(d, ir_select(ir, ir_is(ir, width(d), b, 0), ir_constant(UINT64_MAX), quotient));
}

static void lower_shift_and_add(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_refuse_if(ir, field_width(d, 'h') && field(d, 'h') == 0);
    ir_value a = ir_low(ir, has(d, UNSIGNED) ? 32 : 64, first_operand(d));
    set_result(d, ir_add(ir, ir_left(ir, a, field(d, 'h')), second_operand(d)));
}

static void lower_shift_word(struct decoded *d)
{
    set_result(d, ir_left(d->ir, ir_low(d->ir, 32, first_operand(d)), field(d, 'h')));
}

static void lower_extreme(struct decoded *d)
{
    static const enum update updates[] = {UPDATE_MIN_SIGNED, UPDATE_MIN, UPDATE_MAX_SIGNED,
                                          UPDATE_MAX};
    set_result(d,
               ir_combine(d->ir, updates[field(d, 'o')], 64, first_operand(d), second_operand(d)));
}

static void lower_unary(struct decoded *d)
{
    set_result(d, ir_unary(d->ir, d->pattern->variant, d->pattern->size, first_operand(d)));
}

static void lower_combine_bytes(struct decoded *d)
{
    ir_value is_zero = ir_in_lanes(d->ir, IR_EQUAL, 8, first_operand(d), ir_constant(0));
    set_result(d, ir_in_lanes(d->ir, IR_ADD, 8, is_zero, ir_constant(UINT64_MAX)));
}

/* Here `size` is in bytes. A compressed offset is unsigned, and in units of that. */
static ir_value address(struct decoded *d)
{
    bool is_compressed = (d->word & 3) != 3;
    unsigned shift = is_compressed ? (unsigned)__builtin_ctz(d->pattern->size) : 0;
    return ir_add(d->ir, first_operand(d), constant(d, is_compressed, shift));
}

/* A float is kept with ones above it. */
static void set_float(struct decoded *d, unsigned bits, ir_value value)
{
    ir_set(d->ir, F0 + number_of(d, 'd'), ir_or(d->ir, value, ir_constant(~low_mask(bits))));
}

static void lower_load(struct decoded *d)
{
    unsigned bits = 8 * d->pattern->size;
    ir_value value = ir_load(d->ir, bits, address(d), 0);
    ir_refuse_if(d->ir, has(d, FROM_STACK) && !has(d, FLOAT) && field(d, 'd') == 0);
    if (has(d, FLOAT))
        set_float(d, bits, value);
    else
        set_result(d, ir_extend(d->ir, bits, !has(d, UNSIGNED), value));
}

static void lower_store(struct decoded *d)
{
    unsigned number = number_of(d, 't');
    ir_store(d->ir, 8 * d->pattern->size, address(d),
             has(d, FLOAT) ? ir_get(d->ir, F0 + number) : get(d, number));
}

static void lower_move_to_float(struct decoded *d)
{
    set_float(d, 64, first_operand(d));
}

static void lower_move_from_float(struct decoded *d)
{
    set_result(d, ir_get(d->ir, F0 + field(d, 's')));
}

static void lower_copy_sign(struct decoded *d)
{
    struct ir *ir = d->ir;
    set_float(d, 64,
              ir_blend(ir, ir_get(ir, F0 + field(d, 't')), ir_get(ir, F0 + field(d, 's')),
                       ir_constant(INT64_MAX)));
}

static unsigned atomic_width(const struct decoded *d)
{
    return 32U << field(d, 'w');
}

static void lower_load_reserved(struct decoded *d)
{
    unsigned bits = atomic_width(d);
    set_result(d, ir_signed(d->ir, bits, ir_load_reserved(d->ir, bits, first_operand(d))));
}

static void lower_store_conditional(struct decoded *d)
{
    ir_value target = first_operand(d);
    ir_value value = second_operand(d);
    ir_value is_reserved = ir_take_reservation(d->ir, atomic_width(d), target);
    set_result(d, ir_flip(d->ir, is_reserved));
    ir_store_if(d->ir, is_reserved, atomic_width(d), target, value);
}

static void lower_atomic(struct decoded *d)
{
    unsigned bits = atomic_width(d);
    ir_value old = ir_update(d->ir, d->pattern->variant, bits, first_operand(d), second_operand(d));
    set_result(d, ir_signed(d->ir, bits, old));
}

static ir_value branch_target(struct decoded *d)
{
    return relative_address(d, 2 * signed_fields(d, PIECES));
}

static void lower_branch(struct decoded *d)
{
    ir_value holds =
        ir_binary(d->ir, d->pattern->variant, 64, first_operand(d), get(d, field(d, 't')));
    ir_branch(d->ir, field(d, 'v') ? ir_flip(d->ir, holds) : holds, branch_target(d), 0);
}

static bool is_link(unsigned number)
{
    return number == RA || number == T0;
}

static void lower_jump(struct decoded *d)
{
    set_result(d, ir_constant(d->ir->next));
    ir_jump(d->ir, branch_target(d), is_link(field(d, 'd')) ? IS_CALL : 0);
}

/* A compressed one has a single bit for d, which makes it ra or nothing. */
static void lower_jump_to_register(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_refuse_if(ir, field_width(d, 'd') == 1 && field(d, 's') == 0);
    ir_value target = ir_mask(ir, ir_add(ir, first_operand(d), second_operand(d)), ~(uint64_t)1);
    set_result(d, ir_constant(ir->next));
    if (is_link(field(d, 'd')))
        ir_jump(ir, target, IS_CALL);
    else
        ir_jump(ir, target, is_link(field(d, 's')) ? IS_RETURN : 0);
}

static void lower_system_call(struct decoded *d)
{
    ir_set(d->ir, SLOT_CALL_NUMBER, get(d, A7));
    for (unsigned i = 0; i < CALL_ARGUMENT_SLOTS; i++)
        ir_set(d->ir, SLOT_CALL_ARGUMENTS + i, get(d, A0 + i));
    set(d, A0, ir_constant(0));
    ir_system_call(d->ir);
}

static void lower_read_clock(struct decoded *d)
{
    set_result(d, ir_unknown(d->ir, OBSTACLE_CLOCK));
}

static const struct pattern compressed[] = {
    {"000 jj iiii l k ddd 00", "addi Rd, sp, I", lower_arithmetic,
     IR_ADD | FROM_STACK | UNSIGNED | NOT_ZERO, 2},
    {"001 jjj sss ii ddd 00", "fld Fd, I(Rs)", lower_load, FLOAT, 8},
    {"010 jjj sss k i ddd 00", "lw Rd, I(Rs)", lower_load, 0, 4},
    {"011 jjj sss ii ddd 00", "ld Rd, I(Rs)", lower_load, 0, 8},
    {"101 jjj sss ii ttt 00", "fsd Ft, I(Rs)", lower_store, FLOAT, 8},
    {"110 jjj sss k i ttt 00", "sw Rt, I(Rs)", lower_store, 0, 4},
    {"111 jjj sss ii ttt 00", "sd Rt, I(Rs)", lower_store, 0, 8},
    {"000 0 00000 00000 01", "nop", lower_nothing},
    {"000 i ddddd jjjjj 01", "addi Rd, Rd, I", lower_arithmetic, IR_ADD},
    {"001 - 00000 ----- 01", "", lower_refusal},
    {"001 i ddddd jjjjj 01", "addiw Rd, Rd, I", lower_arithmetic, IR_ADD | WORD},
    {"010 i ddddd jjjjj 01", "li Rd, I", lower_arithmetic, IR_ADD | FROM_ZERO},
    {"011 i 00010 m k jj l 01", "addi sp, sp, I", lower_stack_adjustment, NOT_ZERO, 4},
    {"011 i ddddd jjjjj 01", "li Rd, I", lower_arithmetic, IR_ADD | FROM_ZERO | NOT_ZERO, 12},
    {"100 i 00 ddd jjjjj 01", "srli Rd, Rd, I", lower_arithmetic, IR_SHIFT_RIGHT | UNSIGNED},
    {"100 i 01 ddd jjjjj 01", "srai Rd, Rd, I", lower_arithmetic, IR_SHIFT_RIGHT_SIGNED | UNSIGNED},
    {"100 i 10 ddd jjjjj 01", "andi Rd, Rd, I", lower_arithmetic, IR_AND},
    {"100 0 11 ddd 00 ttt 01", "sub Rd, Rd, Rt", lower_arithmetic, IR_SUBTRACT},
    {"100 0 11 ddd 01 ttt 01", "xor Rd, Rd, Rt", lower_arithmetic, IR_XOR},
    {"100 0 11 ddd 10 ttt 01", "or Rd, Rd, Rt", lower_arithmetic, IR_OR},
    {"100 0 11 ddd 11 ttt 01", "and Rd, Rd, Rt", lower_arithmetic, IR_AND},
    {"100 1 11 ddd 00 ttt 01", "subw Rd, Rd, Rt", lower_arithmetic, IR_SUBTRACT | WORD},
    {"100 1 11 ddd 01 ttt 01", "addw Rd, Rd, Rt", lower_arithmetic, IR_ADD | WORD},
    {"101 i o kk j m l ppp n 01", "j A", lower_jump},
    {"11v i ll sss jj mm k 01", "{v:beqz|bnez} Rs, A", lower_branch, IR_EQUAL},
    {"000 i ddddd jjjjj 10", "slli Rd, Rd, I", lower_arithmetic, IR_SHIFT_LEFT | UNSIGNED},
    {"001 j ddddd kk iii 10", "fld Fd, I(sp)", lower_load, FROM_STACK | FLOAT, 8},
    {"010 j ddddd kkk ii 10", "lw Rd, I(sp)", lower_load, FROM_STACK, 4},
    {"011 j ddddd kk iii 10", "ld Rd, I(sp)", lower_load, FROM_STACK, 8},
    {"100 d sssss 00000 10", "{d:jr|jalr} Rs", lower_jump_to_register},
    {"100 0 ddddd ttttt 10", "mv Rd, Rt", lower_arithmetic, IR_ADD | FROM_ZERO},
    {"100 1 ddddd ttttt 10", "add Rd, Rd, Rt", lower_arithmetic, IR_ADD},
    {"101 jjj iii ttttt 10", "fsd Ft, I(sp)", lower_store, FROM_STACK | FLOAT, 8},
    {"110 jjjj ii ttttt 10", "sw Rt, I(sp)", lower_store, FROM_STACK, 4},
    {"111 jjj iii ttttt 10", "sd Rt, I(sp)", lower_store, FROM_STACK, 8},
    {0},
};

static const struct pattern base[] = {
    {"iiiiiiiiiiiiiiiiiiii ddddd 0110111", "li Rd, I", lower_arithmetic, IR_ADD | FROM_ZERO, 12},
    {"iiiiiiiiiiiiiiiiiiii ddddd 0010111", "auipc Rd, I", lower_upper_pc, 0, 12},
    {"i llllllllll k jjjjjjjj ddddd 1101111", "jal Rd, A", lower_jump},
    {"iiiiiiiiiiii sssss 000 ddddd 1100111", "jalr Rd, I(Rs)", lower_jump_to_register},
    {"i kkkkkk ttttt sssss 00v llll j 1100011", "{v:beq|bne} Rs, Rt, A", lower_branch, IR_EQUAL},
    {"i kkkkkk ttttt sssss 10v llll j 1100011", "{v:blt|bge} Rs, Rt, A", lower_branch,
     IR_LESS_SIGNED},
    {"i kkkkkk ttttt sssss 11v llll j 1100011", "{v:bltu|bgeu} Rs, Rt, A", lower_branch, IR_LESS},
    {"iiiiiiiiiiii sssss 000 ddddd 0000011", "lb Rd, I(Rs)", lower_load, 0, 1},
    {"iiiiiiiiiiii sssss 001 ddddd 0000011", "lh Rd, I(Rs)", lower_load, 0, 2},
    {"iiiiiiiiiiii sssss 010 ddddd 0000011", "lw Rd, I(Rs)", lower_load, 0, 4},
    {"iiiiiiiiiiii sssss 011 ddddd 0000011", "ld Rd, I(Rs)", lower_load, 0, 8},
    {"iiiiiiiiiiii sssss 100 ddddd 0000011", "lbu Rd, I(Rs)", lower_load, UNSIGNED, 1},
    {"iiiiiiiiiiii sssss 101 ddddd 0000011", "lhu Rd, I(Rs)", lower_load, UNSIGNED, 2},
    {"iiiiiiiiiiii sssss 110 ddddd 0000011", "lwu Rd, I(Rs)", lower_load, UNSIGNED, 4},
    {"iiiiiii ttttt sssss 000 jjjjj 0100011", "sb Rt, I(Rs)", lower_store, 0, 1},
    {"iiiiiii ttttt sssss 001 jjjjj 0100011", "sh Rt, I(Rs)", lower_store, 0, 2},
    {"iiiiiii ttttt sssss 010 jjjjj 0100011", "sw Rt, I(Rs)", lower_store, 0, 4},
    {"iiiiiii ttttt sssss 011 jjjjj 0100011", "sd Rt, I(Rs)", lower_store, 0, 8},
    {"iiiiiiiiiiii sssss 000 ddddd 0010011", "addi Rd, Rs, I", lower_arithmetic, IR_ADD},
    {"iiiiiiiiiiii sssss 010 ddddd 0010011", "slti Rd, Rs, I", lower_arithmetic, IR_LESS_SIGNED},
    {"iiiiiiiiiiii sssss 011 ddddd 0010011", "sltiu Rd, Rs, I", lower_arithmetic, IR_LESS},
    {"iiiiiiiiiiii sssss 100 ddddd 0010011", "xori Rd, Rs, I", lower_arithmetic, IR_XOR},
    {"iiiiiiiiiiii sssss 110 ddddd 0010011", "ori Rd, Rs, I", lower_arithmetic, IR_OR},
    {"iiiiiiiiiiii sssss 111 ddddd 0010011", "andi Rd, Rs, I", lower_arithmetic, IR_AND},
    {"iiiiiiiiiiii sssss 000 ddddd 0011011", "addiw Rd, Rs, I", lower_arithmetic, IR_ADD | WORD},
    {"000000 iiiiii sssss 001 ddddd 0010011", "slli Rd, Rs, I", lower_arithmetic,
     IR_SHIFT_LEFT | UNSIGNED},
    {"0000000 iiiii sssss 001 ddddd 0011011", "slliw Rd, Rs, I", lower_arithmetic,
     IR_SHIFT_LEFT | UNSIGNED | WORD},
    {"000000 iiiiii sssss 101 ddddd 0010011", "srli Rd, Rs, I", lower_arithmetic,
     IR_SHIFT_RIGHT | UNSIGNED},
    {"0000000 iiiii sssss 101 ddddd 0011011", "srliw Rd, Rs, I", lower_arithmetic,
     IR_SHIFT_RIGHT | UNSIGNED | WORD},
    {"010000 iiiiii sssss 101 ddddd 0010011", "srai Rd, Rs, I", lower_arithmetic,
     IR_SHIFT_RIGHT_SIGNED | UNSIGNED},
    {"0100000 iiiii sssss 101 ddddd 0011011", "sraiw Rd, Rs, I", lower_arithmetic,
     IR_SHIFT_RIGHT_SIGNED | UNSIGNED | WORD},
    {"0000000 ttttt sssss 001 ddddd 0110011", "sll Rd, Rs, Rt", lower_arithmetic, IR_SHIFT_LEFT},
    {"0000000 ttttt sssss 001 ddddd 0111011", "sllw Rd, Rs, Rt", lower_arithmetic,
     IR_SHIFT_LEFT | WORD},
    {"0000000 ttttt sssss 101 ddddd 0110011", "srl Rd, Rs, Rt", lower_arithmetic, IR_SHIFT_RIGHT},
    {"0000000 ttttt sssss 101 ddddd 0111011", "srlw Rd, Rs, Rt", lower_arithmetic,
     IR_SHIFT_RIGHT | WORD},
    {"0100000 ttttt sssss 101 ddddd 0110011", "sra Rd, Rs, Rt", lower_arithmetic,
     IR_SHIFT_RIGHT_SIGNED},
    {"0100000 ttttt sssss 101 ddddd 0111011", "sraw Rd, Rs, Rt", lower_arithmetic,
     IR_SHIFT_RIGHT_SIGNED | WORD},
    {"0000000 ttttt sssss 000 ddddd 0110011", "add Rd, Rs, Rt", lower_arithmetic, IR_ADD},
    {"0000000 ttttt sssss 000 ddddd 0111011", "addw Rd, Rs, Rt", lower_arithmetic, IR_ADD | WORD},
    {"0100000 ttttt sssss 000 ddddd 0110011", "sub Rd, Rs, Rt", lower_arithmetic, IR_SUBTRACT},
    {"0100000 ttttt sssss 000 ddddd 0111011", "subw Rd, Rs, Rt", lower_arithmetic,
     IR_SUBTRACT | WORD},
    {"0000000 ttttt sssss 010 ddddd 0110011", "slt Rd, Rs, Rt", lower_arithmetic, IR_LESS_SIGNED},
    {"0000000 ttttt sssss 011 ddddd 0110011", "sltu Rd, Rs, Rt", lower_arithmetic, IR_LESS},
    {"0000000 ttttt sssss 100 ddddd 0110011", "xor Rd, Rs, Rt", lower_arithmetic, IR_XOR},
    {"0000000 ttttt sssss 110 ddddd 0110011", "or Rd, Rs, Rt", lower_arithmetic, IR_OR},
    {"0000000 ttttt sssss 111 ddddd 0110011", "and Rd, Rs, Rt", lower_arithmetic, IR_AND},
    {"---- -------- 00000 000 00000 0001111", "fence", lower_nothing},
    {"000000000000 00000 000 00000 1110011", "ecall", lower_system_call},
    {"11000000000c 00000 010 ddddd 1110011", "{c:rdcycle|rdtime} Rd", lower_read_clock},
    {0},
};

static const struct pattern extensions[] = {
    {"0000001 ttttt sssss 000 ddddd 0110011", "mul Rd, Rs, Rt", lower_arithmetic, IR_MULTIPLY},
    {"0000001 ttttt sssss 000 ddddd 0111011", "mulw Rd, Rs, Rt", lower_arithmetic,
     IR_MULTIPLY | WORD},
    {"0000001 ttttt sssss 001 ddddd 0110011", "mulh Rd, Rs, Rt", lower_arithmetic,
     IR_MULTIPLY_HIGH_SIGNED},
    {"0000001 ttttt sssss 011 ddddd 0110011", "mulhu Rd, Rs, Rt", lower_arithmetic,
     IR_MULTIPLY_HIGH},
    {"0000001 ttttt sssss 010 ddddd 0110011", "mulhsu Rd, Rs, Rt", lower_multiply_mixed},
    {"0000001 ttttt sssss 10u ddddd 0110011", "div{u:|u} Rd, Rs, Rt", lower_divide},
    {"0000001 ttttt sssss 11u ddddd 0110011", "rem{u:|u} Rd, Rs, Rt", lower_divide, REMAINDER},
    {"0000001 ttttt sssss 10u ddddd 0111011", "div{u:|u}w Rd, Rs, Rt", lower_divide, WORD},
    {"0000001 ttttt sssss 11u ddddd 0111011", "rem{u:|u}w Rd, Rs, Rt", lower_divide,
     REMAINDER | WORD},
    {"00010 -- 00000 sssss 01w ddddd 0101111", "lr.{w:w|d} Rd, (Rs)", lower_load_reserved},
    {"00011 -- ttttt sssss 01w ddddd 0101111", "sc.{w:w|d} Rd, Rt, (Rs)", lower_store_conditional},
    {"00001 -- ttttt sssss 01w ddddd 0101111", "amoswap.{w:w|d} Rd, Rt, (Rs)", lower_atomic,
     UPDATE_SWAP},
    {"00000 -- ttttt sssss 01w ddddd 0101111", "amoadd.{w:w|d} Rd, Rt, (Rs)", lower_atomic,
     UPDATE_ADD},
    {"00100 -- ttttt sssss 01w ddddd 0101111", "amoxor.{w:w|d} Rd, Rt, (Rs)", lower_atomic,
     UPDATE_XOR},
    {"01100 -- ttttt sssss 01w ddddd 0101111", "amoand.{w:w|d} Rd, Rt, (Rs)", lower_atomic,
     UPDATE_AND},
    {"01000 -- ttttt sssss 01w ddddd 0101111", "amoor.{w:w|d} Rd, Rt, (Rs)", lower_atomic,
     UPDATE_OR},
    {"10000 -- ttttt sssss 01w ddddd 0101111", "amomin.{w:w|d} Rd, Rt, (Rs)", lower_atomic,
     UPDATE_MIN_SIGNED},
    {"10100 -- ttttt sssss 01w ddddd 0101111", "amomax.{w:w|d} Rd, Rt, (Rs)", lower_atomic,
     UPDATE_MAX_SIGNED},
    {"11000 -- ttttt sssss 01w ddddd 0101111", "amominu.{w:w|d} Rd, Rt, (Rs)", lower_atomic,
     UPDATE_MIN},
    {"11100 -- ttttt sssss 01w ddddd 0101111", "amomaxu.{w:w|d} Rd, Rt, (Rs)", lower_atomic,
     UPDATE_MAX},
    {"iiiiiiiiiiii sssss 010 ddddd 0000111", "flw Fd, I(Rs)", lower_load, FLOAT, 4},
    {"iiiiiiiiiiii sssss 011 ddddd 0000111", "fld Fd, I(Rs)", lower_load, FLOAT, 8},
    {"iiiiiii ttttt sssss 010 jjjjj 0100111", "fsw Ft, I(Rs)", lower_store, FLOAT, 4},
    {"iiiiiii ttttt sssss 011 jjjjj 0100111", "fsd Ft, I(Rs)", lower_store, FLOAT, 8},
    {"1111001 00000 sssss 000 ddddd 1010011", "fmv.d.x Fd, Rs", lower_move_to_float},
    {"1110001 00000 sssss 000 ddddd 1010011", "fmv.x.d Rd, Fs", lower_move_from_float},
    {"0010001 ttttt sssss 000 ddddd 1010011", "fsgnj.d Fd, Fs, Ft", lower_copy_sign},
    {"0010000 ttttt sssss hh0 ddddd 0110011", "shUhadd Rd, Rs, Rt", lower_shift_and_add},
    {"0010000 ttttt sssss hh0 ddddd 0111011", "shUhadd.uw Rd, Rs, Rt", lower_shift_and_add,
     UNSIGNED},
    {"0000100 ttttt sssss 000 ddddd 0111011", "add.uw Rd, Rs, Rt", lower_shift_and_add, UNSIGNED},
    {"000010 hhhhhh sssss 001 ddddd 0011011", "slli.uw Rd, Rs, Uh", lower_shift_word},
    {"0000101 ttttt sssss 1oo ddddd 0110011", "{o:min|minu|max|maxu} Rd, Rs, Rt", lower_extreme},
    {"0100000 ttttt sssss 111 ddddd 0110011", "andn Rd, Rs, Rt", lower_arithmetic,
     IR_AND | INVERTED},
    {"0100000 ttttt sssss 110 ddddd 0110011", "orn Rd, Rs, Rt", lower_arithmetic, IR_OR | INVERTED},
    {"0100000 ttttt sssss 100 ddddd 0110011", "xnor Rd, Rs, Rt", lower_arithmetic,
     IR_XOR | INVERTED},
    {"0110000 ttttt sssss 001 ddddd 0110011", "rol Rd, Rs, Rt", lower_arithmetic, IR_ROTATE_LEFT},
    {"0110000 ttttt sssss 001 ddddd 0111011", "rolw Rd, Rs, Rt", lower_arithmetic,
     IR_ROTATE_LEFT | WORD},
    {"0110000 ttttt sssss 101 ddddd 0110011", "ror Rd, Rs, Rt", lower_arithmetic,
     IR_ROTATE_LEFT | INVERTED},
    {"0110000 ttttt sssss 101 ddddd 0111011", "rorw Rd, Rs, Rt", lower_arithmetic,
     IR_ROTATE_LEFT | INVERTED | WORD},
    {"011000 iiiiii sssss 101 ddddd 0010011", "rori Rd, Rs, I", lower_arithmetic,
     IR_ROTATE_LEFT | INVERTED | UNSIGNED},
    {"0110000 iiiii sssss 101 ddddd 0011011", "roriw Rd, Rs, I", lower_arithmetic,
     IR_ROTATE_LEFT | INVERTED | UNSIGNED | WORD},
    {"0110000 00000 sssss 001 ddddd 0010011", "clz Rd, Rs", lower_unary, IR_LEADING_ZEROS, 64},
    {"0110000 00000 sssss 001 ddddd 0011011", "clzw Rd, Rs", lower_unary, IR_LEADING_ZEROS, 32},
    {"0110000 00001 sssss 001 ddddd 0010011", "ctz Rd, Rs", lower_unary, IR_TRAILING_ZEROS, 64},
    {"0110000 00001 sssss 001 ddddd 0011011", "ctzw Rd, Rs", lower_unary, IR_TRAILING_ZEROS, 32},
    {"0110000 00010 sssss 001 ddddd 0010011", "cpop Rd, Rs", lower_unary, IR_COUNT_ONES, 64},
    {"0110000 00010 sssss 001 ddddd 0011011", "cpopw Rd, Rs", lower_unary, IR_COUNT_ONES, 32},
    {"0110000 00100 sssss 001 ddddd 0010011", "sext.b Rd, Rs", lower_unary, IR_SIGN_EXTEND, 8},
    {"0110000 00101 sssss 001 ddddd 0010011", "sext.h Rd, Rs", lower_unary, IR_SIGN_EXTEND, 16},
    {"0000100 00000 sssss 100 ddddd 0111011", "zext.h Rd, Rs", lower_unary, IR_MOVE, 16},
    {"0110101 11000 sssss 101 ddddd 0010011", "rev8 Rd, Rs", lower_unary, IR_SWAP_BYTES, 64},
    {"0010100 00111 sssss 101 ddddd 0010011", "orc.b Rd, Rs", lower_combine_bytes},
    {0},
};

static void add_operand(struct buffer *out, const struct decoded *d, char kind, char name)
{
    if (kind == 'F')
        buffer_add_format(out, "f%u", number_of(d, name));
    else
        buffer_add(out, register_names[number_of(d, name)]);
}

static const struct pattern *const tables[] = {compressed, base, extensions, NULL};
static const struct instruction_set instruction_set = {tables, add_operand};

static void lower(struct ir *ir, struct slice code, struct buffer *text)
{
    size_t size = code.size > 0 && (code.data[0] & 3) == 3 ? 4 : 2;
    struct cursor bytes = {code};
    uint32_t word = (uint32_t)cursor_number(&bytes, size);
    ir->next = ir->address + size;
    ir_refuse_if(ir, bytes.has_failed);
    pattern_lower(&instruction_set, ir, word, text);
}

static void name_slot(struct buffer *out, unsigned slot)
{
    if (slot < F0)
        buffer_add(out, register_names[slot - X0]);
    else
        buffer_add_format(out, "f%u", slot - F0);
}

static void load_registers(const struct register_loader *loader)
{
    for (unsigned i = 0; i < COUNT_OF(register_names); i++) {
        loader_copy(loader, &processor_riscv64, X0 + i);
        loader_copy_vector(loader, F0 + i, i, 1);
    }
}

const struct processor processor_riscv64 = {
    .name = "riscv64",
    .stack_pointer = X0 + SP,
    .code_alignment = 2,
    .system_call_size = 4,
    .call_number = X0 + A7,
    .first_argument = X0 + A0,
    .load_registers = load_registers,
    .name_slot = name_slot,
    .lower = lower,
    .instruction_set = &instruction_set,
};
