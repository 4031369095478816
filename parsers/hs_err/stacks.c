/* The list of threads, and the stack of the one that failed. No other has its stack shown. */
#include "base/hash.h"
#include "parsers/demangle.h"
#include "parsers/hs_err/report.h"

struct thread *stacks_current_thread(struct report *report)
{
    if (!report->current) {
        report->current = dump_add_thread(&report->dump);
        report->current->is_current = true;
        report->current->listed = true;
        report->current->state = THREAD_RUNNING;
        report->current->input_line = report->line;
    }
    return report->current;
}

/* `JavaThread "main" daemon [_thread_in_vm, id=25903, stack(...)]`. Old VM threads have no name. */
static void describe_thread(struct report *report, struct thread *thread, struct slice text)
{
    struct arena *arena = &report->dump.arena;
    struct slice kind = slice_take_word(&text);
    struct slice name = kind;
    if (slice_take_prefix(&text, "\""))
        slice_split_last(text, "\"", &name, &text);
    thread->name = arena_copy(arena, name);
    thread->native_id = labelled_number(text, "id=");
    thread->listed = true;
    thread->input_line = report->line;
    if (slice_equals(kind, "JavaThread"))
        thread->is_daemon = known_integer(slice_contains(text, "daemon"));

    struct slice state;
    if (!slice_split(text, "[_thread_", NULL, &state))
        return;
    state = slice_take_until(&state, ",");
    thread->vm_state = arena_format(arena, "_thread_%.*s", SLICE_ARGS(state));
    if (!thread->is_current)
        thread->state = slice_starts_with(state, "in_") ? THREAD_RUNNING : THREAD_WAITING;
}

static bool take_new_address(struct report *report, struct slice *text, uint64_t *address)
{
    return slice_starts_with(*text, "0x") && slice_take_hex(text, address) &&
           !map_get(&report->thread_addresses, *address);
}

static void set_address(struct report *report, struct thread *thread, uint64_t address)
{
    thread->address = known_integer((int64_t)address);
    thread->key = thread->is_current ? 0 : hash_number(0, address);
    map_put(&report->thread_addresses, &report->dump.arena, address, thread);
}

bool stacks_read_current_thread(struct report *report, struct slice text)
{
    uint64_t address;
    if (!slice_take_prefix(&text, "Current thread (") ||
        !take_new_address(report, &text, &address) || !slice_take_prefix(&text, "):"))
        return false;

    struct thread *thread = stacks_current_thread(report);
    report->has_current_thread_line = true;
    set_address(report, thread, address);
    describe_thread(report, thread, slice_trim(text));
    return true;
}

bool stacks_read_listed_thread(struct report *report, struct slice text)
{
    bool is_current = slice_take_prefix(&text, "=>");
    uint64_t address;
    if (!slice_contains(text, " JavaThread \""))
        return false;
    if (!take_new_address(report, &text, &address))
        return is_current;

    struct thread *thread = is_current && !report->has_current_thread_line
                                ? stacks_current_thread(report)
                                : dump_add_thread(&report->dump);
    set_address(report, thread, address);
    describe_thread(report, thread, slice_trim(text));
    return true;
}

/* "[libjvm.so+0xed2f94]  Unsafe_PutLong+0x124  (unsafe.cpp:241)", or only an address. */
static bool read_native_location(struct arena *arena, struct slice text, struct location *location)
{
    if (!slice_take_prefix(&text, "[")) {
        location->address = leading_number(text);
        return slice_starts_with(text, "0x") && location->address.known;
    }

    struct slice module, offset, symbol, source;
    if (!slice_split(text, "]", &module, &text) || !slice_split_last(module, "+", &module, &offset))
        return false;
    location->module = arena_copy(arena, module);
    location->module_offset = leading_number(offset);

    if (slice_split_last(text, "  (", &text, &source) && slice_contains(source, ":")) {
        location->line = labelled_number(source, ":");
        location->file = arena_copy(arena, slice_take_until(&source, ":"));
    }
    if (slice_split_last(text, "+0x", &symbol, NULL) && slice_trim(symbol).size > 0)
        location->function = demangle(arena, slice_trim(symbol));
    return true;
}

/* "Shop.sell(I)V+25", or "4711 c2 Shop.sell(I)V (12 bytes) @ 0x7f10 [...]". */
static bool read_java_location(struct arena *arena, struct slice text, bool is_compiled,
                               struct location *location)
{
    struct slice name, rest;
    if (!slice_split(text, "(", &name, &rest))
        return false;
    slice_split_last(name, " ", NULL, &name);
    if (!slice_contains(name, "."))
        return false;

    location->function = arena_copy(arena, name);
    if (is_compiled)
        location->execution = slice_contains(rest, "(0 bytes)") ? "native" : "compiled";
    else
        location->bytecode_offset = labelled_number(rest, "+");
    return true;
}

static void set_crash_place(struct report *report, const struct location *location)
{
    struct crash *crash = &report->dump.crash;
    crash->place_line = report->line;
    crash->module = location->module;
    if (location->execution)
        crash->compiled_method = location->function;
    else
        crash->function = location->function;
}

static bool is_java_location(const struct location *location)
{
    return location->execution || location->bytecode_offset.known;
}

static void add_frame(struct report *report, struct frame frame)
{
    struct thread *thread = stacks_current_thread(report);
    struct stack *stack =
        is_java_location(frame.location) ? &thread->java_stack : &thread->native_stack;
    VECTOR_ADD(&report->dump.arena, stack->frames, frame);
}

/* The letter is V for the VM, C for other native code, v for a stub, and j or J for Java. */
static struct location *read_location(struct arena *arena, struct slice text)
{
    struct location found = {.key = hash_slice('E', text)};
    struct slice letter = slice_take_word(&text);
    bool is_read = false;
    if (slice_equals(letter, "V") || slice_equals(letter, "C")) {
        is_read = read_native_location(arena, text, &found);
    } else if (slice_equals(letter, "j") || slice_equals(letter, "J")) {
        is_read = read_java_location(arena, text, slice_equals(letter, "J"), &found);
    } else if (slice_equals(letter, "v") && slice_take_prefix(&text, "~")) {
        found.function = arena_copy(arena, slice_take_until(&text, " 0x"));
        is_read = true;
    }
    if (!is_read)
        return NULL;

    struct location *location = ARENA_NEW(arena, struct location);
    *location = found;
    return location;
}

bool stacks_read_frame(struct report *report, struct slice text)
{
    struct frame frame = {read_location(&report->dump.arena, text), report->line};
    if (!frame.location)
        return false;

    if (report->section == SECTION_PROBLEMATIC_FRAME) {
        report->problematic_frame = frame;
        report->section = SECTION_NONE;
        set_crash_place(report, frame.location);
    } else if (report->section == SECTION_NATIVE_FRAMES || is_java_location(frame.location)) {
        if (!report->has_stack && !report->has_banner && !report->dump.crash.place_line)
            set_crash_place(report, frame.location);
        report->has_stack = true;
        add_frame(report, frame);
    }
    return true;
}

/* "C2:8911 11022 % 4 Shop::sell @ 12 (2767 bytes)". JDK 6 writes "Shop.sell(I)V". */
bool stacks_read_compile_task(struct report *report, struct slice text)
{
    report->section = SECTION_NONE;
    while (text.size > 0) {
        struct slice word = slice_take_word(&text);
        struct slice class_name, method;
        word = slice_take_until(&word, "(");
        if (slice_split_last(word, slice_contains(word, "::") ? "::" : ".", &class_name, &method)) {
            report->dump.crash.compiling_method = arena_format(
                &report->dump.arena, "%.*s.%.*s", SLICE_ARGS(class_name), SLICE_ARGS(method));
            report->dump.crash.place_line = report->line;
            return true;
        }
    }
    return false;
}

void stacks_finish(struct report *report)
{
    if (!report->has_stack && report->problematic_frame.location)
        add_frame(report, report->problematic_frame);
}
