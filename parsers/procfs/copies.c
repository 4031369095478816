#include "parsers/procfs/copies.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/hash.h"
#include "parsers/archive/member_name.h"
#include "parsers/procfs/status.h"
#include "parsers/procfs/timers.h"

struct copy {
    const char *path; /* NULL if there is none */
    struct slice text;
    bool names_process; /* its name has the pid, or the core's name */
};

const char *proc_copy_kind(struct slice head)
{
    if (proc_timers_recognises(head))
        return "timers";
    return proc_status_recognises(head) ? "status" : NULL;
}

bool proc_copy_has_name(const char *path)
{
    struct slice name = member_name_base(slice_of(path));
    return slice_contains(name, "timers") || slice_contains(name, "status");
}

static void refuse(struct dump *dump, const struct copy *copy, const char *reason)
{
    const char *message = arena_format(&dump->arena, "%s was not used: %s", copy->path, reason);
    dump_add_caveat(dump, "copy-refused", message, proc_add_record(dump, copy->path, reason));
}

static bool read_copy(struct dump *dump, const struct bundle *bundle, struct copy *copy)
{
    const struct slice *bundled = bundle_find_text(bundle, copy->path);
    if (bundled) {
        copy->text = *bundled;
        return true;
    }

    /* Opening a named pipe would wait for ever. */
    struct stat status;
    if (stat(copy->path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    CLEANUP(buffer_release) struct buffer text = {0};
    struct error *error = file_read(copy->path, MAX_PROC_COPY_SIZE, &text);
    bool is_read = !error;
    error_free(error);
    if (text.size > MAX_PROC_COPY_SIZE)
        refuse(dump, copy, "it is too large");
    if (is_read)
        copy->text = (struct slice){arena_copy(&dump->arena, buffer_slice(&text)), text.size};
    return is_read;
}

/* A process that has no timers has an empty file. */
static bool is_of_kind(struct slice text, const char *kind)
{
    const char *found = text.size ? proc_copy_kind(slice_first(text, SOURCE_HEAD_SIZE)) : "timers";
    return found && strcmp(found, kind) == 0;
}

static struct copy find_copy(struct dump *dump, const struct bundle *bundle, const char *kind)
{
    struct arena *arena = &dump->arena;
    struct slice core = member_name_base(slice_of(dump->path));
    struct slice directory = slice_first(slice_of(dump->path), strlen(dump->path) - core.size);
    int64_t pid = dump->pid.value;
    const struct {
        const char *name;
        bool names_process;
    } places[] = {
        {arena_format(arena, "%.*s.%s", SLICE_ARGS(core), kind), true},
        {arena_format(arena, "%s.%" PRId64, kind, pid), true},
        {arena_format(arena, "%" PRId64 ".%s", pid, kind), true},
        {arena_format(arena, "%" PRId64 "/%s", pid, kind), true},
        {arena_format(arena, "proc/%" PRId64 "/%s", pid, kind), true},
        {kind},
        {arena_format(arena, "%s.txt", kind)},
    };
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct copy copy = {arena_format(arena, "%.*s%s", SLICE_ARGS(directory), places[i].name),
                            .names_process = places[i].names_process};
        if (read_copy(dump, bundle, &copy) && is_of_kind(copy.text, kind))
            return copy;
    }
    return (struct copy){0};
}

static bool record_status(struct dump *dump, const struct copy *copy, const struct map *thread_ids)
{
    /* The core and the copy may be from different sides of a PID namespace. */
    struct proc_status status = proc_status_parse(copy->text);
    if (status.process_id.value != dump->pid.value &&
        status.inner_process_id.value != dump->pid.value &&
        !map_get(thread_ids, (uint64_t)status.process_id.value)) {
        refuse(dump, copy, "it is of another process");
        return false;
    }
    proc_status_record(&status, copy->path, dump);
    dump->digest = hash_slice(dump->digest, copy->text);
    return true;
}

static bool aims_at_any(proc_timers timers, const struct map *thread_ids)
{
    VECTOR_FOR_EACH (timer, timers) {
        if (timer->target.known && map_get(thread_ids, (uint64_t)timer->target.value))
            return true;
    }
    return false;
}

void proc_copies_record(struct dump *dump, const struct bundle *bundle,
                        const struct map *thread_ids)
{
    if (!dump->pid.known || strcmp(dump->path, "-") == 0)
        return;
    struct copy status = find_copy(dump, bundle, "status");
    bool has_own_status = status.path && record_status(dump, &status, thread_ids);

    struct copy copy = find_copy(dump, bundle, "timers");
    if (!copy.path)
        return;

    /* Every timer of another process would seem to aim at a thread that has gone. */
    proc_timers timers = proc_timers_parse(&dump->arena, copy.text);
    bool is_vouched_for = copy.names_process || (has_own_status && !status.names_process);
    if (is_vouched_for || aims_at_any(timers, thread_ids)) {
        proc_timers_record(timers, dump->threads_complete ? thread_ids : NULL, copy.path, dump);
        dump->digest = hash_slice(dump->digest, copy.text);
    } else if (timers.count > 0) {
        refuse(dump, &copy, "nothing shows that it is of this process");
    }
}
