/* Operands of up to 64 bits, and the flags. */
#include "analyzers/loops/x86_64/x86.h"

static bool is_high_byte(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
}

unsigned x86_slot_of(ZydisRegister name)
{
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return RAX + (ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) -
                      ZYDIS_REGISTER_RAX);
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return FIRST_VECTOR + (unsigned)ZydisRegisterGetId(name) * MAX_VECTOR_PARTS;
    case ZYDIS_REGCLASS_MASK:
        return FIRST_MASK + (unsigned)ZydisRegisterGetId(name);
    default:
        return SLOT_ZERO;
    }
}

static ir_value address_part(struct x86 *x, ZydisRegister name)
{
    if (name == ZYDIS_REGISTER_RIP || name == ZYDIS_REGISTER_EIP)
        return ir_constant(x->ir->next);
    return name == ZYDIS_REGISTER_NONE ? ir_constant(0) : ir_get(x->ir, x86_slot_of(name));
}

/* In a 32-bit address that has no base, Zydis 4.0 takes REX.B to mean r13d. */
static bool has_false_base(const struct x86 *x, const ZydisDecodedOperandMem *memory)
{
    return memory->base == ZYDIS_REGISTER_R13D && x->info.raw.modrm.mod == 0;
}

static ir_value address_of(struct x86 *x, const ZydisDecodedOperandMem *memory)
{
    struct ir *ir = x->ir;
    ir_refuse_if(ir, has_false_base(x, memory));
    unsigned shift = memory->scale ? (unsigned)__builtin_ctz(memory->scale) : 0;
    ir_value address = ir_add(ir, address_part(x, memory->base),
                              ir_left(ir, address_part(x, memory->index), shift));
    address = ir_low(ir, x->info.address_width, ir_offset(ir, address, memory->disp.value));
    if (memory->segment == ZYDIS_REGISTER_FS && memory->type != ZYDIS_MEMOP_TYPE_AGEN)
        return ir_add(ir, address, ir_get(ir, FS_BASE));
    return address;
}

void x86_gather_operands(struct x86 *x, const ZydisDecodedOperand *all)
{
    for (const ZydisDecodedOperand *operand = all; operand < all + x->info.operand_count_visible;
         operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            ir_refuse_if(x->ir, x86_slot_of(operand->reg.value) == SLOT_ZERO);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            x->address = address_of(x, &operand->mem);
        if (operand->encoding != ZYDIS_OPERAND_ENCODING_MASK)
            x->operands[x->operand_count++] = operand;
    }
    x->bits = x->operand_count ? x->operands[0]->size : x->info.operand_width;
}

bool x86_is_memory(const struct x86 *x, unsigned index)
{
    return x->operands[index]->type == ZYDIS_OPERAND_TYPE_MEMORY;
}

bool x86_is_vector(const struct x86 *x, unsigned index)
{
    return x->operands[index]->type == ZYDIS_OPERAND_TYPE_REGISTER &&
           x86_slot_of(x->operands[index]->reg.value) >= FIRST_VECTOR;
}

ir_value x86_read(struct x86 *x, unsigned index)
{
    const ZydisDecodedOperand *operand = x->operands[index];
    unsigned bits = operand->size < 64 ? operand->size : 64;
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return ir_constant(operand->imm.value.u + (operand->imm.is_relative ? x->ir->next : 0));
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        bool is_atomic =
            x->info.attributes & ZYDIS_ATTRIB_HAS_LOCK || x->info.mnemonic == ZYDIS_MNEMONIC_XCHG;
        return ir_load(x->ir, bits, x->address, is_atomic ? IS_UPDATE : 0);
    }
    ZydisRegister name = operand->reg.value;
    return ir_field(x->ir, ir_get(x->ir, x86_slot_of(name)), is_high_byte(name) ? 8 : 0, bits);
}

/* A write of 32 bits clears the upper half, and a narrower one keeps all else. */
void x86_write_register(struct x86 *x, unsigned slot, unsigned bits, ir_value value)
{
    struct ir *ir = x->ir;
    if (bits >= 32 || slot >= FIRST_MASK)
        ir_set(ir, slot, ir_low(ir, bits, value));
    else
        ir_set(ir, slot, ir_insert(ir, ir_get(ir, slot), value, 0, bits));
}

void x86_write(struct x86 *x, unsigned index, ir_value value)
{
    const ZydisDecodedOperand *operand = x->operands[index];
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        ir_store(x->ir, operand->size, x->address, value);
        return;
    }
    unsigned slot = x86_slot_of(operand->reg.value);
    if (is_high_byte(operand->reg.value))
        ir_set(x->ir, slot, ir_insert(x->ir, ir_get(x->ir, slot), value, 8, 8));
    else
        x86_write_register(x, slot, operand->size, value);
}

unsigned x86_last_byte(const struct x86 *x)
{
    return (uint8_t)x->operands[x->operand_count - 1]->imm.value.u;
}

/* The result stands for the parity flag. */
void x86_set_flags(struct x86 *x, struct outcome outcome)
{
    ir_set(x->ir, CARRY_FLAG, outcome.carry);
    ir_set(x->ir, ZERO_FLAG, outcome.is_zero);
    ir_set(x->ir, SIGN_FLAG, outcome.is_negative);
    ir_set(x->ir, OVERFLOW_FLAG, outcome.overflow);
    ir_set(x->ir, LESS_FLAG, outcome.is_less);
    ir_set(x->ir, PARITY_SOURCE, outcome.result);
}

struct outcome x86_undefined_flags(struct x86 *x)
{
    ir_value undefined = ir_undefined(x->ir);
    return (struct outcome){undefined, undefined, undefined, undefined, undefined, undefined};
}

struct outcome x86_current_flags(struct x86 *x)
{
    return (struct outcome){
        .result = ir_get(x->ir, PARITY_SOURCE),
        .is_zero = ir_get(x->ir, ZERO_FLAG),
        .is_negative = ir_get(x->ir, SIGN_FLAG),
        .carry = ir_get(x->ir, CARRY_FLAG),
        .overflow = ir_get(x->ir, OVERFLOW_FLAG),
        .is_less = ir_get(x->ir, LESS_FLAG),
    };
}

ir_value x86_condition(struct x86 *x)
{
    struct ir *ir = x->ir;
    struct outcome flags = x86_current_flags(x);
    const ir_value conditions[] = {
        flags.overflow,    flags.carry,
        flags.is_zero,     ir_or(ir, flags.carry, flags.is_zero),
        flags.is_negative, ir_is(ir, 1, ir_unary(ir, IR_COUNT_ONES, 8, flags.result), 0),
        flags.is_less,     ir_or(ir, flags.is_less, flags.is_zero),
    };
    ir_value condition = conditions[x->info.opcode >> 1 & 7];
    return x->info.opcode & 1 ? ir_flip(ir, condition) : condition;
}
