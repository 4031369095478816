#include "parsers/elf/module.h"

void module_close(struct module *module)
{
    elf_file_close(module->file);
    elf_file_close(module->debug_file);
}

void module_find_debug_file(struct module *module, struct arena *arena,
                            const struct file_search *search)
{
    if (elf_file_has_dwarf(module->file))
        return;
    const char *build_id = module->file ? module->file->build_id : module->build_id;
    module->debug_file = elf_find_debug_file(arena, search, module->file, build_id,
                                             slice_base_name(slice_of(module->path)));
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
    const struct elf_file *holder = module->debug_file ? module->debug_file : module->file;
    if (!module->has_source && holder)
        module->source.dwarf = dwarf_begin_elf(holder->elf, DWARF_C_READ, NULL);
    module->has_source = true;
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
