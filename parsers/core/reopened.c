#include "parsers/core/reopened.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "parsers/archive/member_name.h"
#include "parsers/core/core.h"

static void close_file(struct reopened_file *file)
{
    process_close(&file->process);
    file_range_unmap(&file->bytes);
    isolation_release(&file->isolation);
}

static struct error *map_file(struct reopened_file *file, const struct bundled_file *found)
{
    struct slice *bytes = &file->bytes;
    file->seal = (struct seal){0};
    if (found->is_spooled)
        return file_range_map(found->range, false, bytes);
    CLEANUP(source_close) struct source source;
    TRY(source_open(&source, found->name));
    file->seal = source.seal;
    return file_range_map((struct file_range){source.descriptor, .size = source.file_size}, false,
                          bytes);
}

static struct error *open_file(struct reopened_file *file, const struct bundled_file *found,
                               int64_t fingerprint)
{
    TRY(map_file(file, found));
    TRY(process_open(&file->process, found->name, file->bytes));
    if ((int64_t)process_fingerprint(&file->process) != fingerprint)
        return error_new("it has changed");
    return NULL;
}

/* An archive can hold several members of one name. */
static struct error *open_named_file(struct reopened_file *file, struct revisit *revisit,
                                     const char *name, int64_t fingerprint)
{
    TRY(revisit_file(revisit, name));
    struct error *error = revisit_explain_absence(revisit);
    const bundled_files lists[] = {revisit->bundle.cores, revisit->bundle.programs};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        VECTOR_FOR_EACH (found, lists[i]) {
            if (!error || strcmp((*found)->name, name) != 0)
                continue;
            error_free(error);
            close_file(file);
            error = open_file(file, *found, fingerprint);
        }
    }
    return error;
}

/* The files that served the core may have lain anywhere in its directory. */
static void gather_module_files(struct reopened *reopened, int64_t dump_id)
{
    struct arena *arena = &reopened->arena;
    CLEANUP(query_close)
    struct query rows = query_open(
        reopened->db,
        "SELECT file FROM modules WHERE dump_id = ?1 AND file NOT NULL"
        " UNION SELECT debug_file FROM modules WHERE dump_id = ?1 AND debug_file NOT NULL",
        VALUES(as_int(dump_id)));
    while (query_next(&rows)) {
        const char *name = member_name_absolute(arena, query_text(&rows, 0));
        if (name)
            error_free(revisit_file(&reopened->revisit, name));
    }
}

/* A shell keeps the file mapped for hours, and the next crash may write over it. */
static struct error *check_unchanged(const struct reopened_file *file)
{
    const char *path = file->process.path;
    return error_within(seal_check_at(&file->seal, path), "%s", path);
}

static struct error *find_file(struct reopened *reopened, int64_t dump_id,
                               struct reopened_file **found)
{
    *found = map_get(&reopened->by_dump, (uint64_t)dump_id);
    if (*found)
        return check_unchanged(*found);

    CLEANUP(query_close)
    struct query row = query_open(
        reopened->db,
        "SELECT path, fingerprint, (SELECT file FROM modules WHERE dump_id = ?1 AND is_executable)"
        " FROM binary_files WHERE dump_id = ?1",
        VALUES(as_int(dump_id)));
    if (!query_next(&row))
        return error_new("dump %" PRId64 " is not a core or a program", dump_id);
    if (query_is_null(&row, 0))
        return error_new("globals and memory need the original file, but it came from a pipe");

    struct reopened_file *file = ARENA_NEW(&reopened->arena, struct reopened_file);
    const char *path = arena_copy(&reopened->arena, query_slice(&row, 0));
    struct error *error = open_named_file(file, &reopened->revisit, path, query_int(&row, 1));
    if (error) {
        close_file(file);
        return error_within(error, "globals and memory need the original file %s", path);
    }

    gather_module_files(reopened, dump_id);
    struct file_search search = *reopened->search;
    search.bundle = &reopened->revisit.bundle;
    if (!search.executable)
        search.executable = query_text(&row, 2);
    modules_find(&file->process, &search);
    map_put(&reopened->by_dump, &reopened->arena, (uint64_t)dump_id, file);
    VECTOR_ADD(&reopened->arena, reopened->files, file);
    *found = file;
    return NULL;
}

static struct error *collect_globals(void *context, struct arena *shared, void **result)
{
    struct process *process = context;
    struct global_list *list = ARENA_NEW(shared, struct global_list);
    VECTOR_FOR_EACH (module, process->modules)
        globals_collect(*module, &process->arena, shared, list);
    *result = list;
    return NULL;
}

struct error *reopened_globals(struct reopened *reopened, int64_t dump_id,
                               const struct global_list **globals)
{
    struct reopened_file *file;
    TRY(find_file(reopened, dump_id, &file));
    if (!file->globals) {
        void *list;
        TRY(error_within(
            isolation_run(&file->isolation, collect_globals, &file->process, READER_LIMITS, &list),
            "%s: cannot read the globals", file->process.path));
        file->globals = list;
    }
    *globals = file->globals;
    return NULL;
}

static struct error *open_image(void *reopened, int64_t dump_id, struct image *image)
{
    struct reopened_file *file;
    TRY(find_file(reopened, dump_id, &file));
    *image = image_of(&file->process);
    return NULL;
}

static void release(void *context)
{
    struct reopened *reopened = context;
    VECTOR_FOR_EACH (file, reopened->files)
        close_file(*file);
    revisit_release(&reopened->revisit);
    arena_release(&reopened->arena);
    free(reopened);
}

void core_serve(struct db *db, const struct file_search *search, struct unpack_limits limits)
{
    struct reopened *reopened = memory_zeroed(1, sizeof(*reopened));
    *reopened = (struct reopened){db, search, {open_image, reopened}, {limits}};
    image_register_functions(db, &reopened->images);
    globals_table_register(reopened, release);
}
