#include "parsers/text/unwrap.h"

#include "base/utf8.h"

enum {
    MAX_LAYERS = 4,
    ESCAPE = '\033',
    NO_BREAK_SPACE = 0xa0, /* also its byte in Latin-1, and its last in UTF-8 */
};

typedef bool wrapper(struct slice line, struct buffer *out);

void unwrapper_release(struct unwrapper *unwrapper)
{
    buffer_release(&unwrapper->buffers[0]);
    buffer_release(&unwrapper->buffers[1]);
}

/* Of the sequence that follows an ESC: a colour, an erasure or a choice of character set. */
static size_t size_of_sequence(struct slice text)
{
    if (slice_starts_with(text, "(B"))
        return 2;
    if (!slice_starts_with(text, "["))
        return 0;
    size_t size = 1;
    while (size < text.size && (is_digit(text.data[size]) || strchr(";:?", text.data[size])))
        size++;
    return size < text.size && strchr("mKG", text.data[size]) && text.data[size] ? size + 1 : 0;
}

static bool remove_colours(struct slice line, struct buffer *out)
{
    bool has_any = false;
    for (const char *escape; (escape = memchr(line.data, ESCAPE, line.size));) {
        size_t before = (size_t)(escape - line.data);
        size_t size = size_of_sequence(slice_from(line, before + 1));
        buffer_add_slice(out, slice_first(line, before + (size == 0)));
        line = slice_from(line, before + 1 + size);
        has_any |= size > 0;
    }
    if (has_any)
        buffer_add_slice(out, line);
    return has_any;
}

static bool replace_odd_spaces(struct slice line, struct buffer *out)
{
    if (!memchr(line.data, NO_BREAK_SPACE, line.size))
        return false;
    bool has_any = false;
    while (line.size > 0) {
        struct slice before = line;
        int32_t character = utf8_take(&line);
        bool is_space = character == NO_BREAK_SPACE ||
                        (character == UTF8_INVALID && (uint8_t)*before.data == NO_BREAK_SPACE);
        buffer_add_slice(out,
                         is_space ? slice_of(" ") : slice_first(before, before.size - line.size));
        has_any |= is_space;
    }
    return has_any;
}

/* One may be part of a thread's name, but several are the ends of lines. */
static bool split_at_returns(struct slice line, struct buffer *out)
{
    struct slice rest;
    line = slice_trim(line);
    if (!slice_split(line, "\r", NULL, &rest) || !slice_contains(rest, "\r"))
        return false;
    while (line.size > 0) {
        buffer_add_slice(out, slice_take_until(&line, "\r"));
        buffer_add_char(out, '\n');
    }
    return true;
}

static bool apply(struct unwrapper *unwrapper, wrapper *remove, struct slice *text)
{
    struct buffer *out = &unwrapper->buffers[unwrapper->next];
    buffer_truncate(out, 0);
    bool has_changed = false;
    for (struct slice rest = *text; rest.size > 0;) {
        struct slice line = slice_take_until(&rest, "\n");
        size_t start = out->size;
        bool is_wrapped = remove(line, out);
        has_changed |= is_wrapped;
        if (!has_changed && rest.size == 0)
            return false;
        if (!is_wrapped) {
            buffer_truncate(out, start);
            buffer_add_slice(out, line);
        }
        buffer_add_char(out, '\n');
    }
    if (has_changed) {
        *text = slice_first(buffer_slice(out), out->size - 1);
        unwrapper->next = !unwrapper->next;
    }
    return has_changed;
}

static bool may_be_wrapped(struct slice line)
{
    static const bool is_sign[UINT8_MAX + 1] = {
        [ESCAPE] = true, ['\r'] = true, ['{'] = true, ['<'] = true,
        ['&'] = true,    ['`'] = true,  ['*'] = true, ['#'] = true,
        ['\\'] = true,   ['"'] = true,  ['='] = true, [NO_BREAK_SPACE] = true,
    };
    line = slice_trim_end(line);
    for (size_t i = 0; i < line.size; i++) {
        if (is_sign[(uint8_t)line.data[i]])
            return true;
    }
    return false;
}

struct slice unwrap(struct unwrapper *unwrapper, struct slice line)
{
    static wrapper *const wrappers[] = {
        split_at_returns, remove_colours, replace_odd_spaces, unwrap_json,     unwrap_json_member,
        unwrap_logfmt,    unwrap_csv,     unwrap_html,        unwrap_markdown,
    };

    bool has_changed = may_be_wrapped(line);
    for (int layer = 0; has_changed && layer < MAX_LAYERS; layer++) {
        has_changed = false;
        for (size_t i = 0; i < COUNT_OF(wrappers); i++) {
            if (!apply(unwrapper, wrappers[i], &line))
                continue;
            has_changed = true;
            unwrapper->is_in_document |= wrappers[i] == unwrap_json_member;
        }
    }
    return line;
}

struct slice unwrap_colours(struct unwrapper *unwrapper, struct slice line)
{
    apply(unwrapper, remove_colours, &line);
    apply(unwrapper, replace_odd_spaces, &line);
    return line;
}

bool unwrap_is_scaffolding(struct unwrapper *unwrapper, struct slice line)
{
    /* That document is itself the evidence. */
    if (unwrapper->is_in_document && slice_contains(line, "\"threadDump\""))
        unwrapper->is_in_document = false;
    if (!unwrapper->is_in_document)
        return false;

    struct slice key, value;
    line = slice_trim(line);
    if (slice_split(line, "\"", NULL, &key) && slice_split(key, "\": ", &key, &value))
        return !slice_contains(key, "\"") && (value.data[0] == '"' || !slice_contains(value, " "));

    slice_drop_suffix(&line, ",");
    bool ends_in_bracket = line.size > 0 && strchr("{}[]", line.data[line.size - 1]);
    return ends_in_bracket && (line.size == 1 || is_blank(line.data[line.size - 2]));
}
