#include "cli/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <string.h>

#include "analyzers/loops/prover.h"
#include "base/file.h"
#include "base/library.h"
#include "base/units.h"
#include "cli/terminal.h"
#include "parsers/formats.h"

/* Keeps getopt_long()'s codes for our flags apart from its codes for characters. */
#define CODE(flag) (1 << 30 | (flag))

enum {
    CODE_OPERAND = 1,
    /* Each level takes room on the stack. */
    HIGHEST_MAX_NESTING = 200,
};

static const struct option long_options[] = {
    {"format", required_argument, NULL, CODE(OPTION_FORMAT)},
    {"output", required_argument, NULL, CODE(OPTION_OUTPUT)},
    {"db", required_argument, NULL, CODE(OPTION_DB)},
    {"rules", required_argument, NULL, CODE(OPTION_RULES)},
    {"disable", required_argument, NULL, CODE(OPTION_DISABLE)},
    {"set", required_argument, NULL, CODE(OPTION_SET)},
    {"fail-on", required_argument, NULL, CODE(OPTION_FAIL_ON)},
    {"exe", required_argument, NULL, CODE(OPTION_EXE)},
    {"sysroot", required_argument, NULL, CODE(OPTION_SYSROOT)},
    {"debug-dir", required_argument, NULL, CODE(OPTION_DEBUG_DIR)},
    {"debuginfod", required_argument, NULL, CODE(OPTION_DEBUGINFOD)},
    {"deep", no_argument, NULL, CODE(OPTION_DEEP)},
    {"dry-run", no_argument, NULL, CODE(OPTION_DRY_RUN)},
    {"no-user-rules", no_argument, NULL, CODE(OPTION_NO_USER_RULES)},
    {"rule-time", required_argument, NULL, CODE(OPTION_RULE_TIME)},
    {"rule-memory", required_argument, NULL, CODE(OPTION_RULE_MEMORY)},
    {"rule-rows", required_argument, NULL, CODE(OPTION_RULE_ROWS)},
    {"input-format", required_argument, NULL, CODE(OPTION_INPUT_FORMAT)},
    {"verbose", no_argument, NULL, CODE(OPTION_VERBOSE)},
    {"max-line", required_argument, NULL, CODE(OPTION_MAX_LINE)},
    {"max-nesting", required_argument, NULL, CODE(OPTION_MAX_NESTING)},
    {"max-members", required_argument, NULL, CODE(OPTION_MAX_MEMBERS)},
    {"max-unpacked", required_argument, NULL, CODE(OPTION_MAX_UNPACKED)},
    {"help", no_argument, NULL, CODE(OPTION_HELP)},
    {"version", no_argument, NULL, CODE(OPTION_VERSION)},
    {0},
};

static const char *option_name(unsigned flags)
{
    const struct option *option = long_options;
    while (!((unsigned)option->val & ~(unsigned)CODE(0) & flags))
        option++;
    return option->name;
}

static struct error *read_fail_on(struct options *options, const char *level)
{
    options->never_fails = strcmp(level, "never") == 0;
    struct error *error =
        options->never_fails ? NULL : severity_parse(slice_of(level), &options->fail_on);
    if (!error)
        return NULL;
    error_free(error);
    return error_new("--fail-on: expected note, warning, error or never, found '%s'", level);
}

static struct error *read_budget(struct rule_budget *budget, unsigned flag, const char *value)
{
    static const double least_seconds = 0.001;
    static const double most = 1e9;

    struct slice text = slice_of(value);
    double number;
    if (!slice_take_real(&text, &number) || text.size > 0 || number > most ||
        number < (flag == OPTION_RULE_TIME ? least_seconds : 1))
        return error_new("--%s: expected a positive number with no unit, found '%s'",
                         option_name(flag), value);

    if (flag == OPTION_RULE_TIME)
        budget->seconds = number;
    else if (flag == OPTION_RULE_MEMORY)
        budget->mebibytes = (size_t)number;
    else
        budget->rows = (size_t)number;
    return NULL;
}

static struct error *read_size(unsigned flag, const char *value, uint64_t *size)
{
    if (units_parse_size(slice_of(value), size) && *size > 0)
        return NULL;
    return error_new("--%s: expected a size such as 4096, 64K, 500M or 2G, found '%s'",
                     option_name(flag), value);
}

static struct error *read_count(unsigned flag, const char *value, int64_t most, uint64_t *count)
{
    struct slice text = slice_of(value);
    int64_t number;
    if (!slice_take_decimal(&text, &number) || text.size > 0 || number < 1 || number > most)
        return error_new("--%s: expected a number from 1 to %" PRId64 ", found '%s'",
                         option_name(flag), most, value);
    *count = (uint64_t)number;
    return NULL;
}

static void say_remark(UNUSED void *context, const char *path, const char *remark)
{
    terminal_say("%s: %s", strcmp(path, "-") == 0 ? "standard input" : path, remark);
}

static struct error *apply_search_option(struct options *options, unsigned flag, const char *value)
{
    struct file_search *search = &options->core.search;
    if (flag == OPTION_DEBUGINFOD) {
        search->debuginfod_url = value;
        return error_within(library_load(DEBUGINFOD_LIBRARY, NULL, 0), "--debuginfod");
    }
    if (flag == OPTION_EXE) {
        search->executable = value;
        return error_within(core_check_program(value), "--exe %s", value);
    }

    if (flag == OPTION_SYSROOT) {
        search->sysroot = value;
    } else {
        VECTOR_ADD(&options->arena, options->debug_directories, value);
        search->debug_directories = options->debug_directories.items;
        search->debug_directory_count = options->debug_directories.count;
    }
    return file_is_directory(value)
               ? NULL
               : error_new("--%s %s: is not a directory", option_name(flag), value);
}

static struct error *apply(struct options *options, unsigned flag, const char *value)
{
    options->given |= flag;
    options->input.is_deep |= flag == OPTION_DEEP;
    if (flag == OPTION_VERBOSE)
        options->input.explain = say_remark;
    if (!value)
        return NULL;
    if (!*value)
        return error_new("--%s needs a value", option_name(flag));

    switch (flag) {
    case OPTION_FORMAT:
        options->format = value;
        return NULL;
    case OPTION_OUTPUT:
        options->output_path = strcmp(value, "-") == 0 ? NULL : value;
        return NULL;
    case OPTION_DB:
        options->case_path = value;
        return strcmp(value, "-") == 0 ? error_new("--db needs a file's name, not '-'") : NULL;
    case OPTION_RULES:
        VECTOR_ADD(&options->arena, options->rule_paths, value);
        return NULL;
    case OPTION_DISABLE:
        VECTOR_ADD(&options->arena, options->disabled_rules, value);
        return NULL;
    case OPTION_SET:
        VECTOR_ADD(&options->arena, options->settings, value);
        return NULL;
    case OPTION_FAIL_ON:
        return read_fail_on(options, value);
    case OPTION_RULE_TIME:
    case OPTION_RULE_MEMORY:
    case OPTION_RULE_ROWS:
        return read_budget(&options->budget, flag, value);
    case OPTION_INPUT_FORMAT:
        options->input.format = value;
        return error_within(formats_check_name(value), "--input-format");
    case OPTION_MAX_LINE:
        return read_size(flag, value, &options->input.max_line_size);
    case OPTION_MAX_NESTING:
        return read_count(flag, value, HIGHEST_MAX_NESTING, &options->input.limits.max_nesting);
    case OPTION_MAX_MEMBERS:
        return read_count(flag, value, UINT32_MAX, &options->input.limits.max_members);
    case OPTION_MAX_UNPACKED:
        return read_size(flag, value, &options->input.limits.max_unpacked);
    default:
        return apply_search_option(options, flag, value);
    }
}

static struct error *read_code(struct options *options, int code, const char *argument)
{
    switch (code) {
    case CODE_OPERAND:
        VECTOR_ADD(&options->arena, options->operands, optarg);
        return NULL;
    case 'o':
        return apply(options, OPTION_OUTPUT, optarg);
    case 'h':
        return apply(options, OPTION_HELP, NULL);
    case ':':
        return error_new("%s needs a value", argument);
    case '?':
        return error_new("unknown option '%s'; see 'triage --help'", argument);
    default:
        return apply(options, (unsigned)(code & ~CODE(0)), optarg);
    }
}

struct error *options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){
        .fail_on = SEVERITY_WARNING,
        .budget = RULE_DEFAULT_BUDGET,
        .core.examine = prove_loops,
    };
    for (;;) {
        const char *argument = argv[optind];
        /* "-" keeps operands in their places, and ":" leaves the messages to us. */
        int code = getopt_long(argc, argv, "-:ho:", long_options, NULL);
        if (code < 0)
            break;
        TRY(read_code(options, code, argument));
    }
    for (int i = optind; i < argc; i++)
        VECTOR_ADD(&options->arena, options->operands, argv[i]);
    return NULL;
}

void options_release(struct options *options)
{
    arena_release(&options->arena);
}

struct error *options_allow_only(const struct options *options, unsigned allowed,
                                 const char *command)
{
    unsigned refused = options->given & ~allowed;
    if (!refused)
        return NULL;
    return error_new("--%s does not apply to '%s'", option_name(refused), command);
}

const char *options_take_operand(struct options *options)
{
    if (options->operands.count == 0)
        return NULL;
    options->operands.count--;
    options->operands.capacity--;
    return *options->operands.items++;
}
