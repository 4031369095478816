#include "cli/options.h"

#include <getopt.h>
#include <limits.h>

#include "analyzers/loops/prover.h"
#include "base/parallel.h"

enum {
    CODE_OPERAND = 1,
    /* getopt_long() gives this plus the number of a row, which is apart from any character. */
    CODE_FIRST_ROW = UCHAR_MAX + 1,
};

static const struct option *list_long_options(struct arena *arena)
{
    VECTOR(struct option) list = {0};
    for (const struct option_row *row = option_table; row->name; row++) {
        struct option option = {row->name, row->value_name ? required_argument : no_argument,
                                .val = CODE_FIRST_ROW + (int)(row - option_table)};
        VECTOR_ADD(arena, list, option);
    }
    VECTOR_ADD(arena, list, (struct option){0});
    return list.items;
}

static const struct option_row *find_row(int code)
{
    if (code >= CODE_FIRST_ROW)
        return &option_table[code - CODE_FIRST_ROW];
    const struct option_row *row = option_table;
    while (row->letter != code)
        row++;
    return row;
}

static struct error *apply(struct options *options, const struct option_row *row, const char *value)
{
    VECTOR_ADD(&options->arena, options->given, row);
    void *field = (char *)options + row->field_offset;
    if (value && !*value)
        return error_new("--%s needs a value", row->name);
    if (row->read)
        return error_within(row->read(options, value, field), "--%s", row->name);
    *(bool *)field = true;
    return NULL;
}

static struct error *read_code(struct options *options, int code, const char *argument)
{
    switch (code) {
    case CODE_OPERAND:
        VECTOR_ADD(&options->arena, options->operands, optarg);
        return NULL;
    case ':':
        return error_new("%s needs a value", argument);
    case '?':
        return error_new("unknown option '%s'; see 'triage --help'", argument);
    default:
        return apply(options, find_row(code), optarg);
    }
}

/* What follows the name of a program to run is that program's own, even with no "--" before it. */
static bool has_reached_program(const struct options *options)
{
    return options->operands.count == 2 && strcmp(options->operands.items[0], "run") == 0;
}

struct error *options_parse(struct options *options, int argc, char **argv)
{
    *options = (struct options){
        .fail_on = SEVERITY_WARNING,
        .budget = RULE_DEFAULT_BUDGET,
        .input.jobs = parallel_default_jobs(),
        .core.examine = prove_loops,
        .sampling = {.interval = 5, .max_copy = 64 << 20},
        .run.kill_after = 5,
        .post.max_wait = 300,
    };
    const struct option *long_options = list_long_options(&options->arena);
    while (!has_reached_program(options)) {
        const char *argument = argv[optind];
        /* "-" keeps operands in their places, and ":" leaves the messages to us. */
        int code = getopt_long(argc, argv, "-:hj:o:", long_options, NULL);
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

static const struct option_row *find_given(const struct options *options, unsigned groups)
{
    VECTOR_FOR_EACH (row, options->given) {
        if ((*row)->group & groups)
            return *row;
    }
    return NULL;
}

bool options_has(const struct options *options, enum option_group group)
{
    return find_given(options, group) != NULL;
}

struct error *options_allow_only(const struct options *options, unsigned allowed,
                                 const char *command)
{
    const struct option_row *refused = find_given(options, ~allowed);
    return refused ? error_new("--%s does not apply to '%s'", refused->name, command) : NULL;
}

const char *options_take_operand(struct options *options)
{
    if (options->operands.count == 0)
        return NULL;
    options->operands.count--;
    options->operands.capacity--;
    return *options->operands.items++;
}
