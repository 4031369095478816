/* Branches, calls into the kernel, the clock, and what has no effect on one thread. */
#include "analyzers/loops/x86_64/x86.h"

enum {
    OPERAND_SIZE_PREFIX = 0x66
};

/* AMD cuts the target to 16 bits, and Intel does not. */
static void refuse_narrow_branch(struct x86 *x)
{
    for (unsigned i = 0; i < x->info.raw.prefix_count; i++)
        ir_refuse_if(x->ir,
                     x->info.raw.prefixes[i].value == OPERAND_SIZE_PREFIX && !x->info.raw.rex.W);
}

static void lower_branch(struct x86 *x)
{
    refuse_narrow_branch(x);
    ir_branch(x->ir, x86_condition(x), x86_read(x, 0), 0);
}

static void lower_branch_on_count(struct x86 *x)
{
    refuse_narrow_branch(x);
    ir_branch(x->ir, ir_is(x->ir, 64, ir_get(x->ir, RCX), 0), x86_read(x, 0), 0);
}

static void lower_jump(struct x86 *x)
{
    refuse_narrow_branch(x);
    ir_jump(x->ir, x86_read(x, 0), 0);
}

static void lower_call(struct x86 *x)
{
    struct ir *ir = x->ir;
    refuse_narrow_branch(x);
    ir_value target = x86_read(x, 0);
    ir_value top = ir_offset(ir, ir_get(ir, RSP), -8);
    ir_store(ir, 64, top, ir_constant(ir->next));
    ir_set(ir, RSP, top);
    ir_jump(ir, target, IS_CALL);
}

static void lower_return(struct x86 *x)
{
    struct ir *ir = x->ir;
    refuse_narrow_branch(x);
    ir_refuse_if(ir, x->operand_count > 0);
    ir_value top = ir_get(ir, RSP);
    ir_value target = ir_load(ir, 64, top, 0);
    ir_set(ir, RSP, ir_offset(ir, top, 8));
    ir_jump(ir, target, IS_RETURN);
}

static void lower_system_call(struct x86 *x)
{
    static const unsigned arguments[CALL_ARGUMENT_SLOTS] = {RDI, RSI, RDX, R10, R8};

    struct ir *ir = x->ir;
    ir_set(ir, SLOT_CALL_NUMBER, ir_get(ir, RAX));
    for (unsigned i = 0; i < CALL_ARGUMENT_SLOTS; i++)
        ir_set(ir, SLOT_CALL_ARGUMENTS + i, ir_get(ir, arguments[i]));
    ir_set(ir, RAX, ir_constant(0));
    ir_set(ir, RCX, ir_undefined(ir));
    ir_set(ir, R11, ir_undefined(ir));
    ir_system_call(ir);
}

static void lower_read_clock(struct x86 *x)
{
    ir_value time = ir_low(x->ir, 32, ir_unknown(x->ir, OBSTACLE_CLOCK));
    ir_set(x->ir, RAX, time);
    ir_set(x->ir, RDX, time);
    if (x->info.mnemonic == ZYDIS_MNEMONIC_RDTSCP)
        ir_set(x->ir, RCX, time);
}

/* Some other encodings that do nothing on old processors have been given a meaning since. */
static void lower_nop(struct x86 *x)
{
    ir_refuse_if(x->ir, x->info.opcode != 0x90 && x->info.opcode != 0x1f);
}

/* With REX.B, some processors exchange r8 and rax instead. */
static void lower_pause(struct x86 *x)
{
    ir_refuse_if(x->ir, x->info.raw.rex.B);
}

static void lower_hint(UNUSED struct x86 *x)
{
}

#define BRANCH(suffix) FORM(J##suffix, lower_branch), FORM(JN##suffix, lower_branch)

const struct x86_form x86_flow[] = {
    BRANCH(O),
    BRANCH(B),
    BRANCH(Z),
    BRANCH(BE),
    BRANCH(S),
    BRANCH(P),
    BRANCH(L),
    BRANCH(LE),
    FORM(JRCXZ, lower_branch_on_count),
    FORM(JMP, lower_jump),
    FORM(CALL, lower_call),
    FORM(RET, lower_return),
    FORM(SYSCALL, lower_system_call),
    FORM(RDTSC, lower_read_clock),
    FORM(RDTSCP, lower_read_clock),
    FORM(NOP, lower_nop),
    FORM(PAUSE, lower_pause),
    FORM(ENDBR64, lower_hint),
    FORM(LFENCE, lower_hint),
    FORM(SFENCE, lower_hint),
    FORM(MFENCE, lower_hint),
    FORM(PREFETCHT0, lower_hint),
    FORM(PREFETCHT1, lower_hint),
    FORM(PREFETCHT2, lower_hint),
    FORM(PREFETCHNTA, lower_hint),
    FORM(PREFETCHW, lower_hint),
    {0},
};
