/*
 * A piece is one printed stack with the lines that lead up to it. The reader cuts the text into
 * pieces, and only a whole piece shows whether it belongs with those before it.
 */
#pragma once

#include "parsers/backtrace/last_words.h"
#include "parsers/backtrace/signal_line.h"
#include "parsers/backtrace/thread_line.h"
#include "schema/dump.h"

struct kept_line {
    int64_t number;
    struct slice text;
};

struct last_words {
    struct kept_line of[WORDS_KIND_COUNT];
};

/* What a tool says about the process as a whole. */
struct session {
    bool is_new; /* the tool has just started, attached or opened a core */
    bool is_core;
    bool lists_all; /* all threads were asked for */
    bool has_table; /* `info threads` */
    int64_t new_threads;
    struct integer pid;
};

struct piece {
    struct arena arena;
    VECTOR(struct kept_line) lines;
    bool follows_prose;
    struct session session;
    struct last_words words;
    struct signal_line signal;
    struct integer signal_code;
    int64_t address_line;
    struct thread_line thread;

    enum dialect dialect;
    VECTOR(struct printed_frame) frames;
    int64_t truncated_line; /* where the tool says that it left frames out */

    /* A debugger has listed a frame's source line, and it calls timer_create. */
    int64_t timer_call_line;
};

/* Marks signal frames, inlined frames and the C library's, where the text only implies them. */
void piece_complete_frames(struct piece *piece);

/* What the frames say of a signal. */
struct signal_signs {
    size_t raise_depth;           /* of the frames that abort or raise a signal, the innermost */
    int raised_signal;            /* 0 if there are none, or they do not say */
    bool is_raising;              /* the thread is in raise() or its like */
    struct integer handler_depth; /* of the innermost signal frame */
    int handled_signal;           /* from the handler's argument, or 0 */
    struct kept_line message;
};

struct signal_signs piece_signal_signs(const struct piece *piece, struct arena *arena);

/* How the frames show a thread to be asleep. */
struct sleep {
    const char *system_call; /* NULL if they do not */
    bool is_in_kernel; /* otherwise it is in a function that waits, and may have faulted there */
    enum wait_kind wait;
    enum lock_kind lock;
    struct integer address;
    struct slice lock_name;
    struct integer is_timed;
    struct integer is_shared;
    int64_t input_line;
};

struct sleep piece_sleep(const struct piece *piece);

/* Whether it is in the C library, or has no name that says otherwise. */
bool frame_may_be_libc(const struct printed_frame *frame);
