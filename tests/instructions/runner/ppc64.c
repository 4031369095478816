#include <asm/ptrace.h>
#include <string.h>

#include "tests/instructions/runner/context.h"

enum {
    REGISTER_COUNT = 32,
    VECTOR_WORDS = 2 * 64,
    LOW_HALVES = 34, /* the vectors that come before them: AltiVec's, and two for its status */
};

static const int specials[] = {
    [PPC64_LINK] = PT_LNK,
    [PPC64_COUNT] = PT_CTR,
    [PPC64_XER] = PT_XER,
    [PPC64_CCR] = PT_CCR,
};

/* Here even syscall() reads through the thread pointer, so the runner's own is put back. */
static uint64_t own_r13;

static size_t index_of_scalar(size_t scalar)
{
    return scalar < REGISTER_COUNT ? scalar : (size_t)specials[scalar];
}

/* The first 32 of the VSX registers are kept in halves, and the others are AltiVec's. */
static void *vector_part(const mcontext_t *context, size_t number, size_t part)
{
    uint64_t(*altivec)[2] = (void *)context->v_regs;
    if (number >= REGISTER_COUNT)
        return &altivec[number - REGISTER_COUNT][BYTE_ORDER == BIG_ENDIAN ? 1 - part : part];
    return part ? (void *)&context->fp_regs[number] : (uint64_t *)&altivec[LOW_HALVES] + number;
}

void context_load(mcontext_t *context, const struct snapshot *snapshot)
{
    __asm__ volatile("mr %0, 13" : "=r"(own_r13));
    for (size_t i = 0; i <= PPC64_CCR; i++)
        context->gp_regs[index_of_scalar(i)] = snapshot->scalars[i];
    context->gp_regs[PT_NIP] = snapshot->pc;
    for (size_t i = 0; i < VECTOR_WORDS; i++)
        memcpy(vector_part(context, i / 2, i % 2), &snapshot->vectors[i], sizeof(uint64_t));
}

void context_save(const mcontext_t *context, struct snapshot *snapshot)
{
    __asm__ volatile("mr 13, %0" : : "r"(own_r13));
    for (size_t i = 0; i <= PPC64_CCR; i++)
        snapshot->scalars[i] = context->gp_regs[index_of_scalar(i)];
    snapshot->pc = context->gp_regs[PT_NIP];
    for (size_t i = 0; i < VECTOR_WORDS; i++)
        memcpy(&snapshot->vectors[i], vector_part(context, i / 2, i % 2), sizeof(uint64_t));
}
