#include "cli/rule_tests.h"

#include <string.h>

#include "analyzers/engine.h"
#include "cli/escape.h"
#include "cli/given_rows.h"
#include "cli/terminal.h"
#include "parsers/input.h"
#include "schema/case.h"

PRINTF_LIKE(2, 3)
static void add_line(struct buffer *out, const char *format, ...)
{
    CLEANUP(buffer_release) struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_add_vformat(&line, format, arguments);
    va_end(arguments);
    escape_for_terminal(out, buffer_slice(&line));
    buffer_add_char(out, '\n');
}

/* The set is in running order, so the rules that one comes after all lie before it. */
static void mark_forerunners(const struct rule_set *set, size_t index, bool *is_needed)
{
    VECTOR_FOR_EACH (name, set->rules.items[index]->after) {
        for (size_t i = 0; i < index; i++)
            is_needed[i] |= rule_matches(set->rules.items[i], slice_of(name->name));
    }
}

static struct error *run_with_forerunners(struct db *db, const struct rule_set *set,
                                          const struct rule *rule)
{
    CLEANUP(arena_release) struct arena arena = {0};
    bool *is_needed = arena_allocate(&arena, set->rules.count, sizeof(*is_needed));
    for (size_t i = set->rules.count; i-- > 0;) {
        is_needed[i] |= set->rules.items[i] == rule;
        if (is_needed[i])
            mark_forerunners(set, i, is_needed);
    }

    for (size_t i = 0; i < set->rules.count; i++) {
        if (is_needed[i])
            TRY(engine_run_rule(db, set->rules.items[i]));
    }
    return NULL;
}

static struct error *diagnose_test_input(struct db *db, const struct rule_set *set,
                                         const struct rule *rule, const struct rule_test *test)
{
    CLEANUP(buffer_release) struct buffer input = {0};
    VECTOR_FOR_EACH (line, test->input_lines) {
        buffer_add_slice(&input, *line);
        buffer_add_char(&input, '\n');
    }

    static const struct file_search no_search;
    TRY(case_create(db));
    core_serve(db, &no_search);
    struct error *error = test->gives_rows
                              ? given_rows_store(db, buffer_text(&input))
                              : input_read_bytes(db, "the test's input", buffer_slice(&input));
    TRY(error_within(error, "%s:%d", rule->path, test->line));
    TRY(engine_prepare(db));
    return run_with_forerunners(db, set, rule);
}

static bool has_finding(struct db *db, const struct rule *rule, struct expectation like)
{
    return db_run(db,
                  "SELECT 1 FROM findings WHERE rule = ? AND coalesce(message REGEXP ?, 1)"
                  " AND coalesce(severity = ?, 1) AND coalesce(confidence = ?, 1)",
                  VALUES(as_text(rule->id), as_text(like.message), as_text(like.severity),
                         as_text(like.confidence))) != 0;
}

static void add_unmet_expectations(struct db *db, const struct rule *rule,
                                   const struct rule_test *test, struct buffer *details)
{
    if (test->expects_none && has_finding(db, rule, (struct expectation){0}))
        add_line(details, "     expected: no finding");

    VECTOR_FOR_EACH (wanted, test->expectations) {
        if (has_finding(db, rule, *wanted))
            continue;
        add_line(details, "     expected: %s, %s: %s",
                 wanted->severity ? wanted->severity : "any severity",
                 wanted->confidence ? wanted->confidence : "any confidence",
                 wanted->message ? wanted->message : "any message");
    }
}

static void add_what_was_found(struct db *db, const struct rule *rule, struct buffer *details)
{
    CLEANUP(query_close)
    struct query rows = query_open(
        db,
        "SELECT format('%s, %s: %s', severity, confidence, message) FROM findings WHERE rule = ?1"
        " UNION ALL SELECT 'no finding' WHERE NOT EXISTS (SELECT 1 FROM findings WHERE rule = ?1)",
        VALUES(as_text(rule->id)));
    while (query_next(&rows))
        add_line(details, "     found:    %s", query_text(&rows, 0));
}

/* A test that expects nothing passes when the rule is skipped, which its author should know. */
static void add_skip_reason(struct db *db, const struct rule *rule, struct buffer *details)
{
    CLEANUP(query_close)
    struct query skip =
        query_open(db, "SELECT reason FROM rule_runs WHERE rule = ? AND outcome <> 'ran'",
                   VALUES(as_text(rule->id)));
    if (query_next(&skip))
        add_line(details, "     the rule was skipped: %s", query_text(&skip, 0));
}

static struct error *judge(struct db *db, const struct rule *rule, const struct rule_test *test,
                           struct buffer *details, bool *has_passed)
{
    add_unmet_expectations(db, rule, test, details);
    bool is_met = details->size == 0;
    if (!is_met)
        add_what_was_found(db, rule, details);
    add_skip_reason(db, rule, details);

    TRY(error_within(db_take_error(db), "%s:%d", rule->path, test->line));
    *has_passed = is_met;
    return NULL;
}

static void run_test(struct rule_test_run *run, const struct rule *rule,
                     const struct rule_test *test)
{
    CLEANUP(db_close) struct db db = {0};
    CLEANUP(buffer_release) struct buffer details = {0};
    bool has_passed = false;
    struct error *error = diagnose_test_input(&db, run->rules, rule, test);
    if (!error)
        error = judge(&db, rule, test, &details, &has_passed);
    run->had_trouble |= terminal_complain(error);

    if (has_passed) {
        run->passed++;
        add_line(&run->out, "ok   %s: %s", rule->id, test->name);
    } else {
        run->failed++;
        add_line(&run->out, "FAIL %s: %s (%s:%d)", rule->id, test->name, rule->path, test->line);
    }
    buffer_add_slice(&run->out, buffer_slice(&details));
}

void rule_tests_run(struct rule_test_run *run, const struct rule *rule)
{
    if (rule->tests.count == 0)
        add_line(&run->out, "none %s: the rule has no tests", rule->id);
    VECTOR_FOR_EACH (test, rule->tests)
        run_test(run, rule, test);
}
