/* Every option: its name, how its value is read, and its line of help. */
#include <inttypes.h>

#include "base/file.h"
#include "base/library.h"
#include "base/units.h"
#include "cli/options.h"
#include "cli/terminal.h"
#include "parsers/formats.h"

enum {
    /* Each level takes room on the stack. */
    HIGHEST_MAX_NESTING = 200,
    HIGHEST_JOBS = 256,
    HIGHEST_AMOUNT = 1000000000,
};

static struct error *read_text(UNUSED struct options *options, const char *value, void *field)
{
    *(const char **)field = value;
    return NULL;
}

static struct error *read_list(struct options *options, const char *value, void *field)
{
    VECTOR_ADD(&options->arena, *(string_list *)field, value);
    return NULL;
}

static struct error *read_output(struct options *options, const char *value, void *field)
{
    return read_text(options, strcmp(value, "-") == 0 ? NULL : value, field);
}

static struct error *read_case(struct options *options, const char *value, void *field)
{
    if (strcmp(value, "-") == 0)
        return error_new("needs a file's name, not '-'");
    return read_text(options, value, field);
}

static struct error *read_fail_on(struct options *options, const char *level, void *field)
{
    options->never_fails = strcmp(level, "never") == 0;
    struct error *error = options->never_fails ? NULL : severity_parse(slice_of(level), field);
    if (!error)
        return NULL;
    error_free(error);
    return error_new("expected note, warning, error or never, found '%s'", level);
}

static struct error *parse_amount(const char *value, double least, double *number)
{
    struct slice text = slice_of(value);
    if (slice_take_real(&text, number) && text.size == 0 && *number >= least &&
        *number <= HIGHEST_AMOUNT)
        return NULL;
    return error_new("expected a positive number with no unit, found '%s'", value);
}

static struct error *read_seconds(UNUSED struct options *options, const char *value, void *field)
{
    static const double least_seconds = 0.001;

    return parse_amount(value, least_seconds, field);
}

static struct error *read_amount(UNUSED struct options *options, const char *value, void *field)
{
    double number = 0;
    TRY(parse_amount(value, 1, &number));
    *(size_t *)field = (size_t)number;
    return NULL;
}

static struct error *read_size(UNUSED struct options *options, const char *value, void *field)
{
    uint64_t *size = field;
    if (units_parse_size(slice_of(value), size) && *size > 0)
        return NULL;
    return error_new("expected a size such as 4096, 64K, 500M or 2G, found '%s'", value);
}

static struct error *read_duration(UNUSED struct options *options, const char *value, void *field)
{
    double *seconds = field;
    if (units_parse_duration(slice_of(value), seconds) && *seconds <= HIGHEST_AMOUNT)
        return NULL;
    return error_new("expected a time such as 90, 500ms, 30s, 10m or 1h30m, found '%s'", value);
}

static struct error *parse_count(const char *value, int64_t most, uint64_t *count)
{
    struct slice text = slice_of(value);
    int64_t number;
    if (!slice_take_decimal(&text, &number) || text.size > 0 || number < 1 || number > most)
        return error_new("expected a number from 1 to %" PRId64 ", found '%s'", most, value);
    *count = (uint64_t)number;
    return NULL;
}

static struct error *read_count(UNUSED struct options *options, const char *value, void *field)
{
    return parse_count(value, UINT32_MAX, field);
}

static struct error *read_nesting(UNUSED struct options *options, const char *value, void *field)
{
    return parse_count(value, HIGHEST_MAX_NESTING, field);
}

static struct error *read_jobs(UNUSED struct options *options, const char *value, void *field)
{
    return parse_count(value, HIGHEST_JOBS, field);
}

static struct error *read_input_format(struct options *options, const char *value, void *field)
{
    TRY(formats_check_name(value));
    return read_text(options, value, field);
}

static void say_remark(UNUSED void *context, const char *path, const char *remark)
{
    terminal_say("%s: %s", strcmp(path, "-") == 0 ? "standard input" : path, remark);
}

static struct error *read_verbose(struct options *options, UNUSED const char *value,
                                  UNUSED void *field)
{
    options->input.explain = say_remark;
    return NULL;
}

static struct error *read_program(struct options *options, const char *value, void *field)
{
    TRY(error_within(core_check_program(value), "%s", value));
    return read_text(options, value, field);
}

static struct error *check_directory(const char *path)
{
    return file_is_directory(path) ? NULL : error_new("%s: is not a directory", path);
}

static struct error *read_directory(struct options *options, const char *value, void *field)
{
    TRY(check_directory(value));
    return read_text(options, value, field);
}

static struct error *read_debug_directory(struct options *options, const char *value, void *field)
{
    TRY(read_list(options, value, field));
    options->core.search.debug_directories = options->debug_directories.items;
    options->core.search.debug_directory_count = options->debug_directories.count;
    return check_directory(value);
}

static struct error *read_debuginfod(struct options *options, const char *value, void *field)
{
    TRY(library_load(DEBUGINFOD_LIBRARY, NULL, 0));
    return read_text(options, value, field);
}

#define FIELD(member) offsetof(struct options, member)

const struct option_row option_table[] = {
    {"format", "FORMAT", OPTIONS_FORMAT, read_text, FIELD(format),
     "text, json, markdown, html or junit; for query: table, csv, json, markdown, line, list or "
     "tabs"},
    {"output", "FILE", OPTIONS_OUTPUT, read_output, FIELD(output_path), "write the result to FILE",
     'o'},
    {"db", "CASE", OPTIONS_DB, read_case, FIELD(case_path),
     "save the evidence and findings in CASE, or add to it"},
    {"fail-on", "LEVEL", OPTIONS_FAIL_ON, read_fail_on, FIELD(fail_on),
     "note, warning (the default), error or never"},
    {"known", "FILE", OPTIONS_KNOWN, read_text, FIELD(known_path),
     "signatures of known problems, which do not fail"},
    {"show-command", NULL, OPTIONS_SHOW_COMMAND, NULL, FIELD(shows_command),
     "put command lines in a Markdown or HTML report"},

    {"rules", "PATH", OPTIONS_RULE_FILES, read_list, FIELD(rule_paths),
     "also use this rule file, or those in this directory"},
    {"no-user-rules", NULL, OPTIONS_RULE_FILES, NULL, FIELD(has_no_user_rules),
     "leave out those in ~/.config/triage/rules"},
    {"rule-time", "SECONDS", OPTIONS_RULE_FILES, read_seconds, FIELD(budget.seconds),
     "the time that a rule of yours may use: 10"},
    {"rule-memory", "MIB", OPTIONS_RULE_FILES, read_amount, FIELD(budget.mebibytes),
     "the memory that it may use: 256"},
    {"rule-rows", "N", OPTIONS_RULE_FILES, read_amount, FIELD(budget.rows),
     "the rows that it may give: 100000"},
    {"disable", "RULE", OPTIONS_RULE_TUNING, read_list, FIELD(disabled_rules),
     "leave out a rule or a family of rules"},
    {"set", "RULE.PARAM=VALUE", OPTIONS_RULE_TUNING, read_list, FIELD(settings),
     "change a rule's parameter"},

    {"input-format", "FORMAT", OPTIONS_READING, read_input_format, FIELD(input.format),
     "read the inputs as FORMAT, whatever they look like"},
    {"jobs", "N", OPTIONS_READING, read_jobs, FIELD(input.jobs),
     "how many files to read at once: one for each processor, up to 8", 'j'},
    {"verbose", NULL, OPTIONS_READING, read_verbose, 0,
     "say what each file was taken for, and why"},
    {"max-line", "SIZE", OPTIONS_READING, read_size, FIELD(input.max_line_size),
     "how much of a line is read: 4M"},
    {"max-nesting", "N", OPTIONS_READING, read_nesting, FIELD(input.limits.max_nesting),
     "how deep archives and compression may nest: 16"},
    {"max-members", "N", OPTIONS_READING, read_count, FIELD(input.limits.max_members),
     "how many members an archive may have: 1000000"},
    {"max-unpacked", "SIZE", OPTIONS_READING, read_size, FIELD(input.limits.max_unpacked),
     "what it may unpack to: 2G plus 100 times its own size"},
    {"exe", "FILE", OPTIONS_FILE_SEARCH, read_program, FIELD(core.search.executable),
     "the program that a core is of, if it is not where it ran"},
    {"sysroot", "DIR", OPTIONS_FILE_SEARCH, read_directory, FIELD(core.search.sysroot),
     "look for a core's libraries under DIR"},
    {"debug-dir", "DIR", OPTIONS_FILE_SEARCH, read_debug_directory, FIELD(debug_directories),
     "look for debug files in DIR"},
    {"debuginfod", "URL", OPTIONS_FILE_SEARCH, read_debuginfod, FIELD(core.search.debuginfod_url),
     "ask this server for files that are not found"},
    {"deep", NULL, OPTIONS_DEEP, NULL, FIELD(input.is_deep),
     "check every array of a BP output, however large"},
    {"dry-run", NULL, OPTIONS_DRY_RUN, NULL, FIELD(is_dry_run),
     "for recover and post: show the result, and change nothing"},

    {"tree", NULL, OPTIONS_TREE, NULL, FIELD(sampling.has_tree),
     "for capture: take the descendants too"},
    {"samples", "N", OPTIONS_SAMPLING, read_count, FIELD(sampling.count),
     "how many snapshots to take: 1 for capture, 2 for run"},
    {"interval", "TIME", OPTIONS_SAMPLING, read_duration, FIELD(sampling.interval),
     "the time between them: 5s"},
    {"max-copy", "SIZE", OPTIONS_SAMPLING, read_size, FIELD(sampling.max_copy),
     "how much of a process's heap and data is copied: 64M"},
    {"timeout", "TIME", OPTIONS_TIMEOUT, read_duration, FIELD(timeout),
     "for run: the command's time limit; for post: a request's"},
    {"stall", "TIME", OPTIONS_RUN, read_duration, FIELD(run.stall),
     "for run: how long the command may print nothing"},
    {"kill-after", "TIME", OPTIONS_RUN, read_duration, FIELD(run.kill_after),
     "for run: the time between SIGTERM and SIGKILL: 5s"},
    {"catch-signals", NULL, OPTIONS_RUN, NULL, FIELD(run.catches_signals),
     "for run: trace the command, and capture it at a crash"},
    {"collect", "DIR", OPTIONS_RUN, read_list, FIELD(run.places),
     "for run: also look here for what a crash leaves"},

    {"github", NULL, OPTIONS_POST, NULL, FIELD(post.is_github), "post to GitHub"},
    {"gitlab", NULL, OPTIONS_POST, NULL, FIELD(post.is_gitlab), "post to GitLab"},
    {"api-url", "URL", OPTIONS_POST, read_text, FIELD(post.api_url), "the root of its API"},
    {"repo", "NAME", OPTIONS_POST, read_text, FIELD(post.repository),
     "the repository or project to post in"},
    {"pr", "N", OPTIONS_POST, read_count, FIELD(post.request_number),
     "the pull request or merge request to post on"},
    {"issue", "N", OPTIONS_POST, read_count, FIELD(post.issue_number), "or else the issue"},
    {"job", "NAME", OPTIONS_POST, read_text, FIELD(post.job),
     "the job that the comment belongs to"},
    {"author", "NAME", OPTIONS_POST, read_text, FIELD(post.author),
     "the account that the token posts as"},
    {"max-wait", "TIME", OPTIONS_POST, read_duration, FIELD(post.max_wait),
     "how long post may wait, in all, to try again: 5m"},

    {"help", NULL, OPTIONS_GENERAL, NULL, FIELD(wants_help), "show this help", 'h'},
    {"version", NULL, OPTIONS_GENERAL, NULL, FIELD(wants_version), "show the version"},
    {0},
};
