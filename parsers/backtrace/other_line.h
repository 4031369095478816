/* The lines around the stacks. Only prose parts one pasted piece from the next. */
#pragma once

#include "base/slice.h"

enum other_line {
    OTHER_PROSE,
    OTHER_CHATTER,    /* a tool's, or dots in place of what was left out */
    OTHER_PROMPT,     /* with a command */
    OTHER_SOURCE,     /* a numbered line of source code */
    OTHER_VALUE,      /* a variable in `bt full`, or an answer to `print` */
    OTHER_START,      /* a debugger has started a program or attached to one */
    OTHER_CORE,       /* or opened a core */
    OTHER_PID,        /* eu-stack's first line */
    OTHER_NEW_THREAD, /* gdb has come across one */
    OTHER_TABLE,      /* the heading of `info threads` */
    OTHER_RESUMED,    /* the process goes on */
    OTHER_EXITED,     /* and has ended well */
    OTHER_TRUNCATED,  /* the tool has stopped before the end of a stack */
};

enum other_line other_line_kind(struct slice text);

/* With -b, eu-stack puts "[BUILD-ID]@0xBASE+0xOFFSET" between a frame and its source. */
bool other_line_is_build_id(struct slice text);

/* Takes off what gdb's pager asks, and a prompt that has output after it. */
struct slice other_line_skip_pager(struct slice text);
