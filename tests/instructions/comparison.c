#include "tests/instructions/comparison.h"

#include <inttypes.h>

#include "base/cursor.h"

struct claim {
    uint64_t before;
    uint64_t after;
    struct contents claimed;
};

static bool holds(struct claim claim, struct evidence *evidence)
{
    uint64_t changed = claim.before ^ claim.after;
    evidence->changed |= changed;
    evidence->foreseen |= changed & ~claim.claimed.unknown;
    return ((claim.claimed.bits ^ claim.after) & ~claim.claimed.unknown) == 0;
}

static void add_fault(struct buffer *faults, struct claim claim)
{
    buffer_add_format(faults,
                      " went from %#" PRIx64 " to %#" PRIx64 ", not to %#" PRIx64
                      " with unknown bits %#" PRIx64 "\n",
                      claim.before, claim.after, claim.claimed.bits, claim.claimed.unknown);
}

/* Several slots may have one name. */
static void add_slot(struct buffer *out, const struct target *target, unsigned slot)
{
    buffer_add(out, "  ");
    target->processor->name_slot(out, slot);
    buffer_add_format(out, " (slot %u)", slot);
}

static struct contents meaning_of(const struct target *target, unsigned slot,
                                  struct contents contents)
{
    return target->meaning_of ? target->meaning_of(slot, contents) : contents;
}

static void compare_registers(const struct replay *replay, const struct truth *truth,
                              struct evidence *evidence, struct buffer *faults)
{
    const struct target *target = replay->target;
    const struct machine *machine = replay->machine;
    for (unsigned slot = FIRST_REGISTER; slot < FIRST_TEMPORARY; slot++) {
        bool is_real = !truth->after[slot].unknown && (!target->host_has || target->host_has(slot));
        if (!is_real)
            continue;
        struct claim claim = {meaning_of(target, slot, truth->before[slot]).bits,
                              meaning_of(target, slot, truth->after[slot]).bits,
                              meaning_of(target, slot, machine->slots[slot])};
        evidence->reads_clock |=
            claim.claimed.unknown && machine->causes[slot].kind == OBSTACLE_CLOCK;
        if (!holds(claim, evidence)) {
            add_slot(faults, target, slot);
            add_fault(faults, claim);
        }
    }
}

static void compare_word(const struct replay *replay, const struct truth *truth, size_t offset,
                         struct evidence *evidence, struct buffer *faults)
{
    uint64_t address = trial_data_address(replay->trial) + offset;
    const struct word *word = map_get(&replay->machine->overlay.by_address, address);
    struct claim claim = {number_at(replay->trial->start.data + offset, WORD_SIZE, false),
                          number_at(truth->end.data + offset, WORD_SIZE, false)};
    claim.claimed = word ? (struct contents){word->planes[PLANE_VALUE], word->planes[PLANE_UNKNOWN]}
                         : (struct contents){claim.before};
    if (!holds(claim, evidence)) {
        buffer_add_format(faults, "  the word at %#" PRIx64, address);
        add_fault(faults, claim);
    }
}

/* The words that the machine has touched, and then any other that has changed. */
static void compare_memory(const struct replay *replay, const struct truth *truth,
                           struct evidence *evidence, struct buffer *faults)
{
    char others[PAGE_BYTES];
    memcpy(others, replay->trial->start.data, PAGE_BYTES);
    VECTOR_FOR_EACH (word, replay->machine->overlay.words) {
        size_t offset = (*word)->address - trial_data_address(replay->trial);
        compare_word(replay, truth, offset, evidence, faults);
        memcpy(others + offset, truth->end.data + offset, WORD_SIZE);
    }
    if (memcmp(others, truth->end.data, PAGE_BYTES) == 0)
        return;
    for (size_t offset = 0; offset < PAGE_BYTES; offset += WORD_SIZE) {
        if (memcmp(others + offset, truth->end.data + offset, WORD_SIZE) != 0)
            compare_word(replay, truth, offset, evidence, faults);
    }
}

static bool writes(const struct instruction *instruction)
{
    for (size_t i = 0; i < instruction->count; i++) {
        const struct operation *operation = &instruction->operations[i];
        if (operation->code == IR_STORE ||
            (operation->target >= FIRST_REGISTER && operation->target < FIRST_TEMPORARY))
            return true;
    }
    return false;
}

/* An instruction that traps leaves the pc on itself, which is never where the machine ends. */
void compare(const struct replay *replay, const struct truth *truth, struct evidence *evidence,
             struct buffer *faults)
{
    if (replay->machine->pc != truth->end.pc) {
        buffer_add_format(faults,
                          "  it ended at %#" PRIx64 " with signal %d, not at %#" PRIx64 "\n",
                          truth->end.pc, (int)truth->end.signal, replay->machine->pc);
        return;
    }
    evidence->has_written |= writes(replay->machine->instruction);
    compare_registers(replay, truth, evidence, faults);
    compare_memory(replay, truth, evidence, faults);
}

/* A flag has only the lowest position. */
bool is_vacuous(const struct evidence *evidence)
{
    if (evidence->reads_clock)
        return false;
    if (evidence->changed == 0)
        return evidence->has_written;
    if (evidence->changed > 1)
        return evidence->foreseen <= 1;
    return evidence->foreseen != evidence->changed;
}

static void add_instructions(struct replay *replay, bool is_read[SLOT_COUNT], struct buffer *out)
{
    const struct trial *trial = replay->trial;
    for (uint64_t address = trial->start.pc; address - trial->start.pc < trial->code_size;) {
        const struct instruction *instruction = code_at(&replay->code, address);
        buffer_add_format(out, "  %#" PRIx64 ":", address);
        for (; address < instruction->next; address++)
            buffer_add_format(out, " %02x", (uint8_t)trial->start.code[address - trial->start.pc]);
        buffer_add(out, "  ");
        code_describe(&replay->code, instruction->address, out);
        buffer_add_char(out, '\n');

        for (size_t i = 0; i < instruction->count; i++) {
            for (size_t j = 0; j < COUNT_OF(instruction->operations[i].inputs); j++)
                is_read[instruction->operations[i].inputs[j]] = true;
        }
    }
}

void describe_trial(struct replay *replay, struct buffer *out)
{
    bool is_read[SLOT_COUNT] = {0};
    add_instructions(replay, is_read, out);

    struct contents slots[FIRST_TEMPORARY];
    replay_load(replay, &replay->trial->start, slots);
    for (unsigned slot = FIRST_REGISTER; slot < FIRST_TEMPORARY; slot++) {
        if (is_read[slot]) {
            add_slot(out, replay->target, slot);
            buffer_add_format(out, " held %#" PRIx64 "\n", slots[slot].bits);
        }
    }
}
