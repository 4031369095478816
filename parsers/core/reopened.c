#include "parsers/core/reopened.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/memory.h"
#include "parsers/core/core.h"
#include "parsers/decompress.h"

static void close_file(struct reopened_file *file)
{
    process_close(&file->process);
    mapped_input_close(&file->input);
    isolation_release(&file->isolation);
}

static struct error *map_file(struct mapped_input *input, const char *path)
{
    CLEANUP(source_close) struct source source;
    TRY(source_open(&source, path));
    if (!decompress_recognises(source_head(&source)))
        return mapped_input_open(input, &source);

    CLEANUP(source_close) struct source unpacked;
    TRY(decompress_open(&unpacked, &source));
    return mapped_input_open(input, &unpacked);
}

static struct error *open_file(struct reopened_file *file, const char *path, int64_t fingerprint)
{
    /* The path comes from the case, and could name a pipe or a device. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return error_new("it is gone");
    TRY(map_file(&file->input, path));
    TRY(process_open(&file->process, path, file->input.bytes));
    if ((int64_t)process_fingerprint(&file->process) != fingerprint)
        return error_new("it has changed");
    return NULL;
}

static struct error *find_file(struct reopened *reopened, int64_t dump_id,
                               struct reopened_file **found)
{
    *found = map_get(&reopened->by_dump, (uint64_t)dump_id);
    if (*found)
        return NULL;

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
    struct error *error = open_file(file, path, query_int(&row, 1));
    if (error) {
        close_file(file);
        return error_within(error, "globals and memory need the original file %s", path);
    }

    struct file_search search = *reopened->search;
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
        TRY(error_within(isolation_run(&file->isolation, collect_globals, &file->process,
                                       READER_CPU_SECONDS, &list),
                         "%s: cannot read the globals", file->process.path));
        file->globals = list;
    }
    *globals = file->globals;
    return NULL;
}

static struct slice image_bytes_at(void *process, uint64_t address)
{
    return memory_at(process, address);
}

static const char *image_symbol_at(void *process, struct arena *arena, uint64_t address)
{
    return memory_symbol_at(process, arena, address);
}

static struct error *open_image(void *reopened, int64_t dump_id, struct image *image)
{
    struct reopened_file *file;
    TRY(find_file(reopened, dump_id, &file));
    *image = (struct image){&file->process, file->process.headers.is_big_endian, image_bytes_at,
                            image_symbol_at};
    return NULL;
}

static void release(void *context)
{
    struct reopened *reopened = context;
    VECTOR_FOR_EACH (file, reopened->files)
        close_file(*file);
    arena_release(&reopened->arena);
    free(reopened);
}

void core_serve(struct db *db, const struct file_search *search)
{
    struct reopened *reopened = memory_zeroed(1, sizeof(*reopened));
    *reopened = (struct reopened){db, search, {open_image, reopened}};
    image_register_functions(db, &reopened->images);
    globals_table_register(reopened, release);
}
