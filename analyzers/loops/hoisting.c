/*
 * A compiler turns `while (!flag);` into one test and then a loop that reads nothing. The test is
 * found by running the instructions that lie just before the loop.
 */
#include "analyzers/loops/shapes.h"

enum {
    MAX_BYTES_BEFORE = 48,
    MAX_STEPS = 16,
    MAX_PERIOD = 256,
};

struct trial {
    struct cycle *cycle;
    struct origins *origins;
    bool has_branched;
    bool is_found;
    struct origin word;
};

static bool leads_into_cycle(const struct cycle *cycle, uint64_t address)
{
    for (int steps = 0; steps < MAX_STEPS && !cycle_has(cycle, address); steps++) {
        const struct instruction *instruction = code_at(cycle->machine->code, address);
        const struct operation *jump = instruction_find(instruction, IR_JUMP);
        if (instruction->obstacle || instruction_find(instruction, IR_BRANCH) ||
            (jump && (jump->flags || jump->inputs[1] != SLOT_CONSTANT)))
            return false;
        address = jump ? jump->constant : instruction->next;
    }
    return cycle_has(cycle, address);
}

static void try_branch(struct trial *trial, const struct operation *branch,
                       const struct inputs *values)
{
    struct machine *machine = trial->cycle->machine;
    const struct provenance *condition = &trial->origins->slots[branch->inputs[0]];
    const struct comparison *test = &condition->comparison;
    trial->has_branched = true;
    trial->word = test->a.kind == ORIGIN_LOADED ? test->a : test->b;
    if (trial->word.kind != ORIGIN_LOADED || machine->slots[branch->inputs[0]].unknown & 1 ||
        cycle_is_local(trial->cycle, trial->word.address) ||
        !overlay_word(&machine->overlay, trial->word.address)->region.is_writable)
        return;

    uint64_t next = machine->instruction->next;
    bool is_taken = values->a & 1;
    trial->is_found = leads_into_cycle(trial->cycle, is_taken ? next : values->b) &&
                      !leads_into_cycle(trial->cycle, is_taken ? values->b : next);
}

static void notify(void *context, const struct operation *operation, const struct inputs *values)
{
    struct trial *trial = context;
    if (operation->code == IR_BRANCH)
        try_branch(trial, operation, values);
    origins_follow(trial->origins, operation, values);
}

/* On x86-64, most starts are in the middle of an instruction. */
static bool runs_up_to(struct code *code, uint64_t address, uint64_t end)
{
    while (address < end) {
        const struct instruction *instruction = code_at(code, address);
        if (instruction->next <= address)
            return false;
        address = instruction->next;
    }
    return address == end;
}

static bool is_padding(const struct operation *operation)
{
    return operation->code == IR_MOVE && operation->bits == 64 &&
           operation->inputs[0] == operation->target;
}

/* What those instructions have written says nothing of what they began with. */
static void forget_targets(struct machine *machine, uint64_t address, uint64_t end)
{
    while (address < end) {
        const struct instruction *instruction = code_at(machine->code, address);
        for (size_t i = 0; i < instruction->count; i++) {
            const struct operation *operation = &instruction->operations[i];
            if (operation->target >= FIRST_REGISTER && !is_padding(operation))
                machine->slots[operation->target].unknown = UINT64_MAX;
        }
        address = instruction->next;
    }
}

static bool try_from(struct cycle *cycle, size_t thread, uint64_t start, uint64_t head,
                     struct origin *word)
{
    struct machine *machine = cycle->machine;
    CLEANUP(arena_release) struct arena arena = {0};
    struct trial trial = {cycle, origins_new(machine, &arena)};
    machine_start(machine, thread);
    forget_targets(machine, start, head);
    machine->pc = start;

    machine->observer = (struct observer){notify, &trial};
    for (int steps = 0; steps < MAX_STEPS && !trial.has_branched; steps++)
        machine_step(machine);
    machine->observer = (struct observer){0};
    *word = trial.word;
    return trial.is_found;
}

static bool tests_memory(const struct cycle *cycle)
{
    VECTOR_FOR_EACH (exit, cycle->exits) {
        const struct comparison *test = &(*exit)->comparison;
        if (test->a.kind >= ORIGIN_LOADED || test->b.kind >= ORIGIN_LOADED)
            return true;
    }
    return false;
}

static bool begins_with_load(struct code *code, uint64_t address, uint64_t end)
{
    for (; address < end; address = code_at(code, address)->next) {
        const struct instruction *instruction = code_at(code, address);
        if (instruction_find(instruction, IR_BRANCH) || instruction_find(instruction, IR_JUMP))
            return false;
        if (instruction_find(instruction, IR_LOAD))
            return true;
    }
    return false;
}

bool find_hoisted_load(struct cycle *cycle, size_t thread, struct origin *word)
{
    if (cycle->period > MAX_PERIOD || tests_memory(cycle))
        return false;
    struct code *code = cycle->machine->code;
    unsigned alignment = code->processor->code_alignment;
    uint64_t head = cycle->visits.items[0]->instruction->address;
    for (unsigned distance = alignment; distance <= MAX_BYTES_BEFORE; distance += alignment) {
        uint64_t start = head - distance;
        if (runs_up_to(code, start, head) && begins_with_load(code, start, head) &&
            try_from(cycle, thread, start, head, word))
            return true;
    }
    return false;
}
