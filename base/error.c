#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/memory.h"

PRINTF_LIKE(3, 0)
static struct error *make_error(enum error_kind kind, const char *cause, const char *format,
                                va_list arguments)
{
    struct buffer message = {0};
    buffer_add_vformat(&message, format, arguments);
    if (cause)
        buffer_add_format(&message, ": %s", cause);

    struct error *error = memory_zeroed(1, sizeof(*error));
    error->kind = kind;
    error->message = buffer_detach(&message);
    return error;
}

struct error *error_new(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = make_error(ERROR_FAILED, NULL, format, arguments);
    va_end(arguments);
    return error;
}

struct error *error_unrecognised(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct error *error = make_error(ERROR_UNRECOGNISED, NULL, format, arguments);
    va_end(arguments);
    return error;
}

struct error *error_from_errno(const char *format, ...)
{
    const char *cause = strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    struct error *error = make_error(ERROR_FAILED, cause, format, arguments);
    va_end(arguments);
    return error;
}

struct error *error_within(struct error *error, const char *format, ...)
{
    if (!error)
        return NULL;

    va_list arguments;
    va_start(arguments, format);
    struct error *outer = make_error(error->kind, error->message, format, arguments);
    va_end(arguments);
    error_free(error);
    return outer;
}

void error_free(struct error *error)
{
    if (!error)
        return;
    free(error->message);
    free(error);
}
