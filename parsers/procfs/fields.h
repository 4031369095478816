/* The "key: value" lines of a file in /proc, or of a copy that another system has handled. */
#pragma once

#include "base/slice.h"

struct proc_fields {
    struct slice rest;
    const char *line_end;
};

/* Allows for a byte order mark, and for lines that end in CR LF or in CR alone. */
struct proc_fields proc_fields_of(struct slice text);

/* A last line with no end is left out, since it may be cut inside a number. */
bool proc_fields_next(struct proc_fields *fields, struct slice *key, struct slice *value);

/* Whether some line that is still to come has this key, even if it has no end. */
bool proc_fields_have(struct proc_fields fields, const char *key);
