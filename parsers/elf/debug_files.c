/* Finds separate debug files, in the places where gdb looks. Only a proven match is taken. */
#include <elfutils/libdwelf.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/library.h"
#include "base/memory.h"
#include "parsers/elf/elf_file.h"

static const char system_directory[] = "/usr/lib/debug";

struct wanted {
    const char *build_id;
    GElf_Word checksum; /* from the debug link, for a file that has no build ID */
};

static struct elf_file *try_path(struct arena *arena, struct wanted wanted, const char *path)
{
    struct elf_file *file = elf_file_open(arena, path);
    if (!file)
        return NULL;

    bool matches = wanted.build_id ? file->build_id && strcmp(file->build_id, wanted.build_id) == 0
                                   : elf_file_checksum(file) == wanted.checksum;
    if (matches)
        return file;
    elf_file_close(file);
    return NULL;
}

/* The user's directories, then the sysroot's, then the system's. NULL past the last. */
static const char *debug_directory(struct arena *arena, const struct file_search *search,
                                   size_t index)
{
    if (index < search->debug_directory_count)
        return search->debug_directories[index];
    index -= search->debug_directory_count;
    if (search->sysroot && index-- == 0)
        return arena_format(arena, "%s%s", search->sysroot, system_directory);
    return index == 0 ? system_directory : NULL;
}

static struct elf_file *find_in_build_id_trees(struct arena *arena,
                                               const struct file_search *search,
                                               const char *build_id, const char *suffix)
{
    struct elf_file *file = NULL;
    const char *directory;
    for (size_t i = 0; !file && (directory = debug_directory(arena, search, i)); i++) {
        const char *path = arena_format(arena, "%s/.build-id/%.2s/%s%s", directory, build_id,
                                        build_id + 2, suffix);
        file = try_path(arena, (struct wanted){build_id}, path);
    }
    return file;
}

/* The library's own header would be one more package to build with, for three functions. */
static struct elf_file *ask_server(struct arena *arena, const struct file_search *search,
                                   const char *build_id, const char *request)
{
    static void *(*begin)(void);
    static int (*find)(void *client, const char *build_id, int binary_size, char **path);
    static void (*end)(void *client);
    if (!search->debuginfod_url)
        return NULL;

    const struct library_function functions[] = {
        {"debuginfod_begin", &begin}, {request, &find}, {"debuginfod_end", &end}};
    struct error *error = library_load(DEBUGINFOD_LIBRARY, functions, COUNT_OF(functions));
    setenv("DEBUGINFOD_URLS", search->debuginfod_url, true);
    void *client = error ? NULL : begin();
    error_free(error);
    if (!client)
        return NULL;

    CLEANUP(string_free) char *path = NULL;
    CLEANUP(descriptor_close) int descriptor = find(client, build_id, 0, &path);
    end(client);
    return descriptor >= 0 ? try_path(arena, (struct wanted){build_id}, path) : NULL;
}

static struct elf_file *find_by_name(struct arena *arena, const struct file_search *search,
                                     struct wanted wanted, const char *home, const char *name)
{
    struct elf_file *file = NULL;
    if (home)
        file = try_path(arena, wanted, arena_format(arena, "%s/%s", home, name));
    if (home && !file)
        file = try_path(arena, wanted, arena_format(arena, "%s/.debug/%s", home, name));

    const char *directory;
    for (size_t i = 0; !file && (directory = debug_directory(arena, search, i)); i++) {
        file = try_path(arena, wanted, arena_format(arena, "%s/%s", directory, name));
        if (home && !file)
            file = try_path(arena, wanted, arena_format(arena, "%s/%s/%s", directory, home, name));
    }
    return file;
}

static struct elf_file *follow_debug_link(struct arena *arena, const struct file_search *search,
                                          const struct elf_file *file)
{
    struct wanted wanted = {file->build_id};
    const char *link = dwelf_elf_gnu_debuglink(file->elf, &wanted.checksum);
    CLEANUP(string_free) char *home = link && file->path ? file_real_path(file->path) : NULL;
    if (!home)
        return NULL;
    *strrchr(home, '/') = '\0';
    return find_by_name(arena, search, wanted, home, basename(link));
}

struct elf_file *elf_find_debug_file(struct arena *arena, const struct file_search *search,
                                     const struct elf_file *file, const char *build_id,
                                     struct slice name)
{
    struct elf_file *found =
        build_id ? find_in_build_id_trees(arena, search, build_id, ".debug") : NULL;
    if (!found && file)
        found = follow_debug_link(arena, search, file);
    if (found || !build_id)
        return found;

    struct wanted wanted = {build_id};
    found = find_by_name(arena, search, wanted, NULL,
                         arena_format(arena, "%.*s.debug", SLICE_ARGS(name)));
    if (!found)
        found = find_by_name(arena, search, wanted, NULL, arena_copy(arena, name));
    return found ? found : ask_server(arena, search, build_id, "debuginfod_find_debuginfo");
}

struct elf_file *elf_find_shared_debug_file(struct arena *arena, const struct file_search *search,
                                            const struct elf_file *file, bool *is_needed)
{
    *is_needed = elf_rawdata(elf_file_section(file, ".gnu_debugaltlink"), NULL) != NULL;
    struct shared_debug_link link;
    if (!elf_file_shared_debug_link(arena, file, &link))
        return NULL;
    const char *path = link.path;
    struct wanted wanted = {link.build_id};

    CLEANUP(string_free) char *home = file->path ? file_real_path(file->path) : NULL;
    if (path[0] != '/' && home)
        path = arena_format(arena, "%.*s%s", (int)(basename(home) - home), home, path);
    struct elf_file *found = try_path(arena, wanted, path);
    if (!found && search->sysroot)
        found = try_path(arena, wanted, arena_format(arena, "%s/%s", search->sysroot, path));
    return found ? found
                 : elf_find_debug_file(arena, search, NULL, wanted.build_id,
                                       slice_of(basename(path)));
}

struct elf_file *elf_find_by_build_id(struct arena *arena, const struct file_search *search,
                                      const char *build_id)
{
    struct elf_file *found = find_in_build_id_trees(arena, search, build_id, "");
    return found ? found : ask_server(arena, search, build_id, "debuginfod_find_executable");
}
