/* All that the prover knows of a processor. Each is lowered in a file or folder of its own. */
#pragma once

#include "analyzers/loops/ir.h"
#include "base/buffer.h"
#include "schema/image.h"

/* Fills the slots from a thread's registers. Those that are not filled stay unknown. */
struct register_loader {
    const struct image *image;
    size_t thread;
    struct contents *slots;
};

struct processor {
    const char *name;
    unsigned stack_pointer; /* its slot */
    unsigned linkage_size;  /* bytes above the stack pointer where a callee saves its way back */
    unsigned code_alignment;

    /* For going back onto a system call that the dump has interrupted. */
    unsigned system_call_size;
    unsigned call_number;
    unsigned first_argument;

    void (*load_registers)(const struct register_loader *loader);
    void (*name_slot)(struct buffer *out, unsigned slot);

    /* Sets `ir->next`, and describes the instruction in `text` unless that is NULL. */
    void (*lower)(struct ir *ir, struct slice code, struct buffer *text);

    /* NULL for x86-64. */
    const struct instruction_set *instruction_set;
};

extern const struct processor processor_x86_64;
extern const struct processor processor_aarch64;
extern const struct processor processor_ppc64;
extern const struct processor processor_riscv64;

/* NULL if there is none for the image's architecture. */
const struct processor *processor_for(const struct image *image);

bool loader_read(const struct register_loader *loader, const char *name, uint64_t *value);
void loader_put(const struct register_loader *loader, unsigned slot, uint64_t value);
/* The register that has the slot's name. */
void loader_copy(const struct register_loader *loader, const struct processor *processor,
                 unsigned slot);
void loader_copy_vector(const struct register_loader *loader, unsigned first_slot, unsigned number,
                        unsigned part_count);
