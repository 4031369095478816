/* Turns a process into a dump, in a child process because libdw can crash on damaged files. */
#include "parsers/core/core.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/isolate.h"
#include "base/units.h"
#include "parsers/archive/member_name.h"
#include "parsers/core/process.h"
#include "parsers/mapped_input.h"

enum {
    RANDOM_SIZE = 16
};

struct job {
    const struct source *source;
    const struct mapped_input *input;
    const struct core_options *options;
    const char *earlier_failure; /* why libdw is not used, if it is not */
    image_examiner *examine;
};

static void add_property(struct dump *dump, const char *name, struct slice value)
{
    struct property property = {"dump", name, arena_copy(&dump->arena, value),
                                .may_be_secret = true};
    if (value.size > 0)
        VECTOR_ADD(&dump->arena, dump->properties, property);
}

static void add_damage(struct dump *dump, uint64_t offset, bool is_cut, const char *message)
{
    struct damage damage = {message, known_integer((int64_t)offset), .is_cut = is_cut};
    VECTOR_ADD(&dump->arena, dump->damage, damage);
}

/* NULL if it is whole. */
static const char *describe_cut(const struct process *process, struct arena *arena)
{
    uint64_t size = 0;
    VECTOR_FOR_EACH (segment, process->headers.segments) {
        uint64_t end = segment->offset + segment->file_size;
        if (segment->file_size > 0 && end > size)
            size = end;
    }
    if (!process->headers.has_all_segments)
        return "the core is cut short inside its list of segments";
    if (size <= process->bytes.size)
        return NULL;

    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_add(&text, "the core is cut short: ");
    units_add_size(&text, (double)(size - process->bytes.size));
    buffer_add(&text, " after the first ");
    units_add_size(&text, (double)process->bytes.size);
    buffer_add(&text, " are missing");
    return arena_copy(arena, buffer_slice(&text));
}

static void record_damage(const struct job *job, const struct process *process, struct dump *dump)
{
    const char *cut = describe_cut(process, &dump->arena);
    if (cut)
        add_damage(dump, process->bytes.size, true, cut);
    if (job->source->fault)
        add_damage(dump, process->bytes.size, false, dump_copy(dump, job->source->fault));
    if (!process->has_all_notes)
        add_damage(dump, process->bad_note_offset, false,
                   "a note cannot be read, so threads may be missing");
    if (job->earlier_failure) {
        add_damage(
            dump, 0, false,
            arena_format(
                &dump->arena,
                "%s, so the core was read again without debug information or unwind tables%s",
                job->earlier_failure,
                job->examine == job->options->examine ? ""
                                                      : ", and its threads were not replayed"));
    }
}

/* A core has no clock, so its file's time stands in. */
static void record_time(const struct job *job, struct dump *dump)
{
    struct timespec modified = job->source->modified;
    struct tm local, utc;
    if (!modified.tv_sec || !localtime_r(&modified.tv_sec, &local) ||
        !gmtime_r(&modified.tv_sec, &utc))
        return;
    int milliseconds = (int)(modified.tv_nsec / 1000000);
    dump->taken_at = dump_format_time(dump, &local, milliseconds);
    dump->taken_at_utc = dump_format_time(dump, &utc, milliseconds);
}

static void record_process(const struct process *process, struct dump *dump)
{
    static const char *const writers[] = {
        [WRITER_KERNEL] = "kernel", [WRITER_DEBUGGER] = "debugger", [WRITER_EMULATOR] = "emulator"};

    /* The kernel gives each new program random bytes, which tell it from an earlier one's pid. */
    struct slice random = slice_first(
        memory_dumped_at(process, notes_auxiliary_value(process, AT_RANDOM)), RANDOM_SIZE);
    dump->pid = process->id;
    dump->process_key =
        hash_slice(hash_slice((uint64_t)process->id.value, process->auxiliary_vector), random);
    dump->os = "Linux";
    dump->world_stopped = known_integer(true);
    dump->threads_complete = process->has_all_notes;
    add_property(dump, "Written by", slice_of(writers[process->writer]));
    add_property(dump, "Program", process->name);
    add_property(dump, "Command line", process->arguments);
    if (process->parent_id.value > 0) {
        const char *id = arena_format(&dump->arena, "%" PRId64, process->parent_id.value);
        add_property(dump, "Parent process", slice_of(id));
    }
    if (process->is_forked.known)
        add_property(dump, "Started by", slice_of(process->is_forked.value ? "fork" : "exec"));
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
        if (!name)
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

static void record_mappings(const struct process *process, struct dump *dump)
{
    const struct file_mapping *previous = NULL;
    VECTOR_FOR_EACH (segment, process->segments) {
        /* Each path is stored once, so that many segments cannot multiply a long one. */
        const struct file_mapping *file = memory_file_mapping_at(process, segment->address);
        const char *path = file && file != previous ? dump_copy(dump, file->path) : NULL;
        previous = file ? file : previous;

        struct mapping row = {
            .start = (int64_t)segment->address,
            .end = (int64_t)(segment->address + segment->memory_size),
            .permissions = {segment->flags & PF_R ? 'r' : '-', segment->flags & PF_W ? 'w' : '-',
                            segment->flags & PF_X ? 'x' : '-'},
            .path = path,
            .dumped_bytes = (int64_t)memory_dumped_at(process, segment->address).size,
        };
        VECTOR_ADD(&dump->arena, dump->mappings, row);
    }
}

static void record_core(const struct job *job, struct process *process, struct dump *dump)
{
    record_time(job, dump);
    /* gcore writes no CPU times, so only the time tells apart two snapshots of a stuck process. */
    if (process->writer == WRITER_DEBUGGER && dump->taken_at_utc)
        dump->digest = hash_slice(dump->digest, slice_of(dump->taken_at_utc));
    record_damage(job, process, dump);
    record_process(process, dump);
    if (process->lacks_libraries)
        dump_add_caveat(dump, "libraries-unknown", "the list of libraries could not be read", 0);
    record_mappings(process, dump);
    record_threads(process, dump);
    system_calls_record(process, dump);
    glibc_record_threads(process);
    unwind_record(process, dump);
    futex_record(process, dump);
    signals_record(process, dump);
    glibc_record_process(process, dump);
    if (job->examine) {
        struct image image = image_of(process);
        job->examine(&image, dump);
    }
}

static struct error *check_is_evidence(const struct job *job, struct process *process)
{
    if (!process_is_core(process) && !job->options->accepts_programs)
        return error_unrecognised(
            "is a program or library, not a core dump; a core's program goes after --exe");
    if (!process_is_core(process) || process->threads.count > 0)
        return NULL;

    const char *cut = describe_cut(process, &process->arena);
    if (cut)
        return error_new("%s, and with them all its threads", cut);
    return error_new("is an ELF core dump with no Linux thread in it");
}

/* It runs in the child, whose exit frees everything. */
static struct error *build_dump(void *context, struct arena *shared, void **result)
{
    const struct job *job = context;
    struct process process;
    TRY(process_open(&process, job->source->path, job->input->bytes));
    TRY(check_is_evidence(job, &process));
    process.uses_libdw = !job->earlier_failure;
    modules_find(&process, &job->options->search);

    struct dump *dump = ARENA_NEW(shared, struct dump);
    dump->arena = *shared;
    dump->path = job->source->path;
    dump->kind = process_is_core(&process) ? "core" : "program";
    dump->architecture = process.architecture->name;
    dump->digest = dump->fingerprint = process_fingerprint(&process);
    dump->full_path = member_name_absolute(&dump->arena, dump->path);

    VECTOR_FOR_EACH (module, process.modules)
        record_module(&process, *module, dump);
    if (process_is_core(&process))
        record_core(job, &process, dump);
    *result = dump;
    return NULL;
}

struct error *core_read(struct source *source, const struct core_options *options,
                        struct dump_sink sink)
{
    CLEANUP(mapped_input_close) struct mapped_input input;
    TRY(mapped_input_open(&input, source));

    CLEANUP(isolation_release) struct isolation isolation = {0};
    struct job job = {source, &input, options, .examine = options->examine};
    void *dump;
    struct error *error = isolation_run(&isolation, build_dump, &job, READER_LIMITS, &dump);

    /* Threads, locks and symbols need nothing from libdw, nor from the examiner. */
    struct error *first = isolation.has_died ? error : NULL;
    if (first) {
        job.earlier_failure = first->message;
        error = isolation_run(&isolation, build_dump, &job, READER_LIMITS, &dump);
    }
    if (isolation.has_died && job.examine) {
        error_free(error);
        job.examine = NULL;
        error = isolation_run(&isolation, build_dump, &job, READER_LIMITS, &dump);
    }
    error_free(first);
    return error ? error : sink.accept(sink.context, dump);
}

struct error *core_check_program(const char *path)
{
    if (access(path, R_OK) != 0)
        return error_from_errno("cannot open");
    CLEANUP(arena_release) struct arena arena = {0};
    struct elf_file *file = elf_file_open(&arena, path);
    elf_file_close(file);
    return file && file->headers.type != ET_REL ? NULL : error_new("is not a 64-bit ELF program");
}
