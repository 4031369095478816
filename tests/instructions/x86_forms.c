#include "tests/instructions/x86_forms.h"

#include "analyzers/loops/x86_64/x86.h"
#include "base/map.h"
#include "tests/instructions/x86_encoding.h"
#include "tests/instructions/x86_host.h"

enum {
    TRIES_TO_VARY = 64,
    TRIES_TO_LOWER = 64,
    REGISTER_MOD = 3,
    NO_BASE = 5,
};

struct recipe {
    struct x86_encoding plainest;
    uint64_t key;
};

struct survey {
    const struct target *target;
    struct form_list *list;
    struct map keys;
    VECTOR(struct form) found;
};

static bool decode(const struct x86_encoding *encoding, char *code, ZydisDecodedInstruction *info)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    x86_encode(encoding, code);
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, MAX_CODE_BYTES, info));
}

static bool has_memory_operand(const ZydisDecodedInstruction *info)
{
    return info->attributes & ZYDIS_ATTRIB_HAS_MODRM && info->raw.modrm.mod != REGISTER_MOD;
}

/* Equal for the instructions of one form. */
static uint64_t key_of(const ZydisDecodedInstruction *info)
{
    uint64_t key = info->mnemonic;
    key = key << 8 | info->meta.isa_set;
    key = key << 4 | info->encoding;
    key = key << 4 | info->opcode_map;
    key = key << 8 | info->opcode;
    key = key << 8 | info->operand_width;
    key = key << 12 | info->avx.vector_length;
    key = key << 1 | ((info->attributes & ZYDIS_ATTRIB_HAS_REP) != 0);
    return key << 1 | has_memory_operand(info);
}

static void patch(struct trial *trial, size_t offset, size_t bits, uint64_t number)
{
    uint64_t bytes = htole64(number);
    memcpy(trial->start.code + offset, &bytes, bits / 8);
}

/* Where no register is added to it, only the displacement can bring an address to the data. */
static uint64_t draw_displacement(const ZydisDecodedInstruction *info, const struct trial *trial,
                                  struct dice *dice)
{
    uint64_t address = trial_data_address(trial) + dice_below(dice, PAGE_BYTES / 16) * UINT64_C(16);
    if (!(info->attributes & ZYDIS_ATTRIB_HAS_MODRM))
        return address;
    if (info->raw.modrm.mod != 0)
        return dice_magnitude(dice, info->raw.disp.size);
    return info->raw.modrm.rm == NO_BASE ? address - (trial->start.pc + info->length) : address;
}

static uint64_t draw_immediate(unsigned bits, struct dice *dice)
{
    return dice_one_in(dice, 2) ? dice_magnitude(dice, bits) : dice_operand(dice);
}

bool x86_draw(UNUSED const struct target *target, const struct form *form, struct dice *dice,
              struct trial *trial)
{
    const struct recipe *recipe = form->recipe;
    for (int i = 0; i < TRIES_TO_VARY; i++) {
        struct x86_encoding encoding = recipe->plainest;
        x86_vary(&encoding, dice);
        ZydisDecodedInstruction info;
        if (!decode(&encoding, trial->start.code, &info) || key_of(&info) != recipe->key)
            continue;

        trial->code_size = info.length;
        memset(trial->start.code + info.length, 0, MAX_CODE_BYTES - (size_t)info.length);
        patch(trial, info.raw.disp.offset, info.raw.disp.size,
              draw_displacement(&info, trial, dice));
        patch(trial, info.raw.imm[0].offset, info.raw.imm[0].size,
              draw_immediate(info.raw.imm[0].size, dice));
        trial->is_system_call = info.meta.category == ZYDIS_CATEGORY_SYSCALL ||
                                info.meta.category == ZYDIS_CATEGORY_INTERRUPT;
        return true;
    }
    return false;
}

/* Names it by an example. False if the lowering accepts none. */
static bool name_form(struct survey *survey, struct form *form)
{
    struct dice dice = {0};
    struct trial sample = {.start.pc = LOW_WINDOW};
    for (int i = 0; i < TRIES_TO_LOWER; i++) {
        CLEANUP(buffer_release) struct buffer text = {0};
        struct ir ir;
        if (x86_draw(survey->target, form, &dice, &sample) &&
            target_lower(survey->target, &ir, LOW_WINDOW, trial_code(&sample), &text)) {
            form->name = arena_copy(&survey->list->arena, buffer_slice(&text));
            return true;
        }
    }
    return false;
}

static void consider(struct survey *survey, const struct x86_encoding *encoding)
{
    char code[MAX_CODE_BYTES];
    ZydisDecodedInstruction info;
    /* A prefix in the place of the opcode gives what is also found without it. */
    if (!decode(encoding, code, &info) || info.opcode != encoding->opcode ||
        map_get(&survey->keys, key_of(&info)))
        return;

    struct arena *arena = &survey->list->arena;
    struct recipe *recipe = ARENA_NEW(arena, struct recipe);
    *recipe = (struct recipe){*encoding, key_of(&info)};
    map_put(&survey->keys, arena, recipe->key, recipe);

    struct form form = {x86_find_form(&info), .recipe = recipe};
    form.reason_to_skip = x86_reason_to_skip(info.meta.isa_set);
    if (form.row && name_form(survey, &form))
        VECTOR_ADD(arena, survey->found, form);
}

/* Of ModRM, the middle field may extend any opcode, and the last only that of a legacy one. */
static void survey_opcodes(struct survey *survey, struct x86_encoding encoding)
{
    for (encoding.opcode = 0; encoding.opcode <= UINT8_MAX; encoding.opcode++) {
        for (encoding.modrm = 0; encoding.modrm <= UINT8_MAX; encoding.modrm++) {
            unsigned mod = encoding.modrm >> 6;
            bool is_plain = encoding.modrm % 8 == 0 && (mod == 0 || mod == REGISTER_MOD);
            if (is_plain || (mod == REGISTER_MOD && encoding.scheme == SCHEME_LEGACY))
                consider(survey, &encoding);
        }
    }
}

static void survey_scheme(struct survey *survey, enum x86_scheme scheme)
{
    static const unsigned lengths[] = {[SCHEME_LEGACY] = 1, [SCHEME_VEX] = 2, [SCHEME_EVEX] = 3};

    struct x86_encoding encoding = {scheme};
    for (encoding.map = scheme != SCHEME_LEGACY; encoding.map < 4; encoding.map++) {
        for (encoding.selector = 0; encoding.selector < 4; encoding.selector++) {
            for (encoding.length = 0; encoding.length < lengths[scheme]; encoding.length++) {
                for (encoding.is_wide = 0; encoding.is_wide < 2; encoding.is_wide++)
                    survey_opcodes(survey, encoding);
            }
        }
    }
}

static void list_row(const struct survey *survey, const struct x86_form *row)
{
    struct form_list *list = survey->list;
    size_t count = list->forms.count;
    VECTOR_FOR_EACH (form, survey->found) {
        if (form->row == row)
            VECTOR_ADD(&list->arena, list->forms, *form);
    }
    if (list->forms.count == count)
        VECTOR_ADD(&list->arena, list->forms,
                   (struct form){row, ZydisMnemonicGetString(row->mnemonic)});
}

void x86_list_forms(const struct target *target, struct form_list *list)
{
    struct survey survey = {target, list};
    for (enum x86_scheme scheme = 0; scheme < SCHEME_COUNT; scheme++)
        survey_scheme(&survey, scheme);
    for (const struct x86_form *const *table = x86_tables; *table; table++) {
        for (const struct x86_form *row = *table; row->lower; row++)
            list_row(&survey, row);
    }
}
