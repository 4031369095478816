/* triage rules list | show RULE | test [PATH...] */
#include <string.h>

#include "analyzers/engine.h"
#include "cli/active_rules.h"
#include "cli/commands.h"
#include "cli/escape.h"
#include "cli/output.h"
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
    core_serve(&work->empty_case, &work->options->core.search);
    TRY(engine_prepare(&work->empty_case));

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
    table_writer *write;
    TRY(table_find_writer(work->options->format, &write));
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
    write(&work->out, &rows);
    return db_take_error(db);
}

static struct error *show_rule(struct work *work)
{
    if (work->options->operands.count != 1)
        return error_new("expected 'triage rules show RULE'; see 'triage rules list'");
    const char *name = options_take_operand(work->options);
    TRY(load_rules(work));
    TRY(rule_set_check_name(&work->rules, slice_of(name)));

    /* An id wins over a family of the same name, so that the output is one usable rule file. */
    bool is_id = false;
    VECTOR_FOR_EACH (rule, work->rules.rules)
        is_id |= strcmp((*rule)->id, name) == 0;

    VECTOR_FOR_EACH (rule, work->rules.rules) {
        if (is_id ? strcmp((*rule)->id, name) != 0 : !rule_matches(*rule, slice_of(name)))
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
    TRY(load_rules(work));

    bool wants_built_in = options->rule_paths.count == 0;
    struct rule_test_run run = {.rules = &work->rules};
    VECTOR_FOR_EACH (rule, work->rules.rules) {
        if (!(*rule)->is_disabled && (*rule)->is_built_in == wants_built_in)
            rule_tests_run(&run, *rule);
    }

    work->out = run.out;
    work->had_trouble |= run.had_trouble;
    work->has_failed_test = run.failed > 0;
    buffer_add_format(&work->out, "%zu passed, %zu failed\n", run.passed, run.failed);
    return NULL;
}

static struct error *run_action(struct work *work)
{
    static const unsigned common = OPTION_RULES | OPTION_OUTPUT;
    static const struct {
        const char *name;
        struct error *(*run)(struct work *work);
        unsigned own_options;
    } actions[] = {
        {"list", list_rules, OPTION_FORMAT | OPTION_DISABLE | OPTION_SET},
        {"show", show_rule, 0},
        {"test", test_rules, OPTION_DISABLE | OPTION_SET},
    };

    const char *name = options_take_operand(work->options);
    for (size_t i = 0; name && i < COUNT_OF(actions); i++) {
        if (strcmp(name, actions[i].name) != 0)
            continue;
        TRY(options_allow_only(work->options, common | actions[i].own_options,
                               arena_format(&work->options->arena, "rules %s", name)));
        TRY(output_check(work->options));
        TRY(actions[i].run(work));
        return output_write(work->options->output_path, buffer_slice(&work->out));
    }
    return error_new("expected 'triage rules list', 'show RULE' or 'test [PATH...]'");
}

enum exit_status command_rules(struct options *options)
{
    CLEANUP(work_release) struct work work = {.options = options};
    if (terminal_complain(run_action(&work)) || work.had_trouble)
        return STATUS_TROUBLE;
    return work.has_failed_test ? STATUS_FOUND : STATUS_CLEAN;
}
