/* The small pieces that javacore lines are made of. */
#include "parsers/decimal.h"
#include "parsers/java.h"
#include "parsers/javacore/parser.h"

const char *parser_copy(struct parser *parser, struct slice text)
{
    return arena_copy(&parser->dump.arena, text);
}

const char *parser_copy_dotted(struct parser *parser, struct slice java_name)
{
    return java_copy_name(&parser->dump.arena, java_name);
}

void parser_add_property(struct parser *parser, const char *name, struct slice value)
{
    struct property property = {
        .section = parser->tag->section,
        .name = name,
        .value = parser_copy(parser, slice_trim(value)),
        .may_be_secret = (parser->tag->flags & TAG_SECRET) != 0,
        .input_line = parser->line,
    };
    VECTOR_ADD(&parser->dump.arena, parser->dump.properties, property);
}

/* A line that is all value. The tag gives the name. */
bool parser_read_labelled(struct parser *parser, struct slice text)
{
    parser_add_property(parser, parser->tag->label, text);
    return true;
}

/* "name: value". A line with no colon is a heading. */
bool parser_read_pair(struct parser *parser, struct slice text)
{
    struct slice name, value;
    if (slice_split(text, ":", &name, &value))
        parser_add_property(parser, parser_copy(parser, slice_trim(name)), value);
    return true;
}

bool parser_read_caveat(struct parser *parser, struct slice text)
{
    dump_add_caveat(&parser->dump, parser->tag->label, parser_copy(parser, text), parser->line);
    return true;
}

struct integer integer_from_hex(struct slice text)
{
    uint64_t value;
    text = slice_trim(text);
    return slice_take_hex(&text, &value) ? known_integer((int64_t)value) : (struct integer){0};
}

struct integer integer_from_decimal(struct slice text)
{
    return decimal_of(slice_trim(text));
}

/* The word after a label, up to a comma, a bracket or a blank. Empty if the label is absent. */
struct slice field_word(struct slice text, const char *label)
{
    struct slice rest;
    if (!slice_split(text, label, NULL, &rest))
        return slice_of("");

    rest = slice_trim(rest);
    size_t size = 0;
    while (size < rest.size && rest.data[size] != ',' && rest.data[size] != ')' &&
           !is_blank(rest.data[size]))
        size++;
    return slice_first(rest, size);
}

struct integer field_hex(struct slice text, const char *label)
{
    return integer_from_hex(field_word(text, label));
}

struct integer field_decimal(struct slice text, const char *label)
{
    return integer_from_decimal(field_word(text, label));
}

/* Names are not escaped, but nothing after one has a quote: so it ends at the last quote. */
bool split_quoted_name(struct slice text, struct slice *name, struct slice *rest)
{
    return slice_split(text, "\"", NULL, &text) && slice_split_last(text, "\"", name, rest);
}

/* `"name" (J9VMThread:0x1)`, `"name" (0x1)` or `"name" (native thread ID:0x1)`. */
bool read_thread_reference(struct parser *parser, struct slice text,
                           struct thread_reference *reference)
{
    struct slice name, rest, ids;
    /* Without its closing bracket, the address may have lost digits. */
    if (!split_quoted_name(text, &name, &rest) || !slice_split(rest, "(", NULL, &rest) ||
        !slice_split(rest, ")", &ids, NULL))
        return false;

    *reference = (struct thread_reference){
        .name = parser_copy(parser, name),
        .address = field_hex(ids, "J9VMThread:"),
        .object_address = field_hex(ids, "java/lang/Thread:"),
        .native_id = field_hex(ids, "native thread ID:"),
        .input_line = parser->line,
    };
    if (!slice_contains(ids, ":"))
        reference->address = integer_from_hex(ids);
    return true;
}
