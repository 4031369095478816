#include "parsers/backtrace/masking.h"

#include "parsers/backtrace/printed_frame.h"
#include "schema/secrets.h"

/* The text ends as in `name=0x4010 ` or `name = `. Empty if it has no name. */
static struct slice name_before(struct slice text)
{
    if (!slice_split_last(text, "=", &text, NULL))
        return slice_of("");
    text = slice_trim_end(text);
    slice_drop_suffix(&text, "@entry");
    size_t start = text.size;
    while (start > 0 && is_name_character(text.data[start - 1]))
        start--;
    return slice_from(text, start);
}

/* Up to the closing quote, which is left. */
static struct slice take_string(struct slice *text)
{
    size_t size = 0;
    while (size < text->size && text->data[size] != '"')
        size += text->data[size] == '\\' ? 2 : 1;
    struct slice string = slice_first(*text, size);
    *text = slice_from(*text, size);
    return string;
}

/* An argument is judged as a variable of the environment is. */
static void add_string(struct buffer *out, struct slice name, struct slice string)
{
    CLEANUP(dump_release) struct dump dump = {0};
    struct property setting = {
        .name = arena_copy(&dump.arena, name),
        .value = arena_copy(&dump.arena, string),
        .may_be_secret = true,
    };
    VECTOR_ADD(&dump.arena, dump.properties, setting);
    struct error *error = secrets_mask_dump(&dump);
    buffer_add(out, error ? SECRET_MASK : dump.properties.items[0].value);
    error_free(error);
}

void masking_add_line(struct buffer *out, struct slice line)
{
    struct slice before;
    while (slice_split(line, "\"", &before, &line)) {
        buffer_add_slice(out, before);
        buffer_add_char(out, '"');
        add_string(out, name_before(before), take_string(&line));
        if (slice_take_prefix(&line, "\""))
            buffer_add_char(out, '"');
    }
    buffer_add_slice(out, line);
}
