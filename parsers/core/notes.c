/* A core's notes. Their layouts are the same on all 64-bit Linux, but for the list of registers. */
#include "parsers/core/process.h"

enum {
    STATUS_SIGNAL = 12,
    STATUS_THREAD_ID = 32,
    STATUS_TIMES = 48,
    STATUS_REGISTERS = 112,
    INFO_FLAGS = 8,
    INFO_PROCESS_ID = 24,
    INFO_PARENT_ID = 28,
    INFO_GROUP_ID = 32,
    INFO_NAME = 40,
    INFO_NAME_SIZE = 16,
    INFO_ARGUMENTS_SIZE = 80,
    SIGNAL_CODE = 8,
    SIGNAL_FIELDS = 16,
    FILE_ENTRY_SIZE = 24,
    FORKED_WITHOUT_EXEC = 0x40, /* the kernel's PF_FORKNOEXEC */
};

static struct cursor field_at(const struct process *process, struct slice note, size_t offset)
{
    return cursor_at(note, offset, process->headers.is_big_endian);
}

static int int_at(const struct process *process, struct slice note, size_t offset, size_t size)
{
    struct cursor field = field_at(process, note, offset);
    return (int)sign_extend(cursor_number(&field, size), 8 * (unsigned)size);
}

static uint64_t offset_of(const struct process *process, struct slice note)
{
    return (uint64_t)(note.data - process->bytes.data);
}

static struct real take_time(struct cursor *times)
{
    double seconds = (double)cursor_number(times, 8);
    return known_real(seconds + (double)cursor_number(times, 8) / 1e6);
}

static bool read_thread(struct process *process, struct slice note)
{
    const struct architecture *architecture = process->architecture;
    struct process_thread thread = {
        .id = int_at(process, note, STATUS_THREAD_ID, 4),
        .signal = {int_at(process, note, STATUS_SIGNAL, 2), .offset = offset_of(process, note)},
        .offset = offset_of(process, note),
    };
    struct cursor times = field_at(process, note, STATUS_TIMES);
    thread.user_seconds = take_time(&times);
    thread.system_seconds = take_time(&times);

    struct cursor registers = field_at(process, note, STATUS_REGISTERS);
    for (int i = 0; i < architecture->register_count; i++)
        register_set(&thread.registers, i, cursor_number(&registers, 8));
    if (registers.has_failed)
        return false;

    if (architecture->thread_pointer != NO_REGISTER)
        thread.thread_pointer =
            known_integer((int64_t)thread.registers.values[architecture->thread_pointer]);
    VECTOR_ADD(&process->arena, process->threads, thread);
    return true;
}

static struct slice take_text(struct cursor *fields, size_t size)
{
    struct slice text = cursor_bytes(fields, size);
    return slice_trim(slice_first(text, strnlen(text.data, text.size)));
}

static void read_process_info(struct process *process, struct slice note)
{
    struct cursor fields = field_at(process, note, INFO_NAME);
    process->name = take_text(&fields, INFO_NAME_SIZE);
    process->arguments = take_text(&fields, INFO_ARGUMENTS_SIZE);
    if (fields.has_failed)
        return;
    process->id = known_integer(int_at(process, note, INFO_PROCESS_ID, 4));
    process->parent_id = known_integer(int_at(process, note, INFO_PARENT_ID, 4));
    process->group_id = known_integer(int_at(process, note, INFO_GROUP_ID, 4));

    /* An emulator leaves the flags empty. */
    struct cursor field = field_at(process, note, INFO_FLAGS);
    uint64_t flags = cursor_number(&field, 8);
    process->is_forked = (struct integer){flags != 0, (flags & FORKED_WITHOUT_EXEC) != 0};
}

static void read_signal(const struct process *process, struct process_thread *thread,
                        struct slice note)
{
    struct cursor fields = field_at(process, note, SIGNAL_FIELDS);
    uint64_t address = cursor_number(&fields, 8);
    if (fields.has_failed)
        return;
    thread->signal = (struct signal_record){
        .number = int_at(process, note, 0, 4),
        .has_details = true,
        .code = int_at(process, note, SIGNAL_CODE, 4),
        .address = address,
        .sender = int_at(process, note, SIGNAL_FIELDS, 4),
        .offset = offset_of(process, note),
    };
}

static bool read_file_mappings(struct process *process, struct slice note)
{
    struct cursor entries = field_at(process, note, 0);
    uint64_t count = cursor_number(&entries, 8);
    uint64_t page_size = cursor_number(&entries, 8);
    if (count > entries.rest.size / FILE_ENTRY_SIZE)
        return false;

    struct cursor paths = field_at(process, entries.rest, count * FILE_ENTRY_SIZE);
    for (; count > 0; count--) {
        struct file_mapping mapping;
        mapping.start = cursor_number(&entries, 8);
        mapping.end = cursor_number(&entries, 8);
        mapping.file_offset = cursor_number(&entries, 8) * page_size;
        mapping.path = cursor_string(&paths).data;

        bool is_in_order = process->file_mappings.count == 0 ||
                           VECTOR_LAST(process->file_mappings)->end <= mapping.start;
        if (paths.has_failed || mapping.end <= mapping.start || !is_in_order)
            return false;
        VECTOR_ADD(&process->arena, process->file_mappings, mapping);
    }
    return true;
}

static void read_extra_registers(const struct process *process, struct process_thread *thread,
                                 const struct elf_note *note)
{
    if (note->type == NT_ARM_TLS) {
        struct cursor field = field_at(process, note->contents, 0);
        thread->thread_pointer.value = (int64_t)cursor_number(&field, 8);
        thread->thread_pointer.known = !field.has_failed;
    } else if (note->type == NT_X86_XSTATE || note->type == NT_PPC_VSX) {
        thread->vector_notes.extended = note->contents;
    } else if (note->type == NT_PPC_VMX) {
        thread->vector_notes.altivec = note->contents;
    }
}

/* The notes that follow a thread's status belong to that thread. */
static bool read_note(struct process *process, const struct elf_note *note)
{
    /* After a damaged note, they may be those of a thread whose status was lost. */
    bool has_owner = process->threads.count > 0 && process->has_all_notes;
    struct process_thread *thread = has_owner ? VECTOR_LAST(process->threads) : NULL;
    if (slice_equals(note->owner, "LINUX") && thread)
        read_extra_registers(process, thread, note);
    if (!slice_equals(note->owner, "CORE"))
        return true;

    switch (note->type) {
    case NT_PRSTATUS:
        return read_thread(process, note->contents);
    case NT_FILE:
        return read_file_mappings(process, note->contents);
    case NT_PRPSINFO:
        read_process_info(process, note->contents);
        break;
    case NT_AUXV:
        process->auxiliary_vector = note->contents;
        break;
    case NT_FPREGSET:
        if (thread)
            thread->vector_notes.floats = note->contents;
        break;
    case NT_SIGINFO:
        if (thread)
            read_signal(process, thread, note->contents);
        break;
    default:
        break;
    }
    return true;
}

static void mark_damage(struct process *process, uint64_t offset)
{
    if (process->has_all_notes)
        process->bad_note_offset = offset;
    process->has_all_notes = false;
}

static void read_segment(struct process *process, const struct elf_segment *segment)
{
    struct slice bytes = elf_segment_bytes(process->bytes, segment);
    struct cursor notes = field_at(process, bytes, 0);
    uint64_t offset = segment->offset;
    for (struct elf_note note; elf_next_note(&notes, &note);
         offset = offset_of(process, notes.rest)) {
        /* Zeroed bytes would pass for empty notes. */
        if (note.owner.size == 0 || !read_note(process, &note))
            mark_damage(process, offset);
    }
    if (notes.has_failed || bytes.size < segment->file_size)
        mark_damage(process, offset);
}

void notes_read(struct process *process)
{
    const struct elf_segment *notes = elf_find_segment(&process->headers, PT_NOTE);
    process->has_all_notes = notes != NULL;
    if (notes)
        read_segment(process, notes);

    /* Only gdb gives a core section headers; the kernel has one only for a very large count. */
    bool has_signal_details =
        process->threads.count > 0 && process->threads.items[0].signal.has_details;
    if (process->headers.sections_offset != 0 && process->headers.segments.count < PN_XNUM)
        process->writer = WRITER_DEBUGGER;
    else if (!has_signal_details && process->file_mappings.count == 0 && process->has_all_notes)
        process->writer = WRITER_EMULATOR;
}

uint64_t notes_auxiliary_value(const struct process *process, uint64_t type)
{
    struct cursor entries = field_at(process, process->auxiliary_vector, 0);
    while (!entries.has_failed) {
        uint64_t found = cursor_number(&entries, 8);
        uint64_t value = cursor_number(&entries, 8);
        if (found == type)
            return value;
    }
    return 0;
}
