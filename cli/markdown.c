#include "cli/markdown.h"

#include <ctype.h>

#include "base/utf8.h"
#include "cli/escape.h"

enum {
    MAX_PROSE_SIZE = 2000,
    SHORTEST_COMMIT_HASH = 7,
    SHORTEST_FENCE = 3,
};

static size_t longest_backtick_run(struct slice text)
{
    size_t longest = 0;
    for (size_t i = 0, run = 0; i < text.size; i++) {
        run = text.data[i] == '`' ? run + 1 : 0;
        longest = run > longest ? run : longest;
    }
    return longest;
}

void markdown_add_code(struct buffer *out, struct slice text)
{
    CLEANUP(buffer_release) struct buffer visible = {0};
    escape_for_terminal(&visible, text);
    size_t ticks = longest_backtick_run(buffer_slice(&visible)) + 1;
    const char *padding = ticks > 1 || visible.size == 0 ? " " : "";
    buffer_add_repeated(out, '`', ticks);
    buffer_add_format(out, "%s%s%s", padding, buffer_text(&visible), padding);
    buffer_add_repeated(out, '`', ticks);
}

static bool is_made_of(struct slice word, int (*is_usual)(int c), const char *inner_marks)
{
    for (size_t i = 0; i < word.size; i++) {
        bool is_inner = i > 0 && i + 1 < word.size && is_usual((unsigned char)word.data[i - 1]);
        if (!is_usual((unsigned char)word.data[i]) &&
            !(is_inner && strchr(inner_marks, word.data[i])))
            return false;
    }
    return word.size > 0;
}

static bool has_commit_hash(struct slice word)
{
    size_t run = 0;
    for (size_t i = 0; i < word.size && run < SHORTEST_COMMIT_HASH; i++)
        run = isxdigit((unsigned char)word.data[i]) ? run + 1 : 0;
    return run == SHORTEST_COMMIT_HASH;
}

static bool is_ordinary(struct slice word)
{
    slice_take_prefix(&word, "(");
    slice_drop_suffix(&word, ")");
    if (has_commit_hash(word))
        return false;
    if (is_made_of(word, isalpha, "-'"))
        return true;
    slice_drop_suffix(&word, "%");
    return is_made_of(word, isdigit, ".,");
}

/* The text up to a blank. One in quotes or backticks is a name, and goes on to the closing mark. */
static struct slice take_term(struct slice *text)
{
    size_t size = 0;
    char mark = text->data[0];
    const char *closing =
        mark == '"' || mark == '`' ? memchr(text->data + 1, mark, text->size - 1) : NULL;
    if (closing)
        size = (size_t)(closing - text->data);
    while (size < text->size && text->data[size] != ' ')
        size++;
    struct slice term = slice_first(*text, size);
    *text = slice_from(*text, size + 1);
    return term;
}

static void flush_code(struct buffer *out, struct slice *code)
{
    struct slice inner = *code;
    if (slice_take_prefix(&inner, "`") && slice_drop_suffix(&inner, "`"))
        *code = inner;
    if (code->data)
        markdown_add_code(out, *code);
    *code = (struct slice){0};
}

void markdown_add_prose(struct buffer *out, const char *text)
{
    struct slice rest = utf8_first(slice_of(text), MAX_PROSE_SIZE);
    bool is_cut = text[rest.size] != '\0';

    /* Neighbouring terms share a span, which keeps a function's name with its parameters. */
    struct slice code = {0};
    for (const char *gap = ""; rest.size > 0; gap = " ") {
        struct slice term = take_term(&rest);
        struct slice word = term;
        if (word.size > 1 && strchr(",;:.", word.data[word.size - 1]))
            word.size--;
        struct slice stop = slice_from(term, word.size);

        if (word.size == 0 || is_ordinary(word)) {
            flush_code(out, &code);
            buffer_add_format(out, "%s%.*s", gap, SLICE_ARGS(word));
        } else if (code.data) {
            code.size = (size_t)(word.data - code.data) + word.size;
        } else {
            buffer_add(out, gap);
            code = word;
        }
        if (stop.size > 0) {
            flush_code(out, &code);
            buffer_add_slice(out, stop);
        }
    }
    flush_code(out, &code);
    buffer_add(out, is_cut ? " ..." : "");
}

bool is_plain_web_address(const char *text)
{
    struct slice rest = slice_of(text);
    if (!slice_take_prefix(&rest, "https://") && !slice_take_prefix(&rest, "http://"))
        return false;
    for (size_t i = 0; i < rest.size; i++) {
        if (!isalnum((unsigned char)rest.data[i]) && !strchr("-._~:/?#&=%+,", rest.data[i]))
            return false;
    }
    return rest.size > 0;
}

void markdown_add_link(struct buffer *out, const char *text)
{
    if (is_plain_web_address(text))
        buffer_add_format(out, "<%s>", text);
    else
        markdown_add_prose(out, text);
}

void markdown_add_block(struct buffer *out, struct slice lines)
{
    if (lines.size == 0)
        return;
    size_t ticks = longest_backtick_run(lines) + 1;
    ticks = ticks > SHORTEST_FENCE ? ticks : SHORTEST_FENCE;
    buffer_add_repeated(out, '`', ticks);
    buffer_add_format(out, "text\n%.*s", SLICE_ARGS(lines));
    buffer_add_repeated(out, '`', ticks);
    buffer_add(out, "\n\n");
}
