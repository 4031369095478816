/* A core as a file: its time, its damage, its segments, and what lies beside it. */
#include "parsers/core/core.h"

#include <unistd.h>

#include "base/hash.h"
#include "base/mapping.h"
#include "base/units.h"
#include "parsers/archive/member_name.h"
#include "parsers/core/attempts.h"
#include "parsers/core/process.h"
#include "parsers/mapped_input.h"
#include "parsers/procfs/copies.h"

struct job {
    const struct source *source;
    const struct mapped_input *input;
    const struct core_options *options;
};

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

static void record_proc_copies(const struct job *job, struct process *process, struct dump *dump)
{
    struct map thread_ids = {0};
    VECTOR_FOR_EACH (thread, process->threads) {
        map_put(&thread_ids, &process->arena, (uint64_t)thread->id, thread);
        if (thread->inner_id.known)
            map_put(&thread_ids, &process->arena, (uint64_t)thread->inner_id.value, thread);
    }
    proc_copies_record(dump, job->options->search.bundle, &thread_ids);
}

static void record_core(const struct job *job, struct process *process, image_examiner *examine,
                        struct dump *dump)
{
    /* A core has no clock, so its file's time stands in. */
    dump_set_time(dump, job->source->modified);
    /* gcore writes no CPU times, so only the time tells apart two snapshots of a stuck process. */
    if (process->writer == WRITER_DEBUGGER && dump->taken_at_utc)
        dump->digest = hash_slice(dump->digest, slice_of(dump->taken_at_utc));
    record_damage(job, process, dump);
    record_mappings(process, dump);
    record_state(process, examine, dump);
    record_proc_copies(job, process, dump);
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

static struct error *read_process(const struct job *job, struct means means, struct dump *dump)
{
    CLEANUP(process_close) struct process process;
    TRY(process_open(&process, job->source->path, job->input->bytes));
    TRY(check_is_evidence(job, &process));
    process.uses_libdw = means.uses_libdw;
    modules_find(&process, &job->options->search);

    dump->path = job->source->path;
    dump->kind = process_is_core(&process) ? "core" : "program";
    dump->digest = dump->fingerprint = process_fingerprint(&process);
    dump->full_path = member_name_absolute(&dump->arena, dump->path);
    record_modules(&process, dump);
    if (process_is_core(&process))
        record_core(job, &process, means.examine, dump);
    return NULL;
}

/* A change would explain any failure, and makes a success false. */
static struct error *build_dump(const void *context, struct means means, struct dump *dump)
{
    const struct job *job = context;
    mapping_take_loss();
    struct error *error = read_process(job, means, dump);
    if (mapping_take_loss())
        error = error_prefer(
            error_new("it, or a file of its program, shrank or could not be read from its disk"),
            error);
    return error_prefer(source_check_unchanged(job->source), error);
}

struct error *core_read(struct source *source, const struct core_options *options,
                        struct dump_sink sink)
{
    CLEANUP(mapped_input_close) struct mapped_input input;
    TRY(mapped_input_open(&input, source));
    struct error *error =
        attempts_build(build_dump, &(struct job){source, &input, options}, options->examine, sink);
    /* A core that is cut makes its reader crash. */
    return error ? error_prefer(source_check_unchanged(source), error) : NULL;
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
