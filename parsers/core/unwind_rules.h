/* One step of unwinding by the rules that libdw has read from a module's unwind tables. */
#pragma once

#include "parsers/core/process.h"

struct expression {
    const Dwarf_Op *steps;
    size_t count;
};

struct register_rule {
    int index;
    struct expression location;
};

/* All that is needed to step out of one address, worked out once for the many frames there. */
struct unwind_rules {
    struct expression frame_address;
    VECTOR(struct register_rule) changed_registers;
    int return_register; /* NO_REGISTER in the outermost frame */
    bool is_signal;
};

/* NULL if the module has no rules for the address. */
struct unwind_rules *unwind_rules_at(struct process *process, struct module *module,
                                     uint64_t address);

/* Changes a frame's registers into its caller's. False if it has none, or they cannot be read. */
bool unwind_rules_apply(const struct process *process, const struct unwind_rules *rules,
                        struct registers *registers);
