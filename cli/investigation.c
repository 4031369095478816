#include "cli/investigation.h"

#include <string.h>

#include "analyzers/engine.h"
#include "cli/active_rules.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "parsers/bp/bp.h"
#include "parsers/formats.h"
#include "schema/case.h"
#include "schema/merge.h"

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

static void show_progress(size_t done, size_t total)
{
    progress_bar_count("reading", done, total);
}

static int64_t count_dumps(struct db *db)
{
    return db_run(db, "SELECT count(*) FROM dumps", NO_VALUES);
}

bool investigation_read(struct investigation *investigation, string_list paths)
{
    struct input_reader reader = {
        .db = &investigation->db,
        .options = investigation->options->input,
        .core = investigation->options->core,
        .fail = fail_input,
        .is_excluded = is_our_output,
        .progress = show_progress,
        .context = investigation,
    };
    int64_t dumps_before = count_dumps(&investigation->db);
    progress_bar_start();
    input_read_all(&reader, paths.items, paths.count);
    progress_bar_clear();
    /* An input that failed partway may have given dumps first. */
    return reader.read_count > 0 || count_dumps(&investigation->db) > dumps_before;
}

void investigation_serve(struct db *db, const struct options *options)
{
    core_serve(db, &options->core.search, options->input.limits);
    bp_serve(db, options->input.limits);
}

/* Copying a case is much faster than merging it, and keeps the tables that its user added. */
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
        TRY(case_file_open(&investigation->file, options->case_path, &investigation->db));
    if (investigation->file.exists)
        return NULL;
    if (!is_one_saved_case(options, &investigation->origin))
        return case_create(&investigation->db);
    inputs->count = 0;
    if (options->input.explain)
        options->input.explain(NULL, inputs->items[0],
                               "taken for a saved case, by its SQLite header");
    return error_within(case_load(&investigation->db, inputs->items[0]), "%s", inputs->items[0]);
}

static struct error *load_settings(struct investigation *investigation)
{
    const struct options *options = investigation->options;
    TRY(output_check(options));
    TRY(active_rules_load(&investigation->rules, options, &investigation->has_failed_rule));
    return options->known_path ? known_load(&investigation->known, options->known_path) : NULL;
}

static struct error *prepare(struct investigation *investigation, string_list *inputs)
{
    if (inputs->count == 0 && !investigation->may_be_empty)
        return error_new("no input was named; see 'triage --help'");
    TRY(load_settings(investigation));
    TRY(open_case(investigation, inputs));
    investigation_serve(&investigation->db, investigation->options);
    return NULL;
}

static struct error *check_has_dump(const struct investigation *investigation, struct db *db)
{
    bool has_dump = count_dumps(db) > 0;
    TRY(db_take_error(db));
    return has_dump || investigation->may_be_empty ? NULL : error_new("the case holds no dump");
}

static struct error *analyse(struct investigation *investigation, struct db *db)
{
    TRY(check_has_dump(investigation, db));
    progress_bar_start();
    TRY(engine_prepare(db, &investigation->rules.names));

    size_t count = investigation->rules.rules.count;
    for (size_t i = 0; i < count; i++) {
        progress_bar_count("analysing", i, count);
        if (!active_rules_run(db, investigation->rules.rules.items[i]))
            investigation->has_failed_rule = true;
    }
    progress_bar_clear();
    known_mark(&investigation->known, db);
    return db_take_error(db);
}

struct error *investigation_analyse(struct investigation *investigation)
{
    return analyse(investigation, &investigation->db);
}

struct error *investigation_analyse_for(struct investigation *investigation, const char *sql)
{
    /* Findings that are to be saved are wanted, and so is word of a fault in a user's rule. */
    bool is_wanted = investigation->options->case_path != NULL;
    VECTOR_FOR_EACH (rule, investigation->rules.rules)
        is_wanted |= !(*rule)->is_built_in;
    if (is_wanted || !engine_is_needless_for(&investigation->db, sql))
        return investigation_analyse(investigation);
    return check_has_dump(investigation, &investigation->db);
}

static struct error *check_job_outputs(const struct options *options)
{
    TRY(output_check_place(options->output_path));
    TRY(output_check_place(options->case_path));
    CLEANUP(case_file_close) struct case_file file = {0};
    CLEANUP(db_close) struct db earlier = {0};
    return options->case_path ? case_file_open(&file, options->case_path, &earlier) : NULL;
}

bool investigation_start_job(struct investigation *investigation, const struct options *options)
{
    investigation->options = options;
    if (terminal_complain(load_settings(investigation)) ||
        terminal_complain(check_job_outputs(options)) ||
        terminal_complain(case_create(&investigation->db)))
        return false;
    investigation_serve(&investigation->db, options);
    return true;
}

struct error *investigation_add_to(struct investigation *investigation,
                                   const struct case_file *file, struct db *saved)
{
    investigation_serve(saved, investigation->options);
    TRY(merge_case(saved, &investigation->db));
    TRY(analyse(investigation, saved));
    return case_file_save(file, saved);
}

struct error *investigation_save_as(struct investigation *investigation, struct case_file *file)
{
    struct error *error = case_file_save(file, &investigation->db);
    if (!error || !case_file_is_forestalled(file))
        return error;
    error_free(error);

    CLEANUP(db_close) struct db theirs = {0};
    TRY(case_file_open(file, file->path, &theirs));
    return file->exists ? investigation_add_to(investigation, file, &theirs)
                        : case_file_save(file, &investigation->db);
}

struct error *investigation_save_job(struct investigation *investigation)
{
    const char *path = investigation->options->case_path;
    if (!path)
        return NULL;

    CLEANUP(case_file_close) struct case_file file = {0};
    CLEANUP(db_close) struct db earlier = {0};
    TRY(case_file_open(&file, path, &earlier));
    return file.exists ? investigation_add_to(investigation, &file, &earlier)
                       : investigation_save_as(investigation, &file);
}

static struct error *save_case(struct investigation *investigation)
{
    struct error *error = investigation_save_as(investigation, &investigation->file);
    /* Others need not wait for whoever reads our report. */
    case_file_close(&investigation->file);
    return error;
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
    /* Saved first, because a reader that closes the pipe ends us. */
    bool had_trouble = options->case_path && terminal_complain(save_case(investigation));
    had_trouble |= investigation->unread_count > 0 || investigation->has_failed_rule;
    had_trouble |= terminal_complain(output_write(options->output_path, result));
    return !had_trouble;
}

void investigation_release(struct investigation *investigation)
{
    db_close(&investigation->db);
    case_file_close(&investigation->file);
    rule_set_release(&investigation->rules);
    known_release(&investigation->known);
}
