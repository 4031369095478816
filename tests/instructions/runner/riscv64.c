#include <string.h>

#include "tests/instructions/runner/context.h"

/* qemu's reservation outlasts a signal, and Linux's does not. */
static void drop_reservation(void)
{
    static uint64_t word;
    __asm__ volatile("sc.d zero, zero, %0" : "+A"(word));
}

/* The pc is kept in the place of the zero register. */
void context_load(mcontext_t *context, const struct snapshot *snapshot)
{
    memcpy(context->__gregs, snapshot->scalars, sizeof(context->__gregs));
    context->__gregs[REG_PC] = snapshot->pc;
    memcpy(context->__fpregs.__d.__f, snapshot->vectors, sizeof(context->__fpregs.__d.__f));
    drop_reservation();
}

void context_save(const mcontext_t *context, struct snapshot *snapshot)
{
    memcpy(snapshot->scalars, context->__gregs, sizeof(context->__gregs));
    snapshot->scalars[REG_PC] = 0;
    snapshot->pc = context->__gregs[REG_PC];
    memcpy(snapshot->vectors, context->__fpregs.__d.__f, sizeof(context->__fpregs.__d.__f));
}
