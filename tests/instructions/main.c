/*
 * Tests the loop prover's interpreter against a processor, on every row of its tables.
 *
 * usage: [INSTRUCTION_ROUNDS=N] [INSTRUCTION_SEED=N] instruction-tests TARGET RUNNER [ARGUMENT...]
 *
 * To stop is always sound, so the processor is only given what the interpreter has carried out. It
 * must then not trap, and must agree on every bit that the interpreter claims to know.
 */
#include <stdio.h>
#include <stdlib.h>

#include "tests/instructions/comparison.h"
#include "tests/instructions/hardware.h"
#include "tests/instructions/operands.h"

enum {
    TRIALS_PER_ROW = 96,
    TRIALS_PER_FORM = 16, /* at least, where a row has many */
    DRAWS_PER_TRIAL = 200,
    LONGEST_JUMP = 1 << 28, /* nothing else that can be executed is this near to a window */
};

struct test {
    const struct target *target;
    uint64_t rounds;
    uint64_t seed;
    struct dice dice;
    struct hardware hardware;
    struct replay replay;
    struct trial trial;
    struct truth truth;
    bool has_lost_runner;
};

struct totals {
    size_t rows;
    size_t trials;
    size_t skipped;
    size_t failed;
};

static bool draw_trial(struct test *test, const struct form *form)
{
    const struct target *target = test->target;
    struct trial *trial = &test->trial;
    struct ir first;
    operands_draw(target, &test->dice, trial);
    if (!target->draw(target, form, &test->dice, trial) ||
        !target_lower(target, &first, trial->start.pc, trial_code(trial), NULL))
        return false;

    if (trial->is_system_call)
        operands_fix_for_system_call(target, trial);
    else
        operands_aim(target, &test->dice, &first, trial);
    return true;
}

/* A lock across two cache lines stalls every core, and some kernels punish it. */
static bool is_fit_to_run(const struct replay *replay)
{
    uint64_t distance = replay->machine->pc - replay->trial->start.pc;
    return (distance < LONGEST_JUMP || -distance < LONGEST_JUMP) && !replay->splits_a_lock;
}

static void check_with_unknowns(struct test *test, struct buffer *faults)
{
    replay_restart_with_unknowns(&test->replay, &test->dice);
    if (!replay_run(&test->replay))
        return;
    compare(&test->replay, &test->truth, &(struct evidence){0}, faults);
    if (faults->size)
        buffer_add(faults, "  that is, when some of its inputs are unknown\n");
}

static void check_stop_with_unknowns(struct test *test, struct buffer *faults)
{
    replay_restart_with_unknowns(&test->replay, &test->dice);
    if (replay_run(&test->replay))
        buffer_add(faults, "  it stops, but not when some of its inputs are unknown\n");
}

/* False if it did not come to a comparison. */
static bool run_trial(struct test *test, struct evidence *evidence, struct buffer *faults)
{
    struct replay *replay = &test->replay;
    struct truth *truth = &test->truth;
    replay_start(replay);
    memcpy(truth->before, replay->machine->slots, sizeof(truth->before));
    if (!replay_run(replay)) {
        check_stop_with_unknowns(test, faults);
        return false;
    }
    if (!is_fit_to_run(replay))
        return false;

    if (!hardware_run(&test->hardware, &test->trial.start, &truth->end)) {
        buffer_add(faults, "  the runner died\n");
        test->has_lost_runner = true;
        return false;
    }
    replay_load(replay, &truth->end, truth->after);
    compare(replay, truth, evidence, faults);
    if (faults->size == 0)
        check_with_unknowns(test, faults);
    return true;
}

/* Stops at the first fault. Gives the number of trials. */
static size_t test_form(struct test *test, const struct form *form, size_t wanted,
                        struct buffer *faults)
{
    size_t count = 0;
    struct evidence evidence = {0};
    for (size_t draws = 0; form->recipe && draws < wanted * DRAWS_PER_TRIAL; draws++) {
        if (draw_trial(test, form))
            count += run_trial(test, &evidence, faults);
        if (faults->size) {
            describe_trial(&test->replay, faults);
            return count;
        }
        /* Some forms seldom change anything, and get more trials to show what they can do. */
        if (count >= wanted && (form->has_secret_result || !is_vacuous(&evidence)))
            return count;
    }
    if (count < wanted)
        buffer_add_format(faults, "  it was carried out %zu times, not %zu\n", count, wanted);
    else
        buffer_add(faults, "  it never has a known effect\n");
    return count;
}

static size_t trials_for(const struct form_list *list, const struct form *form)
{
    size_t siblings = 0;
    VECTOR_FOR_EACH (other, list->forms)
        siblings += other != form && other->row == form->row;
    size_t share = TRIALS_PER_ROW / (siblings + 1);
    return share > TRIALS_PER_FORM ? share : TRIALS_PER_FORM;
}

static struct totals test_forms(struct test *test, const struct form_list *list)
{
    struct totals totals = {0};
    for (size_t i = 0; i < list->forms.count && !test->has_lost_runner; i++) {
        const struct form *form = &list->forms.items[i];
        totals.rows += i == 0 || form->row != form[-1].row;
        if (form->reason_to_skip) {
            printf("skipped %s: %s\n", form->name, form->reason_to_skip);
            totals.skipped++;
            continue;
        }

        CLEANUP(buffer_release) struct buffer faults = {0};
        totals.trials += test_form(test, form, test->rounds * trials_for(list, form), &faults);
        if (faults.size) {
            printf("FAILED %s\n%s", form->name, buffer_text(&faults));
            totals.failed++;
        }
    }
    return totals;
}

static bool test_target(struct test *test)
{
    struct form_list list = {0};
    test->target->list_forms(test->target, &list);
    test->dice = (struct dice){test->seed};
    for (size_t i = 0; i < PAGE_BYTES; i++)
        test->trial.start.data[i] = (char)dice_bits(&test->dice);

    replay_open(&test->replay, test->target, &test->trial);
    struct totals totals = test_forms(test, &list);
    printf("%s: %zu rows, %zu forms, %zu trials, %zu forms skipped, %zu failed\n",
           test->target->name, totals.rows, list.forms.count, totals.trials, totals.skipped,
           totals.failed);
    replay_close(&test->replay);
    arena_release(&list.arena);
    return totals.trials > 0 && totals.failed == 0;
}

/* 1 if it is not set, and 0 if it is not a number. */
static uint64_t setting(const char *name)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : 1;
}

int main(int argc, char **argv)
{
    static struct test test;
    test.target = argc > 2 ? target_named(argv[1]) : NULL;
    test.rounds = setting("INSTRUCTION_ROUNDS");
    test.seed = setting("INSTRUCTION_SEED");
    if (!test.target || test.rounds == 0) {
        fputs("usage: [INSTRUCTION_ROUNDS=N] [INSTRUCTION_SEED=N] "
              "instruction-tests TARGET RUNNER [ARGUMENT...]\n",
              stderr);
        return 2;
    }
    if (!hardware_open(&test.hardware, argv + 2)) {
        perror(argv[2]);
        return 2;
    }
    bool has_passed = test_target(&test);
    hardware_close(&test.hardware);
    return has_passed ? 0 : 1;
}
