/*
 * Which modules the process had loaded, and where. The kernel and gcore list the mapped files.
 * qemu-user does not, so there we start from the executable and follow the loader's own list.
 */
#include <limits.h>
#include <stdlib.h>

#include "parsers/core/process.h"

enum {
    MAX_LOADED_MODULES = 10000,
    MAX_MODULE_MAPPINGS = 64,
    MAX_VDSO_SIZE = 1 << 20,
};

static struct module *add_module(struct process *process, struct slice path)
{
    struct module *module = ARENA_NEW(&process->arena, struct module);
    slice_drop_suffix(&path, " (deleted)");
    module->path = arena_copy(&process->arena, path);
    VECTOR_ADD(&process->arena, process->modules, module);
    return module;
}

/* The address that the start of the file was linked at. */
static uint64_t link_base(const struct elf_headers *headers)
{
    const struct elf_segment *first = elf_find_segment(headers, PT_LOAD);
    return first ? first->address - first->offset : 0;
}

/* It takes in the zeroed data past the end of the file, which no list of files shows. */
static void set_extent(struct module *module, const struct elf_headers *headers)
{
    module->start = module->bias + link_base(headers);
    VECTOR_FOR_EACH (segment, headers->segments) {
        uint64_t end = module->bias + segment->address + segment->memory_size;
        if (segment->type == PT_LOAD && end > module->end)
            module->end = end;
    }
}

/* A core usually keeps the first page of each module, and with it the build ID. */
static void read_first_page(struct process *process, struct module *module)
{
    struct slice page = memory_dumped_at(process, module->start);
    struct elf_headers headers;
    if (!elf_read_headers(&process->arena, slice_first(page, SMALLEST_PAGE), &headers))
        return;
    module->bias = module->start - link_base(&headers);
    module->build_id = elf_build_id(&process->arena, page, &headers);
    set_extent(module, &headers);
}

/* A program may also map a library as plain data, and then its segments are not in their places. */
static bool is_loaded_at(const struct process *process, const struct elf_headers *headers,
                         uint64_t start)
{
    const struct file_mapping *first = memory_file_mapping_at(process, start);
    uint64_t bias = start - link_base(headers);
    VECTOR_FOR_EACH (segment, headers->segments) {
        if (segment->type != PT_LOAD || segment->file_size == 0)
            continue;
        uint64_t address = bias + segment->address;
        const struct elf_segment *memory = memory_segment_at(process, address);
        if (memory && (segment->flags & PF_X) && !(memory->flags & PF_X))
            return false;

        /* Code may have been moved to huge pages, but data is always the file's, and apart. */
        const struct file_mapping *mapping = memory_file_mapping_at(process, address);
        bool is_in_place = first && mapping && strcmp(mapping->path, first->path) == 0 &&
                           mapping->file_offset + (address - mapping->start) == segment->offset;
        if ((segment->flags & PF_W) && (!is_in_place || (mapping == first && segment->offset != 0)))
            return false;
    }
    return true;
}

static bool bias_from_start(const struct process *process, const struct module *module,
                            const struct elf_file *file, uint64_t *bias)
{
    *bias = module->start - link_base(&file->headers);
    return (file->headers.type == ET_DYN || *bias == 0) &&
           is_loaded_at(process, &file->headers, module->start);
}

static bool bias_from_entry(const struct process *process, const struct module *module,
                            const struct elf_file *file, uint64_t *bias)
{
    uint64_t entry = notes_auxiliary_value(process, AT_ENTRY);
    *bias = entry ? entry - file->headers.entry : module->start - link_base(&file->headers);
    return *bias % SMALLEST_PAGE == 0 && (file->headers.type == ET_DYN || *bias == 0);
}

static bool bias_from_loader(UNUSED const struct process *process, const struct module *module,
                             const struct elf_file *file, uint64_t *bias)
{
    const struct elf_segment *dynamic = elf_find_segment(&file->headers, PT_DYNAMIC);
    *bias = module->bias;
    return dynamic && module->bias + dynamic->address == module->dynamic_address;
}

static void attach_file(struct process *process, struct module *module,
                        const struct file_search *search, bias_finder *find_bias)
{
    module_find_file(process, module, search, find_bias);
    if (module->file)
        set_extent(module, &module->file->headers);
}

static const struct file_mapping *last_of_same_file(const struct process *process,
                                                    const struct file_mapping *first)
{
    const struct file_mapping *end = process->file_mappings.items + process->file_mappings.count;
    const struct file_mapping *last = first;
    /* Small modules from some linkers have several mappings from offset 0. */
    while (last + 1 < end && last - first < MAX_MODULE_MAPPINGS &&
           strcmp(last[1].path, first->path) == 0 &&
           (last[1].file_offset != 0 || last->file_offset == 0))
        last++;
    return last;
}

static bool starts_module(struct process *process, const struct file_mapping *first)
{
    struct slice page = slice_first(memory_dumped_at(process, first->start), SMALLEST_PAGE);
    struct elf_headers headers;
    if (page.size > 0)
        return elf_read_headers(&process->arena, page, &headers) &&
               is_loaded_at(process, &headers, first->start);

    /* With its first page lost, a module is known by its name or by having code. */
    const struct file_mapping *last = last_of_same_file(process, first);
    uint64_t entry = notes_auxiliary_value(process, AT_ENTRY);
    bool has_code = entry >= first->start && entry < last->end;
    for (const struct file_mapping *mapping = first; mapping <= last; mapping++) {
        const struct elf_segment *memory = memory_segment_at(process, mapping->start);
        has_code |= memory && (memory->flags & PF_X);
    }
    return has_code ||
           (last != first && slice_contains(slice_base_name(slice_of(first->path)), ".so"));
}

static void add_mapped_modules(struct process *process, const struct file_search *search)
{
    uint64_t entry = notes_auxiliary_value(process, AT_ENTRY);
    uint64_t covered_end = 0;
    VECTOR_FOR_EACH (mapping, process->file_mappings) {
        if (mapping->file_offset != 0 || mapping->start < covered_end ||
            process->modules.count >= MAX_LOADED_MODULES || !starts_module(process, mapping))
            continue;

        struct module *module = add_module(process, slice_of(mapping->path));
        module->start = module->bias = mapping->start;
        module->end = covered_end = last_of_same_file(process, mapping)->end;
        module->is_executable = entry >= module->start && entry < module->end;
        if (module->is_executable)
            process->executable = module;
        read_first_page(process, module);
        attach_file(process, module, search, bias_from_start);
    }
}

/* The loader leaves the address of its list in the executable's dynamic section. */
static uint64_t first_link(const struct process *process, const struct module *executable)
{
    const struct elf_segment *dynamic = elf_find_segment(&executable->file->headers, PT_DYNAMIC);
    if (!dynamic)
        return 0;

    struct cursor entries = memory_cursor(process, executable->bias + dynamic->address);
    for (uint64_t tag; (tag = cursor_number(&entries, 8)) != DT_NULL;) {
        uint64_t value = cursor_number(&entries, 8);
        uint64_t link;
        if (tag == DT_DEBUG && memory_read(process, value + 8, 8, &link))
            return link;
    }
    return 0;
}

/* Without the file, a library is known to reach at least from its base to its dynamic section. */
static void add_linked_modules(struct process *process, const struct file_search *search)
{
    uint64_t vdso = notes_auxiliary_value(process, AT_SYSINFO_EHDR);
    struct map seen = {0};
    uint64_t link = first_link(process, process->executable);
    while (link && !map_get(&seen, link) && seen.count < MAX_LOADED_MODULES) {
        map_put(&seen, &process->arena, link, process);
        struct cursor fields = memory_cursor(process, link);
        uint64_t bias = cursor_number(&fields, 8);
        struct slice path = memory_string(process, cursor_number(&fields, 8), PATH_MAX);
        uint64_t dynamic_address = cursor_number(&fields, 8);
        link = cursor_number(&fields, 8);
        if (path.size == 0 || fields.has_failed || bias == vdso)
            continue;

        struct module *module = add_module(process, path);
        module->start = module->bias = bias;
        module->end = module->dynamic_address = dynamic_address;
        read_first_page(process, module);
        attach_file(process, module, search, bias_from_loader);
    }
}

/* Without the auxiliary vector, the lowest module is taken for the executable. */
static const struct elf_segment *first_segment_of_executable(const struct process *process)
{
    uint64_t headers = notes_auxiliary_value(process, AT_PHDR);
    if (headers)
        return memory_segment_at(process, headers);

    const struct elf_segment *lowest = NULL;
    VECTOR_FOR_EACH (segment, process->headers.segments) {
        if (segment->type == PT_LOAD && (!lowest || segment->address < lowest->address) &&
            slice_starts_with(memory_dumped_at(process, segment->address), ELFMAG))
            lowest = segment;
    }
    return lowest;
}

static void add_unlisted_modules(struct process *process, const struct file_search *search)
{
    struct slice path = memory_string(process, notes_auxiliary_value(process, AT_EXECFN), PATH_MAX);
    struct slice arguments = process->arguments;
    if (path.size == 0)
        path = slice_take_word(&arguments);

    struct module *executable = add_module(process, path.size ? path : slice_of("program"));
    executable->is_executable = true;
    process->executable = executable;

    const struct elf_segment *first = first_segment_of_executable(process);
    if (first) {
        executable->start = executable->bias = first->address;
        executable->end = first->address + first->memory_size;
        read_first_page(process, executable);
    }
    attach_file(process, executable, search, bias_from_entry);
    if (executable->file)
        add_linked_modules(process, search);
    process->lacks_libraries =
        process->modules.count == 1 && notes_auxiliary_value(process, AT_BASE) != 0;
}

/* A module whose file is the dump itself, or lies whole inside it. */
static void add_own_module(struct process *process, const char *name, uint64_t start,
                           struct elf_file *file)
{
    struct module *module = add_module(process, slice_of(name));
    module->file = file;
    module->build_id = file->build_id;
    module->is_verified = true;
    module->bias = start - link_base(&file->headers);
    set_extent(module, &file->headers);
}

static int compare_modules(const void *first, const void *second)
{
    const struct module *a = *(struct module *const *)first;
    const struct module *b = *(struct module *const *)second;
    return (a->start > b->start) - (a->start < b->start);
}

static void add_program_itself(struct process *process)
{
    struct elf_file *file = elf_file_open(&process->arena, process->path);
    if (!file)
        file = elf_file_from_bytes(&process->arena, process->bytes);
    if (file)
        add_own_module(process, process->path, link_base(&file->headers), file);
}

void modules_find(struct process *process, const struct file_search *search)
{
    if (!process_is_core(process))
        add_program_itself(process);
    else if (process->file_mappings.count > 0)
        add_mapped_modules(process, search);
    else
        add_unlisted_modules(process, search);

    uint64_t vdso = notes_auxiliary_value(process, AT_SYSINFO_EHDR);
    struct slice image = slice_first(memory_dumped_at(process, vdso), vdso ? MAX_VDSO_SIZE : 0);
    struct elf_file *file = image.size ? elf_file_from_bytes(&process->arena, image) : NULL;
    if (file)
        add_own_module(process, "[vdso]", vdso, file);

    VECTOR_FOR_EACH (module, process->modules) {
        module_find_debug_file(*module, &process->arena, search);
        bundled_find_debug_files(process, *module, search);
    }
    if (process->modules.count > 0)
        qsort(process->modules.items, process->modules.count, sizeof(struct module *),
              compare_modules);
}
