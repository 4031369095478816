/* What the dialects share, and the frames of lldb, eu-stack and gfortran. */
#include "parsers/backtrace/printed_frame.h"

enum {
    MAX_FRAME_NUMBER = 100000000
};

bool is_one_of(struct slice text, const char *const *list)
{
    for (; text.size > 0 && *list; list++) {
        if (text.data[0] != (*list)[0])
            continue;
        struct slice entry = slice_of(*list);
        struct slice part = slice_drop_suffix(&entry, "*") ? slice_first(text, entry.size) : text;
        if (part.size == entry.size && memcmp(part.data, entry.data, entry.size) == 0)
            return true;
    }
    return false;
}

size_t take_address(struct slice *text, struct integer *address)
{
    struct slice rest = *text;
    uint64_t value;
    if (!slice_starts_with(rest, "0x") || !slice_take_hex(&rest, &value))
        return 0;
    size_t digits = text->size - rest.size - strlen("0x");
    *address = known_integer((int64_t)value);
    *text = rest;
    return digits;
}

static bool drop_colon_and_number(struct slice *text, int64_t *number)
{
    struct slice before, digits;
    if (!slice_split_last(*text, ":", &before, &digits) || !slice_take_decimal(&digits, number) ||
        digits.size > 0)
        return false;
    *text = before;
    return true;
}

bool printed_frame_set_source(struct printed_frame *frame, struct slice text)
{
    int64_t line, before_column;
    slice_split(text, " (discriminator ", &text, NULL);
    if (!drop_colon_and_number(&text, &line))
        return false;
    if (drop_colon_and_number(&text, &before_column))
        line = before_column;
    frame->file = text;
    frame->line = (struct integer){line > 0, line};
    return text.size > 0;
}

struct slice printed_frame_argument(const struct printed_frame *frame, const char *name)
{
    struct slice rest = frame->arguments;
    while (rest.size > 0) {
        struct slice value = rest;
        if (slice_take_prefix(&value, name) && slice_take_prefix(&value, "=")) {
            /* gdb writes "name=name@entry=1" for a value that has not changed since the call. */
            struct slice unchanged = value;
            if (slice_take_prefix(&unchanged, name) && slice_take_prefix(&unchanged, "@entry="))
                return unchanged;
            return value;
        }
        slice_take_until(&rest, ", ");
    }
    return slice_of("");
}

struct integer printed_frame_number(const struct printed_frame *frame, const char *name)
{
    struct slice value = printed_frame_argument(frame, name);
    struct integer number = {0};
    if (!take_address(&value, &number))
        number.known = slice_take_decimal(&value, &number.value);
    return number;
}

struct slice printed_frame_plain_name(const struct printed_frame *frame)
{
    struct slice name = frame->function;
    size_t size = 0;
    while (size < name.size && !strchr("(@.", name.data[size]))
        size++;
    name = slice_first(name, size);
    slice_take_prefix(&name, "__GI_");
    while (slice_take_prefix(&name, "_"))
        continue;
    return name;
}

static bool is_one_word(struct slice text)
{
    return slice_take_word(&text).size > 0 && text.size == 0;
}

const char *printed_frame_joint(const struct printed_frame *frame, struct slice line)
{
    struct printed_frame place;
    struct slice rest = line;
    if (frame->dialect == DIALECT_LLDB || frame->dialect == DIALECT_GLIBC || frame->file.size > 0)
        return NULL;
    if (slice_take_prefix(&rest, "at ") && printed_frame_set_source(&place, rest))
        return " ";
    if (slice_take_prefix(&rest, "from ") && is_one_word(rest) && frame->module.size == 0)
        return " ";
    if (frame->is_open) {
        bool has_code = slice_contains(line, "=") || slice_contains(line, ")");
        return has_code || is_one_word(line) ? " " : NULL;
    }
    if (frame->dialect == DIALECT_GDB)
        return NULL;

    /* A gdb frame that is wrapped before its arguments starts out like one of gfortran's. */
    if (line.data[0] == '(' && frame->dialect == DIALECT_GFORTRAN && slice_contains(line, "="))
        return " ";
    return is_one_word(line) && printed_frame_set_source(&place, line) ? " at " : NULL;
}

/* An lldb frame has its arguments in place of the parameters of a C++ name. */
static void split_lldb_arguments(struct printed_frame *frame)
{
    for (struct slice rest = frame->function; slice_split(rest, "(", NULL, &rest);) {
        size_t size = 0;
        while (size < rest.size && is_name_character(rest.data[size]))
            size++;
        if (slice_starts_with(slice_from(rest, size), "=")) {
            frame->function.size -= rest.size + 1;
            slice_drop_suffix(&rest, ")");
            frame->arguments = rest;
            return;
        }
    }
}

static void drop_lldb_offset(struct slice *text)
{
    struct slice before, digits;
    int64_t offset;
    if (slice_split_last(*text, " + ", &before, &digits) && slice_take_decimal(&digits, &offset) &&
        digits.size == 0)
        *text = before;
}

/* After "frame #3: ". */
static bool parse_lldb(struct slice text, struct printed_frame *frame)
{
    if (!take_address(&text, &frame->address))
        return false;
    frame->dialect = DIALECT_LLDB;
    text = slice_trim(text);
    if (!slice_split(text, "`", &frame->module, &text))
        return true;

    struct slice before, source;
    slice_drop_suffix(&text, " [artificial]");
    slice_drop_suffix(&text, " [inlined]");
    slice_drop_suffix(&text, " [opt]");
    if (slice_split_last(text, " at ", &before, &source) && printed_frame_set_source(frame, source))
        text = before;
    drop_lldb_offset(&text);
    frame->is_inlined = slice_split(text, " [inlined] ", NULL, &text);
    if (!slice_starts_with(text, "___lldb_unnamed_symbol"))
        frame->function = text;
    split_lldb_arguments(frame);
    return true;
}

/* systemd-coredump, which also unwinds with elfutils, ends with "(libc.so.6 + 0x3d)". */
static void take_systemd_module(struct slice *text, struct printed_frame *frame)
{
    struct slice before, place, offset;
    if (!slice_split_last(*text, " (", &before, &place) || !slice_drop_suffix(&place, ")"))
        return;
    if (slice_split(place, " + ", &place, &offset))
        take_address(&offset, &frame->module_offset);
    if (!slice_equals(place, "n/a"))
        frame->module = place;
    *text = slice_equals(before, "n/a") ? slice_of("") : before;
}

/* After the address: "[- 1] [function] [- module] [at file:line]". */
static void parse_eu_stack(struct slice text, struct printed_frame *frame)
{
    struct slice before, source;
    if (slice_split_last(text, " at ", &before, &source) && printed_frame_set_source(frame, source))
        text = before;
    slice_take_prefix(&text, " - 1");
    if (!slice_split_last(text, " - ", &text, &frame->module)) {
        text = slice_trim(text);
        take_systemd_module(&text, frame);
    }
    frame->function = slice_trim(text);
    if (frame->function.size > 0 || frame->module.size > 0)
        frame->dialect = DIALECT_EU_STACK;
}

/* After the address: "[in function] [at file:line]". */
static bool parse_gfortran(struct slice text, struct printed_frame *frame)
{
    text = slice_trim(text);
    if (slice_take_prefix(&text, "in "))
        frame->function = slice_take_word(&text);
    if (slice_equals(frame->function, "???"))
        frame->function = slice_of("");
    frame->dialect = DIALECT_GFORTRAN;
    return text.size == 0 ||
           (slice_take_prefix(&text, "at ") && printed_frame_set_source(frame, text));
}

/* After "#3 ". Only gfortran does not pad its addresses. */
static bool parse_numbered(struct slice text, struct printed_frame *frame)
{
    struct printed_frame other = *frame;
    struct slice rest = text;
    size_t digits = take_address(&rest, &other.address);
    bool is_padded = (digits == 8 || digits == 16) && (rest.size == 0 || is_blank(rest.data[0]));
    bool has_in =
        slice_starts_with(slice_trim(rest), "in ") || slice_equals(slice_trim(rest), "in");

    if (is_padded && !has_in) {
        parse_eu_stack(rest, &other);
        other.is_doubtful = digits == 8 || other.dialect == DIALECT_UNKNOWN;
        *frame = other;
        return true;
    }
    bool has_leading_zero = slice_starts_with(text, "0x0") && is_padded;
    if (digits > 0 && !has_leading_zero && parse_gfortran(rest, &other)) {
        other.is_doubtful = !has_in || digits < 6;
        *frame = other;
        return true;
    }
    return printed_frame_parse_gdb(text, frame);
}

static bool take_frame_number(struct slice *text, struct printed_frame *frame)
{
    frame->number.known = slice_take_decimal(text, &frame->number.value);
    return frame->number.known && frame->number.value < MAX_FRAME_NUMBER;
}

static bool parse_by_start(struct slice text, struct printed_frame *frame)
{
    slice_take_prefix(&text, "* ");
    if (slice_take_prefix(&text, "frame #"))
        return take_frame_number(&text, frame) && slice_take_prefix(&text, ": ") &&
               parse_lldb(text, frame);
    if (slice_take_prefix(&text, "#"))
        return take_frame_number(&text, frame) && (text.size == 0 || is_blank(text.data[0])) &&
               parse_numbered(slice_trim(text), frame);

    /* Markdown can take the # for a heading. */
    struct slice rest = text;
    if (take_frame_number(&rest, frame) && slice_starts_with(rest, " ")) {
        rest = slice_trim(rest);
        return slice_starts_with(rest, "0x") && printed_frame_parse_gdb(rest, frame);
    }
    frame->number = (struct integer){0};
    return printed_frame_parse_gdb(text, frame);
}

bool printed_frame_parse(struct slice text, struct printed_frame *frame)
{
    size_t start;
    if (printed_frame_parse_glibc(text, frame, &start))
        return true;
    *frame = (struct printed_frame){0};
    return parse_by_start(text, frame);
}
