/* pcmpistri, in the two modes that glibc uses: bytes that are in a set, and equal bytes. */
#include "analyzers/loops/x86_64/x86.h"

enum {
    WIDE_ELEMENTS = 0x01,
    MODE = 0x0c,
    EQUAL_ANY = 0x00,
    EQUAL_EACH = 0x08,
    NEGATED = 0x10,
    ONLY_WITHIN_TEXT = 0x20,
    LAST_INDEX = 0x40,
    LENGTH = 16,
};

static ir_value equal_bytes(struct ir *ir, const struct vector *a, const struct vector *b)
{
    struct vector equal = vector_apply(ir, LANES_EQUAL, 8, a, b);
    return vector_signs(ir, &equal, 8);
}

/* A bit for each byte before the first NUL. */
static ir_value valid_bytes(struct ir *ir, const struct vector *text)
{
    ir_value length =
        ir_unary(ir, IR_TRAILING_ZEROS, LENGTH, equal_bytes(ir, text, &(struct vector){2}));
    return ir_not(ir, ir_binary(ir, IR_SHIFT_LEFT, 64, ir_constant(UINT64_MAX), length));
}

static ir_value bytes_in_set(struct ir *ir, const struct vector *set, ir_value set_is_valid,
                             const struct vector *text)
{
    ir_value found = ir_constant(0);
    for (unsigned i = 0; i < LENGTH; i++) {
        struct vector member = vector_splat(ir, 2, 8, vector_element(ir, set, 8, i));
        found = ir_or(ir, found,
                      ir_select(ir, ir_field(ir, set_is_valid, i, 1),
                                equal_bytes(ir, text, &member), ir_constant(0)));
    }
    return found;
}

void x86_lower_pcmpistri(struct x86 *x)
{
    struct ir *ir = x->ir;
    unsigned control = x86_last_byte(x);
    ir_refuse_if(ir, control & (WIDE_ELEMENTS | LAST_INDEX) ||
                         ((control & MODE) != EQUAL_ANY && (control & MODE) != EQUAL_EACH));
    struct vector first = x86_read_unaligned(x, 0);
    struct vector text = x86_read_unaligned(x, 1);
    ir_value first_is_valid = valid_bytes(ir, &first);
    ir_value text_is_valid = valid_bytes(ir, &text);

    ir_value matches;
    if ((control & MODE) == EQUAL_ANY) {
        matches = ir_and(ir, bytes_in_set(ir, &first, first_is_valid, &text), text_is_valid);
    } else {
        ir_value both_have_ended = ir_not(ir, ir_or(ir, first_is_valid, text_is_valid));
        matches = ir_blend(ir, both_have_ended, equal_bytes(ir, &first, &text),
                           ir_and(ir, first_is_valid, text_is_valid));
    }
    if (control & NEGATED)
        matches =
            control & ONLY_WITHIN_TEXT ? ir_xor(ir, matches, text_is_valid) : ir_not(ir, matches);

    struct outcome flags = {
        .result = ir_constant(1),
        .is_zero = ir_flip(ir, ir_is_negative(ir, LENGTH, text_is_valid)),
        .is_negative = ir_flip(ir, ir_is_negative(ir, LENGTH, first_is_valid)),
        .carry = ir_flip(ir, ir_is(ir, LENGTH, matches, 0)),
        .overflow = ir_low(ir, 1, matches),
    };
    flags.is_less = ir_xor(ir, flags.is_negative, flags.overflow);
    x86_set_flags(x, flags);
    ir_set(ir, RCX, ir_unary(ir, IR_TRAILING_ZEROS, LENGTH, matches));
}
