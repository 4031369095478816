/* triage rules list | show RULE | new NAME | test [PATH...] | explain RULE INPUT... | reference */
#include <string.h>

#include "analyzers/engine.h"
#include "cli/active_rules.h"
#include "cli/commands.h"
#include "cli/escape.h"
#include "cli/explanation.h"
#include "cli/investigation.h"
#include "cli/new_rule.h"
#include "cli/output.h"
#include "cli/reference.h"
#include "cli/rule_tests.h"
#include "cli/table.h"
#include "schema/case.h"

struct work {
    struct options *options;
    struct rule_set rules;
    struct db empty_case;
    struct buffer out;
    bool had_trouble;
    bool has_failed_test;
};

static void work_release(struct work *work)
{
    rule_set_release(&work->rules);
    db_close(&work->empty_case);
    buffer_release(&work->out);
}

/* Running the user's rules on an empty case finds the faults in their SQL. */
static struct error *load_rules(struct work *work)
{
    TRY(active_rules_load(&work->rules, work->options, &work->had_trouble));
    TRY(case_create(&work->empty_case));
    investigation_serve(&work->empty_case, work->options);
    TRY(engine_prepare(&work->empty_case, &work->rules.names));

    VECTOR_FOR_EACH (entry, work->rules.rules) {
        struct rule *rule = *entry;
        if (!rule->is_built_in && !active_rules_run(&work->empty_case, rule)) {
            rule->is_disabled = true;
            work->had_trouble = true;
        }
    }
    return NULL;
}

static void add_to_list(struct db *db, const struct rule *rule)
{
    CLEANUP(buffer_release) struct buffer parameters = {0};
    VECTOR_FOR_EACH (parameter, rule->parameters) {
        buffer_add_format(&parameters, "%s%s=%s", parameters.size > 0 ? " " : "", parameter->name,
                          parameter->value);
    }
    db_run(db, "INSERT INTO listed_rules VALUES (?, ?, ?, ?)",
           VALUES(as_text(rule->id), as_text(severity_name(rule->severity)), as_text(rule->title),
                  as_text(parameters.data)));
}

static struct error *list_rules(struct work *work)
{
    struct table_style style = {0};
    TRY(error_within(table_set_format(&style, work->options->format), "--format"));
    if (work->options->operands.count > 0)
        return error_new("'rules list' takes no operand; name rule files with --rules");
    TRY(load_rules(work));

    struct db *db = &work->empty_case;
    db_execute(db, "CREATE TEMP TABLE listed_rules (rule, severity, title, parameters)");
    VECTOR_FOR_EACH (rule, work->rules.rules) {
        if (!(*rule)->is_disabled)
            add_to_list(db, *rule);
    }
    CLEANUP(query_close)
    struct query rows = query_open(db, "SELECT * FROM listed_rules ORDER BY rule", NO_VALUES);
    table_write(&work->out, &rows, &style);
    return db_take_error(db);
}

/* An id wins over a family of the same name. */
static bool is_named(const struct rule_set *rules, const struct rule *rule, const char *name)
{
    const struct rule *exact = rule_set_find(rules, name);
    return exact ? rule == exact : rule_matches(rule, slice_of(name));
}

static struct error *show_rule(struct work *work)
{
    if (work->options->operands.count != 1)
        return error_new("expected 'triage rules show RULE'; see 'triage rules list'");
    const char *name = options_take_operand(work->options);
    TRY(load_rules(work));
    TRY(rule_set_check_name(&work->rules, slice_of(name)));

    VECTOR_FOR_EACH (rule, work->rules.rules) {
        if (!is_named(&work->rules, *rule, name))
            continue;
        if (work->out.size > 0)
            buffer_add_char(&work->out, '\n');
        escape_keeping_lines(&work->out, slice_of((*rule)->text));
    }
    return NULL;
}

static struct error *test_rules(struct work *work)
{
    struct options *options = work->options;
    for (const char *path; (path = options_take_operand(options));)
        VECTOR_ADD(&options->arena, options->rule_paths, path);
    bool wants_built_in = options->rule_paths.count == 0;
    options->has_no_user_rules |= wants_built_in;
    TRY(load_rules(work));

    VECTOR_FOR_EACH (rule, work->rules.rules)
        TRY(wants_built_in ? rule_read_tests(&work->rules.arena, *rule) : NULL);

    struct rule_test_run run = {&work->rules, options};
    VECTOR_FOR_EACH (rule, work->rules.rules) {
        if (!(*rule)->is_disabled && !(*rule)->is_standing &&
            (*rule)->is_built_in == wants_built_in)
            rule_tests_run(&run, *rule);
    }

    work->out = run.out;
    work->had_trouble |= run.had_trouble;
    work->has_failed_test = run.failed > 0;
    buffer_add_format(&work->out, "%zu passed, %zu failed\n", run.passed, run.failed);
    return NULL;
}

static struct error *write_new_rule(struct work *work)
{
    struct options *options = work->options;
    if (options->operands.count != 1)
        return error_new("expected 'triage rules new NAME'");
    struct new_rule rule;
    TRY(new_rule_name(&options->arena, options_take_operand(options), &rule));

    /* "-o -" prints it. */
    const char *path = options_has(options, OPTIONS_OUTPUT) ? options->output_path : rule.path;
    options->output_path = NULL;
    new_rule_add_template(&work->out, rule.id);
    if (!path)
        return NULL;
    TRY(new_rule_save(path, buffer_slice(&work->out)));
    buffer_truncate(&work->out, 0);
    terminal_add_line(&work->out, "Wrote %s. Edit it, and then run: triage rules test %s", path,
                      path);
    return NULL;
}

static struct error *explain_rule(struct work *work)
{
    struct options *options = work->options;
    if (options->operands.count < 2)
        return error_new("expected 'triage rules explain RULE INPUT...'");
    const char *name = options_take_operand(options);
    struct slice stem = slice_of(name);
    bool is_file = slice_drop_suffix(&stem, ".sql");
    if (is_file)
        VECTOR_ADD(&options->arena, options->rule_paths, name);

    CLEANUP(investigation_release) struct investigation investigation = {0};
    work->had_trouble = !investigation_open(&investigation, options);
    if (work->had_trouble)
        return NULL;
    work->had_trouble = investigation.has_failed_rule || investigation.unread_count > 0;
    if (!is_file)
        TRY(rule_set_check_name(&investigation.rules, slice_of(name)));

    VECTOR_FOR_EACH (rule, investigation.rules.rules) {
        if (is_file ? strcmp((*rule)->path, name) != 0
                    : !is_named(&investigation.rules, *rule, name))
            continue;
        buffer_add(&work->out, work->out.size > 0 ? "\n\n" : "");
        explanation_add(&work->out, &investigation.db, *rule, output_layout(options).columns);
    }
    return db_take_error(&investigation.db);
}

static struct error *write_reference(struct work *work)
{
    if (work->options->operands.count > 0)
        return error_new("'rules reference' takes no operand");
    work->options->has_no_user_rules = true;
    TRY(load_rules(work));
    reference_add_all(&work->out, &work->empty_case, &work->rules);
    return db_take_error(&work->empty_case);
}

static enum exit_status perform(struct options *options, struct error *(*action)(struct work *work))
{
    CLEANUP(work_release) struct work work = {.options = options};
    if (terminal_complain(output_check(options)) || terminal_complain(action(&work)) ||
        terminal_complain(output_write(options->output_path, buffer_slice(&work.out))) ||
        work.had_trouble)
        return STATUS_TROUBLE;
    return work.has_failed_test ? STATUS_FOUND : STATUS_CLEAN;
}

enum exit_status command_rules_list(struct options *options)
{
    return perform(options, list_rules);
}

enum exit_status command_rules_show(struct options *options)
{
    return perform(options, show_rule);
}

enum exit_status command_rules_new(struct options *options)
{
    return perform(options, write_new_rule);
}

enum exit_status command_rules_test(struct options *options)
{
    return perform(options, test_rules);
}

enum exit_status command_rules_explain(struct options *options)
{
    return perform(options, explain_rule);
}

enum exit_status command_rules_reference(struct options *options)
{
    return perform(options, write_reference);
}
