#include "parsers/core/process.h"

enum {
    RBP = 4,
    R10 = 7,
    RAX = 10,
    RDX = 12,
    RSI = 13,
    RDI = 14,
    ORIG_RAX = 15,
    RIP = 16,
    RSP = 19,
    FS_BASE = 21,
    SYSCALL_INSTRUCTION = 0x050f,
    CALL_OPCODE = 0xe8,
    CALL_SIZE = 5,
    CONTEXT_RSP = 160, /* in a ucontext_t */
    RESUME_FLAG = 1 << 16,
    PAGE_FAULT = 14,
};

static const char *const register_names[] = {
    "r15", "r14", "r13", "r12", "rbp",      "rbx", "r11", "r10",    "r9",  "r8", "rax",
    "rcx", "rdx", "rsi", "rdi", "orig_rax", "rip", NULL,  "eflags", "rsp", NULL, "fs_base",
};

static int from_dwarf(unsigned number)
{
    static const int slots[] = {RAX, RDX, 11, 5, RSI, RDI, RBP, RSP, 9, 8, R10, 6, 3, 2, 1, 0, RIP};
    return number < COUNT_OF(slots) ? slots[number] : NO_REGISTER;
}

static struct system_call find_system_call(const struct process *process,
                                           const struct registers *registers)
{
    const uint64_t *values = registers->values;
    struct system_call call = {
        CALL_NONE, values[ORIG_RAX], {values[RDI], values[RSI], values[RDX], values[R10]}};

    uint64_t instruction;
    if (process->writer != WRITER_EMULATOR) {
        if ((int64_t)values[ORIG_RAX] >= 0)
            call.phase = is_interruption((int64_t)values[RAX]) ? CALL_ASLEEP : CALL_RETURNED;
    } else if (memory_read(process, values[RIP] - 2, 2, &instruction) &&
               instruction == SYSCALL_INSTRUCTION) {
        /* qemu has no orig_rax, and rax is the call's number only until it returns. */
        call.phase = (int64_t)values[RAX] > 1 ? CALL_ENTERED : CALL_RETURNED;
    }
    return call;
}

static bool follows_direct_call(const struct process *process, uint64_t address)
{
    uint64_t opcode;
    return memory_is_code(process, address) &&
           memory_read(process, address - CALL_SIZE, 1, &opcode) && opcode == CALL_OPCODE;
}

static bool guess_caller(const struct process *process, struct bare_frame *frame)
{
    /* A leaf, such as glibc's clone(), has its return address on top of the stack. */
    struct registers *registers = &frame->registers;
    uint64_t top;
    if (frame->was_interrupted && memory_read(process, registers->values[RSP], 8, &top) &&
        follows_direct_call(process, top)) {
        registers->values[RIP] = top;
        registers->values[RSP] += 8;
        return true;
    }
    return follow_frame_record(process, registers, RBP);
}

/* The trap number may be left from an earlier signal, but only a fault sets the resume flag. */
static bool saved_fault(const struct process *process, uint64_t context,
                        const struct registers *registers, uint64_t *address)
{
    struct cursor saved = memory_cursor(process, context + CONTEXT_RSP);
    bool is_this_one = cursor_number(&saved, 8) == registers->values[RSP] &&
                       cursor_number(&saved, 8) == registers->values[RIP];
    uint64_t flags = cursor_number(&saved, 8);
    cursor_bytes(&saved, 16); /* segments, and the error code */
    uint64_t trap = cursor_number(&saved, 8);
    cursor_bytes(&saved, 8); /* the signal mask */
    *address = cursor_number(&saved, 8);
    return is_this_one && (flags & RESUME_FLAG) && trap == PAGE_FAULT && !saved.has_failed;
}

/* The block lies just below the thread pointer. */
static uint64_t executable_tls_offset(const struct elf_segment *tls)
{
    return -tls->memory_size & -tls->alignment;
}

const struct architecture arch_x86_64 = {
    .machine = EM_X86_64,
    .name = "x86-64",
    .triplet = "x86_64-linux-gnu",
    .register_names = register_names,
    .register_count = COUNT_OF(register_names),
    .pc = RIP,
    .stack_pointer = RSP,
    .link_register = NO_REGISTER,
    .thread_pointer = FS_BASE,
    .from_dwarf = from_dwarf,
    .code_address_mask = UINT64_MAX,
    .find_vector = x86_find_vector,
    .read_control = x86_read_control,
    .numbering = NUMBERING_X86_64,
    .find_system_call = find_system_call,
    .guess_caller = guess_caller,
    .saved_fault = saved_fault,
    .thread_offset_relocation = R_X86_64_TPOFF64,
    .executable_tls_offset = executable_tls_offset,
    .has_tls_below = true,
    .thread_attributes_size = 56,
    .follows_failed_call = x86_follows_failed_call,
};
