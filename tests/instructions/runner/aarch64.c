#include <signal.h>
#include <string.h>

#include "tests/instructions/runner/context.h"

/* Theirs is the first of the records that follow the integer registers. */
enum {
    VECTORS_OFFSET = offsetof(struct fpsimd_context, vregs),
    VECTORS_BYTES = sizeof(struct fpsimd_context) - VECTORS_OFFSET,
};

void context_load(mcontext_t *context, const struct snapshot *snapshot)
{
    memcpy(context->regs, snapshot->scalars, sizeof(context->regs));
    context->sp = snapshot->scalars[AARCH64_SP];
    context->pc = snapshot->pc;
    context->pstate = snapshot->scalars[AARCH64_PSTATE];
    memcpy(context->__reserved + VECTORS_OFFSET, snapshot->vectors, VECTORS_BYTES);
    __asm__ volatile("msr tpidr_el0, %0" : : "r"(snapshot->scalars[AARCH64_TPIDR]));
}

void context_save(const mcontext_t *context, struct snapshot *snapshot)
{
    memcpy(snapshot->scalars, context->regs, sizeof(context->regs));
    snapshot->scalars[AARCH64_SP] = context->sp;
    snapshot->pc = context->pc;
    snapshot->scalars[AARCH64_PSTATE] = context->pstate;
    memcpy(snapshot->vectors, context->__reserved + VECTORS_OFFSET, VECTORS_BYTES);
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(snapshot->scalars[AARCH64_TPIDR]));
}
