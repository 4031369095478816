#include "cli/run/catcher.h"

#include <sys/ptrace.h>
#include <sys/wait.h>

#include "cli/terminal.h"

enum {
    FOLLOWING = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE,
    EVENT_SHIFT_IN_STATUS = 16,
    MAX_CRASHES = 32,
    /* A program that has handled so many faults does that for a living. */
    MAX_HANDLED_FAULTS = 10,
};

/* A process that has had a fatal signal. */
struct suspect {
    pid_t id;
    unsigned handled_count;
    struct snapshot snapshot; /* zeroed if there is none */
    bool has_left_from_handler;
};

struct error *catcher_attach(pid_t process)
{
    if (ptrace(PTRACE_SEIZE, process, 0, FOLLOWING) != 0)
        return error_from_errno("cannot trace the command");
    return NULL;
}

void catcher_release(struct catcher *catcher)
{
    VECTOR_FOR_EACH (suspect, catcher->suspects)
        snapshot_release(&(*suspect)->snapshot);
    arena_release(&catcher->arena);
}

static bool is_fatal(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL ||
           signal == SIGABRT || signal == SIGSYS || signal == SIGTRAP || signal == SIGXCPU ||
           signal == SIGXFSZ;
}

static struct suspect *find_suspect(const struct catcher *catcher, pid_t id)
{
    VECTOR_FOR_EACH (suspect, catcher->suspects) {
        if ((*suspect)->id == id)
            return *suspect;
    }
    return NULL;
}

static struct suspect *suspect_for(struct catcher *catcher, pid_t id)
{
    struct suspect *suspect = find_suspect(catcher, id);
    if (!suspect)
        suspect = find_suspect(catcher, 0);
    if (!suspect) {
        suspect = ARENA_NEW(&catcher->arena, struct suspect);
        VECTOR_ADD(&catcher->arena, catcher->suspects, suspect);
    }
    suspect->id = id;
    return suspect;
}

static bool take(const struct catcher *catcher, pid_t thread, struct snapshot *snapshot)
{
    struct snapshot_options options = {catcher->sampler->options->sampling.max_copy,
                                       .is_gentle = true, .signalled_thread = thread};
    struct process_name name = {0};
    process_name_find(thread, &name);
    struct error *error = snapshot_take(snapshot, name, options);
    bool is_taken = !error;
    error_free(error);
    return is_taken;
}

static struct error *find_signal_frame(void *found, struct dump *dump)
{
    VECTOR_FOR_EACH (frame, dump->threads.items[0]->native_stack.frames)
        *(bool *)found |= frame->location->is_signal;
    return NULL;
}

/* Whether the signalled thread is inside a signal handler. */
static bool is_in_handler(const struct catcher *catcher, const struct snapshot *snapshot)
{
    struct core_options options = {catcher->sampler->options->core.search};
    bool has_frame = false;
    error_free(
        snapshot_read(snapshot, &options, (struct dump_sink){find_signal_frame, &has_frame}));
    return has_frame;
}

static const struct registers *signalled_registers(const struct snapshot *snapshot)
{
    const struct live_thread *thread =
        map_get(&snapshot->threads_by_id, (uint64_t)snapshot->options.signalled_thread);
    return thread ? &thread->registers : NULL;
}

/* A handler often ends with another signal: from inside, or once it is back where the first was. */
static bool follows_from(const struct catcher *catcher, const struct snapshot *later,
                         const struct snapshot *first)
{
    const struct registers *now = signalled_registers(later);
    const struct registers *then = signalled_registers(first);
    if (!now || !then || later->options.signalled_thread != first->options.signalled_thread)
        return false;
    const struct architecture *host = host_architecture();
    return (now->values[host->pc] == then->values[host->pc] &&
            now->values[host->stack_pointer] == then->values[host->stack_pointer]) ||
           is_in_handler(catcher, later);
}

static void catch_signal(struct catcher *catcher, pid_t thread, int signal)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct proc_status status =
        proc_status_parse(proc_read(&arena, (struct task){thread, thread}, "status"));
    if (!status.process_id.known || signal_is_among(status.ignored_signals, signal))
        return;

    struct suspect *suspect = suspect_for(catcher, (pid_t)status.process_id.value);
    bool may_recover = signal != SIGABRT && signal_is_among(status.caught_signals, signal);
    if (may_recover && suspect->handled_count >= MAX_HANDLED_FAULTS) {
        snapshot_release(&suspect->snapshot);
        return;
    }
    suspect->handled_count += may_recover;

    struct snapshot snapshot;
    bool is_news = take(catcher, thread, &snapshot) &&
                   (may_recover || !follows_from(catcher, &snapshot, &suspect->snapshot));
    if (is_news && may_recover && jvm_recognise(&snapshot) != JVM_NONE) {
        suspect->handled_count = MAX_HANDLED_FAULTS;
        is_news = false;
    }
    if (!is_news) {
        snapshot_release(&snapshot);
        return;
    }
    snapshot_release(&suspect->snapshot);
    suspect->snapshot = snapshot;
    if (signal_is_among(status.caught_signals, signal))
        ptrace(PTRACE_SETOPTIONS, thread, 0, FOLLOWING | PTRACE_O_TRACEEXIT);
}

static void watch_exit(struct catcher *catcher, pid_t thread)
{
    VECTOR_FOR_EACH (suspect, catcher->suspects) {
        if ((*suspect)->snapshot.options.signalled_thread != thread)
            continue;
        CLEANUP(snapshot_release) struct snapshot last;
        (*suspect)->has_left_from_handler =
            take(catcher, thread, &last) && is_in_handler(catcher, &last);
    }
}

static void settle(struct catcher *catcher, struct suspect *suspect, int status)
{
    bool has_crashed = (WIFSIGNALED(status) && is_fatal(WTERMSIG(status))) ||
                       (status != 0 && suspect->has_left_from_handler);
    if (has_crashed && suspect->snapshot.name.id && !catcher->is_muted) {
        terminal_complain(sampler_store(catcher->sampler, &suspect->snapshot));
        catcher->is_muted = ++catcher->crash_count == MAX_CRASHES;
        if (catcher->is_muted)
            terminal_say("only the first %d crashes are captured", MAX_CRASHES);
    }
    snapshot_release(&suspect->snapshot);
    *suspect = (struct suspect){0};
}

void catcher_serve(struct catcher *catcher, pid_t id, int status)
{
    if (!WIFSTOPPED(status)) {
        struct suspect *suspect = find_suspect(catcher, id);
        if (suspect)
            settle(catcher, suspect, status);
        return;
    }

    int signal = WSTOPSIG(status);
    int event = status >> EVENT_SHIFT_IN_STATUS;
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        /* It was stopped as a job is, and stays so until SIGCONT. */
        ptrace(PTRACE_LISTEN, id, 0, 0);
        return;
    }
    if (event == PTRACE_EVENT_EXIT && !catcher->is_muted)
        watch_exit(catcher, id);
    if (event == 0 && is_fatal(signal) && !catcher->is_muted)
        catch_signal(catcher, id, signal);

    /* Tracing wakes a thread even for a signal that it ignores. */
    if (event == 0)
        host_undo_interruption(id, REPEAT_UNLESS_TIMED);
    ptrace(PTRACE_CONT, id, 0, (long)(event == 0 ? signal : 0));
}
