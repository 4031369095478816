#include "cli/help.h"

#include "cli/terminal.h"

enum {
    PAGE_WIDTH = 90,
    HELP_COLUMN = 26,
    SUMMARY_COLUMN = 44,
};

static const char inputs[] =
    "An INPUT is a javacore, a HotSpot thread dump or hs_err file, a native backtrace, a job log,\n"
    "any text that holds those, a core dump, an ADIOS BP output, a directory, an archive,\n"
    "a saved case, or -.\n";

const struct help_example help_examples[] = {
    {"triage javacore.txt", "Diagnose one dump"},
    {"triage recover run.bp -o run-recovered.bp", "Save what a killed simulation had written"},
    {"triage --db hang.case dumps/", "Diagnose all that is in a directory, and keep it as a case"},
    {"triage --format json --fail-on error javacore.*.txt",
     "Give a script the report on a series, and fail only for an error"},
    {"triage --set contention.min_blocked=20 --disable unreliable-evidence javacore.txt",
     "Tune one rule, and leave out another"},
    {"triage query 'SELECT name, cpu_seconds FROM threads ORDER BY 2 DESC LIMIT 5' hang.case",
     "List the threads that have used most CPU"},
    {"triage run --timeout 30m --db job.case -- make check", "Catch a hang in CI"},
    {"triage group dumps/", "See how many different problems a pile of dumps holds"},
    {0},
};

static const char statuses[] =
    "exit status: 0 nothing at or above --fail-on, 1 findings or a failed test, 2 trouble;\n"
    "of run: the command's, or 124 timed out, 125 trouble, 126 cannot run it, 127 not found\n";

void help_add_synopsis(struct buffer *out, const struct command *command)
{
    buffer_add(out, "triage");
    if (*command->name)
        buffer_add_format(out, " %s", command->name);
    if (*command->usage)
        buffer_add_format(out, " %s", command->usage);
}

void help_add_formats(struct buffer *out, const struct command *command)
{
    for (size_t i = 0; command->format_numbered(i); i++) {
        if (i > 0)
            buffer_add(out, command->format_numbered(i + 1) ? ", " : " or ");
        buffer_add(out, command->format_numbered(i));
    }
}

/* Pads the line that began at `start`. One that is already too long is ended, and another begun. */
static void move_to_column(struct buffer *out, size_t start, size_t column)
{
    size_t used = out->size - start;
    if (used >= column) {
        buffer_add_char(out, '\n');
        used = 0;
    }
    buffer_add_repeated(out, ' ', column - used);
}

static void add_paragraph(struct buffer *out, const char *text, size_t column)
{
    terminal_add_wrapped(out, (struct layout){PAGE_WIDTH}, slice_of(text), column, column);
    buffer_add_char(out, '\n');
}

void help_add_usage(struct buffer *out)
{
    for (const struct command *command = command_table; command->name; command++) {
        size_t start = out->size;
        buffer_add(out, command == command_table ? "usage: " : "       ");
        help_add_synopsis(out, command);
        move_to_column(out, start, SUMMARY_COLUMN);
        add_paragraph(out, command->summary, SUMMARY_COLUMN);
    }
}

static void add_option(struct buffer *out, const struct option_row *row, const char *help)
{
    size_t start = out->size;
    buffer_add(out, "  ");
    if (row->letter)
        buffer_add_format(out, "-%c, ", row->letter);
    buffer_add_format(out, "--%s %s", row->name, row->value_name ? row->value_name : "");
    move_to_column(out, start, HELP_COLUMN);
    add_paragraph(out, help, HELP_COLUMN);
}

void help_add_all(struct buffer *out)
{
    help_add_usage(out);
    buffer_add_format(out, "\n%s\noptions ('triage COMMAND --help' has those of one command):\n",
                      inputs);
    for (const struct option_row *row = option_table; row->name; row++)
        add_option(out, row, row->help);

    buffer_add(out, "\nexamples:\n");
    for (const struct help_example *example = help_examples; example->line; example++)
        buffer_add_format(out, "  %s\n", example->line);
    buffer_add_format(out, "\n%s", statuses);
}

void help_add_command(struct buffer *out, const struct command *command)
{
    buffer_add(out, "usage: ");
    help_add_synopsis(out, command);
    buffer_add(out, "\n\n");
    add_paragraph(out, command->details, 0);

    CLEANUP(buffer_release) struct buffer formats = {0};
    if (command->format_numbered)
        help_add_formats(&formats, command);
    buffer_add(out, "\noptions:\n");
    for (const struct option_row *row = option_table; row->name; row++) {
        if (command_accepts(command, row))
            add_option(out, row, row->group == OPTIONS_FORMAT ? buffer_text(&formats) : row->help);
    }
}
