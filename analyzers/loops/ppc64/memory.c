/* Loads and stores. The field u writes the address back, and `size` is in bits. */
#include "analyzers/loops/ppc64/ppc64.h"

enum {
    PLAIN,
    SIGNED,
    REVERSED,
    FLOAT,

    /* For vectors. */
    ALIGNED,
    BY_DOUBLEWORDS,

    VECTOR_SIZE = 16,
};

/* A displacement's field is short by as many bits as must be zero. */
static ir_value address_of(struct decoded *d)
{
    ir_value offset = ppc_get(d, 'b');
    if (field_width(d, 'i'))
        offset = immediate(d, signed_fields(d, "i") * (1 << (16 - field_width(d, 'i'))));
    return ir_add(d->ir, ppc_get_or_zero(d, 'a'), offset);
}

static void write_back(struct decoded *d, ir_value address)
{
    if (!field(d, 'u'))
        return;
    ir_refuse_if(d->ir, field(d, 'a') == 0);
    ppc_set(d, 'a', address);
}

static void lower_load(struct decoded *d)
{
    struct ir *ir = d->ir;
    unsigned bits = d->pattern->size;
    unsigned kind = d->pattern->variant;
    ir_refuse_if(ir, field(d, 'u') && kind != FLOAT && field(d, 'a') == field(d, 't'));
    ir_value address = address_of(d);
    ir_value value = ir_load(ir, bits, address, 0);
    if (kind == FLOAT)
        ppc_set_scalar(ir, field(d, 't'), value);
    else if (kind == REVERSED)
        ppc_set(d, 't', ir_unary(ir, IR_SWAP_BYTES, bits, value));
    else
        ppc_set(d, 't', ir_extend(ir, bits, kind == SIGNED, value));
    write_back(d, address);
}

static void lower_store(struct decoded *d)
{
    struct ir *ir = d->ir;
    unsigned bits = d->pattern->size;
    ir_value address = address_of(d);
    ir_value value =
        d->pattern->variant == FLOAT ? ppc_get_scalar(ir, field(d, 't')) : ppc_get(d, 't');
    if (d->pattern->variant == REVERSED)
        value = ir_unary(ir, IR_SWAP_BYTES, bits, value);
    ir_store(ir, bits, address, value);
    write_back(d, address);
}

static void lower_load_reserved(struct decoded *d)
{
    ppc_set(d, 't', ir_load_reserved(d->ir, d->pattern->size, address_of(d)));
}

static void lower_store_conditional(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value address = address_of(d);
    ir_value is_reserved = ir_take_reservation(ir, d->pattern->size, address);
    ir_set(ir, CR0 + IS_LESS, ir_constant(0));
    ir_set(ir, CR0 + IS_GREATER, ir_constant(0));
    ir_set(ir, CR0 + IS_EQUAL, is_reserved);
    ir_set(ir, CR0 + HAS_OVERFLOWED, ir_get(ir, SUMMARY_OVERFLOW));
    ir_store_if(ir, is_reserved, d->pattern->size, address, ppc_get(d, 't'));
}

static ir_value vector_address(struct decoded *d)
{
    ir_value address = address_of(d);
    return d->pattern->variant == ALIGNED ? ir_mask(d->ir, address, -(uint64_t)VECTOR_SIZE)
                                          : address;
}

/* lxvd2x and stxvd2x have the high half first, in either byte order. */
static struct vector in_memory_order(struct decoded *d, struct vector vector)
{
    if (d->pattern->variant == BY_DOUBLEWORDS && !d->ir->is_big_endian)
        return (struct vector){2, {vector.parts[1], vector.parts[0]}};
    return vector;
}

static void lower_load_vector(struct decoded *d)
{
    ppc_set_vector(d, 't', in_memory_order(d, vector_load(d->ir, vector_address(d), 2)));
}

static void lower_store_vector(struct decoded *d)
{
    struct vector vector = in_memory_order(d, ppc_get_vector(d, 't'));
    vector_store(d->ir, vector_address(d), &vector);
}

static void lower_store_with_length(struct decoded *d)
{
    struct ir *ir = d->ir;
    struct vector vector = ppc_get_vector(d, 't');
    ir_value length = ir_right(ir, ppc_get(d, 'b'), 56);
    for (unsigned i = 0; i < VECTOR_SIZE; i++) {
        ir_value byte = vector_element(ir, &vector, 8, ir->is_big_endian ? VECTOR_SIZE - 1 - i : i);
        ir_store_if(ir, ir_binary(ir, IR_LESS, 8, ir_constant(i), length), 8,
                    ir_offset(ir, ppc_get_or_zero(d, 'a'), i), byte);
    }
}

/* The indices for vperm that shift by an address's misalignment: left, or with field s, right. */
static void lower_shift_indices(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value shift = ir_low(ir, 4, address_of(d));
    ir_value first =
        field(d, 's') ? ir_binary(ir, IR_SUBTRACT, 8, ir_constant(VECTOR_SIZE), shift) : shift;
    struct vector firsts = vector_splat(ir, 2, 8, first);
    struct vector steps = {2, {ir_constant(0x08090a0b0c0d0e0f), ir_constant(0x0001020304050607)}};
    ppc_set_vector(d, 't', vector_apply(ir, LANES_ADD, 8, &firsts, &steps));
}

const struct pattern ppc64_memory[] = {
    {"10001u ttttt aaaaa iiiiiiiiiiiiiiii", "lbz{u:|u} Rt, I(Za)", lower_load, PLAIN, 8},
    {"10100u ttttt aaaaa iiiiiiiiiiiiiiii", "lhz{u:|u} Rt, I(Za)", lower_load, PLAIN, 16},
    {"10101u ttttt aaaaa iiiiiiiiiiiiiiii", "lha{u:|u} Rt, I(Za)", lower_load, SIGNED, 16},
    {"10000u ttttt aaaaa iiiiiiiiiiiiiiii", "lwz{u:|u} Rt, I(Za)", lower_load, PLAIN, 32},
    {"111010 ttttt aaaaa iiiiiiiiiiiiii 10", "lwa Rt, I(Za)", lower_load, SIGNED, 32},
    {"111010 ttttt aaaaa iiiiiiiiiiiiii 0u", "ld{u:|u} Rt, I(Za)", lower_load, PLAIN, 64},
    {"11001u ttttt aaaaa iiiiiiiiiiiiiiii", "lfd{u:|u} fUt, I(Za)", lower_load, FLOAT, 64},
    {"10011u ttttt aaaaa iiiiiiiiiiiiiiii", "stb{u:|u} Rt, I(Za)", lower_store, PLAIN, 8},
    {"10110u ttttt aaaaa iiiiiiiiiiiiiiii", "sth{u:|u} Rt, I(Za)", lower_store, PLAIN, 16},
    {"10010u ttttt aaaaa iiiiiiiiiiiiiiii", "stw{u:|u} Rt, I(Za)", lower_store, PLAIN, 32},
    {"111110 ttttt aaaaa iiiiiiiiiiiiii 0u", "std{u:|u} Rt, I(Za)", lower_store, PLAIN, 64},
    {"11011u ttttt aaaaa iiiiiiiiiiiiiiii", "stfd{u:|u} fUt, I(Za)", lower_store, FLOAT, 64},
    {"011111 ttttt aaaaa bbbbb 0001u10111 0", "lbz{u:|u}x Rt, Za, Rb", lower_load, PLAIN, 8},
    {"011111 ttttt aaaaa bbbbb 0100u10111 0", "lhz{u:|u}x Rt, Za, Rb", lower_load, PLAIN, 16},
    {"011111 ttttt aaaaa bbbbb 0101u10111 0", "lha{u:|u}x Rt, Za, Rb", lower_load, SIGNED, 16},
    {"011111 ttttt aaaaa bbbbb 0000u10111 0", "lwz{u:|u}x Rt, Za, Rb", lower_load, PLAIN, 32},
    {"011111 ttttt aaaaa bbbbb 0101u10101 0", "lwa{u:|u}x Rt, Za, Rb", lower_load, SIGNED, 32},
    {"011111 ttttt aaaaa bbbbb 0000u10101 0", "ld{u:|u}x Rt, Za, Rb", lower_load, PLAIN, 64},
    {"011111 ttttt aaaaa bbbbb 1001u10111 0", "lfd{u:|u}x fUt, Za, Rb", lower_load, FLOAT, 64},
    {"011111 ttttt aaaaa bbbbb 0011u10111 0", "stb{u:|u}x Rt, Za, Rb", lower_store, PLAIN, 8},
    {"011111 ttttt aaaaa bbbbb 0110u10111 0", "sth{u:|u}x Rt, Za, Rb", lower_store, PLAIN, 16},
    {"011111 ttttt aaaaa bbbbb 0010u10111 0", "stw{u:|u}x Rt, Za, Rb", lower_store, PLAIN, 32},
    {"011111 ttttt aaaaa bbbbb 0010u10101 0", "std{u:|u}x Rt, Za, Rb", lower_store, PLAIN, 64},
    {"011111 ttttt aaaaa bbbbb 1011u10111 0", "stfd{u:|u}x fUt, Za, Rb", lower_store, FLOAT, 64},
    {"011111 ttttt aaaaa bbbbb 1100010110 0", "lhbrx Rt, Za, Rb", lower_load, REVERSED, 16},
    {"011111 ttttt aaaaa bbbbb 1000010110 0", "lwbrx Rt, Za, Rb", lower_load, REVERSED, 32},
    {"011111 ttttt aaaaa bbbbb 1000010100 0", "ldbrx Rt, Za, Rb", lower_load, REVERSED, 64},
    {"011111 ttttt aaaaa bbbbb 1110010110 0", "sthbrx Rt, Za, Rb", lower_store, REVERSED, 16},
    {"011111 ttttt aaaaa bbbbb 1010010110 0", "stwbrx Rt, Za, Rb", lower_store, REVERSED, 32},
    {"011111 ttttt aaaaa bbbbb 1010010100 0", "stdbrx Rt, Za, Rb", lower_store, REVERSED, 64},
    {"011111 ttttt aaaaa bbbbb 0000110100 -", "lbarx Rt, Za, Rb", lower_load_reserved, 0, 8},
    {"011111 ttttt aaaaa bbbbb 0001110100 -", "lharx Rt, Za, Rb", lower_load_reserved, 0, 16},
    {"011111 ttttt aaaaa bbbbb 0000010100 -", "lwarx Rt, Za, Rb", lower_load_reserved, 0, 32},
    {"011111 ttttt aaaaa bbbbb 0001010100 -", "ldarx Rt, Za, Rb", lower_load_reserved, 0, 64},
    {"011111 ttttt aaaaa bbbbb 1010110110 1", "stbcx. Rt, Za, Rb", lower_store_conditional, 0, 8},
    {"011111 ttttt aaaaa bbbbb 1011010110 1", "sthcx. Rt, Za, Rb", lower_store_conditional, 0, 16},
    {"011111 ttttt aaaaa bbbbb 0010010110 1", "stwcx. Rt, Za, Rb", lower_store_conditional, 0, 32},
    {"011111 ttttt aaaaa bbbbb 0011010110 1", "stdcx. Rt, Za, Rb", lower_store_conditional, 0, 64},
    {"011111 ttttt aaaaa bbbbb 0001100111 0", "lvx Vt, Za, Rb", lower_load_vector, ALIGNED},
    {"011111 ttttt aaaaa bbbbb 0011100111 0", "stvx Vt, Za, Rb", lower_store_vector, ALIGNED},
    {"011111 ttttt aaaaa bbbbb 1101001100 w", "lxvd2x Xt, Za, Rb", lower_load_vector,
     BY_DOUBLEWORDS},
    {"011111 ttttt aaaaa bbbbb 1111001100 w", "stxvd2x Xt, Za, Rb", lower_store_vector,
     BY_DOUBLEWORDS},
    {"011111 ttttt aaaaa bbbbb 0100001100 w", "lxvx Xt, Za, Rb", lower_load_vector},
    {"011111 ttttt aaaaa bbbbb 0110001100 w", "stxvx Xt, Za, Rb", lower_store_vector},
    {"111101 ttttt aaaaa iiiiiiiiiiii w 001", "lxv Xt, I(Za)", lower_load_vector},
    {"111101 ttttt aaaaa iiiiiiiiiiii w 101", "stxv Xt, I(Za)", lower_store_vector},
    {"011111 ttttt aaaaa bbbbb 0110001101 w", "stxvl Xt, Za, Rb", lower_store_with_length},
    {"011111 ttttt aaaaa bbbbb 0000s00110 0", "lvs{s:l|r} Vt, Za, Rb", lower_shift_indices},
    {0},
};
