#include "analyzers/loops/vector.h"

struct vector vector_get(struct ir *ir, unsigned first_slot, unsigned count)
{
    struct vector vector = {count};
    for (unsigned i = 0; i < count; i++)
        vector.parts[i] = ir_get(ir, first_slot + i);
    return vector;
}

void vector_set(struct ir *ir, unsigned first_slot, const struct vector *vector)
{
    for (unsigned i = 0; i < vector->count; i++)
        ir_set(ir, first_slot + i, vector->parts[i]);
}

static ir_value address_of_part(struct ir *ir, ir_value address, unsigned part, unsigned count)
{
    return ir_offset(ir, address, (int64_t)8 * (ir->is_big_endian ? count - 1 - part : part));
}

struct vector vector_load(struct ir *ir, ir_value address, unsigned count)
{
    struct vector vector = {count};
    for (unsigned i = 0; i < count; i++)
        vector.parts[i] = ir_load(ir, 64, address_of_part(ir, address, i, count), 0);
    return vector;
}

void vector_store(struct ir *ir, ir_value address, const struct vector *vector)
{
    for (unsigned i = 0; i < vector->count; i++)
        ir_store(ir, 64, address_of_part(ir, address, i, vector->count), vector->parts[i]);
}

struct vector vector_splat(struct ir *ir, unsigned count, unsigned bits, ir_value element)
{
    ir_value part = ir_low(ir, bits, element);
    for (; bits < 64; bits *= 2)
        part = ir_or(ir, part, ir_left(ir, part, bits));

    struct vector vector = {count};
    for (unsigned i = 0; i < count; i++)
        vector.parts[i] = part;
    return vector;
}

ir_value vector_element(struct ir *ir, const struct vector *vector, unsigned bits, unsigned index)
{
    return ir_field(ir, vector->parts[index * bits / 64], index * bits % 64, bits);
}

void vector_set_element(struct ir *ir, struct vector *vector, unsigned bits, unsigned index,
                        ir_value element)
{
    ir_value *part = &vector->parts[index * bits / 64];
    *part = ir_insert(ir, *part, element, index * bits % 64, bits);
}

ir_value vector_pick_byte(struct ir *ir, const struct vector *vector, ir_value index)
{
    const ir_value *parts = vector->parts;
    ir_value is_odd_part = ir_mask(ir, index, 8);
    ir_value part = ir_select(ir, is_odd_part, parts[1], parts[0]);
    if (vector->count == 4)
        part = ir_select(ir, ir_mask(ir, index, 16), ir_select(ir, is_odd_part, parts[3], parts[2]),
                         part);
    ir_value shift = ir_left(ir, ir_low(ir, 3, index), 3);
    return ir_low(ir, 8, ir_binary(ir, IR_SHIFT_RIGHT, 64, part, shift));
}

static ir_value part_or_zero(const struct vector *vector, int index)
{
    return index >= 0 && index < (int)vector->count ? vector->parts[index] : ir_constant(0);
}

struct vector vector_bytes_from(struct ir *ir, const struct vector *vector, int first,
                                unsigned count)
{
    int skipped = first & 7;
    int first_part = (first - skipped) / 8;
    unsigned shift = 8 * (unsigned)skipped;

    struct vector result = {count};
    for (int i = 0; i < (int)count; i++) {
        ir_value low = ir_right(ir, part_or_zero(vector, first_part + i), shift);
        ir_value high = shift ? part_or_zero(vector, first_part + i + 1) : ir_constant(0);
        result.parts[i] = ir_or(ir, low, ir_left(ir, high, 64 - shift));
    }
    return result;
}

struct vector vector_join(const struct vector *low, const struct vector *high)
{
    struct vector both = *low;
    for (unsigned i = 0; i < high->count; i++)
        both.parts[both.count++] = high->parts[i];
    return both;
}

struct vector vector_interleave(struct ir *ir, unsigned bits, ir_value even, ir_value odd)
{
    if (bits == 64)
        return (struct vector){2, {even, odd}};

    uint64_t even_lanes = in_every_lane(low_mask(bits), 2 * bits);
    struct vector result = {2};
    for (unsigned i = 0; i < result.count; i++) {
        result.parts[i] = ir_or(
            ir, ir_binary(ir, IR_SCATTER, 64, ir_right(ir, even, 32 * i), ir_constant(even_lanes)),
            ir_binary(ir, IR_SCATTER, 64, ir_right(ir, odd, 32 * i), ir_constant(~even_lanes)));
    }
    return result;
}

static ir_value test_lanes(struct ir *ir, enum lane_operation operation, unsigned bits, ir_value a,
                           ir_value b)
{
    ir_value holds;
    if (operation == LANES_EQUAL || operation == LANES_DIFFERENT)
        holds = ir_in_lanes(ir, IR_EQUAL, bits, a, b);
    else if (operation == LANES_OVERLAP || operation == LANES_DISJOINT)
        holds = ir_in_lanes(ir, IR_EQUAL, bits, ir_and(ir, a, b), ir_constant(0));
    else if (operation == LANES_GREATER || operation == LANES_GREATER_SIGNED)
        holds = ir_in_lanes(ir, operation == LANES_GREATER ? IR_LESS : IR_LESS_SIGNED, bits, b, a);
    else
        holds = ir_in_lanes(ir, operation == LANES_NOT_LESS ? IR_LESS : IR_LESS_SIGNED, bits, a, b);

    ir_value filled = ir_in_lanes(ir, IR_SUBTRACT, bits, ir_constant(0), holds);
    bool is_opposite = operation == LANES_DIFFERENT || operation == LANES_OVERLAP ||
                       operation == LANES_NOT_LESS || operation == LANES_NOT_LESS_SIGNED;
    return is_opposite ? ir_not(ir, filled) : filled;
}

static ir_value apply_to_part(struct ir *ir, enum lane_operation operation, unsigned bits,
                              ir_value a, ir_value b)
{
    static const enum opcode plain[] = {
        [LANES_ADD] = IR_ADD,
        [LANES_SUBTRACT] = IR_SUBTRACT,
        [LANES_SHIFT_LEFT] = IR_SHIFT_LEFT,
        [LANES_SHIFT_RIGHT] = IR_SHIFT_RIGHT,
        [LANES_SHIFT_RIGHT_SIGNED] = IR_SHIFT_RIGHT_SIGNED,
        [LANES_COUNT_ONES] = IR_COUNT_ONES,
        [LANES_LEADING_ZEROS] = IR_LEADING_ZEROS,
    };

    switch (operation) {
    case LANES_AND:
        return ir_and(ir, a, b);
    case LANES_AND_NOT:
        return ir_and(ir, a, ir_not(ir, b));
    case LANES_OR:
        return ir_or(ir, a, b);
    case LANES_OR_NOT:
        return ir_or(ir, a, ir_not(ir, b));
    case LANES_XOR:
        return ir_xor(ir, a, b);
    case LANES_NOR:
        return ir_not(ir, ir_or(ir, a, b));
    case LANES_ADD_SATURATING: {
        ir_value sum = ir_in_lanes(ir, IR_ADD, bits, a, b);
        return ir_or(ir, sum, test_lanes(ir, LANES_GREATER, bits, a, sum));
    }
    case LANES_SUBTRACT_SATURATING:
        return ir_and(ir, ir_in_lanes(ir, IR_SUBTRACT, bits, a, b),
                      test_lanes(ir, LANES_GREATER, bits, a, b));
    case LANES_MIN:
        return ir_select_lanes(ir, bits, ir_in_lanes(ir, IR_LESS, bits, a, b), a, b);
    case LANES_MAX:
        return ir_select_lanes(ir, bits, ir_in_lanes(ir, IR_LESS, bits, a, b), b, a);
    default:
        return operation < LANES_EQUAL ? ir_in_lanes(ir, plain[operation], bits, a, b)
                                       : test_lanes(ir, operation, bits, a, b);
    }
}

struct vector vector_apply(struct ir *ir, enum lane_operation operation, unsigned bits,
                           const struct vector *a, const struct vector *b)
{
    struct vector result = {a->count};
    for (unsigned i = 0; i < result.count; i++)
        result.parts[i] = apply_to_part(ir, operation, bits, a->parts[i], b->parts[i]);
    return result;
}

ir_value vector_signs(struct ir *ir, const struct vector *vector, unsigned bits)
{
    ir_value top_bits = ir_constant(in_every_lane((uint64_t)1 << (bits - 1), bits));
    ir_value signs = ir_constant(0);
    for (unsigned i = 0; i < vector->count; i++) {
        ir_value of_part = ir_binary(ir, IR_GATHER, 64, vector->parts[i], top_bits);
        signs = ir_or(ir, signs, ir_left(ir, of_part, i * (64 / bits)));
    }
    return signs;
}

/* Part by part, so that the first which is not zero settles it. */
ir_value vector_is_zero(struct ir *ir, const struct vector *vector)
{
    ir_value is_zero = ir_is(ir, 64, vector->parts[0], 0);
    for (unsigned i = 1; i < vector->count; i++)
        is_zero = ir_and(ir, ir_is(ir, 64, vector->parts[i], 0), is_zero);
    return is_zero;
}
