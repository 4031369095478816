#include "parsers/backtrace/signal_line.h"

#include <signal.h>

enum {
    LAST_SIGNAL = 31,
    MAX_MENTION_SIZE = 120,
};

/* "SEGV" and the like. */
static int take_abbreviation(struct slice *text)
{
    size_t size = 0;
    while (size < text->size && is_name_character(text->data[size]))
        size++;
    struct slice word = slice_first(*text, size);
    *text = slice_from(*text, size);
    for (int signal = 1; signal <= LAST_SIGNAL; signal++) {
        if (sigabbrev_np(signal) && slice_equals(word, sigabbrev_np(signal)))
            return signal;
    }
    return 0;
}

/* By name or number. False if it is neither. */
static bool take_signal(struct slice *text, int *signal)
{
    int64_t number;
    if (slice_take_prefix(text, "SIG"))
        *signal = take_abbreviation(text);
    else if (slice_take_decimal(text, &number))
        *signal = number <= LAST_SIGNAL ? (int)number : 0;
    else
        return false;
    return true;
}

/* As strsignal() and the shells describe it. */
static int take_description(struct slice *text)
{
    static const struct {
        const char *words;
        int signal;
    } descriptions[] = {
        {"Segmentation fault", SIGSEGV}, {"Aborted", SIGABRT},
        {"Bus error", SIGBUS},           {"Floating point exception", SIGFPE},
        {"Illegal instruction", SIGILL},
    };
    for (size_t i = 0; i < COUNT_OF(descriptions); i++) {
        if (slice_take_prefix(text, descriptions[i].words))
            return descriptions[i].signal;
    }
    return 0;
}

static bool take_gdb_subject(struct slice *text, struct signal_line *line)
{
    if (slice_take_prefix(text, "Program "))
        return true;
    if (!slice_take_prefix(text, "Thread ") ||
        !slice_take_decimal(text, &line->thread_number.value))
        return false;
    line->thread_number.known = true;
    if (slice_take_prefix(text, "."))
        slice_take_decimal(text, &line->thread_number.value);
    if (slice_take_prefix(text, " \""))
        line->thread_name = slice_take_until(text, "\"");
    return slice_take_prefix(text, " ");
}

/* gdb puts a comma after the signal, and gfortran a colon. */
static bool parse_sentence(struct slice text, struct signal_line *line)
{
    if (!take_gdb_subject(&text, line))
        return false;
    if (slice_starts_with(text, "aborted. Backtrace:")) {
        *line = (struct signal_line){WITNESS_HANDLER, SIGABRT};
        return true;
    }

    bool is_end = slice_take_prefix(&text, "terminated with signal ");
    if (!(is_end || slice_take_prefix(&text, "received signal ")) ||
        !take_signal(&text, &line->signal))
        return false;
    line->witness = is_end ? WITNESS_END : WITNESS_DEBUGGER;
    if (slice_starts_with(text, ":"))
        line->witness = WITNESS_HANDLER;
    return text.size == 0 || strchr(",:.", text.data[0]);
}

/* Open MPI's "Signal: Aborted (6)", and systemd's "Signal: 6 (ABRT)". */
static bool parse_field(struct slice text, struct signal_line *line)
{
    if (!slice_take_prefix(&text, "Signal: ") || !slice_drop_suffix(&text, ")") ||
        !slice_split_last(text, " (", NULL, &text))
        return false;
    line->witness = WITNESS_HANDLER;
    if (take_signal(&text, &line->signal))
        return text.size == 0;
    line->witness = WITNESS_END;
    line->signal = take_abbreviation(&text);
    return line->signal != 0;
}

/* bash puts "run.sh: line 3:  4711 " before it in a script, and the command after it. */
static bool parse_shell(struct slice text, struct signal_line *line)
{
    struct slice rest;
    int64_t number;
    bool is_in_script = slice_split(text, ": line ", NULL, &rest) &&
                        slice_take_decimal(&rest, &number) && slice_take_prefix(&rest, ":");
    if (is_in_script) {
        slice_take_word(&rest);
        text = rest;
    }
    line->witness = WITNESS_SHELL;
    line->signal = take_description(&text);
    text = slice_trim(text);
    return line->signal &&
           (is_in_script || text.size == 0 || slice_starts_with(text, "(core dumped)"));
}

bool signal_line_parse(struct slice text, struct signal_line *line)
{
    static bool (*const parsers[])(struct slice, struct signal_line *) = {
        parse_sentence,
        parse_field,
        parse_shell,
    };
    for (size_t i = 0; i < COUNT_OF(parsers); i++) {
        *line = (struct signal_line){0};
        if (parsers[i](text, line))
            return true;
    }
    return false;
}

bool signal_line_parse_stop_reason(struct slice text, struct signal_line *line)
{
    struct slice address;
    *line = (struct signal_line){WITNESS_DEBUGGER};
    if (slice_take_prefix(&text, "signal "))
        take_signal(&text, &line->signal);
    else if (slice_starts_with(text, "EXC_BAD_ACCESS"))
        line->signal = SIGSEGV;
    else if (slice_starts_with(text, "EXC_BAD_INSTRUCTION"))
        line->signal = SIGILL;
    else if (slice_starts_with(text, "EXC_ARITHMETIC"))
        line->signal = SIGFPE;
    else if (slice_starts_with(text, "hit program assert"))
        line->signal = SIGABRT;

    /* An address that is not canonical is reported as 0, with no words about what is mapped. */
    bool is_exact = slice_contains(text, "EXC_BAD_ACCESS") ||
                    !slice_contains(text, "address: 0x0)") || slice_contains(text, "not mapped") ||
                    slice_contains(text, "invalid address");
    if (is_exact && (slice_split(text, "address: ", NULL, &address) ||
                     slice_split(text, "address=", NULL, &address)))
        take_address(&address, &line->fault_address);
    return line->signal != 0;
}

/* "Caught signal 11" and the like. With a subject or a label, it may speak of another process. */
static bool speaks_of_itself(struct slice before)
{
    static const char *const openings[] = {
        "Caught", "caught", "Received", "received", "Fatal", "fatal",
        "Error:", "error:", "Got",      "got",      NULL};

    struct slice verb = before = slice_trim_end(before);
    if (!slice_split_last(before, " ", &before, &verb))
        before.size = 0;
    return is_one_of(verb, openings) &&
           (before.size == 0 || strchr("]*!>)", before.data[before.size - 1]));
}

/* Each program's handler has its own words. */
bool signal_line_parse_mention(struct slice text, struct signal_line *line)
{
    *line = (struct signal_line){WITNESS_MENTION};
    if (text.size > MAX_MENTION_SIZE)
        return false;
    struct slice before, rest;
    if (slice_split(text, "signal ", &before, &rest) && take_signal(&rest, &line->signal)) {
        if (speaks_of_itself(before))
            line->witness = WITNESS_HANDLER;
    } else if (slice_split(text, "SIG", NULL, &rest)) {
        line->signal = take_abbreviation(&rest);
    } else {
        line->signal =
            slice_contains(text, "egmentation fault") ? SIGSEGV : take_description(&text);
    }
    return line->signal != 0;
}
