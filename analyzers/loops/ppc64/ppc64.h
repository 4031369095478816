/*
 * What the files that lower 64-bit PowerPC share. The fields t, a and b name registers as the
 * manual does (t stands for RS too), and r sets condition field 0. The manual numbers bits and
 * elements from the most significant.
 *
 * Operands: R is a register and Z the same with 0 for r0; V is a vector; X is a VSX register, whose
 * top bit is in the field that comes three letters later; B is a branch's condition.
 */
#pragma once

#include "analyzers/loops/pattern.h"
#include "analyzers/loops/vector.h"

enum condition_bit {
    IS_LESS,
    IS_GREATER,
    IS_EQUAL,
    HAS_OVERFLOWED,
    BITS_IN_FIELD,
};

enum {
    R0 = FIRST_REGISTER,
    LINK = R0 + 32,
    COUNT,
    CARRY,
    SUMMARY_OVERFLOW,
    CR0, /* a slot for each bit, so that the eight fields stay apart */
    VS0 = CR0 + 32,
    FIRST_ALTIVEC = 32,
};

extern const struct pattern ppc64_integer[], ppc64_rotates[], ppc64_flow[], ppc64_memory[];
extern const struct pattern ppc64_vectors[];

/* decode.c */
ir_value ppc_get(struct decoded *d, char name);
ir_value ppc_get_or_zero(struct decoded *d, char name);
/* It also sets condition field 0 if the field r says so. */
void ppc_set(struct decoded *d, char name, ir_value value);
void ppc_compare(struct ir *ir, unsigned condition_field, enum opcode less, unsigned bits,
                 ir_value a, ir_value b);
/* Of the 64. A field with no top bit names one of AltiVec's. */
unsigned ppc_vector_number(const struct decoded *d, char name);
struct vector ppc_get_vector(struct decoded *d, char name);
void ppc_set_vector(struct decoded *d, char name, struct vector vector);
/* The high half of a VSX register, which is a floating-point one. The low half is undefined. */
ir_value ppc_get_scalar(struct ir *ir, unsigned number);
void ppc_set_scalar(struct ir *ir, unsigned number, ir_value value);

/* flow.c */
void ppc_add_condition(struct buffer *out, const struct decoded *d);
