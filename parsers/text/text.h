/* The text front end: finds the evidence in any text. docs/inputs.md says what it sees through. */
#pragma once

#include "parsers/source.h"
#include "schema/dump.h"

/* Zeroed, it has the defaults. */
struct text_options {
    const char *format; /* the only one to look for */
    size_t max_line_size;

    /* Told what was taken for what, and why. */
    void (*explain)(void *context, const char *path, const char *remark);
    void *context;
};

/* "javacore, hotspot, ...". */
void text_add_format_names(struct buffer *out);
bool text_has_format(const char *name);

/* Delivers each dump in the source. If there is none, the error is ERROR_UNRECOGNISED. */
MUST_CHECK struct error *text_read(struct source *source, const struct text_options *options,
                                   struct dump_sink sink);
