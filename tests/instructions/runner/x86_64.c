#include <asm/prctl.h>
#include <cpuid.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/attributes.h"
#include "tests/instructions/runner/context.h"

enum {
    TRAP_FLAG = 0x100,
    VECTOR_WORDS = 8,

    XSAVE_LEAF = 0xd,
    XMM_OFFSET = 160,
    IN_USE_OFFSET = 512, /* of a bit for each component; one whose bit is clear is all zeros */
};

static const int integers[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                               REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                               REG_R12, REG_R13, REG_R14, REG_R15};

/* A component of the XSAVE area, which holds a piece of each of several registers. */
struct component {
    unsigned number;
    size_t place; /* of the first piece, in a snapshot */
    size_t count;
    size_t size;
    size_t offset; /* 0 if this processor lacks it */
};

#define VECTOR_PLACE(number, word)                                                                 \
    offsetof(struct snapshot, vectors[(number)*VECTOR_WORDS + (word)])

static struct component components[] = {
    {1, VECTOR_PLACE(0, 0), 16, 16, XMM_OFFSET},
    {2, VECTOR_PLACE(0, 2), 16, 16},
    {5, offsetof(struct snapshot, scalars[X86_MASKS]), 1, 64},
    {6, VECTOR_PLACE(0, 4), 16, 32},
    {7, VECTOR_PLACE(16, 0), 16, 64},
};

__attribute__((constructor)) static void locate_components(void)
{
    __builtin_cpu_init();
    size_t count = __builtin_cpu_supports("avx") ? 2 : 1;
    if (__builtin_cpu_supports("avx512f"))
        count = COUNT_OF(components);
    for (size_t i = 1; i < count; i++) {
        unsigned size = 0;
        unsigned offset = 0;
        unsigned unused;
        __get_cpuid_count(XSAVE_LEAF, components[i].number, &size, &offset, &unused, &unused);
        components[i].offset = offset;
    }
}

static size_t place_of(const struct component *component, size_t piece)
{
    return component->place + piece * VECTOR_WORDS * sizeof(uint64_t);
}

static void load_component(unsigned char *area, const struct component *component,
                           const struct snapshot *snapshot)
{
    area[IN_USE_OFFSET] |= (unsigned char)(1 << component->number);
    for (size_t i = 0; i < component->count; i++)
        memcpy(area + component->offset + i * component->size,
               (const char *)snapshot + place_of(component, i), component->size);
}

static void save_component(const unsigned char *area, const struct component *component,
                           struct snapshot *snapshot)
{
    for (size_t i = 0; i < component->count; i++) {
        char *piece = (char *)snapshot + place_of(component, i);
        if (area[IN_USE_OFFSET] >> component->number & 1)
            memcpy(piece, area + component->offset + i * component->size, component->size);
        else
            memset(piece, 0, component->size);
    }
}

void context_load(mcontext_t *context, const struct snapshot *snapshot)
{
    for (size_t i = 0; i < COUNT_OF(integers); i++)
        context->gregs[integers[i]] = (greg_t)snapshot->scalars[i];
    context->gregs[REG_RIP] = (greg_t)snapshot->pc;
    context->gregs[REG_EFL] = (greg_t)snapshot->scalars[X86_EFLAGS] | TRAP_FLAG;
    context->fpregs->mxcsr = (uint32_t)snapshot->scalars[X86_MXCSR];
    for (size_t i = 0; i < COUNT_OF(components) && components[i].offset; i++)
        load_component((unsigned char *)context->fpregs, &components[i], snapshot);
    syscall(SYS_arch_prctl, ARCH_SET_FS, snapshot->scalars[X86_FS_BASE]);
}

void context_save(const mcontext_t *context, struct snapshot *snapshot)
{
    for (size_t i = 0; i < COUNT_OF(integers); i++)
        snapshot->scalars[i] = (uint64_t)context->gregs[integers[i]];
    snapshot->pc = (uint64_t)context->gregs[REG_RIP];
    snapshot->scalars[X86_EFLAGS] = (uint64_t)context->gregs[REG_EFL];
    snapshot->scalars[X86_MXCSR] = context->fpregs->mxcsr;
    for (size_t i = 0; i < COUNT_OF(components) && components[i].offset; i++)
        save_component((const unsigned char *)context->fpregs, &components[i], snapshot);
    syscall(SYS_arch_prctl, ARCH_GET_FS, &snapshot->scalars[X86_FS_BASE]);
}
