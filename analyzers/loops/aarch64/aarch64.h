/*
 * What the files that lower AArch64 share. The fields d, n, m and t name registers as the manual
 * does, and z chooses between 32 and 64 bits.
 *
 * Operands: R is a register of that size and S the same with sp for 31; X and P are those at 64
 * bits, and W at 32; C is a condition; V is a vector; M and T are a transfer's name and register.
 */
#pragma once

#include "analyzers/loops/pattern.h"
#include "analyzers/loops/vector.h"

enum {
    X0 = FIRST_REGISTER,
    LINK = 30,
    ZERO_OR_STACK = 31,
    STACK_POINTER = X0 + ZERO_OR_STACK,
    NEGATIVE_FLAG,
    ZERO_FLAG,
    CARRY_FLAG,
    OVERFLOW_FLAG,
    LESS_FLAG, /* the negative and overflow flags differ */
    THREAD_POINTER,
    V0,
};

extern const struct pattern aarch64_integer[], aarch64_flow[], aarch64_memory[], aarch64_vectors[];

/* decode.c */
unsigned a64_width(const struct decoded *d);
/* Register 31 is zero for these two, */
ir_value a64_get(struct decoded *d, char name);
void a64_set(struct decoded *d, char name, unsigned bits, ir_value value);
/* and the stack pointer for these. */
ir_value a64_get_or_stack(struct decoded *d, char name);
void a64_set_or_stack(struct decoded *d, char name, unsigned bits, ir_value value);
struct vector a64_get_vector(struct decoded *d, unsigned number);
/* A vector of one part clears the other. */
void a64_set_vector(struct decoded *d, unsigned number, struct vector vector);
/* The register m, extended as the field x says. */
ir_value a64_extended(struct decoded *d);
/* That in the field c. */
ir_value a64_condition(struct decoded *d);

/* memory.c */
void a64_add_transfer_name(struct buffer *out, const struct decoded *d);
void a64_add_transfer_register(struct buffer *out, const struct decoded *d, char name);
