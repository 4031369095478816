#include "analyzers/loops/machine.h"

#include <stdlib.h>

#include "base/memory.h"

enum {
    FIRST_TRACE_CAPACITY = 1 << 12,
    WORK_TO_ADD_WORD = 8,
};

struct machine *machine_new(struct code *code)
{
    struct machine *machine = memory_zeroed(1, sizeof(*machine));
    machine->code = code;
    machine->overlay.image = code->image;
    return machine;
}

void machine_free(struct machine **machine)
{
    if (!*machine)
        return;
    overlay_release(&(*machine)->overlay);
    free((*machine)->trace);
    free(*machine);
}

/* Some kernels have moved the program counter back already. */
static void rewind_system_call(struct machine *machine, const struct image_thread *thread)
{
    const struct processor *processor = machine->code->processor;
    uint64_t before = machine->pc - processor->system_call_size;
    if (instruction_find(code_at(machine->code, before), IR_SYSTEM_CALL))
        machine->pc = before;
    machine->slots[processor->call_number] = (struct contents){thread->call_number};
    machine->slots[processor->first_argument] = (struct contents){thread->first_argument};
}

void machine_start(struct machine *machine, size_t thread)
{
    const struct image *image = machine->code->image;
    overlay_release(&machine->overlay);
    memset(&machine->known, 0, sizeof(machine->known));
    machine->steps = 0;
    machine->instruction = NULL;
    machine->system_call = NULL;
    machine->obstacle = (struct obstacle){OBSTACLE_NONE};
    machine->started_at = machine->code->clock;
    machine->trace_length = 0;

    for (unsigned slot = 0; slot < FIRST_TEMPORARY; slot++) {
        machine->slots[slot] = (struct contents){0, slot < FIRST_REGISTER ? 0 : UINT64_MAX};
        machine->causes[slot] = (struct obstacle){OBSTACLE_ABSENT_REGISTER, slot};
    }
    machine->code->processor->load_registers(
        &(struct register_loader){image, thread, machine->slots});

    struct image_thread start = image->thread_at(image->context, thread);
    machine->pc = start.pc;
    if (start.row->system_call)
        rewind_system_call(machine, &start);
}

static bool stop(struct machine *machine, enum obstacle_kind kind, uint64_t detail)
{
    machine->obstacle = (struct obstacle){kind, detail};
    return false;
}

static bool is_known(struct machine *machine, unsigned slot, uint64_t bits)
{
    if (machine->slots[slot].unknown & bits)
        return stop(machine, machine->causes[slot].kind, machine->causes[slot].detail);
    return true;
}

static void remember(struct machine *machine, const struct operation *operation, uint64_t old)
{
    if (!machine->is_tracing)
        return;
    if (machine->trace_length == machine->trace_capacity) {
        machine->trace_capacity = FIRST_TRACE_CAPACITY + 2 * machine->trace_capacity;
        machine->trace =
            memory_resize(machine->trace, machine->trace_capacity, sizeof(struct undo));
    }
    machine->trace[machine->trace_length++] = (struct undo){operation, old};
}

static void set_target(struct machine *machine, const struct operation *operation,
                       struct contents contents)
{
    remember(machine, operation, machine->slots[operation->target].bits);
    machine->slots[operation->target] = contents;
}

static uint64_t overlap(const struct inputs *needs, const struct inputs *unknown)
{
    return (needs->a & unknown->a) | (needs->b & unknown->b) | (needs->c & unknown->c);
}

/* The bits of the result that need an unknown bit of an input, found by halving. */
static uint64_t unknown_result(struct code *code, const struct operation *operation,
                               const struct inputs *values, const struct inputs *unknown)
{
    uint64_t result = 0;
    for (unsigned low = 0; low < 64; code->work++) {
        unsigned width = low ? low & -low : 64;
        for (;; width /= 2) {
            uint64_t wanted = low_mask(width) << low;
            struct inputs needs = operation_needs(operation, values, wanted);
            if (!overlap(&needs, unknown))
                break;
            if (width == 1) {
                result |= wanted;
                break;
            }
            code->work++;
        }
        low += width;
    }
    return result;
}

/* Whether each bit of the result comes from the same bit of the inputs. */
static bool is_bitwise(const struct operation *operation, const struct inputs *unknown)
{
    enum opcode code = operation->code;
    return code == IR_MOVE || code == IR_AND || code == IR_OR || code == IR_XOR ||
           (code == IR_SELECT && unknown->a == 0);
}

static uint64_t pass_on_unknown(struct machine *machine, const struct operation *operation,
                                const struct inputs *values, const struct inputs *unknown)
{
    struct inputs needs = operation_needs(operation, values, UINT64_MAX);
    uint64_t bits = overlap(&needs, unknown);
    if (bits == 0)
        return 0;

    size_t source = needs.a & unknown->a ? 0 : needs.b & unknown->b ? 1 : 2;
    machine->causes[operation->target] = machine->causes[operation->inputs[source]];
    if (is_bitwise(operation, unknown))
        return bits;
    return unknown_result(machine->code, operation, values, unknown);
}

static void compute(struct machine *machine, const struct operation *operation,
                    const struct inputs *values)
{
    const uint16_t *inputs = operation->inputs;
    struct inputs unknown = {machine->slots[inputs[0]].unknown, machine->slots[inputs[1]].unknown,
                             machine->slots[inputs[2]].unknown};
    struct contents result = {operation_compute(operation, values)};
    if (unknown.a | unknown.b | unknown.c)
        result.unknown = pass_on_unknown(machine, operation, values, &unknown);
    set_target(machine, operation, result);
}

static bool allows(const struct word *word, const struct operation *operation)
{
    if (!word)
        return true;
    return operation->code == IR_LOAD ? word->region.is_readable : word->region.is_writable;
}

static bool reach(struct machine *machine, const struct operation *operation, uint64_t address,
                  struct access *access)
{
    if (!is_known(machine, operation->inputs[0], UINT64_MAX))
        return false;
    size_t count = machine->overlay.words.count;
    if (count >= MAX_WORDS)
        return stop(machine, OBSTACLE_MEMORY_LIMIT, 0);

    *access = overlay_access(&machine->overlay, address, operation->bits);
    machine->code->work += WORK_TO_ADD_WORD * (int64_t)(machine->overlay.words.count - count);
    if (!allows(access->low, operation) || !allows(access->high, operation))
        return stop(machine, OBSTACLE_BAD_ADDRESS, address);
    return true;
}

static bool load(struct machine *machine, const struct operation *operation, uint64_t address)
{
    struct access access;
    if (!reach(machine, operation, address, &access))
        return false;

    struct contents contents = {access_get(&access, PLANE_VALUE),
                                access_get(&access, PLANE_UNKNOWN)};
    access_add_bits(&access, PLANE_READ, low_mask(operation->bits));
    if (contents.unknown) {
        bool is_in_low = !access.high || access.low->planes[PLANE_UNKNOWN] >> access.shift;
        machine->causes[operation->target] = (is_in_low ? access.low : access.high)->cause;
    }
    set_target(machine, operation, contents);
    return true;
}

static void note_store(struct word *word, const struct obstacle *cause)
{
    if (!word)
        return;
    word->is_written = true;
    if (cause)
        word->cause = *cause;
}

static bool store(struct machine *machine, const struct operation *operation, uint64_t address)
{
    struct access access;
    if (!reach(machine, operation, address, &access))
        return false;

    uint64_t mask = low_mask(operation->bits);
    struct contents contents = machine->slots[operation->inputs[1]];
    uint64_t old = access_get(&access, PLANE_VALUE);
    const struct obstacle *cause =
        contents.unknown & mask ? &machine->causes[operation->inputs[1]] : NULL;

    remember(machine, operation, old);
    access_put(&access, PLANE_VALUE, contents.bits);
    access_put(&access, PLANE_UNKNOWN, contents.unknown);
    if (((old ^ contents.bits) | contents.unknown) & mask)
        access_add_bits(&access, PLANE_CHANGED, mask);
    note_store(access.low, cause);
    note_store(access.high, cause);
    return true;
}

static bool jump(struct machine *machine, const struct operation *operation, uint64_t target)
{
    if (is_known(machine, operation->inputs[1], UINT64_MAX))
        machine->pc = target;
    return false;
}

/* False if the instruction ends here, for an obstacle or for a jump. */
static bool carry_out(struct machine *machine, const struct operation *operation,
                      const struct inputs *values)
{
    uint64_t address = machine->instruction->address;
    if (operation->code == IR_LOAD)
        return load(machine, operation, values->a);
    if (operation->code == IR_STORE)
        return store(machine, operation, values->a);
    if (operation->code == IR_UNKNOWN) {
        machine->causes[operation->target] =
            (struct obstacle){(enum obstacle_kind)operation->constant, address};
        set_target(machine, operation, (struct contents){0, UINT64_MAX});
        return true;
    }

    remember(machine, operation, 0);
    if (operation->code == IR_SYSTEM_CALL)
        return is_known(machine, SLOT_CALL_NUMBER, UINT64_MAX);
    if (operation->code == IR_JUMP)
        return jump(machine, operation, values->b);
    if (!is_known(machine, operation->inputs[0], 1))
        return false;
    if (operation->code == IR_BRANCH)
        return !(values->a & 1) || jump(machine, operation, values->b);
    return values->a & 1 || stop(machine, (enum obstacle_kind)operation->constant, address);
}

static void run_operations(struct machine *machine, const struct instruction *instruction)
{
    struct contents *slots = machine->slots;
    machine->code->work += (int64_t)instruction->count + 1;
    for (size_t i = 0; i < instruction->count; i++) {
        const struct operation *operation = &instruction->operations[i];
        slots[SLOT_CONSTANT].bits = operation->constant;
        struct inputs values = {slots[operation->inputs[0]].bits, slots[operation->inputs[1]].bits,
                                slots[operation->inputs[2]].bits};
        if (machine->observer.notify)
            machine->observer.notify(machine->observer.context, operation, &values);

        if (operation->code < FIRST_EFFECT)
            compute(machine, operation, &values);
        else if (!carry_out(machine, operation, &values))
            return;
    }
}

static void make_system_call(struct machine *machine)
{
    uint64_t number = machine->slots[SLOT_CALL_NUMBER].bits;
    const struct instruction *call = code_of_system_call(machine->code, number);
    machine->system_call = call->system_call;
    if (call->obstacle)
        stop(machine, call->obstacle, number);
    else
        run_operations(machine, call);
}

/* It was lowered from the image, so the replay must not have stored over it. */
static bool is_unchanged(struct machine *machine, const struct instruction *instruction)
{
    for (uint64_t address = instruction->address; address != instruction->next; address++) {
        struct word *word = overlay_word(&machine->overlay, address);
        word->is_code = true;
        if (word->is_written)
            return stop(machine, OBSTACLE_CHANGED_CODE, instruction->address);
    }
    return true;
}

static struct instruction *fetch(struct machine *machine)
{
    struct instruction *previous = machine->instruction;
    if (previous && previous->successor && previous->successor->address == machine->pc)
        return previous->successor;

    struct instruction *instruction = code_at(machine->code, machine->pc);
    if (previous)
        previous->successor = instruction;
    return instruction;
}

bool machine_step(struct machine *machine)
{
    if (machine->obstacle.kind)
        return false;
    struct instruction *instruction = fetch(machine);
    machine->instruction = instruction;
    if (instruction->obstacle)
        return stop(machine, instruction->obstacle, instruction->address);
    if (instruction->is_changeable && !is_unchanged(machine, instruction))
        return false;

    if (instruction->last_run <= machine->started_at)
        VECTOR_ADD(&machine->overlay.arena, machine->known, instruction);
    instruction->last_run = ++machine->code->clock;

    machine->pc = instruction->next;
    run_operations(machine, instruction);
    size_t count = instruction->count;
    if (!machine->obstacle.kind && count &&
        instruction->operations[count - 1].code == IR_SYSTEM_CALL)
        make_system_call(machine);
    if (machine->obstacle.kind)
        return false;
    machine->steps++;
    return true;
}
