#include "analyzers/loops/search.h"

#include "analyzers/loops/recurrence.h"

enum {
    FIRST_WINDOW = 256,
    LAST_WINDOW = 1 << 20,
    MAX_TRACE_LENGTH = 3 << 20,
    MAX_TESTS_IN_WINDOW = 32,
};

static bool step_within(struct machine *machine, int64_t work_limit)
{
    if (machine->code->work >= work_limit || machine->trace_length >= MAX_TRACE_LENGTH)
        machine->obstacle = (struct obstacle){OBSTACLE_WORK_LIMIT};
    return machine_step(machine);
}

static int64_t search_window(struct recurrence *recurrence, int64_t length, int64_t work_limit)
{
    struct machine *machine = recurrence->machine;
    uint64_t anchor = machine->pc;
    int tests = 0;
    recurrence_open(recurrence);
    for (int64_t steps = 1; steps <= length && step_within(machine, work_limit); steps++) {
        if (machine->pc != anchor || !recurrence_is_worth_testing(recurrence))
            continue;
        if (tests++ < MAX_TESTS_IN_WINDOW && recurrence_holds(recurrence, work_limit))
            return steps;
    }
    return 0;
}

/* A thread that has other code to run first was not in the loop when it was dumped. */
static bool has_run_only(const struct machine *machine, int64_t period)
{
    VECTOR_FOR_EACH (instruction, machine->known) {
        if ((*instruction)->last_run <= machine->code->clock - period)
            return false;
    }
    return true;
}

int64_t search_for_cycle(struct machine *machine, int64_t budget)
{
    int64_t work_limit = machine->code->work + budget;
    struct recurrence recurrence = {machine};
    int64_t period = 0;
    machine->is_tracing = true;
    for (int64_t length = FIRST_WINDOW; !period && !machine->obstacle.kind; length *= 4) {
        if (length > LAST_WINDOW)
            machine->obstacle = (struct obstacle){OBSTACLE_WORK_LIMIT};
        period = search_window(&recurrence, length, work_limit);
    }
    machine->is_tracing = false;

    if (period && !has_run_only(machine, period)) {
        machine->obstacle = (struct obstacle){OBSTACLE_NOT_YET_IN_CYCLE, machine->pc};
        return 0;
    }
    if (period)
        recurrence_add_lead_in(&recurrence);
    return period;
}
