#include <malloc.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/terminal.h"

enum {
    HEAP_SLACK = 4 << 20
};

static const char version[] = "triage 0.1.0\n";

static const struct command {
    const char *name;
    enum exit_status (*run)(struct options *options);
} commands[] = {
    {"capture", command_capture}, {"group", command_group},     {"post", command_post},
    {"query", command_query},     {"recover", command_recover}, {"rules", command_rules},
    {"run", command_run},         {"shell", command_shell},
};

static void exit_for_lack_of_memory(void)
{
    fputs("triage: out of memory\n", stderr);
    _exit(STATUS_TROUBLE);
}

static enum exit_status print_information(const struct options *options)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    if (options->wants_help)
        help_add_all(&text);
    else
        buffer_add(&text, version);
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
    /* Only one thread uses SQLite, so it need not lock its allocator. */
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    /*
     * A file-size limit should fail a write, which we can undo, and not end the process. Unlike
     * SIG_IGN, a handler is not passed on to a command that we run.
     */
    if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
        signal(SIGXFSZ, SIG_IGN);
}

/* NULL for a plain diagnosis. */
static const struct command *find_command(const struct options *options)
{
    for (size_t i = 0; options->operands.count > 0 && i < COUNT_OF(commands); i++) {
        if (strcmp(options->operands.items[0], commands[i].name) == 0)
            return &commands[i];
    }
    return NULL;
}

int main(int argc, char **argv)
{
    set_up_process();

    CLEANUP(options_release) struct options options;
    struct error *error = options_parse(&options, argc, argv);
    const struct command *command = find_command(&options);
    if (terminal_complain(error))
        return command && command->run == command_run ? STATUS_RUN_TROUBLE : STATUS_TROUBLE;
    if (options.wants_help || options.wants_version)
        return (int)print_information(&options);
    if (options.operands.count == 0)
        return (int)print_usage();
    if (!command)
        return (int)command_diagnose(&options);
    options_take_operand(&options);
    return (int)command->run(&options);
}
