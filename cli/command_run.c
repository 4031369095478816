/* triage run --timeout T -- COMMAND... */
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/investigation.h"
#include "cli/output.h"
#include "cli/report/report.h"
#include "cli/run/job.h"
#include "cli/run/leftovers.h"
#include "cli/run/outcome.h"
#include "cli/run/signals.h"
#include "schema/case.h"
#include "schema/writer.h"

enum {
    DEFAULT_SAMPLES = 2,
    LONGEST_WAIT_SECONDS = 3600,
};

struct run {
    const struct options *options;
    struct investigation investigation;
    struct report report;
    struct sampler sampler;
    struct catcher catcher;
    struct job job;
    struct outcome outcome;
    bool has_lost_output;
};

static void run_release(struct run *run)
{
    catcher_release(&run->catcher);
    investigation_release(&run->investigation);
}

static struct error *take_command(struct options *options, string_list *arguments)
{
    bool has_purpose = options_has(options, OPTIONS_TIMEOUT) || options->run.stall > 0 ||
                       options->run.catches_signals;
    if (options->operands.count == 0 || !has_purpose)
        return error_new("expected 'triage run --timeout TIME -- COMMAND...'; see 'triage --help'");

    /* For execvp(), a NULL follows the last. */
    *arguments = options->operands;
    VECTOR_ADD(&options->arena, *arguments, NULL);
    arguments->count--;
    options->operands = (string_list){0};
    return NULL;
}

static void supervise(struct run *run)
{
    const struct options *options = run->options;
    struct job *job = &run->job;
    struct outcome *outcome = &run->outcome;
    while (!job->has_ended && outcome->ending == ENDING_OWN) {
        double now = clock_seconds();
        double time_left =
            options->timeout > 0 ? job->started_at + options->timeout - now : INFINITY;
        double silence_left = INFINITY;
        if (options->run.stall > 0)
            silence_left = relay_last_output(&job->relay) + options->run.stall - now;

        job_serve(job, fmin(fmin(time_left, silence_left), LONGEST_WAIT_SECONDS));
        if (!job->has_ended && fmin(time_left, silence_left) <= 0) {
            outcome->ending = time_left <= 0 ? ENDING_TIMEOUT : ENDING_STALL;
            outcome->limit_seconds = time_left <= 0 ? options->timeout : options->run.stall;
        }
    }
    outcome->seconds = clock_seconds() - job->started_at;
}

/* Not in the midst of a report for machines, and not if that would keep us from ending the job. */
static void announce(const struct run *run)
{
    const struct options *options = run->options;
    bool is_for_people = options->output_path || run->report.render == report_as_text;
    if (!is_for_people || poll(&(struct pollfd){STDERR_FILENO, POLLOUT}, 1, 0) != 1)
        return;
    CLEANUP(buffer_release) struct buffer limit = {0};
    units_add_duration(&limit, run->outcome.limit_seconds);
    terminal_say("%s %s %s; sampling its processes before ending them",
                 basename(run->outcome.arguments.items[0]),
                 run->outcome.ending == ENDING_STALL ? "has printed nothing for"
                                                     : "has not ended in",
                 limit.data);
}

static bool serve_job(void *context, double seconds)
{
    struct job *job = context;
    job_serve(job, seconds);
    return !job->was_told_to_end;
}

static void sample_tree(struct run *run)
{
    const struct sampling_options *sampling = &run->options->sampling;
    struct job *job = &run->job;
    job->was_told_to_end = false;
    for (uint64_t left = sampling->count ? sampling->count : DEFAULT_SAMPLES; left > 0; left--) {
        CLEANUP(arena_release) struct arena arena = {0};
        sampler_take_each(&run->sampler, job_list_processes(job, &arena));

        double next = clock_seconds() + (left > 1 ? sampling->interval : 0);
        do
            job_serve(job, next - clock_seconds());
        while (clock_seconds() < next && !job->has_ended && !job->was_told_to_end);
        if (job->has_ended || job->was_told_to_end)
            break;
    }
}

static struct error *run_command(struct run *run)
{
    const struct options *options = run->options;
    struct db *db = &run->investigation.db;
    struct job *job = &run->job;
    struct outcome *outcome = &run->outcome;
    run->sampler = (struct sampler){db, options, {serve_job, job}};
    run->catcher.sampler = &run->sampler;

    struct timespec since = leftovers_now();
    struct job_options job_options = {options->run.stall > 0,
                                      options->run.catches_signals ? &run->catcher : NULL};
    struct error *error = job_start(job, (char *const *)outcome->arguments.items, job_options);
    if (error) {
        error_free(job_finish(job, false));
        return error;
    }
    supervise(run);

    bool is_cut_off = outcome->ending != ENDING_OWN;
    if (is_cut_off) {
        job_condemn();
        announce(run);
        sample_tree(run);
    }
    outcome->command = job->command;
    outcome->has_status = job->has_ended;
    outcome->status = job->status;
    /* A shell that is terminated does not pass that on to its children. */
    bool is_cancelled = job->was_terminated && job->status != 0;
    size_t survivors = is_cut_off || is_cancelled ? job_end_tree(job, options->run.kill_after) : 0;
    run->has_lost_output = terminal_complain(job_finish(job, !is_cut_off));
    if (survivors > 0)
        terminal_say("%zu of the command's processes could not be ended", survivors);

    /* A command that succeeds may have crashed a child on purpose, as tests do. */
    if (is_cut_off || outcome->status != 0) {
        leftovers_collect(db, options, since, job->command);
    } else if (run->catcher.crash_count > 0) {
        db_close(db);
        TRY(case_create(db));
        investigation_serve(db, options);
    }
    TRY(outcome_store(db, outcome));
    writer_mark_job(db);
    return NULL;
}

static struct error *write_report(struct run *run, bool is_wanted)
{
    const char *path = run->options->output_path;
    if (!path && !is_wanted)
        return NULL;
    if (!path)
        run->report.layout = terminal_layout(STDERR_FILENO);
    TRY(report_render(&run->report));
    if (!path) {
        fputs(buffer_text(run->report.out), stderr);
        return NULL;
    }
    TRY(output_write(path, buffer_slice(run->report.out)));
    if (is_wanted)
        terminal_say("the report is in %s", path);
    return NULL;
}

/* False if anything went wrong. */
static bool diagnose(struct run *run, bool *is_known)
{
    struct investigation *investigation = &run->investigation;
    if (terminal_complain(investigation_analyse(investigation)))
        return false;

    CLEANUP(buffer_release) struct buffer out = {0};
    report_attach(&run->report, investigation, &out);
    bool has_problem = report_has_problem(&run->report);
    bool is_wanted = has_problem || run->outcome.ending != ENDING_OWN;
    *is_known = has_problem && !report_has_failure(&run->report) && !investigation->has_failed_rule;

    bool is_whole = !terminal_complain(investigation_save_job(investigation));
    is_whole &= !terminal_complain(write_report(run, is_wanted));
    if (is_wanted)
        report_to_actions(&run->report);
    run->report.out = NULL;
    return is_whole;
}

enum exit_status command_run(struct options *options)
{
    CLEANUP(run_release) struct run run = {options};
    if (terminal_complain(take_command(options, &run.outcome.arguments)) ||
        terminal_complain(report_choose_format(&run.report, options)) ||
        terminal_complain(leave_strangers_behind()) ||
        !investigation_start_job(&run.investigation, options) ||
        terminal_complain(run_command(&run)))
        return STATUS_RUN_TROUBLE;

    const struct outcome *outcome = &run.outcome;
    bool has_succeeded = outcome->ending == ENDING_OWN && outcome->status == 0;
    bool is_known = false;
    bool is_whole = !run.has_lost_output;
    if (!has_succeeded || options->output_path || options->case_path)
        is_whole &= diagnose(&run, &is_known);
    if (has_succeeded || is_known)
        return is_whole ? STATUS_CLEAN : STATUS_RUN_TROUBLE;
    if (outcome->ending != ENDING_OWN)
        return STATUS_TIMED_OUT;
    return (enum exit_status)status_pass_on(outcome->status);
}
