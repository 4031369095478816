#include "parsers/bundle.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "parsers/archive/member_name.h"
#include "parsers/elf/headers.h"

enum {
    MAX_CANDIDATES = 32,
    MAX_LINK_CHAIN = 8,
};

void bundle_release(struct bundle *bundle)
{
    spool_close(&bundle->spool);
    arena_release(&bundle->arena);
    *bundle = (struct bundle){0};
}

bool bundle_recognises(struct slice head)
{
    return slice_starts_with(head, ELFMAG);
}

static void prepare_to_change(const struct bundle *bundle)
{
    if (bundle->is_shared)
        parallel_take_turn();
}

static void index_program(struct bundle *bundle, struct slice key, struct bundled_file *file)
{
    bundled_files *files = map_get(&bundle->programs_by_key, hash_slice(0, key));
    if (!files) {
        files = ARENA_NEW(&bundle->arena, bundled_files);
        map_put(&bundle->programs_by_key, &bundle->arena, hash_slice(0, key), files);
    }
    VECTOR_ADD(&bundle->arena, *files, file);
}

static struct error *read_build_id(struct bundle *bundle, struct bundled_file *file)
{
    CLEANUP(file_range_unmap) struct slice bytes;
    TRY(file_range_map(file->range, false, &bytes));

    CLEANUP(arena_release) struct arena arena = {0};
    struct elf_headers headers;
    const char *id =
        elf_read_headers(&arena, bytes, &headers) ? elf_build_id(&arena, bytes, &headers) : NULL;
    file->build_id = id ? arena_copy(&bundle->arena, slice_of(id)) : NULL;
    return NULL;
}

static struct error *add_program(struct bundle *bundle, struct bundled_file *file)
{
    TRY(read_build_id(bundle, file));
    VECTOR_ADD(&bundle->arena, bundle->programs, file);
    index_program(bundle, member_name_base(slice_of(file->name)), file);
    if (file->build_id)
        index_program(bundle, slice_of(file->build_id), file);
    return NULL;
}

/* Of relocatable files only those from dwz are of use, and a build leaves thousands of others. */
static bool can_serve(const struct elf_headers *headers, const char *name)
{
    struct slice rest = slice_of(name);
    return headers->is_64_bit && !(headers->type == ET_REL && slice_drop_suffix(&rest, ".o"));
}

struct error *bundle_add(struct bundle *bundle, struct source *source, bool can_reread)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct elf_headers headers;
    bool is_core =
        !elf_read_headers(&arena, source_head(source), &headers) || headers.type == ET_CORE;
    if (!is_core && !can_serve(&headers, source->path))
        return error_unrecognised("is an ELF file, but no core dump, 64-bit program or library");

    prepare_to_change(bundle);
    struct bundled_file *file = ARENA_NEW(&bundle->arena, struct bundled_file);
    file->name = arena_copy(&bundle->arena, slice_of(source->path));
    file->modified = source->modified;
    file->is_spooled = !source->can_reopen && !(is_core && can_reread);
    file->range = (struct file_range){source->descriptor, .size = source->file_size};
    if (file->is_spooled)
        TRY(spool_add(&bundle->spool, source, &file->range));
    if (!is_core) {
        TRY(source_check(source));
        return add_program(bundle, file);
    }

    if (source->fault)
        file->fault = arena_copy(&bundle->arena, slice_of(source->fault));
    VECTOR_ADD(&bundle->arena, bundle->cores, file);
    return NULL;
}

struct error *bundle_add_text(struct bundle *bundle, struct source *source, size_t max_size)
{
    prepare_to_change(bundle);
    CLEANUP(buffer_release) struct buffer contents = {0};
    for (size_t size = 1; size > 0;) {
        char block[SOURCE_HEAD_SIZE];
        TRY(source_read(source, block, sizeof(block), &size));
        buffer_add_slice(&contents, (struct slice){block, size});
        if (bundle->text_size + contents.size > max_size)
            return error_new("it passes the limit of %zu bytes for such files", max_size);
    }
    bundle->text_size += contents.size;
    struct slice *text = ARENA_NEW(&bundle->arena, struct slice);
    *text = (struct slice){arena_copy(&bundle->arena, buffer_slice(&contents)), contents.size};
    map_put(&bundle->texts, &bundle->arena, hash_slice(0, slice_of(source->path)), text);
    return NULL;
}

const struct slice *bundle_find_text(const struct bundle *bundle, const char *name)
{
    return bundle ? map_get(&bundle->texts, hash_slice(0, slice_of(name))) : NULL;
}

void bundle_add_link(struct bundle *bundle, const char *path, const char *target)
{
    if (strcmp(basename(path), basename(target)) != 0) {
        prepare_to_change(bundle);
        map_put(&bundle->links, &bundle->arena, hash_slice(0, slice_of(basename(path))),
                arena_copy(&bundle->arena, slice_of(basename(target))));
    }
}

/* How many directories and archives two names have in common. */
static size_t count_shared_levels(const char *a, const char *b)
{
    size_t count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/' || *a == '!';
    return count;
}

static int compare_candidates(const void *first, const void *second, void *near)
{
    const struct bundled_file *a = *(struct bundled_file *const *)first;
    const struct bundled_file *b = *(struct bundled_file *const *)second;
    size_t a_levels = count_shared_levels(a->name, near);
    size_t b_levels = count_shared_levels(b->name, near);
    if (a_levels != b_levels)
        return a_levels > b_levels ? -1 : 1;
    if (a->range.size != b->range.size)
        return a->range.size > b->range.size ? -1 : 1;
    return strcmp(a->name, b->name);
}

bundled_files bundle_find(const struct bundle *bundle, struct arena *arena, const char *key,
                          const char *near)
{
    bundled_files found = {0};
    for (int hops = 0; bundle && key && hops <= MAX_LINK_CHAIN; hops++) {
        uint64_t hash = hash_slice(0, slice_of(key));
        const bundled_files *files = map_get(&bundle->programs_by_key, hash);
        for (size_t i = 0; files && i < files->count; i++)
            VECTOR_ADD(arena, found, files->items[i]);
        key = map_get(&bundle->links, hash);
    }
    if (found.count > 0)
        qsort_r(found.items, found.count, sizeof(struct bundled_file *), compare_candidates,
                (void *)near);
    found.count = found.count < MAX_CANDIDATES ? found.count : MAX_CANDIDATES;
    return found;
}

static int compare_names(const void *first, const void *second)
{
    const struct bundled_file *a = *(struct bundled_file *const *)first;
    const struct bundled_file *b = *(struct bundled_file *const *)second;
    return strcmp(a->name, b->name);
}

void bundled_files_sort(bundled_files files)
{
    if (files.count > 0)
        qsort(files.items, files.count, sizeof(struct bundled_file *), compare_names);
}
