/* The process's memory: from the core, or from files for the pages that a core leaves out. */
#include <inttypes.h>

#include "parsers/core/process.h"
#include "parsers/demangle.h"

const struct elf_segment *memory_segment_at(const struct process *process, uint64_t address)
{
    for (size_t low = 0, high = process->segments.count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct elf_segment *segment = &process->segments.items[middle];
        if (address < segment->address)
            high = middle;
        else if (address - segment->address >= segment->memory_size)
            low = middle + 1;
        else
            return segment;
    }
    return NULL;
}

const struct file_mapping *memory_file_mapping_at(const struct process *process, uint64_t address)
{
    for (size_t low = 0, high = process->file_mappings.count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct file_mapping *mapping = &process->file_mappings.items[middle];
        if (address < mapping->start)
            high = middle;
        else if (address >= mapping->end)
            low = middle + 1;
        else
            return mapping;
    }
    return NULL;
}

struct module *memory_module_at(const struct process *process, uint64_t address)
{
    for (size_t low = 0, high = process->modules.count; low < high;) {
        size_t middle = (low + high) / 2;
        struct module *module = process->modules.items[middle];
        if (address < module->start)
            high = middle;
        else if (address >= module->end)
            low = middle + 1;
        else
            return module;
    }
    return NULL;
}

struct slice memory_dumped_at(const struct process *process, uint64_t address)
{
    const struct elf_segment *segment = memory_segment_at(process, address);
    if (!segment)
        return slice_of("");
    struct slice bytes =
        slice_first(elf_segment_bytes(process->bytes, segment), segment->memory_size);
    return slice_from(bytes, address - segment->address);
}

struct slice memory_at(const struct process *process, uint64_t address)
{
    struct slice bytes = memory_dumped_at(process, address);
    const struct module *module = bytes.size ? NULL : memory_module_at(process, address);
    if (!module || !module->file)
        return bytes;

    /* A file says only what writable memory began as. */
    bool is_writable = false;
    bytes = elf_file_bytes_at(module->file, address - module->bias, &is_writable);
    return slice_first(bytes, is_writable ? 0 : bytes.size);
}

struct cursor memory_cursor(const struct process *process, uint64_t address)
{
    return cursor_at(memory_at(process, address), 0, process->headers.is_big_endian);
}

bool memory_read(const struct process *process, uint64_t address, size_t size, uint64_t *number)
{
    struct cursor cursor = memory_cursor(process, address);
    *number = cursor_number(&cursor, size);
    return !cursor.has_failed;
}

struct slice memory_string(const struct process *process, uint64_t address, size_t max_size)
{
    struct slice bytes = slice_first(memory_at(process, address), max_size);
    return slice_first(bytes, strnlen(bytes.data, bytes.size));
}

bool memory_is_code(const struct process *process, uint64_t address)
{
    const struct elf_segment *segment = memory_segment_at(process, address);
    if (segment)
        return (segment->flags & PF_X) != 0;
    /* gcore writes no segment for the unchanged part of a file. */
    return memory_module_at(process, address) != NULL;
}

struct integer memory_offset_in_core(const struct process *process, uint64_t address)
{
    struct slice bytes = memory_dumped_at(process, address);
    return bytes.size ? known_integer(bytes.data - process->bytes.data) : (struct integer){0};
}

const char *memory_symbol_at(struct process *process, struct arena *arena, uint64_t address)
{
    struct module *module = memory_module_at(process, address);
    const struct symbol *symbol =
        module ? symbols_at(module_symbols(module, &process->arena), address - module->bias) : NULL;
    if (!symbol)
        return NULL;

    const char *name = demangle(arena, symbol->name);
    uint64_t offset = address - module->bias - symbol->address;
    return offset ? arena_format(arena, "%s+0x%" PRIx64, name, offset) : name;
}
