/* Good files, damaged: at known places with the message asserted, and at random. */
#include "parsers/input.h"
#include "schema/case.h"
#include "tests/unit/support.h"

/* Loads the fixture with `junk` put before the first occurrence of `marker`. */
static size_t load_with_junk(struct db *db, const char *fixture, const char *marker,
                             struct slice junk)
{
    CLEANUP(buffer_release) struct buffer whole = {0};
    read_fixture(fixture, &whole);
    struct slice before;
    assert_true(slice_split(buffer_slice(&whole), marker, &before, NULL));

    CLEANUP(buffer_release) struct buffer damaged = {0};
    buffer_add_slice(&damaged, before);
    buffer_add_slice(&damaged, junk);
    buffer_add(&damaged, whole.data + before.size);
    load_text(db, buffer_slice(&damaged));
    return before.size;
}

TEST(binary_junk_costs_no_line_and_is_placed_by_its_offset)
{
    CLEANUP(db_close) struct db db;
    struct slice junk = {"\0\xff\1\0", 4};
    size_t offset = load_with_junk(&db, "deadlock.txt", "3XMTHREADINFO      \"refund\"", junk);
    assert_rows(&db, "SELECT count(name) FROM threads WHERE listed", "5");
    assert_rows(&db, "SELECT message FROM damage", "1 line of binary data was skipped");
    assert_int_equal(db_run(&db, "SELECT offset FROM damage", NO_VALUES), offset);
}

TEST(prose_before_a_dump_is_no_damage)
{
    CLEANUP(db_close) struct db db;
    load_with_junk(&db, "healthy.txt", "0SECTION", slice_of("Hello,\nit hung again:\n"));
    assert_rows(&db, "SELECT count(*) FROM damage", "0");
    assert_rows(&db, "SELECT threads_complete FROM dumps", "1");
}

TEST(the_details_of_a_lost_header_do_not_go_to_the_thread_before)
{
    CLEANUP(db_close) struct db db;
    load_with_junk(&db, "healthy.txt", "3XMTHREADINFO      \"listener\"", slice_of("lost "));
    assert_rows(&db, "SELECT cpu_seconds FROM threads WHERE name = 'order-1'", "3.5");
    assert_rows(&db, "SELECT threads_complete FROM dumps", "0");
}

TEST(a_number_that_is_cut_off_is_unknown)
{
    CLEANUP(db_close) struct db db;
    load_text(&db, slice_of("3XMTHREADINFO \"a\" J9VMThread:0x1\n3XMCPUTIME CPU usage total: 64"));
    assert_rows(&db, "SELECT cpu_seconds FROM threads", "NULL");
    assert_rows(&db, "SELECT line FROM damage", "2");
}

TEST(a_signal_event_may_lack_its_number)
{
    CLEANUP(db_close) struct db db;
    load_text(&db, slice_of("1TISIGINFO Dump Event \"signal\" received"));
    assert_rows(&db, "SELECT event, (SELECT count(*) FROM crashes) FROM dumps", "signal|0");
}

TEST(a_symbol_that_expands_without_bound_stays_mangled)
{
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_add(&text, "4XENATIVESTACK _Z1fDp1AI1BIiiE");
    for (size_t i = 1; digits[i]; i++)
        buffer_add_format(&text, "S0_IS%c_S%c_E", digits[i], digits[i]);
    buffer_add(&text, "E+0x1 (0x10 [a.so+0x1])");

    CLEANUP(db_close) struct db db;
    load_text(&db, buffer_slice(&text));
    assert_rows(&db, "SELECT substr(function, 1, 6) FROM frames", "_Z1fDp");
}

TEST(endless_damage_makes_a_bounded_list)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_add(&text, "0SECTION TITLE\n");
    for (int i = 0; i < 1000; i++)
        buffer_add(&text, "4XESTACKTRACE at a.b(C.java)\nnoise\n");
    buffer_add(&text, "NULL END OF DUMP\n");
    CLEANUP(db_close) struct db db;
    load_text(&db, buffer_slice(&text));
    assert_rows(&db, "SELECT count(*), (SELECT count(*) FROM frames) FROM damage", "101|1000");
}

TEST(a_healthy_dump_cut_anywhere_earns_a_note_and_no_more)
{
    CLEANUP(buffer_release) struct buffer whole = {0};
    read_fixture("healthy.txt", &whole);
    struct slice title, body;
    assert_true(slice_split(buffer_slice(&whole), "1TISIGINFO", &title, &body));
    assert_true(slice_split(body, "END OF DUMP", &body, NULL));

    uint64_t seed = 3;
    for (int round = 0; round < 60; round++) {
        CLEANUP(db_close) struct db db;
        load_text(&db,
                  slice_first(buffer_slice(&whole), title.size + random_below(&seed, body.size)));
        analyse(&db);
        assert_rows(&db, "SELECT rule, severity FROM findings", "unreliable-evidence.damaged|note");
    }
}

TEST(mutated_dumps_make_a_consistent_case)
{
    static const char *const fixtures[] = {"healthy.txt", "deadlock.txt", "stuck-compile.txt",
                                           "crash.txt",   "java-1.4.txt", "series/a.txt",
                                           "series/b.txt"};
    CLEANUP(buffer_release) struct buffer mutant = {0};
    uint64_t seed = 4;
    for (int round = 0; round < 80; round++) {
        CLEANUP(db_close) struct db db;
        assert_no_error(case_create(&db));
        for (size_t i = 0; i < COUNT_OF(fixtures); i++) {
            CLEANUP(buffer_release) struct buffer whole = {0};
            read_fixture(fixtures[i], &whole);
            mutate(&seed, buffer_slice(&whole), &mutant);
            assert_no_error(input_read_bytes(&db, fixtures[i], buffer_slice(&mutant)));
        }
        analyse(&db);
        assert_rows(&db, "PRAGMA main.foreign_key_check", "");
    }
}

int run_damage_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binary_junk_costs_no_line_and_is_placed_by_its_offset),
        cmocka_unit_test(prose_before_a_dump_is_no_damage),
        cmocka_unit_test(the_details_of_a_lost_header_do_not_go_to_the_thread_before),
        cmocka_unit_test(a_number_that_is_cut_off_is_unknown),
        cmocka_unit_test(a_signal_event_may_lack_its_number),
        cmocka_unit_test(a_symbol_that_expands_without_bound_stays_mangled),
        cmocka_unit_test(endless_damage_makes_a_bounded_list),
        cmocka_unit_test(a_healthy_dump_cut_anywhere_earns_a_note_and_no_more),
        cmocka_unit_test(mutated_dumps_make_a_consistent_case),
    };
    return cmocka_run_group_tests_name("damage", tests, NULL, NULL);
}
