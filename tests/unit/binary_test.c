/* The bounded cursor, and work in a child process. */
#include <signal.h>

#include "base/cursor.h"
#include "base/isolate.h"
#include "tests/unit/support.h"

static const struct isolation_limits limits = {"the work", .seconds = 60, .cpu_seconds = 1};

TEST(a_cursor_reads_either_byte_order_and_fails_for_good)
{
    struct slice bytes = {"\x01\x02\x03\x04xy", 6};
    struct cursor little = cursor_at(bytes, 0, false);
    struct cursor big = cursor_at(bytes, 0, true);
    assert_int_equal(cursor_number(&little, 4), 0x04030201);
    assert_int_equal(cursor_number(&big, 4), 0x01020304);

    assert_int_equal(cursor_number(&big, 4), 0);
    assert_int_equal(cursor_number(&big, 1), 0);
    assert_true(big.has_failed);
    assert_int_equal(cursor_string(&little).size, 0);
    assert_true(little.has_failed);
    assert_true(cursor_at(bytes, UINT64_MAX, false).has_failed);
}

static struct error *greet(void *name, struct arena *shared, void **result)
{
    *result = arena_format(shared, "hello, %s", (const char *)name);
    return NULL;
}

static struct error *refuse(UNUSED void *context, UNUSED struct arena *shared, UNUSED void **result)
{
    return error_unrecognised("not mine");
}

static struct error *die(UNUSED void *context, UNUSED struct arena *shared, UNUSED void **result)
{
    raise(SIGKILL);
    return NULL;
}

static struct error *spin(UNUSED void *context, UNUSED struct arena *shared, UNUSED void **result)
{
    for (volatile bool goes_on = true; goes_on;)
        continue;
    return NULL;
}

static struct error *hoard(UNUSED void *context, struct arena *shared, void **result)
{
    *result = arena_allocate(shared, 1 << 20, 1 << 20);
    return NULL;
}

TEST(a_child_hands_back_its_result_or_its_error)
{
    CLEANUP(isolation_release) struct isolation isolation = {0};
    char name[] = "world";
    void *result;
    assert_no_error(isolation_run(&isolation, greet, name, limits, &result));
    assert_string_equal(result, "hello, world");

    struct error *error = isolation_run(&isolation, refuse, NULL, limits, &result);
    assert_int_equal(error->kind, ERROR_UNRECOGNISED);
    assert_error(error, "not mine");
    assert_false(isolation.has_died);
}

TEST(a_child_that_crashes_loops_or_hoards_is_survived)
{
    CLEANUP(isolation_release) struct isolation isolation = {0};
    void *result;
    assert_error(isolation_run(&isolation, die, NULL, limits, &result), "crashed");
    assert_error(isolation_run(&isolation, spin, NULL, limits, &result), "stopped after 1 s");
    assert_error(isolation_run(&isolation, hoard, NULL, limits, &result), "out of memory");
    assert_true(isolation.has_died);
}

int run_binary_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cursor_reads_either_byte_order_and_fails_for_good),
        cmocka_unit_test(a_child_hands_back_its_result_or_its_error),
        cmocka_unit_test(a_child_that_crashes_loops_or_hoards_is_survived),
    };
    return cmocka_run_group_tests_name("binary", tests, NULL, NULL);
}
