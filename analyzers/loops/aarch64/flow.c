/* Branches, calls into the kernel, system registers, and what has no effect on one thread. */
#include "analyzers/loops/aarch64/aarch64.h"

enum {
    ADDRESS_BITS = 48,
    CALL_NUMBER = 8,
};

static ir_value target_of(struct decoded *d)
{
    return relative_address(d, 4 * signed_fields(d, "i"));
}

static void jump(struct decoded *d, ir_value target)
{
    if (d->pattern->variant == IS_CALL)
        ir_set(d->ir, X0 + LINK, ir_constant(d->ir->next));
    ir_jump(d->ir, target, d->pattern->variant);
}

static void lower_jump(struct decoded *d)
{
    jump(d, target_of(d));
}

static void lower_jump_to_register(struct decoded *d)
{
    jump(d, a64_get(d, 'n'));
}

static void lower_branch(struct decoded *d)
{
    ir_branch(d->ir, a64_condition(d), target_of(d), 0);
}

static void branch_on_zero(struct decoded *d, ir_value value)
{
    ir_value is_zero = ir_is(d->ir, a64_width(d), value, 0);
    ir_branch(d->ir, field(d, 'v') ? ir_flip(d->ir, is_zero) : is_zero, target_of(d), 0);
}

static void lower_branch_on_register(struct decoded *d)
{
    branch_on_zero(d, a64_get(d, 't'));
}

static void lower_branch_on_bit(struct decoded *d)
{
    branch_on_zero(d, ir_mask(d->ir, a64_get(d, 't'), (uint64_t)1 << field(d, 'b')));
}

/* A dump does not give the keys, so a signature is unknown, and is taken to be right. */
static void lower_sign_link(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_set(ir, X0 + LINK, ir_insert(ir, ir_undefined(ir), ir_get(ir, X0 + LINK), 0, ADDRESS_BITS));
}

static void lower_strip_link(struct decoded *d)
{
    ir_set(d->ir, X0 + LINK, ir_low(d->ir, ADDRESS_BITS, ir_get(d->ir, X0 + LINK)));
}

static void lower_signed_return(struct decoded *d)
{
    ir_jump(d->ir, ir_low(d->ir, ADDRESS_BITS, ir_get(d->ir, X0 + LINK)), IS_RETURN);
}

static void lower_clear_reservation(struct decoded *d)
{
    ir_set(d->ir, SLOT_RESERVATION, ir_constant(0));
}

static void lower_read_thread_pointer(struct decoded *d)
{
    a64_set(d, 't', 64, ir_get(d->ir, THREAD_POINTER));
}

static void lower_read_unknown(struct decoded *d)
{
    a64_set(d, 't', 64, ir_unknown(d->ir, d->pattern->variant));
}

static void lower_system_call(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_set(ir, SLOT_CALL_NUMBER, ir_get(ir, X0 + CALL_NUMBER));
    for (unsigned i = 0; i < CALL_ARGUMENT_SLOTS; i++)
        ir_set(ir, SLOT_CALL_ARGUMENTS + i, ir_get(ir, X0 + i));
    ir_set(ir, X0, ir_constant(0));
    ir_system_call(ir);
}

const struct pattern aarch64_flow[] = {
    {"0 00101 iiiiiiiiiiiiiiiiiiiiiiiiii", "b A", lower_jump},
    {"1 00101 iiiiiiiiiiiiiiiiiiiiiiiiii", "bl A", lower_jump, IS_CALL},
    {"01010100 iiiiiiiiiiiiiiiiiii 0 cccc", "b.Cc A", lower_branch},
    {"z 011010 v iiiiiiiiiiiiiiiiiii ttttt", "{v:cbz|cbnz} Rt, A", lower_branch_on_register},
    {"b 011011 v bbbbb iiiiiiiiiiiiii ttttt", "{v:tbz|tbnz} Xt, #Ub, A", lower_branch_on_bit},
    {"1101011 0000 11111 000000 nnnnn 00000", "br Xn", lower_jump_to_register},
    {"1101011 0001 11111 000000 nnnnn 00000", "blr Xn", lower_jump_to_register, IS_CALL},
    {"1101011 0010 11111 000000 nnnnn 00000", "ret Xn", lower_jump_to_register, IS_RETURN},
    {"1101011 0010 11111 00001k 11111 11111", "reta{k:a|b}", lower_signed_return},
    {"1101010100 000 011 0010 0000 00o 11111", "{o:nop|yield}", lower_nothing},
    {"1101010100 000 011 0010 0000 010 11111", "wfe", lower_nothing},
    {"1101010100 000 011 0010 0000 10o 11111", "{o:sev|sevl}", lower_nothing},
    {"1101010100 000 011 0010 0100 oo0 11111", "bti{o:| c| j| jc}", lower_nothing},
    {"1101010100 000 011 0010 0011 0k1 11111", "paci{k:a|b}sp", lower_sign_link},
    {"1101010100 000 011 0010 0011 1k1 11111", "auti{k:a|b}sp", lower_strip_link},
    {"1101010100 000 011 0011 oooo 10b 11111", "{b:dsb|dmb} #Uo", lower_nothing},
    {"1101010100 000 011 0011 1111 110 11111", "isb", lower_nothing},
    {"1101010100 000 011 0011 1111 010 11111", "clrex", lower_clear_reservation},
    {"1101010100 111 011 1101 0000 010 ttttt", "mrs Xt, tpidr_el0", lower_read_thread_pointer},
    {"1101010100 111 011 1110 0000 0c0 ttttt", "mrs Xt, {c:cntfrq|cntvct}_el0", lower_read_unknown,
     OBSTACLE_CLOCK},
    {"11010100 000 0000000000000000 00001", "svc #0", lower_system_call},
    {0},
};
