#include "analyzers/loops/aarch64/aarch64.h"
#include "analyzers/loops/processor.h"
#include "base/cursor.h"

enum {
    INSTRUCTION_SIZE = 4,
    OVERFLOW_BIT = 28,
    CARRY_BIT,
    ZERO_BIT,
    NEGATIVE_BIT,
    ALWAYS = 15,
};

unsigned a64_width(const struct decoded *d)
{
    return field_width(d, 'z') && field(d, 'z') == 0 ? 32 : 64;
}

ir_value a64_get_or_stack(struct decoded *d, char name)
{
    return ir_get(d->ir, X0 + field(d, name));
}

void a64_set_or_stack(struct decoded *d, char name, unsigned bits, ir_value value)
{
    ir_set(d->ir, X0 + field(d, name), ir_low(d->ir, bits, value));
}

/* A row that stands for an alias may have no field for the zero register. */
static bool is_zero_register(const struct decoded *d, char name)
{
    return field_width(d, name) == 0 || field(d, name) == ZERO_OR_STACK;
}

ir_value a64_get(struct decoded *d, char name)
{
    return is_zero_register(d, name) ? ir_constant(0) : a64_get_or_stack(d, name);
}

void a64_set(struct decoded *d, char name, unsigned bits, ir_value value)
{
    if (!is_zero_register(d, name))
        a64_set_or_stack(d, name, bits, value);
}

struct vector a64_get_vector(struct decoded *d, unsigned number)
{
    return vector_get(d->ir, V0 + 2 * (number % 32), 2);
}

void a64_set_vector(struct decoded *d, unsigned number, struct vector vector)
{
    struct vector whole = {2,
                           {vector.parts[0], vector.count > 1 ? vector.parts[1] : ir_constant(0)}};
    vector_set(d->ir, V0 + 2 * (number % 32), &whole);
}

ir_value a64_extended(struct decoded *d)
{
    unsigned option = field(d, 'x');
    return ir_extend(d->ir, 8U << option % 4, option >= 4, a64_get(d, 'm'));
}

ir_value a64_condition(struct decoded *d)
{
    struct ir *ir = d->ir;
    ir_value is_zero = ir_get(ir, ZERO_FLAG);
    ir_value is_not_less = ir_flip(ir, ir_get(ir, LESS_FLAG));
    const ir_value conditions[] = {
        is_zero,
        ir_get(ir, CARRY_FLAG),
        ir_get(ir, NEGATIVE_FLAG),
        ir_get(ir, OVERFLOW_FLAG),
        ir_and(ir, ir_get(ir, CARRY_FLAG), ir_flip(ir, is_zero)),
        is_not_less,
        ir_and(ir, is_not_less, ir_flip(ir, is_zero)),
        ir_constant(1),
    };
    unsigned code = field(d, 'c');
    return code % 2 && code != ALWAYS ? ir_flip(ir, conditions[code / 2]) : conditions[code / 2];
}

static void add_register(struct buffer *out, unsigned number, unsigned bits, bool is_stack)
{
    if (number != ZERO_OR_STACK)
        buffer_add_format(out, "%c%u", bits == 64 ? 'x' : 'w', number);
    else if (is_stack)
        buffer_add(out, bits == 64 ? "sp" : "wsp");
    else
        buffer_add(out, bits == 64 ? "xzr" : "wzr");
}

static void add_operand(struct buffer *out, const struct decoded *d, char kind, char name)
{
    static const char *const conditions[] = {"eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc",
                                             "hi", "ls", "ge", "lt", "gt", "le", "al", "nv"};
    static const char *const arrangements[] = {"8b", "16b", "4h", "8h", "2s", "4s", "1d", "2d"};

    unsigned number = field(d, name);
    if (kind == 'C')
        buffer_add(out, conditions[number]);
    else if (kind == 'V')
        buffer_add_format(out, "v%u.%s", number, arrangements[joined_fields(d, "eq")]);
    else if (kind == 'M')
        a64_add_transfer_name(out, d);
    else if (kind == 'T')
        a64_add_transfer_register(out, d, name);
    else if (kind == 'R' || kind == 'S')
        add_register(out, number, a64_width(d), kind == 'S');
    else
        add_register(out, number, kind == 'W' ? 32 : 64, kind == 'P');
}

static const struct pattern *const tables[] = {aarch64_integer, aarch64_flow, aarch64_memory,
                                               aarch64_vectors, NULL};
static const struct instruction_set instruction_set = {tables, add_operand};

static void lower(struct ir *ir, struct slice code, struct buffer *text)
{
    struct cursor bytes = {code};
    uint32_t word = (uint32_t)cursor_number(&bytes, INSTRUCTION_SIZE);
    ir->next = ir->address + INSTRUCTION_SIZE;
    ir_refuse_if(ir, bytes.has_failed);
    pattern_lower(&instruction_set, ir, word, text);
}

static void name_slot(struct buffer *out, unsigned slot)
{
    if (slot <= STACK_POINTER)
        add_register(out, slot - X0, 64, true);
    else if (slot < THREAD_POINTER)
        buffer_add(out, "pstate");
    else if (slot == THREAD_POINTER)
        buffer_add(out, "tpidr_el0");
    else
        buffer_add_format(out, "v%u", (slot - V0) / 2);
}

static void load_registers(const struct register_loader *loader)
{
    for (unsigned i = 0; i < 32; i++) {
        loader_copy(loader, &processor_aarch64, X0 + i);
        loader_copy_vector(loader, V0 + 2 * i, i, 2);
    }
    loader_copy(loader, &processor_aarch64, THREAD_POINTER);

    uint64_t flags;
    if (!loader_read(loader, "pstate", &flags))
        return;
    loader_put(loader, NEGATIVE_FLAG, flags >> NEGATIVE_BIT & 1);
    loader_put(loader, ZERO_FLAG, flags >> ZERO_BIT & 1);
    loader_put(loader, CARRY_FLAG, flags >> CARRY_BIT & 1);
    loader_put(loader, OVERFLOW_FLAG, flags >> OVERFLOW_BIT & 1);
    loader_put(loader, LESS_FLAG, (flags >> NEGATIVE_BIT ^ flags >> OVERFLOW_BIT) & 1);
}

const struct processor processor_aarch64 = {
    .name = "aarch64",
    .stack_pointer = STACK_POINTER,
    .code_alignment = INSTRUCTION_SIZE,
    .system_call_size = INSTRUCTION_SIZE,
    .call_number = X0 + 8,
    .first_argument = X0,
    .load_registers = load_registers,
    .name_slot = name_slot,
    .lower = lower,
    .instruction_set = &instruction_set,
};
