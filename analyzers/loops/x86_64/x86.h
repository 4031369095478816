/* What the files that lower x86-64 share. Zydis decodes, and these give the meaning. */
#pragma once

#include <Zydis/Zydis.h>

#include "analyzers/loops/vector.h"
#include "base/attributes.h"

enum {
    RAX = FIRST_REGISTER,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R10 = R8 + 2,
    R11,
    FS_BASE = RAX + 16,
    CARRY_FLAG,
    ZERO_FLAG,
    SIGN_FLAG,
    OVERFLOW_FLAG,
    DIRECTION_FLAG,
    LESS_FLAG,     /* the sign and overflow flags differ */
    PARITY_SOURCE, /* the parity flag is set if this has an even number of ones in its low byte */
    MXCSR,
    FIRST_MASK,
    FIRST_VECTOR = FIRST_MASK + 8,
    VECTOR_COUNT = 32,
    END_OF_REGISTERS = FIRST_VECTOR + VECTOR_COUNT * MAX_VECTOR_PARTS,
};

struct x86 {
    struct ir *ir;
    const struct x86_form *form;
    ZydisDecodedInstruction info;
    /* Those that are written out, in Intel's order, less AVX-512's mask. */
    const ZydisDecodedOperand *operands[ZYDIS_MAX_OPERAND_COUNT];
    unsigned operand_count;
    unsigned bits;    /* of the first operand */
    ir_value address; /* of the one in memory, if there is one */
};

/* The tables of these are the list of all that is interpreted. Each ends with an empty row. */
struct x86_form {
    ZydisMnemonic mnemonic;
    void (*lower)(struct x86 *x);
    unsigned variant; /* these two are for that function */
    unsigned lane;
};

#define FORM(name, ...)                                                                            \
    {                                                                                              \
        ZYDIS_MNEMONIC_##name, __VA_ARGS__                                                         \
    }
#define SSE_AND_AVX(name, ...) FORM(name, __VA_ARGS__), FORM(V##name, __VA_ARGS__)

extern const struct x86_form x86_arithmetic[], x86_bits[], x86_flow[], x86_moves[];
extern const struct x86_form x86_lanes[], x86_shuffles[], x86_masks[], x86_floats[];
/* It ends with NULL. */
extern const struct x86_form *const x86_tables[];

/* decode.c. NULL if no table has the instruction. */
const struct x86_form *x86_find_form(const ZydisDecodedInstruction *info);

/* operands.c */
/* SLOT_ZERO for one that is not modelled. */
unsigned x86_slot_of(ZydisRegister name);
void x86_gather_operands(struct x86 *x, const ZydisDecodedOperand *all);
bool x86_is_memory(const struct x86 *x, unsigned index);
bool x86_is_vector(const struct x86 *x, unsigned index);
/* An operand of up to 64 bits; of a vector register, its low part. */
ir_value x86_read(struct x86 *x, unsigned index);
void x86_write(struct x86 *x, unsigned index, ir_value value);
void x86_write_register(struct x86 *x, unsigned slot, unsigned bits, ir_value value);
unsigned x86_last_byte(const struct x86 *x);

void x86_set_flags(struct x86 *x, struct outcome outcome);
/* With every flag undefined, for an instruction to fill in those that it defines. */
struct outcome x86_undefined_flags(struct x86 *x);
struct outcome x86_current_flags(struct x86 *x);
/* The condition in the opcode's low four bits. */
ir_value x86_condition(struct x86 *x);

/* vector_operands.c */
unsigned x86_part_count(const struct x86 *x, unsigned index);
/* The first source: SSE's is also its destination, and AVX's comes after that. */
unsigned x86_first_source(const struct x86 *x);
struct vector x86_read_unaligned(struct x86 *x, unsigned index);
struct vector x86_read_vector(struct x86 *x, unsigned index);
/* The low 128 bits of a register, whatever the operand's size. */
struct vector x86_read_xmm(struct x86 *x, unsigned index);
/* To the first operand, under AVX-512's mask for elements of the form's `lane`. */
void x86_write_vector(struct x86 *x, struct vector vector);
/* All ones where there is none. */
ir_value x86_write_mask(struct x86 *x);

/* string_compare.c */
void x86_lower_pcmpistri(struct x86 *x);
