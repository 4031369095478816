/*
 * A function that can fail returns a `struct error *`, NULL on success. The receiver owns it.
 * Damaged input is not an error: it is recorded, and reading goes on.
 */
#pragma once

#include <stddef.h>

#include "base/attributes.h"

enum error_kind {
    ERROR_FAILED,       /* we could not do what was asked */
    ERROR_UNRECOGNISED, /* the input is not evidence of any kind that we read */
};

struct error {
    enum error_kind kind;
    char *message;

    /* The line that is wrong, for an error in a text. Otherwise NULL. */
    char *excerpt;
    size_t excerpt_offset; /* of the fault, in that */
    int line;
};

MUST_CHECK struct error *error_new(const char *format, ...) PRINTF_LIKE(1, 2);
MUST_CHECK struct error *error_unrecognised(const char *format, ...) PRINTF_LIKE(1, 2);

/* The message, then ": " and the text of errno. */
MUST_CHECK struct error *error_from_errno(const char *format, ...) PRINTF_LIKE(1, 2);

/* Puts context and ": " before the message. Passes NULL through. */
MUST_CHECK struct error *error_within(struct error *error, const char *format, ...)
    PRINTF_LIKE(2, 3);

/* Puts "; " and a remark after the message. */
MUST_CHECK struct error *error_remark(struct error *error, const char *format, ...)
    PRINTF_LIKE(2, 3);

/* The first if there is one, and else the second. The other is freed. */
MUST_CHECK struct error *error_prefer(struct error *first, struct error *second);

/* A text that people write, such as a rule file, or a statement somewhere in a script. */
struct written_text {
    const char *path; /* NULL for one that was typed */
    const char *start;
    int first_line;
};

/* Puts "path:line:column: " before the message, and keeps the line. Passes NULL through. */
MUST_CHECK struct error *error_at(struct error *error, struct written_text text, const char *place);

void error_free(struct error *error);

/* Returns from the calling function if the expression gives an error. */
#define TRY(expression)                                                                            \
    do {                                                                                           \
        struct error *tried_error = (expression);                                                  \
        if (tried_error)                                                                           \
            return tried_error;                                                                    \
    } while (0)
