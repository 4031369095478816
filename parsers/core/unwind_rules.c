#include "parsers/core/unwind_rules.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    MAX_DWARF_REGISTER = 67,
    MAX_OPERANDS = 16,
};

static struct expression keep(struct arena *arena, const Dwarf_Op *steps, size_t count)
{
    Dwarf_Op *copy = arena_allocate(arena, count, sizeof(*copy));
    memcpy(copy, steps, count * sizeof(*copy));
    return (struct expression){copy, count};
}

static bool read_rules(struct process *process, Dwarf_Frame *frame, struct unwind_rules *rules)
{
    const struct architecture *architecture = process->architecture;
    int return_column = dwarf_frame_info(frame, NULL, NULL, &rules->is_signal);
    Dwarf_Op *steps;
    size_t count;
    if (return_column < 0 || dwarf_frame_cfa(frame, &steps, &count) != 0 || count == 0)
        return false;
    rules->frame_address = keep(&process->arena, steps, count);
    rules->return_register = architecture->from_dwarf((unsigned)return_column);

    for (int number = 0; number <= MAX_DWARF_REGISTER; number++) {
        Dwarf_Op room[3];
        int index = architecture->from_dwarf((unsigned)number);
        if (index == NO_REGISTER || dwarf_frame_register(frame, number, room, &steps, &count) != 0)
            continue;

        /* With no steps a register is unchanged, or else undefined, which ends a stack. */
        if (count > 0) {
            struct register_rule rule = {index, keep(&process->arena, steps, count)};
            VECTOR_ADD(&process->arena, rules->changed_registers, rule);
        } else if (steps && number == return_column) {
            rules->return_register = NO_REGISTER;
        }
    }
    return true;
}

struct unwind_rules *unwind_rules_at(struct process *process, struct module *module,
                                     uint64_t address)
{
    Dwarf_Frame *frame = module_unwind_rules(module, address);
    struct unwind_rules *rules = ARENA_NEW(&process->arena, struct unwind_rules);
    bool is_read = frame && read_rules(process, frame, rules);
    free(frame);
    return is_read ? rules : NULL;
}

/* Evaluates the few DWARF operations that unwind tables use; libdw has no public evaluator. */
struct machine {
    const struct process *process;
    const struct registers *registers;
    uint64_t frame_address;
    uint64_t operands[MAX_OPERANDS];
    size_t count;
    bool is_value; /* the result is the register's value, and not where it is saved */
    bool has_failed;
};

static void push(struct machine *machine, uint64_t value)
{
    machine->has_failed |= machine->count == MAX_OPERANDS;
    if (!machine->has_failed)
        machine->operands[machine->count++] = value;
}

static uint64_t pop(struct machine *machine)
{
    machine->has_failed |= machine->count == 0;
    return machine->has_failed ? 0 : machine->operands[--machine->count];
}

static void push_register(struct machine *machine, uint64_t number, uint64_t offset)
{
    int index = machine->process->architecture->from_dwarf((unsigned)number);
    machine->has_failed |= !register_is_known(machine->registers, index);
    if (!machine->has_failed)
        push(machine, machine->registers->values[index] + offset);
}

static void dereference(struct machine *machine)
{
    uint64_t value;
    machine->has_failed |= !memory_read(machine->process, pop(machine), 8, &value);
    push(machine, value);
}

static void run_binary(struct machine *machine, uint8_t operation)
{
    uint64_t right = pop(machine);
    uint64_t left = pop(machine);
    switch (operation) {
    case DW_OP_plus:
        push(machine, left + right);
        break;
    case DW_OP_minus:
        push(machine, left - right);
        break;
    case DW_OP_mul:
        push(machine, left * right);
        break;
    case DW_OP_and:
        push(machine, left & right);
        break;
    case DW_OP_shl:
        push(machine, right < 64 ? left << right : 0);
        break;
    case DW_OP_ge:
        push(machine, (int64_t)left >= (int64_t)right);
        break;
    default:
        machine->has_failed = true;
    }
}

static void run_step(struct machine *machine, const Dwarf_Op *step)
{
    uint8_t operation = step->atom;
    if (operation == DW_OP_call_frame_cfa) {
        push(machine, machine->frame_address);
    } else if (operation == DW_OP_plus_uconst) {
        push(machine, pop(machine) + step->number);
    } else if (operation == DW_OP_bregx || operation == DW_OP_regx) {
        machine->is_value = operation == DW_OP_regx;
        push_register(machine, step->number, machine->is_value ? 0 : step->number2);
    } else if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31) {
        push_register(machine, (uint64_t)operation - DW_OP_breg0, step->number);
    } else if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31) {
        push(machine, (uint64_t)operation - DW_OP_lit0);
    } else if (operation >= DW_OP_const1u && operation <= DW_OP_consts) {
        push(machine, step->number);
    } else if (operation == DW_OP_stack_value) {
        machine->is_value = true;
    } else if (operation == DW_OP_deref) {
        dereference(machine);
    } else if (operation == DW_OP_drop) {
        pop(machine);
    } else {
        run_binary(machine, operation);
    }
}

static bool evaluate(struct machine *machine, struct expression expression, bool is_location,
                     uint64_t *result)
{
    machine->count = 0;
    machine->is_value = machine->has_failed = false;
    for (size_t i = 0; i < expression.count; i++)
        run_step(machine, &expression.steps[i]);
    if (is_location && !machine->is_value)
        dereference(machine);
    *result = pop(machine);
    return !machine->has_failed;
}

bool unwind_rules_apply(const struct process *process, const struct unwind_rules *rules,
                        struct registers *registers)
{
    const struct architecture *architecture = process->architecture;
    struct machine machine = {.process = process, .registers = registers};
    if (!evaluate(&machine, rules->frame_address, false, &machine.frame_address))
        return false;

    struct registers caller = *registers;
    register_set(&caller, architecture->stack_pointer, machine.frame_address);
    VECTOR_FOR_EACH (rule, rules->changed_registers) {
        uint64_t value;
        if (evaluate(&machine, rule->location, true, &value))
            register_set(&caller, rule->index, value);
        else
            caller.known &= ~((uint64_t)1 << rule->index);
    }
    if (!register_is_known(&caller, rules->return_register))
        return false;

    register_set(&caller, architecture->pc, caller.values[rules->return_register]);
    *registers = caller;
    return true;
}
