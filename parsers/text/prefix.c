#include "parsers/text/prefix.h"

#include <ctype.h>

#include "base/hash.h"

enum {
    KIND_NONE = 0,
    KIND_WORD = 'w',
    KIND_NUMBER = 'n',
    KIND_TIME = 't',

    MIN_DATE_SIZE = 8,
    MAX_RANK = 4095,
    MIN_LINES_OF_RANK = 3,
};

struct field {
    char kind;
    struct slice text;
};

/* How one field's value has gone from line to line. */
struct history {
    struct map values;
    uint64_t last;
    size_t line_count;
    size_t change_count;
    bool has_large_value;
    bool has_bare_word;
};

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80;
}

static size_t count_of(struct slice text, char wanted)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == wanted;
    return count;
}

/* Digits, with the marks that join them in a date, a time or a fraction, and a unit. */
static size_t size_of_figure(struct slice text)
{
    size_t size = 0;
    while (size < text.size && is_digit(text.data[size])) {
        size++;
        bool is_joint = size + 1 < text.size && text.data[size] &&
                        strchr(":.,/-+T_", text.data[size]) && is_digit(text.data[size + 1]);
        size += is_joint;
    }
    struct slice rest = slice_from(text, size);
    if (size > 0 && !slice_take_prefix(&rest, "Z") && !slice_take_prefix(&rest, "ms"))
        slice_take_prefix(&rest, "s");
    return rest.size > 0 && is_word_character(rest.data[0]) ? 0 : text.size - rest.size;
}

static bool is_time(struct slice figure)
{
    size_t dots = count_of(figure, '.');
    if (dots >= 3)
        return false; /* a host's address */
    return dots == 1 || figure.size >= MIN_DATE_SIZE || count_of(figure, ':') >= 2 ||
           !is_digit(figure.data[figure.size - 1]);
}

/* It is one field, since its parts are words in one line and numbers in the next. */
static size_t size_of_uuid(struct slice text)
{
    static const char form[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    size_t size = 0;
    while (size < text.size && form[size] &&
           (form[size] == '-' ? text.data[size] == '-' : isxdigit((uint8_t)text.data[size])))
        size++;
    return form[size] ? 0 : size;
}

static struct field take_field(struct slice *line)
{
    while (line->size > 0 && is_blank(line->data[0]))
        *line = slice_from(*line, 1);
    if (line->size == 0)
        return (struct field){KIND_NONE};

    size_t uuid_size = size_of_uuid(*line);
    struct field field = {KIND_NUMBER, slice_first(*line, size_of_figure(*line))};
    if (uuid_size > 0) {
        field = (struct field){KIND_WORD, slice_first(*line, uuid_size)};
    } else if (field.text.size > 0) {
        field.kind = is_time(field.text) ? KIND_TIME : KIND_NUMBER;
    } else if (is_word_character(line->data[0])) {
        field.kind = KIND_WORD;
        while (field.text.size < line->size && is_word_character(line->data[field.text.size]))
            field.text.size++;
    } else {
        field = (struct field){line->data[0], slice_first(*line, 1)};
    }
    *line = slice_from(*line, field.text.size);
    return field;
}

static bool is_among(struct slice word, const char *words)
{
    for (struct slice rest = slice_of(words); rest.size > 0;) {
        if (slice_same_letters(slice_take_word(&rest), word))
            return true;
    }
    return false;
}

static bool is_month(struct slice word)
{
    return is_among(word, "jan feb mar apr may jun jul aug sep oct nov dec");
}

/* One source writes at several levels, and on several days. */
static bool is_level_or_day(struct slice word)
{
    return is_month(word) ||
           is_among(word, "mon tue wed thu fri sat sun am pm trace debug fine info notice warn "
                          "warning error severe critical fatal");
}

bool prefix_shape_of(struct slice prefix, struct prefix_shape *shape)
{
    shape->count = 0;
    struct field before = {KIND_NONE};
    for (struct field field; (field = take_field(&prefix)).kind; before = field) {
        if (shape->count == MAX_PREFIX_FIELDS)
            return false;
        bool is_level = field.kind == KIND_WORD && is_level_or_day(field.text);
        bool names_source = (field.kind == KIND_WORD && !is_level) ||
                            (field.kind == KIND_NUMBER && !is_month(before.text));
        shape->fields[shape->count++] = (struct shape_field){field.kind, names_source, is_level};
    }
    return true;
}

bool prefix_shapes_equal(const struct prefix_shape *a, const struct prefix_shape *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count; i++) {
        if (a->fields[i].kind != b->fields[i].kind ||
            a->fields[i].is_level != b->fields[i].is_level)
            return false;
    }
    return a->count == b->count;
}

static bool take_fields(const struct prefix_shape *shape, struct slice *line, struct field *fields)
{
    for (size_t i = 0; i < shape->count; i++) {
        fields[i] = take_field(line);
        if (fields[i].kind != shape->fields[i].kind)
            return false;
    }
    return true;
}

bool prefix_take(const struct prefix_shape *shape, struct slice *line, uint64_t *source)
{
    struct field fields[MAX_PREFIX_FIELDS];
    struct slice rest = *line;
    if (!take_fields(shape, &rest, fields))
        return false;

    *source = 0;
    for (size_t i = 0; i < shape->count; i++) {
        if (shape->fields[i].names_source)
            *source = hash_slice(*source, fields[i].text);
        else if (shape->fields[i].is_level && !is_level_or_day(fields[i].text))
            return false;
        else
            *source = hash_number(*source, (uint64_t)fields[i].kind);
    }
    *line = rest;
    return true;
}

static void add_to_history(struct history *history, struct arena *arena, struct field field)
{
    uint64_t value = hash_slice(0, field.text);
    history->change_count += history->line_count++ > 0 && value != history->last;
    history->last = value;
    map_put(&history->values, arena, value, history);

    int64_t number;
    struct slice digits = field.text;
    while (digits.size > 0 && !is_digit(digits.data[0]))
        digits = slice_from(digits, 1);
    history->has_bare_word |= digits.size == 0;
    history->has_large_value |=
        field.kind == KIND_NUMBER && (!slice_take_decimal(&digits, &number) || number > MAX_RANK);
}

/* Sources take turns, or write a good many lines each. A counter does neither. */
static bool is_counter(const struct history *history)
{
    bool has_come_back = history->change_count >= history->values.count;
    if (history->has_bare_word || history->change_count == 0)
        return false;
    if (has_come_back)
        return 4 * history->values.count > 3 * history->line_count;
    return history->has_large_value ||
           MIN_LINES_OF_RANK * history->values.count > history->line_count;
}

void prefix_learn(struct prefix_shape *shape, const struct slice *lines, size_t count)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct history *histories = arena_allocate(&arena, MAX_PREFIX_FIELDS, sizeof(*histories));
    for (size_t line = 0; line < count; line++) {
        struct field fields[MAX_PREFIX_FIELDS];
        struct slice rest = lines[line];
        if (!take_fields(shape, &rest, fields))
            continue;
        for (size_t i = 0; i < shape->count; i++) {
            if (shape->fields[i].names_source)
                add_to_history(&histories[i], &arena, fields[i]);
        }
    }
    for (size_t i = 0; i < shape->count; i++)
        shape->fields[i].names_source &= !is_counter(&histories[i]);
}
