#include <malloc.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/terminal.h"

enum {
    HEAP_SLACK = 4 << 20
};

static const char version[] = "triage 0.1.0\n";

static const char usage[] =
    "usage: triage [OPTIONS] INPUT...            name the cause of a hang, crash or broken file\n"
    "       triage query [OPTIONS] SQL INPUT...  run SQL on the evidence\n"
    "       triage shell [OPTIONS] INPUT...      explore the evidence\n"
    "       triage recover BP -o OUT             copy the whole steps of a damaged BP output\n"
    "       triage rules list                    list the rules\n"
    "       triage rules show RULE               print a rule's file\n"
    "       triage rules new NAME                write NAME.sql, a rule to start from\n"
    "       triage rules test [PATH...]          run the tests in rule files\n"
    "       triage rules explain RULE INPUT...   say why a rule fires, or does not\n"
    "       triage rules reference               describe the tables, functions and rules\n";

static const char details[] =
    "\n"
    "An INPUT is a javacore, a HotSpot thread dump or hs_err file, a native backtrace, a job log,\n"
    "any text that holds those, a core dump, an ADIOS BP output, a directory, an archive,\n"
    "a saved case, or -.\n"
    "\n"
    "options:\n"
    "  --format FORMAT         text or json; for query: table, csv, json, markdown,\n"
    "                          line, list or tabs\n"
    "  -o, --output FILE       write the result to FILE\n"
    "  --db CASE               save the evidence and findings in CASE, or add to it\n"
    "  --rules PATH            also use this rule file, or those in this directory\n"
    "  --no-user-rules         leave out those in ~/.config/triage/rules\n"
    "  --rule-time SECONDS     what a rule of yours may use: 10 s,\n"
    "  --rule-memory MIB       256 MiB\n"
    "  --rule-rows N           and 100000 rows\n"
    "  --disable RULE          leave out a rule or a family of rules\n"
    "  --set RULE.PARAM=VALUE  change a rule's parameter\n"
    "  --fail-on LEVEL         note, warning (the default), error or never\n"
    "  --input-format FORMAT   read the inputs as FORMAT, whatever they look like\n"
    "  --verbose               say what each file was taken for, and why\n"
    "  --max-line SIZE         how much of a line is read: 4M\n"
    "  --max-nesting N         how deep archives and compression may nest: 16\n"
    "  --max-members N         how many members an archive may have: 1000000\n"
    "  --max-unpacked SIZE     what it may unpack to: 2G plus 100 times its own size\n"
    "  --exe FILE              the program that a core is of, if it is not where it ran\n"
    "  --sysroot DIR           look for a core's libraries under DIR\n"
    "  --debug-dir DIR         look for debug files in DIR\n"
    "  --debuginfod URL        ask this server for files that are not found\n"
    "  --deep                  check every array of a BP output, however large\n"
    "  --dry-run               for recover: say what would be kept, and write nothing\n"
    "  -h, --help              show this help\n"
    "  --version               show the version\n"
    "\n"
    "examples:\n"
    "  triage javacore.txt\n"
    "  triage recover run.bp -o run-recovered.bp\n"
    "  triage --db hang.case dumps/\n"
    "  triage --format json --fail-on error javacore.*.txt\n"
    "  triage --set contention.min_blocked=20 --disable unreliable-evidence javacore.txt\n"
    "  triage query 'SELECT name, cpu_seconds FROM threads ORDER BY 2 DESC LIMIT 5' hang.case\n"
    "\n"
    "exit status: 0 nothing at or above --fail-on, 1 findings or a failed test, 2 trouble\n";

static const struct command {
    const char *name;
    enum exit_status (*run)(struct options *options);
} commands[] = {
    {"query", command_query},
    {"recover", command_recover},
    {"rules", command_rules},
    {"shell", command_shell},
};

static void exit_for_lack_of_memory(void)
{
    fputs("triage: out of memory\n", stderr);
    _exit(STATUS_TROUBLE);
}

static enum exit_status print(const char *first, const char *second)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_add(&text, first);
    buffer_add(&text, second);
    return terminal_complain(output_write(NULL, buffer_slice(&text))) ? STATUS_TROUBLE
                                                                      : STATUS_CLEAN;
}

static void set_up_process(void)
{
    memory_on_exhaustion(exit_for_lack_of_memory);
    /* Each dump needs about as much as the one before: do not hand it back to the kernel. */
    mallopt(M_TOP_PAD, HEAP_SLACK);
    mallopt(M_MMAP_THRESHOLD, HEAP_SLACK);
    /* Only one thread uses SQLite, so it need not lock its allocator. */
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    /* A file-size limit should fail a write, which we can undo, and not end the process. */
    signal(SIGXFSZ, SIG_IGN);
}

int main(int argc, char **argv)
{
    set_up_process();

    CLEANUP(options_release) struct options options;
    if (terminal_complain(options_parse(&options, argc, argv)))
        return STATUS_TROUBLE;
    if (options.given & OPTION_HELP)
        return (int)print(usage, details);
    if (options.given & OPTION_VERSION)
        return (int)print(version, "");
    if (options.operands.count == 0) {
        fprintf(stderr, "%sSee 'triage --help' for options and examples.\n", usage);
        return STATUS_TROUBLE;
    }

    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(options.operands.items[0], commands[i].name) == 0) {
            options_take_operand(&options);
            return (int)commands[i].run(&options);
        }
    }
    return (int)command_diagnose(&options);
}
