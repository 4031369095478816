#include "cli/escape.h"

#include "base/utf8.h"
#include "cli/terminal.h"
#include "schema/case.h"
#include "tests/unit/support.h"

static void assert_escapes(void (*escape)(struct buffer *, struct slice), const char *text,
                           const char *expected)
{
    CLEANUP(buffer_release) struct buffer out = {0};
    escape(&out, slice_of(text));
    assert_string_equal(buffer_text(&out), expected);
}

TEST(a_terminal_gets_no_control_or_direction_characters)
{
    assert_escapes(escape_for_terminal, "a\033[2J\r\n\t\x7f", "a\\x1b[2J\\x0d\\n\\t\\x7f");
    assert_escapes(escape_for_terminal, "\xc2\x9b \xe2\x80\x8f \xff", "\\u009b \\u200f \\xff");
    assert_escapes(escape_for_terminal, "caf\xc3\xa9 C:\\dir", "caf\xc3\xa9 C:\\dir");
}

TEST(a_ci_runner_gets_no_commands)
{
    assert_escapes(escape_for_terminal, "  ::error::x", "  \\x3a:error::x");
    assert_escapes(escape_for_terminal, "a ##[error] ##vso[b]", "a \\x23#[error] \\x23#vso[b]");
    assert_escapes(escape_keeping_lines, "a\n::stop", "a\n\\x3a:stop");
    assert_escapes(escape_for_terminal, "std::map ## 1", "std::map ## 1");
}

TEST(csv_is_quoted_only_where_it_must_be)
{
    assert_escapes(escape_for_csv, "plain text", "plain text");
    assert_escapes(escape_for_csv, "a,\"b\"\nc", "\"a,\"\"b\"\"\nc\"");
    assert_escapes(escape_for_csv, "", "\"\"");
}

TEST(markdown_gets_no_markup)
{
    assert_escapes(escape_for_markdown, "<b>|[x](y)\n", "\\<b\\>\\|\\[x\\](y)\\\\n");
}

static void make_awkward_text(uint64_t *seed, struct buffer *text)
{
    static const char *const pieces[] = {
        "a",
        " ",
        "\"",
        "\\",
        "\n",
        "\r",
        "\033",
        "\x7f",
        "\xc2\x85",
        "\xe2\x80\xa8",
        "\xf0\x9f\x90\x9b",
        "##[",
        "::",
        "\xff",
        "\xe2\x82",
    };
    buffer_truncate(text, 0);
    for (size_t count = random_below(seed, 12); count > 0; count--)
        buffer_add(text, pieces[random_below(seed, COUNT_OF(pieces))]);
}

TEST(any_text_makes_printable_json_that_reads_back_the_same)
{
    CLEANUP(db_close) struct db db;
    assert_no_error(case_create(&db));
    CLEANUP(buffer_release) struct buffer text = {0};
    CLEANUP(buffer_release) struct buffer json = {0};

    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        make_awkward_text(&seed, &text);
        buffer_truncate(&json, 0);
        escape_for_json(&json, buffer_slice(&text));

        assert_true(utf8_is_clean(buffer_slice(&json)));
        assert_true(db_run(&db, "SELECT json_valid(?1) AND NOT ?1 REGEXP '\\p{Cc}|##\\['",
                           VALUES(as_text(json.data))));
        if (utf8_is_clean(buffer_slice(&text))) {
            assert_true(db_run(&db, "SELECT json_extract(?, '$') = ?",
                               VALUES(as_text(json.data), as_text(buffer_text(&text)))));
        }
    }
}

TEST(wrapping_counts_wide_characters_twice)
{
    CLEANUP(buffer_release) struct buffer out = {0};
    struct layout narrow = {.width = 8};
    terminal_add_wrapped(&out, narrow, slice_of("\xe6\x97\xa5\xe6\x9c\xac abc de"), 0, 2);
    assert_string_equal(out.data, "\xe6\x97\xa5\xe6\x9c\xac abc\n  de");
}

int run_escape_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_terminal_gets_no_control_or_direction_characters),
        cmocka_unit_test(a_ci_runner_gets_no_commands),
        cmocka_unit_test(csv_is_quoted_only_where_it_must_be),
        cmocka_unit_test(markdown_gets_no_markup),
        cmocka_unit_test(any_text_makes_printable_json_that_reads_back_the_same),
        cmocka_unit_test(wrapping_counts_wide_characters_twice),
    };
    return cmocka_run_group_tests_name("escape", tests, NULL, NULL);
}
