/* The fault behind a "gpf" or "abort" dump. */
#include <string.h>

#include "parsers/demangle.h"
#include "parsers/javacore/parser.h"

enum systems {
    ON_LINUX = 1 << 0,
    ON_OTHERS = 1 << 1,
    ON_ALL = ON_LINUX | ON_OTHERS,
};

/* Numbers as the dumping system has them, which need not be ours. */
static const struct {
    int64_t number;
    enum systems systems;
    const char *name;
} fatal_signals[] = {
    {4, ON_ALL, "SIGILL"},
    {5, ON_ALL, "SIGTRAP"},
    {6, ON_ALL, "SIGABRT"},
    {7, ON_LINUX, "SIGBUS"},
    {8, ON_ALL, "SIGFPE"},
    {10, ON_OTHERS, "SIGBUS"},
    {11, ON_ALL, "SIGSEGV"},
    {0x80000003, ON_ALL, "EXCEPTION_BREAKPOINT"},
    {0xc0000005, ON_ALL, "EXCEPTION_ACCESS_VIOLATION"},
    {0xc0000006, ON_ALL, "EXCEPTION_IN_PAGE_ERROR"},
    {0xc000001d, ON_ALL, "EXCEPTION_ILLEGAL_INSTRUCTION"},
    {0xc0000094, ON_ALL, "EXCEPTION_INT_DIVIDE_BY_ZERO"},
    {0xc0000096, ON_ALL, "EXCEPTION_PRIV_INSTRUCTION"},
    {0xc00000fd, ON_ALL, "EXCEPTION_STACK_OVERFLOW"},
};

static const char *fatal_signal_name(const struct dump *dump, struct integer signal)
{
    const char *system = dump->os ? dump->os : dump->runtime;
    unsigned needed = ON_ALL;
    if (system)
        needed = strstr(system, "Linux") ? ON_LINUX : ON_OTHERS;

    for (size_t i = 0; signal.known && i < COUNT_OF(fatal_signals); i++) {
        if (fatal_signals[i].number == signal.value &&
            (fatal_signals[i].systems & needed) == needed)
            return fatal_signals[i].name;
    }
    return NULL;
}

static bool read_code(struct parser *parser, struct slice text)
{
    struct crash *crash = &parser->dump.crash;
    parser_read_pair(parser, text);
    struct slice name = slice_take_until(&text, ":");

    if (slice_equals(name, "Signal_Number") || slice_equals(name, "Windows_ExceptionCode") ||
        slice_equals(name, "ExceptionCode")) {
        crash->signal = integer_from_hex(text);
        crash->signal_line = parser->line;
    } else if (slice_starts_with(name, "Inaccessible")) {
        crash->fault_address = integer_from_hex(text);
        crash->address_line = parser->line;
    }
    return true;
}

static bool read_place(struct parser *parser, struct slice text)
{
    struct crash *crash = &parser->dump.crash;
    parser_read_pair(parser, text);
    struct slice name = slice_take_until(&text, ":");
    text = slice_trim(text);
    if (text.size == 0)
        return true;

    /* The VM prints these in rising order of detail. A method's signature is left out. */
    if (slice_equals(name, "Module"))
        crash->module = parser_copy(parser, text);
    else if (slice_equals(name, "Symbol"))
        crash->function = demangle(&parser->dump.arena, text);
    else if (slice_equals(name, "Compiling method"))
        crash->compiling_method = parser_copy_dotted(parser, slice_take_until(&text, "("));
    else if (slice_equals(name, "Inside compiled method"))
        crash->compiled_method = parser_copy_dotted(parser, slice_take_until(&text, "("));
    else
        return true;
    crash->place_line = parser->line;
    return true;
}

static bool has_event(const struct dump *dump, const char *event)
{
    return dump->event && strcmp(dump->event, event) == 0;
}

void crash_finish(struct parser *parser)
{
    struct dump *dump = &parser->dump;
    struct crash *crash = &dump->crash;

    /* Java 1.4 gives only the number, for a requested dump as for a crash. */
    if (has_event(dump, "signal") && dump->event_detail && !crash->signal.known) {
        struct integer signal = integer_from_decimal(slice_of(dump->event_detail));
        if (fatal_signal_name(dump, signal))
            crash->signal = signal;
    }

    crash->signal_name = fatal_signal_name(dump, crash->signal);
    if (has_event(dump, "abort") && !crash->signal.known)
        crash->signal_name = "SIGABRT";

    crash->happened = has_event(dump, "gpf") || has_event(dump, "abort") ||
                      has_event(dump, "traceassert") || crash->signal.known || crash->place_line;
}

const struct tag crash_tags[] = {
    {"1XHEXCPCODE", read_code, .section = "crash"},
    {"1XHEXCPMODULE", read_place, .section = "crash"},
    {"1XHFLAGS", parser_read_pair, .section = "crash"},
    {"2XHREGISTER", parser_read_pair, .section = "register"},
    {0},
};
