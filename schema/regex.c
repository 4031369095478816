#include "schema/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>

#include "base/memory.h"

enum {
    HEAP_LIMIT_KIB = 64 * 1024,
    MATCH_LIMIT = 10 * 1000 * 1000,
    MESSAGE_SIZE = 256,
};

struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    bool was_searched;
};

static struct error *pcre2_error(int code)
{
    PCRE2_UCHAR message[MESSAGE_SIZE];
    pcre2_get_error_message(code, message, sizeof(message));
    return error_new("%s", (const char *)message);
}

struct error *regex_compile(struct slice pattern, struct regex **regex)
{
    int status;
    PCRE2_SIZE offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern.data, pattern.size,
                                     PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &status, &offset, NULL);
    if (!code) {
        return error_within(pcre2_error(status), "bad regular expression '%.*s' at offset %zu",
                            SLICE_ARGS(pattern), offset);
    }

    struct regex *compiled = memory_zeroed(1, sizeof(*compiled));
    compiled->code = code;
    compiled->match = pcre2_match_data_create_from_pattern(code, NULL);
    compiled->limits = pcre2_match_context_create(NULL);
    if (!compiled->match || !compiled->limits)
        memory_exhausted();
    pcre2_set_heap_limit(compiled->limits, HEAP_LIMIT_KIB);
    pcre2_set_match_limit(compiled->limits, MATCH_LIMIT);
    *regex = compiled;
    return NULL;
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_match_context_free(regex->limits);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    free(regex);
}

static int match(struct regex *regex, struct slice text, size_t start, uint32_t options)
{
    return pcre2_match(regex->code, (PCRE2_SPTR)text.data, text.size, start, options, regex->match,
                       regex->limits);
}

struct error *regex_search(struct regex *regex, struct slice text, size_t start, bool *found)
{
    /* Many patterns are compiled only as a check. With no JIT, the interpreter runs. */
    if (!regex->was_searched)
        pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    regex->was_searched = true;

    int status = match(regex, text, start, 0);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT)
        status = match(regex, text, start, PCRE2_NO_JIT);
    if (status < 0 && status != PCRE2_ERROR_NOMATCH)
        return error_within(pcre2_error(status), "regular expression");
    *found = status >= 0;
    return NULL;
}

void regex_last_match(const struct regex *regex, size_t *start, size_t *end)
{
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(regex->match);
    *start = offsets[0];
    *end = offsets[1];
}

struct error *regex_last_group(const struct regex *regex, const char *group, struct slice text,
                               struct slice *part)
{
    int64_t count = pcre2_get_ovector_count(regex->match);
    int64_t number = count > 1;
    struct slice digits = slice_of_optional(group);
    if (group && (!slice_take_decimal(&digits, &number) || digits.size > 0))
        number = pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)group);
    if (number < 0 || number >= count)
        return error_new("the regular expression has no group '%s'", group);

    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(regex->match) + 2 * number;
    bool is_set = offsets[0] != PCRE2_UNSET && offsets[0] <= offsets[1];
    *part = is_set ? (struct slice){text.data + offsets[0], offsets[1] - offsets[0]}
                   : (struct slice){0};
    return NULL;
}
