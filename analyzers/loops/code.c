#include "analyzers/loops/code.h"

#include "analyzers/loops/system_calls.h"

enum {
    WORK_TO_DECODE = 200,
    WORK_TO_KEEP_OPERATION = 8,
};

void code_release(struct code *code)
{
    arena_release(&code->arena);
}

static void keep_operations(struct code *code, struct instruction *instruction, struct ir *ir)
{
    if (!ir_finish(ir)) {
        instruction->obstacle = OBSTACLE_INSTRUCTION;
        return;
    }
    struct operation *copy = arena_allocate(&code->arena, ir->count + 1, sizeof(*copy));
    memcpy(copy, ir->operations, ir->count * sizeof(*copy));
    instruction->operations = copy;
    instruction->count = ir->count;
    code->work += WORK_TO_KEEP_OPERATION * (int64_t)ir->count;
}

static void decode(struct code *code, struct instruction *instruction)
{
    const struct image *image = code->image;
    uint64_t address = instruction->address;
    struct region region = image->region_at(image->context, address);
    struct slice bytes = image->bytes_at(image->context, address);
    instruction->is_changeable = region.is_writable || region.sharing == SHARING_SHARED;
    instruction->is_unverified = region.is_unverified;

    /* The core holds the vDSO's data frozen, so a wait for the clock would seem to repeat. */
    if (region.is_vdso) {
        instruction->obstacle = OBSTACLE_CLOCK;
    } else if (bytes.size == 0) {
        instruction->obstacle = OBSTACLE_ABSENT_CODE;
    } else if (!region.is_executable || address % code->processor->code_alignment != 0) {
        instruction->obstacle = OBSTACLE_BAD_ADDRESS;
    } else {
        struct ir ir;
        ir_start(&ir, address, image->is_big_endian);
        code->processor->lower(&ir, bytes, NULL);
        instruction->next = ir.next;
        keep_operations(code, instruction, &ir);
    }
}

struct instruction *code_at(struct code *code, uint64_t address)
{
    struct instruction *instruction = map_get(&code->instructions, address);
    if (instruction)
        return instruction;

    instruction = ARENA_NEW(&code->arena, struct instruction);
    instruction->address = instruction->next = address;
    decode(code, instruction);
    map_put(&code->instructions, &code->arena, address, instruction);
    code->work += WORK_TO_DECODE;
    return instruction;
}

const struct instruction *code_of_system_call(struct code *code, uint64_t number)
{
    struct instruction *call = map_get(&code->system_calls, number);
    if (call)
        return call;

    call = ARENA_NEW(&code->arena, struct instruction);
    call->system_call = code->image->name_system_call(code->image->context, number);
    struct ir ir;
    ir_start(&ir, 0, code->image->is_big_endian);
    call->obstacle = system_call_lower(&ir, call->system_call);
    keep_operations(code, call, &ir);
    map_put(&code->system_calls, &code->arena, number, call);
    return call;
}

void code_describe(const struct code *code, uint64_t address, struct buffer *out)
{
    struct ir ir;
    ir_start(&ir, address, code->image->is_big_endian);
    code->processor->lower(&ir, code->image->bytes_at(code->image->context, address), out);
}

const struct operation *instruction_find(const struct instruction *instruction, enum opcode code)
{
    for (size_t i = 0; i < instruction->count; i++) {
        if (instruction->operations[i].code == code)
            return &instruction->operations[i];
    }
    return NULL;
}
