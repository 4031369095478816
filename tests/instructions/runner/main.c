/*
 * Reads snapshots from standard input, runs the code of each, and writes what became of it.
 *
 * All happens in a signal handler, because returning from one sets every register at once. The next
 * signal ends the run: zeros are an illegal instruction, and on x86-64 the trap flag is set. The
 * thread pointer is among the random registers, so the handler keeps to syscall() and memcpy().
 */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/attributes.h"
#include "tests/instructions/runner/context.h"

enum {
    STACK_BYTES = 1 << 18,
    PATIENCE_SECONDS = 20,
};

static struct snapshot snapshot;
static uint64_t first_pc;

static char *pointer_to(uint64_t address)
{
    return (char *)address; /* NOLINT(performance-no-int-to-ptr): the windows are fixed */
}

/* It exits when the test has closed its end. */
static void transfer(long call, int descriptor)
{
    for (size_t done = 0; done < sizeof(snapshot);) {
        long count = syscall(call, descriptor, (char *)&snapshot + done, sizeof(snapshot) - done);
        if (count <= 0)
            syscall(SYS_exit_group, count < 0);
        done += (size_t)count;
    }
}

/* Code that never ends kills the runner, which the test then reports. */
static void limit_time(void)
{
    struct itimerval limit = {.it_value = {PATIENCE_SECONDS}};
    syscall(SYS_setitimer, ITIMER_VIRTUAL, &limit, NULL);
}

static void finish_run(void)
{
    memset(pointer_to(first_pc), 0, MAX_CODE_BYTES);
    memcpy(snapshot.data, pointer_to(window_of(first_pc) + DATA_OFFSET), PAGE_BYTES);
    snapshot_reorder(&snapshot);
    transfer(SYS_write, STDOUT_FILENO);
}

/* Neither x86-64 nor qemu needs to be told that code has changed. */
static void start_run(void)
{
    transfer(SYS_read, STDIN_FILENO);
    snapshot_reorder(&snapshot);
    first_pc = snapshot.pc;
    memcpy(pointer_to(first_pc), snapshot.code, MAX_CODE_BYTES);
    memcpy(pointer_to(window_of(first_pc) + DATA_OFFSET), snapshot.data, PAGE_BYTES);
    limit_time();
}

static void on_signal(int number, UNUSED siginfo_t *info, void *saved)
{
    mcontext_t *context = &((ucontext_t *)saved)->uc_mcontext;
    if (first_pc) {
        context_save(context, &snapshot);
        /* The trap flag stops a `rep` after each element. */
        if (number == SIGTRAP && snapshot.pc == first_pc)
            return;
        snapshot.signal = (uint64_t)number;
        finish_run();
    }
    start_run();
    context_load(context, &snapshot);
}

static bool map_page(uint64_t address, int protection)
{
    return mmap(pointer_to(address), PAGE_BYTES, protection,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == pointer_to(address);
}

static bool map_window(uint64_t window)
{
    return map_page(window, PROT_READ | PROT_WRITE | PROT_EXEC) &&
           map_page(window + DATA_OFFSET, PROT_READ | PROT_WRITE);
}

static bool catch_signals(void)
{
    static const int numbers[] = {SIGILL, SIGTRAP, SIGSEGV, SIGBUS, SIGFPE};

    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (sigaction(numbers[i], &action, NULL) != 0)
            return false;
    }

    /* At a static variable's low address, a random stack pointer would sometimes fall inside it. */
    void *stack =
        mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return stack != MAP_FAILED &&
           sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = STACK_BYTES}, NULL) == 0;
}

int main(void)
{
    if (!map_window(LOW_WINDOW) || !map_window(HIGH_WINDOW) || !catch_signals()) {
        perror("runner");
        return 1;
    }
    __builtin_trap();
}
