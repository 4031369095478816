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

static struct error *reword(struct error *error, struct buffer *message)
{
    free(error->message);
    error->message = buffer_detach(message);
    return error;
}

struct error *error_within(struct error *error, const char *format, ...)
{
    if (!error)
        return NULL;

    va_list arguments;
    va_start(arguments, format);
    struct buffer message = {0};
    buffer_add_vformat(&message, format, arguments);
    va_end(arguments);
    buffer_add_format(&message, ": %s", error->message);
    return reword(error, &message);
}

struct error *error_remark(struct error *error, const char *format, ...)
{
    struct buffer message = {0};
    buffer_add_format(&message, "%s; ", error->message);
    va_list arguments;
    va_start(arguments, format);
    buffer_add_vformat(&message, format, arguments);
    va_end(arguments);
    return reword(error, &message);
}

struct error *error_prefer(struct error *first, struct error *second)
{
    if (!first)
        return second;
    error_free(second);
    return first;
}

struct error *error_at(struct error *error, struct written_text text, const char *place)
{
    if (!error)
        return NULL;

    const char *line = text.start;
    size_t column = 1;
    error->line = text.first_line;
    for (const char *c = text.start; c < place; c++) {
        bool continues_character = (*c & 0xc0) == 0x80;
        column = *c == '\n' ? 1 : column + !continues_character;
        error->line += *c == '\n';
        line = *c == '\n' ? c + 1 : line;
    }

    struct buffer excerpt = {0};
    buffer_add_slice(&excerpt, slice_trim_end((struct slice){line, strcspn(line, "\n")}));
    free(error->excerpt);
    error->excerpt = buffer_detach(&excerpt);
    error->excerpt_offset = (size_t)(place - line);
    if (text.path)
        return error_within(error, "%s:%d:%zu", text.path, error->line, column);
    return error;
}

void error_free(struct error *error)
{
    if (!error)
        return;
    free(error->message);
    free(error->excerpt);
    free(error);
}
