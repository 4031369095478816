#include "analyzers/loops/pattern.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/cursor.h"

enum {
    SMALLEST_DECIMAL = -32768,
    LARGEST_DECIMAL = 4096,
};

static unsigned size_in_bits(const struct ir *ir)
{
    return 8 * (unsigned)(ir->next - ir->address);
}

static bool matches(const struct pattern *pattern, uint32_t word, unsigned size)
{
    for (const char *c = pattern->bits; *c; c++) {
        if (*c == ' ')
            continue;
        if (size-- == 0 || (isdigit((unsigned char)*c) && (word >> size & 1) != (*c == '1')))
            return false;
    }
    return size == 0;
}

const struct pattern *pattern_find(const struct instruction_set *set, uint32_t word, unsigned size)
{
    for (const struct pattern *const *table = set->tables; *table; table++) {
        for (const struct pattern *pattern = *table; pattern->bits; pattern++) {
            if (matches(pattern, word, size))
                return pattern;
        }
    }
    return NULL;
}

unsigned field(const struct decoded *instruction, char name)
{
    unsigned position = size_in_bits(instruction->ir);
    unsigned value = 0;
    for (const char *c = instruction->pattern->bits; *c; c++) {
        position -= *c != ' ';
        if (*c == name)
            value = value << 1 | (instruction->word >> position & 1);
    }
    return value;
}

unsigned field_width(const struct decoded *instruction, char name)
{
    unsigned width = 0;
    for (const char *c = instruction->pattern->bits; *c; c++)
        width += *c == name;
    return width;
}

uint64_t joined_fields(const struct decoded *instruction, const char *names)
{
    uint64_t value = 0;
    for (; *names; names++)
        value = value << field_width(instruction, *names) | field(instruction, *names);
    return value;
}

int64_t signed_fields(const struct decoded *instruction, const char *names)
{
    unsigned width = 0;
    for (const char *name = names; *name; name++)
        width += field_width(instruction, *name);
    return width ? sign_extend(joined_fields(instruction, names), width) : 0;
}

ir_value immediate(struct decoded *instruction, int64_t number)
{
    instruction->immediate = number;
    return ir_constant((uint64_t)number);
}

ir_value relative_address(struct decoded *instruction, int64_t offset)
{
    return immediate(instruction, (int64_t)(instruction->ir->address + (uint64_t)offset));
}

void lower_nothing(UNUSED struct decoded *instruction)
{
}

void lower_refusal(struct decoded *instruction)
{
    ir_refuse_if(instruction->ir, true);
}

static void add_immediate(struct buffer *out, int64_t number)
{
    if (number >= SMALLEST_DECIMAL && number <= LARGEST_DECIMAL)
        buffer_add_integer(out, number);
    else
        buffer_add_format(out, "0x%" PRIx64, (uint64_t)number);
}

/* `rest` is just past the opening brace. */
static struct slice take_choice(const struct decoded *instruction, struct slice *rest)
{
    struct slice choices;
    slice_split(*rest, "}", &choices, rest);
    unsigned index = field(instruction, choices.data[0]);
    choices = slice_from(choices, strlen("f:"));
    for (; index > 0; index--) {
        if (!slice_split(choices, "|", NULL, &choices))
            return slice_of("");
    }
    slice_split(choices, "|", &choices, NULL);
    return choices;
}

static void add_syntax(const struct instruction_set *set, const struct decoded *instruction,
                       struct buffer *out)
{
    struct slice rest = slice_of(instruction->pattern->syntax);
    struct slice choice = slice_of("");
    while (choice.size > 0 || rest.size > 0) {
        struct slice *source = choice.size > 0 ? &choice : &rest;
        char kind = source->data[0];
        char name = source->data[1];
        *source = slice_from(*source, isupper((unsigned char)kind) && !strchr("AI", kind) ? 2 : 1);
        if (kind == '{')
            choice = take_choice(instruction, &rest);
        else if (kind == 'A')
            buffer_add_format(out, "0x%" PRIx64, (uint64_t)instruction->immediate);
        else if (kind == 'I')
            add_immediate(out, instruction->immediate);
        else if (kind == 'U')
            buffer_add_integer(out, field(instruction, name));
        else if (isupper((unsigned char)kind))
            set->add_operand(out, instruction, kind, name);
        else
            buffer_add_char(out, kind);
    }
}

void pattern_lower(const struct instruction_set *set, struct ir *ir, uint32_t word,
                   struct buffer *text)
{
    struct decoded instruction = {ir, pattern_find(set, word, size_in_bits(ir)), word};
    if (instruction.pattern)
        instruction.pattern->lower(&instruction);
    else
        ir->is_refused = true;

    if (text && ir->is_refused)
        buffer_add_format(text, "0x%0*" PRIx32, (int)size_in_bits(ir) / 4, word);
    else if (text)
        add_syntax(set, &instruction, text);
}
