#include "tests/unit/support.h"

#include <string.h>

#include "analyzers/engine.h"
#include "analyzers/rule_set.h"
#include "base/file.h"
#include "base/hash.h"
#include "parsers/input.h"
#include "schema/case.h"

void assert_no_error(struct error *error)
{
    if (error)
        fail_msg("%s", error->message);
}

void assert_error(struct error *error, const char *part)
{
    if (!error || !strstr(error->message, part))
        fail_msg("expected an error with '%s', found '%s'", part, error ? error->message : "none");
    error_free(error);
}

void assert_rows(struct db *db, const char *sql, const char *expected)
{
    CLEANUP(buffer_release) struct buffer found = {0};
    CLEANUP(query_close) struct query rows = query_prepare(db, sql);
    for (const char *row_break = ""; query_next(&rows); row_break = "\n") {
        buffer_add(&found, row_break);
        for (int i = 0; i < sqlite3_column_count(rows.statement); i++) {
            buffer_add(&found, i > 0 ? "|" : "");
            buffer_add(&found, query_is_null(&rows, i) ? "NULL" : query_text(&rows, i));
        }
    }
    assert_no_error(db_take_error(db));
    assert_string_equal(buffer_text(&found), expected);
}

void read_fixture(const char *name, struct buffer *contents)
{
    CLEANUP(buffer_release) struct buffer path = {0};
    buffer_add_format(&path, "tests/fixtures/%s", name);
    assert_no_error(file_read(path.data, SIZE_MAX, contents));
}

void load_text(struct db *db, struct slice text)
{
    assert_no_error(case_create(db));
    assert_no_error(input_read_bytes(db, "input", text));
}

void load_fixture(struct db *db, const char *name)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    read_fixture(name, &text);
    load_text(db, buffer_slice(&text));
}

void add_fixture(struct db *db, const char *name)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    read_fixture(name, &text);
    assert_no_error(input_read_bytes(db, name, buffer_slice(&text)));
}

void analyse(struct db *db)
{
    CLEANUP(rule_set_release) struct rule_set set = {0};
    assert_no_error(rule_set_add_built_in(&set));
    assert_no_error(rule_set_order(&set));
    assert_no_error(engine_prepare(db, NULL));
    VECTOR_FOR_EACH (rule, set.rules)
        assert_no_error(engine_run_rule(db, *rule, NULL));
}

size_t random_below(uint64_t *seed, size_t limit)
{
    *seed = hash_number(0, *seed);
    return (size_t)(*seed % limit);
}

static void change_once(uint64_t *seed, struct slice text, struct buffer *changed)
{
    static const char *const insertions[] = {
        "\"",
        "\n",
        "\r",
        "(",
        ")",
        ":",
        "@",
        "--",
        "\xff",
        "0xFFFFFFFFFFFFFFFF",
        "99999999999999999999",
    };
    static const size_t longest_span = 300;

    size_t at = random_below(seed, text.size + 1);
    size_t span = random_below(seed, longest_span);
    buffer_add_slice(changed, slice_first(text, at));
    switch (random_below(seed, 4)) {
    case 0:
        at += span;
        break;
    case 1:
        buffer_add_slice(changed, slice_first(slice_from(text, random_below(seed, at + 1)), span));
        break;
    case 2:
        buffer_add(changed, insertions[random_below(seed, COUNT_OF(insertions))]);
        break;
    default:
        buffer_add_char(changed, (char)random_below(seed, UINT8_MAX + 1));
        at++;
    }
    buffer_add_slice(changed, slice_from(text, at));
}

void mutate(uint64_t *seed, struct slice text, struct buffer *mutant)
{
    buffer_truncate(mutant, 0);
    buffer_add_slice(mutant, text);
    for (size_t count = 1 + random_below(seed, 8); count > 0; count--) {
        struct buffer changed = {0};
        change_once(seed, buffer_slice(mutant), &changed);
        buffer_release(mutant);
        *mutant = changed;
    }
}
