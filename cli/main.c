#include <malloc.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/command_table.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/version.h"

enum {
    HEAP_SLACK = 4 << 20
};

static enum exit_status status_without_memory = STATUS_TROUBLE;

static void exit_for_lack_of_memory(void)
{
    fputs("triage: out of memory\n", stderr);
    _exit((int)status_without_memory);
}

static enum exit_status print_information(const struct options *options,
                                          const struct command *command)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    if (!options->wants_help)
        version_add_all(&text);
    else if (*command->name)
        help_add_command(&text, command);
    else
        help_add_all(&text);
    return terminal_complain(output_write(NULL, buffer_slice(&text))) ? STATUS_TROUBLE
                                                                      : STATUS_CLEAN;
}

static enum exit_status print_usage(void)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    help_add_usage(&text);
    fprintf(stderr, "%sSee 'triage --help' for options and examples.\n", text.data);
    return STATUS_TROUBLE;
}

static void do_nothing(UNUSED int signal)
{
}

static void set_up_process(void)
{
    memory_on_exhaustion(exit_for_lack_of_memory);
    /* Each dump needs about as much as the one before: do not hand it back to the kernel. */
    mallopt(M_TOP_PAD, HEAP_SLACK);
    mallopt(M_MMAP_THRESHOLD, HEAP_SLACK);
    /* One thread at a time uses a connection, and without statistics they share no lock. */
    sqlite3_config(SQLITE_CONFIG_MULTITHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    /*
     * A file-size limit should fail a write, which we can undo, and not end the process. Unlike
     * SIG_IGN, a handler is not passed on to a command that we run.
     */
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

/* `run` leaves status 2 to its command. */
static enum exit_status trouble_status(const struct command *command)
{
    return command->run == command_run ? STATUS_RUN_TROUBLE : STATUS_TROUBLE;
}

static enum exit_status obey(struct options *options, int argc, char **argv)
{
    const struct command *command = command_table;
    struct error *bad_option = options_parse(options, argc, argv);
    bool has_operand = options->operands.count > 0;
    struct error *bad_command = command_take(options, &command);
    if (bad_option || options->wants_help || options->wants_version) {
        error_free(bad_command);
        return terminal_complain(bad_option) ? trouble_status(command)
                                             : print_information(options, command);
    }

    if (!has_operand && argc > 1)
        terminal_say("no input was named");
    if (!has_operand)
        return print_usage();
    if (terminal_complain(bad_command) ||
        terminal_complain(command_check_options(command, options)))
        return trouble_status(command);
    status_without_memory = trouble_status(command);
    return command->run(options);
}

int main(int argc, char **argv)
{
    set_up_process();
    CLEANUP(options_release) struct options options = {0};
    return (int)obey(&options, argc, argv);
}
