/*
 * Finds the file of a module. A wrong one would give false function names, so it must have the
 * build ID that the core has. Where the core has none, it must at least not contradict the core.
 */
#include "parsers/core/process.h"

enum {
    MAX_COMPARED_SIZE = 64 * 1024
};

static bool is_same_start(struct slice a, struct slice b)
{
    size_t size = a.size < b.size ? a.size : b.size;
    return memcmp(a.data, b.data, size < MAX_COMPARED_SIZE ? size : MAX_COMPARED_SIZE) == 0;
}

/* The loader adds the bias to some values in the dynamic section, and fills in a few. */
static bool has_same_dynamic_section(const struct process *process, const struct elf_file *file,
                                     uint64_t bias)
{
    const struct elf_segment *dynamic = elf_find_segment(&file->headers, PT_DYNAMIC);
    if (!dynamic)
        return true;

    bool is_big_endian = file->headers.is_big_endian;
    struct cursor linked = {elf_segment_bytes(file->bytes, dynamic), is_big_endian};
    struct cursor loaded = {memory_dumped_at(process, bias + dynamic->address), is_big_endian};
    for (;;) {
        uint64_t tag = cursor_number(&linked, 8);
        uint64_t value = cursor_number(&linked, 8);
        bool has_same_tag = cursor_number(&loaded, 8) == tag;
        uint64_t change = cursor_number(&loaded, 8) - value;
        if (tag == DT_NULL || linked.has_failed || loaded.has_failed)
            return true;
        if (!has_same_tag || (change != 0 && change != bias && tag != DT_DEBUG && tag < DT_LOPROC))
            return false;
    }
}

static bool fits_memory(const struct process *process, const struct module *module,
                        const struct elf_file *file, uint64_t bias)
{
    uint64_t entry = notes_auxiliary_value(process, AT_ENTRY);
    if (module->is_executable && entry &&
        (entry != bias + file->headers.entry ||
         notes_auxiliary_value(process, AT_PHNUM) != file->headers.segments.count))
        return false;

    VECTOR_FOR_EACH (segment, file->headers.segments) {
        if (segment->type != PT_LOAD || (segment->flags & PF_W))
            continue;
        /* Stripping a file changes its header, and nothing else that is loaded. */
        uint64_t skip = segment->offset == 0 ? sizeof(Elf64_Ehdr) : 0;
        if (!is_same_start(slice_from(elf_segment_bytes(file->bytes, segment), skip),
                           memory_dumped_at(process, bias + segment->address + skip)))
            return false;
    }
    return has_same_dynamic_section(process, file, bias);
}

static bool is_the_one(const struct process *process, const struct module *module,
                       const struct elf_file *file, uint64_t bias)
{
    if (module->build_id)
        return file->build_id && strcmp(file->build_id, module->build_id) == 0;
    return fits_memory(process, module, file, bias);
}

struct attempt {
    struct process *process;
    struct module *module;
    bias_finder *find_bias;
};

/* A file that was only a guess at where it might be is not worth naming if it is wrong. */
static void try_file(const struct attempt *attempt, struct elf_file *file, bool is_guess)
{
    struct module *module = attempt->module;
    const struct process *process = attempt->process;
    if (!file)
        return;

    uint64_t bias;
    bool is_native = file->headers.machine == process->headers.machine &&
                     file->headers.is_big_endian == process->headers.is_big_endian;
    if (is_native && attempt->find_bias(process, module, file, &bias) &&
        is_the_one(process, module, file, bias)) {
        module->file = file;
        module->bias = bias;
        module->is_verified = module->build_id != NULL;
        return;
    }
    if (!is_guess && !module->wrong_path && (is_native || module->is_executable)) {
        module->wrong_path = file->path;
        module->wrong_build_id = file->build_id;
    }
    elf_file_close(file);
}

static void try_path(const struct attempt *attempt, const char *directory, struct slice path,
                     bool is_guess)
{
    struct arena *arena = &attempt->process->arena;
    if (attempt->module->file)
        return;
    if (*directory)
        slice_take_prefix(&path, "/");
    const char *whole =
        arena_format(arena, "%s%s%.*s", directory, *directory ? "/" : "", SLICE_ARGS(path));
    try_file(attempt, elf_file_open(arena, whole), is_guess);
}

/* A debug file has the build ID of its program, but none of its code. */
static void try_bundle(const struct attempt *attempt, const struct bundle *bundle, const char *key,
                       bool is_guess)
{
    struct process *process = attempt->process;
    if (attempt->module->file)
        return;

    bundled_files candidates = bundle_find(bundle, &process->arena, key, process->path);
    for (size_t i = 0; i < candidates.count && !attempt->module->file; i++) {
        struct elf_file *file = bundled_open(process, candidates.items[i]);
        if (elf_file_section(file, ".shstrtab") && !elf_file_section(file, ".text"))
            elf_file_close(file);
        else
            try_file(attempt, file, is_guess);
    }
}

void module_find_file(struct process *process, struct module *module,
                      const struct file_search *search, bias_finder *find_bias)
{
    struct arena *arena = &process->arena;
    struct attempt attempt = {process, module, find_bias};
    struct slice path = slice_of(module->path);
    const char *name = arena_copy(arena, slice_base_name(path));
    const char *beside_core =
        arena_format(arena, "%.*s.", (int)(basename(process->path) - process->path), process->path);

    if (module->is_executable && search->executable)
        try_path(&attempt, "", slice_of(search->executable), false);
    if (search->sysroot)
        try_path(&attempt, search->sysroot, path, false);
    try_bundle(&attempt, search->bundle, module->build_id ? module->build_id : name, true);
    try_path(&attempt, "", path, search->sysroot != NULL && !module->is_executable);
    try_path(&attempt, beside_core, slice_of(name), true);
    if (search->sysroot)
        try_path(&attempt, search->sysroot, slice_of(name), true);

    /* A cross toolchain's libraries, which the process may have known by either path. */
    const char *toolchain = search->sysroot
                                ? search->sysroot
                                : arena_format(arena, "/usr/%s", process->architecture->triplet);
    try_path(&attempt, toolchain, path, true);
    try_path(&attempt, arena_format(arena, "%s/lib", toolchain), slice_of(name), true);

    if (!module->file && module->build_id)
        try_file(&attempt, elf_find_by_build_id(arena, search, module->build_id), true);

    /* A rebuilt program is a common mistake in a bundle, and worth naming. */
    if (module->is_executable)
        try_bundle(&attempt, search->bundle, name, false);
}
