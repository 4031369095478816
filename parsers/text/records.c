/*
 * A logger's record, in JSON, logfmt or CSV, becomes its message behind a prefix that names its
 * source. Only strings are read, so a line that was cut or left invalid still gives its text.
 */
#include <ctype.h>

#include "base/utf8.h"
#include "parsers/json_escape.h"
#include "parsers/text/unwrap.h"

enum {
    MAX_SOURCE_SIZE = 100,
    MAX_PREFIX_SIZE = 400,
    MIN_TIME_SIZE = 8,
};

static const char *const message_keys[] = {
    "log", "message", "msg", "text", "textPayload", "line", "output", "body", "content", NULL,
};

static const char *const source_keys[] = {
    "stream",    "host",           "hostname", "pod", "pod_name",
    "container", "container_name", "rank",     "pid", NULL,
};

static const char *const logfmt_keys[] = {"level", "lvl", "time", "ts", "t", NULL};

struct record {
    struct buffer prefix;
    struct slice message;    /* still escaped, as is the next */
    bool is_named;           /* its key is usual for a message */
    struct slice attachment; /* the longest other string of many lines, such as a stack trace */
};

static void record_release(struct record *record)
{
    buffer_release(&record->prefix);
}

static bool is_among(struct slice key, const char *const *keys)
{
    for (; *keys; keys++) {
        if (slice_same_letters(key, slice_of(*keys)))
            return true;
    }
    return false;
}

/* The next string, still escaped. */
static bool take_string(struct slice *text, struct slice *string)
{
    if (!slice_split(*text, "\"", NULL, text))
        return false;
    size_t size = 0;
    while (size < text->size && text->data[size] != '"')
        size += text->data[size] == '\\' ? 2 : 1;
    *string = slice_first(*text, size);
    *text = slice_trim(slice_from(*text, size + 1));
    return true;
}

/* True for a string. Of any other value, it gives the leading digits. */
static bool take_value(struct slice *text, struct slice *value)
{
    *text = slice_trim(*text);
    if (slice_starts_with(*text, "\""))
        return take_string(text, value);
    *value = slice_first(*text, 0);
    while (value->size < text->size && is_digit(text->data[value->size]))
        value->size++;
    return false;
}

static void add_message(struct buffer *out, struct slice prefix, struct slice message)
{
    buffer_add_slice(out, prefix);
    while (message.size > 0) {
        buffer_add_slice(out, slice_take_until(&message, "\\"));
        if (message.size == 0)
            break;
        uint32_t character = json_escape_take(&message);
        if (character == '\n' && message.size == 0)
            break;
        utf8_add(out, character);
        if (character == '\n')
            buffer_add_slice(out, prefix);
    }
}

static void add_source(struct buffer *prefix, struct slice value)
{
    if (value.size <= MAX_SOURCE_SIZE && prefix->size <= MAX_PREFIX_SIZE)
        buffer_add_format(prefix, "[%.*s] ", SLICE_ARGS(value));
}

static bool has_many_lines(struct slice string)
{
    return slice_split(string, "\\n", NULL, &string) && slice_contains(string, "\\n");
}

/* With no key that is usual for a message, it is the longest string. */
static void add_field(struct record *record, struct slice key, struct slice value, bool is_string)
{
    if (is_among(key, source_keys)) {
        add_source(&record->prefix, value);
        return;
    }
    if (!is_string)
        return;

    bool is_named = is_among(key, message_keys);
    struct slice other = value;
    if (is_named > record->is_named ||
        (is_named == record->is_named && value.size > record->message.size)) {
        other = record->message;
        record->message = value;
        record->is_named = is_named;
    }
    if (other.size > record->attachment.size && has_many_lines(other))
        record->attachment = other;
}

static void add_record(struct buffer *out, const struct record *record)
{
    add_message(out, buffer_slice(&record->prefix), record->message);
    if (record->attachment.size > 0) {
        buffer_add_char(out, '\n');
        add_message(out, buffer_slice(&record->prefix), record->attachment);
    }
}

static bool split_at_object(struct slice line, struct slice *before, struct slice *object)
{
    struct slice key;
    if (!slice_split(line, "{", before, object) || before->size > MAX_PREFIX_SIZE ||
        slice_contains(*before, "=") || slice_contains(*before, "\""))
        return false;
    slice_drop_suffix(before, "[");
    struct slice rest = slice_trim(*object);
    return slice_starts_with(rest, "\"") && take_string(&rest, &key) &&
           slice_starts_with(rest, ":") && !slice_equals(key, "threadDump");
}

/* As between the objects of an array. */
static bool starts_next_object(struct slice rest)
{
    struct slice gap = slice_take_until(&rest, "\"");
    return slice_split(gap, "}", NULL, &gap) && slice_contains(gap, "{");
}

static void take_object(struct slice *rest, struct record *record)
{
    for (struct slice key, value; take_string(rest, &key);) {
        if (!slice_take_prefix(rest, ":"))
            continue;
        bool is_string = take_value(rest, &value);
        add_field(record, key, value, is_string);
        if (record->is_named && starts_next_object(*rest))
            return;
    }
    *rest = slice_of("");
}

bool unwrap_json(struct slice line, struct buffer *out)
{
    struct slice before, rest;
    if (!split_at_object(line, &before, &rest))
        return false;

    size_t count = 0;
    while (rest.size > 0) {
        CLEANUP(record_release) struct record record = {0};
        buffer_add_slice(&record.prefix, before);
        take_object(&rest, &record);

        /* Behind other text it may be a mere value, such as a setting that holds a password. */
        if (!record.message.data || (!record.is_named && slice_trim(before).size > 0))
            continue;
        if (count++ > 0)
            buffer_add_char(out, '\n');
        add_record(out, &record);
    }
    return count > 0;
}

bool unwrap_json_member(struct slice line, struct buffer *out)
{
    struct slice before, key, value;
    if (!slice_split(line, "\"", &before, NULL) || before.size > MAX_PREFIX_SIZE)
        return false;
    struct slice rest = slice_from(line, before.size);
    bool is_indented = before.size == 0 || is_blank(before.data[before.size - 1]);
    if (!is_indented || slice_contains(before, "{") || !take_string(&rest, &key) ||
        !slice_take_prefix(&rest, ":") || !take_value(&rest, &value))
        return false;

    slice_take_prefix(&rest, ",");
    if (rest.size > 0 || !(is_among(key, message_keys) || has_many_lines(value)))
        return false;
    add_message(out, before, value);
    return true;
}

static bool take_pair(struct slice *text, struct slice *key, struct slice *value)
{
    struct slice rest = slice_trim(*text);
    *key = slice_first(rest, 0);
    while (key->size < rest.size && (isalnum((uint8_t)rest.data[key->size]) ||
                                     rest.data[key->size] == '_' || rest.data[key->size] == '.'))
        key->size++;
    rest = slice_from(rest, key->size);
    if (key->size == 0 || !slice_take_prefix(&rest, "="))
        return false;

    if (slice_starts_with(rest, "\""))
        take_string(&rest, value);
    else
        *value = slice_take_until(&rest, " ");
    *text = rest;
    return true;
}

bool unwrap_logfmt(struct slice line, struct buffer *out)
{
    struct slice before;
    if (!slice_split(line, "=", &before, NULL) || before.size > MAX_PREFIX_SIZE)
        return false;
    while (before.size > 0 && !is_blank(before.data[before.size - 1]))
        before.size--;

    CLEANUP(record_release) struct record record = {0};
    buffer_add_slice(&record.prefix, before);
    bool is_logged = false;
    struct slice rest = slice_from(line, before.size);
    for (struct slice key, value; take_pair(&rest, &key, &value);) {
        is_logged |= is_among(key, logfmt_keys);
        add_field(&record, key, value, true);
    }
    if (!is_logged || !record.is_named || slice_trim(rest).size > 0)
        return false;
    add_record(out, &record);
    return true;
}

/* Of a quoted field, after its first quote. False unless it ends where a field can. */
static bool take_csv_field(struct slice *text, struct buffer *out)
{
    for (struct slice part; slice_split(*text, "\"", &part, text);) {
        buffer_add_slice(out, part);
        if (!slice_take_prefix(text, "\""))
            return text->size == 0 || text->data[0] == ',';
        buffer_add_char(out, '"');
    }
    return false;
}

static bool is_csv_time(struct slice field)
{
    for (size_t i = 0; i < field.size; i++) {
        if (!is_digit(field.data[i]) && !strchr("\"TZ:.+-/ ", field.data[i]))
            return false;
    }
    return field.size >= MIN_TIME_SIZE;
}

/* Only the quotes come off: the fields before the message are a prefix like any other. */
bool unwrap_csv(struct slice line, struct buffer *out)
{
    struct slice time;
    line = slice_trim_end(line);
    if (!slice_split(line, ",", &time, NULL) || !is_csv_time(time) || !slice_contains(line, ",\""))
        return false;

    while (line.size > 0) {
        struct slice field = line;
        if (slice_take_prefix(&line, "\"")) {
            if (!take_csv_field(&line, out))
                return false;
        } else {
            slice_split(line, ",", &field, NULL);
            if (slice_contains(field, "\""))
                return false;
            buffer_add_slice(out, field);
            line = slice_from(line, field.size);
        }
        if (slice_take_prefix(&line, ","))
            buffer_add_char(out, ',');
    }
    return true;
}
