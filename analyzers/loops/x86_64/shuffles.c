/* Vector instructions that move elements. Most work within each block of 128 bits. */
#include "analyzers/loops/x86_64/x86.h"

enum {
    UNALIGNED,
    ALIGNED,

    LOW = 0,
    HIGH = 1,

    LEFT = 0,
    RIGHT = 1,
};

static void lower_move(struct x86 *x)
{
    if (x->form->variant == ALIGNED && (x86_is_memory(x, 0) || x86_is_memory(x, 1)))
        ir_require_aligned(x->ir, x->address, 8 * x86_part_count(x, 0));
    x86_write_vector(x, x86_read_unaligned(x, 1));
}

static void write_scalar(struct x86 *x, ir_value value)
{
    if (x86_is_vector(x, 0))
        x86_write_vector(x, (struct vector){2, {value}});
    else
        x86_write(x, 0, value);
}

static void lower_move_integer(struct x86 *x)
{
    write_scalar(x, ir_low(x->ir, x->form->variant, x86_read(x, 1)));
}

static void replace_element(struct x86 *x, unsigned bits, unsigned index, ir_value element)
{
    struct vector result = x86_read_xmm(x, x86_first_source(x));
    vector_set_element(x->ir, &result, bits, index, element);
    x86_write_vector(x, result);
}

/* Only between registers does it keep the other elements. */
static void lower_move_float(struct x86 *x)
{
    ir_refuse_if(x->ir, !ir_is_constant(x86_write_mask(x)));
    unsigned source = x->operand_count - 1;
    if (x86_is_memory(x, 0) || x86_is_memory(x, source))
        lower_move_integer(x);
    else
        replace_element(x, x->form->variant, 0, x86_read(x, source));
}

static void lower_move_half(struct x86 *x)
{
    unsigned half = x->form->variant;
    if (x86_is_memory(x, 0))
        x86_write(x, 0, x86_read_xmm(x, 1).parts[half]);
    else
        replace_element(x, 64, half, x86_read(x, x->operand_count - 1));
}

static void lower_move_across(struct x86 *x)
{
    unsigned half = x->form->variant;
    replace_element(x, 64, half, x86_read_xmm(x, x->operand_count - 1).parts[1 - half]);
}

static void lower_insert(struct x86 *x)
{
    unsigned bits = x->form->variant;
    replace_element(x, bits, x86_last_byte(x) % (128 / bits), x86_read(x, x->operand_count - 2));
}

static void lower_extract(struct x86 *x)
{
    unsigned bits = x->form->variant;
    struct vector source = x86_read_xmm(x, 1);
    x86_write(x, 0, vector_element(x->ir, &source, bits, x86_last_byte(x) % (128 / bits)));
}

static void lower_broadcast(struct x86 *x)
{
    ir_refuse_if(x->ir, x->info.mnemonic == ZYDIS_MNEMONIC_VMOVDDUP && x86_part_count(x, 0) > 2);
    x86_write_vector(x, vector_splat(x->ir, x86_part_count(x, 0), x->form->lane, x86_read(x, 1)));
}

static struct vector block_of(const struct vector *vector, unsigned first_part)
{
    return (struct vector){2, {vector->parts[first_part], vector->parts[first_part + 1]}};
}

typedef struct vector block_function(struct x86 *x, const struct vector *a, const struct vector *b);

static void for_each_block(struct x86 *x, block_function *make, struct vector a, struct vector b)
{
    struct vector result = {0};
    for (unsigned part = 0; part < a.count; part += 2) {
        struct vector block_a = block_of(&a, part);
        struct vector block_b = block_of(&b, part);
        struct vector block = make(x, &block_a, &block_b);
        result = vector_join(&result, &block);
    }
    x86_write_vector(x, result);
}

static void with_two_sources(struct x86 *x, block_function *make)
{
    unsigned first = x86_first_source(x);
    for_each_block(x, make, x86_read_vector(x, first), x86_read_vector(x, first + 1));
}

static void with_one_source(struct x86 *x, block_function *make)
{
    struct vector source = x86_read_vector(x, x->operand_count - 2);
    for_each_block(x, make, source, source);
}

static struct vector unpack(struct x86 *x, const struct vector *a, const struct vector *b)
{
    unsigned half = x->form->variant;
    return vector_interleave(x->ir, x->form->lane, a->parts[half], b->parts[half]);
}

static void lower_unpack(struct x86 *x)
{
    with_two_sources(x, unpack);
}

static struct vector shift_bytes(struct x86 *x, const struct vector *a,
                                 UNUSED const struct vector *b)
{
    int count = (int)x86_last_byte(x);
    return vector_bytes_from(x->ir, a, x->form->variant == RIGHT ? count : -count, 2);
}

static void lower_shift_bytes(struct x86 *x)
{
    with_one_source(x, shift_bytes);
}

static struct vector align_bytes(struct x86 *x, const struct vector *a, const struct vector *b)
{
    struct vector both = vector_join(b, a);
    return vector_bytes_from(x->ir, &both, (int)x86_last_byte(x), 2);
}

static void lower_align_bytes(struct x86 *x)
{
    with_two_sources(x, align_bytes);
}

/* Two bits of the immediate choose each of four elements: two from a, and then two from b. */
static struct vector choose_four(struct x86 *x, const struct vector *a, const struct vector *b)
{
    unsigned bits = x->form->lane;
    struct vector result = {2, {[1] = bits == 16 ? a->parts[1] : ir_constant(0)}};
    for (unsigned i = 0; i < 4; i++) {
        ir_value element =
            vector_element(x->ir, i < 2 ? a : b, bits, x86_last_byte(x) >> 2 * i & 3);
        vector_set_element(x->ir, &result, bits, i, element);
    }
    return result;
}

static void lower_shuffle(struct x86 *x)
{
    with_one_source(x, choose_four);
}

static void lower_shuffle_two(struct x86 *x)
{
    with_two_sources(x, choose_four);
}

static void lower_shuffle_doubles(struct x86 *x)
{
    struct vector a = x86_read_vector(x, x86_first_source(x));
    struct vector b = x86_read_vector(x, x86_first_source(x) + 1);
    struct vector result = {a.count};
    for (unsigned i = 0; i < result.count; i++)
        result.parts[i] = (i % 2 ? &b : &a)->parts[i / 2 * 2 + (x86_last_byte(x) >> i & 1)];
    x86_write_vector(x, result);
}

static struct vector shuffle_bytes(struct x86 *x, const struct vector *a, const struct vector *b)
{
    struct ir *ir = x->ir;
    struct vector result = {2};
    for (unsigned i = 0; i < 16; i++)
        vector_set_element(ir, &result, 8, i, vector_pick_byte(ir, a, vector_element(ir, b, 8, i)));
    struct vector is_kept = vector_apply(ir, LANES_NOT_LESS_SIGNED, 8, b, &(struct vector){2});
    return vector_apply(ir, LANES_AND, 8, &result, &is_kept);
}

static void lower_shuffle_bytes(struct x86 *x)
{
    with_two_sources(x, shuffle_bytes);
}

static void lower_insert_block(struct x86 *x)
{
    struct vector result = x86_read_vector(x, 1);
    struct vector block = x86_read_vector(x, 2);
    for (unsigned i = 0; i < 2; i++)
        result.parts[x86_last_byte(x) % 2 * 2 + i] = block.parts[i];
    x86_write_vector(x, result);
}

static void lower_extract_block(struct x86 *x)
{
    struct vector source = x86_read_vector(x, 1);
    x86_write_vector(x, block_of(&source, x86_last_byte(x) % 2 * 2));
}

const struct x86_form x86_shuffles[] = {
    SSE_AND_AVX(MOVAPS, lower_move, ALIGNED, 32),
    SSE_AND_AVX(MOVAPD, lower_move, ALIGNED, 64),
    SSE_AND_AVX(MOVDQA, lower_move, ALIGNED),
    SSE_AND_AVX(MOVNTDQ, lower_move, ALIGNED),
    SSE_AND_AVX(MOVNTPS, lower_move, ALIGNED),
    SSE_AND_AVX(MOVUPS, lower_move, UNALIGNED, 32),
    SSE_AND_AVX(MOVUPD, lower_move, UNALIGNED, 64),
    SSE_AND_AVX(MOVDQU, lower_move, UNALIGNED),
    SSE_AND_AVX(LDDQU, lower_move, UNALIGNED),
    FORM(VMOVDQA64, lower_move, ALIGNED, 64),
    FORM(VMOVDQU8, lower_move, UNALIGNED, 8),
    FORM(VMOVDQU64, lower_move, UNALIGNED, 64),
    SSE_AND_AVX(MOVD, lower_move_integer, 32),
    SSE_AND_AVX(MOVQ, lower_move_integer, 64),
    SSE_AND_AVX(MOVSS, lower_move_float, 32),
    SSE_AND_AVX(MOVSD, lower_move_float, 64),
    SSE_AND_AVX(MOVLPS, lower_move_half, LOW),
    SSE_AND_AVX(MOVLPD, lower_move_half, LOW),
    SSE_AND_AVX(MOVHPS, lower_move_half, HIGH),
    SSE_AND_AVX(MOVHPD, lower_move_half, HIGH),
    SSE_AND_AVX(MOVHLPS, lower_move_across, LOW),
    SSE_AND_AVX(MOVLHPS, lower_move_across, HIGH),
    SSE_AND_AVX(PINSRB, lower_insert, 8),
    SSE_AND_AVX(PINSRW, lower_insert, 16),
    SSE_AND_AVX(PINSRD, lower_insert, 32),
    SSE_AND_AVX(PINSRQ, lower_insert, 64),
    SSE_AND_AVX(PEXTRB, lower_extract, 8),
    SSE_AND_AVX(PEXTRW, lower_extract, 16),
    SSE_AND_AVX(PEXTRD, lower_extract, 32),
    SSE_AND_AVX(PEXTRQ, lower_extract, 64),
    SSE_AND_AVX(MOVDDUP, lower_broadcast, 0, 64),
    FORM(VPBROADCASTB, lower_broadcast, 0, 8),
    FORM(VPBROADCASTW, lower_broadcast, 0, 16),
    FORM(VPBROADCASTD, lower_broadcast, 0, 32),
    FORM(VPBROADCASTQ, lower_broadcast, 0, 64),
    FORM(VBROADCASTSS, lower_broadcast, 0, 32),
    SSE_AND_AVX(PUNPCKLBW, lower_unpack, LOW, 8),
    SSE_AND_AVX(PUNPCKLWD, lower_unpack, LOW, 16),
    SSE_AND_AVX(PUNPCKLDQ, lower_unpack, LOW, 32),
    SSE_AND_AVX(PUNPCKLQDQ, lower_unpack, LOW, 64),
    SSE_AND_AVX(UNPCKLPD, lower_unpack, LOW, 64),
    SSE_AND_AVX(PUNPCKHBW, lower_unpack, HIGH, 8),
    SSE_AND_AVX(PUNPCKHWD, lower_unpack, HIGH, 16),
    SSE_AND_AVX(PUNPCKHDQ, lower_unpack, HIGH, 32),
    SSE_AND_AVX(PUNPCKHQDQ, lower_unpack, HIGH, 64),
    SSE_AND_AVX(UNPCKHPD, lower_unpack, HIGH, 64),
    SSE_AND_AVX(PSRLDQ, lower_shift_bytes, RIGHT),
    SSE_AND_AVX(PSLLDQ, lower_shift_bytes, LEFT),
    SSE_AND_AVX(PALIGNR, lower_align_bytes, 0, 8),
    SSE_AND_AVX(PSHUFB, lower_shuffle_bytes, 0, 8),
    SSE_AND_AVX(PSHUFLW, lower_shuffle, 0, 16),
    SSE_AND_AVX(PSHUFD, lower_shuffle, 0, 32),
    SSE_AND_AVX(SHUFPS, lower_shuffle_two, 0, 32),
    SSE_AND_AVX(SHUFPD, lower_shuffle_doubles, 0, 64),
    FORM(VINSERTI128, lower_insert_block),
    FORM(VEXTRACTI128, lower_extract_block),
    {0},
};
