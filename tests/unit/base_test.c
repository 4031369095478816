#include "base/hash.h"
#include "base/map.h"
#include "base/units.h"
#include "base/utf8.h"
#include "tests/unit/support.h"

TEST(numbers_that_do_not_fit_are_refused_and_left_in_place)
{
    int64_t decimal;
    struct slice text = slice_of("9223372036854775807 9223372036854775808");
    assert_true(slice_take_decimal(&text, &decimal));
    assert_true(decimal == INT64_MAX);
    text = slice_trim(text);
    assert_false(slice_take_decimal(&text, &decimal));
    assert_true(slice_equals(text, "9223372036854775808"));

    uint64_t hex;
    text = slice_of("0xFFFFFFFFffffffff");
    assert_true(slice_take_hex(&text, &hex));
    assert_true(hex == UINT64_MAX);
    text = slice_of("0x10000000000000000");
    assert_false(slice_take_hex(&text, &hex));
}

TEST(a_real_is_the_double_nearest_to_its_text)
{
    double value;
    struct slice text = slice_of("6437.343774000 secs");
    assert_true(slice_take_real(&text, &value));
    assert_true(value == 6437.343774);
    assert_true(slice_equals(text, " secs"));
}

TEST(splitting_finds_the_first_or_the_last_separator)
{
    struct slice before, after;
    assert_true(slice_split(slice_of("a::b::c"), "::", &before, &after));
    assert_true(slice_equals(before, "a") && slice_equals(after, "b::c"));
    assert_true(slice_split_last(slice_of("a::b::c"), "::", &before, &after));
    assert_true(slice_equals(before, "a::b") && slice_equals(after, "c"));
    assert_false(slice_contains(slice_first(slice_of("a::"), 2), "::"));
}

TEST(malformed_utf8_is_consumed_a_byte_at_a_time)
{
    static const char *const malformed[] = {"\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80",
                                            "\xe2\x82", "\x80"};
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        struct slice text = slice_of(malformed[i]);
        size_t size = text.size;
        assert_int_equal(utf8_take(&text), UTF8_INVALID);
        assert_int_equal(text.size, size - 1);
    }
    struct slice euro = slice_of("\xe2\x82\xac");
    assert_int_equal(utf8_take(&euro), 0x20ac);
}

TEST(quantities_round_into_the_next_unit)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    static const double durations[] = {0.84, 9.96, 59.6, 3599.7, 6437, 2599200};
    for (size_t i = 0; i < COUNT_OF(durations); i++) {
        units_add_duration(&text, durations[i]);
        buffer_add(&text, "; ");
    }
    units_add_size(&text, 1536);
    assert_string_equal(text.data, "0.8 s; 10 s; 1 min; 1 h; 1 h 47 min; 30 d 2 h; 1.5 KiB");
}

TEST(a_duration_is_a_bare_number_or_numbers_with_units)
{
    static const struct {
        const char *text;
        double seconds;
    } valid[] = {{"90", 90}, {"500ms", 0.5}, {"1.5m", 90}, {"2min", 120}, {"1h30m", 5400}};
    static const char *const invalid[] = {"", "m", "1h30", "5x", "-1", "1s ", "inf"};

    double seconds;
    for (size_t i = 0; i < COUNT_OF(valid); i++) {
        assert_true(units_parse_duration(slice_of(valid[i].text), &seconds));
        assert_float_equal(seconds, valid[i].seconds, 0);
    }
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_false(units_parse_duration(slice_of(invalid[i]), &seconds));
}

TEST(a_map_keeps_every_entry_as_it_grows)
{
    static char values[5000];
    CLEANUP(arena_release) struct arena arena = {0};
    struct map map = {0};
    for (uint64_t i = 0; i < COUNT_OF(values); i++)
        map_put(&map, &arena, i << 12, &values[i]);
    for (uint64_t i = 0; i < COUNT_OF(values); i++)
        assert_ptr_equal(map_get(&map, i << 12), &values[i]);
    assert_null(map_get(&map, 1));
}

/* Saved cases hold these hashes. The value is XXH3's published one for empty input. */
TEST(the_hash_function_is_xxh3)
{
    assert_true(hash_slice(0, slice_of("")) == 0x2d06800538d394c2);
}

int run_base_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_that_do_not_fit_are_refused_and_left_in_place),
        cmocka_unit_test(a_real_is_the_double_nearest_to_its_text),
        cmocka_unit_test(splitting_finds_the_first_or_the_last_separator),
        cmocka_unit_test(malformed_utf8_is_consumed_a_byte_at_a_time),
        cmocka_unit_test(quantities_round_into_the_next_unit),
        cmocka_unit_test(a_duration_is_a_bare_number_or_numbers_with_units),
        cmocka_unit_test(a_map_keeps_every_entry_as_it_grows),
        cmocka_unit_test(the_hash_function_is_xxh3),
    };
    return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
