/* Moving integers: between registers and memory, on the stack, atomically, and in strings. */
#include "analyzers/loops/x86_64/x86.h"

static void lower_move(struct x86 *x)
{
    x86_write(x, 0, x86_read(x, 1));
}

static void lower_move_signed(struct x86 *x)
{
    /* Processors disagree on how much a 16-bit movsxd reads. */
    ir_refuse_if(x->ir, x->info.mnemonic == ZYDIS_MNEMONIC_MOVSXD && x->bits == 16);
    x86_write(x, 0, ir_signed(x->ir, x->operands[1]->size, x86_read(x, 1)));
}

static void lower_move_swapped(struct x86 *x)
{
    ir_refuse_if(x->ir, x->operand_count == 1 && x->bits == 16);
    x86_write(x, 0, ir_unary(x->ir, IR_SWAP_BYTES, x->bits, x86_read(x, x->operand_count - 1)));
}

static void lower_lea(struct x86 *x)
{
    x86_write(x, 0, x->address);
}

static void lower_conditional_move(struct x86 *x)
{
    x86_write(x, 0, ir_select(x->ir, x86_condition(x), x86_read(x, 1), x86_read(x, 0)));
}

static void lower_set(struct x86 *x)
{
    x86_write(x, 0, x86_condition(x));
}

static void lower_widen(struct x86 *x)
{
    x86_write_register(x, RAX, x->bits, ir_signed(x->ir, x->bits / 2, ir_get(x->ir, RAX)));
}

static void lower_spread_sign(struct x86 *x)
{
    ir_value count = ir_constant(x->bits - 1);
    x86_write_register(x, RDX, x->bits,
                       ir_binary(x->ir, IR_SHIFT_RIGHT_SIGNED, x->bits, ir_get(x->ir, RAX), count));
}

static void lower_push(struct x86 *x)
{
    ir_refuse_if(x->ir, x->info.operand_width != 64);
    ir_value top = ir_offset(x->ir, ir_get(x->ir, RSP), -8);
    ir_store(x->ir, 64, top, x86_read(x, 0));
    ir_set(x->ir, RSP, top);
}

static ir_value pop_from(struct x86 *x, unsigned slot)
{
    ir_refuse_if(x->ir, x->info.operand_width != 64);
    ir_value top = ir_get(x->ir, slot);
    ir_value value = ir_load(x->ir, 64, top, 0);
    ir_set(x->ir, RSP, ir_offset(x->ir, top, 8));
    return value;
}

static void lower_pop(struct x86 *x)
{
    ir_refuse_if(x->ir, x86_is_memory(x, 0));
    x86_write(x, 0, pop_from(x, RSP));
}

static void lower_leave(struct x86 *x)
{
    ir_set(x->ir, RBP, pop_from(x, RBP));
}

static void lower_exchange(struct x86 *x)
{
    ir_value first = x86_read(x, 0);
    x86_write(x, 0, x86_read(x, 1));
    x86_write(x, 1, first);
}

static void lower_exchange_and_add(struct x86 *x)
{
    ir_value old = x86_read(x, 0);
    struct outcome sum = ir_sum(x->ir, x->bits, old, x86_read(x, 1), ir_constant(0));
    x86_write(x, 1, old);
    x86_write(x, 0, sum.result);
    x86_set_flags(x, sum);
}

/* When they are equal the register is not written, and so keeps its upper half. */
static void reload_unless(struct x86 *x, ir_value is_equal, unsigned slot, unsigned bits,
                          ir_value found)
{
    ir_value kept = ir_get(x->ir, slot);
    x86_write_register(x, slot, bits, found);
    ir_set(x->ir, slot, ir_select(x->ir, is_equal, kept, ir_get(x->ir, slot)));
}

static void lower_compare_and_exchange(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_refuse_if(ir, !x86_is_memory(x, 0));
    ir_value found = x86_read(x, 0);
    struct outcome test = ir_difference(ir, x->bits, ir_get(ir, RAX), found, ir_constant(0));
    x86_write(x, 0, ir_select(ir, test.is_zero, x86_read(x, 1), found));
    reload_unless(x, test.is_zero, RAX, x->bits, found);
    x86_set_flags(x, test);
}

static void lower_compare_and_exchange_pair(struct x86 *x)
{
    struct ir *ir = x->ir;
    ir_require_aligned(ir, x->address, 16);
    ir_value high_address = ir_offset(ir, x->address, 8);
    ir_value low = ir_load(ir, 64, x->address, IS_UPDATE);
    ir_value high = ir_load(ir, 64, high_address, IS_UPDATE);
    ir_value is_equal = ir_and(ir, ir_binary(ir, IR_EQUAL, 64, ir_get(ir, RDX), high),
                               ir_binary(ir, IR_EQUAL, 64, ir_get(ir, RAX), low));
    ir_store(ir, 64, x->address, ir_select(ir, is_equal, ir_get(ir, RBX), low));
    ir_store(ir, 64, high_address, ir_select(ir, is_equal, ir_get(ir, RCX), high));
    ir_set(ir, RAX, low);
    ir_set(ir, RDX, high);
    ir_set(ir, ZERO_FLAG, is_equal);
}

static ir_value advance(struct x86 *x, unsigned slot)
{
    struct ir *ir = x->ir;
    ir_value size = ir_constant(x->form->lane / 8);
    ir_value pointer = ir_get(ir, slot);
    ir_value step = ir_select(ir, ir_get(ir, DIRECTION_FLAG), ir_negate(ir, 64, size), size);
    ir_set(ir, slot, ir_add(ir, pointer, step));
    return pointer;
}

/* With `rep`, each element is a step, and the instruction jumps to itself. */
static void lower_string(struct x86 *x)
{
    struct ir *ir = x->ir;
    ZydisInstructionAttributes attributes = x->info.attributes;
    bool repeats = attributes & ZYDIS_ATTRIB_HAS_REP;
    ir_refuse_if(ir, x->info.address_width != 64 || attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS);
    for (unsigned i = 0; i < x->info.raw.prefix_count; i++)
        ir_refuse_if(ir, x->info.raw.prefixes[i].value == 0xf2);

    if (repeats)
        ir_branch(ir, ir_is(ir, 64, ir_get(ir, RCX), 0), ir_constant(ir->next), IS_INTERNAL);
    unsigned bits = x->form->lane;
    ir_value value =
        x->form->variant == RSI ? ir_load(ir, bits, advance(x, RSI), 0) : ir_get(ir, RAX);
    ir_store(ir, bits, advance(x, RDI), value);
    if (repeats) {
        ir_set(ir, RCX, ir_offset(ir, ir_get(ir, RCX), -1));
        ir_jump(ir, ir_constant(ir->address), IS_INTERNAL);
    }
}

static void lower_set_direction(struct x86 *x)
{
    ir_set(x->ir, DIRECTION_FLAG, ir_constant(x->form->variant));
}

#define CONDITIONAL(suffix) FORM(CMOV##suffix, lower_conditional_move), FORM(SET##suffix, lower_set)

const struct x86_form x86_moves[] = {
    FORM(MOV, lower_move),
    FORM(MOVZX, lower_move),
    FORM(MOVNTI, lower_move),
    FORM(MOVSX, lower_move_signed),
    FORM(MOVSXD, lower_move_signed),
    FORM(MOVBE, lower_move_swapped),
    FORM(BSWAP, lower_move_swapped),
    FORM(LEA, lower_lea),
    FORM(CBW, lower_widen),
    FORM(CWDE, lower_widen),
    FORM(CDQE, lower_widen),
    FORM(CWD, lower_spread_sign),
    FORM(CDQ, lower_spread_sign),
    FORM(CQO, lower_spread_sign),
    FORM(PUSH, lower_push),
    FORM(POP, lower_pop),
    FORM(LEAVE, lower_leave),
    FORM(XCHG, lower_exchange),
    FORM(XADD, lower_exchange_and_add),
    FORM(CMPXCHG, lower_compare_and_exchange),
    FORM(CMPXCHG16B, lower_compare_and_exchange_pair),
    FORM(MOVSB, lower_string, RSI, 8),
    FORM(MOVSW, lower_string, RSI, 16),
    FORM(MOVSD, lower_string, RSI, 32),
    FORM(MOVSQ, lower_string, RSI, 64),
    FORM(STOSB, lower_string, RAX, 8),
    FORM(STOSW, lower_string, RAX, 16),
    FORM(STOSD, lower_string, RAX, 32),
    FORM(STOSQ, lower_string, RAX, 64),
    FORM(CLD, lower_set_direction, 0),
    FORM(STD, lower_set_direction, 1),
    CONDITIONAL(O),
    CONDITIONAL(NO),
    CONDITIONAL(B),
    CONDITIONAL(NB),
    CONDITIONAL(Z),
    CONDITIONAL(NZ),
    CONDITIONAL(BE),
    CONDITIONAL(NBE),
    CONDITIONAL(S),
    CONDITIONAL(NS),
    CONDITIONAL(P),
    CONDITIONAL(NP),
    CONDITIONAL(L),
    CONDITIONAL(NL),
    CONDITIONAL(LE),
    CONDITIONAL(NLE),
    {0},
};
