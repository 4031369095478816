/* What the files of the hs_err parser share. */
#pragma once

#include "schema/dump.h"

/* What the last heading announced. */
enum section {
    SECTION_NONE,
    SECTION_ERROR_MESSAGE,
    SECTION_PROBLEMATIC_FRAME,
    SECTION_COMPILE_TASK,
    SECTION_NATIVE_FRAMES,
    SECTION_JAVA_FRAMES,
    SECTION_JAVA_THREADS,
    SECTION_HEAP,
    SECTION_ENVIRONMENT,
    SECTION_CONTAINER,
};

/* The state for one report. Zeroed, it is ready for the first line. */
struct report {
    struct dump dump;
    int64_t line; /* number of the line being read */
    enum section section;
    struct thread *current; /* the thread that failed */
    struct frame problematic_frame;
    struct map thread_addresses;
    bool has_banner;
    bool has_error_line;
    bool has_current_thread_line;
    bool has_stack;
    bool has_body; /* it is the file, and not just what went to standard output */
    bool has_ended;
};

/* Each of the following takes a trimmed line without its "#", and says whether it knew it. */

/* error.c */
bool error_is_banner(struct slice text);
bool error_is_error_line(struct slice text);
bool error_read_line(struct report *report, struct slice text);
bool error_read_message(struct report *report, struct slice text);

/* stacks.c */
struct thread *stacks_current_thread(struct report *report);
bool stacks_read_current_thread(struct report *report, struct slice text);
bool stacks_read_listed_thread(struct report *report, struct slice text);
bool stacks_read_frame(struct report *report, struct slice text);
bool stacks_read_compile_task(struct report *report, struct slice text);
void stacks_finish(struct report *report);

/* process.c. The last two read lines that may hold secrets, and that must not be kept. */
bool process_read_line(struct report *report, struct slice text);
bool process_read_heap(struct report *report, struct slice text);
bool process_read_container(struct report *report, struct slice text);
bool process_read_arguments(struct report *report, struct slice text);
bool process_read_variable(struct report *report, struct slice text);

/* A number is hexadecimal if it starts with "0x". */
struct integer leading_number(struct slice text);
struct integer labelled_number(struct slice text, const char *label);
