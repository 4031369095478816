#include "cli/options.h"

#include <getopt.h>
#include <string.h>

#include "base/file.h"
#include "base/library.h"

/* Keeps getopt_long()'s codes for our flags apart from its codes for characters. */
#define CODE(flag) ((flag) << 8)

enum {
    CODE_OPERAND = 1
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
    {"help", no_argument, NULL, CODE(OPTION_HELP)},
    {"version", no_argument, NULL, CODE(OPTION_VERSION)},
    {0},
};

static const char *option_name(unsigned flags)
{
    const struct option *option = long_options;
    while (!((unsigned)option->val & CODE(flags)))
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
        return apply(options, (unsigned)(code / CODE(1)), optarg);
    }
}

struct error *options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){.fail_on = SEVERITY_WARNING};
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
