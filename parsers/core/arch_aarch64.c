#include "parsers/core/process.h"

enum {
    X8 = 8,
    X29 = 29,
    X30 = 30,
    SP = 31,
    PC = 32,
    CONTROL_BLOCK_SIZE = 16,
    SIGNAL_REGISTERS_OFFSET = 312,
};

#define SVC_INSTRUCTION 0xd4000001

static const char *const register_names[] = {
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",     "x10", "x11",
    "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",    "x22", "x23",
    "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",  "pc",  "pstate",
};

static int from_dwarf(unsigned number)
{
    return number <= PC ? (int)number : NO_REGISTER;
}

static struct cursor find_vector(UNUSED const struct process *process,
                                 const struct vector_notes *notes, unsigned number, unsigned part)
{
    return cursor_at(notes->floats, 16 * number + 8 * part, false);
}

static struct system_call find_system_call(const struct process *process,
                                           const struct registers *registers)
{
    const uint64_t *x = registers->values;
    enum call_phase phase = phase_by_instruction(process, x[PC], SVC_INSTRUCTION, x[0]);
    return (struct system_call){phase, x[X8], {x[0], x[1], x[2], x[3]}};
}

static bool guess_caller(const struct process *process, struct bare_frame *frame)
{
    return follow_frame_record(process, &frame->registers, X29);
}

static uint64_t signal_registers(UNUSED const struct process *process, uint64_t stack_pointer)
{
    return stack_pointer + SIGNAL_REGISTERS_OFFSET;
}

static uint64_t executable_tls_offset(const struct elf_segment *tls)
{
    return tls->alignment > CONTROL_BLOCK_SIZE ? tls->alignment : CONTROL_BLOCK_SIZE;
}

const struct architecture arch_aarch64 = {
    .machine = EM_AARCH64,
    .name = "aarch64",
    .triplet = "aarch64-linux-gnu",
    .register_names = register_names,
    .register_count = COUNT_OF(register_names),
    .pc = PC,
    .stack_pointer = SP,
    .link_register = X30,
    .thread_pointer = NO_REGISTER,
    .from_dwarf = from_dwarf,
    /* Pointer authentication signs a return address in its top bits. */
    .code_address_mask = UINT64_MAX >> 16,
    .find_vector = find_vector,
    .numbering = NUMBERING_GENERIC,
    .find_system_call = find_system_call,
    .guess_caller = guess_caller,
    .signal_return_code = {0xd2801168, SVC_INSTRUCTION}, /* mov x8, 139 */
    .signal_registers = signal_registers,
    .thread_offset_relocation = R_AARCH64_TLS_TPREL,
    .executable_tls_offset = executable_tls_offset,
    .thread_attributes_size = 64,
};
