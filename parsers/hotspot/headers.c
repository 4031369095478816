/* A thread's first line, in each dialect. */
#include "parsers/decimal.h"
#include "parsers/hotspot/piece.h"

enum optional_field {
    FIELD_BASIC = 1 << 0,
    FIELD_OS_PRIORITY = 1 << 1, /* since JDK 8 */
    FIELD_ELAPSED = 1 << 2,     /* since JDK 11 */
};

bool is_java_state(struct slice word)
{
    static const char *const states[] = {
        "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING", "NEW", "TERMINATED",
    };

    for (size_t i = 0; i < COUNT_OF(states); i++) {
        if (slice_equals(word, states[i]))
            return true;
    }
    return false;
}

/* The JVM prints 0 for an id or address that it does not have. */
static struct integer nonzero_number(struct slice text)
{
    uint64_t value;
    struct integer number = decimal_of(text);
    if (slice_starts_with(text, "0x") && slice_take_hex(&text, &value))
        number = known_integer((int64_t)value);
    return number.value ? number : (struct integer){0};
}

/* "1.33ms", with a comma in some locales. Without its unit, the number may have lost digits. */
static struct real seconds(struct slice text)
{
    int64_t whole;
    if (!slice_take_decimal(&text, &whole))
        return (struct real){0};

    double value = (double)whole;
    if (slice_take_prefix(&text, ".") || slice_take_prefix(&text, ",")) {
        double scale = 1;
        for (; text.size > 0 && is_digit(text.data[0]); text = slice_from(text, 1)) {
            scale /= 10;
            value += (text.data[0] - '0') * scale;
        }
    }
    if (slice_equals(text, "ms"))
        return known_real(value / 1e3);
    return slice_equals(text, "s") ? known_real(value) : (struct real){0};
}

/* "waiting on condition  [0x00007f86b9460000]". JDK 5 gives a range. */
static void read_status(struct slice text, struct header *header)
{
    header->vm_state = slice_trim(slice_take_until(&text, "["));
    if (slice_contains(text, "]"))
        header->stack_address = nonzero_number(text);
}

static void read_thread_id(struct slice text, struct header *header)
{
    /* Test runners that imitate jstack put the Java id here. */
    if (slice_starts_with(text, "0x")) {
        header->dialect = DIALECT_JSTACK;
        header->address = nonzero_number(text);
    } else if (decimal_of(text).known) {
        header->dialect = DIALECT_MXBEAN;
        header->java_id = decimal_of(text);
    }
}

/* False if the word is no field, and so starts the free text that ends the line. */
static bool read_field(struct slice word, struct header *header)
{
    if (slice_equals(word, "daemon")) {
        header->is_daemon = known_integer(true);
    } else if (slice_take_prefix(&word, "#") || slice_take_prefix(&word, "Id=") ||
               slice_take_prefix(&word, "id=")) {
        header->java_id = decimal_of(word);
    } else if (slice_take_prefix(&word, "prio=")) {
        header->priority = decimal_of(word);
    } else if (slice_take_prefix(&word, "os_prio=")) {
        header->optional_fields |= FIELD_OS_PRIORITY;
    } else if (slice_take_prefix(&word, "cpu=")) {
        header->cpu_seconds = seconds(word);
    } else if (slice_take_prefix(&word, "elapsed=")) {
        header->optional_fields |= FIELD_ELAPSED;
        header->age_seconds = seconds(word);
    } else if (slice_take_prefix(&word, "tid=")) {
        read_thread_id(word, header);
    } else if (slice_take_prefix(&word, "nid=") ||
               (!slice_starts_with(word, "[0x") && slice_take_prefix(&word, "["))) {
        header->native_id = nonzero_number(word);
    } else {
        return slice_contains(word, "=") && !slice_starts_with(word, "state=");
    }
    return true;
}

/* "BLOCKED on java.lang.Object@1b6d owned by ...", maybe after the rest of a group's name. */
static void read_mxbean_status(struct slice text, struct header *header)
{
    while (text.size > 0 && !header->java_state.size) {
        struct slice word = slice_take_word(&text);
        slice_take_prefix(&word, "state=");
        if (is_java_state(word))
            header->java_state = word;
    }
    if (header->java_state.size)
        header->dialect = DIALECT_MXBEAN;
    if (slice_take_prefix(&text, "on ")) {
        slice_take_prefix(&text, "lock=");
        header->wait = text;
    }
}

static bool read_fields(struct slice text, struct header *header)
{
    if (slice_take_prefix(&text, "- Thread t@")) {
        header->dialect = DIALECT_VISUALVM;
        header->java_id = decimal_of(text);
        return header->java_id.known;
    }

    for (struct slice rest = text; rest.size > 0 && read_field(slice_take_word(&rest), header);)
        text = rest;

    /* Mail may wrap a line before its tid. */
    bool is_jstack = header->dialect == DIALECT_JSTACK || header->optional_fields;
    if (header->dialect == DIALECT_JSTACK)
        header->optional_fields |= FIELD_BASIC;
    else
        header->optional_fields = 0;

    if (is_jstack) {
        header->dialect = DIALECT_JSTACK;
        read_status(text, header);
    } else if (header->java_id.known) {
        read_mxbean_status(text, header);
    }
    /* Whatever prints a priority also says which threads are daemons. */
    header->is_daemon.known |= header->priority.known;
    return header->dialect != DIALECT_UNKNOWN;
}

/* Names are not escaped, and an owner's name may follow. So the fields show where a name ends. */
static bool parse_quoted(struct slice text, struct header *header)
{
    static const int max_quotes = 16;

    struct slice rest = text;
    for (int i = 0; i < max_quotes && slice_split(rest, "\" ", NULL, &rest); i++) {
        *header = (struct header){.name = slice_first(text, text.size - rest.size - strlen("\" "))};
        if (read_fields(slice_trim(rest), header))
            return true;
    }
    return false;
}

/* `1 "main"`, then "virtual", and since JDK 25 a state and a time. */
static bool parse_to_file(struct slice text, struct header *header)
{
    *header = (struct header){.dialect = DIALECT_TO_FILE};
    header->java_id = decimal_of(slice_take_word(&text));
    if (!header->java_id.known || !slice_take_prefix(&text, "\"") ||
        !slice_split_last(text, "\"", &header->name, &text))
        return false;

    text = slice_trim(text);
    header->is_virtual = known_integer(slice_take_prefix(&text, "virtual"));
    header->java_state = slice_take_word(&text);
    if (header->name.size == 0)
        header->name.data = NULL;
    return header->java_state.size == 0 || is_java_state(header->java_state);
}

/* "10243: (state = BLOCKED)". On Solaris the id starts with "t@". */
static bool parse_forced(struct slice text, struct header *header)
{
    *header = (struct header){.dialect = DIALECT_FORCED};
    slice_take_prefix(&text, "t@");
    header->native_id = decimal_of(slice_take_word(&text));
    return header->native_id.known && slice_take_prefix(&text, "(state = ") &&
           slice_split(text, ")", &header->vm_state, NULL);
}

bool header_parse(struct slice text, struct header *header)
{
    if (slice_take_prefix(&text, "\""))
        return parse_quoted(text, header);
    if (slice_take_prefix(&text, "#"))
        return parse_to_file(text, header);
    return slice_take_prefix(&text, "Thread ") && parse_forced(text, header);
}

static const char *copy_unless_empty(struct piece *piece, struct slice text)
{
    return text.size ? arena_copy(piece->arena, text) : NULL;
}

struct entry *header_add_entry(struct piece *piece, const struct header *header, int64_t line)
{
    struct entry *entry = entry_new(piece, line);
    entry->stack_address = header->stack_address;

    struct thread *thread = &entry->thread;
    thread->name = header->name.data ? arena_copy(piece->arena, header->name) : NULL;
    thread->java_state = copy_unless_empty(piece, header->java_state);
    thread->vm_state = copy_unless_empty(piece, header->vm_state);
    thread->java_id = header->java_id;
    thread->native_id = header->native_id;
    thread->address = header->address;
    thread->priority = header->priority;
    thread->is_daemon = header->is_daemon;
    thread->is_virtual = header->is_virtual;
    thread->age_seconds = header->age_seconds;
    thread->cpu_seconds = header->cpu_seconds;
    thread->cpu_line = header->cpu_seconds.known ? line : 0;

    struct mention wait = {.relation = RELATION_AWAITS, .input_line = line};
    if (header->wait.size && mention_parse_object(piece->arena, header->wait, &wait))
        VECTOR_ADD(piece->arena, entry->mentions, wait);

    if (header->dialect != DIALECT_UNKNOWN)
        piece->dialect = header->dialect;
    if (header->optional_fields && !piece->header_fields)
        piece->header_fields = header->optional_fields;
    piece->has_virtual_threads |= header->is_virtual.value != 0;
    piece_add_entry(piece, entry);
    return entry;
}
