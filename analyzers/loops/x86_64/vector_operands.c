#include "analyzers/loops/x86_64/x86.h"

static bool is_legacy(const struct x86 *x)
{
    return x->info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
}

/* Zydis gives the size of an operand as what is used of it, which can be less. */
unsigned x86_part_count(const struct x86 *x, unsigned index)
{
    const ZydisDecodedOperand *operand = x->operands[index];
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
        return operand->size / 64;
    return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) / 64;
}

unsigned x86_first_source(const struct x86 *x)
{
    return is_legacy(x) ? 0 : 1;
}

struct vector x86_read_unaligned(struct x86 *x, unsigned index)
{
    unsigned count = x86_part_count(x, index);
    if (x86_is_memory(x, index))
        return vector_load(x->ir, x->address, count);
    return vector_get(x->ir, x86_slot_of(x->operands[index]->reg.value), count);
}

struct vector x86_read_vector(struct x86 *x, unsigned index)
{
    if (x86_is_memory(x, index) && is_legacy(x))
        ir_require_aligned(x->ir, x->address, 16);
    return x86_read_unaligned(x, index);
}

struct vector x86_read_xmm(struct x86 *x, unsigned index)
{
    return vector_get(x->ir, x86_slot_of(x->operands[index]->reg.value), 2);
}

static bool is_masked(const struct x86 *x)
{
    return x->info.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX &&
           x->info.avx.mask.reg != ZYDIS_REGISTER_K0;
}

ir_value x86_write_mask(struct x86 *x)
{
    return is_masked(x) ? ir_get(x->ir, x86_slot_of(x->info.avx.mask.reg))
                        : ir_constant(UINT64_MAX);
}

/* A masked store is done as a whole one, which can only fault where the real one would not. */
static struct vector apply_mask(struct x86 *x, struct vector vector)
{
    struct ir *ir = x->ir;
    unsigned lane = x->form->lane;
    ir_refuse_if(ir, lane == 0);
    if (lane == 0)
        return vector;

    bool zeroes = x->info.avx.mask.mode == ZYDIS_MASK_MODE_ZEROING;
    struct vector old = zeroes ? (struct vector){0} : x86_read_unaligned(x, 0);
    for (unsigned i = 0; i < vector.count; i++) {
        ir_value chosen =
            ir_binary(ir, IR_SCATTER, 64, ir_right(ir, x86_write_mask(x), i * (64 / lane)),
                      ir_constant(in_every_lane(1, lane)));
        vector.parts[i] = ir_select_lanes(ir, lane, chosen, vector.parts[i], old.parts[i]);
    }
    return vector;
}

/* AVX clears the rest of the register, and SSE leaves it. */
void x86_write_vector(struct x86 *x, struct vector vector)
{
    if (is_masked(x))
        vector = apply_mask(x, vector);
    if (x86_is_memory(x, 0)) {
        vector_store(x->ir, x->address, &vector);
        return;
    }
    while (!is_legacy(x) && vector.count < MAX_VECTOR_PARTS)
        vector.parts[vector.count++] = ir_constant(0);
    vector_set(x->ir, x86_slot_of(x->operands[0]->reg.value), &vector);
}
