/* The parser of job logs. All input is synthetic. */
#include <time.h>

#include "parsers/input.h"
#include "parsers/log/scan.h"
#include "tests/unit/support.h"

static struct scan scan_of(const char *text)
{
    struct scan scan;
    scan_line(slice_of(text), &scan);
    return scan;
}

static int64_t milliseconds_of(struct stamp stamp)
{
    return (int64_t)(1000 * stamp.seconds + 0.5);
}

TEST(stamps_are_read_in_each_form)
{
    static const struct {
        const char *line;
        enum stamp_form form;
        int64_t milliseconds;
    } cases[] = {
        {"1970-01-02T01:00:00.250+01:00 up", STAMP_DATED, 86400250},
        {"1970/01/01 00:00:01,5 -0100 up", STAMP_DATED, 3601500},
        {"{\"msg\":\"all is well\",\"ts\":1600000000123}", STAMP_DATED, 1600000000123},
        {"I0307 00:01:02.500000 77 up", STAMP_TIME_OF_DAY, 62500},
        {"Tue Mar  7 12:00:01 AM up", STAMP_TIME_OF_DAY, 1000},
        {"[   12.345000] up", STAMP_ELAPSED, 12345},
        {"12.5: up", STAMP_ELAPSED, 12500},
        {"[1200ms][info] up", STAMP_ELAPSED, 1200},
        {"[12] is a rank", STAMP_NONE, 0},
        {"sent 1600000000 bytes", STAMP_NONE, 0},
        {"12:75:00 is no time", STAMP_NONE, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct stamp stamp = scan_of(cases[i].line).stamps[0];
        assert_int_equal(stamp.form, cases[i].form);
        assert_int_equal(milliseconds_of(stamp), cases[i].milliseconds);
    }
}

TEST(dates_agree_with_the_c_library)
{
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        time_t when = (time_t)(random_below(&seed, 60000) * 86400 + random_below(&seed, 86400));
        char line[sizeof("1970-01-01 00:00:00")];
        assert_true(strftime(line, sizeof(line), "%Y-%m-%d %H:%M:%S", gmtime(&when)) > 0);
        assert_int_equal(milliseconds_of(scan_of(line).stamps[0]), 1000 * when);
    }
}

TEST(a_shape_leaves_out_numbers_and_names)
{
    uint64_t shape = scan_of("Jan 31 10:00:00 src/a.c took 9s, id 3fa9c1e").shape;
    assert_true(scan_of("Feb  1 10:00:09 lib/b.c took 1m 30s, id c0ffee1").shape == shape);
    assert_true(scan_of("Jan 31 10:00:00 src/a.c lost 9s, id 3fa9c1e").shape != shape);
}

TEST(a_damaged_log_is_read_or_refused)
{
    static const char log[] = "23:59:40 [2023-03-07T04:13:10.353Z] copied 1,000 of 9,000 (11%)\n"
                              "23:59:50 [2023-03-07T04:13:20.353Z] copied 2,000 of 9,000 (22%)\n"
                              "00:00:00 [2023-03-07T04:13:30.353Z] copied 3,000 of 9,000 (33%)\n"
                              "00:00:10 [2023-03-07T04:13:40.353Z] copied 4,000 of 9,000 (44%)\n"
                              "00:02:00 [1678162530] up for 2m0s, job-1 0x7f\n"
                              "00:04:00 [1678162650] up for 4m0s, job-1 0x7f\n"
                              "00:06:00 [1678162770] up for 6m0s, job-1 0x7f\n"
                              "00:08:00 [1678162890] up for 8m0s, job-1 0x7f\n";

    CLEANUP(db_close) struct db db;
    load_text(&db, slice_of(log));
    uint64_t seed = 1;
    for (int i = 0; i < 1000; i++) {
        CLEANUP(buffer_release) struct buffer mutant = {0};
        mutate(&seed, slice_of(log), &mutant);
        struct error *error = input_read_bytes(&db, "mutant", buffer_slice(&mutant));
        if (error && !slice_contains(slice_of(error->message), "empty"))
            assert_error(error, "no evidence");
        else
            error_free(error);
    }
    analyse(&db);
    assert_rows(&db, "SELECT count(*) > 100 FROM findings WHERE rule = 'stalled-log'", "1");
    assert_rows(&db, "SELECT count(*) FROM evidence WHERE text IS NULL", "0");
    assert_rows(&db,
                "SELECT count(*) FROM (SELECT seconds < lag(seconds) OVER"
                "  (PARTITION BY dump_id ORDER BY input_line) AS falls FROM log_lines) WHERE falls",
                "0");
}

int run_log_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stamps_are_read_in_each_form),
        cmocka_unit_test(dates_agree_with_the_c_library),
        cmocka_unit_test(a_shape_leaves_out_numbers_and_names),
        cmocka_unit_test(a_damaged_log_is_read_or_refused),
    };
    return cmocka_run_group_tests_name("log", tests, NULL, NULL);
}
