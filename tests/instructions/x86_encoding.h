/* The fields of an x86-64 instruction, which need not make a valid one, and their bytes. */
#pragma once

#include "tests/instructions/dice.h"
#include "tests/instructions/snapshot.h"

enum x86_scheme {
    SCHEME_LEGACY,
    SCHEME_VEX,
    SCHEME_EVEX,
    SCHEME_COUNT,
};

struct x86_encoding {
    enum x86_scheme scheme;
    unsigned selector; /* none, 66, f3 or f2 */
    unsigned map;      /* none, 0f, 0f38 or 0f3a */
    unsigned is_wide;
    unsigned length; /* of a vector */
    unsigned opcode;
    unsigned modrm;

    /* These are zero in the plainest instruction of a form. */
    uint8_t prefixes[2];
    bool has_rex;
    unsigned high_bits; /* of the registers' numbers: R, X, B and R', from the top */
    unsigned source;    /* the register that VEX and EVEX add */
    unsigned masking;   /* the bits z, b and aaa of EVEX, in their places */
    uint8_t sib;
};

/* What is left of `code` is zero. */
void x86_encode(const struct x86_encoding *encoding, char code[MAX_CODE_BYTES]);

/* Changes the registers, the way of addressing and the prefixes. */
void x86_vary(struct x86_encoding *encoding, struct dice *dice);
