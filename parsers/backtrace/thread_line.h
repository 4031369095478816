/* The lines that name a thread. */
#pragma once

#include "parsers/backtrace/printed_frame.h"

enum thread_line_kind {
    THREAD_LINE_NONE,
    THREAD_LINE_HEADING, /* Thread 2 (Thread 0x7f20 (LWP 7) "worker"): */
    THREAD_LINE_ROW,     /* * 2    Thread 0x7f20 (LWP 7) "worker" FRAME */
    THREAD_LINE_SWITCH,  /* [Switching to thread 2 (Thread 0x7f20 (LWP 7))] */
    THREAD_LINE_CURRENT, /* [Current thread is 2 (Thread 0x7f20 (LWP 7))], after its frame */
};

struct thread_line {
    enum thread_line_kind kind;
    struct integer number; /* the debugger's own */
    struct integer native_id;
    struct integer address; /* its pthread_t */
    struct slice name;
    bool is_selected;
    struct slice stop_reason; /* lldb's */
    struct slice rest;        /* may be a frame */
    int64_t input_line;
};

bool thread_line_parse(struct slice text, struct thread_line *line);
