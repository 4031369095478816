/* The processors under test, and the forms of instruction that are drawn from their tables. */
#pragma once

#include "analyzers/loops/processor.h"
#include "base/arena.h"
#include "tests/instructions/dice.h"
#include "tests/instructions/snapshot.h"

/* One instruction, or a few that only work together, and the state that they start from. */
struct trial {
    struct snapshot start;
    size_t code_size;
    bool is_system_call; /* judged by its encoding, so that no fault in a lowering can hide it */

    uint64_t model;    /* a number that operands resemble */
    unsigned likeness; /* how many in eight of them do */
};

/* A row of a table; on x86-64, one of its encodings at one size. */
struct form {
    const void *row;
    const char *name;
    const char *reason_to_skip;
    const void *recipe;     /* for the target's `draw`; NULL if no encoding was found */
    bool has_secret_result; /* which the interpreter is right not to know */
};

struct form_list {
    struct arena arena;
    VECTOR(struct form) forms;
};

struct target {
    const char *name;
    const struct processor *processor;
    bool is_big_endian;

    unsigned integer_count;
    const char *const *other_scalars; /* their names, up to a NULL */
    unsigned vector_count;
    unsigned vector_words;

    void (*list_forms)(const struct target *target, struct form_list *list);
    /* Writes code for the trial's pc. False if this try came out as some other form. */
    bool (*draw)(const struct target *target, const struct form *form, struct dice *dice,
                 struct trial *trial);
    /* Makes random registers into ones that a thread could have. */
    void (*tame)(struct snapshot *snapshot, struct dice *dice);

    /* These two are NULL where every slot is a real register, as it stands. */
    bool (*host_has)(unsigned slot);
    struct contents (*meaning_of)(unsigned slot, struct contents contents);

    uint64_t sched_yield;
    /* For patterns.c. */
    uint32_t system_call_mask;
    uint32_t system_call_bits;
    const char *reservation_fields; /* in which a load-reserved and its store must agree */
};

/* NULL if there is none of that name. */
const struct target *target_named(const char *name);

/* False if the code is refused. */
bool target_lower(const struct target *target, struct ir *ir, uint64_t address, struct slice code,
                  struct buffer *text);

static inline struct slice trial_code(const struct trial *trial)
{
    return (struct slice){trial->start.code, trial->code_size};
}

static inline uint64_t trial_data_address(const struct trial *trial)
{
    return window_of(trial->start.pc) + DATA_OFFSET;
}
