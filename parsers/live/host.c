/* What depends on the processor that we run on. */
#include <errno.h>
#include <limits.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "parsers/live/snapshot.h"

enum {
    MAX_REGISTER_SET_SIZE = 16 * 1024
};

const struct architecture *host_architecture(void)
{
#if defined(__x86_64__)
    return &arch_x86_64;
#elif defined(__aarch64__) && __BYTE_ORDER == __LITTLE_ENDIAN
    return &arch_aarch64;
#elif defined(__powerpc64__)
    return __BYTE_ORDER == __LITTLE_ENDIAN ? &arch_ppc64le : &arch_ppc64;
#elif defined(__riscv) && __riscv_xlen == 64
    return &arch_riscv64;
#else
    return NULL;
#endif
}

/* A register set has the layout of the core's note of the same type. Empty if there is none. */
static struct slice read_set(struct arena *arena, pid_t thread, unsigned long type)
{
    char bytes[MAX_REGISTER_SET_SIZE];
    struct iovec set = {bytes, sizeof(bytes)};
    if (ptrace(PTRACE_GETREGSET, thread, type, &set) != 0)
        return slice_of("");
    return (struct slice){arena_copy(arena, (struct slice){bytes, set.iov_len}), set.iov_len};
}

static struct vector_notes read_vectors(struct arena *arena, pid_t thread)
{
    struct vector_notes notes = {read_set(arena, thread, NT_FPREGSET)};
    if (host_architecture()->machine == EM_X86_64) {
        notes.extended = read_set(arena, thread, NT_X86_XSTATE);
    } else if (host_architecture()->machine == EM_PPC64) {
        notes.extended = read_set(arena, thread, NT_PPC_VSX);
        notes.altivec = read_set(arena, thread, NT_PPC_VMX);
    }
    return notes;
}

static struct integer read_thread_pointer(struct arena *arena, const struct live_thread *thread)
{
    int index = host_architecture()->thread_pointer;
    if (index != NO_REGISTER)
        return known_integer((int64_t)thread->registers.values[index]);
    struct cursor set = {read_set(arena, thread->id, NT_ARM_TLS)};
    int64_t pointer = (int64_t)cursor_number(&set, 8);
    return (struct integer){!set.has_failed, pointer};
}

bool host_read_registers(struct snapshot *snapshot, struct live_thread *thread)
{
    const struct architecture *architecture = host_architecture();
    struct cursor set = {read_set(&snapshot->arena, thread->id, NT_PRSTATUS),
                         architecture->is_big_endian};
    if (set.rest.size == 0)
        return false;

    struct registers registers = {0};
    for (int i = 0; i < architecture->register_count; i++)
        register_set(&registers, i, cursor_number(&set, 8));
    snapshot->is_32_bit |= set.has_failed;
    if (set.has_failed)
        return true;
    thread->registers = registers;
    thread->thread_pointer = read_thread_pointer(&snapshot->arena, thread);

    /* Only a replay needs these, and a thread that waits for another is never replayed. */
    if (!thread->sleep.is_asleep || thread->sleep.call_number != SYS_futex)
        thread->vector_notes = read_vectors(&snapshot->arena, thread->id);
    return true;
}

/* A transfer that has got part of the way returns that part, where any other call starts again. */
bool host_call_can_be_cut(const struct proc_sleep *sleep)
{
    switch (sleep->is_asleep ? sleep->call_number : -1) {
    case SYS_write:
    case SYS_sendto:
        return sleep->arguments[2] > PIPE_BUF;
    case SYS_writev:
    case SYS_sendmsg:
        return true;
    case SYS_recvfrom:
        return (sleep->arguments[3] & MSG_WAITALL) != 0;
    case SYS_recvmsg:
        return (sleep->arguments[2] & MSG_WAITALL) != 0;
    default:
        return false;
    }
}

#ifdef __x86_64__

/* signal(7) lists the calls that fail after any stop. These have done nothing when they do. */
static bool can_be_repeated(uint64_t call)
{
    static const unsigned calls[] = {
        SYS_accept,   SYS_accept4,      SYS_epoll_pwait,     SYS_epoll_pwait2, SYS_epoll_wait,
        SYS_read,     SYS_io_getevents, SYS_io_uring_enter,  SYS_readv,        SYS_recvfrom,
        SYS_recvmmsg, SYS_recvmsg,      SYS_rt_sigtimedwait, SYS_semop,        SYS_semtimedop,
        SYS_sendmsg,  SYS_sendto,       SYS_write,           SYS_writev,
    };
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        if (calls[i] == call)
            return true;
    }
    return false;
}

/* A socket fails with EINTR only if it has a limit. */
static bool waits_for_ever(const struct user_regs_struct *registers)
{
    switch (registers->orig_rax) {
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
        return (int)registers->r10 < 0;
    case SYS_epoll_pwait2:
    case SYS_semtimedop:
        return registers->r10 == 0;
    case SYS_rt_sigtimedwait:
        return registers->rdx == 0;
    case SYS_io_getevents:
        return registers->r8 == 0;
    default:
        return registers->orig_rax == SYS_semop;
    }
}

void host_undo_interruption(pid_t thread, enum repetition repetition)
{
    /* The kernel's ERESTARTNOHAND: repeat the call, unless a handler runs, and then give EINTR. */
    static const long repeat_unless_handled = -514;
    static const unsigned code_segment_of_64_bit = 0x33;

    struct user_regs_struct registers;
    if (ptrace(PTRACE_GETREGS, thread, 0, &registers) != 0 || (long)registers.rax != -EINTR ||
        registers.cs != code_segment_of_64_bit)
        return;
    if (repetition == REPEAT_ANY ? can_be_repeated(registers.orig_rax) : waits_for_ever(&registers))
        ptrace(PTRACE_POKEUSER, thread, offsetof(struct user, regs.rax), repeat_unless_handled);
}

#else

/* Elsewhere the result has overwritten the first argument, so the call cannot be repeated. */
void host_undo_interruption(UNUSED pid_t thread, UNUSED enum repetition repetition)
{
}

#endif
