#include "parsers/procfs/fields.h"

#include "base/utf8.h"
#include "parsers/source.h"

struct proc_fields proc_fields_of(struct slice text)
{
    /* A name may hold a CR. Only the head counts, so that a copy is read as it was recognised. */
    bool has_line_feed = slice_contains(slice_first(text, SOURCE_HEAD_SIZE), "\n");
    slice_take_prefix(&text, UTF8_BYTE_ORDER_MARK);
    return (struct proc_fields){text, has_line_feed ? "\n" : "\r"};
}

bool proc_fields_next(struct proc_fields *fields, struct slice *key, struct slice *value)
{
    struct slice line;
    if (!slice_split(fields->rest, fields->line_end, &line, &fields->rest))
        return false;
    *key = slice_take_until(&line, ":");
    *value = slice_trim(line);
    return true;
}

bool proc_fields_have(struct proc_fields fields, const char *key)
{
    while (fields.rest.size > 0) {
        struct slice line = slice_take_until(&fields.rest, fields.line_end);
        if (slice_take_prefix(&line, key) && slice_starts_with(line, ":"))
            return true;
    }
    return false;
}
