#include "tests/instructions/operands.h"

enum {
    LARGEST_ACCESS = 64,
    PROBE_STEP = 64, /* large enough to survive an instruction's own rounding down */
};

/* Tests for equality only show their faults on operands that are equal, or nearly. */
static uint64_t draw_like(const struct trial *trial, struct dice *dice)
{
    if (dice_below(dice, 8) >= trial->likeness)
        return dice_operand(dice);
    if (!dice_one_in(dice, 6))
        return trial->model;
    uint64_t mask = dice_mask(dice);
    return dice_one_in(dice, 2) ? trial->model ^ mask : trial->model & ~mask;
}

void operands_draw(const struct target *target, struct dice *dice, struct trial *trial)
{
    struct snapshot *start = &trial->start;
    unsigned alignment = target->processor->code_alignment;
    start->pc = dice_one_in(dice, 2) ? LOW_WINDOW : HIGH_WINDOW;
    start->pc +=
        (uint64_t)alignment * dice_below(dice, (PAGE_BYTES - 2 * MAX_CODE_BYTES) / alignment);
    memset(start->code, 0, sizeof(start->code));
    trial->code_size = 0;
    trial->is_system_call = false;

    trial->likeness = dice_one_in(dice, 2) ? 0 : dice_below(dice, 9);
    trial->model = dice_operand(dice);
    for (size_t i = 0; i < MAX_SCALARS; i++)
        start->scalars[i] = draw_like(trial, dice);
    for (unsigned i = 0; i < target->vector_count * target->vector_words; i++)
        start->vectors[i] = draw_like(trial, dice);
    target->tame(start, dice);
}

static bool takes_address(const struct operation *operation)
{
    return operation->code == IR_LOAD || operation->code == IR_STORE ||
           operation->code == IR_JUMP || operation->code == IR_BRANCH;
}

static bool is_jump(const struct operation *operation)
{
    return operation->code == IR_JUMP || operation->code == IR_BRANCH;
}

/* It follows only the integer registers, and passes over whatever would stop the machine. */
static uint64_t address_for(const struct target *target, const struct ir *ir,
                            const struct operation *user, const struct snapshot *start)
{
    static uint64_t slots[SLOT_COUNT];
    memset(slots, 0, sizeof(slots));
    memcpy(slots + FIRST_REGISTER, start->scalars, target->integer_count * sizeof(*slots));
    if (target->processor == &processor_x86_64)
        slots[FIRST_REGISTER + X86_FS_BASE] = start->scalars[X86_FS_BASE];

    for (const struct operation *operation = ir->operations;; operation++) {
        slots[SLOT_CONSTANT] = operation->constant;
        struct inputs values = {slots[operation->inputs[0]], slots[operation->inputs[1]],
                                slots[operation->inputs[2]]};
        if (operation == user)
            return is_jump(user) ? values.b : values.a;
        if (operation->code < FIRST_EFFECT)
            slots[operation->target] = operation_compute(operation, &values);
    }
}

/* A bit for each integer register that the operation's address is made from. */
static uint64_t sources_of_address(const struct target *target, const struct ir *ir,
                                   const struct operation *user)
{
    bool is_source[SLOT_COUNT] = {0};
    is_source[user->inputs[is_jump(user)]] = true;
    for (const struct operation *operation = user; operation-- != ir->operations;) {
        if (!is_source[operation->target] || operation->code >= FIRST_EFFECT)
            continue;
        is_source[operation->target] = false;
        for (size_t i = 0; i < COUNT_OF(operation->inputs); i++)
            is_source[operation->inputs[i]] = true;
    }

    uint64_t sources = 0;
    for (unsigned i = 0; i < target->integer_count; i++)
        sources |= (uint64_t)is_source[FIRST_REGISTER + i] << i;
    return sources;
}

/*
 * Solves for one register. The lowering under test is its guide, which hides nothing: if that has
 * the address wrong, the processor goes somewhere else.
 */
static void move_address(const struct target *target, const struct ir *ir,
                         const struct operation *user, uint64_t sources, uint64_t goal,
                         struct snapshot *start)
{
    for (; sources; sources &= sources - 1) {
        uint64_t *source = &start->scalars[__builtin_ctzll(sources)];
        uint64_t old = *source;
        *source = PROBE_STEP;
        uint64_t further = address_for(target, ir, user, start);
        *source = 0;
        uint64_t origin = address_for(target, ir, user, start);
        int64_t slope = (int64_t)(further - origin) / PROBE_STEP;

        *source = slope > 0 ? (uint64_t)((int64_t)(goal - origin) / slope) : old;
        if (address_for(target, ir, user, start) - goal + PROBE_STEP < 2 * (uint64_t)PROBE_STEP)
            return;
        *source = old;
    }
}

/* Mostly well aligned, and sometimes hard against the end of the page. */
static uint64_t draw_data_address(const struct trial *trial, struct dice *dice)
{
    uint64_t offset = dice_below(dice, PAGE_BYTES);
    if (dice_one_in(dice, 16))
        offset = PAGE_BYTES - 1 - dice_below(dice, LARGEST_ACCESS);
    offset &= ~low_mask(dice_one_in(dice, 2) ? 6 : dice_below(dice, 6));
    return trial_data_address(trial) + offset;
}

static uint64_t draw_code_address(const struct trial *trial, struct dice *dice)
{
    return trial->start.pc + dice_magnitude(dice, 24);
}

static void draw_data(const struct target *target, uint64_t address, bool holds_code_address,
                      struct dice *dice, struct trial *trial)
{
    uint64_t offset = address - trial_data_address(trial);
    for (unsigned done = 0; done < LARGEST_ACCESS && offset < PAGE_BYTES; done += 8, offset += 8) {
        uint64_t word =
            holds_code_address ? draw_code_address(trial, dice) : draw_like(trial, dice);
        word = target->is_big_endian ? htobe64(word) : htole64(word);
        memcpy(trial->start.data + offset, &word,
               PAGE_BYTES - offset < sizeof(word) ? PAGE_BYTES - offset : sizeof(word));
    }
}

void operands_aim(const struct target *target, struct dice *dice, const struct ir *first,
                  struct trial *trial)
{
    const struct operation *end = first->operations + first->count;
    bool ends_in_jump = first->count > 0 && end[-1].code == IR_JUMP && end[-1].flags != IS_INTERNAL;
    uint64_t settled = 0;
    for (const struct operation *user = first->operations; user != end; user++) {
        if (!takes_address(user))
            continue;
        uint64_t sources = sources_of_address(target, first, user) & ~settled;
        if (sources == 0 && (settled || is_jump(user)))
            continue;
        settled |= sources;

        uint64_t goal =
            is_jump(user) ? draw_code_address(trial, dice) : draw_data_address(trial, dice);
        move_address(target, first, user, sources, goal, &trial->start);
        draw_data(target, address_for(target, first, user, &trial->start), ends_in_jump, dice,
                  trial);
    }
}

void operands_fix_for_system_call(const struct target *target, struct trial *trial)
{
    struct snapshot *start = &trial->start;
    for (size_t i = 0; i < MAX_SCALARS; i++)
        start->scalars[i] = i + 1;
    memset(start->vectors, 0, sizeof(start->vectors));
    target->tame(start, &(struct dice){0});
    start->scalars[target->processor->call_number - FIRST_REGISTER] = target->sched_yield;
}
