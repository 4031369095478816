/*
 * A function that can fail returns a `struct error *`, NULL on success. The receiver owns it.
 * Damaged input is not an error: it is recorded, and reading goes on.
 */
#pragma once

#include "base/attributes.h"

enum error_kind {
    ERROR_FAILED,       /* we could not do what was asked */
    ERROR_UNRECOGNISED, /* the input is not evidence of any kind that we read */
};

struct error {
    enum error_kind kind;
    char *message;
};

MUST_CHECK struct error *error_new(const char *format, ...) PRINTF_LIKE(1, 2);
MUST_CHECK struct error *error_unrecognised(const char *format, ...) PRINTF_LIKE(1, 2);

/* The message, then ": " and the text of errno. */
MUST_CHECK struct error *error_from_errno(const char *format, ...) PRINTF_LIKE(1, 2);

/* Puts context and ": " before the message. Passes NULL through. */
MUST_CHECK struct error *error_within(struct error *error, const char *format, ...)
    PRINTF_LIKE(2, 3);

void error_free(struct error *error);

/* Returns from the calling function if the expression gives an error. */
#define TRY(expression)                                                                            \
    do {                                                                                           \
        struct error *tried_error = (expression);                                                  \
        if (tried_error)                                                                           \
            return tried_error;                                                                    \
    } while (0)
