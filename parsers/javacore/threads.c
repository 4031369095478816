/* The thread list: each thread's header and the detail lines under it. */
#include "parsers/javacore/parser.h"

enum detail {
    DETAIL_JAVA_THREAD = 1 << 0,
    DETAIL_NATIVE_THREAD = 1 << 1,
    DETAIL_CPU_TIME = 1 << 2,
    DETAIL_ALLOCATION = 1 << 3,
    DETAIL_JAVA_STACK = 1 << 4,
    DETAIL_NATIVE_STACK = 1 << 5,
};

struct thread *threads_start_unnamed(struct parser *parser)
{
    struct thread *thread = dump_add_thread(&parser->dump);
    thread->listed = true;
    thread->input_line = parser->line;
    parser->threads.current = thread;
    parser->threads.details_seen = 0;
    return thread;
}

/* A fragment may start below a thread's header. */
struct thread *threads_current(struct parser *parser)
{
    return parser->threads.current ? parser->threads.current : threads_start_unnamed(parser);
}

/* A detail that comes twice means that a header was lost: it must not go to the thread before. */
static struct thread *thread_for(struct parser *parser, enum detail detail)
{
    if (parser->threads.details_seen & detail)
        threads_start_unnamed(parser);
    struct thread *thread = threads_current(parser);
    parser->threads.details_seen |= detail;
    return thread;
}

/* An id of 0 is the VM's way to say that there is none. */
static struct integer nonzero(struct integer number)
{
    return number.value ? number : (struct integer){0};
}

static struct integer header_address(struct slice fields)
{
    static const char *const labels[] = {"J9VMThread:", "sys_thread_t:", "TID:"};

    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        struct integer address = field_hex(fields, labels[i]);
        if (address.known)
            return nonzero(address);
    }
    return (struct integer){0};
}

static struct thread *thread_at(const struct parser *parser, struct integer address)
{
    return address.known ? map_get(&parser->threads.by_address, (uint64_t)address.value) : NULL;
}

bool threads_repeats_header(const struct parser *parser, struct slice text)
{
    struct slice fields;
    if (!split_quoted_name(text, NULL, &fields))
        return false;
    const struct thread *earlier = thread_at(parser, header_address(fields));
    return earlier && !earlier->is_current;
}

static void index_thread(struct parser *parser, struct integer address, struct thread *thread)
{
    if (address.known)
        map_put(&parser->threads.by_address, &parser->dump.arena, (uint64_t)address.value, thread);
}

static const char *copy_word(struct parser *parser, struct slice word)
{
    return word.size ? parser_copy(parser, word) : NULL;
}

/* Up to early Java 6, the current thread is listed again with the others. */
static struct thread *start_named(struct parser *parser, struct integer address)
{
    struct thread *earlier = thread_at(parser, address);
    if (!earlier || !earlier->is_current)
        return threads_start_unnamed(parser);

    earlier->java_stack = (struct stack){0};
    earlier->held_locks.count = 0;
    earlier->wait = (struct wait){0};
    parser->threads.current = earlier;
    parser->threads.details_seen = 0;
    return earlier;
}

static bool read_header(struct parser *parser, struct slice text)
{
    parser->locks.current = NULL;
    struct slice name, fields;
    if (!split_quoted_name(text, &name, &fields)) {
        threads_start_unnamed(parser)->is_current = parser->threads.in_current_section;
        return slice_starts_with(text, "Anonymous native thread");
    }

    struct integer address = header_address(fields);
    struct thread *thread = start_named(parser, address);
    thread->name = parser_copy(parser, name);
    thread->address = address;
    thread->is_current |= parser->threads.in_current_section;
    thread->object_address = nonzero(field_hex(fields, "java/lang/Thread:"));
    thread->native_id = nonzero(field_hex(fields, "native ID:"));
    thread->java_state = copy_word(parser, field_word(fields, "state:"));
    thread->raw_state = field_hex(fields, "rawStateValue:");
    thread->priority = field_decimal(fields, "prio=");
    parser->threads.in_current_section = false;

    /* Java 1.4's locks name a thread by its sys_thread_t, and Java 5's by its TID. */
    index_thread(parser, address, thread);
    index_thread(parser, nonzero(field_hex(fields, "TID:")), thread);
    return true;
}

static bool read_virtual_header(struct parser *parser, struct slice text)
{
    if (!read_header(parser, text))
        return false;
    parser->threads.current->is_virtual = known_integer(true);
    return true;
}

static bool read_java_thread(struct parser *parser, struct slice text)
{
    struct thread *thread = thread_for(parser, DETAIL_JAVA_THREAD);
    struct slice daemon = field_word(text, "isDaemon:");
    if (daemon.size == 0)
        return false;
    thread->java_id = field_hex(text, "getId:");
    thread->is_daemon = known_integer(slice_equals(daemon, "true"));
    return true;
}

static bool read_native_thread(struct parser *parser, struct slice text)
{
    struct thread *thread = thread_for(parser, DETAIL_NATIVE_THREAD);
    if (!slice_contains(text, ")"))
        return false;
    thread->native_id = nonzero(field_hex(text, "native thread ID:"));
    thread->vm_state = copy_word(parser, field_word(text, "vmstate:"));
    thread->vm_flags = field_hex(text, "vm thread flags:");
    return true;
}

/* The unit must follow, or the number may have lost digits. */
static struct real field_seconds(struct slice text, const char *label)
{
    double seconds;
    if (!slice_split(text, label, NULL, &text))
        return (struct real){0};
    text = slice_trim(text);
    if (!slice_take_real(&text, &seconds) || !slice_starts_with(slice_trim(text), "sec"))
        return (struct real){0};
    return known_real(seconds);
}

static bool read_cpu_time(struct parser *parser, struct slice text)
{
    struct thread *thread = thread_for(parser, DETAIL_CPU_TIME);
    thread->cpu_line = parser->line;
    thread->cpu_seconds = field_seconds(text, "total:");
    thread->user_seconds = field_seconds(text, "user:");
    thread->system_seconds = field_seconds(text, "system:");

    struct slice category;
    if (split_quoted_name(text, &category, NULL))
        thread->category = parser_copy(parser, category);
    return thread->cpu_seconds.known || thread->user_seconds.known;
}

static bool read_allocation(struct parser *parser, struct slice text)
{
    thread_for(parser, DETAIL_ALLOCATION)->allocated_bytes = field_decimal(text, "cycle=");
    return true;
}

static bool read_stack_heading(struct parser *parser, struct slice text)
{
    if (slice_starts_with(text, "Java callstack"))
        thread_for(parser, DETAIL_JAVA_STACK);
    else if (slice_starts_with(text, "Native callstack"))
        thread_for(parser, DETAIL_NATIVE_STACK)->native_stack = (struct stack){0};
    return true;
}

static bool read_thread_type(struct parser *parser, struct slice text)
{
    if (slice_contains(text, "Type:"))
        threads_current(parser)->is_virtual = known_integer(slice_contains(text, "Type: Virtual"));
    return true;
}

static bool read_current_heading(struct parser *parser, UNUSED struct slice text)
{
    parser->threads.current = NULL;
    parser->threads.in_current_section = true;
    return true;
}

static bool read_list_heading(struct parser *parser, UNUSED struct slice text)
{
    parser->threads.current = NULL;
    parser->threads.in_current_section = false;
    parser->threads.list_started = true;
    parser->threads.list_ended = false;
    return true;
}

static bool read_live_count(struct parser *parser, struct slice text)
{
    parser->threads.live_count = field_decimal(text, ":");
    return parser_read_pair(parser, text);
}

/* "|  +--GC: 3.05 secs" */
static bool read_cpu_category(struct parser *parser, struct slice text)
{
    slice_split(text, "+--", NULL, &text);
    return parser_read_pair(parser, text);
}

void threads_finish(struct parser *parser)
{
    int64_t named_count = 0;
    VECTOR_FOR_EACH (thread, parser->dump.threads) {
        if ((*thread)->name)
            named_count++;
    }

    const struct thread_list_state *list = &parser->threads;
    parser->dump.threads_complete = list->list_ended && !list->list_is_damaged && named_count > 0 &&
                                    named_count >= list->live_count.value;
}

const struct tag thread_tags[] = {
    {"1XMCURTHDINFO", read_current_heading, .flags = TAG_DECORATION},
    {"1XMTHDINFO", read_list_heading, .flags = TAG_DECORATION},
    {"2XMPOOLLIVE", read_live_count, .section = "threads"},
    {"2XMPOOLTOTAL", parser_read_pair, .section = "threads"},
    {"2XMPOOLDAEMON", parser_read_pair, .section = "threads"},
    {"3XMTHREADINFO", read_header, .flags = TAG_NAMES_THREAD},
    {"3XMVTHDINFO", read_virtual_header, .flags = TAG_NAMES_THREAD},
    {"3XMJAVALTHREAD", read_java_thread, .flags = 0},
    {"3XMTHREADINFO1", read_native_thread, .flags = 0},
    {"3XMCPUTIME", read_cpu_time, .flags = 0},
    {"3XMHEAPALLOC", read_allocation, .flags = 0},
    {"3XMTHREADINFO3", read_stack_heading, .flags = TAG_DECORATION},
    {"3XMTHREADINFO4", read_thread_type, .flags = 0},
    {"2XMWLKTHDERR", parser_read_caveat, .label = "stack-walk-failed"},
    {"1XMTHDCATEGORY", read_cpu_category, .section = "cpu"},
    {"2XMTHDCATEGORY", read_cpu_category, .section = "cpu"},
    {"3XMTHDCATEGORY", read_cpu_category, .section = "cpu"},
    {0},
};
