#include "parsers/core/process.h"

enum {
    R1 = 1,
    R13 = 13,
    NIP = 32,
    ORIG_R3 = 34,
    LINK = 36,
    CCR = 38,
    TRAP = 40,

    FLOAT_COUNT = 32,
    DWARF_LINK = 65,
    DWARF_SIGNAL_PC = 67,
    SC_INSTRUCTION = 0x44000002,
    SCV_INSTRUCTION = 0x44000001,
    SC_TRAP = 0xc00,
    SCV_TRAP = 0x3000,
    TRAP_MASK = 0xffe0,
    /* The bit of the condition register that marks r3 as an error number after sc. */
    SUMMARY_OVERFLOW = 0x10000000,
    SAVED_LINK_OFFSET = 16,
    LOAD_SIGRETURN_NUMBER = 0x380000ac, /* li r0, 172 */
    MAX_SIGNAL_REGISTERS_OFFSET = 512,
    THREAD_POINTER_BIAS = 0x7000,
};

static const char *const register_names[] = {
    "r0",  "r1",      "r2",  "r3",  "r4",  "r5",  "r6",  "r7",   "r8",  "r9",  "r10",
    "r11", "r12",     "r13", "r14", "r15", "r16", "r17", "r18",  "r19", "r20", "r21",
    "r22", "r23",     "r24", "r25", "r26", "r27", "r28", "r29",  "r30", "r31", "nip",
    "msr", "orig_r3", "ctr", "lr",  "xer", "ccr", NULL,  "trap",
};

static int from_dwarf(unsigned number)
{
    if (number == DWARF_LINK)
        return LINK;
    if (number == DWARF_SIGNAL_PC)
        return NIP;
    return number < NIP ? (int)number : NO_REGISTER;
}

/* Of the 64 VSX registers, the first 32 extend the floating-point ones and the rest are AltiVec's.
 */
static struct cursor find_vector(const struct process *process, const struct vector_notes *notes,
                                 unsigned number, unsigned part)
{
    bool is_big_endian = process->headers.is_big_endian;
    if (number < FLOAT_COUNT)
        return cursor_at(part ? notes->floats : notes->extended, (uint64_t)8 * number,
                         is_big_endian);
    return cursor_at(notes->altivec, 16 * (number - FLOAT_COUNT) + 8 * (part ^ is_big_endian),
                     is_big_endian);
}

static struct system_call find_system_call(const struct process *process,
                                           const struct registers *registers)
{
    const uint64_t *r = registers->values;
    struct system_call call = {CALL_NONE, r[0], {r[3], r[4], r[5], r[6]}};
    uint64_t trap = r[TRAP] & TRAP_MASK;

    /* sc gives an error as a positive number and a flag, and scv as a negative number. */
    uint64_t sc_result = r[CCR] & SUMMARY_OVERFLOW ? -r[3] : r[3];
    if (trap == SC_TRAP || trap == SCV_TRAP) {
        call.phase = is_interruption((int64_t)(trap == SC_TRAP ? sc_result : r[3])) ? CALL_ASLEEP
                                                                                    : CALL_RETURNED;
        call.arguments[0] = r[ORIG_R3];
    } else if (trap == 0) { /* qemu records none */
        call.phase = phase_by_instruction(process, r[NIP], SC_INSTRUCTION, sc_result);
        if (call.phase == CALL_NONE)
            call.phase = phase_by_instruction(process, r[NIP], SCV_INSTRUCTION, r[3]);
    }
    return call;
}

/* Each frame starts with a pointer to its caller's, where the return address is saved. */
static bool guess_caller(const struct process *process, struct bare_frame *frame)
{
    struct registers *registers = &frame->registers;
    uint64_t caller, return_address;
    if (!memory_read(process, registers->values[R1], 8, &caller) ||
        !memory_read(process, caller + SAVED_LINK_OFFSET, 8, &return_address))
        return false;

    registers->known = 0;
    register_set(registers, R1, caller);
    register_set(registers, NIP, return_address);
    return true;
}

/* The kernel and qemu put them at different distances, but both just after a pointer to them. */
static uint64_t signal_registers(const struct process *process, uint64_t stack_pointer)
{
    for (uint64_t offset = 8; offset < MAX_SIGNAL_REGISTERS_OFFSET; offset += 8) {
        uint64_t pointer, pc;
        if (memory_read(process, stack_pointer + offset, 8, &pointer) &&
            pointer == stack_pointer + offset + 8 &&
            memory_read(process, pointer + sizeof(pc) * NIP, 8, &pc) && memory_is_code(process, pc))
            return pointer;
    }
    return 0;
}

static uint64_t executable_tls_offset(UNUSED const struct elf_segment *tls)
{
    return (uint64_t)-THREAD_POINTER_BIAS;
}

#define EITHER_BYTE_ORDER                                                                          \
    .machine = EM_PPC64, .register_names = register_names,                                         \
    .register_count = COUNT_OF(register_names), .pc = NIP, .stack_pointer = R1,                    \
    .link_register = LINK, .thread_pointer = R13, .from_dwarf = from_dwarf,                        \
    .code_address_mask = UINT64_MAX, .numbering = NUMBERING_PPC64, .find_vector = find_vector,     \
    .find_system_call = find_system_call, .guess_caller = guess_caller,                            \
    .thread_offset_relocation = R_PPC64_TPREL64, .executable_tls_offset = executable_tls_offset,   \
    .thread_attributes_size = 56, .signal_return_code = {LOAD_SIGRETURN_NUMBER, SC_INSTRUCTION},   \
    .signal_registers = signal_registers

const struct architecture arch_ppc64 = {
    .name = "ppc64",
    .triplet = "powerpc64-linux-gnu",
    .is_big_endian = true,
    EITHER_BYTE_ORDER,
};

const struct architecture arch_ppc64le = {
    .name = "ppc64le",
    .triplet = "powerpc64le-linux-gnu",
    EITHER_BYTE_ORDER,
};
