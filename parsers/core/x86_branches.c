/*
 * A call that failed has returned before the abort, and is on no stack. Only a branch on its result
 * links the two, so we follow both sides of that branch to see which leads to the aborting frame.
 */
#include <Zydis/Zydis.h>

#include "parsers/core/process.h"

enum {
    MAX_STEPS_TO_BRANCH = 8,
    MAX_STEPS = 4000,

    CALL_RELATIVE = 0xe8,
    CALL_INDIRECT = 0xff,
    RIP_RELATIVE_CALL = 0x15,
};

struct instruction {
    ZydisDecodedInstruction info;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint64_t next;
    uint64_t target; /* of a direct branch, or the slot of an indirect one; else 0 */
};

static bool decode(const struct process *process, uint64_t address, struct instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct slice code = memory_at(process, address);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code.data, code.size, &instruction->info,
                                             instruction->operands)))
        return false;

    instruction->next = address + instruction->info.length;
    if (!ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction->info, instruction->operands, address,
                                               &instruction->target)))
        instruction->target = 0;
    return true;
}

static bool is_direct(const struct instruction *branch)
{
    return branch->operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

/* Directly, or by way of a stub in the procedure linkage table. */
static bool calls_through(const struct process *process, const struct instruction *call,
                          uint64_t slot)
{
    if (call->info.mnemonic != ZYDIS_MNEMONIC_CALL || !is_direct(call))
        return call->info.mnemonic == ZYDIS_MNEMONIC_CALL && call->target == slot;

    struct instruction stub;
    if (!decode(process, call->target, &stub) ||
        (stub.info.mnemonic == ZYDIS_MNEMONIC_ENDBR64 && !decode(process, stub.next, &stub)))
        return false;
    return stub.info.mnemonic == ZYDIS_MNEMONIC_JMP && stub.target == slot;
}

static bool is_result(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value == ZYDIS_REGISTER_EAX;
}

/* Whether a branch is taken after comparing -1, the failing result, with `other`. */
static struct integer is_taken_on_failure(ZydisMnemonic branch, int32_t other)
{
    switch (branch) {
    case ZYDIS_MNEMONIC_JZ:
        return known_integer(other == -1);
    case ZYDIS_MNEMONIC_JNZ:
        return known_integer(other != -1);
    case ZYDIS_MNEMONIC_JS:
    case ZYDIS_MNEMONIC_JL:
        return known_integer(other > -1);
    case ZYDIS_MNEMONIC_JNS:
    case ZYDIS_MNEMONIC_JNL:
        return known_integer(other <= -1);
    default:
        return (struct integer){0};
    }
}

/* Reads "compare the result, then branch", as compilers write it at any level. */
static bool find_sides(const struct process *process, uint64_t at, uint64_t *failure,
                       uint64_t *success)
{
    struct integer compared_with = {0};
    struct instruction step;
    for (int count = 0; count < MAX_STEPS_TO_BRANCH && decode(process, at, &step);
         count++, at = step.next) {
        const ZydisDecodedOperand *operands = step.operands;
        ZydisMnemonic mnemonic = step.info.mnemonic;
        if (step.info.meta.category == ZYDIS_CATEGORY_COND_BR) {
            struct integer taken = is_taken_on_failure(mnemonic, (int32_t)compared_with.value);
            *failure = taken.value ? step.target : step.next;
            *success = taken.value ? step.next : step.target;
            return compared_with.known && taken.known;
        }

        if (mnemonic == ZYDIS_MNEMONIC_TEST && is_result(&operands[0]) && is_result(&operands[1]))
            compared_with = known_integer(0);
        else if (mnemonic == ZYDIS_MNEMONIC_CMP && is_result(&operands[0]) &&
                 operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            compared_with = known_integer(operands[1].imm.value.s);
        else if ((mnemonic != ZYDIS_MNEMONIC_MOV && mnemonic != ZYDIS_MNEMONIC_LEA) ||
                 is_result(&operands[0]))
            return false;
    }
    return false;
}

struct walk {
    const struct process *process;
    const struct module *module;
    struct arena arena;
    struct map seen;
    VECTOR(uint64_t) pending;
};

static void walk_release(struct walk *walk)
{
    arena_release(&walk->arena);
}

/* A call that does not return is often last in its function, and then the next function follows. */
static bool starts_function(const struct module *module, uint64_t address)
{
    uint64_t start;
    return elf_file_function_start(module->file, address - module->bias, &start) &&
           start == address - module->bias;
}

static void add_successors(struct walk *walk, const struct instruction *step)
{
    ZydisInstructionCategory category = step->info.meta.category;
    bool is_jump = category == ZYDIS_CATEGORY_UNCOND_BR;
    if ((is_jump || category == ZYDIS_CATEGORY_COND_BR) && is_direct(step))
        VECTOR_ADD(&walk->arena, walk->pending, step->target);
    if (!is_jump && category != ZYDIS_CATEGORY_RET && !starts_function(walk->module, step->next))
        VECTOR_ADD(&walk->arena, walk->pending, step->next);
}

/* Whether a path from `start` gets to `goal` without passing `barrier`. Unknown if too far. */
static struct integer reaches(const struct process *process, uint64_t start, uint64_t barrier,
                              uint64_t goal)
{
    CLEANUP(walk_release) struct walk walk = {process, memory_module_at(process, barrier)};
    VECTOR_ADD(&walk.arena, walk.pending, start);
    while (walk.pending.count > 0) {
        uint64_t at = walk.pending.items[--walk.pending.count];
        struct instruction step;
        if (at == barrier || map_get(&walk.seen, at))
            continue;
        if (walk.seen.count == MAX_STEPS || !decode(process, at, &step))
            return (struct integer){0};
        if (step.next == goal)
            return known_integer(true);
        map_put(&walk.seen, &walk.arena, at, &walk);
        add_successors(&walk, &step);
    }
    return known_integer(false);
}

static bool only_failure_reaches(const struct process *process, uint64_t call_address,
                                 uint64_t slot, uint64_t goal)
{
    struct instruction call;
    uint64_t failure, success;
    if (!decode(process, call_address, &call) || !calls_through(process, &call, slot) ||
        !find_sides(process, call.next, &failure, &success))
        return false;
    struct integer by_success = reaches(process, success, call_address, goal);
    return by_success.known && !by_success.value &&
           reaches(process, failure, call_address, goal).value;
}

bool x86_follows_failed_call(const struct process *process, uint64_t slot, uint64_t return_address)
{
    /* The compiler may have moved the failing side far from the call, so all code is searched. */
    const struct module *module = memory_module_at(process, return_address - 1);
    VECTOR_FOR_EACH (segment, module->file->headers.segments) {
        if (segment->type != PT_LOAD || !(segment->flags & PF_X))
            continue;
        struct slice code = elf_segment_bytes(module->file->bytes, segment);
        for (size_t i = 0; i + 1 < code.size; i++) {
            uint8_t opcode = (uint8_t)code.data[i];
            bool may_call = opcode == CALL_RELATIVE ||
                            (opcode == CALL_INDIRECT && code.data[i + 1] == RIP_RELATIVE_CALL);
            if (may_call && only_failure_reaches(process, module->bias + segment->address + i, slot,
                                                 return_address))
                return true;
        }
    }
    return false;
}
