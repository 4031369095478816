/* The lines that tell of a signal. Slices point into the line. */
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
