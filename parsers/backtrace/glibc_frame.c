/*
 * A line of backtrace_symbols(): "MODULE(SYMBOL+0xOFFSET) [0xADDRESS]". With no symbol the offset
 * is in the module. Programs put numbers of their own before it, so it is read from its end.
 */
#include "parsers/backtrace/printed_frame.h"

enum {
    MIN_ADDRESS_DIGITS = 4,
    MAX_NUMBER = 9999,
};

/* Some programs demangle the symbol, which then has parentheses of its own. */
static bool drop_parentheses(struct slice *text, struct slice *inside)
{
    size_t depth = 0;
    for (size_t end = text->size; end > 0; end--) {
        char c = text->data[end - 1];
        depth += c == ')';
        if (depth == 0)
            return false;
        if (c == '(' && --depth == 0) {
            *inside = slice_from(slice_first(*text, text->size - 1), end);
            text->size = end - 1;
            return true;
        }
    }
    return false;
}

static struct slice drop_last_word(struct slice *text)
{
    size_t start = text->size;
    while (start > 0 && !is_blank(text->data[start - 1]))
        start--;
    struct slice word = slice_from(*text, start);
    text->size = start;
    return word;
}

static bool parse_symbol(struct slice inside, struct printed_frame *frame)
{
    struct slice digits;
    uint64_t offset;
    if (inside.size == 0)
        return true;
    if (!slice_split_last(inside, "+", &frame->function, &digits) ||
        !slice_take_hex(&digits, &offset) || digits.size > 0)
        return false;
    frame->function = slice_trim(frame->function);
    if (frame->function.size == 0)
        frame->module_offset = known_integer((int64_t)offset);
    return true;
}

/* "3:", "#3", "(3)", "[3]" or "[ 3]". */
static void drop_number(struct slice *text, struct printed_frame *frame)
{
    static const char *const signs[] = {":", "]", "]:", ")", "):", ".", NULL};

    struct slice rest = slice_trim_end(*text);
    struct slice word = drop_last_word(&rest);
    bool has_opening = slice_take_prefix(&word, "[") || slice_take_prefix(&word, "(") ||
                       slice_take_prefix(&word, "#");
    int64_t number;
    if (!slice_take_decimal(&word, &number) || number > MAX_NUMBER ||
        !(word.size == 0 || is_one_of(word, signs)))
        return;

    struct slice before_bracket = slice_trim_end(rest);
    if (!has_opening && slice_drop_suffix(&before_bracket, "["))
        rest = before_bracket;
    frame->number = known_integer(number);
    *text = rest;
}

bool printed_frame_parse_glibc(struct slice text, struct printed_frame *frame, size_t *start)
{
    struct slice address, inside;
    *frame = (struct printed_frame){.dialect = DIALECT_GLIBC};
    if (!slice_drop_suffix(&text, "]") || !slice_split_last(text, "[", &text, &address) ||
        take_address(&address, &frame->address) < MIN_ADDRESS_DIGITS || address.size > 0)
        return false;

    struct slice rest = slice_trim_end(text);
    bool has_parentheses = drop_parentheses(&rest, &inside);
    if (has_parentheses && !parse_symbol(inside, frame))
        return false;

    /* Code in no module has only its address. */
    struct slice before_number = rest;
    if (!has_parentheses)
        drop_number(&before_number, frame);
    if (frame->number.known) {
        rest = before_number;
    } else {
        frame->module = drop_last_word(&rest);
        drop_number(&rest, frame);
    }

    bool has_path = slice_contains(frame->module, "/");
    frame->is_doubtful = !has_parentheses || frame->module.size == 0;
    *start = rest.size;
    return has_parentheses || has_path || slice_trim(rest).size == 0;
}
