/* Facts that glibc keeps in memory: thread ids, errno, the last fatal message, and some timers. */
#include <inttypes.h>

#include "parsers/core/process.h"

enum {
    /* A thread's id is followed by its list of robust mutexes, which ends with this constant. */
    ROBUST_OFFSET = -32,
    /* Its descriptor adjoins the thread pointer, or on ppc64 lies 28 KiB below it. */
    SEARCH_BELOW = 0x8000,
    SEARCH_ABOVE = 0x800,

    LARGEST_PAGE = 64 * 1024,
    LIBC_DATA_SIZE = 128 * 1024,
    MAX_MESSAGE_SIZE = 1000,
    MAX_TIMERS = 1000000,
    TIMER_CALLBACK = 8,
    TIMER_ATTRIBUTES = 24,
};

bool glibc_is_thread_id_field(const struct process *process, uint64_t address)
{
    struct cursor fields = memory_cursor(process, address);
    cursor_bytes(&fields, 8);
    uint64_t previous = cursor_number(&fields, 8);
    uint64_t next = cursor_number(&fields, 8);
    return (int64_t)cursor_number(&fields, 8) == ROBUST_OFFSET && previous != 0 && next != 0;
}

/* By its shape, so that it works for a static program, or when libc's file is missing. */
static struct integer find_id_distance(const struct process *process)
{
    VECTOR_FOR_EACH (thread, process->threads) {
        uint64_t pointer = (uint64_t)thread->thread_pointer.value;
        for (int64_t distance = SEARCH_ABOVE; pointer && distance > -SEARCH_BELOW; distance -= 8) {
            /* An empty list points to itself. */
            uint64_t field = pointer + (uint64_t)distance;
            uint64_t next;
            if (glibc_is_thread_id_field(process, field) &&
                memory_read(process, field + 16, 8, &next) && next == field + 16)
                return known_integer(distance);
        }
    }
    return (struct integer){0};
}

static struct module *find_libc(const struct process *process)
{
    VECTOR_FOR_EACH (module, process->modules) {
        struct slice name = slice_base_name(slice_of((*module)->path));
        if (slice_starts_with(name, "libc.so") || slice_starts_with(name, "libc-2."))
            return *module;
    }
    return process->executable;
}

static const struct symbol *libc_symbol(struct process *process, const char *name)
{
    struct module *libc = find_libc(process);
    return libc ? symbols_named(module_symbols(libc, &process->arena), name) : NULL;
}

static bool read_libc_variable(struct process *process, const char *name, uint64_t offset,
                               size_t size, uint64_t *value)
{
    const struct symbol *symbol = libc_symbol(process, name);
    return symbol &&
           memory_read(process, find_libc(process)->bias + symbol->address + offset, size, value);
}

/* Its distance from the thread pointer. A stripped libc still exports the symbol. */
static bool find_errno(struct process *process, uint64_t *distance)
{
    const struct symbol *symbol = libc_symbol(process, "errno");
    const struct module *libc = find_libc(process);
    if (!symbol || symbol->type != STT_TLS || !libc->file)
        return false;

    const struct architecture *architecture = process->architecture;
    if (libc->is_executable) {
        const struct elf_segment *tls = elf_find_segment(&libc->file->headers, PT_TLS);
        *distance = tls ? architecture->executable_tls_offset(tls) + symbol->address : 0;
        return tls != NULL;
    }
    uint64_t slot =
        elf_file_own_slot(libc->file, architecture->thread_offset_relocation, symbol->address);
    return slot && memory_read(process, libc->bias + slot, 8, distance);
}

void glibc_record_threads(struct process *process)
{
    /* glibc describes its layouts for debuggers as three words: bits, count and offset. */
    read_libc_variable(process, "_thread_db_pthread_tid", 8, 4, &process->thread_id_offset);

    /* Only a debugger can see a process from outside its PID namespace. */
    bool may_differ = process->writer == WRITER_DEBUGGER;
    struct integer id_distance = may_differ ? find_id_distance(process) : (struct integer){0};
    uint64_t errno_distance;
    bool has_errno = find_errno(process, &errno_distance);

    VECTOR_FOR_EACH (thread, process->threads) {
        uint64_t pointer = (uint64_t)thread->thread_pointer.value;
        uint64_t value;
        if (!may_differ && process->writer != WRITER_CAPTURE)
            thread->inner_id = known_integer(thread->id);
        else if (id_distance.known &&
                 memory_read(process, pointer + (uint64_t)id_distance.value, 4, &value))
            thread->inner_id = known_integer((int64_t)value);

        if (has_errno && pointer && memory_read(process, pointer + errno_distance, 4, &value))
            thread->row->error_number = known_integer(sign_extend(value, 32));
    }
}

/* glibc maps whole pages for it, and writes their size and one line of text. */
static bool is_abort_record(const struct process *process, uint64_t address)
{
    uint64_t size;
    if (address % SMALLEST_PAGE != 0 || memory_module_at(process, address) ||
        !memory_read(process, address, 4, &size) || size % SMALLEST_PAGE != 0 || size == 0 ||
        size > LARGEST_PAGE)
        return false;
    struct slice text = memory_string(process, address + 4, MAX_MESSAGE_SIZE);
    return slice_drop_suffix(&text, "\n") && slice_contains(text, " ");
}

/* Without the symbol, it is looked for among the pointers in libc's data, which is at its end. */
static uint64_t find_abort_record(struct process *process)
{
    const struct module *libc = find_libc(process);
    uint64_t record;
    if (read_libc_variable(process, "__abort_msg", 0, 8, &record))
        return record;
    if (!libc)
        return 0;

    uint64_t end = libc->end & ~UINT64_C(7);
    for (uint64_t below = 8; below < LIBC_DATA_SIZE && below <= end - libc->start; below += 8) {
        if (memory_read(process, end - below, 8, &record) && is_abort_record(process, record))
            return record;
    }
    return 0;
}

static void record_abort_message(struct process *process, struct dump *dump)
{
    uint64_t record = find_abort_record(process);
    if (!record)
        return;

    /* The text follows its size. */
    struct slice text = memory_string(process, record + 4, MAX_MESSAGE_SIZE);
    while (slice_drop_suffix(&text, "\n"))
        continue;
    if (text.size == 0)
        return;
    struct crash *crash = &dump->crash;
    crash->message = arena_copy(&dump->arena, text);
    crash->message_line =
        dump_add_record(dump, memory_offset_in_core(process, record + 4), crash->message, NULL);
}

/* Only SIGEV_THREAD timers are listed, and the list's symbol is in libc's debug file. */
static void record_timers(struct process *process, struct dump *dump)
{
    uint64_t timer;
    if (!read_libc_variable(process, "__timer_active_sigev_thread", 0, 8, &timer))
        return;

    struct map seen = {0};
    while (timer && !map_get(&seen, timer) && seen.count < MAX_TIMERS) {
        map_put(&seen, &process->arena, timer, process);
        uint64_t id, callback;
        if (!memory_read(process, timer, 4, &id) ||
            !memory_read(process, timer + TIMER_CALLBACK, 8, &callback))
            return;

        struct timer row = {(int64_t)id, memory_symbol_at(process, &dump->arena, callback)};
        const char *text = arena_format(&dump->arena, "timer %" PRIu64 " in glibc's list", id);
        row.input_line = dump_add_record(dump, memory_offset_in_core(process, timer), text, NULL);
        VECTOR_ADD(&dump->arena, dump->timers, row);

        uint64_t next = timer + TIMER_ATTRIBUTES + process->architecture->thread_attributes_size;
        if (!memory_read(process, next, 8, &timer))
            return;
    }
}

void glibc_record_process(struct process *process, struct dump *dump)
{
    if (dump->crash.happened)
        record_abort_message(process, dump);
    record_timers(process, dump);
}
