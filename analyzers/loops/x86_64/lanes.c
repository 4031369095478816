/* Vector instructions that work on each element in its place. */
#include "analyzers/loops/x86_64/x86.h"

static struct vector apply_to_sources(struct x86 *x, enum lane_operation operation)
{
    unsigned first = x86_first_source(x);
    struct vector a = x86_read_vector(x, first);
    struct vector b = x86_read_vector(x, first + 1);
    /* It is the first source that pandn inverts. */
    if (operation == LANES_AND_NOT)
        return vector_apply(x->ir, operation, 64, &b, &a);
    return vector_apply(x->ir, operation, x->form->lane, &a, &b);
}

/* Under AVX-512, a comparison gives a bit for each element. */
static void write_lanes(struct x86 *x, struct vector result)
{
    if (x86_is_vector(x, 0)) {
        x86_write_vector(x, result);
        return;
    }
    ir_set(x->ir, x86_slot_of(x->operands[0]->reg.value),
           ir_and(x->ir, vector_signs(x->ir, &result, x->form->lane), x86_write_mask(x)));
}

static void lower_lanes(struct x86 *x)
{
    write_lanes(x, apply_to_sources(x, x->form->variant));
}

static void lower_compare_by_predicate(struct x86 *x)
{
    enum {
        EQUAL,
        LESS,
        NOT_GREATER,
        NEVER,
        OPPOSITE
    };

    bool is_signed = x->form->variant;
    unsigned predicate = x86_last_byte(x) % OPPOSITE;
    enum lane_operation operation = LANES_EQUAL;
    if (predicate == LESS)
        operation = is_signed ? LANES_NOT_LESS_SIGNED : LANES_NOT_LESS;
    else if (predicate == NOT_GREATER)
        operation = is_signed ? LANES_GREATER_SIGNED : LANES_GREATER;
    ir_refuse_if(x->ir, predicate == NEVER);

    struct vector result = apply_to_sources(x, operation);
    bool inverts = (predicate != EQUAL) != ((x86_last_byte(x) & OPPOSITE) != 0);
    for (unsigned i = 0; inverts && i < result.count; i++)
        result.parts[i] = ir_not(x->ir, result.parts[i]);
    write_lanes(x, result);
}

/* The immediate is a truth table, indexed by a bit of each operand. */
static void lower_ternary_logic(struct x86 *x)
{
    struct ir *ir = x->ir;
    const struct vector sources[] = {x86_read_vector(x, 2), x86_read_vector(x, 1),
                                     x86_read_vector(x, 0)};
    struct vector result = {sources[0].count};
    for (unsigned part = 0; part < result.count; part++) {
        ir_value table[8];
        for (unsigned row = 0; row < COUNT_OF(table); row++)
            table[row] = ir_constant(x86_last_byte(x) >> row & 1 ? UINT64_MAX : 0);
        for (size_t source = 0; source < COUNT_OF(sources); source++) {
            for (size_t row = 0; row < 4U >> source; row++)
                table[row] =
                    ir_blend(ir, table[2 * row], table[2 * row + 1], sources[source].parts[part]);
        }
        result.parts[part] = table[0];
    }
    x86_write_vector(x, result);
}

static void lower_shift_by_constant(struct x86 *x)
{
    ir_refuse_if(x->ir, x->operands[x->operand_count - 1]->type != ZYDIS_OPERAND_TYPE_IMMEDIATE);
    struct vector source = x86_read_vector(x, x86_first_source(x));
    struct vector count =
        vector_splat(x->ir, source.count, x->form->lane, ir_constant(x86_last_byte(x)));
    x86_write_vector(x, vector_apply(x->ir, x->form->variant, x->form->lane, &source, &count));
}

static void lower_signs(struct x86 *x)
{
    struct vector source = x86_read_vector(x, 1);
    x86_write(x, 0, vector_signs(x->ir, &source, x->form->lane));
}

static void lower_test(struct x86 *x)
{
    struct ir *ir = x->ir;
    struct vector a = x86_read_vector(x, 0);
    struct vector b = x86_read_vector(x, 1);
    struct vector common = vector_apply(ir, LANES_AND, 64, &a, &b);
    struct vector only_b = vector_apply(ir, LANES_AND_NOT, 64, &b, &a);
    x86_set_flags(x, (struct outcome){ir_constant(1), vector_is_zero(ir, &common),
                                      .carry = vector_is_zero(ir, &only_b)});
}

static void lower_zero_upper(struct x86 *x)
{
    struct vector zeros = {MAX_VECTOR_PARTS - 2};
    for (unsigned i = 0; i < VECTOR_COUNT / 2; i++)
        vector_set(x->ir, FIRST_VECTOR + i * MAX_VECTOR_PARTS + 2, &zeros);
}

#define LOGIC(name, operation)                                                                     \
    SSE_AND_AVX(P##name, lower_lanes, operation, 64),                                              \
        FORM(VP##name##D, lower_lanes, operation, 32),                                             \
        FORM(VP##name##Q, lower_lanes, operation, 64),                                             \
        SSE_AND_AVX(name##PS, lower_lanes, operation, 32),                                         \
        SSE_AND_AVX(name##PD, lower_lanes, operation, 64)

#define EACH_SIZE(name, operation)                                                                 \
    SSE_AND_AVX(name##B, lower_lanes, operation, 8),                                               \
        SSE_AND_AVX(name##W, lower_lanes, operation, 16),                                          \
        SSE_AND_AVX(name##D, lower_lanes, operation, 32),                                          \
        SSE_AND_AVX(name##Q, lower_lanes, operation, 64)

const struct x86_form x86_lanes[] = {
    LOGIC(AND, LANES_AND),
    LOGIC(ANDN, LANES_AND_NOT),
    LOGIC(OR, LANES_OR),
    LOGIC(XOR, LANES_XOR),
    EACH_SIZE(PADD, LANES_ADD),
    EACH_SIZE(PSUB, LANES_SUBTRACT),
    EACH_SIZE(PCMPEQ, LANES_EQUAL),
    EACH_SIZE(PCMPGT, LANES_GREATER_SIGNED),
    SSE_AND_AVX(PMINUB, lower_lanes, LANES_MIN, 8),
    SSE_AND_AVX(PMAXUB, lower_lanes, LANES_MAX, 8),
    SSE_AND_AVX(PMINUD, lower_lanes, LANES_MIN, 32),
    SSE_AND_AVX(PMAXUD, lower_lanes, LANES_MAX, 32),
    SSE_AND_AVX(PSLLW, lower_shift_by_constant, LANES_SHIFT_LEFT, 16),
    SSE_AND_AVX(PSLLD, lower_shift_by_constant, LANES_SHIFT_LEFT, 32),
    SSE_AND_AVX(PSLLQ, lower_shift_by_constant, LANES_SHIFT_LEFT, 64),
    SSE_AND_AVX(PSRLW, lower_shift_by_constant, LANES_SHIFT_RIGHT, 16),
    SSE_AND_AVX(PSRLD, lower_shift_by_constant, LANES_SHIFT_RIGHT, 32),
    SSE_AND_AVX(PSRLQ, lower_shift_by_constant, LANES_SHIFT_RIGHT, 64),
    SSE_AND_AVX(PSRAW, lower_shift_by_constant, LANES_SHIFT_RIGHT_SIGNED, 16),
    SSE_AND_AVX(PSRAD, lower_shift_by_constant, LANES_SHIFT_RIGHT_SIGNED, 32),
    SSE_AND_AVX(PMOVMSKB, lower_signs, 0, 8),
    SSE_AND_AVX(MOVMSKPS, lower_signs, 0, 32),
    SSE_AND_AVX(MOVMSKPD, lower_signs, 0, 64),
    SSE_AND_AVX(PTEST, lower_test),
    SSE_AND_AVX(PCMPISTRI, x86_lower_pcmpistri),
    FORM(VZEROUPPER, lower_zero_upper),
    FORM(VPCMPB, lower_compare_by_predicate, true, 8),
    FORM(VPCMPUB, lower_compare_by_predicate, false, 8),
    FORM(VPTESTMB, lower_lanes, LANES_OVERLAP, 8),
    FORM(VPTESTNMB, lower_lanes, LANES_DISJOINT, 8),
    FORM(VPTERNLOGD, lower_ternary_logic, 0, 32),
    {0},
};
