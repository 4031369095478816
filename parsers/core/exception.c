/*
 * The C++ exception that a thread is handling, from libstdc++'s own records, with no symbols. A
 * thread-local word points to it. Where that is out of reach, so does a word on the stack.
 */
#include "parsers/core/process.h"
#include "parsers/demangle.h"

enum {
    /* In the header before the thrown object. */
    HEADER_CLASS = 80,
    HEADER_SIZE = 112,
    /* In a std::type_info. */
    TYPE_NAME = 8,
    TYPE_BASE = 16,

    SEARCH_SIZE = 16 * 1024,
    MAX_BASE_CLASSES = 16,
    MAX_TEXT_SIZE = 1000,
};

static const uint64_t gnu_class = 0x474e5543432b2b00; /* "GNUCC++", then 1 if it is rethrown */

/* The header at `address`, or that of the original if this one only rethrows it. 0 if neither. */
static uint64_t header_at(const struct process *process, uint64_t address)
{
    uint64_t class, object;
    if (!memory_read(process, address + HEADER_CLASS, 8, &class) ||
        (class & ~UINT64_C(1)) != gnu_class)
        return 0;
    if (class == gnu_class)
        return address;
    return memory_read(process, address, 8, &object) ? object - HEADER_SIZE : 0;
}

/* Looks at the words from `start` on, in steps up or down, for `header + offset`. */
static uint64_t search(const struct process *process, uint64_t start, int step, uint64_t offset)
{
    uint64_t header = 0;
    uint64_t word;
    for (int count = 0; !header && count < SEARCH_SIZE / 8; count++) {
        if (!memory_read(process, start + (uint64_t)(int64_t)(count * step), 8, &word))
            break;
        header = header_at(process, word - offset);
    }
    return header;
}

static uint64_t find_header(const struct process *process, const struct process_thread *thread)
{
    const struct architecture *architecture = process->architecture;
    uint64_t header = 0;
    if (thread->thread_pointer.known) {
        /* Thread-local blocks run away from the thread pointer, from about where the first is. */
        uint64_t start = (uint64_t)thread->thread_pointer.value +
                         architecture->executable_tls_offset(&(struct elf_segment){0});
        header = search(process, start, architecture->has_tls_below ? -8 : 8, 0);
    }
    uint64_t stack_pointer = thread->registers.values[architecture->stack_pointer];
    return header ? header : search(process, stack_pointer, 8, HEADER_CLASS);
}

static struct slice mangled_name(const struct process *process, uint64_t type)
{
    uint64_t address;
    if (!memory_read(process, type + TYPE_NAME, 8, &address))
        return slice_of("");
    struct slice name = memory_string(process, address, MAX_TEXT_SIZE);
    slice_take_prefix(&name, "*"); /* marks a type with internal linkage */
    return name;
}

/* The distance from the object to a pointer to its text, for the types whose layout we know. */
static struct integer text_pointer_offset(const struct process *process, uint64_t type)
{
    for (int count = 0; count < MAX_BASE_CLASSES; count++) {
        struct slice name = mangled_name(process, type);
        if (slice_equals(name, "St13runtime_error") || slice_equals(name, "St11logic_error"))
            return known_integer(8);
        if (slice_equals(name, "PKc") && count == 0)
            return known_integer(0);
        if (name.size == 0 || !memory_read(process, type + TYPE_BASE, 8, &type))
            break;
    }
    return (struct integer){0};
}

void exception_record(const struct process *process, const struct process_thread *thread,
                      struct dump *dump)
{
    uint64_t header = find_header(process, thread);
    uint64_t type, text;
    if (!header || !memory_read(process, header, 8, &type) || mangled_name(process, type).size == 0)
        return;

    struct crash *crash = &dump->crash;
    crash->exception_type = demangle_type(&dump->arena, mangled_name(process, type));
    struct integer offset = text_pointer_offset(process, type);
    if (offset.known &&
        memory_read(process, header + HEADER_SIZE + (uint64_t)offset.value, 8, &text) &&
        memory_at(process, text).size > 0)
        crash->exception_message =
            arena_copy(&dump->arena, memory_string(process, text, MAX_TEXT_SIZE));

    const char *record =
        arena_format(&dump->arena, "an exception of type %s", crash->exception_type);
    crash->exception_line =
        dump_add_record(dump, memory_offset_in_core(process, header), record, NULL);
}
