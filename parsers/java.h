/* What the parsers of the JVMs' dumps have in common. */
#pragma once

#include "schema/dump.h"

enum {
    /* Process and thread ids below this are a container's, where each run gets the same ones. */
    FIRST_DISTINCTIVE_ID = 300
};

/* A class or method as the source names it, with dots where the JVM has slashes. */
const char *java_copy_name(struct arena *arena, struct slice name);

/* One number of a date or time, and the text before it. It may consume some text and still fail. */
bool java_take_time_part(struct slice *text, const char *before, int limit, int *part);

enum thread_state java_state_of_wait(enum wait_kind kind);

/* For a line that gives the lock another owner than the one that it has. */
void java_dispute_owner(struct dump *dump, struct lock *lock, int64_t line);
