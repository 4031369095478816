#include "parsers/log/scan.h"

#include <strings.h>

#include "base/attributes.h"
#include "base/hash.h"

enum {
    /* How many words, such as a level or a tag, may come before a stamp that is only a number. */
    MAX_WORDS_IN_PREFIX = 2,
};

struct scanner {
    struct scan *scan;
    struct slice line;
    struct slice rest;
    struct slice last_word;
    bool is_json;
};

/* Enough to tell shapes apart, and much cheaper for each word than a call of hash_slice(). */
static uint64_t mix(uint64_t hash, char c)
{
    static const uint64_t fnv_prime = 0x100000001b3;
    return (hash ^ (unsigned char)c) * fnv_prime;
}

static uint64_t mix_text(uint64_t hash, struct slice text)
{
    for (size_t i = 0; i < text.size; i++)
        hash = mix(hash, text.data[i]);
    return mix(hash, ' ');
}

static bool ends_with(struct slice text, const char *suffix)
{
    size_t size = strlen(suffix);
    return size <= text.size && strncasecmp(text.data + text.size - size, suffix, size) == 0;
}

/* The key of which the rest is the value, as in key=1 and "key": "1". Empty if there is none. */
static struct slice current_key(const struct scanner *scanner)
{
    static const struct slice none = {"", 0};

    if (scanner->last_word.size == 0)
        return none;
    const char *start = scanner->last_word.data + scanner->last_word.size;
    struct slice joint = {start, (size_t)(scanner->rest.data - start)};
    if (!slice_take_prefix(&joint, "=") && !slice_take_prefix(&joint, "\":"))
        return none;
    slice_take_prefix(&joint, " ");
    slice_take_prefix(&joint, "\"");
    return joint.size == 0 ? scanner->last_word : none;
}

static bool is_time_key(struct slice key)
{
    return slice_equals(key, "t") || slice_equals(key, "ts") || ends_with(key, "time") ||
           ends_with(key, "timestamp") || ends_with(key, "date");
}

static bool follows_bracket(const struct scanner *scanner)
{
    const char *at = scanner->rest.data;
    while (at > scanner->line.data && (at[-1] == ' ' || at[-1] == '+'))
        at--;
    return at > scanner->line.data && at[-1] == '[';
}

static bool take_numeric_stamp(struct scanner *scanner, struct slice key, struct stamp *stamp)
{
    const struct scan *scan = scanner->scan;
    if (is_time_key(key))
        return stamp_take_epoch(&scanner->rest, stamp);
    if (scan->word_count > MAX_WORDS_IN_PREFIX)
        return false;

    bool is_first = scan->word_count == 0 && scan->quantity_count == 0;
    if (!is_first && !follows_bracket(scanner))
        return false;
    return stamp_take_epoch(&scanner->rest, stamp) || stamp_take_elapsed(&scanner->rest, stamp);
}

static void add_stamp(struct scan *scan, struct stamp stamp, struct slice text, bool is_outermost)
{
    if (scan->stamp_count == MAX_STAMPS)
        return;
    size_t index = scan->stamp_count++;
    for (; is_outermost && index > 0; index--) {
        scan->stamps[index] = scan->stamps[index - 1];
        scan->stamp_texts[index] = scan->stamp_texts[index - 1];
    }
    scan->stamps[index] = stamp;
    scan->stamp_texts[index] = text;
}

/* Whether the first colon of a time of day is near enough for a date to lead up to it. */
static bool is_near_colon(struct slice text)
{
    static const size_t longest_date = sizeof("Tue, 07 Mar 2023 04:");

    text = slice_first(text, longest_date);
    return memchr(text.data, ':', text.size) != NULL;
}

static bool take_stamp(struct scanner *scanner)
{
    const char *start = scanner->rest.data;
    bool is_number = is_digit(*start);
    if (!is_number && (*start < 'A' || *start > 'Z'))
        return false;

    struct slice key = current_key(scanner);
    struct stamp stamp;
    if (!(is_near_colon(scanner->rest) && stamp_take_time(&scanner->rest, &stamp)) &&
        !(is_number && take_numeric_stamp(scanner, key, &stamp)))
        return false;

    /* A JSON wrapper's own stamp may come after the line that it wraps. */
    struct slice text = {start, (size_t)(scanner->rest.data - start)};
    add_stamp(scanner->scan, stamp, text, scanner->is_json && is_time_key(key));
    return true;
}

static void add_quantity(struct scan *scan, struct quantity quantity)
{
    if (scan->quantity_count < MAX_QUANTITIES)
        scan->quantities[scan->quantity_count++] = quantity;
}

static void take_quantity(struct scanner *scanner)
{
    struct scan *scan = scanner->scan;
    struct slice key = current_key(scanner);
    struct quantity quantity = quantity_take(&scanner->rest);
    if (quantity.value <= 100 && (ends_with(key, "percent") || ends_with(key, "pct")))
        quantity.total = 100;

    add_quantity(scan, quantity);
    scan->shape = mix(scan->shape, quantity.total > 0 ? '%' : '#');
    if (scan->head == 0 || (scan->lead.total == 0 && quantity.total > 0)) {
        scan->head = hash_number(scan->shape, 0);
        scan->lead = quantity;
    }
}

static bool is_alphanumeric(char c)
{
    return is_letter(c) || is_digit(c);
}

/* Whether text that starts with a digit is an id, such as 0x7f or 3fa9c1, and not a number. */
static bool starts_with_id(struct slice text)
{
    static const size_t shortest_id = 7;

    size_t size = 0;
    bool has_letter = false;
    for (; size < text.size && is_alphanumeric(text.data[size]); size++) {
        if (is_digit(text.data[size]))
            continue;
        if (!strchr("abcdefABCDEFx", text.data[size]))
            return false;
        has_letter = true;
    }
    return has_letter && (size >= shortest_id || slice_starts_with(text, "0x"));
}

/* A name holds a digit, a dot or a slash. Its last digits may count, as in "part-17.dat". */
static void add_name(struct scan *scan, struct slice name)
{
    size_t start = name.size;
    while (start > 0 && !is_digit(name.data[start - 1]))
        start--;
    while (start > 0 && is_digit(name.data[start - 1]))
        start--;

    struct slice digits = slice_from(name, start);
    int64_t number = 0;
    slice_take_decimal(&digits, &number);
    add_quantity(scan, (struct quantity){.value = (double)number, .place = name.data});
    scan->shape = mix(scan->shape, '*');
    scan->wording = mix_text(scan->wording, name);
}

static void take_word(struct scanner *scanner)
{
    struct slice rest = scanner->rest;
    bool is_name = false;
    size_t size = 0;
    for (; size < rest.size; size++) {
        char c = rest.data[size];
        if (is_letter(c))
            continue;
        bool joins = (c == '.' || c == '/' || c == '-') && size + 1 < rest.size &&
                     is_alphanumeric(rest.data[size + 1]);
        if (!joins && !is_digit(c))
            break;
        is_name |= c != '-';
    }

    struct scan *scan = scanner->scan;
    scanner->last_word = slice_first(rest, size);
    scanner->rest = slice_from(rest, size);
    scan->word_count++;
    if (is_name)
        add_name(scan, scanner->last_word);
    else
        scan->shape = mix_text(scan->shape, scanner->last_word);
}

void scan_line(struct slice text, struct scan *scan)
{
    memset(scan->stamps, 0, sizeof(scan->stamps));
    scan->stamp_count = scan->quantity_count = scan->word_count = 0;
    scan->shape = scan->wording = scan->head = 0;
    scan->lead = (struct quantity){0};

    struct scanner scanner = {
        .scan = scan, .line = text, .rest = text, .is_json = slice_starts_with(text, "{")};
    while (scanner.rest.size > 0) {
        char c = scanner.rest.data[0];
        /* Punctuation is no part of a shape, since bars grow and columns are padded with it. */
        if (!is_alphanumeric(c))
            scanner.rest = slice_from(scanner.rest, 1);
        else if (take_stamp(&scanner))
            continue;
        else if (is_digit(c) && !starts_with_id(scanner.rest))
            take_quantity(&scanner);
        else
            take_word(&scanner);
    }
    scan->wording = hash_number(scan->wording, scan->shape);
}
