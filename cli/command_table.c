#include "cli/command_table.h"

#include "base/speller.h"
#include "cli/report/report.h"
#include "cli/table.h"

enum {
    FOR_DIAGNOSIS = OPTIONS_FOR_RULES | OPTIONS_FOR_INPUTS | OPTIONS_KNOWN,
    FOR_SNAPSHOTS =
        OPTIONS_FOR_RULES | OPTIONS_FOR_REPORTS | OPTIONS_FILE_SEARCH | OPTIONS_SAMPLING,
};

const struct command command_table[] = {
    {
        .name = "",
        .usage = "[OPTIONS] INPUT...",
        .summary = "name the cause of a hang, crash or broken file",
        .options = FOR_DIAGNOSIS | OPTIONS_FOR_REPORTS | OPTIONS_DB | OPTIONS_FAIL_ON,
        .format_numbered = report_format_numbered,
        .run = command_diagnose,
        .details = "Reads the inputs, runs the rules, and reports what they find: each cause, its "
                   "effects, the places that prove it, and what to do next.",
    },
    {
        .name = "query",
        .usage = "[OPTIONS] SQL INPUT...",
        .summary = "run SQL on the evidence",
        .options = FOR_DIAGNOSIS | OPTIONS_FORMAT | OPTIONS_OUTPUT | OPTIONS_DB,
        .format_numbered = table_format_numbered,
        .run = command_query,
        .details = "Runs the rules, and then one SQLite statement that only reads. A program or a "
                   "library can be an input too.",
    },
    {
        .name = "shell",
        .usage = "[OPTIONS] [INPUT...]",
        .summary = "explore the evidence",
        .options = FOR_DIAGNOSIS | OPTIONS_FORMAT,
        .format_numbered = table_format_numbered,
        .run = command_shell,
        .details = "Takes SQL, and commands such as .why and .stacks, from the terminal or from "
                   "standard input. Its .help lists them.",
    },
    {
        .name = "recover",
        .usage = "BP -o OUT",
        .summary = "copy the whole steps of a damaged BP output",
        .options = OPTIONS_OUTPUT | OPTIONS_DEEP | OPTIONS_DRY_RUN,
        .run = command_recover,
        .details = "Writes a copy that the stock ADIOS readers open, and says what it kept. The "
                   "original is not changed.",
    },
    {
        .name = "capture",
        .usage = "PID -o CASE",
        .summary = "snapshot a live process, and leave it running",
        .options = FOR_SNAPSHOTS | OPTIONS_TREE,
        .format_numbered = report_format_numbered,
        .run = command_capture,
        .details = "Holds the process while it copies its registers and memory, saves the snapshot "
                   "in CASE, and prints the diagnosis. It needs the right to trace the process.",
    },
    {
        .name = "run",
        .usage = "--timeout T -- COMMAND...",
        .summary = "diagnose the command if it hangs or crashes",
        .options = FOR_SNAPSHOTS | OPTIONS_DB | OPTIONS_TIMEOUT | OPTIONS_RUN,
        .format_numbered = report_format_numbered,
        .run = command_run,
        .details = "Runs the command. At the time limit it captures the command's processes, and "
                   "then ends them. Standard output is left to the command, so the report goes to "
                   "standard error or to the file that -o names.",
    },
    {
        .name = "group",
        .usage = "INPUT...",
        .summary = "sort incidents by their cause",
        .options = FOR_DIAGNOSIS | OPTIONS_FORMAT | OPTIONS_OUTPUT | OPTIONS_DB,
        .format_numbered = group_format_numbered,
        .run = command_group,
        .details = "Diagnoses each incident, and puts together those whose causes have the same "
                   "signature.",
    },
    {
        .name = "post",
        .usage = "--github|--gitlab INPUT...",
        .summary = "keep a comment on the job up to date",
        .options =
            FOR_DIAGNOSIS | OPTIONS_SHOW_COMMAND | OPTIONS_DRY_RUN | OPTIONS_TIMEOUT | OPTIONS_POST,
        .run = command_post,
        .details = "Posts the report on a pull request, merge request or issue. A later run of the "
                   "same job edits that comment, or marks it resolved.",
    },
    {
        .name = "rules list",
        .usage = "",
        .summary = "list the rules",
        .options = OPTIONS_FOR_RULES | OPTIONS_FORMAT | OPTIONS_OUTPUT,
        .format_numbered = table_format_numbered,
        .run = command_rules_list,
        .details = "Lists the rules in force, with their parameters.",
    },
    {
        .name = "rules show",
        .usage = "RULE",
        .summary = "print a rule's file",
        .options = OPTIONS_RULE_FILES | OPTIONS_OUTPUT,
        .run = command_rules_show,
        .details = "Prints the file of a rule, or those of a family.",
    },
    {
        .name = "rules new",
        .usage = "NAME",
        .summary = "write NAME.sql, a rule to start from",
        .options = OPTIONS_OUTPUT,
        .run = command_rules_new,
        .details = "Writes a commented rule to NAME.sql, or to the file that -o names.",
    },
    {
        .name = "rules test",
        .usage = "[PATH...]",
        .summary = "run the tests in rule files",
        .options = OPTIONS_FOR_RULES | OPTIONS_FOR_INPUTS | OPTIONS_OUTPUT,
        .run = command_rules_test,
        .details =
            "Runs the tests in those rule files, or with no path those of the built-in rules.",
    },
    {
        .name = "rules explain",
        .usage = "RULE INPUT...",
        .summary = "say why a rule fires, or does not",
        .options = OPTIONS_FOR_RULES | OPTIONS_FOR_INPUTS | OPTIONS_OUTPUT,
        .run = command_rules_explain,
        .details = "Says why a rule fires on the inputs, or does not. RULE can be a rule's file.",
    },
    {
        .name = "rules reference",
        .usage = "",
        .summary = "describe the tables, functions and rules",
        .options = OPTIONS_OUTPUT,
        .run = command_rules_reference,
        .details = "Describes every table, column, SQL function and built-in rule, in Markdown.",
    },
    {0},
};

/* For a first word, such as "rules", that no second word of a command follows. */
static struct error *refuse_second_word(const char *first, const char *second)
{
    CLEANUP(buffer_release) struct buffer choices = {0};
    struct speller speller = speller_for(slice_of(second));
    for (const struct command *row = command_table; row->name; row++) {
        struct slice rest = slice_of(row->name);
        if (!slice_equals(slice_take_word(&rest), first))
            continue;
        speller_offer(&speller, rest);
        buffer_add_format(&choices, "%s%s", choices.size > 0 ? "|" : "", rest.data);
    }
    return speller_suggest(&speller, error_new("expected 'triage %s %s'", first, choices.data));
}

struct error *command_take(struct options *options, const struct command **command)
{
    const string_list *operands = &options->operands;
    const char *first = operands->count > 0 ? operands->items[0] : "";
    const char *second = operands->count > 1 ? operands->items[1] : "";
    bool is_first_known = false;
    for (const struct command *row = command_table + 1; row->name; row++) {
        struct slice rest = slice_of(row->name);
        if (!slice_equals(slice_take_word(&rest), first))
            continue;
        is_first_known = true;
        if (rest.size > 0 && !slice_equals(rest, second))
            continue;

        options_take_operand(options);
        if (rest.size > 0)
            options_take_operand(options);
        *command = row;
        return NULL;
    }
    if (is_first_known)
        return refuse_second_word(first, second);
    *command = command_table;
    return NULL;
}

bool command_accepts(const struct command *command, const struct option_row *option)
{
    return (command->options | OPTIONS_GENERAL) & option->group;
}

struct error *command_check_options(const struct command *command, const struct options *options)
{
    return options_allow_only(options, command->options,
                              *command->name ? command->name : "triage INPUT");
}
