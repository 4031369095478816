/* HTML, Markdown and Jira's markup. Dumps are full of <, & and *, so only sure signs are taken. */

#include "base/utf8.h"
#include "parsers/text/unwrap.h"

enum {
    MAX_TAG_SIZE = 1000,
    MAX_ENTITY_SIZE = 10,
    MAX_SPAN_SIZE = 500,
    MIN_FENCE_SIZE = 3,
};

static const struct element {
    const char *name;
    const char *text; /* that stands for its opening tag */
    bool ends_line;
} elements[] = {
    {"a", ""},
    {"b", ""},
    {"blockquote", "", true},
    {"body", "", true},
    {"br", "\n"},
    {"code", ""},
    {"div", "", true},
    {"em", ""},
    {"font", ""},
    {"h1", "\n# ", true},
    {"h2", "\n# ", true},
    {"h3", "\n# ", true},
    {"hr", "\n---\n"},
    {"html", "", true},
    {"i", ""},
    {"li", "", true},
    {"p", "", true},
    {"pre", "", true},
    {"samp", ""},
    {"span", ""},
    {"strong", ""},
    {"td", " "},
    {"tr", "", true},
    {"tt", ""},
};

static const struct element *element_named(struct slice name)
{
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        if (slice_same_letters(name, slice_of(elements[i].name)))
            return &elements[i];
    }
    return NULL;
}

/* `text` is past the "<". */
static bool take_tag(struct slice *text, struct buffer *out)
{
    struct slice tag, rest;
    if (!slice_split(slice_first(*text, MAX_TAG_SIZE), ">", &tag, &rest))
        return false;
    size_t size = tag.size + 1;
    bool is_closing = slice_take_prefix(&tag, "/");
    slice_drop_suffix(&tag, "/");
    const struct element *element = element_named(slice_take_word(&tag));
    if (!element || (tag.size > 0 && !slice_contains(tag, "=")))
        return false;

    /* A letter alone may be the argument of a C++ template. */
    bool is_letter = element->name[1] == '\0' && !element->ends_line;
    if (is_letter && !is_closing && tag.size == 0 && !slice_contains(rest, "</"))
        return false;
    if (!is_closing)
        buffer_add(out, element->text);
    else if (element->ends_line)
        buffer_add_char(out, '\n');
    *text = slice_from(*text, size);
    return true;
}

static uint32_t character_of_entity(struct slice name)
{
    static const struct {
        const char *name;
        char character;
    } entities[] = {{"lt", '<'},    {"gt", '>'},   {"amp", '&'}, {"quot", '"'},
                    {"apos", '\''}, {"nbsp", ' '}, {"Tab", '\t'}};

    uint64_t hex = 0;
    int64_t decimal = 0;
    if (slice_take_prefix(&name, "#x") || slice_take_prefix(&name, "#X"))
        return slice_take_hex(&name, &hex) && name.size == 0 ? (uint32_t)hex : 0;
    if (slice_take_prefix(&name, "#"))
        return slice_take_decimal(&name, &decimal) && name.size == 0 ? (uint32_t)decimal : 0;
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        if (slice_equals(name, entities[i].name))
            return (uint32_t)entities[i].character;
    }
    return 0;
}

/* `text` is past the "&". */
static bool take_entity(struct slice *text, struct buffer *out)
{
    struct slice name;
    if (!slice_split(slice_first(*text, MAX_ENTITY_SIZE), ";", &name, NULL))
        return false;
    uint32_t character = character_of_entity(name);
    if (character) {
        utf8_add(out, character);
        *text = slice_from(*text, name.size + 1);
    }
    return character != 0;
}

bool unwrap_html(struct slice line, struct buffer *out)
{
    if (!memchr(line.data, '<', line.size) && !memchr(line.data, '&', line.size))
        return false;
    bool has_any = false;
    while (line.size > 0) {
        char c = line.data[0];
        line = slice_from(line, 1);
        if ((c == '<' && take_tag(&line, out)) || (c == '&' && take_entity(&line, out)))
            has_any = true;
        else
            buffer_add_char(out, c);
    }
    return has_any;
}

/* "```", "{code:java}" or "{noformat}". */
static bool take_fence(struct slice *text)
{
    struct slice options;
    if (slice_starts_with(*text, "{code}") || slice_starts_with(*text, "{code:") ||
        slice_starts_with(*text, "{noformat")) {
        if (!slice_split(slice_first(*text, MAX_SPAN_SIZE), "}", &options, NULL))
            return false;
        *text = slice_from(*text, options.size + 1);
        return true;
    }
    size_t size = 0;
    while (size < text->size && text->data[size] == '`')
        size++;
    if (size >= MIN_FENCE_SIZE)
        *text = slice_from(*text, size);
    return size >= MIN_FENCE_SIZE;
}

/* The stars of "char **argv" follow a blank too, but no later pair ends a word. */
static bool take_bold(struct slice *text, struct buffer *out)
{
    struct slice inside = slice_first(*text, MAX_SPAN_SIZE);
    if (!slice_take_prefix(&inside, "**") || !slice_split(inside, "**", &inside, NULL) ||
        inside.size == 0 || strchr(" *),>", inside.data[0]) ||
        strchr(" (", inside.data[inside.size - 1]))
        return false;
    buffer_add_slice(out, inside);
    *text = slice_from(*text, inside.size + 2 * strlen("**"));
    return true;
}

/* A frame's number, which a bug tracker has taken for that of a bug: "[#5](https://...)". */
static bool take_link(struct slice *text, struct buffer *out)
{
    struct slice rest = slice_first(*text, MAX_SPAN_SIZE);
    struct slice target;
    int64_t number;
    if (!slice_take_prefix(&rest, "[#") || !slice_take_decimal(&rest, &number) ||
        !slice_take_prefix(&rest, "](") || !slice_split(rest, ")", &target, &rest))
        return false;
    buffer_add_char(out, '#');
    buffer_add_integer(out, number);
    *text = slice_from(*text, (size_t)(rest.data - text->data));
    return true;
}

/* What is left of JSON in text that was copied out of it. */
static bool take_escape(struct slice *text, struct buffer *out)
{
    static const struct {
        const char *escape;
        char character;
    } escapes[] = {{"\\u003c", '<'}, {"\\u003e", '>'}, {"\\u0026", '&'}, {"\\u003d", '='}};

    for (size_t i = 0; i < COUNT_OF(escapes); i++) {
        if (slice_take_prefix(text, escapes[i].escape)) {
            buffer_add_char(out, escapes[i].character);
            return true;
        }
    }
    return false;
}

static bool take_markup(struct slice *text, struct buffer *out)
{
    switch (text->data[0]) {
    case '`':
    case '{':
        return take_fence(text);
    case '*':
        return take_bold(text, out);
    case '[':
        return take_link(text, out);
    case '\\':
        return take_escape(text, out);
    default:
        return false;
    }
}

static bool may_have_markup(struct slice line)
{
    for (const char *sign = "`{*\\"; *sign; sign++) {
        if (memchr(line.data, *sign, line.size))
            return true;
    }
    return slice_contains(line, "[#");
}

bool unwrap_markdown(struct slice line, struct buffer *out)
{
    if (!may_have_markup(line))
        return false;
    size_t start = out->size;
    bool has_any = false;
    while (line.size > 0) {
        if (take_markup(&line, out)) {
            has_any = true;
        } else {
            buffer_add_char(out, line.data[0]);
            line = slice_from(line, 1);
        }
    }
    /* A fence on a line of its own stays, as a sign that a piece has ended. */
    return has_any && slice_trim(slice_from(buffer_slice(out), start)).size > 0;
}
