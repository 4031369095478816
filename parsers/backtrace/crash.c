/* Whether an incident is a crash, of which thread, and where the signal came from. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>

#include "parsers/backtrace/incident.h"
#include "parsers/signal_kinds.h"

enum {
    PAGE_SIZE_AT_ZERO = 4096
};

static int64_t line_of_frame(const struct shown_thread *thread, size_t depth)
{
    return thread->row->native_stack.frames.items[depth].input_line;
}

/* A thread that only stopped for the debugger is not the one that aborts. */
static struct shown_thread *find_crashed_thread(const struct incident *incident)
{
    struct shown_thread *first = map_get(&incident->by_number, 1);
    bool is_announced = signal_is_fatal(incident->signal.signal);
    if (incident->signalled && is_announced && incident->signal.witness != WITNESS_SHELL)
        return incident->signalled;
    VECTOR_FOR_EACH (thread, incident->threads) {
        if (signal_is_fatal((*thread)->signs.raised_signal))
            return *thread;
    }
    if (incident->signalled)
        return incident->signalled;
    if (incident->threads.count == 1 && is_self_printed(incident->dialect))
        return incident->threads.items[0];
    return incident->signal.witness == WITNESS_END || incident->signal.witness == WITNESS_SHELL
               ? first
               : NULL;
}

/* A line near a stack may only be about it, unless the stack shows a handler. */
static int announced_signal(const struct incident *incident, const struct shown_thread *thread)
{
    if (incident->has_survived)
        return 0;
    if (incident->signal.witness == WITNESS_MENTION &&
        !(thread && thread->signs.handler_depth.known))
        return 0;
    return incident->signal.signal;
}

/* The frames of the handler that prints a stack are no part of what went wrong. */
static size_t count_capture_frames(const struct shown_thread *thread)
{
    const struct signal_signs *signs = &thread->signs;
    size_t count = signs->is_raising ? signs->raise_depth : 0;
    if (signs->handler_depth.known &&
        (!signs->is_raising || (size_t)signs->handler_depth.value < count))
        count = (size_t)signs->handler_depth.value + 1;
    return count < thread->row->native_stack.frames.count ? count : 0;
}

/* A debugger that has stopped at a fault shows it at the top, whatever brought on that handler. */
static bool has_faulted_in_handler(const struct incident *incident,
                                   const struct signal_signs *signs, int signal)
{
    return signal_is_fault(signal) && incident->signal.witness >= WITNESS_DEBUGGER &&
           signs->handler_depth.known && (size_t)signs->handler_depth.value < signs->raise_depth;
}

/* NULL for a signal that was sent, since no text shows by whom. */
static const char *origin_of(const struct incident *incident, const struct shown_thread *thread,
                             int signal)
{
    if (!thread)
        return NULL;
    const struct stack *stack = &thread->row->native_stack;
    if (thread->signs.is_raising && (thread->signs.raised_signal || !thread->sleep.system_call) &&
        !has_faulted_in_handler(incident, &thread->signs, signal))
        return "thread";
    if (thread->sleep.is_in_kernel ||
        (incident->signal_code.known && incident->signal_code.value == SI_USER))
        return NULL;
    if (signal != SIGABRT)
        return signal_is_fatal(signal) ? "kernel" : NULL;

    /* The frames of abort() may have no names, or have been left out. */
    const struct location *top = stack->frames.items[stack->capture_frames].location;
    bool may_be_abort = !top->function || thread->frame_numbers.items[0] > 0 ||
                        slice_starts_with(slice_of(top->function), "__kernel_") ||
                        is_self_printed(incident->dialect) ||
                        incident->words.of[WORDS_ABORT].number;
    return may_be_abort ? "thread" : NULL;
}

static struct integer fault_address_of(const struct incident *incident,
                                       const struct shown_thread *thread, int signal)
{
    struct integer code = incident->signal_code;
    if (!signal_is_fault(signal) || (code.known && (code.value <= 0 || code.value == SI_KERNEL)))
        return (struct integer){0};
    if (incident->signal.fault_address.known || !thread || signal != SIGSEGV)
        return incident->signal.fault_address;

    /* No code is at such an address, so fetching from it was the fault. */
    const struct stack *stack = &thread->row->native_stack;
    const struct location *top = stack->frames.items[stack->capture_frames].location;
    bool is_null_call = thread->frame_numbers.items[0] == 0 && !top->function &&
                        (uint64_t)top->address.value < PAGE_SIZE_AT_ZERO;
    return is_null_call ? top->address : (struct integer){0};
}

static void record_last_words(const struct incident *incident, const struct shown_thread *thread,
                              struct crash *crash)
{
    const struct kept_line *words = incident->words.of;
    struct kept_line message =
        words[WORDS_ABORT].number ? words[WORDS_ABORT] : thread->signs.message;
    crash->message = message.text.data;
    crash->message_line = message.number;
    crash->exception_type = words[WORDS_EXCEPTION].text.data;
    crash->exception_line = words[WORDS_EXCEPTION].number;
    if (crash->exception_type)
        crash->exception_message = words[WORDS_WHAT].text.data;

    if (words[WORDS_NO_TIMER].number)
        thread->row->error_number = known_integer(EAGAIN);
    crash->place_line =
        words[WORDS_NO_TIMER].number ? words[WORDS_NO_TIMER].number : thread->timer_call_line;
    if (crash->place_line)
        crash->failed_call = "timer_create";
}

static void add_property(struct dump *dump, const char *name, const char *value, int64_t line)
{
    VECTOR_ADD(&dump->arena, dump->properties,
               (struct property){"crash", name, value, false, line});
}

static void record_signal(struct incident *incident, struct shown_thread *thread, int signal,
                          int64_t line)
{
    struct dump *dump = &incident->dump;
    struct crash *crash = &dump->crash;
    dump->event = "signal";
    dump->event_detail = signal_name(&dump->arena, signal);
    dump->event_line = line;
    if (!signal_is_fatal(signal) && !(signal == SIGTRAP && incident->signal.witness == WITNESS_END))
        return;

    *crash = (struct crash){
        .happened = true,
        .signal = known_integer(signal),
        .signal_name = dump->event_detail,
        .signal_line = line,
        .signal_code = incident->signal_code,
        .origin = origin_of(incident, thread, signal),
        .fault_address = fault_address_of(incident, thread, signal),
        .address_line = incident->address_line,
    };
    if (thread && signal == SIGABRT)
        record_last_words(incident, thread, crash);
}

static void record_run_time_error(struct incident *incident)
{
    struct dump *dump = &incident->dump;
    struct kept_line words = incident->words.of[WORDS_FORTRAN];
    dump->event = "error";
    dump->event_line = words.number;
    dump->crash = (struct crash){
        .happened = true,
        .origin = "thread",
        .message = words.text.data,
        .message_line = words.number,
    };
}

static void record_crashed_thread(struct dump *dump, struct shown_thread *thread)
{
    const struct stack *stack = &thread->row->native_stack;
    const struct frame *top = &stack->frames.items[stack->capture_frames];
    thread->row->is_current = true;
    if (dump->crash.origin && !thread->sleep.is_in_kernel)
        thread->sleep = (struct sleep){0};
    dump->crash.module = top->location->module;
    dump->crash.function = top->location->function;

    /* People cut the middle out of a deep stack. */
    int64_t count = *VECTOR_LAST(thread->frame_numbers) + 1;
    add_property(dump, "Frames", arena_format(&dump->arena, "%" PRId64, count),
                 VECTOR_LAST(stack->frames)->input_line);
}

static void record_handled_faults(struct incident *incident)
{
    struct dump *dump = &incident->dump;
    VECTOR_FOR_EACH (thread, incident->threads) {
        const struct signal_signs *signs = &(*thread)->signs;
        if (signal_is_fault(signs->handled_signal)) {
            add_property(dump, "Handled fault", signal_name(&dump->arena, signs->handled_signal),
                         (*thread)->row->input_line);
        }
    }
}

void incident_record_crash(struct incident *incident)
{
    struct shown_thread *thread = find_crashed_thread(incident);
    const struct kept_line *words = incident->words.of;
    bool is_own = thread && is_self_printed(incident->dialect);
    if (is_own)
        thread->row->native_stack.capture_frames = count_capture_frames(thread);

    int announced = announced_signal(incident, thread);
    if (!signal_is_fatal(announced) && thread && signal_is_fatal(thread->signs.raised_signal))
        record_signal(incident, thread, thread->signs.raised_signal,
                      line_of_frame(thread, thread->signs.raise_depth));
    else if (announced)
        record_signal(incident, thread, announced, incident->signal.input_line);
    else if (is_own && words[WORDS_ABORT].number)
        record_signal(incident, thread, SIGABRT, words[WORDS_ABORT].number);
    else if (is_own && words[WORDS_FORTRAN].number)
        record_run_time_error(incident);

    if (incident->dump.crash.happened && thread)
        record_crashed_thread(&incident->dump, thread);
    record_handled_faults(incident);
}
