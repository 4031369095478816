/* Which system call each thread is in, and whether it is asleep there. */
#include <errno.h>

#include "parsers/core/process.h"

enum {
    /* The kernel's own codes for "restart this call", which a process never sees. */
    FIRST_RESTART_CODE = -516,
    LAST_RESTART_CODE = -512,
    ABSENT = -1,
};

static const struct known_call {
    const char *name;
    int numbers[NUMBERING_COUNT];
    bool never_sleeps;
} known_calls[] = {
    {"accept", {43, 202, 330}},
    {"accept4", {288, 242, 344}},
    {"clock_nanosleep", {230, 115, 248}},
    {"connect", {42, 203, 328}},
    {"epoll_pwait", {281, 22, 303}},
    {"epoll_pwait2", {441, 441, 441}},
    {"epoll_wait", {232, ABSENT, 238}},
    {"fcntl", {72, 25, 55}},
    {"flock", {73, 32, 143}},
    {"fsync", {74, 82, 118}},
    {"futex", {202, 98, 221}},
    {"nanosleep", {35, 101, 162}},
    {"openat", {257, 56, 286}},
    {"pause", {34, ABSENT, 29}},
    {"poll", {7, ABSENT, 167}},
    {"ppoll", {271, 73, 281}},
    {"pselect6", {270, 72, 280}},
    {"read", {0, 63, 3}},
    {"readv", {19, 65, 145}},
    {"recvfrom", {45, 207, 337}},
    {"recvmsg", {47, 212, 342}},
    {"restart_syscall", {219, 128, 0}},
    {"rt_sigsuspend", {130, 133, 178}},
    {"rt_sigtimedwait", {128, 137, 176}},
    {"select", {23, ABSENT, 142}},
    {"semop", {65, 193, ABSENT}},
    {"semtimedop", {220, 192, 392}},
    {"sendmsg", {46, 211, 341}},
    {"sendto", {44, 206, 335}},
    {"vfork", {58, ABSENT, 189}},
    {"wait4", {61, 260, 114}},
    {"waitid", {247, 95, 272}},
    {"write", {1, 64, 4}},
    {"writev", {20, 66, 146}},
    {"clock_gettime", {228, 113, 246}, true},
    {"exit", {60, 93, 1}, true},
    {"exit_group", {231, 94, 234}, true},
    {"getrusage", {98, 165, 77}, true},
    {"gettimeofday", {96, 169, 78}, true},
    {"rt_sigprocmask", {14, 135, 174}, true},
    {"sched_yield", {24, 124, 158}, true},
    {"time", {201, ABSENT, 13}, true},
    {"times", {100, 153, 43}, true},
    {"tgkill", {234, 131, 250}, true},
    {"tkill", {200, 130, 208}, true},
};

bool is_interruption(int64_t result)
{
    return result == -EINTR || (result >= FIRST_RESTART_CODE && result <= LAST_RESTART_CODE);
}

enum call_phase phase_by_instruction(const struct process *process, uint64_t pc,
                                     uint32_t instruction, uint64_t first_argument)
{
    uint64_t here, before;
    if (!memory_read(process, pc, 4, &here) || !memory_read(process, pc - 4, 4, &before))
        return memory_segment_at(process, pc) || memory_module_at(process, pc) ? CALL_UNSEEN
                                                                               : CALL_NONE;
    if (here == instruction)
        return CALL_ASLEEP;
    if (before != instruction)
        return CALL_NONE;
    return is_interruption((int64_t)first_argument) ? CALL_ASLEEP : CALL_ENTERED;
}

static const struct known_call *find_call(const struct process *process, uint64_t number)
{
    for (size_t i = 0; i < COUNT_OF(known_calls); i++) {
        int known = known_calls[i].numbers[process->architecture->numbering];
        if (known != ABSENT && (uint64_t)known == number)
            return &known_calls[i];
    }
    return NULL;
}

const char *system_call_name(const struct process *process, uint64_t number)
{
    const struct known_call *known = find_call(process, number);
    return known ? known->name : NULL;
}

/* A call's result takes the place of its first argument, and no result of futex is an address. */
static bool still_has_futex_address(const struct process *process, const struct system_call *call)
{
    return call->arguments[0] % 4 == 0 && memory_segment_at(process, call->arguments[0]);
}

static enum call_phase settle_phase(const struct process *process, const struct system_call *call,
                                    const struct known_call *known)
{
    /* It is on the instruction because it has yet to run it. */
    if (call->phase == CALL_ASLEEP && known && known->never_sleeps)
        return CALL_NONE;
    if (call->phase != CALL_ENTERED && call->phase != CALL_UNSEEN)
        return call->phase;
    if (!known)
        return call->phase == CALL_ENTERED ? CALL_RETURNED : CALL_NONE;
    if (known->never_sleeps)
        return CALL_RETURNED;
    if (strcmp(known->name, "futex") == 0)
        return still_has_futex_address(process, call) ? CALL_ASLEEP : CALL_RETURNED;
    if (call->phase == CALL_UNSEEN)
        return CALL_UNSEEN;
    /* An emulator does not interrupt its threads' calls to write a core. */
    return process->writer == WRITER_EMULATOR ? CALL_ASLEEP : CALL_RETURNED;
}

/* After an earlier stop, a sleep goes on as restart_syscall. Its wrapper still has the old name. */
static void name_resumed_call(struct process *process, struct process_thread *thread)
{
    uint64_t pc = thread->registers.values[process->architecture->pc];
    const char *wrapper = memory_symbol_at(process, &process->arena, pc);
    for (size_t i = 0; wrapper && i < COUNT_OF(known_calls); i++) {
        const struct known_call *known = &known_calls[i];
        int number = known->numbers[process->architecture->numbering];
        bool can_resume = strstr(known->name, "nanosleep") || strcmp(known->name, "poll") == 0;
        if (can_resume && number != ABSENT && strstr(wrapper, known->name)) {
            thread->call.number = (uint64_t)number;
            return;
        }
    }
}

void system_calls_record(struct process *process, struct dump *dump)
{
    VECTOR_FOR_EACH (thread, process->threads) {
        struct system_call *call = &thread->call;
        if (!thread->is_call_given)
            *call = process->architecture->find_system_call(process, &thread->registers);
        const char *name =
            call->phase == CALL_ASLEEP ? system_call_name(process, call->number) : NULL;
        if (name && strcmp(name, "restart_syscall") == 0)
            name_resumed_call(process, thread);

        const struct known_call *known =
            call->phase == CALL_NONE ? NULL : find_call(process, call->number);
        call->phase = settle_phase(process, call, known);
        thread->call_name = known ? known->name : "";

        if (call->phase == CALL_ASLEEP) {
            thread->row->state = THREAD_WAITING;
            thread->row->system_call =
                known ? known->name : arena_format(&dump->arena, "%d", (int)call->number);
        } else if (call->phase != CALL_UNSEEN) {
            thread->row->state = THREAD_RUNNING;
        }
    }
}
