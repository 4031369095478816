#include "cli/help.h"

#include "cli/options.h"
#include "cli/terminal.h"

enum {
    PAGE_WIDTH = 90,
    HELP_COLUMN = 26,
};

static const char usage[] =
    "usage: triage [OPTIONS] INPUT...            name the cause of a hang, crash or broken file\n"
    "       triage query [OPTIONS] SQL INPUT...  run SQL on the evidence\n"
    "       triage shell [OPTIONS] INPUT...      explore the evidence\n"
    "       triage recover BP -o OUT             copy the whole steps of a damaged BP output\n"
    "       triage capture PID -o CASE           snapshot a live process, and leave it running\n"
    "       triage run --timeout T -- COMMAND... diagnose the command if it hangs or crashes\n"
    "       triage group INPUT...                sort incidents by their cause\n"
    "       triage post --github|--gitlab INPUT... keep a comment on the job up to date\n"
    "       triage rules list                    list the rules\n"
    "       triage rules show RULE               print a rule's file\n"
    "       triage rules new NAME                write NAME.sql, a rule to start from\n"
    "       triage rules test [PATH...]          run the tests in rule files\n"
    "       triage rules explain RULE INPUT...   say why a rule fires, or does not\n"
    "       triage rules reference               describe the tables, functions and rules\n";

static const char inputs[] =
    "An INPUT is a javacore, a HotSpot thread dump or hs_err file, a native backtrace, a job log,\n"
    "any text that holds those, a core dump, an ADIOS BP output, a directory, an archive,\n"
    "a saved case, or -.\n";

static const char examples[] =
    "examples:\n"
    "  triage javacore.txt\n"
    "  triage recover run.bp -o run-recovered.bp\n"
    "  triage --db hang.case dumps/\n"
    "  triage --format json --fail-on error javacore.*.txt\n"
    "  triage --set contention.min_blocked=20 --disable unreliable-evidence javacore.txt\n"
    "  triage query 'SELECT name, cpu_seconds FROM threads ORDER BY 2 DESC LIMIT 5' hang.case\n"
    "  triage run --timeout 30m --db job.case -- make check\n"
    "  triage group dumps/\n";

static const char statuses[] =
    "exit status: 0 nothing at or above --fail-on, 1 findings or a failed test, 2 trouble;\n"
    "of run: the command's, or 124 timed out, 125 trouble, 126 cannot run it, 127 not found\n";

void help_add_usage(struct buffer *out)
{
    buffer_add(out, usage);
}

static void add_option(struct buffer *out, const struct option_row *row)
{
    size_t start = out->size;
    buffer_add(out, "  ");
    if (row->letter)
        buffer_add_format(out, "-%c, ", row->letter);
    buffer_add_format(out, "--%s %s", row->name, row->value_name ? row->value_name : "");
    buffer_add_repeated(out, ' ', HELP_COLUMN - (out->size - start));
    terminal_add_wrapped(out, (struct layout){PAGE_WIDTH}, slice_of(row->help), HELP_COLUMN,
                         HELP_COLUMN);
    buffer_add_char(out, '\n');
}

void help_add_all(struct buffer *out)
{
    buffer_add_format(out, "%s\n%s\noptions:\n", usage, inputs);
    for (const struct option_row *row = option_table; row->name; row++)
        add_option(out, row);
    buffer_add_format(out, "\n%s\n%s", examples, statuses);
}
