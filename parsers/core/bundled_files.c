/* The programs, libraries and debug files that came in the same directory or archive as a core. */
#include <elfutils/libdwelf.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/mapping.h"
#include "base/memory.h"
#include "parsers/core/process.h"

/* A saved case should find the file again from any directory. */
static struct elf_file *open_on_disk(struct process *process, const char *path)
{
    CLEANUP(string_free) char *absolute = file_real_path(path);
    return absolute ? elf_file_open(&process->arena, absolute) : NULL;
}

struct elf_file *bundled_open(struct process *process, const struct bundled_file *bundled)
{
    if (!bundled->is_spooled)
        return open_on_disk(process, bundled->name);

    /* libelf takes memory that it is given for its own, and may write to it. */
    struct slice bytes;
    if (!mapping_open_range(bundled->range.descriptor, bundled->range.offset, bundled->range.size,
                            true, &bytes))
        memory_check_errno();
    VECTOR_ADD(&process->arena, process->bundled_bytes, bytes);

    struct elf_file *file = ARENA_NEW(&process->arena, struct elf_file);
    *file = (struct elf_file){bundled->name, .bytes = bytes, .build_id = bundled->build_id};
    if (!elf_read_headers(&process->arena, bytes, &file->headers))
        return NULL;
    elf_version(EV_CURRENT);
    file->elf = elf_memory((char *)bytes.data, bytes.size);
    return file->elf ? file : NULL;
}

/* A file from dwz has its build ID in a section only. */
static bool has_build_id(struct process *process, const struct elf_file *file, const char *wanted)
{
    const char *id = elf_file_find_build_id(&process->arena, file);
    return id && strcmp(id, wanted) == 0;
}

struct wanted {
    const char *key; /* to look it up by */
    const char *build_id;
    GElf_Word checksum; /* from the debug link, where there is no build ID */
    const char *section;
};

static bool is_wanted(struct process *process, const struct elf_file *file, struct wanted wanted)
{
    if (!elf_file_has_dwarf(file) && !elf_file_section(file, wanted.section))
        return false;
    if (wanted.build_id)
        return has_build_id(process, file, wanted.build_id);
    return elf_file_checksum(file) == wanted.checksum;
}

/* A match is proven, so nearness does not count, and the largest has the most to tell. */
static struct elf_file *find(struct process *process, const struct bundle *bundle,
                             struct wanted wanted)
{
    bundled_files candidates = bundle_find(bundle, &process->arena, wanted.key, "");
    VECTOR_FOR_EACH (candidate, candidates) {
        struct elf_file *file = bundled_open(process, *candidate);
        if (file && is_wanted(process, file, wanted))
            return file;
        elf_file_close(file);
    }
    return NULL;
}

static void find_debug_file(struct process *process, struct module *module,
                            const struct bundle *bundle)
{
    const char *build_id = module->file ? module->file->build_id : module->build_id;
    struct wanted wanted = {build_id, build_id, .section = ".symtab"};
    if (!build_id && module->file)
        wanted.key = dwelf_elf_gnu_debuglink(module->file->elf, &wanted.checksum);

    struct elf_file *found = find(process, bundle, wanted);
    bool has_symbols = module->debug_file || elf_file_section(module->file, ".symtab");
    if (found && (elf_file_has_dwarf(found) || !has_symbols)) {
        elf_file_close(module->debug_file);
        module->debug_file = found;
    } else {
        elf_file_close(found);
    }
}

static struct elf_file *find_shared_debug_file(struct process *process,
                                               const struct elf_file *holder,
                                               const struct bundle *bundle)
{
    struct shared_debug_link link;
    if (!elf_file_shared_debug_link(&process->arena, holder, &link))
        return NULL;
    const char *name = arena_copy(&process->arena, slice_base_name(slice_of(link.path)));
    return find(process, bundle, (struct wanted){name, link.build_id, .section = ".debug_str"});
}

void bundled_find_debug_files(struct process *process, struct module *module,
                              const struct file_search *search)
{
    if (!search->bundle || module->dwarf_file)
        return;
    if (!elf_file_has_dwarf(module->file) && !elf_file_has_dwarf(module->debug_file))
        find_debug_file(process, module, search->bundle);

    struct elf_file *holder = elf_file_has_dwarf(module->file) ? module->file : module->debug_file;
    if (!elf_file_has_dwarf(holder))
        return;

    bool is_needed;
    elf_file_close(module->shared_debug_file);
    module->shared_debug_file =
        elf_find_shared_debug_file(&process->arena, search, holder, &is_needed);
    if (is_needed && !module->shared_debug_file)
        module->shared_debug_file = find_shared_debug_file(process, holder, search->bundle);
    if (!is_needed || module->shared_debug_file)
        module->dwarf_file = holder;
}
