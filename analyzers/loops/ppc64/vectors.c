/* The part of AltiVec and VSX that string routines and copies use. `size` is that of an element. */
#include "analyzers/loops/ppc64/ppc64.h"

enum {
    VECTOR_SIZE = 16,
    VECTOR_BITS = 128,
    CR6 = CR0 + 6 * BITS_IN_FIELD,
};

static struct vector apply(struct decoded *d, enum lane_operation operation, struct vector a,
                           struct vector b)
{
    return vector_apply(d->ir, operation, d->pattern->size, &a, &b);
}

static struct vector splat(struct decoded *d, ir_value element)
{
    return vector_splat(d->ir, 2, d->pattern->size, element);
}

/* With the field r, a comparison notes whether it held for all elements, or for none. */
static void set_result(struct decoded *d, struct vector result)
{
    struct ir *ir = d->ir;
    ppc_set_vector(d, 't', result);
    if (!field(d, 'r'))
        return;
    struct vector opposite = apply(d, LANES_NOR, result, (struct vector){2});
    ir_set(ir, CR6 + IS_LESS, vector_is_zero(ir, &opposite));
    ir_set(ir, CR6 + IS_GREATER, ir_constant(0));
    ir_set(ir, CR6 + IS_EQUAL, vector_is_zero(ir, &result));
    ir_set(ir, CR6 + HAS_OVERFLOWED, ir_constant(0));
}

static void lower_lanes(struct decoded *d)
{
    set_result(d, apply(d, d->pattern->variant, ppc_get_vector(d, 'a'), ppc_get_vector(d, 'b')));
}

static void lower_count(struct decoded *d)
{
    set_result(d, apply(d, d->pattern->variant, ppc_get_vector(d, 'b'), (struct vector){2}));
}

static void lower_shift_lanes(struct decoded *d)
{
    struct vector counts =
        apply(d, LANES_AND, ppc_get_vector(d, 'b'), splat(d, ir_constant(d->pattern->size - 1)));
    set_result(d, apply(d, d->pattern->variant, ppc_get_vector(d, 'a'), counts));
}

static void lower_different_or_zero(struct decoded *d)
{
    struct vector a = ppc_get_vector(d, 'a');
    set_result(d, apply(d, LANES_OR, apply(d, LANES_DIFFERENT, a, ppc_get_vector(d, 'b')),
                        apply(d, LANES_EQUAL, a, (struct vector){2})));
}

static void lower_select(struct decoded *d)
{
    struct vector mask = ppc_get_vector(d, 'c');
    set_result(d, apply(d, LANES_OR, apply(d, LANES_AND, ppc_get_vector(d, 'b'), mask),
                        apply(d, LANES_AND_NOT, ppc_get_vector(d, 'a'), mask)));
}

static void lower_add_whole(struct decoded *d)
{
    struct ir *ir = d->ir;
    struct vector a = ppc_get_vector(d, 'a');
    struct vector b = ppc_get_vector(d, 'b');
    struct outcome low = ir_sum(ir, 64, a.parts[0], b.parts[0], ir_constant(0));
    set_result(d, (struct vector){
                      2, {low.result, ir_sum(ir, 64, a.parts[1], b.parts[1], low.carry).result}});
}

/* A sum that would saturate is not modelled. */
static void lower_sum_of_words(struct decoded *d)
{
    struct ir *ir = d->ir;
    struct vector a = ppc_get_vector(d, 'a');
    ir_value sum = ir_signed(ir, 32, ppc_get_vector(d, 'b').parts[0]);
    for (unsigned i = 0; i < 4; i++)
        sum = ir_add(ir, sum, ir_signed(ir, 32, vector_element(ir, &a, 32, i)));
    ir_require(ir, ir_binary(ir, IR_EQUAL, 64, sum, ir_signed(ir, 32, sum)), OBSTACLE_INSTRUCTION);
    set_result(d, (struct vector){2, {ir_low(ir, 32, sum)}});
}

/* Counts that are negative are so large that they shift everything out. */
static struct vector shift_whole(struct ir *ir, enum opcode code, struct vector vector,
                                 ir_value count)
{
    enum opcode opposite = code == IR_SHIFT_LEFT ? IR_SHIFT_RIGHT : IR_SHIFT_LEFT;
    unsigned leading = code == IR_SHIFT_LEFT ? 1 : 0;
    ir_value trailing = vector.parts[1 - leading];
    ir_value carried = ir_or(ir,
                             ir_binary(ir, opposite, 64, trailing,
                                       ir_binary(ir, IR_SUBTRACT, 64, ir_constant(64), count)),
                             ir_binary(ir, code, 64, trailing, ir_offset(ir, count, -64)));
    vector.parts[leading] =
        ir_or(ir, ir_binary(ir, code, 64, vector.parts[leading], count), carried);
    vector.parts[1 - leading] = ir_binary(ir, code, 64, trailing, count);
    return vector;
}

static void lower_shift_octets(struct decoded *d)
{
    ir_value count = ir_mask(d->ir, ppc_get_vector(d, 'b').parts[0], VECTOR_BITS - 8);
    set_result(d, shift_whole(d->ir, d->pattern->variant, ppc_get_vector(d, 'a'), count));
}

/* Its result is undefined unless every byte gives the same count. */
static void lower_shift_bits(struct decoded *d)
{
    struct ir *ir = d->ir;
    struct vector counts = apply(d, LANES_AND, ppc_get_vector(d, 'b'), splat(d, ir_constant(7)));
    struct vector differences = apply(d, LANES_XOR, counts, splat(d, counts.parts[0]));
    ir_require(ir, vector_is_zero(ir, &differences), OBSTACLE_RESULT);
    set_result(
        d, shift_whole(ir, IR_SHIFT_LEFT, ppc_get_vector(d, 'a'), ir_low(ir, 3, counts.parts[0])));
}

static struct vector both_sources(struct decoded *d)
{
    struct vector high = ppc_get_vector(d, 'a');
    struct vector low = ppc_get_vector(d, 'b');
    return vector_join(&low, &high);
}

static void lower_shift_double(struct decoded *d)
{
    struct vector both = both_sources(d);
    set_result(d, vector_bytes_from(d->ir, &both, VECTOR_SIZE - (int)field(d, 'i'), 2));
}

static void lower_permute(struct decoded *d)
{
    struct ir *ir = d->ir;
    struct vector both = both_sources(d);
    struct vector indices = apply(d, LANES_NOR, ppc_get_vector(d, 'c'), (struct vector){2});
    struct vector result = {2};
    for (unsigned i = 0; i < VECTOR_SIZE; i++)
        vector_set_element(ir, &result, 8, i,
                           vector_pick_byte(ir, &both, vector_element(ir, &indices, 8, i)));
    set_result(d, result);
}

static void lower_permute_bits(struct decoded *d)
{
    struct ir *ir = d->ir;
    struct vector source = ppc_get_vector(d, 'a');
    struct vector indices = ppc_get_vector(d, 'b');
    ir_value result = ir_constant(0);
    for (unsigned i = 0; i < VECTOR_SIZE; i++) {
        struct vector shifted =
            shift_whole(ir, IR_SHIFT_LEFT, source, vector_element(ir, &indices, 8, i));
        result = ir_or(ir, result, ir_left(ir, ir_right(ir, shifted.parts[1], 63), i));
    }
    set_result(d, (struct vector){2, {ir_constant(0), result}});
}

static void lower_permute_halves(struct decoded *d)
{
    ir_value high = ppc_get_vector(d, 'a').parts[1 - field(d, 'm') / 2];
    set_result(d, (struct vector){2, {ppc_get_vector(d, 'b').parts[1 - field(d, 'm') % 2], high}});
}

static void lower_splat_element(struct decoded *d)
{
    unsigned bits = d->pattern->size;
    struct vector source = ppc_get_vector(d, 'b');
    set_result(
        d, splat(d, vector_element(d->ir, &source, bits, VECTOR_BITS / bits - 1 - field(d, 'i'))));
}

static void lower_splat_constant(struct decoded *d)
{
    set_result(d, splat(d, immediate(d, signed_fields(d, "i"))));
}

/* Each half, as a square of eight bytes by eight bits. */
static void lower_transpose_bits(struct decoded *d)
{
    struct vector halves = ppc_get_vector(d, 'b');
    for (unsigned half = 0; half < 2; half++) {
        ir_value columns = ir_constant(0);
        for (unsigned bit = 0; bit < 8; bit++) {
            ir_value column = ir_binary(d->ir, IR_GATHER, 64, halves.parts[half],
                                        ir_constant(in_every_lane(1U << bit, 8)));
            column = ir_binary(d->ir, IR_SHIFT_LEFT, 64, column, ir_constant(8UL * bit));
            columns = ir_binary(d->ir, IR_OR, 64, columns, column);
        }
        halves.parts[half] = columns;
    }
    set_result(d, halves);
}

static void lower_count_clear_bytes(struct decoded *d)
{
    struct vector raised =
        apply(d, LANES_SHIFT_LEFT, ppc_get_vector(d, 'b'), splat(d, ir_constant(7)));
    ppc_set(d, 't',
            ir_unary(d->ir, field(d, 'z') ? IR_TRAILING_ZEROS : IR_LEADING_ZEROS, VECTOR_SIZE,
                     vector_signs(d->ir, &raised, 8)));
}

static void lower_extract_byte(struct decoded *d)
{
    struct vector source = ppc_get_vector(d, 'b');
    ir_value index = field(d, 'z') ? ppc_get(d, 'a') : ir_not(d->ir, ppc_get(d, 'a'));
    ppc_set(d, 't', vector_pick_byte(d->ir, &source, index));
}

static void lower_move_from_vector(struct decoded *d)
{
    ppc_set(d, 'a',
            ir_low(d->ir, d->pattern->size, ppc_get_vector(d, 't').parts[d->pattern->variant]));
}

static void lower_move_to_scalar(struct decoded *d)
{
    ppc_set_scalar(d->ir, ppc_vector_number(d, 't'),
                   ir_low(d->ir, d->pattern->size, ppc_get(d, 'a')));
}

static void lower_move_to_halves(struct decoded *d)
{
    set_result(d, (struct vector){2, {ppc_get(d, 'b'), ppc_get_or_zero(d, 'a')}});
}

static void lower_copy_float(struct decoded *d)
{
    ppc_set_scalar(d->ir, field(d, 't'), ppc_get_scalar(d->ir, field(d, 'b')));
}

const struct pattern ppc64_vectors[] = {
    {"000100 ttttt aaaaa bbbbb 00000000000", "vaddubm Vt, Va, Vb", lower_lanes, LANES_ADD, 8},
    {"000100 ttttt aaaaa bbbbb 00010000000", "vadduwm Vt, Va, Vb", lower_lanes, LANES_ADD, 32},
    {"000100 ttttt aaaaa bbbbb 00011000000", "vaddudm Vt, Va, Vb", lower_lanes, LANES_ADD, 64},
    {"000100 ttttt aaaaa bbbbb 00100000000", "vadduqm Vt, Va, Vb", lower_add_whole},
    {"000100 ttttt aaaaa bbbbb 01000000000", "vaddubs Vt, Va, Vb", lower_lanes,
     LANES_ADD_SATURATING, 8},
    {"000100 ttttt aaaaa bbbbb 10000000000", "vsububm Vt, Va, Vb", lower_lanes, LANES_SUBTRACT, 8},
    {"000100 ttttt aaaaa bbbbb 10001000000", "vsubuhm Vt, Va, Vb", lower_lanes, LANES_SUBTRACT, 16},
    {"000100 ttttt aaaaa bbbbb 11000000000", "vsububs Vt, Va, Vb", lower_lanes,
     LANES_SUBTRACT_SATURATING, 8},
    {"000100 ttttt aaaaa bbbbb 11110001000", "vsumsws Vt, Va, Vb", lower_sum_of_words},
    {"000100 ttttt aaaaa bbbbb 01000000010", "vminub Vt, Va, Vb", lower_lanes, LANES_MIN, 8},
    {"000100 ttttt aaaaa bbbbb 10000000100", "vand Vt, Va, Vb", lower_lanes, LANES_AND},
    {"000100 ttttt aaaaa bbbbb 10001000100", "vandc Vt, Va, Vb", lower_lanes, LANES_AND_NOT},
    {"000100 ttttt aaaaa bbbbb 10010000100", "vor Vt, Va, Vb", lower_lanes, LANES_OR},
    {"000100 ttttt aaaaa bbbbb 10011000100", "vxor Vt, Va, Vb", lower_lanes, LANES_XOR},
    {"000100 ttttt aaaaa bbbbb 10100000100", "vnor Vt, Va, Vb", lower_lanes, LANES_NOR},
    {"000100 ttttt aaaaa bbbbb ccccc 101010", "vsel Vt, Va, Vb, Vc", lower_select},
    {"000100 ttttt aaaaa bbbbb r 0000000110", "vcmpequb{r:|.} Vt, Va, Vb", lower_lanes, LANES_EQUAL,
     8},
    {"000100 ttttt aaaaa bbbbb r 0001000110", "vcmpequh{r:|.} Vt, Va, Vb", lower_lanes, LANES_EQUAL,
     16},
    {"000100 ttttt aaaaa bbbbb r 1000000110", "vcmpgtub{r:|.} Vt, Va, Vb", lower_lanes,
     LANES_GREATER, 8},
    {"000100 ttttt aaaaa bbbbb r 0000000111", "vcmpneb{r:|.} Vt, Va, Vb", lower_lanes,
     LANES_DIFFERENT, 8},
    {"000100 ttttt aaaaa bbbbb r 0100000111", "vcmpnezb{r:|.} Vt, Va, Vb", lower_different_or_zero,
     0, 8},
    {"000100 ttttt 00000 bbbbb 11101000011", "vpopcnth Vt, Vb", lower_count, LANES_COUNT_ONES, 16},
    {"000100 ttttt 00000 bbbbb 11111000011", "vpopcntd Vt, Vb", lower_count, LANES_COUNT_ONES, 64},
    {"000100 ttttt 00000 bbbbb 11101000010", "vclzh Vt, Vb", lower_count, LANES_LEADING_ZEROS, 16},
    {"000100 ttttt 00000 bbbbb 11111000010", "vclzd Vt, Vb", lower_count, LANES_LEADING_ZEROS, 64},
    {"000100 ttttt aaaaa bbbbb 00100000100", "vslb Vt, Va, Vb", lower_shift_lanes, LANES_SHIFT_LEFT,
     8},
    {"000100 ttttt aaaaa bbbbb 00110000100", "vslw Vt, Va, Vb", lower_shift_lanes, LANES_SHIFT_LEFT,
     32},
    {"000100 ttttt aaaaa bbbbb 01010000100", "vsrw Vt, Va, Vb", lower_shift_lanes,
     LANES_SHIFT_RIGHT, 32},
    {"000100 ttttt aaaaa bbbbb 00111000100", "vsl Vt, Va, Vb", lower_shift_bits, 0, 8},
    {"000100 ttttt aaaaa bbbbb 10000001100", "vslo Vt, Va, Vb", lower_shift_octets, IR_SHIFT_LEFT},
    {"000100 ttttt aaaaa bbbbb 10001001100", "vsro Vt, Va, Vb", lower_shift_octets, IR_SHIFT_RIGHT},
    {"000100 ttttt aaaaa bbbbb 0iiii 101100", "vsldoi Vt, Va, Vb, Ui", lower_shift_double},
    {"000100 ttttt aaaaa bbbbb ccccc 101011", "vperm Vt, Va, Vb, Vc", lower_permute},
    {"000100 ttttt aaaaa bbbbb 10101001100", "vbpermq Vt, Va, Vb", lower_permute_bits},
    {"000100 ttttt 00000 bbbbb 10100001100", "vgbbd Vt, Vb", lower_transpose_bits},
    {"000100 ttttt 0iiii bbbbb 01000001100", "vspltb Vt, Vb, Ui", lower_splat_element, 0, 8},
    {"000100 ttttt 00iii bbbbb 01001001100", "vsplth Vt, Vb, Ui", lower_splat_element, 0, 16},
    {"000100 ttttt iiiii 00000 01100001100", "vspltisb Vt, I", lower_splat_constant, 0, 8},
    {"000100 ttttt iiiii 00000 01101001100", "vspltish Vt, I", lower_splat_constant, 0, 16},
    {"000100 ttttt iiiii 00000 01110001100", "vspltisw Vt, I", lower_splat_constant, 0, 32},
    {"000100 ttttt 0000z bbbbb 11000000010", "vc{z:l|t}zlsbb Rt, Vb", lower_count_clear_bytes, 0,
     8},
    {"000100 ttttt aaaaa bbbbb 11z00001101", "vextub{z:l|r}x Rt, Ra, Vb", lower_extract_byte},
    {"111100 ttttt aaaaa bbbbb 10000010 dew", "xxland Xt, Xa, Xb", lower_lanes, LANES_AND},
    {"111100 ttttt aaaaa bbbbb 10001010 dew", "xxlandc Xt, Xa, Xb", lower_lanes, LANES_AND_NOT},
    {"111100 ttttt aaaaa bbbbb 10100010 dew", "xxlnor Xt, Xa, Xb", lower_lanes, LANES_NOR},
    {"111100 ttttt aaaaa bbbbb 10101010 dew", "xxlorc Xt, Xa, Xb", lower_lanes, LANES_OR_NOT},
    {"111100 ttttt aaaaa bbbbb 10010010 dew", "xxlor Xt, Xa, Xb", lower_lanes, LANES_OR},
    {"111100 ttttt aaaaa bbbbb 10011010 dew", "xxlxor Xt, Xa, Xb", lower_lanes, LANES_XOR},
    {"111100 ttttt aaaaa bbbbb 0mm01010 dew", "xxpermdi Xt, Xa, Xb, Um", lower_permute_halves},
    {"111100 ttttt 00 iiiiiiii 0101101000 w", "xxspltib Xt, I", lower_splat_constant, 0, 8},
    {"011111 ttttt aaaaa 00000 0000110011 w", "mfvsrd Ra, Xt", lower_move_from_vector, 1, 64},
    {"011111 ttttt aaaaa 00000 0001110011 w", "mfvsrwz Ra, Xt", lower_move_from_vector, 1, 32},
    {"011111 ttttt aaaaa 00000 0100110011 w", "mfvsrld Ra, Xt", lower_move_from_vector, 0, 64},
    {"011111 ttttt aaaaa 00000 0010110011 w", "mtvsrd Xt, Ra", lower_move_to_scalar, 0, 64},
    {"011111 ttttt aaaaa 00000 0011110011 w", "mtvsrwz Xt, Ra", lower_move_to_scalar, 0, 32},
    {"011111 ttttt aaaaa bbbbb 0110110011 w", "mtvsrdd Xt, Za, Rb", lower_move_to_halves},
    {"111111 ttttt 00000 bbbbb 0001001000 0", "fmr fUt, fUb", lower_copy_float},
    {0},
};
