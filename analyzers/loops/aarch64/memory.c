/* Loads, stores and atomics. The fields s, v and o give the size, the kind and the direction. */
#include "analyzers/loops/aarch64/aarch64.h"

enum indexing {
    OFFSET,
    POST_INDEXED,
    PRE_INDEXED,
};

enum {
    LOADS = 1 /* for a row that has no field o */
};

struct transfer {
    unsigned size; /* in bytes; 0 if the encoding is reserved or is a prefetch */
    bool is_load;
    bool is_signed;
    bool is_vector;
    unsigned register_bits;
};

static struct transfer transfer_of_pair(const struct decoded *d)
{
    unsigned size = field(d, 's');
    bool is_load = field(d, 'l');
    if (size == 3 || (size == 1 && !field(d, 'v') && !is_load))
        return (struct transfer){0};
    if (field(d, 'v'))
        return (struct transfer){4U << size, is_load, .is_vector = true};
    return (struct transfer){size == 2 ? 8 : 4, is_load, size == 1,
                             .register_bits = size ? 64 : 32};
}

static struct transfer transfer_of(const struct decoded *d)
{
    if (field_width(d, 'u'))
        return transfer_of_pair(d);

    unsigned size = 1U << field(d, 's');
    unsigned kind = field(d, 'o');
    if (field(d, 'v') && kind >= 2)
        return (struct transfer){size == 1 ? 16 : 0, kind % 2, .is_vector = true};
    if (field(d, 'v'))
        return (struct transfer){size, kind % 2, .is_vector = true};
    if (kind < 2)
        return (struct transfer){size, kind, .register_bits = size == 8 ? 64 : 32};
    unsigned bits = kind == 2 ? 64 : 32;
    return (struct transfer){8 * size < bits ? size : 0, true, true, .register_bits = bits};
}

void a64_add_transfer_name(struct buffer *out, const struct decoded *d)
{
    struct transfer transfer = transfer_of(d);
    buffer_add(out, transfer.is_load ? "ld" : "st");
    buffer_add(out, field_width(d, 'u') ? "p" : "r");
    if (transfer.is_signed)
        buffer_add_char(out, 's');
    if (!transfer.is_vector && 8 * transfer.size < transfer.register_bits)
        buffer_add_char(out, "bhw"[transfer.size / 2]);
}

void a64_add_transfer_register(struct buffer *out, const struct decoded *d, char name)
{
    struct transfer transfer = transfer_of(d);
    if (transfer.is_vector)
        buffer_add_char(out, "bhsdq"[__builtin_ctz(transfer.size)]);
    else
        buffer_add_char(out, transfer.register_bits == 64 ? 'x' : 'w');
    if (!transfer.is_vector && field(d, name) == ZERO_OR_STACK)
        buffer_add(out, "zr");
    else
        buffer_add_integer(out, field(d, name));
}

static void move_vector(struct decoded *d, struct transfer transfer, unsigned number,
                        ir_value address)
{
    struct ir *ir = d->ir;
    struct vector value = a64_get_vector(d, number);
    if (transfer.is_load && transfer.size == 16)
        a64_set_vector(d, number, vector_load(ir, address, 2));
    else if (transfer.is_load)
        a64_set_vector(d, number, (struct vector){1, {ir_load(ir, 8 * transfer.size, address, 0)}});
    else if (transfer.size == 16)
        vector_store(ir, address, &value);
    else
        ir_store(ir, 8 * transfer.size, address, value.parts[0]);
}

static void move(struct decoded *d, struct transfer transfer, char name, ir_value address)
{
    struct ir *ir = d->ir;
    unsigned bits = 8 * transfer.size;
    ir_refuse_if(ir, bits == 0);
    if (bits == 0)
        return;
    if (transfer.is_vector)
        move_vector(d, transfer, field(d, name), address);
    else if (transfer.is_load)
        a64_set(d, name, transfer.register_bits,
                ir_extend(ir, bits, transfer.is_signed, ir_load(ir, bits, address, 0)));
    else
        ir_store(ir, bits, address, a64_get(d, name));
}

static bool is_base(const struct decoded *d, char name)
{
    return field_width(d, name) && field(d, name) == field(d, 'n') &&
           field(d, 'n') != ZERO_OR_STACK;
}

/* Writes the base back if the row says so, and gives the address. */
static ir_value index_by(struct decoded *d, int64_t offset)
{
    ir_value base = a64_get_or_stack(d, 'n');
    ir_value sum = ir_add(d->ir, base, immediate(d, offset));
    if (d->pattern->variant != OFFSET) {
        ir_refuse_if(d->ir, !field(d, 'v') && (is_base(d, 't') || is_base(d, 'u')));
        a64_set_or_stack(d, 'n', 64, sum);
    }
    return d->pattern->variant == POST_INDEXED ? base : sum;
}

static void lower_scaled(struct decoded *d)
{
    struct transfer transfer = transfer_of(d);
    move(d, transfer, 't', index_by(d, (int64_t)field(d, 'i') * transfer.size));
}

static void lower_unscaled(struct decoded *d)
{
    move(d, transfer_of(d), 't', index_by(d, signed_fields(d, "i")));
}

static void lower_by_register(struct decoded *d)
{
    struct transfer transfer = transfer_of(d);
    ir_refuse_if(d->ir, field(d, 'x') % 4 < 2);
    unsigned shift = field(d, 'h') && transfer.size ? (unsigned)__builtin_ctz(transfer.size) : 0;
    immediate(d, shift);
    move(d, transfer, 't',
         ir_add(d->ir, a64_get_or_stack(d, 'n'), ir_left(d->ir, a64_extended(d), shift)));
}

static void lower_literal(struct decoded *d)
{
    struct transfer transfer = {a64_width(d) / 8, true, .register_bits = a64_width(d)};
    move(d, transfer, 't', relative_address(d, 4 * signed_fields(d, "i")));
}

static void lower_pair(struct decoded *d)
{
    struct transfer transfer = transfer_of(d);
    ir_refuse_if(d->ir, transfer.is_load && field(d, 't') == field(d, 'u'));
    ir_value address = index_by(d, signed_fields(d, "i") * transfer.size);
    move(d, transfer, 't', address);
    move(d, transfer, 'u', ir_offset(d->ir, address, transfer.size));
}

/* Of one whole register or of two. */
static void lower_structure(struct decoded *d)
{
    struct transfer transfer = {8U << field(d, 'q'), field(d, 'l'), .is_vector = true};
    ir_value base = a64_get_or_stack(d, 'n');
    for (unsigned i = 0; i < d->pattern->size; i++)
        move_vector(d, transfer, field(d, 't') + i,
                    ir_offset(d->ir, base, (int64_t)i * transfer.size));
    if (d->pattern->variant == POST_INDEXED) {
        ir_value step = immediate(d, (int64_t)d->pattern->size * transfer.size);
        a64_set_or_stack(d, 'n', 64, ir_add(d->ir, base, step));
    }
}

static unsigned atomic_width(const struct decoded *d)
{
    return 8U << field(d, 's');
}

static void lower_ordered(struct decoded *d)
{
    struct transfer transfer = transfer_of(d);
    transfer.is_load = d->pattern->variant == LOADS;
    ir_value address = a64_get_or_stack(d, 'n');
    ir_require_aligned(d->ir, address, transfer.size);
    move(d, transfer, 't', address);
}

static void lower_load_exclusive(struct decoded *d)
{
    a64_set(d, 't', 64, ir_load_reserved(d->ir, atomic_width(d), a64_get_or_stack(d, 'n')));
}

static void lower_store_exclusive(struct decoded *d)
{
    ir_refuse_if(d->ir, field(d, 'r') == field(d, 't') || is_base(d, 'r'));
    ir_value address = a64_get_or_stack(d, 'n');
    ir_value is_reserved = ir_take_reservation(d->ir, atomic_width(d), address);
    a64_set(d, 'r', 64, ir_flip(d->ir, is_reserved));
    ir_store_if(d->ir, is_reserved, atomic_width(d), address, a64_get(d, 't'));
}

static void lower_compare_and_swap(struct decoded *d)
{
    struct ir *ir = d->ir;
    unsigned bits = atomic_width(d);
    ir_value address = a64_get_or_stack(d, 'n');
    ir_require_aligned(ir, address, bits / 8);
    ir_value found = ir_load(ir, bits, address, IS_UPDATE);
    ir_value is_equal = ir_binary(ir, IR_EQUAL, bits, a64_get(d, 'r'), found);
    ir_store(ir, bits, address, ir_select(ir, is_equal, a64_get(d, 't'), found));
    a64_set(d, 'r', 64, found);
}

static void lower_update(struct decoded *d)
{
    static const enum update updates[] = {UPDATE_ADD, UPDATE_CLEAR,      UPDATE_XOR,
                                          UPDATE_OR,  UPDATE_MAX_SIGNED, UPDATE_MIN_SIGNED,
                                          UPDATE_MAX, UPDATE_MIN};
    enum update update = field_width(d, 'k') ? updates[field(d, 'k')] : UPDATE_SWAP;
    a64_set(d, 't', 64,
            ir_update(d->ir, update, atomic_width(d), a64_get_or_stack(d, 'n'), a64_get(d, 'r')));
}

#define SIZE "{s:b|h||}"
#define ORDER "{a:|a}{l:|l}"

const struct pattern aarch64_memory[] = {
    {"11 111001 10 iiiiiiiiiiii nnnnn ttttt", "prfm #Ut, [Pn, ...]", lower_nothing},
    {"ss 111v01 oo iiiiiiiiiiii nnnnn ttttt", "M- Tt, [Pn, #I]", lower_scaled},
    {"ss 111v00 oo 0 iiiiiiiii 00 nnnnn ttttt", "M- Tt, [Pn, #I]", lower_unscaled},
    {"ss 111v00 oo 0 iiiiiiiii 01 nnnnn ttttt", "M- Tt, [Pn], #I", lower_unscaled, POST_INDEXED},
    {"ss 111v00 oo 0 iiiiiiiii 11 nnnnn ttttt", "M- Tt, [Pn, #I]!", lower_unscaled, PRE_INDEXED},
    {"ss 111v00 oo 1 mmmmm xxx h 10 nnnnn ttttt",
     "M- Tt, [Pn, {x:||Wm, uxtw|Xm, lsl|||Wm, sxtw|Xm, sxtx} #I]", lower_by_register},
    {"0z 011000 iiiiiiiiiiiiiiiiiii ttttt", "ldr Rt, A", lower_literal},
    {"ss 101v0 10 l iiiiiii uuuuu nnnnn ttttt", "M- Tt, Tu, [Pn, #I]", lower_pair},
    {"ss 101v0 01 l iiiiiii uuuuu nnnnn ttttt", "M- Tt, Tu, [Pn], #I", lower_pair, POST_INDEXED},
    {"ss 101v0 11 l iiiiiii uuuuu nnnnn ttttt", "M- Tt, Tu, [Pn, #I]!", lower_pair, PRE_INDEXED},
    {"0q 001100 0l0 00000 0111 ee nnnnn ttttt", "{l:st1|ld1} Vt, [Pn]", lower_structure, OFFSET, 1},
    {"0q 001100 1l0 11111 0111 ee nnnnn ttttt", "{l:st1|ld1} Vt, [Pn], #I", lower_structure,
     POST_INDEXED, 1},
    {"0q 001100 0l0 00000 1010 ee nnnnn ttttt", "{l:st1|ld1} Vt-, [Pn]", lower_structure, OFFSET,
     2},
    {"0q 001100 1l0 11111 1010 ee nnnnn ttttt", "{l:st1|ld1} Vt-, [Pn], #I", lower_structure,
     POST_INDEXED, 2},
    {"ss 001000 110 11111 1 11111 nnnnn ttttt", "ldar" SIZE " Tt, [Pn]", lower_ordered, LOADS},
    {"ss 111000 101 11111 1 10000 nnnnn ttttt", "ldapr" SIZE " Tt, [Pn]", lower_ordered, LOADS},
    {"ss 001000 100 11111 1 11111 nnnnn ttttt", "stlr" SIZE " Tt, [Pn]", lower_ordered},
    {"ss 001000 010 11111 a 11111 nnnnn ttttt", "ld{a:|a}xr" SIZE " Tt, [Pn]",
     lower_load_exclusive},
    {"ss 001000 000 rrrrr l 11111 nnnnn ttttt", "st{l:|l}xr" SIZE " Wr, Tt, [Pn]",
     lower_store_exclusive},
    {"ss 001000 1a1 rrrrr l 11111 nnnnn ttttt", "cas" ORDER SIZE " Tr, Tt, [Pn]",
     lower_compare_and_swap},
    {"ss 111000 al1 rrrrr 1 00000 nnnnn ttttt", "swp" ORDER SIZE " Tr, Tt, [Pn]", lower_update},
    {"ss 111000 al1 rrrrr 0 kkk00 nnnnn ttttt",
     "ld{k:add|clr|eor|set|smax|smin|umax|umin}" ORDER SIZE " Tr, Tt, [Pn]", lower_update},
    {0},
};
