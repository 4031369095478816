/* The files of /proc, and copies of them that were cut short. The texts are synthetic. */
#include "parsers/procfs/status.h"
#include "parsers/procfs/timers.h"
#include "tests/unit/support.h"

static const char two_timers[] = "ID: 103\n"
                                 "signal: 27/0000000000000000\n"
                                 "notify: signal/tid.4711\n"
                                 "ClockID: -2\n"
                                 "ID: 7\n"
                                 "signal: 14/0000000000000000\n"
                                 "notify: signal/pid.4700\n"
                                 "ClockID: 0\n";

static const char status_text[] = "Name:\tshop\n"
                                  "Umask:\t0022\n"
                                  "State:\tS (sleeping)\n"
                                  "Tgid:\t4700\n"
                                  "PPid:\t1\n"
                                  "Threads:\t12\n"
                                  "SigQ:\t104/2000\n"
                                  "SigCgt:\t0000000000000004\n";

TEST(a_timer_aims_at_a_thread_or_at_the_process)
{
    CLEANUP(arena_release) struct arena arena = {0};
    proc_timers timers = proc_timers_parse(&arena, slice_of(two_timers));
    assert_int_equal(timers.count, 2);
    assert_int_equal(timers.items[0].id, 103);
    assert_int_equal(timers.items[0].signal.value, 27);
    assert_int_equal(timers.items[0].target.value, 4711);
    assert_true(timers.items[0].aims_at_thread);
    assert_false(timers.items[1].aims_at_thread);
}

TEST(a_status_gives_the_quota_and_the_caught_signals)
{
    struct proc_status status = proc_status_parse(slice_of(status_text));
    assert_int_equal(status.queued_signals.value, 104);
    assert_int_equal(status.signal_quota.value, 2000);
    assert_true(signal_is_among(status.caught_signals, 3));
    assert_false(signal_is_among(status.caught_signals, 2));
    assert_false(status.tracer_id.known);
}

static void assert_right_or_unknown(struct integer number, int64_t expected)
{
    if (number.known)
        assert_int_equal(number.value, expected);
}

TEST(a_copy_that_is_cut_anywhere_gives_no_wrong_number)
{
    CLEANUP(arena_release) struct arena arena = {0};
    for (size_t size = 0; size < sizeof(two_timers); size++) {
        proc_timers timers = proc_timers_parse(&arena, (struct slice){two_timers, size});
        if (timers.count > 0)
            assert_right_or_unknown(timers.items[0].target, 4711);
    }
    for (size_t size = 0; size < sizeof(status_text); size++) {
        struct proc_status status = proc_status_parse((struct slice){status_text, size});
        assert_right_or_unknown(status.process_id, 4700);
        assert_right_or_unknown(status.thread_count, 12);
        assert_right_or_unknown(status.queued_signals, 104);
        assert_right_or_unknown(status.signal_quota, 2000);
    }
}

static struct slice with_line_end(struct arena *arena, const char *text, const char *line_end)
{
    const char *copy = "";
    for (struct slice rest = slice_of(text); rest.size > 0;) {
        struct slice line = slice_take_until(&rest, "\n");
        copy = arena_format(arena, "%s%.*s%s", copy, SLICE_ARGS(line), line_end);
    }
    return slice_of(copy);
}

TEST(a_copy_is_read_whatever_its_lines_end_in)
{
    static const char *const line_ends[] = {"\n", "\r\n", "\r"};
    CLEANUP(arena_release) struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(line_ends); i++) {
        struct slice text = with_line_end(&arena, two_timers, line_ends[i]);
        assert_true(proc_timers_recognises(text));
        proc_timers timers = proc_timers_parse(&arena, text);
        assert_int_equal(timers.count, 2);
        assert_true(timers.items[0].target.known);
        assert_int_equal(timers.items[0].target.value, 4711);

        text = with_line_end(&arena, status_text, line_ends[i]);
        assert_true(proc_status_recognises(text));
        assert_int_equal(proc_status_parse(text).signal_quota.value, 2000);
    }
}

TEST(a_return_in_a_name_ends_no_line)
{
    struct proc_status status = proc_status_parse(slice_of("Name:\ta\rTracerPid:9\nTgid:\t7\n"));
    assert_int_equal(status.process_id.value, 7);
    assert_false(status.tracer_id.known);
}

int run_procfs_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timer_aims_at_a_thread_or_at_the_process),
        cmocka_unit_test(a_status_gives_the_quota_and_the_caught_signals),
        cmocka_unit_test(a_copy_that_is_cut_anywhere_gives_no_wrong_number),
        cmocka_unit_test(a_copy_is_read_whatever_its_lines_end_in),
        cmocka_unit_test(a_return_in_a_name_ends_no_line),
    };
    return cmocka_run_group_tests_name("procfs", tests, NULL, NULL);
}
