#include "cli/investigation.h"

#include <stdlib.h>
#include <string.h>

#include "analyzers/engine.h"
#include "base/file.h"
#include "cli/active_rules.h"
#include "cli/output.h"
#include "parsers/input.h"
#include "schema/case.h"

struct reading {
    struct investigation *investigation;
    size_t read_count;
    size_t passed_over_count;
};

static void fail_input(struct reading *reading, struct error *error)
{
    db_run(&reading->investigation->db, "INSERT INTO unread_inputs VALUES (?)",
           VALUES(as_text(error->message)));
    terminal_complain(error);
    reading->investigation->unread_count++;
}

static struct error *read_file(struct reading *reading, const char *path)
{
    TRY(input_read(&reading->investigation->db, path, &reading->investigation->options->core));
    reading->read_count++;
    return NULL;
}

static void visit_file(void *context, const char *path, struct error *error)
{
    struct reading *reading = context;
    if (!error && output_option_naming(reading->investigation->options, path))
        return;
    if (!error)
        error = read_file(reading, path);

    if (error && error->kind == ERROR_UNRECOGNISED) {
        reading->passed_over_count++;
        error_free(error);
    } else if (error) {
        fail_input(reading, error);
    }
}

static struct error *read_directory(struct reading *reading, const char *path)
{
    const struct investigation *investigation = reading->investigation;
    size_t count_before = reading->read_count + investigation->unread_count;
    reading->passed_over_count = 0;
    file_walk(path, visit_file, reading);
    if (reading->read_count + investigation->unread_count > count_before)
        return NULL;

    size_t count = reading->passed_over_count;
    return error_new("%s: the directory holds no dump or saved case (%zu other %s passed over)",
                     path, count, count == 1 ? "file" : "files");
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* In name order, so that ids and reports do not depend on the order of the arguments. */
static size_t read_inputs(struct investigation *investigation)
{
    struct reading reading = {.investigation = investigation};
    string_list paths = investigation->options->operands;
    qsort(paths.items, paths.count, sizeof(*paths.items), compare_paths);

    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        if (i > 0 && strcmp(path, paths.items[i - 1]) == 0)
            continue;
        bool is_directory = strcmp(path, "-") != 0 && file_is_directory(path);
        struct error *error =
            is_directory ? read_directory(&reading, path) : read_file(&reading, path);
        if (error)
            fail_input(&reading, error);
    }
    return reading.read_count;
}

static struct error *prepare(struct investigation *investigation)
{
    const struct options *options = investigation->options;
    if (options->operands.count == 0)
        return error_new("no input was named; see 'triage --help'");
    TRY(output_check(options));
    TRY(active_rules_load(&investigation->rules, options, &investigation->has_failed_rule));
    if (options->case_path)
        TRY(case_file_open(&investigation->file, options->case_path, &investigation->db));
    else
        TRY(case_create(&investigation->db));

    db_execute(&investigation->db, "CREATE TEMP TABLE unread_inputs (message TEXT NOT NULL)");
    return db_take_error(&investigation->db);
}

static struct error *analyse(struct investigation *investigation)
{
    struct db *db = &investigation->db;
    core_serve(db, &investigation->options->core.search);
    TRY(engine_prepare(db));
    if (!db_run(db, "SELECT count(*) FROM dumps", NO_VALUES))
        return error_new("the case holds no dump");

    VECTOR_FOR_EACH (rule, investigation->rules.rules) {
        if (!active_rules_run(db, *rule))
            investigation->has_failed_rule = true;
    }
    return NULL;
}

bool investigation_open(struct investigation *investigation, const struct options *options)
{
    *investigation = (struct investigation){.options = options};
    return !terminal_complain(prepare(investigation)) && read_inputs(investigation) > 0 &&
           !terminal_complain(analyse(investigation));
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
