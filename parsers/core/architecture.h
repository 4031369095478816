/* All that differs between processors. Each has one file, arch_NAME.c. */
#pragma once

#include "parsers/elf/headers.h"

struct process;

enum {
    MAX_REGISTERS = 41,
    NO_REGISTER = -1,
    CALL_ARGUMENTS = 4,
};

/* In the order of the kernel's thread note. */
struct registers {
    uint64_t values[MAX_REGISTERS];
    uint64_t known; /* a bit for each */
};

static inline bool register_is_known(const struct registers *registers, int index)
{
    return index != NO_REGISTER && (registers->known >> index & 1) != 0;
}

static inline void register_set(struct registers *registers, int index, uint64_t value)
{
    registers->values[index] = value;
    registers->known |= (uint64_t)1 << index;
}

/* A thread's notes of floating-point and vector registers. Each is empty if it is absent. */
struct vector_notes {
    struct slice floats;   /* NT_FPREGSET */
    struct slice extended; /* NT_X86_XSTATE, or NT_PPC_VSX */
    struct slice altivec;  /* NT_PPC_VMX */
};

enum call_numbering {
    NUMBERING_X86_64,
    NUMBERING_GENERIC,
    NUMBERING_PPC64,
    NUMBERING_COUNT,
};

enum call_phase {
    CALL_NONE,
    CALL_ASLEEP,
    CALL_RETURNED,
    CALL_ENTERED, /* it is just past the call instruction, and may or may not have returned */
    CALL_UNSEEN,  /* its code is missing, so the registers may name an earlier call */
};

struct system_call {
    enum call_phase phase;
    uint64_t number;
    uint64_t arguments[CALL_ARGUMENTS];
};

/* A frame that has no unwind table. */
struct bare_frame {
    struct registers registers;
    bool was_interrupted;    /* it is at any instruction, and not at a call */
    uint64_t function_start; /* 0 if unknown */
};

struct architecture {
    unsigned machine;
    const char *name;
    const char *triplet; /* Debian's cross libraries are under /usr/TRIPLET */
    bool is_big_endian;

    const char *const *register_names; /* NULL for a slot that is of no interest */
    int register_count;
    int pc;
    int stack_pointer;
    int link_register;  /* NO_REGISTER where a call pushes its return address */
    int thread_pointer; /* NO_REGISTER where it is in a note of its own */
    int (*from_dwarf)(unsigned number);
    uint64_t code_address_mask;

    /* A vector's 64-bit part, counting from the lowest. It fails if the notes lack that. */
    struct cursor (*find_vector)(const struct process *process, const struct vector_notes *notes,
                                 unsigned number, unsigned part);
    /* A register of those notes that is no vector. May be NULL. */
    bool (*read_control)(const struct process *process, const struct vector_notes *notes,
                         const char *name, uint64_t *value);

    enum call_numbering numbering;
    struct system_call (*find_system_call)(const struct process *process,
                                           const struct registers *registers);

    /* Changes the frame's registers into its caller's. False if no guess holds up. */
    bool (*guess_caller)(const struct process *process, struct bare_frame *frame);

    /*
     * The code that a signal handler returns to, where it may have no unwind table, and the address
     * at which the kernel saved the registers, in their usual order. NULL if it always has one.
     */
    uint32_t signal_return_code[2];
    uint64_t (*signal_registers)(const struct process *process, uint64_t stack_pointer);

    /*
     * The address of the page fault that interrupted `registers`, if that is what the kernel saved
     * at `context` for a signal handler. May be NULL.
     */
    bool (*saved_fault)(const struct process *process, uint64_t context,
                        const struct registers *registers, uint64_t *address);

    /* The relocation that gives a variable's offset from the thread pointer. */
    uint32_t thread_offset_relocation;
    /* That offset for the start of the executable's own thread-local block. */
    uint64_t (*executable_tls_offset)(const struct elf_segment *tls);
    bool has_tls_below;              /* thread-local blocks lie below the thread pointer */
    uint64_t thread_attributes_size; /* of pthread_attr_t */

    /*
     * Whether the code at `return_address` is reached only if a call through this import slot has
     * failed. May be NULL.
     */
    bool (*follows_failed_call)(const struct process *process, uint64_t slot,
                                uint64_t return_address);
};

extern const struct architecture arch_x86_64;
extern const struct architecture arch_aarch64;
extern const struct architecture arch_ppc64;
extern const struct architecture arch_ppc64le;
extern const struct architecture arch_riscv64;

/* system_calls.c: whether a call's result is the kernel's mark for "interrupted while asleep". */
bool is_interruption(int64_t result);

/* For processors whose kernel steps back onto the call instruction, to restart a call. */
enum call_phase phase_by_instruction(const struct process *process, uint64_t pc,
                                     uint32_t instruction, uint64_t first_argument);

/* unwind.c: steps through a record of a saved frame pointer followed by a return address. */
bool follow_frame_record(const struct process *process, struct registers *registers,
                         int frame_pointer);

/* riscv_prologue.c */
bool riscv_guess_caller(const struct process *process, struct bare_frame *frame);

/* x86_vectors.c */
struct cursor x86_find_vector(const struct process *process, const struct vector_notes *notes,
                              unsigned number, unsigned part);
bool x86_read_control(const struct process *process, const struct vector_notes *notes,
                      const char *name, uint64_t *value);

/* x86_branches.c */
bool x86_follows_failed_call(const struct process *process, uint64_t slot, uint64_t return_address);
