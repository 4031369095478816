#include "parsers/backtrace/backtrace.h"
#include "parsers/hotspot/hotspot.h"
#include "parsers/hs_err/hs_err.h"
#include "parsers/javacore/javacore.h"
#include "parsers/log/log.h"
#include "parsers/text/text.h"

const struct text_format *const text_formats[] = {
    &javacore_format,
    &hotspot_format,
    &hotspot_json_format,
    &hs_err_format,
    &backtrace_format,
    &job_log_format,

    NULL,
};

void text_add_format_names(struct buffer *out)
{
    for (const struct text_format *const *format = text_formats; *format; format++)
        buffer_add_format(out, "%s%s", format == text_formats ? "" : ", ", (*format)->name);
}

bool text_has_format(const char *name)
{
    const struct text_format *const *format = text_formats;
    while (*format && strcmp((*format)->name, name) != 0)
        format++;
    return *format;
}
