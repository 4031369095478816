/* Shifts, and rotates under a mask. A count is in the fields i and j, and a bound in m and n. */
#include "analyzers/loops/ppc64/ppc64.h"

enum mask_kind {
    FROM_BOUND,
    TO_BOUND,
    FROM_BOUND_TO_COUNT,
};

static ir_value count_of(struct decoded *d, unsigned bits)
{
    if (field_width(d, 'b'))
        return ir_low(d->ir, bits, ppc_get(d, 'b'));
    return immediate(d, (int64_t)joined_fields(d, "ij"));
}

/* It wraps round if it ends before it begins. */
static uint64_t mask_between(uint64_t first, uint64_t last)
{
    uint64_t from_first = UINT64_MAX >> first;
    uint64_t to_last = UINT64_MAX << (63 - last);
    return first <= last ? from_first & to_last : from_first | to_last;
}

static void set_masked(struct decoded *d, ir_value rotated, uint64_t mask, bool inserts)
{
    ir_value kept = inserts ? ir_mask(d->ir, ppc_get(d, 'a'), ~mask) : ir_constant(0);
    /* As a plain cut, it keeps the origin of a value. */
    bool is_cut = mask != 0 && (mask & (mask + 1)) == 0;
    ir_value masked = is_cut ? ir_low(d->ir, (unsigned)__builtin_popcountll(mask), rotated)
                             : ir_mask(d->ir, rotated, mask);
    ppc_set(d, 'a', ir_or(d->ir, masked, kept));
}

static void lower_rotate_word(struct decoded *d)
{
    struct ir *ir = d->ir;
    uint64_t mask = mask_between(32 + field(d, 'm'), 32 + field(d, 'e'));
    ir_value rotated = ir_binary(ir, IR_ROTATE_LEFT, 32, ppc_get(d, 't'), count_of(d, 5));
    if (mask >> 32)
        rotated = ir_or(ir, rotated, ir_left(ir, rotated, 32));
    set_masked(d, rotated, mask, d->pattern->variant);
}

static void lower_rotate(struct decoded *d)
{
    uint64_t bound = joined_fields(d, "mn");
    uint64_t mask = mask_between(bound, 63 - joined_fields(d, "ij"));
    if (d->pattern->variant != FROM_BOUND_TO_COUNT)
        mask = d->pattern->variant == FROM_BOUND ? mask_between(bound, 63) : mask_between(0, bound);
    set_masked(d, ir_binary(d->ir, IR_ROTATE_LEFT, 64, ppc_get(d, 't'), count_of(d, 6)), mask,
               field(d, 'k'));
}

static ir_value shift_count(struct decoded *d)
{
    return count_of(d, d->pattern->size == 64 ? 7 : 6);
}

static void lower_shift(struct decoded *d)
{
    ppc_set(
        d, 'a',
        ir_binary(d->ir, d->pattern->variant, d->pattern->size, ppc_get(d, 't'), shift_count(d)));
}

/* The carry says that a negative number has lost ones. */
static void lower_shift_signed(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value value = ir_signed(ir, d->pattern->size, ppc_get(d, 't'));
    ir_value count = shift_count(d);
    ir_value result = ir_binary(ir, IR_SHIFT_RIGHT_SIGNED, 64, value, count);
    ir_value is_exact =
        ir_binary(ir, IR_EQUAL, 64, ir_binary(ir, IR_SHIFT_LEFT, 64, result, count), value);
    ir_set(ir, CARRY, ir_and(ir, ir_flip(ir, is_exact), ir_is_negative(ir, 64, value)));
    ppc_set(d, 'a', result);
}

static void lower_extend_and_shift(struct decoded *d)
{
    ppc_set(
        d, 'a',
        ir_binary(d->ir, IR_SHIFT_LEFT, 64, ir_signed(d->ir, 32, ppc_get(d, 't')), count_of(d, 6)));
}

#define BOUND "{m:|32+}Un"

const struct pattern ppc64_rotates[] = {
    {"010101 ttttt aaaaa jjjjj mmmmm eeeee r", "rlwinm{r:|.} Ra, Rt, I, Um, Ue", lower_rotate_word},
    {"010100 ttttt aaaaa jjjjj mmmmm eeeee r", "rlwimi{r:|.} Ra, Rt, I, Um, Ue", lower_rotate_word,
     true},
    {"010111 ttttt aaaaa bbbbb mmmmm eeeee r", "rlwnm{r:|.} Ra, Rt, Rb, Um, Ue", lower_rotate_word},
    {"011110 ttttt aaaaa jjjjj nnnnnm 000 i r", "rldicl{r:|.} Ra, Rt, I, " BOUND, lower_rotate,
     FROM_BOUND},
    {"011110 ttttt aaaaa jjjjj nnnnnm 001 i r", "rldicr{r:|.} Ra, Rt, I, " BOUND, lower_rotate,
     TO_BOUND},
    {"011110 ttttt aaaaa jjjjj nnnnnm 01k i r", "{k:rldic|rldimi}{r:|.} Ra, Rt, I, " BOUND,
     lower_rotate, FROM_BOUND_TO_COUNT},
    {"011110 ttttt aaaaa bbbbb nnnnnm 1000 r", "rldcl{r:|.} Ra, Rt, Rb, " BOUND, lower_rotate,
     FROM_BOUND},
    {"011110 ttttt aaaaa bbbbb nnnnnm 1001 r", "rldcr{r:|.} Ra, Rt, Rb, " BOUND, lower_rotate,
     TO_BOUND},
    {"011111 ttttt aaaaa bbbbb 0000011000 r", "slw{r:|.} Ra, Rt, Rb", lower_shift, IR_SHIFT_LEFT,
     32},
    {"011111 ttttt aaaaa bbbbb 0000011011 r", "sld{r:|.} Ra, Rt, Rb", lower_shift, IR_SHIFT_LEFT,
     64},
    {"011111 ttttt aaaaa bbbbb 1000011000 r", "srw{r:|.} Ra, Rt, Rb", lower_shift, IR_SHIFT_RIGHT,
     32},
    {"011111 ttttt aaaaa bbbbb 1000011011 r", "srd{r:|.} Ra, Rt, Rb", lower_shift, IR_SHIFT_RIGHT,
     64},
    {"011111 ttttt aaaaa bbbbb 1100011000 r", "sraw{r:|.} Ra, Rt, Rb", lower_shift_signed, 0, 32},
    {"011111 ttttt aaaaa bbbbb 1100011010 r", "srad{r:|.} Ra, Rt, Rb", lower_shift_signed, 0, 64},
    {"011111 ttttt aaaaa jjjjj 1100111000 r", "srawi{r:|.} Ra, Rt, I", lower_shift_signed, 0, 32},
    {"011111 ttttt aaaaa jjjjj 110011101 i r", "sradi{r:|.} Ra, Rt, I", lower_shift_signed, 0, 64},
    {"011111 ttttt aaaaa jjjjj 110111101 i r", "extswsli{r:|.} Ra, Rt, I", lower_extend_and_shift},
    {0},
};
