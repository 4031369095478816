/* Reading rule files, and turning their rows into findings. */
#include "analyzers/engine.h"
#include "analyzers/rule_set.h"
#include "base/file.h"
#include "parsers/input.h"
#include "tests/unit/support.h"

#define HEADER "-- rule: r\n-- title: t\n-- severity: warning\n"

static struct error *run_rule(struct db *db, const char *text)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct rule *rule;
    TRY(rule_parse(&arena, "r.sql", slice_of(text), &rule));
    return engine_run_rule(db, rule, NULL);
}

static void open_series(struct db *db)
{
    load_fixture(db, "series/a.txt");
    add_fixture(db, "series/b.txt");
    add_fixture(db, "series/c.txt");
    assert_no_error(engine_prepare(db, NULL));
}

TEST(a_header_with_wrapped_values_prose_and_windows_line_ends)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct rule *rule;
    struct slice text = slice_of("\xef\xbb\xbf-- rule: a.b\r\n-- title: T\r\n-- severity: note\r\n"
                                 "-- param: x = 1 2\r\n--\r\n-- note: this is prose\r\n"
                                 "-- advice: one\r\n--   two: three\r\n\r\nSELECT 1\r\n");
    assert_no_error(rule_parse(&arena, "r.sql", text, &rule));
    assert_string_equal(rule->id, "a.b");
    assert_string_equal(rule->advice, "one two: three");
    assert_string_equal(rule->parameters.items[0].value, "1 2");
    assert_string_equal(rule->query, "SELECT 1\r\n");
    assert_true(rule_matches(rule, slice_of("a")) && !rule_matches(rule, slice_of("a.")));
}

TEST(each_fault_is_given_with_its_line)
{
    static const char *const faults[][2] = {
        {"", "r.sql:1:1: the header has no '-- rule"},
        {"-- rule: a b\n", "r.sql:1:10: expected an id"},
        {"-- rule: r\n-- severity: note\nSELECT 1", "r.sql:1:1: the header has no '-- title"},
        {"-- rule: r\n-- severity: fatal\n", "r.sql:2:14: expected the severity"},
        {"-- rule: r\n-- titel: t\n", "r.sql:2:4: unknown key 'titel'; did you mean 'title'?"},
        {"-- rule: r\n--\xc2\xa0title: t\n", "r.sql:2:1: found a no-break space"},
        {"-- rule: r\r-- title: t\r", "r.sql:1:11: expected UTF-8 text with LF or CRLF"},
        {HEADER "-- rule: s\n", "r.sql:4:4: 'rule' is given twice"},
        {HEADER "-- param: x\n", "r.sql:4:11: expected 'param: name = value'"},
        {HEADER, "r.sql:3:14: expected a query"},
        {HEADER "-- needs: nothing\nSELECT 1 AS message", "r.sql:4:11: no such table: nothing"},
        {HEADER "SELECT 1 AS message\nFROM threads\nWHERE nmae",
         "r.sql:6:7: no such column: nmae; did you mean 'name'?"},
        {HEADER "SELECT 1 AS message\nFROM thraeds",
         "r.sql:5:6: no such table: thraeds; did you mean 'threads'?"},
        {HEADER "SELECT 1 AS message\nWHERE :limit", "r.sql:5:7: ':limit' is not declared"},
        {HEADER "SELECT '\xc3\xa9', thread_lable(1)",
         "4:13: no such function: thread_lable; did you mean 'thread_label'?"},
        {HEADER "SELECT name FORM threads",
         "4:13: near \"threads\": syntax error; did you mean 'FROM'?"},
        {HEADER "SELECT t.cpu_s FROM threads t",
         "4:10: no such column: t.cpu_s; did you mean 'cpu_seconds'?"},
        {HEADER "SELECT lock_name FROM dumps", "there is one in lock_waits"},
        {HEADER "SELECT 1 AS mesage", "4:13: the query has no 'message' column; is 'mesage' meant"},
        {HEADER "-- param: limit = 1\nSELECT :limt AS message", "did you mean 'limit'?"},
        {HEADER "--\n-- advise: x\nSELECT 1", "5:4: unknown key 'advise'; did you mean 'advice'?"},
        {HEADER "SELECT 1", "r.sql:4:1: the query has no 'message' column"},
        {HEADER "SELECT NULL AS message", "r.sql:4:1: the query gave a NULL message"},
        {HEADER "SELECT 1 AS message;\nSELECT 2", "r.sql:5:1: expected one query"},
        {HEADER "DELETE FROM threads", "r.sql:4:1: expected a query that only reads"},
        {HEADER "SELECT 1 AS message, 999 AS thread_id", "'999' as thread_id"},
        {HEADER "SELECT 1 AS message, 999 AS caused_by", "'999' as caused_by"},
        {HEADER "SELECT 1 AS message, 'sure' AS confidence", "found 'sure'"},
        {HEADER "SELECT 1 AS message, 'witness' AS role", "found 'witness'"},
        {HEADER "SELECT 'a' REGEXP '(' AS message", "r.sql:4:1: bad regular expression"},
        {HEADER "SELECT 1\n-- expect: x", "r.sql:5:4: 'expect' must follow"},
        {HEADER "SELECT 1\n-- test: x\n--| y", "r.sql:5:10: the test expects nothing"},
        {HEADER "SELECT 1\n-- test: x\n-- expect-nothing", "r.sql:6:4: unknown key"},
        {HEADER "SELECT 1\n-- test: x\n-- expect: (", "r.sql:6:12: bad regular expression"},
    };
    CLEANUP(db_close) struct db db;
    open_series(&db);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_error(run_rule(&db, faults[i][0]), faults[i][1]);
    assert_rows(&db, "SELECT count(*) FROM findings", "0");
}

TEST(one_threads_problem_in_three_dumps_is_one_finding_about_the_latest)
{
    CLEANUP(db_close) struct db db;
    open_series(&db);
    assert_no_error(run_rule(&db, HEADER "SELECT id AS thread_id, format('used %g s', cpu_seconds)"
                                         " AS message FROM threads WHERE name GLOB 'order-1*'"));
    assert_rows(&db, "SELECT severity, confidence, message FROM findings",
                "warning|likely|used 59.5 s");
    assert_rows(&db, "SELECT count(*) FROM finding_dumps", "3");
    assert_rows(&db, "SELECT thread_label(thread_id), role FROM finding_threads",
                "order-1 /checkout|culprit");
    assert_rows(&db, "SELECT base_name(file), text GLOB '\"order-1 /checkout\"*' FROM evidence",
                "b.txt|1");
}

TEST(the_gravest_row_leads_and_a_culprit_is_not_also_a_victim)
{
    CLEANUP(db_close) struct db db;
    open_series(&db);
    assert_no_error(run_rule(&db, HEADER "SELECT 1 AS key, id AS thread_id, id AS victim_id,"
                                         " cpu_seconds AS message, cpu_line AS evidence,"
                                         " iif(cpu_seconds = 26, 'error', 'note') AS severity"
                                         " FROM threads WHERE name = 'listener'"));
    assert_rows(&db, "SELECT severity, message FROM findings", "error|26.0");
    assert_rows(&db, "SELECT role FROM finding_threads", "culprit");
    assert_rows(&db, "SELECT substr(text, 1, 19) FROM evidence", "CPU usage total: 26");
}

TEST(evidence_may_be_citations_or_plain_text)
{
    CLEANUP(db_close) struct db db;
    open_series(&db);
    assert_no_error(run_rule(&db,
                             HEADER "SELECT 'a' AS message, 1 AS dump_id,"
                                    " cite(1, 3, 'why') || cite(1, NULL) || cite(2, 3) AS evidence"
                                    " UNION ALL SELECT 'b', 1, '12:30 is late'"));
    assert_rows(&db, "SELECT finding_id, dump_id, line, text, meaning FROM evidence",
                "1|1|3|UTF-8|why\n1|2|3|UTF-8|NULL\n2|1|NULL|12:30 is late|NULL");
}

TEST(a_rule_without_its_evidence_is_skipped)
{
    CLEANUP(db_close) struct db db;
    open_series(&db);
    assert_no_error(run_rule(&db, HEADER "-- needs: threads, crashes\nSELECT 1 AS message"));
    assert_rows(&db, "SELECT outcome, reason, (SELECT count(*) FROM findings) FROM rule_runs",
                "skipped|the input has nothing for the table crashes|0");
}

TEST(each_built_in_rule_has_a_test_that_fires_and_one_that_must_not)
{
    CLEANUP(rule_set_release) struct rule_set set = {0};
    assert_no_error(rule_set_add_built_in(&set));
    assert_true(set.rules.count > 0);
    VECTOR_FOR_EACH (rule, set.rules) {
        size_t quiet_count = 0;
        assert_no_error(rule_read_tests(&set.arena, *rule));
        VECTOR_FOR_EACH (test, (*rule)->tests)
            quiet_count += test->expects_none;
        assert_in_range(quiet_count, 1, (*rule)->tests.count - 1);
        assert_non_null((*rule)->false_positives);
    }
}

TEST(a_mutated_rule_file_runs_or_is_refused_by_name)
{
    CLEANUP(buffer_release) struct buffer whole = {0};
    CLEANUP(buffer_release) struct buffer mutant = {0};
    assert_no_error(file_read("analyzers/rules/crash.sql", SIZE_MAX, &whole));
    CLEANUP(db_close) struct db db;
    load_fixture(&db, "crash.txt");
    assert_no_error(engine_prepare(&db, NULL));

    uint64_t seed = 6;
    for (int round = 0; round < 1000; round++) {
        mutate(&seed, buffer_slice(&whole), &mutant);
        struct error *error = run_rule(&db, buffer_text(&mutant));
        if (error)
            assert_error(error, "r.sql:");
        db_execute(&db, "DELETE FROM rule_runs");
    }
}

int run_rule_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_with_wrapped_values_prose_and_windows_line_ends),
        cmocka_unit_test(each_fault_is_given_with_its_line),
        cmocka_unit_test(one_threads_problem_in_three_dumps_is_one_finding_about_the_latest),
        cmocka_unit_test(the_gravest_row_leads_and_a_culprit_is_not_also_a_victim),
        cmocka_unit_test(evidence_may_be_citations_or_plain_text),
        cmocka_unit_test(a_rule_without_its_evidence_is_skipped),
        cmocka_unit_test(each_built_in_rule_has_a_test_that_fires_and_one_that_must_not),
        cmocka_unit_test(a_mutated_rule_file_runs_or_is_refused_by_name),
    };
    return cmocka_run_group_tests_name("rule", tests, NULL, NULL);
}
