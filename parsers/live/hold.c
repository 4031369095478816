/*
 * Holds a process still. PTRACE_SEIZE sends no signal, so nothing is left to undo: if we are
 * killed, the kernel lets go and the process runs on.
 */
#include <errno.h>
#include <pthread.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "parsers/live/snapshot.h"

enum {
    MAX_ROUNDS = 100,
    EVENT_SHIFT_IN_CODE = 8,
};

/* While we wait for one thread, the others are kept from their work. */
static const double patience_seconds = 5;
static const double patience_with_kernel_seconds = 0.25;
static const double poll_seconds = 0.0002;

struct hold {
    struct snapshot *snapshot;
    void (*work)(struct snapshot *snapshot);
    double started_at;
};

static bool is_spared(const struct snapshot *snapshot, const struct live_thread *thread)
{
    return snapshot->options.is_gentle && thread->stat.state == 'S' &&
           host_call_can_be_cut(&thread->sleep);
}

static bool has_ended(const struct snapshot *snapshot, const struct live_thread *thread,
                      char *state)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct proc_stat stat;
    if (!proc_read_stat(&arena, snapshot_task(snapshot, thread), &stat))
        return true;
    *state = stat.state;
    return proc_stat_has_ended(&stat);
}

static void seize(struct snapshot *snapshot, struct live_thread *thread)
{
    if (thread->grip != GRIP_NONE || is_spared(snapshot, thread))
        return;
    if (snapshot->is_ours || ptrace(PTRACE_SEIZE, thread->id, 0, 0) == 0) {
        thread->grip = GRIP_SEIZED;
        return;
    }

    /* A thread that is on its way out is refused too. */
    int cause = errno;
    char state;
    if (cause == ESRCH || has_ended(snapshot, thread, &state))
        thread->grip = GRIP_GONE;
    else
        snapshot->refusal = cause;
}

/*
 * Asking for its signal shows whether a thread has stopped. Unlike waitpid(), that takes nothing
 * away: a signal that it stopped at is still delivered if we die, or is still there for `run`.
 */
static size_t note_stops(struct snapshot *snapshot, size_t first)
{
    size_t awaited = 0;
    for (size_t i = first; i < snapshot->threads.count; i++) {
        struct live_thread *thread = snapshot->threads.items[i];
        if (thread->grip != GRIP_SEIZED)
            continue;
        if (ptrace(PTRACE_GETSIGINFO, thread->id, 0, &thread->stop) == 0)
            thread->grip = GRIP_STOPPED;
        else
            awaited++;
    }
    return awaited;
}

static bool is_worth_waiting(struct snapshot *snapshot, size_t first, double waited)
{
    bool is_worth = false;
    for (size_t i = first; i < snapshot->threads.count; i++) {
        struct live_thread *thread = snapshot->threads.items[i];
        char state = 'R';
        if (thread->grip != GRIP_SEIZED)
            continue;
        if (has_ended(snapshot, thread, &state))
            thread->grip = GRIP_GONE;
        else
            is_worth |= waited < (state == 'D' ? patience_with_kernel_seconds : patience_seconds);
    }
    return is_worth;
}

static void stop_threads(struct hold *hold, size_t first)
{
    struct snapshot *snapshot = hold->snapshot;
    for (size_t i = first; i < snapshot->threads.count; i++)
        seize(snapshot, snapshot->threads.items[i]);

    if (first == 0)
        hold->started_at = clock_seconds();
    for (size_t i = first; i < snapshot->threads.count; i++) {
        if (snapshot->threads.items[i]->grip == GRIP_SEIZED)
            ptrace(PTRACE_INTERRUPT, snapshot->threads.items[i]->id, 0, 0);
    }

    double start = clock_seconds();
    for (size_t before = 0, awaited; (awaited = note_stops(snapshot, first)) > 0;
         before = awaited) {
        if (awaited == before && !is_worth_waiting(snapshot, first, clock_seconds() - start))
            break;
        clock_sleep(poll_seconds);
    }
}

static void read_registers(struct snapshot *snapshot, struct live_thread *thread)
{
    if (thread->grip == GRIP_STOPPED) {
        if (!host_read_registers(snapshot, thread))
            thread->grip = GRIP_GONE;
    } else if (thread->grip != GRIP_GONE) {
        snapshot_read_thread(snapshot, thread);
        const struct architecture *architecture = host_architecture();
        if (thread->sleep.is_asleep) {
            register_set(&thread->registers, architecture->pc, thread->sleep.pc);
            register_set(&thread->registers, architecture->stack_pointer,
                         thread->sleep.stack_pointer);
        }
    }
}

/* A thread that has not been scheduled meanwhile is as good as a stopped one. */
static bool has_stayed(struct snapshot *snapshot, const struct live_thread *thread)
{
    struct live_thread now = {thread->id};
    snapshot_read_thread(snapshot, &now);
    return thread->sleep.is_asleep && now.sleep.is_asleep &&
           now.status.voluntary_switches.value == thread->status.voluntary_switches.value &&
           now.status.involuntary_switches.value == thread->status.involuntary_switches.value;
}

static bool may_have_been_interrupted(const struct live_thread *thread)
{
    for (size_t i = 0; i < COUNT_OF(thread->registers.values); i++) {
        if ((int64_t)thread->registers.values[i] == -EINTR)
            return true;
    }
    return false;
}

static void let_go(const struct snapshot *snapshot, const struct live_thread *thread)
{
    bool is_at_signal = thread->stop.si_code >> EVENT_SHIFT_IN_CODE <= 0;
    bool is_our_stop = !is_at_signal && thread->stop.si_signo == SIGTRAP;
    if ((is_our_stop || is_at_signal) && may_have_been_interrupted(thread))
        host_undo_interruption(thread->id, REPEAT_ANY);
    if (!snapshot->is_ours)
        ptrace(PTRACE_DETACH, thread->id, 0, (long)(is_at_signal ? thread->stop.si_signo : 0));
}

static void *run_hold(void *context)
{
    struct hold *hold = context;
    struct snapshot *snapshot = hold->snapshot;

    /* A thread can start another until it is stopped. */
    size_t done = 0;
    for (int round = 0; round < MAX_ROUNDS && done < snapshot->threads.count; round++) {
        stop_threads(hold, done);
        done = snapshot->threads.count;
        if (!snapshot->refusal)
            snapshot_find_threads(snapshot);
    }

    VECTOR_FOR_EACH (thread, snapshot->threads)
        read_registers(snapshot, *thread);
    hold->work(snapshot);

    bool has_stopped_any = false;
    VECTOR_FOR_EACH (thread, snapshot->threads) {
        if ((*thread)->grip == GRIP_NONE || (*thread)->grip == GRIP_SEIZED)
            (*thread)->has_stayed = has_stayed(snapshot, *thread);
        has_stopped_any |= (*thread)->grip == GRIP_STOPPED;
    }
    VECTOR_FOR_EACH (thread, snapshot->threads) {
        if ((*thread)->grip == GRIP_STOPPED)
            let_go(snapshot, *thread);
    }
    snapshot->stopped_seconds = (struct real){has_stopped_any, clock_seconds() - hold->started_at};
    return NULL;
}

/* exec() waits for its process's other threads to be reaped, and keeps us from seizing meanwhile.
 */
static void reap_ended_threads(pid_t process)
{
    CLEANUP(arena_release) struct arena arena = {0};
    pid_list threads = proc_list_threads(&arena, process);
    VECTOR_FOR_EACH (id, threads) {
        struct proc_stat stat;
        if (*id != process && proc_read_stat(&arena, (struct task){process, *id}, &stat) &&
            proc_stat_has_ended(&stat))
            waitpid(*id, NULL, WNOHANG | __WALL);
    }
}

static void await_holder(pthread_t holder, pid_t process)
{
    for (;;) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec++;
        if (pthread_timedjoin_np(holder, NULL, &deadline) != ETIMEDOUT)
            return;
        reap_ended_threads(process);
    }
}

/*
 * A thread that never stops cannot be detached, except by the end of its tracer. So the tracer is
 * a thread of its own. A child process would not do, as Yama lets only an ancestor trace.
 */
void hold_process(struct snapshot *snapshot, void (*work)(struct snapshot *snapshot))
{
    /* Ctrl-Z would leave the process held for as long as we were. */
    sigset_t suspension, before;
    sigemptyset(&suspension);
    sigaddset(&suspension, SIGTSTP);
    pthread_sigmask(SIG_BLOCK, &suspension, &before);

    struct hold hold = {snapshot, work};
    pid_t process = snapshot->name.id;
    pthread_t holder;
    if (!snapshot->is_ours && pthread_create(&holder, NULL, run_hold, &hold) == 0)
        await_holder(holder, process);
    else
        run_hold(&hold);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
