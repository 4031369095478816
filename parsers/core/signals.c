/* The signal that ended the process, and where it came from. Linux's numbers are ours too. */
#include <inttypes.h>
#include <signal.h>

#include "parsers/core/process.h"
#include "parsers/signal_kinds.h"

enum {
    /* How far below abort() the call that failed may be. */
    MAX_FAILED_CALL_DEPTH = 16,
    MAX_RAISE_DEPTH = 4,
    /* With the largest vector registers. */
    MAX_SIGNAL_FRAME_SIZE = 16 * 1024,
};

/* Calls whose failure a rule asks about. */
static const char *const watched_calls[] = {"timer_create"};

/* SIGQUIT and SIGSTOP only ask for a dump, and SIGTRAP under a debugger is its breakpoint. */
static bool is_fatal(const struct process *process, int signal)
{
    return signal_is_fatal(signal) || (signal == SIGTRAP && process->writer != WRITER_DEBUGGER);
}

static bool has_just_raised(const struct process_thread *thread)
{
    const struct system_call *call = &thread->call;
    uint64_t signal = (uint64_t)thread->signal.number;
    return call->phase == CALL_RETURNED &&
           ((strcmp(thread->call_name, "tgkill") == 0 && call->arguments[2] == signal) ||
            (strcmp(thread->call_name, "tkill") == 0 && call->arguments[1] == signal));
}

/* Before glibc 2.34, raise() ends by unblocking the signal. So does pthread_create(), though. */
static bool has_just_unblocked(const struct process_thread *thread)
{
    if (thread->call.phase != CALL_RETURNED || strcmp(thread->call_name, "rt_sigprocmask") != 0)
        return false;

    const struct stack *stack = &thread->row->native_stack;
    bool has_names = false;
    for (size_t depth = 0; depth < stack->frames.count && depth < MAX_RAISE_DEPTH; depth++) {
        const char *function = stack->frames.items[depth].location->function;
        if (function &&
            (strstr(function, "raise") || strstr(function, "gsignal") || strstr(function, "abort")))
            return true;
        has_names |= function != NULL;
    }
    return !has_names;
}

/* People send SIGABRT and SIGSEGV to a hung process to get a core, and that is no crash. */
static const char *origin_of(const struct process *process, const struct process_thread *thread)
{
    const struct signal_record *signal = &thread->signal;
    bool is_asleep = thread->call.phase == CALL_ASLEEP;
    if (signal->has_details && signal->code > 0)
        return "kernel";
    if (has_just_raised(thread))
        return "thread";
    if (!signal->has_details) {
        /* qemu's own x86-64 registers no longer name a call that has returned. */
        if (signal->number == SIGABRT)
            return thread->call.phase == CALL_RETURNED ? "thread" : "outside";
        return is_asleep ? "outside" : "kernel";
    }

    /* A full signal quota loses the sender. */
    bool is_own = signal->sender == process->id.value;
    if (has_just_unblocked(thread) && (is_own || signal->sender == 0))
        return "thread";

    /* A handler that raises its signal again gets it on its return to where the first struck. */
    bool is_back_at_cause =
        signal_is_fault(signal->number) || thread->call.arguments[2] == (uint64_t)signal->number;
    bool was_aimed = signal->code == SI_TKILL || process->threads.count == 1;
    if (is_own && was_aimed && !is_asleep && is_back_at_cause)
        return "thread";
    return is_own ? "process" : "outside";
}

static const char *find_failed_call(struct process *process, const struct thread *row)
{
    const struct architecture *architecture = process->architecture;
    for (size_t depth = 1; depth < row->native_stack.frames.count && depth < MAX_FAILED_CALL_DEPTH;
         depth++) {
        const struct location *location = row->native_stack.frames.items[depth].location;
        uint64_t address = (uint64_t)location->address.value;
        const struct module *module = memory_module_at(process, address - 1);
        if (!architecture->follows_failed_call || location->is_inlined || !module || !module->file)
            continue;

        for (size_t i = 0; i < COUNT_OF(watched_calls); i++) {
            uint64_t slot = elf_file_import_slot(module->file, watched_calls[i]);
            if (slot && architecture->follows_failed_call(process, module->bias + slot, address))
                return watched_calls[i];
        }
    }
    return NULL;
}

struct integer signals_saved_fault(const struct process *process, uint64_t context,
                                   const struct registers *interrupted)
{
    const struct architecture *architecture = process->architecture;
    uint64_t address;
    if (!architecture->saved_fault ||
        !architecture->saved_fault(process, context, interrupted, &address))
        return (struct integer){0};
    return known_integer((int64_t)address);
}

/* A handler that has returned leaves its context below the stack pointer. */
static struct integer find_passed_fault(const struct process *process,
                                        const struct registers *registers)
{
    uint64_t top = registers->values[process->architecture->stack_pointer] & ~UINT64_C(7);
    struct integer address = {0};
    for (uint64_t below = 0; !address.known && below < MAX_SIGNAL_FRAME_SIZE; below += 8)
        address = signals_saved_fault(process, top - below, registers);
    return address;
}

static const char *code_name(struct dump *dump, int signal, int code)
{
    static const struct {
        int signal; /* 0 for any */
        int code;
        const char *name;
    } names[] = {
        {0, SI_USER, "SI_USER"},
        {0, SI_KERNEL, "SI_KERNEL"},
        {0, SI_QUEUE, "SI_QUEUE"},
        {0, SI_TIMER, "SI_TIMER"},
        {0, SI_TKILL, "SI_TKILL"},
        {SIGSEGV, SEGV_MAPERR, "SEGV_MAPERR"},
        {SIGSEGV, SEGV_ACCERR, "SEGV_ACCERR"},
        {SIGBUS, BUS_ADRALN, "BUS_ADRALN"},
        {SIGBUS, BUS_ADRERR, "BUS_ADRERR"},
        {SIGFPE, FPE_INTDIV, "FPE_INTDIV"},
        {SIGFPE, FPE_FLTDIV, "FPE_FLTDIV"},
        {SIGFPE, FPE_FLTOVF, "FPE_FLTOVF"},
        {SIGFPE, FPE_FLTINV, "FPE_FLTINV"},
        {SIGILL, ILL_ILLOPC, "ILL_ILLOPC"},
        {SIGILL, ILL_ILLOPN, "ILL_ILLOPN"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].code == code && (names[i].signal == 0 || names[i].signal == signal))
            return names[i].name;
    }
    return arena_format(&dump->arena, "code %d", code);
}

static const char *describe(struct dump *dump, const struct crash *crash)
{
    const char *text = crash->signal_name;
    if (crash->signal_code.known) {
        const char *code = code_name(dump, (int)crash->signal.value, (int)crash->signal_code.value);
        text = arena_format(&dump->arena, "%s, %s", text, code);
    }
    if (crash->fault_address.known)
        return arena_format(&dump->arena, "%s, address 0x%" PRIX64, text,
                            (uint64_t)crash->fault_address.value);
    if (crash->sender.known)
        return arena_format(&dump->arena, "%s, sender %" PRId64, text, crash->sender.value);
    return text;
}

static void record_crash(struct process *process, const struct process_thread *thread,
                         struct dump *dump)
{
    const struct signal_record *signal = &thread->signal;
    struct crash *crash = &dump->crash;
    *crash = (struct crash){
        .happened = true,
        .signal = known_integer(signal->number),
        .signal_name = signal_name(&dump->arena, signal->number),
        .origin = origin_of(process, thread),
        .signal_code = {signal->has_details, signal->code},
        /* For a timer, that field holds the timer's id. */
        .sender = {signal->has_details && signal->code <= 0 && signal->code != SI_TIMER,
                   signal->sender},
    };
    /* SI_KERNEL, as for an address that is not canonical, comes with an address of 0. */
    if (signal->has_details && signal_is_fault(signal->number) && signal->code > 0 &&
        signal->code != SI_KERNEL)
        crash->fault_address = known_integer((int64_t)signal->address);
    crash->signal_line =
        dump_add_record(dump, known_integer((int64_t)signal->offset), describe(dump, crash), NULL);

    if (strcmp(crash->origin, "thread") == 0) {
        if (!thread->row->fault_address.known && signal_is_fault(signal->number))
            thread->row->fault_address = find_passed_fault(process, &thread->registers);
        crash->fault_address = thread->row->fault_address;
    }

    thread->row->is_current = true;
    if (thread->row->native_stack.frames.count > 0) {
        const struct location *top = thread->row->native_stack.frames.items[0].location;
        crash->module = top->module;
        crash->function = top->function;
    }
    if (signal->number == SIGABRT && strcmp(crash->origin, "thread") == 0) {
        exception_record(process, thread, dump);
        crash->failed_call = find_failed_call(process, thread->row);
    }
}

/* Every writer puts the signalled thread first. */
void signals_record(struct process *process, struct dump *dump)
{
    const struct process_thread *thread = &process->threads.items[0];
    int signal = thread->signal.number;
    bool was_stopped = process->writer == WRITER_DEBUGGER || process->writer == WRITER_CAPTURE;
    bool is_requested = was_stopped && !is_fatal(process, signal);
    dump->event = is_requested ? "request" : "signal";
    dump->event_detail = is_requested ? NULL : signal_name(&dump->arena, signal);
    if (is_fatal(process, signal))
        record_crash(process, thread, dump);
}
