/* `triage recover BP -o OUT` */
#include <signal.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "cli/escape.h"
#include "cli/output.h"
#include "cli/progress_bar.h"
#include "parsers/bp/bp.h"

/* Batch systems warn with the last four. */
static const int ending_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                     SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
static volatile sig_atomic_t caught_signal;

static void catch_signal(int number)
{
    caught_signal = number;
}

/* Those that we were started to ignore stay ignored. */
static void handle_signals(void (*handler)(int))
{
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++) {
        if (signal(ending_signals[i], handler) == SIG_IGN)
            signal(ending_signals[i], SIG_IGN);
    }
}

/* From the first call on there are files to remove, so a signal only asks us to stop. */
static bool report_progress(uint64_t done, uint64_t total)
{
    if (done == 0)
        handle_signals(catch_signal);
    progress_bar_show("writing", done, total);
    return !caught_signal;
}

static struct error *check_usage(const struct options *options)
{
    if (options->operands.count != 1)
        return error_new("recover takes one BP output: triage recover BP -o OUT");
    if (!options->output_path && !options->is_dry_run)
        return error_new("recover needs -o and a name for the copy, or --dry-run");
    return NULL;
}

static struct error *recover(const struct options *options, struct buffer *account)
{
    const char *path = options->operands.items[0];
    CLEANUP(string_free) char *input = bp_locate(path);
    if (!input && access(path, R_OK) != 0)
        return error_from_errno("%s", path);
    if (!input)
        return error_new("%s: is no BP output, and only those can be recovered", path);

    CLEANUP(buffer_release) struct buffer target = {0};
    buffer_add(&target, options->output_path ? options->output_path : "");
    while (target.size > 1 && target.data[target.size - 1] == '/')
        buffer_truncate(&target, target.size - 1);

    struct bp_recovery recovery = {input, options->output_path ? target.data : NULL,
                                   options->input.is_deep, options->is_dry_run, report_progress};
    progress_bar_show("examining", 0, 0);
    TRY(bp_recover(&recovery, account));
    if (!recovery.is_dry_run) {
        buffer_add(account, "wrote       ");
        escape_for_terminal(account, buffer_slice(&target));
        buffer_add_char(account, '\n');
    }
    return NULL;
}

enum exit_status command_recover(struct options *options)
{
    if (terminal_complain(check_usage(options)))
        return STATUS_TROUBLE;

    CLEANUP(buffer_release) struct buffer account = {0};
    struct error *error = recover(options, &account);
    progress_bar_clear();
    handle_signals(SIG_DFL);
    bool has_failed = terminal_complain(output_write(NULL, buffer_slice(&account)));
    has_failed |= terminal_complain(error);
    /* Even if it came too late to stop us: a shell's loop ends only if we die of Ctrl-C. */
    if (caught_signal)
        raise(caught_signal);
    return has_failed ? STATUS_TROUBLE : STATUS_CLEAN;
}
