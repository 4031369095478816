#include "parsers/core/process.h"

enum {
    PC = 0, /* in the slot of x0, which is always zero */
    RA = 1,
    SP = 2,
    TP = 4,
    A0 = 10,
    A7 = 17,
    ECALL_INSTRUCTION = 0x73,
    SIGNAL_REGISTERS_OFFSET = 304,
};

static const char *const register_names[] = {
    "pc", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
    "a1", "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
    "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
};

static int from_dwarf(unsigned number)
{
    return number > 0 && number < COUNT_OF(register_names) ? (int)number : NO_REGISTER;
}

static struct cursor find_vector(UNUSED const struct process *process,
                                 const struct vector_notes *notes, unsigned number,
                                 UNUSED unsigned part)
{
    return cursor_at(notes->floats, (uint64_t)8 * number, false);
}

static struct system_call find_system_call(const struct process *process,
                                           const struct registers *registers)
{
    const uint64_t *x = registers->values;
    enum call_phase phase = phase_by_instruction(process, x[PC], ECALL_INSTRUCTION, x[A0]);
    return (struct system_call){phase, x[A7], {x[A0], x[A0 + 1], x[A0 + 2], x[A0 + 3]}};
}

/* The registers follow the signal's details and the start of its context. */
static uint64_t signal_registers(UNUSED const struct process *process, uint64_t stack_pointer)
{
    return stack_pointer + SIGNAL_REGISTERS_OFFSET;
}

static uint64_t executable_tls_offset(UNUSED const struct elf_segment *tls)
{
    return 0;
}

const struct architecture arch_riscv64 = {
    .machine = EM_RISCV,
    .name = "riscv64",
    .triplet = "riscv64-linux-gnu",
    .register_names = register_names,
    .register_count = COUNT_OF(register_names),
    .pc = PC,
    .stack_pointer = SP,
    .link_register = RA,
    .thread_pointer = TP,
    .from_dwarf = from_dwarf,
    .code_address_mask = UINT64_MAX,
    .find_vector = find_vector,
    .numbering = NUMBERING_GENERIC,
    .find_system_call = find_system_call,
    .guess_caller = riscv_guess_caller,
    .signal_return_code = {0x08b00893, ECALL_INSTRUCTION}, /* li a7, 139 */
    .signal_registers = signal_registers,
    .thread_offset_relocation = R_RISCV_TLS_TPREL64,
    .executable_tls_offset = executable_tls_offset,
    .thread_attributes_size = 56,
};
