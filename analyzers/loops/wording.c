#include "analyzers/loops/wording.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/cursor.h"

enum {
    LARGEST_DECIMAL = 99999
};

const char *name_of_address(const struct image *image, struct arena *arena, uint64_t address)
{
    const char *symbol = image->symbol_at(image->context, arena, address);
    return symbol ? symbol : arena_format(arena, "0x%" PRIx64, address);
}

static void add_address(struct buffer *out, const struct image *image, uint64_t address)
{
    CLEANUP(arena_release) struct arena arena = {0};
    buffer_add(out, name_of_address(image, &arena, address));
}

void describe_instruction(struct buffer *out, const struct code *code, uint64_t address)
{
    size_t start = out->size;
    code_describe(code, address, out);

    CLEANUP(arena_release) struct arena arena = {0};
    const char *symbol = NULL;
    const char *text = buffer_text(out) + start;
    while (!symbol && (text = strstr(text, "0x"))) {
        uint64_t number = strtoull(text++, NULL, 16);
        if (number > LARGEST_DECIMAL)
            symbol = code->image->symbol_at(code->image->context, &arena, number);
    }
    if (symbol)
        buffer_add_format(out, " <%s>", symbol);
}

static void add_system_call(struct buffer *out, const struct machine *machine)
{
    if (machine->system_call)
        buffer_add(out, machine->system_call);
    else
        buffer_add_format(out, "number %" PRId64, (int64_t)machine->obstacle.detail);
}

void describe_obstacle(struct buffer *out, const struct machine *machine)
{
    /* %a is the detail as an address, %i the instruction there, %r a register and %c the call. */
    static const char *const phrases[] = {
        [OBSTACLE_NONE] = "",
        [OBSTACLE_INSTRUCTION] = "it reaches `%i` at %a, which is not interpreted",
        [OBSTACLE_RESULT] = "its path depends on a result of `%i` at %a that cannot be known",
        [OBSTACLE_TRAP] = "`%i` at %a would raise a signal",
        [OBSTACLE_SYSTEM_CALL] = "it makes a system call: %c",
        [OBSTACLE_LONG_WAIT] = "it waits in %c for an event, a deadline or two seconds or more",
        [OBSTACLE_CLOCK] = "it reads a clock or calls the vDSO",
        [OBSTACLE_BAD_ADDRESS] = "it uses %a, which the dump does not show as mapped for that use",
        [OBSTACLE_ABSENT_MEMORY] =
            "its path depends on the memory at %a, which is not in the dump; gcore may save more",
        [OBSTACLE_ABSENT_REGISTER] =
            "its path depends on the register %r, which is not in the dump",
        [OBSTACLE_ABSENT_CODE] = "the code at %a is in neither the dump nor a matching file",
        [OBSTACLE_CHANGED_CODE] = "it writes to its own code at %a",
        [OBSTACLE_NOT_YET_IN_CYCLE] = "it has other code to run before it comes to a cycle at %a",
        [OBSTACLE_WORK_LIMIT] = "nothing repeated before the budget of steps ran out",
        [OBSTACLE_MEMORY_LIMIT] = "nothing repeated before the budget of memory ran out",
    };

    uint64_t detail = machine->obstacle.detail;
    for (const char *c = phrases[machine->obstacle.kind]; *c; c++) {
        if (*c != '%')
            buffer_add_char(out, *c);
        else if (*++c == 'a')
            add_address(out, machine->code->image, detail);
        else if (*c == 'i')
            code_describe(machine->code, detail, out);
        else if (*c == 'r')
            machine->code->processor->name_slot(out, (unsigned)detail);
        else
            add_system_call(out, machine);
    }
}

static bool is_float(const struct comparison *test)
{
    return test->code == IR_FLOAT_EQUAL || test->code == IR_FLOAT_LESS;
}

static unsigned width_of(const struct comparison *test, const struct origin *origin)
{
    bool is_narrow = origin->kind == ORIGIN_LOADED && 8 * origin->size < test->bits;
    return is_narrow ? 8 * origin->size : test->bits;
}

static void add_value(struct buffer *out, struct cycle *cycle, const struct comparison *test,
                      const struct origin *origin)
{
    const struct image *image = cycle->machine->code->image;
    unsigned bits = width_of(test, origin);
    int64_t number = bits > 8 ? sign_extend(origin->value, bits) : (int64_t)origin->value;
    if (is_float(test)) {
        buffer_add_format(out, "%g", float_of_bits(origin->value, bits));
    } else if (number >= (test->code == IR_LESS ? 0 : -LARGEST_DECIMAL) &&
               number <= LARGEST_DECIMAL) {
        buffer_add_integer(out, number);
    } else {
        const char *symbol = image->symbol_at(image->context, &cycle->arena, origin->value);
        buffer_add_format(out, "0x%" PRIx64, origin->value);
        if (symbol)
            buffer_add_format(out, " <%s>", symbol);
    }
}

static void add_memory(struct buffer *out, struct cycle *cycle, const struct origin *origin)
{
    if (origin->mask)
        buffer_add_format(out, "the bits 0x%" PRIx64 " of ", origin->mask);
    if (cycle_is_local(cycle, origin->address))
        buffer_add(out, "the local variable at ");
    else
        buffer_add(out, origin->size == 1 ? "the byte at " : "the word at ");
    add_address(out, cycle->machine->code->image, origin->address);
}

static void add_operand(struct buffer *out, struct cycle *cycle, const struct comparison *test,
                        const struct origin *origin)
{
    if (origin->kind == ORIGIN_CONSTANT) {
        add_value(out, cycle, test, origin);
        return;
    }
    if (origin->size)
        add_memory(out, cycle, origin);
    else if (origin->slot)
        cycle->machine->code->processor->name_slot(out, origin->slot);
    else
        buffer_add(out, "a computed value");
    buffer_add(out, " (");
    add_value(out, cycle, test, origin);
    buffer_add(out, ")");

    if (origin->kind == ORIGIN_HELD && !cycle->origins->is_written[origin->slot])
        buffer_add(out, ", a register that it never writes,");
    else if (origin->kind == ORIGIN_HELD)
        buffer_add(out, ", a value that it never reloads,");
    else if (origin->kind == ORIGIN_LOADED && cycle_is_unchanged_local(cycle, origin->address))
        buffer_add(out, ", which it never changes,");
    else if (origin->step)
        buffer_add_format(out, ", which steps by %" PRId64 ",", origin->step);
}

static int place_in_sentence(struct cycle *cycle, const struct origin *origin)
{
    if (origin->kind == ORIGIN_CONSTANT)
        return 2;
    bool is_fixed =
        origin->kind == ORIGIN_HELD ||
        (origin->kind == ORIGIN_LOADED && cycle_is_unchanged_local(cycle, origin->address));
    return is_fixed ? 0 : 1;
}

struct comparison comparison_in_order(struct cycle *cycle, const struct visit *exit)
{
    struct comparison test = exit->comparison;
    if (place_in_sentence(cycle, &test.b) < place_in_sentence(cycle, &test.a)) {
        test.a = exit->comparison.b;
        test.b = exit->comparison.a;
    }
    return test;
}

static const char *outcome_of(const struct comparison *test)
{
    struct inputs values = {test->a.value, test->b.value};
    if (test->code == IR_LESS_SIGNED) {
        values.a = (uint64_t)sign_extend(values.a, width_of(test, &test->a));
        values.b = (uint64_t)sign_extend(values.b, width_of(test, &test->b));
    }
    uint64_t common = low_mask(width_of(test, &test->a)) & low_mask(width_of(test, &test->b));
    if (values.a == values.b || (test->code == IR_EQUAL && ((values.a ^ values.b) & common) == 0))
        return "they are equal";
    if (test->code == IR_EQUAL || test->code == IR_SUBTRACT || test->code == IR_XOR)
        return "they differ";
    struct operation less = {(uint8_t)test->code, 64};
    if (is_float(test))
        less = (struct operation){IR_FLOAT_LESS, (uint8_t)test->bits};
    bool is_less = operation_compute(&less, &values);
    if (is_float(test) && !is_less &&
        !operation_compute(&less, &(struct inputs){values.b, values.a}))
        return "neither is less";
    return is_less ? "the first is less" : "the first is greater";
}

void describe_exit(struct buffer *out, struct cycle *cycle, const struct visit *exit)
{
    struct comparison test = comparison_in_order(cycle, exit);
    if (test.code == IR_MOVE) {
        buffer_add(out, "tests a condition that comes out the same on every pass");
        return;
    }
    buffer_add(out, "compares ");
    add_operand(out, cycle, &test, &test.a);
    buffer_add(out, " with ");
    add_operand(out, cycle, &test, &test.b);
    if (out->data[out->size - 1] != ',')
        buffer_add_char(out, ',');
    buffer_add_format(out, " and %s", outcome_of(&test));
    if (exit->times > 1)
        buffer_add_format(out, " (the last of %" PRId64 " such tests in a pass)", exit->times);
}
