#include "parsers/elf/module.h"

void module_close(struct module *module)
{
    dwarf_cfi_end(module->unwind_table);
    dwarf_end(module->source.dwarf);
    dwarf_end(module->shared_dwarf);
    elf_file_close(module->file);
    elf_file_close(module->debug_file);
    elf_file_close(module->shared_debug_file);
}

void module_find_debug_file(struct module *module, struct arena *arena,
                            const struct file_search *search)
{
    struct elf_file *holder = module->file;
    if (!elf_file_has_dwarf(holder)) {
        const char *build_id = module->file ? module->file->build_id : module->build_id;
        holder = module->debug_file = elf_find_debug_file(arena, search, module->file, build_id,
                                                          slice_base_name(slice_of(module->path)));
    }

    /* Left to itself, libdw would take any file of the right name, and with it false names. */
    bool is_needed;
    module->shared_debug_file = elf_find_shared_debug_file(arena, search, holder, &is_needed);
    bool is_whole = !is_needed || module->shared_debug_file;
    if (is_whole && (elf_file_has_dwarf(holder) || elf_file_section(holder, ".debug_frame")))
        module->dwarf_file = holder;
}

const struct symbol_table *module_symbols(struct module *module, struct arena *arena)
{
    if (!module->has_symbols)
        symbols_read(&module->symbols, arena, module->file, module->debug_file);
    module->has_symbols = true;
    return &module->symbols;
}

struct source_index *module_source(struct module *module)
{
    if (module->has_source || !module->dwarf_file)
        return &module->source;
    module->has_source = true;

    if (module->shared_debug_file) {
        module->shared_dwarf = dwarf_begin_elf(module->shared_debug_file->elf, DWARF_C_READ, NULL);
        if (!module->shared_dwarf)
            return &module->source;
    }
    module->source.dwarf = dwarf_begin_elf(module->dwarf_file->elf, DWARF_C_READ, NULL);
    if (module->source.dwarf && module->shared_dwarf)
        dwarf_setalt(module->source.dwarf, module->shared_dwarf);
    return &module->source;
}

Dwarf_Frame *module_unwind_rules(struct module *module, uint64_t address)
{
    if (!module->has_unwind_table && module->file)
        module->unwind_table = dwarf_getcfi_elf(module->file->elf);
    module->has_unwind_table = true;

    Dwarf_Frame *rules;
    if (dwarf_cfi_addrframe(module->unwind_table, address - module->bias, &rules) == 0)
        return rules;

    /* .debug_frame, which code built with -g has even where it has no .eh_frame. */
    Dwarf_CFI *debug_table = dwarf_getcfi(module_source(module)->dwarf);
    return dwarf_cfi_addrframe(debug_table, address - module->bias, &rules) == 0 ? rules : NULL;
}
