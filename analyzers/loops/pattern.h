/*
 * Decoding by table, for the processors whose instructions have fixed fields. The tables are the
 * list of all that is interpreted, and the tests draw their instructions from them.
 */
#pragma once

#include "analyzers/loops/idioms.h"
#include "base/buffer.h"

struct decoded;

struct pattern {
    /* From the most significant: 0, 1, or a letter for the field that the bit is part of. */
    const char *bits;

    /*
     * How it is shown. A capital is an operand, whose field is the next letter; but I is the
     * immediate and A the address that the lowering has noted. {f:a|b} chooses by the field f.
     */
    const char *syntax;

    void (*lower)(struct decoded *instruction);
    unsigned variant; /* these two are for that function */
    unsigned size;
};

struct decoded {
    struct ir *ir;
    const struct pattern *pattern;
    uint32_t word;
    int64_t immediate;
};

struct instruction_set {
    /* The list ends with NULL, and each table with an empty row. The first match counts. */
    const struct pattern *const *tables;
    /* For every capital but U, the field as a number. */
    void (*add_operand)(struct buffer *out, const struct decoded *instruction, char kind,
                        char name);
};

/* The row for a word of `size` bits. NULL if there is none. */
const struct pattern *pattern_find(const struct instruction_set *set, uint32_t word, unsigned size);

/* `word` has as many bits as the instruction, which ends at `ir->next`. */
void pattern_lower(const struct instruction_set *set, struct ir *ir, uint32_t word,
                   struct buffer *text);

/* 0 if the pattern has no such field. */
unsigned field(const struct decoded *instruction, char name);
unsigned field_width(const struct decoded *instruction, char name);
/* Several fields as one number, the most significant first. */
uint64_t joined_fields(const struct decoded *instruction, const char *names);
int64_t signed_fields(const struct decoded *instruction, const char *names);

/* These note a number for the syntax, and give it as a value. */
ir_value immediate(struct decoded *instruction, int64_t number);
ir_value relative_address(struct decoded *instruction, int64_t offset);

void lower_nothing(struct decoded *instruction);
void lower_refusal(struct decoded *instruction);
