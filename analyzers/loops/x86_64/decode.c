#include "analyzers/loops/processor.h"
#include "analyzers/loops/x86_64/x86.h"

enum {
    CARRY_BIT = 0,
    PARITY_BIT = 2,
    ZERO_BIT = 6,
    SIGN_BIT = 7,
    DIRECTION_BIT = 10,
    OVERFLOW_BIT = 11,
    MAX_TEXT_SIZE = 256,
};

const struct x86_form *const x86_tables[] = {
    x86_moves,    x86_arithmetic, x86_flow,   x86_bits, x86_lanes,
    x86_shuffles, x86_masks,      x86_floats, NULL,
};

static void name_slot(struct buffer *out, unsigned slot)
{
    if (slot < FS_BASE)
        buffer_add(out, ZydisRegisterGetString(ZYDIS_REGISTER_RAX + (slot - RAX)));
    else if (slot == FS_BASE)
        buffer_add(out, "fs_base");
    else if (slot < MXCSR)
        buffer_add(out, "eflags");
    else if (slot == MXCSR)
        buffer_add(out, "mxcsr");
    else if (slot < FIRST_VECTOR)
        buffer_add_format(out, "k%u", slot - FIRST_MASK);
    else
        buffer_add_format(out, "xmm%u", (slot - FIRST_VECTOR) / MAX_VECTOR_PARTS);
}

static void load_registers(const struct register_loader *loader)
{
    for (unsigned slot = RAX; slot <= FS_BASE; slot++)
        loader_copy(loader, &processor_x86_64, slot);
    for (unsigned slot = MXCSR; slot < FIRST_VECTOR; slot++)
        loader_copy(loader, &processor_x86_64, slot);
    for (unsigned i = 0; i < VECTOR_COUNT; i++)
        loader_copy_vector(loader, FIRST_VECTOR + i * MAX_VECTOR_PARTS, i, MAX_VECTOR_PARTS);

    uint64_t flags;
    if (!loader_read(loader, "eflags", &flags))
        return;
    loader_put(loader, CARRY_FLAG, flags >> CARRY_BIT & 1);
    loader_put(loader, ZERO_FLAG, flags >> ZERO_BIT & 1);
    loader_put(loader, SIGN_FLAG, flags >> SIGN_BIT & 1);
    loader_put(loader, OVERFLOW_FLAG, flags >> OVERFLOW_BIT & 1);
    loader_put(loader, DIRECTION_FLAG, flags >> DIRECTION_BIT & 1);
    loader_put(loader, LESS_FLAG, (flags >> SIGN_BIT ^ flags >> OVERFLOW_BIT) & 1);
    loader_put(loader, PARITY_SOURCE, ~flags >> PARITY_BIT & 1);
}

const struct x86_form *x86_find_form(const ZydisDecodedInstruction *info)
{
    for (const struct x86_form *const *table = x86_tables; *table; table++) {
        /* Two unrelated instructions are both named movsd. */
        if (*table == x86_moves && info->mnemonic == ZYDIS_MNEMONIC_MOVSD &&
            info->meta.category != ZYDIS_CATEGORY_STRINGOP)
            continue;
        for (const struct x86_form *form = *table; form->lower; form++) {
            if (form->mnemonic == info->mnemonic)
                return form;
        }
    }
    return NULL;
}

/* Zydis decodes these under familiar names, and every other processor traps on them. */
static bool is_for_xeon_phi(const ZydisDecodedInstruction *info)
{
    ZydisISAExt extension = info->meta.isa_ext;
    return extension == ZYDIS_ISA_EXT_KNC || extension == ZYDIS_ISA_EXT_KNCE ||
           extension == ZYDIS_ISA_EXT_KNCV || info->encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX;
}

static bool has_unmodelled_feature(const ZydisDecodedInstruction *info)
{
    bool broadcasts =
        info->avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID && !info->avx.broadcast.is_static;
    return broadcasts || info->avx.has_sae || is_for_xeon_phi(info) ||
           info->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS ||
           info->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
}

static void describe(const struct x86 *x, const ZydisDecodedOperand *operands, struct buffer *out)
{
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, false);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              (ZyanUPointer)ZYDIS_PADDING_DISABLED);
    char text[MAX_TEXT_SIZE];
    if (ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&formatter, &x->info, operands,
                                                     x->info.operand_count_visible, text,
                                                     sizeof(text), x->ir->address, NULL)))
        buffer_add(out, text);
}

static void lower(struct ir *ir, struct slice code, struct buffer *text)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct x86 x = {ir};
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data, code.size, &x.info, operands))) {
        ir_refuse_if(ir, true);
        if (text)
            buffer_add(text, "(bad)");
        return;
    }

    ir->next = ir->address + x.info.length;
    x.form = x86_find_form(&x.info);
    ir_refuse_if(ir, !x.form || has_unmodelled_feature(&x.info));
    x86_gather_operands(&x, operands);
    if (x.form && !ir->is_refused)
        x.form->lower(&x);
    if (text)
        describe(&x, operands, text);
}

const struct processor processor_x86_64 = {
    .name = "x86-64",
    .stack_pointer = RSP,
    .code_alignment = 1,
    .system_call_size = 2,
    .call_number = RAX,
    .first_argument = RDI,
    .load_registers = load_registers,
    .name_slot = name_slot,
    .lower = lower,
};
