#include "tests/instructions/x86_encoding.h"

#include <string.h>

#include "base/attributes.h"

enum {
    ESCAPE = 0x0f,
    REX = 0x40,
    LONG_VEX = 0xc4,
    SHORT_VEX = 0xc5,
    EVEX = 0x62,

    MOD = 0xc0,
    REG = 0x38,
    RM = 0x07,
    ZEROING = 0x80,
    BROADCAST = 0x10,
};

static char *put(char *out, unsigned byte)
{
    *out = (char)byte;
    return out + 1;
}

static char *put_legacy(char *out, const struct x86_encoding *encoding)
{
    static const uint8_t selectors[] = {0, 0x66, 0xf3, 0xf2};
    static const uint8_t second_escapes[] = {0, 0, 0x38, 0x3a};

    if (encoding->selector)
        out = put(out, selectors[encoding->selector]);
    if (encoding->has_rex || encoding->is_wide)
        out = put(out, REX | encoding->is_wide << 3 | encoding->high_bits >> 1);
    if (encoding->map)
        out = put(out, ESCAPE);
    if (second_escapes[encoding->map])
        out = put(out, second_escapes[encoding->map]);
    return out;
}

/* VEX and EVEX hold the numbers of registers inverted. */
static char *put_vex(char *out, const struct x86_encoding *encoding)
{
    unsigned last = (~encoding->source & 15) << 3 | encoding->length << 2 | encoding->selector;
    if (encoding->map == 1 && !encoding->is_wide && !encoding->has_rex)
        return put(put(out, SHORT_VEX), (~encoding->high_bits & 8) << 4 | last);
    out = put(out, LONG_VEX);
    out = put(out, (~encoding->high_bits & 14) << 4 | encoding->map);
    return put(out, encoding->is_wide << 7 | last);
}

static char *put_evex(char *out, const struct x86_encoding *encoding)
{
    out = put(out, EVEX);
    out = put(out, (~encoding->high_bits & 15) << 4 | encoding->map);
    out = put(out, encoding->is_wide << 7 | (~encoding->source & 15) << 3 | 4 | encoding->selector);
    return put(out, encoding->masking | encoding->length << 5 | (~encoding->source & 16) >> 1);
}

void x86_encode(const struct x86_encoding *encoding, char code[MAX_CODE_BYTES])
{
    memset(code, 0, MAX_CODE_BYTES);
    char *out = code;
    for (size_t i = 0; i < COUNT_OF(encoding->prefixes); i++) {
        if (encoding->prefixes[i])
            out = put(out, encoding->prefixes[i]);
    }
    if (encoding->scheme == SCHEME_LEGACY)
        out = put_legacy(out, encoding);
    else
        out = encoding->scheme == SCHEME_VEX ? put_vex(out, encoding) : put_evex(out, encoding);
    out = put(out, encoding->opcode);
    out = put(out, encoding->modrm);
    put(out, encoding->sib);
}

/* Any field may be a part of the opcode, so each is sometimes left alone. */
static void vary_bits(unsigned *field, unsigned mask, struct dice *dice)
{
    if (!dice_one_in(dice, 6))
        *field ^= (unsigned)dice_bits(dice) & mask;
}

void x86_vary(struct x86_encoding *encoding, struct dice *dice)
{
    static const uint8_t prefixes[] = {0x2e, 0x3e, 0x64, 0x64, 0x65, 0x66,
                                       0x67, 0x67, 0xf0, 0xf2, 0xf3, 0xf3};

    for (size_t i = 0; i < COUNT_OF(encoding->prefixes); i++) {
        if (dice_one_in(dice, 4))
            encoding->prefixes[i] = prefixes[dice_below(dice, COUNT_OF(prefixes))];
    }
    vary_bits(&encoding->modrm, MOD, dice);
    vary_bits(&encoding->modrm, REG, dice);
    vary_bits(&encoding->modrm, RM, dice);
    vary_bits(&encoding->high_bits, 15, dice);
    vary_bits(&encoding->source, 31, dice);
    if (dice_one_in(dice, 2))
        vary_bits(&encoding->masking, ZEROING | 7 | (dice_one_in(dice, 4) ? BROADCAST : 0), dice);
    encoding->has_rex = dice_one_in(dice, 2);
    encoding->sib = (uint8_t)dice_bits(dice);

    /* One register as every operand has shortcuts of its own. */
    if ((encoding->modrm & MOD) == MOD && dice_one_in(dice, 8)) {
        encoding->source = encoding->modrm & RM;
        encoding->modrm = MOD | encoding->source << 3 | encoding->source;
        encoding->high_bits = 0;
    }
}
