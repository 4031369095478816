/*
 * Each thread's stack. A large core has few distinct addresses, so all that depends only on the
 * address is worked out once. Where a module has no unwind table the architecture guesses, and
 * every frame from there outwards is marked as guessed.
 */
#include <inttypes.h>

#include "base/hash.h"
#include "parsers/core/unwind_rules.h"

enum {
    MAX_STACK_FRAMES = 600000, /* more than an 8 MiB stack can hold */
    MAX_CORE_FRAMES = 5000000,
    MAX_GUESSED_FRAME_SIZE = 1 << 20,
};

struct site {
    struct unwind_rules *rules;
    struct location_list *locations;
    uint64_t function_start;
    bool is_signal;
};

struct unwinder {
    struct process *process;
    struct dump *dump;
    struct map sites;
    VECTOR(struct location *) stack; /* reused for each thread */
    size_t frames_left;
};

bool follow_frame_record(const struct process *process, struct registers *registers,
                         int frame_pointer)
{
    const struct architecture *architecture = process->architecture;
    uint64_t address = registers->values[frame_pointer];
    if (!register_is_known(registers, frame_pointer) || address % 8 != 0 ||
        address < registers->values[architecture->stack_pointer])
        return false;

    struct cursor record = memory_cursor(process, address);
    registers->known = 0;
    register_set(registers, frame_pointer, cursor_number(&record, 8));
    register_set(registers, architecture->pc, cursor_number(&record, 8));
    register_set(registers, architecture->stack_pointer, address + 16);
    return !record.has_failed;
}

static bool is_signal_return(const struct process *process, uint64_t pc)
{
    const struct architecture *architecture = process->architecture;
    struct cursor code = memory_cursor(process, pc);
    uint64_t word = cursor_number(&code, 4);
    return architecture->signal_registers && word == architecture->signal_return_code[0] &&
           cursor_number(&code, 4) == architecture->signal_return_code[1];
}

static bool undo_signal(const struct process *process, struct registers *registers)
{
    const struct architecture *architecture = process->architecture;
    uint64_t address =
        architecture->signal_registers(process, registers->values[architecture->stack_pointer]);
    struct cursor saved = memory_cursor(process, address);
    for (int i = 0; i < architecture->register_count; i++)
        register_set(registers, i, cursor_number(&saved, 8));
    return !saved.has_failed;
}

static const struct site *site_at(struct unwinder *unwinder, struct code_address address)
{
    struct process *process = unwinder->process;
    uint64_t key =
        hash_number((uint64_t)address.is_return_address << 1 | address.is_guessed, address.pc);
    struct site *site = map_get(&unwinder->sites, key);
    if (site)
        return site;

    /* A call may be the last instruction of its function. */
    uint64_t inside = address.pc - address.is_return_address;
    struct module *module = memory_module_at(process, inside);
    site = ARENA_NEW(&process->arena, struct site);
    site->is_signal = is_signal_return(process, address.pc);
    if (module && process->uses_libdw && !site->is_signal)
        site->rules = unwind_rules_at(process, module, inside);

    site->is_signal |= site->rules && site->rules->is_signal;
    address.is_signal = site->is_signal;
    address.has_unwind_rules = site->rules != NULL;
    site->locations = locations_at(process, unwinder->dump, address);
    struct integer start = site->locations->locations[site->locations->count - 1].function_offset;
    if (module && start.known)
        site->function_start = module->bias + (uint64_t)start.value;
    map_put(&unwinder->sites, &process->arena, key, site);
    return site;
}

/* A call through a bad pointer has arrived where there is no code, and has done nothing yet. */
static bool undo_call(const struct process *process, struct registers *registers)
{
    const struct architecture *architecture = process->architecture;
    if (architecture->link_register != NO_REGISTER) {
        register_set(registers, architecture->pc, registers->values[architecture->link_register]);
        return true;
    }
    uint64_t *stack_pointer = &registers->values[architecture->stack_pointer];
    *stack_pointer += 8;
    return memory_read(process, *stack_pointer - 8, 8, &registers->values[architecture->pc]);
}

static bool guess_caller(const struct process *process, const struct site *site,
                         struct code_address address, struct registers *registers)
{
    const struct architecture *architecture = process->architecture;
    struct bare_frame frame = {*registers, !address.is_return_address, site->function_start};
    bool has_guess = frame.was_interrupted && !memory_is_code(process, address.pc)
                         ? undo_call(process, &frame.registers)
                         : architecture->guess_caller(process, &frame);

    uint64_t size = frame.registers.values[architecture->stack_pointer] -
                    registers->values[architecture->stack_pointer];
    uint64_t pc = frame.registers.values[architecture->pc] & architecture->code_address_mask;
    *registers = frame.registers;
    return has_guess && size <= MAX_GUESSED_FRAME_SIZE && memory_is_code(process, pc - 1);
}

/* Moves `address` and `registers` to the caller. False at the end of the stack. */
static bool step(const struct process *process, const struct site *site,
                 struct code_address *address, struct registers *registers)
{
    const struct architecture *architecture = process->architecture;
    uint64_t old_stack_pointer = registers->values[architecture->stack_pointer];
    bool has_caller;
    if (site->rules)
        has_caller = unwind_rules_apply(process, site->rules, registers);
    else if (site->is_signal)
        has_caller = undo_signal(process, registers);
    else
        has_caller = guess_caller(process, site, *address, registers);
    if (!has_caller)
        return false;

    uint64_t pc = registers->values[architecture->pc] & architecture->code_address_mask;
    uint64_t stack_pointer = registers->values[architecture->stack_pointer];
    registers->values[architecture->pc] = pc;

    /* Only a signal can switch stacks, and only an interrupted function can have no frame. */
    bool is_signal = site->is_signal;
    bool is_guessed = address->is_guessed || (!site->rules && !is_signal);
    bool has_advanced = stack_pointer > old_stack_pointer ||
                        (stack_pointer == old_stack_pointer && !address->is_return_address);
    *address = (struct code_address){pc, !is_signal, .is_guessed = is_guessed};
    return is_signal ? stack_pointer != old_stack_pointer : has_advanced && pc != 0;
}

/* A capture copies only so much of a stack, so a frame's caller may lie in what it left out. */
static bool has_caller_left_out(const struct process *process, const struct site *site,
                                uint64_t stack_pointer)
{
    if (!site->rules || site->rules->return_register == NO_REGISTER)
        return false;
    uint64_t end = stack_pointer + memory_dumped_at(process, stack_pointer).size;
    const struct elf_segment *rest = memory_segment_at(process, end);
    return rest && (rest->flags & PF_W) && end - rest->address >= rest->file_size;
}

/* False if it was cut off at a limit. */
static bool walk_stack(struct unwinder *unwinder, const struct process_thread *thread)
{
    struct process *process = unwinder->process;
    struct registers registers = thread->registers;
    struct code_address address = {registers.values[process->architecture->pc]};
    size_t limit =
        unwinder->frames_left < MAX_STACK_FRAMES ? unwinder->frames_left : MAX_STACK_FRAMES;

    unwinder->stack.count = 0;
    if (!register_is_known(&registers, process->architecture->pc))
        return true;

    while (unwinder->stack.count < limit) {
        const struct site *site = site_at(unwinder, address);
        for (size_t i = 0; i < site->locations->count; i++)
            VECTOR_ADD(&process->arena, unwinder->stack, &site->locations->locations[i]);

        uint64_t stack_pointer = registers.values[process->architecture->stack_pointer];
        if (!step(process, site, &address, &registers))
            return !has_caller_left_out(process, site, stack_pointer);
        if (site->is_signal && !thread->row->fault_address.known)
            thread->row->fault_address = signals_saved_fault(process, stack_pointer, &registers);
    }
    return false;
}

/* A thread's record is followed by a number for each of its frames. */
static void record_thread(struct unwinder *unwinder, const struct process_thread *thread)
{
    struct dump *dump = unwinder->dump;
    bool is_whole = walk_stack(unwinder, thread);
    size_t count = unwinder->stack.count;
    unwinder->frames_left -= count < unwinder->frames_left ? count : unwinder->frames_left;

    struct thread *row = thread->row;
    const char *text = arena_format(&dump->arena, "the registers of thread %" PRId64, thread->id);
    row->input_line = dump_add_record(dump, known_integer((int64_t)thread->offset), text, row);

    struct frame *frames = arena_allocate(&dump->arena, count, sizeof(*frames));
    for (size_t i = 0; i < count; i++)
        frames[i] = (struct frame){unwinder->stack.items[i], ++dump->last_record_number};
    row->native_stack = (struct stack){{frames, count, count}};
    if (!is_whole)
        dump_add_caveat(dump, "stack-truncated", "the stack is too deep to read whole",
                        row->input_line);
}

void unwind_record(struct process *process, struct dump *dump)
{
    struct unwinder unwinder = {process, dump, .frames_left = MAX_CORE_FRAMES};
    VECTOR_FOR_EACH (thread, process->threads)
        record_thread(&unwinder, thread);
}
