#include "analyzers/loops/ppc64/ppc64.h"
#include "analyzers/loops/processor.h"
#include "base/cursor.h"

enum {
    INSTRUCTION_SIZE = 4,
    CARRY_BIT = 29,
    SUMMARY_OVERFLOW_BIT = 31,
    LINKAGE_SIZE = 48, /* in the first ELF ABI; the second has 32 */
};

ir_value ppc_get(struct decoded *d, char name)
{
    return ir_get(d->ir, R0 + field(d, name));
}

ir_value ppc_get_or_zero(struct decoded *d, char name)
{
    return field(d, name) ? ppc_get(d, name) : ir_constant(0);
}

void ppc_compare(struct ir *ir, unsigned condition_field, enum opcode less, unsigned bits,
                 ir_value a, ir_value b)
{
    unsigned first = CR0 + BITS_IN_FIELD * condition_field;
    ir_set(ir, first + IS_LESS, ir_binary(ir, less, bits, a, b));
    ir_set(ir, first + IS_GREATER, ir_binary(ir, less, bits, b, a));
    ir_set(ir, first + IS_EQUAL, ir_binary(ir, IR_EQUAL, bits, a, b));
    ir_set(ir, first + HAS_OVERFLOWED, ir_get(ir, SUMMARY_OVERFLOW));
}

void ppc_set(struct decoded *d, char name, ir_value value)
{
    ir_set(d->ir, R0 + field(d, name), value);
    if (field(d, 'r'))
        ppc_compare(d->ir, 0, IR_LESS_SIGNED, 64, ppc_get(d, name), ir_constant(0));
}

unsigned ppc_vector_number(const struct decoded *d, char name)
{
    char top = (char)(name + 3);
    return field(d, name) + (field_width(d, top) ? field(d, top) : 1) * FIRST_ALTIVEC;
}

struct vector ppc_get_vector(struct decoded *d, char name)
{
    return vector_get(d->ir, VS0 + 2 * ppc_vector_number(d, name), 2);
}

void ppc_set_vector(struct decoded *d, char name, struct vector vector)
{
    vector_set(d->ir, VS0 + 2 * ppc_vector_number(d, name), &vector);
}

ir_value ppc_get_scalar(struct ir *ir, unsigned number)
{
    return ir_get(ir, VS0 + 2 * number + 1);
}

void ppc_set_scalar(struct ir *ir, unsigned number, ir_value value)
{
    vector_set(ir, VS0 + 2 * number, &(struct vector){2, {ir_undefined(ir), value}});
}

static void add_operand(struct buffer *out, const struct decoded *d, char kind, char name)
{
    if (kind == 'B')
        ppc_add_condition(out, d);
    else if (kind == 'X')
        buffer_add_format(out, "vs%u", ppc_vector_number(d, name));
    else if (kind == 'Z' && field(d, name) == 0)
        buffer_add_char(out, '0');
    else
        buffer_add_format(out, "%c%u", kind == 'V' ? 'v' : 'r', field(d, name));
}

static const struct pattern *const tables[] = {ppc64_integer, ppc64_rotates, ppc64_flow,
                                               ppc64_memory,  ppc64_vectors, NULL};
static const struct instruction_set instruction_set = {tables, add_operand};

static void lower(struct ir *ir, struct slice code, struct buffer *text)
{
    struct cursor bytes = {code, ir->is_big_endian};
    uint32_t word = (uint32_t)cursor_number(&bytes, INSTRUCTION_SIZE);
    ir->next = ir->address + INSTRUCTION_SIZE;
    ir_refuse_if(ir, bytes.has_failed);
    pattern_lower(&instruction_set, ir, word, text);
}

static void name_slot(struct buffer *out, unsigned slot)
{
    if (slot < LINK)
        buffer_add_format(out, "r%u", slot - R0);
    else if (slot < CARRY)
        buffer_add(out, slot == LINK ? "lr" : "ctr");
    else if (slot < CR0)
        buffer_add(out, "xer");
    else if (slot < VS0)
        buffer_add_format(out, "cr%u", (slot - CR0) / BITS_IN_FIELD);
    else
        buffer_add_format(out, "vs%u", (slot - VS0) / 2);
}

static void load_registers(const struct register_loader *loader)
{
    for (unsigned slot = R0; slot <= COUNT; slot++)
        loader_copy(loader, &processor_ppc64, slot);
    for (unsigned i = 0; i < 2 * FIRST_ALTIVEC; i++)
        loader_copy_vector(loader, VS0 + 2 * i, i, 2);

    uint64_t bits;
    if (loader_read(loader, "xer", &bits)) {
        loader_put(loader, CARRY, bits >> CARRY_BIT & 1);
        loader_put(loader, SUMMARY_OVERFLOW, bits >> SUMMARY_OVERFLOW_BIT & 1);
    }
    if (loader_read(loader, "ccr", &bits)) {
        for (unsigned i = 0; i < 32; i++)
            loader_put(loader, CR0 + i, bits >> (31 - i) & 1);
    }
}

const struct processor processor_ppc64 = {
    .name = "ppc64",
    .stack_pointer = R0 + 1,
    .linkage_size = LINKAGE_SIZE,
    .code_alignment = INSTRUCTION_SIZE,
    .system_call_size = INSTRUCTION_SIZE,
    .call_number = R0,
    .first_argument = R0 + 3,
    .load_registers = load_registers,
    .name_slot = name_slot,
    .lower = lower,
    .instruction_set = &instruction_set,
};
