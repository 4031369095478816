#include "cli/run/job.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/terminal.h"

enum {
    /* A traced command can keep us busy for ever, and the clock must still be looked at. */
    MAX_EVENTS_AT_ONCE = 1000,
    OUTPUT_PATIENCE_MS = 2000,
};

static const double scan_seconds = 0.02;
static const double kill_patience_seconds = 10;

/* Set while the tree is condemned. */
static exhaustion_handler *earlier_handler;

static struct error *take_signals(struct job *job)
{
    sigset_t signals = signals_take(&job->settings_before);
    job->signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    return job->signals < 0 ? error_from_errno("cannot watch for signals") : NULL;
}

static _Noreturn void become_command(const struct job *job, char *const *arguments, const int *gate)
{
    char nothing;
    close(gate[1]);
    TEMP_FAILURE_RETRY(read(gate[0], &nothing, 1));

    if (job->options.watches_output)
        relay_redirect(&job->relay);
    signals_give_back(&job->settings_before);
    execvp(arguments[0], arguments);
    int status = errno == ENOENT ? STATUS_NO_SUCH_COMMAND : STATUS_CANNOT_RUN;
    terminal_complain(error_from_errno("cannot run '%s'", arguments[0]));
    _exit(status);
}

/* It waits at a gate, so that it is traced from its first instruction. */
static struct error *start_command(struct job *job, char *const *arguments)
{
    int gate[2];
    if (pipe2(gate, O_CLOEXEC) != 0 || (job->command = fork()) < 0)
        return error_from_errno("cannot start '%s'", arguments[0]);
    if (job->command == 0)
        become_command(job, arguments, gate);

    struct error *refusal = job->options.catcher ? catcher_attach(job->command) : NULL;
    if (refusal)
        terminal_complain(error_remark(refusal, "it runs without --catch-signals"));
    close(gate[0]);
    close(gate[1]);
    job->started_at = clock_seconds();
    return NULL;
}

struct error *job_start(struct job *job, char *const *arguments, struct job_options options)
{
    *job = (struct job){options, .signals = -1};
    if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0)
        return error_from_errno("cannot adopt the command's orphans");
    TRY(take_signals(job));
    if (options.watches_output) {
        TRY(relay_start(&job->relay));
        process_name_find(job->relay.process, &job->relay_name);
    }
    TRY(start_command(job, arguments));
    if (options.watches_output)
        relay_close_streams(&job->relay);
    return NULL;
}

static void forward_signals(struct job *job)
{
    struct signalfd_siginfo signal;
    while (read(job->signals, &signal, sizeof(signal)) == sizeof(signal)) {
        int number = (int)signal.ssi_signo;
        job->was_told_to_end |= number == SIGINT || number == SIGTERM;
        job->was_terminated |= number == SIGTERM;
        if (!job->has_ended && signal_is_to_be_forwarded(number, signal.ssi_code))
            kill(job->command, number);
    }
}

static void serve_children(struct job *job)
{
    int count = 0;
    int status;
    for (pid_t id; count < MAX_EVENTS_AT_ONCE && (id = waitpid(-1, &status, WNOHANG | __WALL)) > 0;
         count++) {
        if (job->options.catcher)
            catcher_serve(job->options.catcher, id, status);
        if (id == job->command && !job->has_ended && !WIFSTOPPED(status)) {
            job->has_ended = true;
            job->status = status;
        }
    }
    job->has_backlog = count == MAX_EVENTS_AT_ONCE;
}

void job_serve(struct job *job, double seconds)
{
    struct timespec span = clock_span(job->has_backlog || seconds < 0 ? 0 : seconds);
    ppoll(&(struct pollfd){job->signals, POLLIN}, 1, &span, NULL);
    forward_signals(job);
    serve_children(job);
}

process_names job_list_processes(const struct job *job, struct arena *arena)
{
    return tree_descendants(arena, getpid(), job->relay_name);
}

/* Parents come first, so that none starts another child. Returns how many there were. */
static size_t signal_tree(const struct job *job, int signal)
{
    CLEANUP(arena_release) struct arena arena = {0};
    process_names processes = job_list_processes(job, &arena);
    VECTOR_FOR_EACH (process, processes) {
        if (signal)
            process_name_signal(*process, signal);
    }
    return processes.count;
}

static size_t await_empty_tree(struct job *job, int signal, double seconds)
{
    double deadline = clock_seconds() + seconds;
    size_t count;
    while ((count = signal_tree(job, signal)) > 0 && clock_seconds() < deadline) {
        for (double until = clock_seconds() + scan_seconds; clock_seconds() < until;)
            job_serve(job, until - clock_seconds());
    }
    return count;
}

/* False if there were none. A child's id cannot pass to another process until we wait for it. */
static bool kill_children(void)
{
    CLEANUP(descriptor_close) int list = open("/proc/thread-self/children", O_RDONLY | O_CLOEXEC);
    char text[BUFSIZ];
    ssize_t size = list < 0 ? 0 : read(list, text, sizeof(text));
    struct slice ids = {text, size > 0 ? (size_t)size : 0};
    /* An id with no space after it has been cut. */
    for (int64_t id; slice_take_decimal(&ids, &id) && slice_take_prefix(&ids, " ");)
        kill((pid_t)id, SIGKILL);
    return size > 0;
}

/* Listing the tree takes memory. But we adopt each generation as the one before it dies. */
static void kill_tree_for_lack_of_memory(void)
{
    double deadline = clock_seconds() + kill_patience_seconds;
    while (kill_children() && clock_seconds() < deadline) {
        clock_sleep(scan_seconds);
        while (waitpid(-1, NULL, WNOHANG | __WALL) > 0)
            continue;
    }
    earlier_handler();
}

void job_condemn(void)
{
    if (!earlier_handler)
        earlier_handler = memory_on_exhaustion(kill_tree_for_lack_of_memory);
}

size_t job_end_tree(struct job *job, double grace_seconds)
{
    job_condemn();
    if (job->options.catcher)
        job->options.catcher->is_muted = true;
    signal_tree(job, SIGTERM);
    signal_tree(job, SIGCONT);
    size_t count = await_empty_tree(job, 0, grace_seconds);
    if (count > 0)
        count = await_empty_tree(job, SIGKILL, kill_patience_seconds);
    job_serve(job, 0);
    memory_on_exhaustion(earlier_handler);
    earlier_handler = NULL;
    return count;
}

struct error *job_finish(struct job *job, bool is_patient)
{
    if (job->signals >= 0) {
        forward_signals(job);
        descriptor_close(&job->signals);
        /* A reader of the report that has gone must not cost us the command's status. */
        sigset_t mask = job->settings_before.mask;
        sigaddset(&mask, SIGPIPE);
        sigprocmask(SIG_SETMASK, &mask, NULL);
    }
    return job->relay.notes ? relay_finish(&job->relay, is_patient ? -1 : OUTPUT_PATIENCE_MS)
                            : NULL;
}
