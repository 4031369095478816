/*
 * The part of Advanced SIMD that string routines and copies use. The field q doubles a vector's
 * length, and e gives the size of its elements.
 */
#include "analyzers/loops/aarch64/aarch64.h"

static unsigned lane_of(struct decoded *d)
{
    ir_refuse_if(d->ir, field(d, 'e') == 3 && !field(d, 'q'));
    return 8U << field(d, 'e');
}

static struct vector get(struct decoded *d, char name)
{
    struct vector vector = a64_get_vector(d, field(d, name));
    vector.count = 1 + field(d, 'q');
    return field_width(d, name) ? vector : (struct vector){vector.count};
}

static void set_result(struct decoded *d, struct vector vector)
{
    a64_set_vector(d, field(d, 'd'), vector);
}

static void refuse_wide_extremes(struct decoded *d)
{
    unsigned operation = d->pattern->variant;
    ir_refuse_if(d->ir, field(d, 'e') == 3 && (operation == LANES_MIN || operation == LANES_MAX));
}

static void lower_lanes(struct decoded *d)
{
    refuse_wide_extremes(d);
    struct vector a = get(d, 'n');
    struct vector b = get(d, 'm');
    set_result(d, vector_apply(d->ir, d->pattern->variant, lane_of(d), &a, &b));
}

/* The even elements of two parts, as one. */
static ir_value even_lanes(struct ir *ir, unsigned lane, ir_value low, ir_value high)
{
    if (lane == 64)
        return low;
    ir_value mask = ir_constant(in_every_lane(low_mask(lane), 2 * lane));
    return ir_or(ir, ir_binary(ir, IR_GATHER, 64, low, mask),
                 ir_left(ir, ir_binary(ir, IR_GATHER, 64, high, mask), 32));
}

static void lower_pairwise(struct decoded *d)
{
    struct ir *ir = d->ir;
    refuse_wide_extremes(d);
    unsigned lane = lane_of(d);
    struct vector a = get(d, 'n');
    struct vector b = get(d, 'm');
    struct vector both = vector_join(&a, &b);
    struct vector even = {a.count};
    struct vector odd = {a.count};
    for (size_t i = 0; i < a.count; i++) {
        ir_value low = both.parts[2 * i];
        ir_value high = both.parts[2 * i + 1];
        even.parts[i] = even_lanes(ir, lane, low, high);
        odd.parts[i] =
            lane == 64 ? high
                       : even_lanes(ir, lane, ir_right(ir, low, lane), ir_right(ir, high, lane));
    }
    set_result(d, vector_apply(ir, d->pattern->variant, lane, &even, &odd));
}

static void lower_bit_select(struct decoded *d)
{
    /* Where the mask has zeros, where it has ones, and the mask: for bsl, bit and bif. */
    static const char *const roles[] = {"mnd", "mnd", "dnm", "ndm"};

    const char *role = roles[field(d, 'o')];
    struct vector result = get(d, role[0]);
    for (unsigned i = 0; i < result.count; i++)
        result.parts[i] =
            ir_blend(d->ir, result.parts[i], get(d, role[1]).parts[i], get(d, role[2]).parts[i]);
    set_result(d, result);
}

static void lower_sum_of_bytes(struct decoded *d)
{
    struct vector source = get(d, 'n');
    ir_value sum = ir_constant(0);
    for (unsigned i = 0; i < 8 * source.count; i++)
        sum = ir_add(d->ir, sum, vector_element(d->ir, &source, 8, i));
    set_result(d, (struct vector){1, {ir_low(d->ir, d->pattern->size, sum)}});
}

static void lower_shift_and_narrow(struct decoded *d)
{
    struct ir *ir = d->ir;
    unsigned encoded = field(d, 'i');
    ir_refuse_if(ir, encoded < 8);
    unsigned lane = 1U << (31 - __builtin_clz(encoded | 8));
    unsigned shift = 2 * lane - encoded;
    immediate(d, shift);
    struct vector source = a64_get_vector(d, field(d, 'n'));
    set_result(d, (struct vector){1,
                                  {even_lanes(ir, lane, ir_right(ir, source.parts[0], shift),
                                              ir_right(ir, source.parts[1], shift))}});
}

static void lower_extract_bytes(struct decoded *d)
{
    ir_refuse_if(d->ir, field(d, 'i') >= 8U << field(d, 'q'));
    struct vector low = get(d, 'n');
    struct vector high = get(d, 'm');
    struct vector both = vector_join(&low, &high);
    set_result(d, vector_bytes_from(d->ir, &both, (int)field(d, 'i'), low.count));
}

struct element {
    unsigned bits;
    unsigned index;
};

/* The lowest set bit of the field i gives the size, and those above it the index. */
static struct element element_of(struct decoded *d)
{
    unsigned size = (unsigned)__builtin_ctz(field(d, 'i') | 8);
    ir_refuse_if(d->ir, field(d, 'i') % 16 == 0);
    struct element element = {8U << size, field(d, 'i') >> (size + 1)};
    immediate(d, element.index);
    return element;
}

static ir_value read_element(struct decoded *d, struct element element)
{
    struct vector source = a64_get_vector(d, field(d, 'n'));
    return vector_element(d->ir, &source, element.bits, element.index);
}

static void lower_duplicate(struct decoded *d)
{
    struct element element = element_of(d);
    ir_refuse_if(d->ir, element.bits == 64 && !field(d, 'q'));
    ir_value value = field(d, 'g') ? a64_get(d, 'n') : read_element(d, element);
    set_result(d, vector_splat(d->ir, 1 + field(d, 'q'), element.bits, value));
}

static void lower_move_from_element(struct decoded *d)
{
    struct element element = element_of(d);
    ir_refuse_if(d->ir, (element.bits == 64) != field(d, 'z'));
    a64_set(d, 'd', 64, read_element(d, element));
}

static void lower_move_to_element(struct decoded *d)
{
    struct element element = element_of(d);
    struct element source = {element.bits, field(d, 'j') / (element.bits / 8)};
    struct vector result = a64_get_vector(d, field(d, 'd'));
    vector_set_element(d->ir, &result, element.bits, element.index,
                       field_width(d, 'j') ? read_element(d, source) : a64_get(d, 'n'));
    set_result(d, result);
}

static uint64_t spread_to_bytes(unsigned bits)
{
    uint64_t number = 0;
    for (unsigned i = 0; i < 8; i++)
        number |= (uint64_t)(bits >> i & 1 ? UINT8_MAX : 0) << 8 * i;
    return number;
}

static void lower_move_bytes(struct decoded *d)
{
    uint64_t part =
        field(d, 'v') ? spread_to_bytes(field(d, 'i')) : in_every_lane(field(d, 'i'), 8);
    set_result(d, vector_splat(d->ir, 1 + field(d, 'q'), 64, immediate(d, (int64_t)part)));
}

/* A byte in each element of `size`. The field v inverts it, and k combines it with the old one. */
static void lower_shifted_byte(struct decoded *d)
{
    ir_value element = immediate(d, (int64_t)field(d, 'i') << 8 * field(d, 'h'));
    struct vector old = field(d, 'k') ? get(d, 'd') : (struct vector){1 + field(d, 'q')};
    struct vector bytes = vector_splat(d->ir, old.count, d->pattern->size, element);
    enum lane_operation inverted = field(d, 'k') ? LANES_AND_NOT : LANES_NOR;
    set_result(d, vector_apply(d->ir, field(d, 'v') ? inverted : LANES_OR, 64, &old, &bytes));
}

/* Both fields give the size. */
static void lower_move_float(struct decoded *d)
{
    ir_refuse_if(d->ir, field(d, 'y') != field(d, 'z'));
    if (field(d, 'o'))
        set_result(d, (struct vector){1, {ir_low(d->ir, a64_width(d), a64_get(d, 'n'))}});
    else
        a64_set(d, 'd', 64, read_element(d, (struct element){a64_width(d)}));
}

static void lower_copy_float(struct decoded *d)
{
    set_result(d, (struct vector){1, {read_element(d, (struct element){a64_width(d)})}});
}

const struct pattern aarch64_vectors[] = {
    {"0q0 01110 ee1 mmmmm 100001 nnnnn ddddd", "add Vd, Vn, Vm", lower_lanes, LANES_ADD},
    {"0q1 01110 ee1 mmmmm 100001 nnnnn ddddd", "sub Vd, Vn, Vm", lower_lanes, LANES_SUBTRACT},
    {"0q0 01110 ee1 mmmmm 100011 nnnnn ddddd", "cmtst Vd, Vn, Vm", lower_lanes, LANES_OVERLAP},
    {"0q1 01110 ee1 mmmmm 100011 nnnnn ddddd", "cmeq Vd, Vn, Vm", lower_lanes, LANES_EQUAL},
    {"0q0 01110 ee1 00000 100110 nnnnn ddddd", "cmeq Vd, Vn, #0", lower_lanes, LANES_EQUAL},
    {"0q0 01110 ee1 mmmmm 001101 nnnnn ddddd", "cmgt Vd, Vn, Vm", lower_lanes,
     LANES_GREATER_SIGNED},
    {"0q1 01110 ee1 mmmmm 001101 nnnnn ddddd", "cmhi Vd, Vn, Vm", lower_lanes, LANES_GREATER},
    {"0q1 01110 ee1 mmmmm 001111 nnnnn ddddd", "cmhs Vd, Vn, Vm", lower_lanes, LANES_NOT_LESS},
    {"0q1 01110 ee1 mmmmm 011001 nnnnn ddddd", "umax Vd, Vn, Vm", lower_lanes, LANES_MAX},
    {"0q1 01110 ee1 mmmmm 011011 nnnnn ddddd", "umin Vd, Vn, Vm", lower_lanes, LANES_MIN},
    {"0q1 01110 ee1 mmmmm 101001 nnnnn ddddd", "umaxp Vd, Vn, Vm", lower_pairwise, LANES_MAX},
    {"0q1 01110 ee1 mmmmm 101011 nnnnn ddddd", "uminp Vd, Vn, Vm", lower_pairwise, LANES_MIN},
    {"0q0 01110 ee1 mmmmm 101111 nnnnn ddddd", "addp Vd, Vn, Vm", lower_pairwise, LANES_ADD},
    {"0q0 01110 001 mmmmm 000111 nnnnn ddddd", "and Vd, Vn, Vm", lower_lanes, LANES_AND},
    {"0q0 01110 011 mmmmm 000111 nnnnn ddddd", "bic Vd, Vn, Vm", lower_lanes, LANES_AND_NOT},
    {"0q0 01110 101 mmmmm 000111 nnnnn ddddd", "orr Vd, Vn, Vm", lower_lanes, LANES_OR},
    {"0q0 01110 111 mmmmm 000111 nnnnn ddddd", "orn Vd, Vn, Vm", lower_lanes, LANES_OR_NOT},
    {"0q1 01110 001 mmmmm 000111 nnnnn ddddd", "eor Vd, Vn, Vm", lower_lanes, LANES_XOR},
    {"0q1 01110 oo1 mmmmm 000111 nnnnn ddddd", "{o:|bsl|bit|bif} Vd, Vn, Vm", lower_bit_select},
    {"0q1 01110 001 00000 010110 nnnnn ddddd", "mvn Vd, Vn", lower_lanes, LANES_NOR},
    {"0q0 01110 001 00000 010110 nnnnn ddddd", "cnt Vd, Vn", lower_lanes, LANES_COUNT_ONES},
    {"0q0 01110 001 10001 101110 nnnnn ddddd", "addv bUd, Vn", lower_sum_of_bytes, 0, 8},
    {"0q1 01110 001 10000 001110 nnnnn ddddd", "uaddlv hUd, Vn", lower_sum_of_bytes, 0, 16},
    {"000 01111 00 iiiiii 100001 nnnnn ddddd", "shrn vUd, vUn, #I", lower_shift_and_narrow},
    {"0q1 01110 000 mmmmm 0iiii0 nnnnn ddddd", "ext Vd, Vn, Vm, #Ui", lower_extract_bytes},
    {"0q0 01110 000 iiiii 0000g1 nnnnn ddddd", "dup vUd, {g:vUn[I]|Xn}", lower_duplicate},
    {"0z0 01110 000 iiiii 001111 nnnnn ddddd", "umov Rd, vUn[I]", lower_move_from_element},
    {"010 01110 000 iiiii 000111 nnnnn ddddd", "ins vUd[I], Xn", lower_move_to_element},
    {"011 01110 000 iiiii 0jjjj1 nnnnn ddddd", "ins vUd[I], vUn[...]", lower_move_to_element},
    {"0qv 01111 00000 iii 1110 01 iiiii ddddd", "movi Vd, #I", lower_move_bytes},
    {"0q0 01111 00000 iii 0hhk 01 iiiii ddddd", "{k:movi|orr} vUd.{q:2s|4s}, #I",
     lower_shifted_byte, 0, 32},
    {"0qv 01111 00000 iii 0hhk 01 iiiii ddddd", "{k:mvni|bic} vUd.{q:2s|4s}, #I",
     lower_shifted_byte, 0, 32},
    {"0q0 01111 00000 iii 10hk 01 iiiii ddddd", "{k:movi|orr} vUd.{q:4h|8h}, #I",
     lower_shifted_byte, 0, 16},
    {"0qv 01111 00000 iii 10hk 01 iiiii ddddd", "{k:mvni|bic} vUd.{q:4h|8h}, #I",
     lower_shifted_byte, 0, 16},
    {"z00 11110 0y1 0011o 000000 nnnnn ddddd", "fmov {o:Rd, vUn|vUd, Rn}", lower_move_float},
    {"000 11110 0z1 00000 010000 nnnnn ddddd", "fmov {z:sUd, sUn|dUd, dUn}", lower_copy_float},
    {0},
};
