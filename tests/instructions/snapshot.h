/* What the test and its runner send each other: a thread before some instructions, and after. */
#pragma once

#include <endian.h>
#include <stddef.h>
#include <stdint.h>

/*
 * A window is a page of code and, after a gap, a page of data. The low one is in reach of x86-64's
 * 32-bit addresses, and the high one shows up an address that is wrongly cut short.
 */
#define LOW_WINDOW UINT64_C(0x60000000)
#define HIGH_WINDOW UINT64_C(0x23e5600000)

enum {
    PAGE_BYTES = 4096,
    DATA_OFFSET = 2 * PAGE_BYTES,
    MAX_CODE_BYTES = 16,
    MAX_SCALARS = 36,
    MAX_VECTOR_WORDS = 256,
};

/* The scalars begin with the integer registers, in the order of their slots. These follow. */
enum {
    X86_FS_BASE = 16,
    X86_EFLAGS,
    X86_MXCSR,
    X86_MASKS,

    AARCH64_LINK = 30,
    AARCH64_SP,
    AARCH64_PSTATE,
    AARCH64_TPIDR,

    PPC64_LINK = 32,
    PPC64_COUNT,
    PPC64_XER,
    PPC64_CCR,
};

/* On the wire, its numbers are little-endian. */
struct snapshot {
    uint64_t pc;
    uint64_t signal; /* that ended the run */
    uint64_t scalars[MAX_SCALARS];
    uint64_t vectors[MAX_VECTOR_WORDS]; /* one register after another, the lowest part first */
    char code[MAX_CODE_BYTES];          /* at the first pc; the rest of its page is zero */
    char data[PAGE_BYTES];
};

static inline uint64_t window_of(uint64_t pc)
{
    return pc - pc % PAGE_BYTES;
}

/* To or from the wire's byte order. */
static inline void snapshot_reorder(struct snapshot *snapshot)
{
    snapshot->pc = htole64(snapshot->pc);
    snapshot->signal = htole64(snapshot->signal);
    for (size_t i = 0; i < MAX_SCALARS; i++)
        snapshot->scalars[i] = htole64(snapshot->scalars[i]);
    for (size_t i = 0; i < MAX_VECTOR_WORDS; i++)
        snapshot->vectors[i] = htole64(snapshot->vectors[i]);
}
