/* Properties of the loop prover's intermediate form. tests/instructions checks its meaning. */
#include "tests/unit/support.h"

#include <inttypes.h>

#include "analyzers/loops/processor.h"
#include "tests/instructions/dice.h"

enum {
    SAMPLES = 150,
    CHANGES = 6,
    RANDOM_INSTRUCTIONS = 20000,
    LONGEST_INSTRUCTION = 15,
};

static uint64_t draw_near(uint64_t model, struct dice *dice)
{
    return dice_one_in(dice, 3) ? model ^ (dice_mask(dice) & dice_operand(dice))
                                : dice_operand(dice);
}

static uint64_t change_all_but(uint64_t needed, uint64_t value, struct dice *dice)
{
    uint64_t other = dice_one_in(dice, 2) ? value ^ dice_mask(dice) : dice_operand(dice);
    return (value & needed) | (other & ~needed);
}

static struct inputs draw_inputs(const struct operation *operation, struct dice *dice)
{
    uint64_t a = dice_operand(dice);
    struct inputs values = {a, draw_near(a, dice), draw_near(a, dice)};
    /* Few numbers are counts that leave anything of a shift. */
    if (dice_one_in(dice, 4))
        values.b = in_every_lane(dice_below(dice, operation->bits + 1U), operation->bits);
    return values;
}

/* The bits of a NaN are left to the host, and the lowerings make them unknown. */
static uint64_t result_of(const struct operation *operation, const struct inputs *values)
{
    uint64_t result = operation_compute(operation, values);
    bool gives_float = operation->code >= IR_FLOAT_ADD && operation->code <= IR_FLOAT_DIVIDE;
    return gives_float && __builtin_isnan(float_of_bits(result, operation->bits)) ? UINT64_MAX
                                                                                  : result;
}

static void check_needs_suffice(const struct operation *operation, struct dice *dice)
{
    struct inputs values = draw_inputs(operation, dice);
    uint64_t wanted = dice_mask(dice);
    struct inputs needs = operation_needs(operation, &values, wanted);
    for (int i = 0; i < CHANGES; i++) {
        struct inputs changed;
        changed.a = change_all_but(needs.a, values.a, dice);
        changed.b = change_all_but(needs.b, values.b, dice);
        changed.c = change_all_but(needs.c, values.c, dice);
        if ((result_of(operation, &values) ^ result_of(operation, &changed)) & wanted)
            fail_msg("opcode %d on %d bits with flags %d: bits %" PRIx64 " differ between (%" PRIx64
                     ", %" PRIx64 ", %" PRIx64 ") and (%" PRIx64 ", %" PRIx64 ", %" PRIx64 ")",
                     operation->code, operation->bits, operation->flags, wanted, values.a, values.b,
                     values.c, changed.a, changed.b, changed.c);
    }
}

/* The machine asks about some bits, and a proof about others, so the answers must add up. */
static void check_needs_add_up(const struct operation *operation, struct dice *dice)
{
    struct inputs values = draw_inputs(operation, dice);
    uint64_t some = dice_mask(dice);
    uint64_t others = dice_mask(dice);
    struct inputs of_some = operation_needs(operation, &values, some);
    struct inputs of_others = operation_needs(operation, &values, others);
    struct inputs of_both = operation_needs(operation, &values, some | others);
    assert_int_equal(of_both.a, of_some.a | of_others.a);
    assert_int_equal(of_both.b, of_some.b | of_others.b);
    assert_int_equal(of_both.c, of_some.c | of_others.c);
}

static bool is_well_formed(const struct operation *operation)
{
    if (operation->code >= IR_FLOAT_ADD)
        return !operation->flags && operation->bits % 32 == 0;
    if (operation->code == IR_SWAP_BYTES && operation->bits % 8 != 0)
        return false;
    return !operation->flags || (64 % operation->bits == 0 && operation->code != IR_SIGN_EXTEND);
}

static void for_each_operation(void (*check)(const struct operation *operation, struct dice *dice))
{
    struct dice dice = {1};
    for (unsigned code = 0; code < FIRST_EFFECT; code++) {
        for (unsigned bits = 1; bits <= 64; bits++) {
            /* The usual widths are few, and get most of the samples. */
            int samples = 64 % bits == 0 ? 20 * SAMPLES : SAMPLES;
            for (int i = 0; i < samples; i++) {
                struct operation operation = {(uint8_t)code, (uint8_t)bits, i % 2 ? IN_LANES : 0};
                if (is_well_formed(&operation))
                    check(&operation, &dice);
            }
        }
    }
}

TEST(bits_that_are_not_needed_never_change_the_wanted_ones)
{
    for_each_operation(check_needs_suffice);
}

TEST(the_needs_of_several_bits_are_those_of_each)
{
    for_each_operation(check_needs_add_up);
}

static void check_operations(const struct ir *ir)
{
    for (const struct operation *operation = ir->operations; operation < ir->operations + ir->count;
         operation++) {
        assert_in_range(operation->bits, 1, 64);
        assert_in_range(operation->target, SLOT_NOTHING, SLOT_COUNT - 1);
        assert_true(operation->code >= FIRST_EFFECT || is_well_formed(operation));
    }
}

/* The bytes end where their block does, for the sanitizer to see a read beyond them. */
static bool lower_random_bytes(const struct processor *processor, struct dice *dice)
{
    char bytes[LONGEST_INSTRUCTION];
    for (size_t i = 0; i < sizeof(bytes); i++)
        bytes[i] = (char)(dice_one_in(dice, 4) ? dice_magnitude(dice, 8) : dice_bits(dice));
    size_t skipped = dice_one_in(dice, 8) ? dice_below(dice, sizeof(bytes) + 1) : 0;
    struct slice code = {bytes + skipped, sizeof(bytes) - skipped};

    CLEANUP(buffer_release) struct buffer text = {0};
    struct ir ir;
    uint64_t address = dice_operand(dice);
    ir_start(&ir, address, processor == &processor_ppc64 && dice_one_in(dice, 2));
    processor->lower(&ir, code, &text);
    assert_true(text.size > 0);
    assert_int_equal(strlen(buffer_text(&text)), text.size);
    if (!ir_finish(&ir))
        return false;
    assert_in_range(ir.next - ir.address, 1, code.size);
    check_operations(&ir);
    return true;
}

TEST(any_bytes_are_described_and_either_lowered_or_refused)
{
    const struct processor *processors[] = {&processor_x86_64, &processor_aarch64, &processor_ppc64,
                                            &processor_riscv64};
    struct dice dice = {2};
    for (size_t i = 0; i < COUNT_OF(processors); i++) {
        unsigned lowered = 0;
        for (int round = 0; round < RANDOM_INSTRUCTIONS; round++)
            lowered += lower_random_bytes(processors[i], &dice);
        assert_in_range(lowered, RANDOM_INSTRUCTIONS / 10, RANDOM_INSTRUCTIONS - 1);
    }
}

int run_operation_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bits_that_are_not_needed_never_change_the_wanted_ones),
        cmocka_unit_test(the_needs_of_several_bits_are_those_of_each),
        cmocka_unit_test(any_bytes_are_described_and_either_lowered_or_refused),
    };
    return cmocka_run_group_tests_name("operation", tests, NULL, NULL);
}
