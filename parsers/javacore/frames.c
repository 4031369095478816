/* Java and native stack frames. Most recur, so each distinct text is taken apart only once. */
#include <string.h>

#include "base/hash.h"
#include "parsers/demangle.h"
#include "parsers/javacore/parser.h"

enum frame_kind {
    FRAME_JAVA = 1,
    FRAME_NATIVE,
};

typedef bool location_reader(struct parser *parser, struct slice text, struct location *location);

static bool add_frame(struct parser *parser, struct slice text, enum frame_kind kind,
                      location_reader *read_location)
{
    struct arena *arena = &parser->dump.arena;
    uint64_t key = hash_slice(kind, text);
    struct location *location = map_get(&parser->threads.locations, key);
    if (!location) {
        location = ARENA_NEW(arena, struct location);
        location->key = key;
        if (!read_location(parser, text, location))
            return false;
        map_put(&parser->threads.locations, arena, key, location);
    }

    struct thread *thread = threads_current(parser);
    struct stack *stack = kind == FRAME_JAVA ? &thread->java_stack : &thread->native_stack;
    VECTOR_ADD(arena, stack->frames, (struct frame){location, parser->line});
    return true;
}

/* "File.java:12", or just the file. A Windows path has a colon of its own. */
static void read_source(struct parser *parser, struct slice text, struct location *location)
{
    struct slice file, line;
    if (slice_split_last(text, ":", &file, &line) && integer_from_decimal(line).known) {
        location->line = integer_from_decimal(line);
        text = file;
    }
    if (text.size > 0)
        location->file = parser_copy(parser, text);
}

/* "at java/lang/Thread.run(Thread.java:818(Compiled Code))" */
static bool read_java_location(struct parser *parser, struct slice text, struct location *location)
{
    struct slice function, place;
    if (!slice_take_prefix(&text, "at ") || !slice_drop_suffix(&text, ")") ||
        !slice_split(text, "(", &function, &place))
        return false;

    function = slice_trim(function);
    if (function.size == 0) /* "(Missing Method)" */
        return true;
    location->function = parser_copy_dotted(parser, function);

    if (slice_contains(place, "Compiled Code"))
        location->execution = "compiled";
    place = slice_take_until(&place, "(");

    if (slice_equals(place, "Native Method"))
        location->execution = "native";
    else if (slice_starts_with(place, "Bytecode PC:"))
        location->bytecode_offset = field_decimal(place, "PC:");
    else if (!slice_equals(place, "No Source") && !slice_equals(place, "Unknown Source") &&
             !slice_equals(place, "Compiled Code"))
        read_source(parser, place, location);
    return true;
}

static void read_symbol(struct parser *parser, struct slice symbol, struct location *location)
{
    symbol = slice_trim(symbol);
    slice_split_last(symbol, "+0x", &symbol, NULL);
    /* XL C on AIX marks functions that it has optimised across calls. */
    slice_take_prefix(&symbol, "IPRA.$");
    if (symbol.size > 0)
        location->function = demangle(&parser->dump.arena, symbol);
}

/* "module+0x1f" */
static void read_module(struct parser *parser, struct slice text, struct location *location)
{
    struct slice offset = slice_of("");
    slice_split_last(text, "+", &text, &offset);
    if (text.size == 0 || slice_equals(text, "<unknown>"))
        return;
    location->module = parser_copy(parser, text);
    location->module_offset = integer_from_hex(offset);
}

/* "symbol+0x1f (file.c:12, 0xPC [module+0x1f])". All but the address is optional. */
static bool read_native_location(struct parser *parser, struct slice text,
                                 struct location *location)
{
    if (!slice_drop_suffix(&text, ")")) {
        location->address = integer_from_hex(text);
        return slice_starts_with(text, "0x") && location->address.known;
    }

    struct slice module, symbol, source;
    if (slice_drop_suffix(&text, "]") && slice_split_last(text, "[", &text, &module))
        read_module(parser, module, location);
    if (!slice_split_last(text, "(", &symbol, &text))
        return false;
    if (slice_split_last(text, ",", &source, &text))
        read_source(parser, source, location);

    location->address = integer_from_hex(text);
    read_symbol(parser, symbol, location);
    return true;
}

/* Java 1.4 on AIX and Linux: "at 0xD01C4F00 in symbol". */
static bool read_old_native_location(struct parser *parser, struct slice text,
                                     struct location *location)
{
    struct slice address, symbol;
    if (!slice_take_prefix(&text, "at ") || !slice_split(text, " in", &address, &symbol))
        return false;
    location->address = integer_from_hex(address);
    read_symbol(parser, symbol, location);
    return true;
}

static bool read_java_frame(struct parser *parser, struct slice text)
{
    return add_frame(parser, text, FRAME_JAVA, read_java_location);
}

static bool read_native_frame(struct parser *parser, struct slice text)
{
    return add_frame(parser, text, FRAME_NATIVE, read_native_location);
}

/* The same tag also explains why there is no stack, which is no damage. */
static bool read_old_native_frame(struct parser *parser, struct slice text)
{
    add_frame(parser, text, FRAME_NATIVE, read_old_native_location);
    return true;
}

static bool is_in_module(const struct frame *frame, const char *prefix)
{
    const char *module = frame->location->module;
    return module && strncmp(module, prefix, strlen(prefix)) == 0;
}

static bool is_signal_trampoline(const struct frame *frame)
{
    const char *function = frame->location->function;
    return !function || strstr(function, "restore_rt") || strstr(function, "sigreturn") ||
           strstr(function, "sigtramp");
}

/*
 * On Linux a thread records its own stack from a signal handler in the port library. So its
 * innermost frames are the VM's, down to that handler, and then the kernel's trampoline.
 */
static size_t count_capture_frames(const struct stack *stack)
{
    const struct frame *frames = stack->frames.items;
    if (stack->frames.count == 0 || !is_in_module(&frames[0], "libj9prt"))
        return 0;

    size_t count = 1;
    while (count < stack->frames.count && is_in_module(&frames[count], "libj9"))
        count++;
    bool ends_in_handler = count + 1 < stack->frames.count &&
                           is_in_module(&frames[count - 1], "libj9prt") &&
                           is_signal_trampoline(&frames[count]);
    return ends_in_handler ? count + 1 : 0;
}

void frames_finish(struct parser *parser)
{
    VECTOR_FOR_EACH (thread, parser->dump.threads) {
        struct stack *stack = &(*thread)->native_stack;
        stack->capture_frames = count_capture_frames(stack);
    }
}

const struct tag frame_tags[] = {
    {"4XESTACKTRACE", read_java_frame, .flags = 0},
    {"4XENATIVESTACK", read_native_frame, .flags = 0},
    {"3XHSTACKLINE", read_old_native_frame, .flags = 0},
    {"4XESTACKERR", parser_read_caveat, .label = "stack-truncated"},
    {0},
};
