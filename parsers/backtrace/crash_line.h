/* The lines that tell of a signal, and a process's last words. Slices point into the line. */
#pragma once

#include "parsers/backtrace/printed_frame.h"

/* Who says that there was a signal, from the least sure to the most. */
enum witness {
    WITNESS_NONE,
    WITNESS_MENTION,  /* any short line that names a signal */
    WITNESS_SHELL,    /* Segmentation fault (core dumped) */
    WITNESS_HANDLER,  /* the process itself, before it prints its stack */
    WITNESS_DEBUGGER, /* which has stopped the process, and may let it go on */
    WITNESS_END,      /* Program terminated with signal */
};

struct signal_line {
    enum witness witness;
    int signal; /* as Linux numbers it; 0 if it has no such signal */
    struct integer fault_address;
    struct integer thread_number;
    struct slice thread_name;
    int64_t input_line;
};

bool signal_line_parse(struct slice text, struct signal_line *line);
bool signal_line_parse_stop_reason(struct slice text, struct signal_line *line);
bool signal_line_parse_mention(struct slice text, struct signal_line *line);

enum words_kind {
    WORDS_NONE,
    WORDS_ABORT,     /* an assertion, or a message of the allocator's or the C++ library's */
    WORDS_EXCEPTION, /* the type of one that was not caught */
    WORDS_WHAT,      /* its text */
    WORDS_FORTRAN,   /* a run-time error, which ends the process with no signal */
    WORDS_NO_TIMER,  /* timer_create failed with EAGAIN */
    WORDS_KIND_COUNT,
};

/* `what` is set where the exception's text is on the line of its type. */
enum words_kind last_words_parse(struct slice text, struct slice *words, struct slice *what);
