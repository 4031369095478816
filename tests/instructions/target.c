#include "tests/instructions/target.h"

#include "tests/instructions/patterns.h"
#include "tests/instructions/x86_forms.h"
#include "tests/instructions/x86_host.h"

enum {
    X86_USER_FLAGS = 0xcd5,
    X86_DEFAULT_MXCSR = 0x1f80,
    AARCH64_FLAGS_SHIFT = 28,
    PPC64_XER_SHIFT = 29,
};

static void tame_x86_64(struct snapshot *snapshot, struct dice *dice)
{
    snapshot->scalars[X86_FS_BASE] = dice_bits(dice) & low_mask(dice_one_in(dice, 2) ? 8 : 46);
    snapshot->scalars[X86_EFLAGS] = dice_bits(dice) & X86_USER_FLAGS;
    snapshot->scalars[X86_MXCSR] = X86_DEFAULT_MXCSR;
    if (dice_one_in(dice, 2))
        snapshot->scalars[X86_MXCSR] ^= 1U << dice_below(dice, 16);
}

static void tame_aarch64(struct snapshot *snapshot, struct dice *dice)
{
    snapshot->scalars[AARCH64_PSTATE] = (uint64_t)dice_below(dice, 16) << AARCH64_FLAGS_SHIFT;
}

static void tame_ppc64(struct snapshot *snapshot, struct dice *dice)
{
    snapshot->scalars[PPC64_XER] = (uint64_t)dice_below(dice, 8) << PPC64_XER_SHIFT;
    snapshot->scalars[PPC64_CCR] = (uint32_t)dice_bits(dice);
}

static void tame_riscv64(struct snapshot *snapshot, UNUSED struct dice *dice)
{
    snapshot->scalars[0] = 0;
}

static const struct target x86_64 = {
    .name = "x86_64",
    .processor = &processor_x86_64,
    .integer_count = X86_FS_BASE,
    .other_scalars = (const char *const[]){"fs_base", "eflags", "mxcsr", "k0", "k1", "k2", "k3",
                                           "k4", "k5", "k6", "k7", NULL},
    .vector_count = 32,
    .vector_words = 8,
    .list_forms = x86_list_forms,
    .draw = x86_draw,
    .tame = tame_x86_64,
    .host_has = x86_host_has,
    .meaning_of = x86_meaning_of,
    .sched_yield = 24,
};

static const struct target aarch64 = {
    .name = "aarch64",
    .processor = &processor_aarch64,
    .integer_count = AARCH64_PSTATE,
    .other_scalars = (const char *const[]){"pstate", "tpidr_el0", NULL},
    .vector_count = 32,
    .vector_words = 2,
    .list_forms = patterns_list,
    .draw = patterns_draw,
    .tame = tame_aarch64,
    .sched_yield = 124,
    .system_call_mask = 0xffe00000,
    .system_call_bits = 0xd4000000,
    .reservation_fields = "sn",
};

static const char *const ppc64_scalars[] = {"xer", "ccr", NULL};

#define PPC64(target_name, has_high_byte_first)                                                    \
    {                                                                                              \
        .name = (target_name), .processor = &processor_ppc64,                                      \
        .is_big_endian = (has_high_byte_first), .integer_count = PPC64_XER,                        \
        .other_scalars = ppc64_scalars, .vector_count = 64, .vector_words = 2,                     \
        .list_forms = patterns_list, .draw = patterns_draw, .tame = tame_ppc64,                    \
        .sched_yield = 158, .system_call_mask = 0xfc000000, .system_call_bits = 0x44000000,        \
        .reservation_fields = "ab",                                                                \
    }

static const struct target ppc64 = PPC64("powerpc64", true);
static const struct target ppc64le = PPC64("powerpc64le", false);

static const struct target riscv64 = {
    .name = "riscv64",
    .processor = &processor_riscv64,
    .integer_count = 32,
    .other_scalars = (const char *const[]){NULL},
    .vector_count = 32,
    .vector_words = 1,
    .list_forms = patterns_list,
    .draw = patterns_draw,
    .tame = tame_riscv64,
    .sched_yield = 124,
    .system_call_mask = 0xffffffff,
    .system_call_bits = 0x00000073,
    .reservation_fields = "ws",
};

const struct target *target_named(const char *name)
{
    static const struct target *const targets[] = {&x86_64, &aarch64, &ppc64, &ppc64le, &riscv64};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        if (strcmp(name, targets[i]->name) == 0)
            return targets[i];
    }
    return NULL;
}

bool target_lower(const struct target *target, struct ir *ir, uint64_t address, struct slice code,
                  struct buffer *text)
{
    ir_start(ir, address, target->is_big_endian);
    target->processor->lower(ir, code, text);
    return ir_finish(ir);
}
