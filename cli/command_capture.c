/* triage capture PID -o CASE */
#include <limits.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/investigation.h"
#include "cli/output.h"
#include "cli/report/report.h"
#include "cli/sampler.h"
#include "schema/writer.h"

static struct error *find_target(struct options *options, struct process_name *target)
{
    if (options->operands.count != 1 || !options->output_path)
        return error_new("expected 'triage capture PID -o CASE'; see 'triage --help'");
    options->case_path = options->output_path;
    options->output_path = NULL;

    const char *operand = options_take_operand(options);
    struct slice text = slice_of(operand);
    int64_t id;
    if (!slice_take_decimal(&text, &id) || text.size > 0 || id < 1 || id > INT_MAX)
        return error_new("expected a process id, found '%s'", operand);
    if (!process_name_find((pid_t)id, target))
        return error_new("there is no process %s", operand);
    return target->id == getpid() ? error_new("process %s is triage itself", operand) : NULL;
}

/* Ctrl-C and SIGTERM end the series, and what it has so far is kept. */
struct interruption {
    sigset_t signals;
    bool has_come;
};

static bool sleep_unless_interrupted(void *context, double seconds)
{
    struct interruption *interruption = context;
    struct timespec span = clock_span(seconds);
    if (!interruption->has_come)
        interruption->has_come =
            TEMP_FAILURE_RETRY(sigtimedwait(&interruption->signals, NULL, &span)) > 0;
    return !interruption->has_come;
}

static void hold_back(struct interruption *interruption, int signal)
{
    struct sigaction action;
    if (sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaddset(&interruption->signals, signal);
    sigprocmask(SIG_BLOCK, &interruption->signals, NULL);
}

static void take_descendants(struct sampler *sampler, pid_t root)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct process_name self = {0};
    process_name_find(getpid(), &self);
    sampler_take_each(sampler, tree_descendants(&arena, root, self));
}

/* False if not all that was asked for could be taken. */
static bool take_series(struct sampler *sampler, struct process_name target)
{
    const struct sampling_options *sampling = &sampler->options->sampling;
    const char *refusal = NULL;
    bool is_whole = true;
    for (uint64_t taken = 0; is_whole && taken < (sampling->count ? sampling->count : 1); taken++) {
        if (taken > 0 && !sampler->waiter.wait(sampler->waiter.context, sampling->interval))
            break;
        struct error *error = sampler_take(sampler, target, &refusal);
        if (error && taken > 0)
            error = error_remark(error, "the samples before that are kept");
        is_whole = !terminal_complain(error);
        if (is_whole && sampling->has_tree)
            take_descendants(sampler, target.id);
    }
    if (refusal)
        terminal_say("cannot stop process %d: %s", target.id, refusal);
    return is_whole && !refusal;
}

static bool collect(struct db *db, const struct options *options, struct process_name target)
{
    struct interruption interruption = {0};
    sigemptyset(&interruption.signals);
    hold_back(&interruption, SIGINT);
    hold_back(&interruption, SIGTERM);
    struct sampler sampler = {
        db, options, {sleep_unless_interrupted, &interruption}, .is_gentle = true};
    bool is_whole = take_series(&sampler, target);
    if (!sleep_unless_interrupted(&interruption, 0))
        terminal_say("interrupted; the samples so far are kept");
    sigprocmask(SIG_UNBLOCK, &interruption.signals, NULL);
    return is_whole && !interruption.has_come;
}

enum exit_status command_capture(struct options *options)
{
    struct process_name target = {0};
    struct report report = {0};
    CLEANUP(investigation_release) struct investigation investigation = {0};
    if (terminal_complain(find_target(options, &target)) ||
        terminal_complain(report_choose_format(&report, options)) ||
        !investigation_start_job(&investigation, options))
        return STATUS_TROUBLE;

    struct db *db = &investigation.db;
    bool is_whole = collect(db, options, target);
    writer_mark_job(db);
    if (!db_run(db, "SELECT 1 FROM dumps", NO_VALUES) ||
        terminal_complain(investigation_analyse(&investigation)))
        return STATUS_TROUBLE;
    is_whole &= !terminal_complain(investigation_save_job(&investigation));

    CLEANUP(buffer_release) struct buffer out = {0};
    report_attach(&report, &investigation, &out);
    if (terminal_complain(report_render(&report)) ||
        terminal_complain(output_write(NULL, buffer_slice(&out))))
        return STATUS_TROUBLE;
    return is_whole && !investigation.has_failed_rule ? STATUS_CLEAN : STATUS_TROUBLE;
}
