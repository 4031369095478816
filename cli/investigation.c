#include "cli/investigation.h"

#include <stdlib.h>
#include <string.h>

#include "analyzers/engine.h"
#include "cli/active_rules.h"
#include "cli/output.h"
#include "parsers/bp/bp.h"
#include "parsers/formats.h"
#include "schema/case.h"

static void fail_input(void *context, struct error *error)
{
    struct investigation *investigation = context;
    db_run(&investigation->db, "INSERT INTO unread_inputs VALUES (?)",
           VALUES(as_text(error->message)));
    terminal_complain(error);
    investigation->unread_count++;
}

static bool is_our_output(void *context, const char *path)
{
    const struct investigation *investigation = context;
    return output_option_naming(investigation->options, path) != NULL;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* In name order, so that ids and reports do not depend on the order of the arguments. */
bool investigation_read(struct investigation *investigation, string_list paths)
{
    struct input_reader reader = {
        .db = &investigation->db,
        .options = investigation->options->input,
        .core = investigation->options->core,
        .fail = fail_input,
        .is_excluded = is_our_output,
        .context = investigation,
    };
    if (paths.count > 0)
        qsort(paths.items, paths.count, sizeof(*paths.items), compare_paths);

    for (size_t i = 0; i < paths.count; i++) {
        if (i == 0 || strcmp(paths.items[i], paths.items[i - 1]) != 0)
            input_read(&reader, paths.items[i]);
    }
    return reader.read_count > 0;
}

void investigation_serve(struct db *db, const struct options *options)
{
    core_serve(db, &options->core.search, options->input.limits);
    bp_serve(db, options->input.limits);
}

/* To copy a case whole is much faster than to merge it, and keeps the tables that its user added.
 */
static bool is_one_saved_case(const struct options *options, struct stat *status)
{
    const char *path = options->operands.count == 1 ? options->operands.items[0] : "-";
    return !options->case_path && formats_allow(&options->input, FORMAT_CASE) &&
           strcmp(path, "-") != 0 && case_is_at(path) && stat(path, status) == 0;
}

static struct error *open_case(struct investigation *investigation, string_list *inputs)
{
    const struct options *options = investigation->options;
    if (options->case_path)
        return case_file_open(&investigation->file, options->case_path, &investigation->db);
    if (!is_one_saved_case(options, &investigation->origin))
        return case_create(&investigation->db);
    inputs->count = 0;
    if (options->input.explain)
        options->input.explain(NULL, inputs->items[0],
                               "taken for a saved case, by its SQLite header");
    return error_within(case_load(&investigation->db, inputs->items[0]), "%s", inputs->items[0]);
}

static struct error *prepare(struct investigation *investigation, string_list *inputs)
{
    const struct options *options = investigation->options;
    if (inputs->count == 0 && !investigation->may_be_empty)
        return error_new("no input was named; see 'triage --help'");
    TRY(output_check(options));
    TRY(active_rules_load(&investigation->rules, options, &investigation->has_failed_rule));
    TRY(open_case(investigation, inputs));
    investigation_serve(&investigation->db, options);
    return NULL;
}

struct error *investigation_analyse(struct investigation *investigation)
{
    struct db *db = &investigation->db;
    TRY(engine_prepare(db, &investigation->rules.names));
    if (!investigation->may_be_empty && !db_run(db, "SELECT count(*) FROM dumps", NO_VALUES))
        return error_new("the case holds no dump");

    VECTOR_FOR_EACH (rule, investigation->rules.rules) {
        if (!active_rules_run(db, *rule))
            investigation->has_failed_rule = true;
    }
    return NULL;
}

bool investigation_load(struct investigation *investigation, const struct options *options)
{
    investigation->options = options;
    string_list inputs = options->operands;
    return !terminal_complain(prepare(investigation, &inputs)) &&
           (inputs.count == 0 || investigation_read(investigation, inputs));
}

bool investigation_open(struct investigation *investigation, const struct options *options)
{
    return investigation_load(investigation, options) &&
           !terminal_complain(investigation_analyse(investigation));
}

bool investigation_finish(struct investigation *investigation, struct slice result)
{
    const struct options *options = investigation->options;
    bool had_trouble = investigation->unread_count > 0 || investigation->has_failed_rule;
    /* Saved first, because a reader that closes the pipe ends us. */
    if (options->case_path)
        had_trouble |= terminal_complain(case_file_save(&investigation->file, &investigation->db));
    had_trouble |= terminal_complain(output_write(options->output_path, result));
    return !had_trouble;
}

void investigation_release(struct investigation *investigation)
{
    db_close(&investigation->db);
    case_file_close(&investigation->file);
    rule_set_release(&investigation->rules);
}
