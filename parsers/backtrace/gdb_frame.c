/*
 * A gdb frame after its number: "[0xADDRESS in ]FUNCTION (ARGUMENTS)[ at FILE:LINE][ from MODULE]".
 * A C++ name can hold blanks and parentheses, and a string among the arguments can hold anything.
 */
#include "parsers/backtrace/printed_frame.h"

/* The text follows a parenthesis. */
static bool looks_like_arguments(struct slice text)
{
    if (text.size == 0 || slice_starts_with(text, "...)"))
        return true;
    if (slice_take_prefix(&text, ")"))
        return text.size == 0 || slice_starts_with(text, " at") || slice_starts_with(text, " from");

    /* A line may have been wrapped here. "#" is in the names of a parameter pack. */
    text = slice_trim(text);
    size_t size = 0;
    while (size < text.size &&
           (is_name_character(text.data[size]) || strchr("#@.$", text.data[size])))
        size++;
    return size > 0 && slice_starts_with(slice_from(text, size), "=");
}

static bool take_function(struct slice *text, struct slice *function)
{
    for (struct slice rest = *text; slice_split(rest, " (", NULL, &rest);) {
        if (looks_like_arguments(rest)) {
            *function = slice_trim(slice_first(*text, text->size - rest.size - strlen(" (")));
            *text = rest;
            return true;
        }
    }
    return false;
}

/* Takes the closing parenthesis too. False if there is none. */
static bool take_arguments(struct slice *text, struct slice *arguments)
{
    size_t depth = 1;
    char quote = '\0';
    for (size_t i = 0; i < text->size; i++) {
        char c = text->data[i];
        if (quote && c == '\\') {
            i++;
        } else if (quote) {
            if (c == quote)
                quote = '\0';
        } else if (c == '"' || c == '\'') {
            quote = c;
        } else if (c == '(') {
            depth++;
        } else if (c == ')' && --depth == 0) {
            *arguments = slice_trim(slice_first(*text, i));
            *text = slice_trim(slice_from(*text, i + 1));
            return true;
        }
    }
    return false;
}

/* False if other text follows the arguments. */
static bool parse_place(struct slice text, struct printed_frame *frame)
{
    if (slice_take_prefix(&text, "at ")) {
        /* People write their remarks after a frame. */
        return printed_frame_set_source(frame, text) ||
               printed_frame_set_source(frame, slice_take_word(&text));
    }
    if (slice_take_prefix(&text, "from ")) {
        frame->module = slice_take_word(&text);
        return true;
    }
    frame->is_open = slice_equals(text, "at") || slice_equals(text, "from");
    return frame->is_open || text.size == 0;
}

/* Returns the number of the address's digits, or 0. */
static size_t take_address_and_in(struct slice *text, struct integer *address)
{
    struct slice rest = *text;
    size_t digits = take_address(&rest, address);
    if (digits == 0 || !slice_equals(slice_take_word(&rest), "in")) {
        *address = (struct integer){0};
        return 0;
    }
    *text = rest;
    return digits;
}

/* Sentences have blanks too, but not with any of these. */
static bool may_be_function(struct slice name)
{
    return name.size > 0 && (!slice_contains(name, " ") || slice_contains(name, "::") ||
                             slice_contains(name, "<") || slice_contains(name, "operator"));
}

bool printed_frame_parse_gdb(struct slice text, struct printed_frame *frame)
{
    frame->dialect = DIALECT_GDB;
    size_t digits = take_address_and_in(&text, &frame->address);
    bool is_placed = frame->number.known || digits > 0;

    /* A web page takes the words for a tag, and leaves only the number. */
    if (slice_starts_with(text, "<signal handler called>") || (text.size == 0 && digits == 0)) {
        frame->is_signal = true;
        frame->is_doubtful = text.size == 0;
        return frame->number.known;
    }

    if (!take_function(&text, &frame->function)) {
        frame->function = text;
        frame->is_open = true;
        frame->is_doubtful = digits == 0 || !frame->number.known;
        return digits > 0 ? digits == 8 || digits == 16 : is_placed && may_be_function(text);
    }
    if (digits == 0 && !may_be_function(frame->function))
        return false;
    if (slice_equals(frame->function, "??"))
        frame->function = slice_of("");

    if (!take_arguments(&text, &frame->arguments)) {
        frame->arguments = slice_trim(text);
        frame->is_open = true;
    } else if (!parse_place(text, frame) && digits == 0) {
        return false;
    }
    bool has_place = frame->file.size > 0 || frame->module.size > 0;
    frame->is_doubtful =
        frame->number.known ? digits == 0 && !has_place : digits == 0 || !has_place;
    return true;
}
