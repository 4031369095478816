#include "analyzers/rule.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/speller.h"
#include "base/utf8.h"
#include "schema/regex.h"

struct reader {
    struct arena *arena;
    struct rule *rule;
    struct slice rest;
    int line;
    const char *place; /* what an error would be about */
    unsigned keys_seen;
    bool has_severity;
    bool in_first_block; /* between the first key and the first line that is not one */
};

static bool is_word(struct slice text, const char *punctuation)
{
    for (size_t i = 0; i < text.size; i++) {
        if (!isalnum((unsigned char)text.data[i]) && !strchr(punctuation, text.data[i]))
            return false;
    }
    return text.size > 0;
}

struct error *rule_check_id(struct slice id)
{
    struct slice family = id;
    struct slice variant;
    bool has_variant = slice_split(id, ".", &family, &variant);
    if (!is_word(family, "-_") || (has_variant && !is_word(variant, "-_"))) {
        return error_new("expected an id such as 'family' or 'family.variant', made of letters, "
                         "digits, '-' and '_', found '%.*s'",
                         SLICE_ARGS(id));
    }
    return NULL;
}

static struct error *read_id(struct reader *reader, struct slice value)
{
    TRY(rule_check_id(value));
    reader->rule->id = arena_copy(reader->arena, value);
    reader->rule->id_place = value.data;
    return NULL;
}

static struct error *read_title(struct reader *reader, struct slice value)
{
    reader->rule->title = arena_copy(reader->arena, value);
    return NULL;
}

static struct error *read_severity(struct reader *reader, struct slice value)
{
    reader->has_severity = true;
    return severity_parse(value, &reader->rule->severity);
}

static struct error *read_advice(struct reader *reader, struct slice value)
{
    reader->rule->advice = arena_copy(reader->arena, value);
    return NULL;
}

static struct error *read_false_positives(struct reader *reader, struct slice value)
{
    reader->rule->false_positives = arena_copy(reader->arena, value);
    return NULL;
}

static struct error *read_names(struct reader *reader, struct slice list, const char *punctuation,
                                reference_list *names)
{
    while (list.size > 0) {
        struct slice name = slice_trim(slice_take_until(&list, ","));
        reader->place = name.data;
        if (!is_word(name, punctuation))
            return error_new("expected names separated by commas, found '%.*s'", SLICE_ARGS(name));
        struct rule_reference reference = {arena_copy(reader->arena, name), name.data};
        VECTOR_ADD(reader->arena, *names, reference);
    }
    return NULL;
}

static struct error *read_applies_to(struct reader *reader, struct slice list)
{
    return read_names(reader, list, "_", &reader->rule->applies_to);
}

static struct error *read_looks_for(struct reader *reader, struct slice list)
{
    return read_names(reader, list, "_-", &reader->rule->looks_for);
}

static struct error *read_needs(struct reader *reader, struct slice list)
{
    return read_names(reader, list, "_", &reader->rule->needs);
}

static struct error *read_after(struct reader *reader, struct slice list)
{
    reader->rule->is_late |= slice_equals(list, "*");
    return slice_equals(list, "*") ? NULL : read_names(reader, list, "-_.", &reader->rule->after);
}

static struct error *read_parameter(struct reader *reader, struct slice text)
{
    struct slice name, value;
    if (!slice_split(text, "=", &name, &value) || !is_word(slice_trim(name), "_"))
        return error_new("expected 'param: name = value', found '%.*s'", SLICE_ARGS(text));
    name = slice_trim(name);
    if (rule_find_parameter(reader->rule, name))
        return error_new("the parameter '%.*s' is declared twice", SLICE_ARGS(name));

    struct rule_parameter parameter = {arena_copy(reader->arena, name),
                                       arena_copy(reader->arena, slice_trim(value))};
    parameter.default_value = parameter.value;
    VECTOR_ADD(reader->arena, reader->rule->parameters, parameter);
    return NULL;
}

static struct error *read_test(struct reader *reader, struct slice name)
{
    struct rule_test test = {arena_copy(reader->arena, name), name.data, reader->line};
    VECTOR_ADD(reader->arena, reader->rule->tests, test);
    return NULL;
}

static struct error *read_fixture(struct reader *reader, struct slice path)
{
    struct rule_reference fixture = {arena_copy(reader->arena, path), path.data};
    VECTOR_ADD(reader->arena, VECTOR_LAST(reader->rule->tests)->fixtures, fixture);
    return NULL;
}

static struct error *read_expect(struct reader *reader, struct slice pattern)
{
    struct regex *regex;
    TRY(regex_compile(pattern, &regex));
    regex_free(regex);

    struct rule_test *test = VECTOR_LAST(reader->rule->tests);
    struct expectation expectation = {.message = arena_copy(reader->arena, pattern)};
    VECTOR_ADD(reader->arena, test->expectations, expectation);
    return NULL;
}

static struct error *read_expect_none(struct reader *reader, UNUSED struct slice value)
{
    VECTOR_LAST(reader->rule->tests)->expects_none = true;
    return NULL;
}

static struct expectation *last_expectation(struct reader *reader)
{
    struct rule_test *test = VECTOR_LAST(reader->rule->tests);
    if (test->expectations.count == 0)
        VECTOR_ADD(reader->arena, test->expectations, (struct expectation){0});
    return VECTOR_LAST(test->expectations);
}

static struct error *read_expect_severity(struct reader *reader, struct slice value)
{
    enum severity severity;
    TRY(severity_parse(value, &severity));
    last_expectation(reader)->severity = severity_name(severity);
    return NULL;
}

static struct error *read_expect_confidence(struct reader *reader, struct slice value)
{
    enum confidence confidence;
    TRY(confidence_parse(value, &confidence));
    last_expectation(reader)->confidence = confidence_name(confidence);
    return NULL;
}

enum key_flags {
    KEY_HEADER = 1 << 0,   /* comes before the query */
    KEY_IN_TEST = 1 << 1,  /* comes after a "test:" line */
    KEY_ONCE = 1 << 2,     /* may not be repeated */
    KEY_NO_VALUE = 1 << 3, /* needs no colon */
    KEY_WRAPS = 1 << 4,    /* goes on over indented lines */
};

static const struct key {
    const char *name;
    struct error *(*read)(struct reader *reader, struct slice value);
    unsigned flags;
} keys[] = {
    {"rule", read_id, KEY_HEADER | KEY_ONCE},
    {"title", read_title, KEY_HEADER | KEY_ONCE | KEY_WRAPS},
    {"severity", read_severity, KEY_HEADER | KEY_ONCE},
    {"applies-to", read_applies_to, KEY_HEADER},
    {"needs", read_needs, KEY_HEADER},
    {"looks-for", read_looks_for, KEY_HEADER},
    {"after", read_after, KEY_HEADER},
    {"param", read_parameter, KEY_HEADER},
    {"advice", read_advice, KEY_HEADER | KEY_ONCE | KEY_WRAPS},
    {"false-positives", read_false_positives, KEY_HEADER | KEY_ONCE | KEY_WRAPS},
    {"test", read_test, 0},
    {"fixture", read_fixture, KEY_IN_TEST},
    {"expect", read_expect, KEY_IN_TEST},
    {"expect-none", read_expect_none, KEY_IN_TEST | KEY_NO_VALUE},
    {"expect-severity", read_expect_severity, KEY_IN_TEST},
    {"expect-confidence", read_expect_confidence, KEY_IN_TEST},
};

static const struct key *find_key(struct slice name, bool has_colon)
{
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (slice_equals(name, keys[i].name) && (has_colon || keys[i].flags & KEY_NO_VALUE))
            return &keys[i];
    }
    return NULL;
}

static void add_wrapped_lines(struct reader *reader, struct buffer *value)
{
    for (;;) {
        struct slice rest = reader->rest;
        struct slice line = slice_trim(slice_take_until(&rest, "\n"));
        if (!slice_take_prefix(&line, "--  ") && !slice_take_prefix(&line, "--\t"))
            return;

        struct slice name;
        if (slice_split(line, ":", &name, NULL) && find_key(slice_trim(name), true))
            return;
        if (memchr(line.data, '\0', line.size)) /* left for read_line() to refuse */
            return;
        if (value->size > 0)
            buffer_add_char(value, ' ');
        buffer_add_slice(value, slice_trim(line));
        reader->rest = rest;
        reader->line++;
    }
}

static struct error *read_key(struct reader *reader, const struct key *key, struct slice text)
{
    unsigned bit = 1U << (key - keys);
    if ((key->flags & KEY_ONCE) && (reader->keys_seen & bit))
        return error_new("'%s' is given twice; a file holds one rule", key->name);
    if ((key->flags & KEY_IN_TEST) && reader->rule->tests.count == 0)
        return error_new("'%s' must follow a '-- test: NAME' line", key->name);
    reader->in_first_block |= reader->keys_seen == 0;
    reader->keys_seen |= bit;

    CLEANUP(buffer_release) struct buffer value = {0};
    text = slice_trim(text);
    reader->place = text.size > 0 ? text.data : reader->place;
    if (key->flags & KEY_WRAPS) {
        buffer_add_slice(&value, text);
        add_wrapped_lines(reader, &value);
        text = buffer_slice(&value);
    }
    if (text.size == 0 && !(key->flags & KEY_NO_VALUE))
        return error_new("'%s' has no value", key->name);
    return key->read(reader, text);
}

static struct speller spell_key(struct slice name)
{
    struct speller speller = speller_for(name);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        speller_offer(&speller, slice_of(keys[i].name));
    return speller;
}

static struct error *refuse_key(const struct speller *speller)
{
    struct error *error = error_new("unknown key '%.*s'", SLICE_ARGS(speller->word));
    if (speller->best[0])
        return speller_suggest(speller, error);

    CLEANUP(buffer_release) struct buffer names = {0};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        buffer_add_format(&names, "%s%s", i > 0 ? ", " : "", keys[i].name);
    return error_remark(error, "expected one of %s", names.data);
}

static struct error *read_comment(struct reader *reader, struct slice comment)
{
    struct slice name = comment;
    struct slice value = slice_of("");
    bool has_colon = slice_split(comment, ":", &name, &value);
    name = slice_trim(name);
    reader->place = name.data;

    const struct key *key = find_key(name, has_colon);
    bool is_past_header = reader->rule->query != NULL;
    if (key && !(is_past_header && (key->flags & KEY_HEADER)))
        return read_key(reader, key, value);

    /* Elsewhere such a line is prose. In these places it is a slip that would go unnoticed. */
    bool looks_like_key = has_colon && is_word(name, "-_") && islower((unsigned char)name.data[0]);
    bool looks_like_expectation =
        reader->rule->tests.count > 0 && is_word(name, "-_") && slice_starts_with(name, "expect");
    if (looks_like_key || looks_like_expectation) {
        struct speller speller = spell_key(name);
        bool is_near_key = !key && speller.distance <= 2 && name.size > strlen("test");
        if (reader->in_first_block || looks_like_expectation || is_near_key)
            return refuse_key(&speller);
    }
    reader->in_first_block = false;
    return NULL;
}

static bool is_test_input(struct slice line)
{
    return slice_starts_with(line, "--|") || slice_starts_with(line, "--+ ");
}

static struct error *read_test_input(struct reader *reader, struct slice line)
{
    if (reader->rule->tests.count == 0)
        return error_new("a '%.3s' line must follow a '-- test: NAME' line", line.data);

    struct rule_test *test = VECTOR_LAST(reader->rule->tests);
    bool is_rows = slice_starts_with(line, "--+");
    if (test->input_lines.count > 0 && test->gives_rows != is_rows)
        return error_new("a test has either '--|' lines or '--+' lines, not both");
    test->gives_rows = is_rows;

    line = slice_from(line, strlen("--|"));
    slice_take_prefix(&line, " ");
    VECTOR_ADD(reader->arena, test->input_lines, line);
    return NULL;
}

/* What a copy from a web page or a terminal brings along, and would hide a key. */
static struct error *check_characters(struct reader *reader, struct slice line)
{
    bool may_be_anything = is_test_input(line);
    for (size_t i = 0; i < line.size; i++) {
        char c = line.data[i];
        if (c == '\0' || (iscntrl((unsigned char)c) && c != '\t' && !may_be_anything)) {
            reader->place = line.data + i;
            return error_new("expected UTF-8 text with LF or CRLF line ends, found the byte 0x%02x",
                             c);
        }
    }

    struct slice key;
    if (!may_be_anything && slice_split(line, ":", &key, NULL) &&
        slice_contains(key, UTF8_NO_BREAK_SPACE))
        return error_new("found a no-break space: replace it with a plain one");
    return NULL;
}

static struct error *read_line(struct reader *reader, struct slice line)
{
    struct rule *rule = reader->rule;
    line = slice_trim(line);
    reader->place = line.data;
    TRY(check_characters(reader, line));
    if (is_test_input(line))
        return read_test_input(reader, line);
    if (slice_take_prefix(&line, "--"))
        return read_comment(reader, line);

    reader->in_first_block = false;
    if (line.size > 0 && reader->keys_seen && !rule->query)
        rule->query = line.data;
    return NULL;
}

static struct error *check_test(const struct rule_test *test)
{
    if (test->input_lines.count == 0 && test->fixtures.count == 0)
        return error_new("the test has no input: add '--| ' lines or '-- fixture: FILE'");
    if (!test->expects_none && test->expectations.count == 0)
        return error_new("the test expects nothing: add '-- expect: REGEX' or '-- expect-none'");
    if (test->expects_none && test->expectations.count > 0)
        return error_new("the test expects both a finding and none");
    return NULL;
}

static struct error *check_complete(struct reader *reader)
{
    const struct rule *rule = reader->rule;
    const char *last_place = reader->place;
    reader->place = rule->text;
    if (!rule->id)
        return error_new("the header has no '-- rule: ID' line");
    if (!rule->title)
        return error_new("the header has no '-- title: TEXT' line");
    if (!reader->has_severity)
        return error_new("the header has no '-- severity: error|warning|note' line");

    reader->place = last_place;
    if (!rule->query)
        return error_new("expected a query after the header, found none");
    VECTOR_FOR_EACH (test, rule->tests) {
        reader->place = test->place;
        TRY(check_test(test));
    }
    return NULL;
}

static struct error *read_lines(struct reader *reader, bool stops_at_query)
{
    while (reader->rest.size > 0 && !(stops_at_query && reader->rule->query)) {
        reader->line++;
        TRY(read_line(reader, slice_take_until(&reader->rest, "\n")));
    }
    return check_complete(reader);
}

static struct error *parse(struct arena *arena, const char *path, struct slice text,
                           bool stops_at_query, struct rule *rule)
{
    *rule = (struct rule){path, text.data, .budget = RULE_DEFAULT_BUDGET};
    struct reader reader = {.arena = arena, .rule = rule, .rest = text};
    struct error *error = read_lines(&reader, stops_at_query);
    return error ? rule_error_at(rule, reader.place, error) : NULL;
}

struct error *rule_parse(struct arena *arena, const char *path, struct slice text,
                         struct rule **rule)
{
    slice_take_prefix(&text, UTF8_BYTE_ORDER_MARK);
    text.data = arena_copy(arena, text);
    struct rule *parsed = ARENA_NEW(arena, struct rule);
    TRY(parse(arena, arena_copy(arena, slice_of(path)), text, false, parsed));
    *rule = parsed;
    return NULL;
}

struct error *rule_parse_built_in(struct arena *arena, const struct embedded_file *file,
                                  struct rule **rule)
{
    struct rule *parsed = ARENA_NEW(arena, struct rule);
    TRY(parse(arena, file->path, slice_of(file->text), true, parsed));
    parsed->is_built_in = true;
    *rule = parsed;
    return NULL;
}

struct error *rule_read_tests(struct arena *arena, struct rule *rule)
{
    struct rule whole;
    TRY(parse(arena, rule->path, slice_of(rule->text), false, &whole));
    rule->tests = whole.tests;
    return NULL;
}

bool rule_matches(const struct rule *rule, struct slice name)
{
    if (strnlen(rule->id, name.size) < name.size || memcmp(rule->id, name.data, name.size) != 0)
        return false;
    char next = rule->id[name.size];
    return next == '\0' || (next == '.' && !memchr(name.data, '.', name.size));
}

struct rule_parameter *rule_find_parameter(const struct rule *rule, struct slice name)
{
    VECTOR_FOR_EACH (parameter, rule->parameters) {
        if (slice_equals(name, parameter->name))
            return parameter;
    }
    return NULL;
}

struct error *rule_error_at(const struct rule *rule, const char *place, struct error *error)
{
    return error_at(error, (struct written_text){rule->path, rule->text, 1},
                    place ? place : rule->query);
}
