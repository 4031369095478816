#include <stdatomic.h>
#include <unistd.h>

#include "base/parallel.h"
#include "tests/unit/support.h"

enum {
    TASK_COUNT = 60,
    JOB_COUNT = 5,
    TEAM_COUNT = 200,
    LONGEST_NAP_MICROSECONDS = 700,
};

struct record {
    size_t order[TASK_COUNT];
    size_t count;
    atomic_int working_count;
    atomic_int fault_count;
};

static void nap(size_t index)
{
    usleep((useconds_t)(index * index * 37 % LONGEST_NAP_MICROSECONDS));
}

static void note_in_turn(void *context, size_t index)
{
    struct record *record = context;
    nap(index);
    parallel_take_turn();
    record->order[record->count++] = index;
}

static bool is_in_order(const struct record *record)
{
    for (size_t i = 0; i < record->count; i++) {
        if (record->order[i] != i)
            return false;
    }
    return record->count == TASK_COUNT;
}

TEST(turns_come_in_order_for_any_number_of_jobs)
{
    for (size_t jobs = 0; jobs <= JOB_COUNT; jobs++) {
        struct record record = {0};
        parallel_run(jobs, TASK_COUNT, note_in_turn, &record);
        assert_true(is_in_order(&record));
    }
}

/* It never ends unless all are at work together. */
static void meet_the_others(void *context, UNUSED size_t index)
{
    struct record *record = context;
    record->working_count++;
    while (record->working_count < JOB_COUNT)
        nap(1);
}

TEST(tasks_run_at_the_same_time)
{
    struct record record = {0};
    alarm(60);
    parallel_run(JOB_COUNT, JOB_COUNT, meet_the_others, &record);
    alarm(0);
    assert_int_equal(record.working_count, JOB_COUNT);
}

static void work_then_fork(void *context, size_t index)
{
    struct record *record = context;
    record->working_count++;
    nap(index);
    record->working_count--;

    pid_t child = parallel_fork();
    if (child == 0)
        _exit(record->working_count);
    if (child < 0 || parallel_wait(child) != 0)
        record->fault_count++;
    note_in_turn(record, index);
}

TEST(no_task_is_at_work_when_another_forks)
{
    struct record record = {0};
    parallel_run(JOB_COUNT, TASK_COUNT, work_then_fork, &record);
    assert_int_equal(record.fault_count, 0);
    assert_true(is_in_order(&record));
}

static void run_tasks_of_its_own(void *context, size_t index)
{
    struct record *record = context;
    struct record inner = {0};
    if (index % 10 == 0) {
        parallel_run(JOB_COUNT, TASK_COUNT, note_in_turn, &inner);
        record->fault_count += !is_in_order(&inner);
    }
    note_in_turn(record, index);
}

TEST(a_task_may_run_tasks)
{
    struct record record = {0};
    parallel_run(JOB_COUNT, TASK_COUNT, run_tasks_of_its_own, &record);
    assert_int_equal(record.fault_count, 0);
    assert_true(is_in_order(&record));
}

static void run_teams_or_fork(void *context, size_t index)
{
    atomic_bool *is_over = context;
    if (index == 0) {
        for (int i = 0; i < TEAM_COUNT; i++)
            parallel_run(JOB_COUNT, JOB_COUNT, note_in_turn, &(struct record){0});
        *is_over = true;
    }
    while (!*is_over) {
        pid_t child = parallel_fork();
        if (child == 0)
            _exit(0);
        if (child > 0)
            parallel_wait(child);
    }
}

TEST(a_task_may_fork_while_the_tasks_of_another_end)
{
    atomic_bool is_over = false;
    alarm(60);
    parallel_run(2, 2, run_teams_or_fork, &is_over);
    alarm(0);
    assert_true(is_over);
}

int run_parallel_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turns_come_in_order_for_any_number_of_jobs),
        cmocka_unit_test(tasks_run_at_the_same_time),
        cmocka_unit_test(no_task_is_at_work_when_another_forks),
        cmocka_unit_test(a_task_may_run_tasks),
        cmocka_unit_test(a_task_may_fork_while_the_tasks_of_another_end),
    };
    return cmocka_run_group_tests_name("parallel", tests, NULL, NULL);
}
