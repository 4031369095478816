/* What a process prints just before it aborts or gives up. Slices point into the line. */
#pragma once

#include "base/slice.h"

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
