/* Branches, the condition register, calls into the kernel, and what has no effect on one thread. */
#include "analyzers/loops/ppc64/ppc64.h"

/* The bits of a branch's field o. */
enum {
    IF_COUNT_IS_ZERO = 2,
    KEEPS_COUNT = 4,
    IF_BIT_IS_SET = 8,
    IGNORES_BIT = 16,
};

enum {
    FIRST_ARGUMENT = 3,
    LAST_VOLATILE = 12,
    FIELD_COUNT = 8,
};

void ppc_add_condition(struct buffer *out, const struct decoded *d)
{
    static const char *const names[] = {"ge", "le", "ne", "ns", "lt", "gt", "eq", "so"};
    unsigned options = field(d, 'o');
    if (!(options & KEEPS_COUNT))
        buffer_add(out, options & IF_COUNT_IS_ZERO ? "dz" : "dnz");
    if (!(options & IGNORES_BIT))
        buffer_add(out, names[field(d, 'c') + (options & IF_BIT_IS_SET ? BITS_IN_FIELD : 0)]);
}

static void branch_if(struct decoded *d, ir_value condition, ir_value target,
                      enum operation_flag flags)
{
    struct ir *ir = d->ir;
    /* A call to the next instruction only fetches the address. */
    if (field(d, 'l')) {
        flags = ir_is_constant(target) && target.constant == ir->next ? 0 : IS_CALL;
        ir_set(ir, LINK, ir_constant(ir->next));
    }
    ir_branch(ir, condition, target, flags);
}

static ir_value condition_of(struct decoded *d)
{
    struct ir *ir = d->ir;
    unsigned options = field(d, 'o');
    ir_value holds = ir_constant(1);
    if (!(options & IGNORES_BIT)) {
        ir_value bit = ir_get(ir, CR0 + (unsigned)joined_fields(d, "fc"));
        holds = options & IF_BIT_IS_SET ? bit : ir_flip(ir, bit);
    }
    if (options & KEEPS_COUNT)
        return holds;

    ir_set(ir, COUNT, ir_offset(ir, ir_get(ir, COUNT), -1));
    ir_value is_zero = ir_is(ir, 64, ir_get(ir, COUNT), 0);
    return ir_and(ir, options & IF_COUNT_IS_ZERO ? is_zero : ir_flip(ir, is_zero), holds);
}

static ir_value target_of(struct decoded *d)
{
    return relative_address(d, 4 * signed_fields(d, "i"));
}

static void lower_jump(struct decoded *d)
{
    branch_if(d, ir_constant(1), target_of(d), 0);
}

static void lower_branch(struct decoded *d)
{
    branch_if(d, condition_of(d), target_of(d), 0);
}

static void lower_branch_to_register(struct decoded *d)
{
    unsigned slot = d->pattern->variant;
    ir_refuse_if(d->ir, slot == COUNT && !(field(d, 'o') & KEEPS_COUNT));
    ir_value target = ir_mask(d->ir, ir_get(d->ir, slot), ~(uint64_t)3);
    branch_if(d, condition_of(d), target, slot == LINK ? IS_RETURN : 0);
}

static void lower_move_to_special(struct decoded *d)
{
    ir_set(d->ir, field(d, 's') ? COUNT : LINK, ppc_get(d, 't'));
}

static void lower_move_from_special(struct decoded *d)
{
    ppc_set(d, 't', ir_get(d->ir, field(d, 's') ? COUNT : LINK));
}

static void lower_read_clock(struct decoded *d)
{
    ppc_set(d, 't', ir_unknown(d->ir, OBSTACLE_CLOCK));
}

/* The field m selects condition fields; with the field s, exactly one. */
static bool selects_bit(struct decoded *d, unsigned bit)
{
    ir_refuse_if(d->ir, field(d, 's') && __builtin_popcount(field(d, 'm')) != 1);
    return !field_width(d, 'm') || field(d, 'm') >> (FIELD_COUNT - 1 - bit / BITS_IN_FIELD) & 1;
}

static void lower_move_from_conditions(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_refuse_if(ir, field_width(d, 's') && !field(d, 's'));
    ir_value result = field(d, 's') ? ir_undefined(ir) : ir_constant(0);
    for (unsigned bit = 0; bit < 32; bit++) {
        if (selects_bit(d, bit))
            result = ir_insert(ir, result, ir_get(ir, CR0 + bit), 31 - bit, 1);
    }
    ppc_set(d, 't', result);
}

static void lower_move_to_conditions(struct decoded *d)
{
    for (unsigned bit = 0; bit < 32; bit++) {
        if (selects_bit(d, bit))
            ir_set(d->ir, CR0 + bit, ir_field(d->ir, ppc_get(d, 't'), 31 - bit, 1));
    }
}

static void lower_copy_field(struct decoded *d)
{
    for (unsigned bit = 0; bit < BITS_IN_FIELD; bit++)
        ir_set(d->ir, CR0 + BITS_IN_FIELD * field(d, 't') + bit,
               ir_get(d->ir, CR0 + BITS_IN_FIELD * field(d, 'a') + bit));
}

static void lower_condition_logic(struct decoded *d)
{
    struct ir *ir = d->ir;
    struct vector a = {1, {ir_get(ir, CR0 + field(d, 'a'))}};
    struct vector b = {1, {ir_get(ir, CR0 + field(d, 'b'))}};
    ir_value result = ir_low(ir, 1, vector_apply(ir, d->pattern->variant, 64, &a, &b).parts[0]);
    bool is_inverted = d->pattern->size;
    ir_set(ir, CR0 + field(d, 't'), is_inverted ? ir_flip(ir, result) : result);
}

static void forget(struct ir *ir, unsigned first_slot, unsigned last_slot)
{
    ir_value undefined = ir_undefined(ir);
    for (unsigned slot = first_slot; slot <= last_slot; slot++)
        ir_set(ir, slot, undefined);
}

/* The variant is true for scv, which keeps fewer registers than sc. */
static void lower_system_call(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_set(ir, SLOT_CALL_NUMBER, ir_get(ir, R0));
    for (unsigned i = 0; i < CALL_ARGUMENT_SLOTS; i++)
        ir_set(ir, SLOT_CALL_ARGUMENTS + i, ir_get(ir, R0 + FIRST_ARGUMENT + i));

    forget(ir, R0, R0);
    forget(ir, R0 + FIRST_ARGUMENT + 1, R0 + LAST_VOLATILE);
    forget(ir, COUNT, CR0 + BITS_IN_FIELD - 1);
    if (d->pattern->variant) {
        forget(ir, LINK, LINK);
        forget(ir, CR0 + BITS_IN_FIELD, CR0 + 2 * BITS_IN_FIELD - 1);
        forget(ir, CR0 + 5 * BITS_IN_FIELD, VS0 - 1);
    } else {
        ir_set(ir, CR0 + HAS_OVERFLOWED, ir_constant(0));
    }
    ir_set(ir, R0 + FIRST_ARGUMENT, ir_constant(0));
    ir_system_call(ir);
}

#define FIELD "{f:| cr1| cr2| cr3| cr4| cr5| cr6| cr7}"

const struct pattern ppc64_flow[] = {
    {"010010 iiiiiiiiiiiiiiiiiiiiiiii 0 l", "b{l:|l} A", lower_jump},
    {"010000 ooooo fffcc iiiiiiiiiiiiii 0 l", "bB-{l:|l}" FIELD "{f:|,|,|,|,|,|,|,} A",
     lower_branch},
    {"010011 ooooo fffcc 00000 0000010000 l", "bB-lr{l:|l}" FIELD, lower_branch_to_register, LINK},
    {"010011 ooooo fffcc 00000 1000010000 l", "bB-ctr{l:|l}" FIELD, lower_branch_to_register,
     COUNT},
    {"011111 ttttt 0100s 00000 0111010011 0", "mt{s:lr|ctr} Rt", lower_move_to_special},
    {"011111 ttttt 0100s 00000 0101010011 0", "mf{s:lr|ctr} Rt", lower_move_from_special},
    {"011111 ttttt 0110u 01000 0101010011 0", "mftb{u:|u} Rt", lower_read_clock},
    {"011111 ttttt 0 00000000 0 0000010011 0", "mfcr Rt", lower_move_from_conditions},
    {"011111 ttttt s mmmmmmmm 0 0000010011 0", "mfocrf Rt, Um", lower_move_from_conditions},
    {"011111 ttttt s mmmmmmmm 0 0010010000 0", "mt{s:|o}crf Um, Rt", lower_move_to_conditions},
    {"010011 ttt00 aaa00 00000 0000000000 0", "mcrf crUt, crUa", lower_copy_field},
    {"010011 ttttt aaaaa bbbbb 0100000001 0", "crand Ut, Ua, Ub", lower_condition_logic, LANES_AND},
    {"010011 ttttt aaaaa bbbbb 0011100001 0", "crnand Ut, Ua, Ub", lower_condition_logic, LANES_AND,
     true},
    {"010011 ttttt aaaaa bbbbb 0010000001 0", "crandc Ut, Ua, Ub", lower_condition_logic,
     LANES_AND_NOT},
    {"010011 ttttt aaaaa bbbbb 0111000001 0", "cror Ut, Ua, Ub", lower_condition_logic, LANES_OR},
    {"010011 ttttt aaaaa bbbbb 0000100001 0", "crnor Ut, Ua, Ub", lower_condition_logic, LANES_OR,
     true},
    {"010011 ttttt aaaaa bbbbb 0110100001 0", "crorc Ut, Ua, Ub", lower_condition_logic,
     LANES_OR_NOT},
    {"010011 ttttt aaaaa bbbbb 0011000001 0", "crxor Ut, Ua, Ub", lower_condition_logic, LANES_XOR},
    {"010011 ttttt aaaaa bbbbb 0100100001 0", "creqv Ut, Ua, Ub", lower_condition_logic, LANES_XOR,
     true},
    {"010001 00000 00000 00000 0000000001 0", "sc", lower_system_call, false},
    {"010001 00000 00000 00000 0000000000 1", "scv 0", lower_system_call, true},
    {"011111 0000w 00000 00000 1001010110 0", "{w:sync|lwsync}", lower_nothing},
    {"010011 00000 00000 00000 0010010110 0", "isync", lower_nothing},
    {"011111 00000 00000 00000 1101010110 0", "eieio", lower_nothing},
    {"011111 ----- aaaaa bbbbb 0100010110 0", "dcbt Za, Rb", lower_nothing},
    {"011111 ----- aaaaa bbbbb 0011110110 0", "dcbtst Za, Rb", lower_nothing},
    {0},
};
