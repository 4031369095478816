/* Why the JVM died: a signal, a check of its own that failed, or a lack of memory. */
#include "base/hash.h"
#include "parsers/decimal.h"
#include "parsers/hs_err/report.h"
#include "parsers/java.h"

struct integer leading_number(struct slice text)
{
    uint64_t bits;
    if (slice_starts_with(text, "0x") && slice_take_hex(&text, &bits))
        return known_integer((int64_t)bits);
    return decimal_of(text);
}

struct integer labelled_number(struct slice text, const char *label)
{
    if (!slice_split(text, label, NULL, &text))
        return (struct integer){0};
    return leading_number(slice_trim(text));
}

static bool is_memory_banner(struct slice text)
{
    return slice_starts_with(text, "There is insufficient memory for the Java Runtime Environment");
}

bool error_is_banner(struct slice text)
{
    return slice_starts_with(text, "A fatal error has been detected by the Java Runtime") ||
           slice_starts_with(text, "An unexpected error has been detected by Java Runtime") ||
           slice_starts_with(text, "An unexpected error has been detected by HotSpot") ||
           is_memory_banner(text);
}

static bool is_signal_line(struct slice text)
{
    return (slice_starts_with(text, "SIG") || slice_starts_with(text, "EXCEPTION_")) &&
           slice_contains(text, ") at pc=0x");
}

bool error_is_error_line(struct slice text)
{
    return (is_signal_line(text) || slice_starts_with(text, "Internal Error (") ||
            slice_starts_with(text, "Out of Memory Error (")) &&
           slice_contains(text, ", pid=");
}

static void set_event(struct report *report, const char *event)
{
    report->dump.event = event;
    report->dump.event_line = report->line;
}

static void set_message(struct report *report, struct slice text)
{
    report->dump.crash.message = arena_copy(&report->dump.arena, text);
    report->dump.crash.message_line = report->line;
}

/* "SIGSEGV (0xb) at pc=0x7f94, pid=1, tid=2" or "Internal Error (debug.cpp:362), pid=1, tid=2" */
static void read_error_line(struct report *report, struct slice text)
{
    struct dump *dump = &report->dump;
    report->has_error_line = true;
    dump->pid = labelled_number(text, ", pid=");
    /* The line is the same on standard output as in the file. Containers repeat their low pids. */
    if (is_signal_line(text) || dump->pid.value >= FIRST_DISTINCTIVE_ID)
        dump->process_key = hash_slice(0, text);
    stacks_current_thread(report);

    struct slice rest = text;
    struct slice name = slice_take_until(&rest, " (");
    if (is_signal_line(text)) {
        set_event(report, "fault");
        dump->crash.signal_name = arena_copy(&dump->arena, name);
        dump->crash.signal = labelled_number(text, "(");
        dump->crash.signal_line = report->line;
        if (slice_contains(text, "(sent by kill)"))
            dump->crash.origin = "outside";
        return;
    }

    bool is_internal = slice_equals(name, "Internal Error");
    set_event(report, is_internal ? "internal-error" : "no-native-memory");
    dump->event_detail = arena_copy(&dump->arena, slice_base_name(slice_take_until(&rest, ")")));
    report->section = is_internal ? SECTION_ERROR_MESSAGE : SECTION_NONE;
}

/* "si_signo: 11 (SIGSEGV), si_code: 1 (SEGV_MAPERR), si_addr: 0x10". Older JVMs write "=". */
static void read_signal_details(struct report *report, struct slice text)
{
    static const char *const address_labels[] = {
        "si_addr:", "si_addr=", "reading address", "writing address", "violation at address",
    };

    struct dump *dump = &report->dump;
    struct crash *crash = &dump->crash;
    crash->signal_code = labelled_number(text, "si_code:");
    crash->address_line = report->line;
    if (!dump->event)
        set_event(report, "fault");

    struct slice name;
    if (!crash->signal_name && slice_split(text, "(SIG", NULL, &name) &&
        slice_split(name, ")", &name, NULL))
        crash->signal_name = arena_format(&dump->arena, "SIG%.*s", SLICE_ARGS(name));

    if (slice_contains(text, "SI_USER") || slice_contains(text, "SI_TKILL")) {
        crash->sender = labelled_number(text, slice_contains(text, "si_pid:") ? "si_pid:" : "pid:");
        if (crash->sender.known && dump->pid.known)
            crash->origin = crash->sender.value != dump->pid.value ? "outside" : NULL;
        return;
    }
    /* For a general protection fault, the kernel gives 0 in place of the address. */
    if (slice_contains(text, "SI_KERNEL"))
        return;
    for (size_t i = 0; i < COUNT_OF(address_labels) && !crash->fault_address.known; i++)
        crash->fault_address = labelled_number(text, address_labels[i]);
}

/* The line under "Internal Error". -XX:+CrashOnOutOfMemoryError takes this way too. */
bool error_read_message(struct report *report, struct slice text)
{
    report->section = SECTION_NONE;
    slice_take_prefix(&text, "fatal error: ");
    if (slice_take_prefix(&text, "OutOfMemory encountered: "))
        report->dump.event = "no-java-memory";
    set_message(report, text);
    return true;
}

static bool names_failed_request(struct slice text)
{
    return slice_starts_with(text, "Native memory allocation (") ||
           slice_starts_with(text, "Cannot create ");
}

bool error_read_line(struct report *report, struct slice text)
{
    if (error_is_banner(text)) {
        report->has_banner = true;
        set_event(report, is_memory_banner(text) ? "no-native-memory" : "fault");
    } else if (error_is_error_line(text)) {
        read_error_line(report, text);
    } else if (slice_take_prefix(&text, "siginfo:")) {
        read_signal_details(report, text);
    } else if (report->has_banner && !report->dump.crash.message && names_failed_request(text)) {
        set_message(report, text);
    } else {
        return false;
    }
    return true;
}
