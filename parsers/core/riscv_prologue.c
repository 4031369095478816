/*
 * C on riscv64 has neither unwind tables nor frame pointers by default. So we follow a function's
 * code from its start to the frame's address, noting how sp moves and where ra is saved. Where the
 * start is unknown, each earlier "addi sp, sp, -N" is tried as one.
 */
#include "parsers/core/process.h"

enum {
    PC = 0,
    RA = 1,
    SP = 2,
    S0 = 8,
    MAX_FUNCTION_SIZE = 32 * 1024,
    MAX_TRIED_STARTS = 8,
};

enum operation {
    OTHER,
    ADD_TO_SP,     /* addi sp, sp, amount */
    SET_FRAME,     /* addi s0, sp, amount */
    SAVE_ON_STACK, /* sd source, amount(sp) */
    CALL,          /* `amount` is the distance, or 0 if the target is in a register */
    BRANCH,        /* by `amount`, or not */
    JUMP,          /* by `amount` */
    JUMP_INDIRECT, /* to `source` */
};

struct instruction {
    enum operation operation;
    uint64_t size; /* 0 if it is unreadable */
    int64_t amount;
    int source;
};

/* Bits `high` to `low` of a word, moved to start at bit `to`. */
static uint64_t bits(uint64_t word, unsigned high, unsigned low, unsigned to)
{
    return (word >> low & ((UINT64_C(2) << (high - low)) - 1)) << to;
}

static struct instruction decode_compressed(uint64_t w)
{
    struct instruction found = {OTHER, 2};
    if ((w & 0xef83) == 0x0101) { /* c.addi sp */
        found = (struct instruction){ADD_TO_SP, 2,
                                     sign_extend(bits(w, 12, 12, 5) | bits(w, 6, 2, 0), 6)};
    } else if ((w & 0xef83) == 0x6101) { /* c.addi16sp */
        uint64_t amount = bits(w, 12, 12, 9) | bits(w, 6, 6, 4) | bits(w, 5, 5, 6) |
                          bits(w, 4, 3, 7) | bits(w, 2, 2, 5);
        found = (struct instruction){ADD_TO_SP, 2, sign_extend(amount, 10)};
    } else if ((w & 0xe01f) == 0 && w != 0) { /* c.addi4spn s0 */
        uint64_t amount =
            bits(w, 12, 11, 4) | bits(w, 10, 7, 6) | bits(w, 6, 6, 2) | bits(w, 5, 5, 3);
        found = (struct instruction){SET_FRAME, 2, (int64_t)amount};
    } else if ((w & 0xe003) == 0xe002) { /* c.sdsp */
        uint64_t offset = bits(w, 12, 10, 3) | bits(w, 9, 7, 6);
        found = (struct instruction){SAVE_ON_STACK, 2, (int64_t)offset, (int)bits(w, 6, 2, 0)};
    } else if ((w & 0xf07f) == 0x9002 && bits(w, 11, 7, 0) != 0) { /* c.jalr */
        found.operation = CALL;
    } else if ((w & 0xf07f) == 0x8002) { /* c.jr */
        found = (struct instruction){JUMP_INDIRECT, 2, 0, (int)bits(w, 11, 7, 0)};
    } else if ((w & 0xe003) == 0xa001) { /* c.j */
        uint64_t distance = bits(w, 12, 12, 11) | bits(w, 11, 11, 4) | bits(w, 10, 9, 8) |
                            bits(w, 8, 8, 10) | bits(w, 7, 7, 6) | bits(w, 6, 6, 7) |
                            bits(w, 5, 3, 1) | bits(w, 2, 2, 5);
        found = (struct instruction){JUMP, 2, sign_extend(distance, 12)};
    } else if ((w & 0xc003) == 0xc001) { /* c.beqz, c.bnez */
        uint64_t distance = bits(w, 12, 12, 8) | bits(w, 11, 10, 3) | bits(w, 6, 5, 6) |
                            bits(w, 4, 3, 1) | bits(w, 2, 2, 5);
        found = (struct instruction){BRANCH, 2, sign_extend(distance, 9)};
    }
    return found;
}

static struct instruction decode_full(uint64_t w)
{
    struct instruction found = {OTHER, 4, sign_extend(bits(w, 31, 20, 0), 12)};
    bool links = bits(w, 11, 7, 0) == RA;
    if ((w & 0xfffff) == 0x10113) { /* addi sp, sp */
        found.operation = ADD_TO_SP;
    } else if ((w & 0xfffff) == 0x10413) { /* addi s0, sp */
        found.operation = SET_FRAME;
    } else if ((w & 0xff07f) == 0x13023) { /* sd at sp */
        int64_t offset = sign_extend(bits(w, 31, 25, 5) | bits(w, 11, 7, 0), 12);
        found = (struct instruction){SAVE_ON_STACK, 4, offset, (int)bits(w, 24, 20, 0)};
    } else if ((w & 0x7f) == 0x6f) { /* jal */
        uint64_t distance =
            bits(w, 31, 31, 20) | bits(w, 30, 21, 1) | bits(w, 20, 20, 11) | bits(w, 19, 12, 12);
        found = (struct instruction){links ? CALL : JUMP, 4, sign_extend(distance, 21)};
    } else if ((w & 0x707f) == 0x67) { /* jalr */
        found = (struct instruction){links ? CALL : JUMP_INDIRECT, 4, 0, (int)bits(w, 19, 15, 0)};
    } else if ((w & 0x7f) == 0x63) { /* beq and its kin */
        uint64_t distance =
            bits(w, 31, 31, 12) | bits(w, 30, 25, 5) | bits(w, 11, 8, 1) | bits(w, 7, 7, 11);
        found = (struct instruction){BRANCH, 4, sign_extend(distance, 13)};
    }
    return found;
}

static struct instruction decode(const struct process *process, uint64_t address)
{
    uint64_t word;
    if (!memory_read(process, address, 2, &word))
        return (struct instruction){0};
    if ((word & 3) != 3)
        return decode_compressed(word);
    return memory_read(process, address, 4, &word) ? decode_full(word) : (struct instruction){0};
}

/* Of the call that returns to this address. 0 if there is none. */
static uint64_t call_size(const struct process *process, uint64_t address)
{
    for (uint64_t size = 4; size > 0 && memory_is_code(process, address - 1); size -= 2) {
        struct instruction call = decode(process, address - size);
        if (call.operation == CALL && call.size == size)
            return size;
    }
    return 0;
}

/* A frame at one instruction. Offsets are from the caller's stack pointer, or 0 if not saved. */
struct frame_shape {
    uint64_t address;
    int64_t sp_offset;
    int64_t ra_offset;
    int64_t s0_offset;
    bool has_frame_pointer;
};

static void apply(struct frame_shape *shape, struct instruction step)
{
    int64_t offset = shape->sp_offset + step.amount;
    if (step.operation == ADD_TO_SP && offset >= 0)
        *shape = (struct frame_shape){shape->address};
    else if (step.operation == ADD_TO_SP)
        shape->sp_offset = offset;
    else if (step.operation == SET_FRAME)
        shape->has_frame_pointer = offset == 0;
    else if (step.operation == SAVE_ON_STACK && step.source == RA && !shape->ra_offset)
        shape->ra_offset = offset;
    else if (step.operation == SAVE_ON_STACK && step.source == S0 && !shape->s0_offset)
        shape->s0_offset = offset;
}

struct search {
    const struct process *process;
    struct arena arena;
    struct map seen;
    VECTOR(struct frame_shape) pending;
    /* Some calls never return, and other code follows them. So these paths are tried last. */
    VECTOR(struct frame_shape) after_calls;
    size_t calls_tried;
    struct frame_shape at_switch; /* the last jump through a table */
};

static void search_release(struct search *search)
{
    arena_release(&search->arena);
}

static void add_successors(struct search *search, struct frame_shape shape)
{
    struct instruction step = decode(search->process, shape.address);
    apply(&shape, step);
    struct frame_shape target = shape;
    target.address += (uint64_t)step.amount;
    shape.address += step.size;

    if (step.operation == BRANCH || step.operation == JUMP)
        VECTOR_ADD(&search->arena, search->pending, target);
    if (step.operation == JUMP_INDIRECT && step.source != RA && shape.sp_offset < 0)
        search->at_switch = shape;
    if (step.operation == CALL)
        VECTOR_ADD(&search->arena, search->after_calls, shape);
    else if (step.operation != JUMP && step.operation != JUMP_INDIRECT)
        VECTOR_ADD(&search->arena, search->pending, shape);
}

static bool find_shape(const struct process *process, uint64_t start, uint64_t pc,
                       struct frame_shape *shape)
{
    CLEANUP(search_release) struct search search = {process};
    VECTOR_ADD(&search.arena, search.pending, (struct frame_shape){start});
    while (search.pending.count > 0 || search.calls_tried < search.after_calls.count) {
        *shape = search.pending.count > 0 ? search.pending.items[--search.pending.count]
                                          : search.after_calls.items[search.calls_tried++];
        if (shape->address == pc)
            return true;
        if (shape->address - start < MAX_FUNCTION_SIZE && !map_get(&search.seen, shape->address)) {
            map_put(&search.seen, &search.arena, shape->address, &search);
            add_successors(&search, *shape);
        }
    }
    *shape = search.at_switch;
    return shape->address != 0;
}

static bool restore(const struct process *process, struct registers *registers, int index,
                    uint64_t top, int64_t offset)
{
    uint64_t value;
    if (offset == 0)
        return true;
    if (!memory_read(process, top + (uint64_t)offset, 8, &value))
        return false;
    register_set(registers, index, value);
    return true;
}

static bool undo_function(const struct process *process, uint64_t start, struct bare_frame *frame)
{
    struct registers caller = frame->registers;
    struct frame_shape shape;
    uint64_t pc = caller.values[PC];
    if (!frame->was_interrupted)
        pc -= call_size(process, pc);

    /* Only an interrupted function can still have its return address in the register. */
    if (!find_shape(process, start, pc, &shape) || (!shape.ra_offset && !frame->was_interrupted))
        return false;

    uint64_t top = shape.has_frame_pointer && register_is_known(&caller, S0)
                       ? caller.values[S0]
                       : caller.values[SP] - (uint64_t)shape.sp_offset;
    if (!restore(process, &caller, RA, top, shape.ra_offset) ||
        !restore(process, &caller, S0, top, shape.s0_offset) ||
        !call_size(process, caller.values[RA]))
        return false;

    register_set(&caller, SP, top);
    register_set(&caller, PC, caller.values[RA]);
    frame->registers = caller;
    return true;
}

/* An interrupted function that has no symbol may still be the target of the call before ra. */
static uint64_t start_from_link(const struct process *process, const struct registers *registers)
{
    uint64_t call_address = registers->values[RA] - 4;
    struct instruction call = decode(process, call_address);
    return call.operation == CALL && call.amount != 0 ? call_address + (uint64_t)call.amount : 0;
}

bool riscv_guess_caller(const struct process *process, struct bare_frame *frame)
{
    uint64_t start = frame->function_start;
    if (!start && frame->was_interrupted)
        start = start_from_link(process, &frame->registers);
    if (start && undo_function(process, start, frame))
        return true;

    uint64_t pc = frame->registers.values[PC];
    int tries = 0;
    for (uint64_t back = 2; back <= MAX_FUNCTION_SIZE && back <= pc - frame->function_start &&
                            tries < MAX_TRIED_STARTS;
         back += 2) {
        struct instruction step = decode(process, pc - back);
        if (step.operation != ADD_TO_SP || step.amount >= 0)
            continue;
        if (undo_function(process, pc - back, frame))
            return true;
        tries++;
    }
    return false;
}
