#include "cli/sampler.h"

#include "base/clock.h"
#include "cli/terminal.h"
#include "schema/writer.h"

enum {
    MAX_SAMPLED_PROCESSES = 256,
    MAX_SILENT_SECONDS = 3 * JVM_PATIENCE_SECONDS,
};

static struct error *store_dump(void *db, struct dump *dump)
{
    return writer_add_dump(db, dump);
}

struct error *sampler_store(struct sampler *sampler, const struct snapshot *snapshot)
{
    struct dump_sink sink = {store_dump, sampler->db};
    return error_within(snapshot_read(snapshot, &sampler->options->core, sink), "process %d",
                        snapshot->name.id);
}

static struct error *add_thread_dump(struct sampler *sampler, struct snapshot *snapshot)
{
    struct jvm_dump dump = {0};
    struct error *error = jvm_request_dump(snapshot, sampler->waiter, &dump);
    if (!error)
        error = input_read_bytes(sampler->db, dump.path, buffer_slice(&dump.text));
    buffer_release(&dump.text);
    return error;
}

static void ask_jvm(struct sampler *sampler, struct snapshot *snapshot)
{
    if (jvm_recognise(snapshot) == JVM_NONE ||
        process_names_have(sampler->silent_jvms, snapshot->name))
        return;
    double start = clock_seconds();
    struct error *error =
        sampler->silent_seconds < MAX_SILENT_SECONDS
            ? add_thread_dump(sampler, snapshot)
            : error_new("it was not asked, as others had kept us waiting in vain");
    if (error) {
        sampler->silent_seconds += clock_seconds() - start;
        snapshot->jvm_trouble = arena_copy(&snapshot->arena, slice_of(error->message));
        VECTOR_ADD(&sampler->db->arena, sampler->silent_jvms, snapshot->name);
        error_free(error);
    }
}

static struct error *take(struct sampler *sampler, struct snapshot *snapshot,
                          struct process_name name)
{
    struct snapshot_options options = {sampler->options->sampling.max_copy, sampler->is_gentle};
    TRY(snapshot_take(snapshot, name, options));
    ask_jvm(sampler, snapshot);
    return NULL;
}

struct error *sampler_take(struct sampler *sampler, struct process_name name, const char **refusal)
{
    CLEANUP(snapshot_release) struct snapshot snapshot;
    TRY(take(sampler, &snapshot, name));
    if (snapshot.refusal)
        *refusal = arena_copy(&sampler->db->arena, slice_of(snapshot.hindrance));
    return sampler_store(sampler, &snapshot);
}

void sampler_take_each(struct sampler *sampler, process_names names)
{
    CLEANUP(arena_release) struct arena arena = {0};
    const char *omission = NULL;
    if (names.count > MAX_SAMPLED_PROCESSES) {
        omission =
            arena_format(&arena, "Only %d of %zu processes were sampled, the rarest sorts first",
                         MAX_SAMPLED_PROCESSES, names.count);
        names = process_names_thin_out(&arena, names, MAX_SAMPLED_PROCESSES);
    }
    VECTOR_FOR_EACH (name, names) {
        CLEANUP(snapshot_release) struct snapshot snapshot;
        struct error *absence = take(sampler, &snapshot, *name);
        if (absence) {
            error_free(absence);
            continue;
        }
        bool goes_on = sampler->waiter.wait(sampler->waiter.context, 0);
        if (!goes_on && name != VECTOR_LAST(names))
            omission = "The sampling was interrupted before it had reached every process";
        snapshot.omission = omission;
        omission = NULL;
        terminal_complain(sampler_store(sampler, &snapshot));
        if (!goes_on)
            return;
    }
}
