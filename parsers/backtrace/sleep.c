/*
 * Whether the innermost frames show a thread asleep, and on what. Names are compared without
 * glibc's prefixes. The outermost of the C library's frames says what kind of wait it is.
 */
#include "parsers/backtrace/piece.h"

enum {
    MAX_WAIT_DEPTH = 10,
    FUTEX_IS_SHARED = 128,
};

static const struct {
    const char *system_call;
    const char *functions[5];
} wrappers[] = {
    {"accept", {"accept"}},
    {"accept4", {"accept4"}},
    {"clock_nanosleep", {"clock_nanosleep", "clock_nanosleep_time64"}},
    {"connect", {"connect"}},
    {"epoll_pwait", {"epoll_pwait"}},
    {"epoll_wait", {"epoll_wait"}},
    {"nanosleep", {"nanosleep"}},
    {"pause", {"pause"}},
    {"poll", {"poll"}},
    {"ppoll", {"ppoll"}},
    {"pselect6", {"pselect"}},
    {"read", {"read"}},
    {"recvfrom", {"recv", "recvfrom"}},
    {"recvmsg", {"recvmsg"}},
    {"rt_sigsuspend", {"sigsuspend"}},
    {"rt_sigtimedwait", {"sigtimedwait", "sigwait", "sigwaitinfo", "do_sigwait"}},
    {"select", {"select"}},
    {"wait4", {"wait4", "waitpid", "wait"}},
    {"waitid", {"waitid"}},
    {"write", {"write"}},
};

/* Frames above the one that names the call. */
static const char *const call_machinery[] = {
    "kernel_vsyscall", "syscall_cancel*", "internal_syscall_cancel", "libc_do_syscall", NULL,
};

static const char *const futex_sleeps[] = {
    "futex_wait*",
    "futex_abstimed_wait*",
    "futex_reltimed_wait*",
    "futex_lock_pi*",
    "futex_clocklock*",
    "do_futex_wait",
    "lll_lock_wait*",
    "lll_timedlock_wait",
    "lll_clocklock_wait",
    "lll_robust_lock_wait",
    "psynch_mutexwait",
    "psynch_cvwait",
    NULL,
};

static const struct waiting_function {
    const char *names[5];
    enum lock_kind lock;
    enum wait_kind wait;
    bool is_timed;
    const char *argument;
} waiting_functions[] = {
    {{"lll_lock_wait*"}, LOCK_FUTEX, WAIT_ENTER, false, "futex"},
    {{"pthread_mutex_lock", "pthread_mutex_lock_full", "pthread_mutex_cond_lock"},
     LOCK_MUTEX,
     WAIT_ENTER,
     false,
     "mutex"},
    {{"pthread_mutex_timedlock*", "pthread_mutex_clocklock*"},
     LOCK_MUTEX,
     WAIT_ENTER,
     true,
     "mutex"},
    {{"pthread_rwlock_rdlock", "pthread_rwlock_wrlock"}, LOCK_RWLOCK, WAIT_ENTER, false, "rwlock"},
    {{"pthread_rwlock_timed*", "pthread_rwlock_clock*"}, LOCK_RWLOCK, WAIT_ENTER, true, "rwlock"},
    {{"pthread_cond_wait", "pthread_cond_destroy"}, LOCK_CONDITION, WAIT_NOTIFY, false, "cond"},
    {{"pthread_cond_timedwait*", "pthread_cond_clockwait*"},
     LOCK_CONDITION,
     WAIT_NOTIFY,
     true,
     "cond"},
    {{"sem_wait", "new_sem_wait"}, LOCK_SEMAPHORE, WAIT_NOTIFY, false, "sem"},
    {{"new_sem_wait_slow*"}, LOCK_SEMAPHORE, WAIT_NOTIFY, false, "sem"},
    {{"sem_timedwait*", "sem_clockwait*"}, LOCK_SEMAPHORE, WAIT_NOTIFY, true, "sem"},
    {{"pthread_once_slow"}, LOCK_FUTEX, WAIT_NOTIFY, false, "once_control"},
    {{"cxa_guard_acquire"}, LOCK_FUTEX, WAIT_NOTIFY, false, "g"},
    {{"pthread_barrier_wait"}, LOCK_BARRIER, WAIT_NOTIFY, false, "barrier"},
    {{"pthread_join", "pthread_clockjoin_ex", "pthread_timedjoin_ex"},
     LOCK_THREAD,
     WAIT_JOIN,
     false,
     "threadid"},
    {{"pthread_timedjoin_np*", "pthread_clockjoin_np*"}, LOCK_THREAD, WAIT_JOIN, true, "threadid"},
};

/* A program may have a read() or a wait() of its own. */
static const char *system_call_of(const struct printed_frame *frame)
{
    if (!frame_may_be_libc(frame) && (frame->module.size > 0 || frame->file.size > 0))
        return NULL;
    struct slice name = printed_frame_plain_name(frame);
    slice_take_prefix(&name, "libc_");
    slice_drop_suffix(&name, "_nocancel");
    for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
        if (is_one_of(name, wrappers[i].functions))
            return wrappers[i].system_call;
    }
    return NULL;
}

static const struct waiting_function *find_waiting_function(struct slice name)
{
    for (size_t i = 0; i < COUNT_OF(waiting_functions); i++) {
        if (is_one_of(name, waiting_functions[i].names))
            return &waiting_functions[i];
    }
    return NULL;
}

/* gdb adds the name of a global, as in "mutex=0x4040 <lock_a>". */
static void read_object(struct sleep *sleep, const struct printed_frame *frame,
                        const char *argument)
{
    struct integer address = printed_frame_number(frame, argument);
    if (!address.known || address.value == 0)
        return;
    sleep->address = address;
    sleep->input_line = frame->input_line;

    struct slice value = printed_frame_argument(frame, argument);
    sleep->lock_name = slice_of("");
    if (take_address(&value, &address) && slice_take_prefix(&value, " <")) {
        if (slice_split(value, ">, ", &value, NULL) || slice_drop_suffix(&value, ">"))
            sleep->lock_name = value;
    }
}

static void read_wait(struct sleep *sleep, const struct printed_frame *frame,
                      const struct waiting_function *function)
{
    /* The word of a mutex is at its start. That of any other object is not. */
    if (function->lock != sleep->lock && function->lock != LOCK_MUTEX &&
        function->lock != LOCK_FUTEX) {
        /* A condition variable's wait ends by taking its mutex again. */
        if (sleep->wait == WAIT_ENTER)
            return;
        sleep->address = (struct integer){0};
        sleep->lock_name = slice_of("");
    }
    sleep->wait = function->wait;
    sleep->lock = function->lock;
    sleep->is_timed = known_integer(sleep->is_timed.value || function->is_timed);
    sleep->input_line = frame->input_line;
    read_object(sleep, frame, function->argument);
}

static void read_futex_arguments(struct sleep *sleep, const struct printed_frame *frame)
{
    struct integer sharing = printed_frame_number(frame, "private");
    if (sharing.known)
        sleep->is_shared = known_integer(sharing.value == FUTEX_IS_SHARED);
    if (slice_equals(printed_frame_plain_name(frame), "lll_lock_wait_private"))
        sleep->is_shared = known_integer(false);
    if (printed_frame_number(frame, "abstime").value != 0)
        sleep->is_timed = known_integer(true);
    if (sleep->wait == WAIT_NONE)
        read_object(sleep, frame, "futex_word");
}

/* libstdc++ calls futex() by number. */
static bool is_guard_sleep(const struct printed_frame *frames, size_t count, size_t depth)
{
    return depth + 1 < count && slice_equals(frames[depth].function, "syscall") &&
           slice_equals(frames[depth + 1].function, "__cxa_guard_acquire");
}

static struct sleep futex_sleep(const struct printed_frame *frames, size_t count)
{
    struct sleep sleep = {.lock = LOCK_FUTEX};
    bool is_asleep = false;
    for (size_t depth = 0; depth < count && depth < MAX_WAIT_DEPTH; depth++) {
        const struct printed_frame *frame = &frames[depth];
        struct slice name = printed_frame_plain_name(frame);
        const struct waiting_function *function = find_waiting_function(name);
        bool is_sleep = is_one_of(name, futex_sleeps) || is_guard_sleep(frames, count, depth);
        bool is_between = frame_may_be_libc(frame) || slice_starts_with(name, "L_") ||
                          slice_starts_with(name, "lll_") || slice_starts_with(name, "pthread_");
        if (frame->is_signal || !(function || is_sleep || is_between))
            break;

        /* Taking a free lock is quick, so the function alone does not show a wait. */
        bool always_waits =
            function && function->wait != WAIT_ENTER && function->lock != LOCK_FUTEX;
        bool calls_unnamed = function && depth > 0 && frames[0].function.size == 0;
        is_asleep |= is_sleep || always_waits || calls_unnamed;
        sleep.is_in_kernel |= is_sleep;
        if (function || is_sleep)
            read_futex_arguments(&sleep, frame);
        if (function)
            read_wait(&sleep, frame, function);
        else if (!is_asleep && name.size > 0)
            break;
    }
    if (sleep.lock == LOCK_THREAD)
        sleep.is_shared = known_integer(false);
    sleep.system_call = "futex";
    return is_asleep ? sleep : (struct sleep){0};
}

struct sleep piece_sleep(const struct piece *piece)
{
    const struct printed_frame *frames = piece->frames.items;
    size_t count = piece->frames.count;
    if (count == 0 || frames[0].number.value != 0 || is_self_printed(piece->dialect))
        return (struct sleep){0};
    for (; count > 1 && is_one_of(printed_frame_plain_name(frames), call_machinery); count--)
        frames++;

    /* Since glibc 2.41 the wrappers make their calls through functions that are not exported. */
    for (size_t depth = 0; depth < count && depth < MAX_WAIT_DEPTH; depth++) {
        const char *system_call = system_call_of(&frames[depth]);
        if (system_call)
            return (struct sleep){system_call, .is_in_kernel = true};
        if (frames[depth].function.size > 0 || frames[depth].module.size == 0 ||
            !frame_may_be_libc(&frames[depth]))
            break;
    }
    return futex_sleep(frames, count);
}
