/* Turns a process into a dump: all that a core and a live process have in common. */
#include <inttypes.h>

#include "base/hash.h"
#include "parsers/core/process.h"

enum {
    RANDOM_SIZE = 16
};

static void add_id(struct dump *dump, const char *name, struct integer id)
{
    if (id.value > 0)
        dump_add_property(dump, name, slice_of(arena_format(&dump->arena, "%" PRId64, id.value)));
}

static void record_process(const struct process *process, struct dump *dump)
{
    static const char *const writers[] = {[WRITER_KERNEL] = "kernel",
                                          [WRITER_DEBUGGER] = "debugger",
                                          [WRITER_EMULATOR] = "emulator",
                                          [WRITER_CAPTURE] = "triage"};

    /* The kernel gives each new program random bytes, which tell it from an earlier one's pid. */
    struct slice random = slice_first(
        memory_dumped_at(process, notes_auxiliary_value(process, AT_RANDOM)), RANDOM_SIZE);
    dump->pid = process->id;
    dump->process_key =
        hash_slice(hash_slice((uint64_t)process->id.value, process->auxiliary_vector), random);
    dump->os = "Linux";
    dump->world_stopped = known_integer(!process->was_running);
    dump->threads_complete = process->has_all_notes;
    dump_add_property(dump, "Written by", slice_of(writers[process->writer]));
    dump_add_property(dump, "Program", process->name);
    dump_add_property(dump, "Command line", process->arguments);
    add_id(dump, "Parent process", process->parent_id);
    add_id(dump, "Process group", process->group_id);
    if (process->is_forked.known)
        dump_add_property(dump, "Started by", slice_of(process->is_forked.value ? "fork" : "exec"));
}

/* By hand, because a large core has tens of thousands of registers. */
static void add_hexadecimal(struct buffer *text, uint64_t number)
{
    char digits[sizeof(number) * 2];
    size_t start = sizeof(digits);
    do {
        digits[--start] = "0123456789abcdef"[number % 16];
        number /= 16;
    } while (number);
    buffer_add_slice(text, (struct slice){digits + start, sizeof(digits) - start});
}

static const char *registers_as_json(const struct process *process,
                                     const struct registers *registers, struct dump *dump)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    for (int i = 0; i < process->architecture->register_count; i++) {
        const char *name = process->architecture->register_names[i];
        if (!name || !register_is_known(registers, i))
            continue;
        buffer_add(&text, text.size ? "\",\"" : "{\"");
        buffer_add(&text, name);
        buffer_add(&text, "\":\"0x");
        add_hexadecimal(&text, registers->values[i]);
    }
    buffer_add(&text, "\"}");
    return arena_copy(&dump->arena, buffer_slice(&text));
}

static void record_threads(struct process *process, struct dump *dump)
{
    struct map ids = {0};
    VECTOR_FOR_EACH (thread, process->threads) {
        struct thread *row = dump_add_thread(dump);
        thread->row = row;
        row->listed = true;
        row->native_id = known_integer(thread->id);
        row->key = map_get(&ids, (uint64_t)thread->id) ? ~thread->offset : (uint64_t)thread->id;
        map_put(&ids, &process->arena, row->key, row);
        if (!thread->registers.known)
            continue;
        row->stack_pointer =
            known_integer((int64_t)thread->registers.values[process->architecture->stack_pointer]);
        row->registers = registers_as_json(process, &thread->registers, dump);

        /* Only the kernel fills these in, and for the main thread it gives the whole process's. */
        bool is_total = thread->id == process->id.value && process->threads.count > 1;
        if (process->writer == WRITER_KERNEL && !is_total) {
            row->user_seconds = thread->user_seconds;
            row->system_seconds = thread->system_seconds;
            row->cpu_seconds =
                known_real(thread->user_seconds.value + thread->system_seconds.value);
        }
    }
}

static const char *symbol_level(const struct module *module)
{
    if (elf_file_has_dwarf(module->dwarf_file))
        return "debug";
    if (elf_file_section(module->file, ".symtab") ||
        elf_file_section(module->debug_file, ".symtab"))
        return "symbols";
    return module->file ? "exports" : "none";
}

static void record_module(const struct process *process, const struct module *module,
                          struct dump *dump)
{
    struct loaded_module row = {
        .path = dump_copy(dump, module->path),
        .start = (int64_t)module->start,
        .end = (int64_t)module->end,
        .bias = (int64_t)module->bias,
        .is_executable = module->is_executable,
        .build_id = dump_copy(dump, module->build_id),
        .file = module->file ? dump_copy(dump, module->file->path) : NULL,
        .debug_file = module->debug_file ? dump_copy(dump, module->debug_file->path) : NULL,
        .is_verified = {module->file != NULL, module->is_verified},
        .symbols = symbol_level(module),
        .wrong_file = dump_copy(dump, module->wrong_path),
        .wrong_build_id = dump_copy(dump, module->wrong_build_id),
    };
    row.input_line =
        dump_add_record(dump, memory_offset_in_core(process, module->start), row.path, NULL);
    VECTOR_ADD(&dump->arena, dump->modules, row);

    /* The same core with better symbols is worth storing again. */
    dump->digest = hash_slice(dump->digest, slice_of(row.symbols));
}

void record_modules(const struct process *process, struct dump *dump)
{
    dump->architecture = process->architecture->name;
    VECTOR_FOR_EACH (module, process->modules)
        record_module(process, *module, dump);
}

void record_state(struct process *process, image_examiner *examine, struct dump *dump)
{
    record_process(process, dump);
    if (process->lacks_libraries)
        dump_add_caveat(dump, "libraries-unknown", "the list of libraries could not be read", 0);
    record_threads(process, dump);
    system_calls_record(process, dump);
    glibc_record_threads(process);
    unwind_record(process, dump);
    futex_record(process, dump);
    signals_record(process, dump);
    glibc_record_process(process, dump);

    /* A replay proves nothing on memory that was changing while it was read. */
    if (examine && !process->was_running) {
        struct image image = image_of(process);
        examine(&image, dump);
    }
}
