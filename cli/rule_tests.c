#include "cli/rule_tests.h"

#include <string.h>

#include "analyzers/engine.h"
#include "base/isolate.h"
#include "cli/fixtures.h"
#include "cli/given_rows.h"
#include "cli/investigation.h"
#include "cli/terminal.h"
#include "parsers/input.h"
#include "schema/case.h"

static void mark_forerunners(const struct rule_set *set, const struct rule *rule, bool *is_needed)
{
    VECTOR_FOR_EACH (name, rule->after) {
        for (size_t i = 0; i < set->rules.count; i++)
            is_needed[i] |= rule_matches(set->rules.items[i], slice_of(name->name));
    }
}

/* The set is in running order, so the rules that one comes after all lie before it. */
static struct error *run_with_forerunners(struct db *db, const struct rule_set *set,
                                          const struct rule *rule)
{
    CLEANUP(arena_release) struct arena arena = {0};
    bool *is_needed = arena_allocate(&arena, set->rules.count, sizeof(*is_needed));
    mark_forerunners(set, rule, is_needed);
    for (size_t i = set->rules.count; i-- > 0;) {
        if (is_needed[i])
            mark_forerunners(set, set->rules.items[i], is_needed);
    }

    for (size_t i = 0; i < set->rules.count; i++) {
        if (is_needed[i] && set->rules.items[i] != rule)
            TRY(engine_run_rule(db, set->rules.items[i], NULL));
    }
    return engine_run_rule(db, rule, NULL);
}

struct trial {
    const struct rule_test_run *run;
    const struct rule *rule;
    const struct rule_test *test;
};

struct verdict {
    bool has_passed;
    const char *details;
};

static struct error *store_input(struct db *db, const struct trial *trial)
{
    const struct rule_test *test = trial->test;
    CLEANUP(buffer_release) struct buffer input = {0};
    VECTOR_FOR_EACH (line, test->input_lines) {
        buffer_add_slice(&input, *line);
        buffer_add_char(&input, '\n');
    }

    struct error *error = NULL;
    if (test->gives_rows)
        error = given_rows_store(db, buffer_text(&input));
    else if (input.size > 0)
        error = input_read_bytes(db, "the test's input", buffer_slice(&input));
    TRY(rule_error_at(trial->rule, test->place, error));

    VECTOR_FOR_EACH (fixture, test->fixtures) {
        error = fixture_read(db, trial->rule->path, fixture->name, &trial->run->options->core);
        TRY(rule_error_at(trial->rule, fixture->place, error));
    }
    return NULL;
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
        terminal_add_line(details, "     expected: no finding");

    VECTOR_FOR_EACH (wanted, test->expectations) {
        if (has_finding(db, rule, *wanted))
            continue;
        terminal_add_line(details, "     expected: %s, %s: %s",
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
        terminal_add_line(details, "     found:    %s", query_text(&rows, 0));
}

/* A test that expects nothing passes when the rule is skipped, which its author should know. */
static void add_skip_reason(struct db *db, const struct rule *rule, struct buffer *details)
{
    CLEANUP(query_close)
    struct query skip =
        query_open(db, "SELECT reason FROM rule_runs WHERE rule = ? AND outcome <> 'ran'",
                   VALUES(as_text(rule->id)));
    if (query_next(&skip))
        terminal_add_line(details, "     the rule was skipped: %s", query_text(&skip, 0));
}

static struct error *try_test(void *context, struct arena *arena, void **result)
{
    const struct trial *trial = context;
    const struct rule *rule = trial->rule;
    CLEANUP(db_close) struct db db = {0};
    TRY(case_create(&db));
    investigation_serve(&db, trial->run->options);
    TRY(store_input(&db, trial));
    TRY(engine_prepare(&db, &trial->run->rules->names));
    TRY(run_with_forerunners(&db, trial->run->rules, rule));

    CLEANUP(buffer_release) struct buffer details = {0};
    add_unmet_expectations(&db, rule, trial->test, &details);
    struct verdict *verdict = *result = ARENA_NEW(arena, struct verdict);
    verdict->has_passed = details.size == 0;
    if (!verdict->has_passed)
        add_what_was_found(&db, rule, &details);
    add_skip_reason(&db, rule, &details);
    verdict->details = arena_copy(arena, buffer_slice(&details));
    return rule_error_at(rule, trial->test->place, db_take_error(&db));
}

/* A stranger's test has SQL and patterns of its own. It gets twice the rule's budget, for both. */
static struct error *judge(struct trial trial, bool *has_passed, struct buffer *details)
{
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(isolation_release) struct isolation isolation = {0};
    struct rule_budget budget = trial.rule->budget;
    struct isolation_limits limits = {"the test", 2 * budget.seconds, 0, 2 * budget.mebibytes};
    void *result = NULL;
    struct error *error = trial.rule->is_built_in
                              ? try_test(&trial, &arena, &result)
                              : isolation_run(&isolation, try_test, &trial, limits, &result);
    if (error || !result)
        return error && error->excerpt ? error
                                       : rule_error_at(trial.rule, trial.test->place, error);

    const struct verdict *verdict = result;
    *has_passed = verdict->has_passed;
    buffer_add(details, verdict->details);
    return NULL;
}

bool rule_test_passes(const struct rule_test_run *run, const struct rule *rule,
                      const struct rule_test *test)
{
    CLEANUP(buffer_release) struct buffer details = {0};
    bool has_passed = false;
    error_free(judge((struct trial){run, rule, test}, &has_passed, &details));
    return has_passed;
}

static void run_test(struct rule_test_run *run, const struct rule *rule,
                     const struct rule_test *test)
{
    CLEANUP(buffer_release) struct buffer details = {0};
    bool has_passed = false;
    run->had_trouble |=
        terminal_complain(judge((struct trial){run, rule, test}, &has_passed, &details));
    if (has_passed) {
        run->passed++;
        terminal_add_line(&run->out, "ok   %s: %s", rule->id, test->name);
    } else {
        run->failed++;
        terminal_add_line(&run->out, "FAIL %s: %s (%s:%d)", rule->id, test->name, rule->path,
                          test->line);
    }
    buffer_add_slice(&run->out, buffer_slice(&details));
}

void rule_tests_run(struct rule_test_run *run, const struct rule *rule)
{
    if (rule->tests.count == 0)
        terminal_add_line(&run->out, "none %s: the rule has no tests", rule->id);
    VECTOR_FOR_EACH (test, rule->tests)
        run_test(run, rule, test);
}
