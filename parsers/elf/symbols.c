#include "parsers/elf/symbols.h"

#include <stdlib.h>

enum {
    /* How many symbols may lie inside the one that holds an address. */
    MAX_NESTED_SYMBOLS = 16
};

static size_t leading_underscores(struct slice name)
{
    size_t count = 0;
    while (count < name.size && name.data[count] == '_')
        count++;
    return count;
}

/* Among aliases the last is used: one that is exported, with the plainest name. */
static int compare_symbols(const void *first, const void *second)
{
    const struct symbol *a = first;
    const struct symbol *b = second;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if ((a->binding == STB_LOCAL) != (b->binding == STB_LOCAL))
        return a->binding == STB_LOCAL ? -1 : 1;
    if (leading_underscores(a->name) != leading_underscores(b->name))
        return leading_underscores(a->name) > leading_underscores(b->name) ? -1 : 1;
    if (a->name.size != b->name.size)
        return a->name.size > b->name.size ? -1 : 1;
    return memcmp(b->name.data, a->name.data, a->name.size);
}

/* On big-endian ppc64, a function's symbol is that of a descriptor that points to its code. */
static uint64_t follow_descriptor(const struct elf_file *file, uint64_t address)
{
    bool is_data = false;
    struct cursor descriptor = {elf_file_bytes_at(file, address, &is_data),
                                file->headers.is_big_endian};
    return is_data ? cursor_number(&descriptor, 8) : address;
}

static void add_symbol(struct symbol_table *table, struct arena *arena, const GElf_Sym *entry,
                       struct slice name, const struct elf_file *descriptors)
{
    struct symbol symbol = {entry->st_value, entry->st_size, slice_take_until(&name, "@"),
                            GELF_ST_TYPE(entry->st_info), GELF_ST_BIND(entry->st_info)};
    if (symbol.type == STT_GNU_IFUNC)
        symbol.type = STT_FUNC;
    if (symbol.type == STT_FUNC && descriptors)
        symbol.address = follow_descriptor(descriptors, symbol.address);

    if (symbol.type == STT_TLS)
        VECTOR_ADD(arena, table->thread_local, symbol);
    else if (symbol.type == STT_FUNC || symbol.type == STT_OBJECT)
        VECTOR_ADD(arena, table->by_address, symbol);
}

void symbols_read(struct symbol_table *table, struct arena *arena, const struct elf_file *file,
                  const struct elf_file *debug_file)
{
    *table = (struct symbol_table){0};
    const struct elf_file *holder = elf_file_section(debug_file, ".symtab") ? debug_file : file;
    Elf_Scn *section = elf_file_section(holder, ".symtab");
    if (!section)
        section = elf_file_section(holder, ".dynsym");
    GElf_Shdr header;
    if (!holder || !section || !gelf_getshdr(section, &header))
        return;

    bool has_descriptors =
        file && file->headers.machine == EM_PPC64 && elf_file_section(file, ".opd");
    Elf_Data *data = elf_getdata(section, NULL);
    VECTOR_RESERVE(arena, table->by_address, data ? data->d_size / sizeof(Elf64_Sym) : 0);
    GElf_Sym entry;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(holder->elf, header.sh_link, entry.st_name);
        if (name && *name && entry.st_size > 0 && entry.st_shndx != SHN_UNDEF)
            add_symbol(table, arena, &entry, slice_of(name), has_descriptors ? file : NULL);
    }
    if (table->by_address.count > 0)
        qsort(table->by_address.items, table->by_address.count, sizeof(struct symbol),
              compare_symbols);
}

const struct symbol *symbols_at(const struct symbol_table *table, uint64_t address)
{
    const struct symbol *symbols = table->by_address.items;
    size_t end = 0;
    for (size_t high = table->by_address.count; end < high;) {
        size_t middle = (end + high) / 2;
        if (symbols[middle].address <= address)
            end = middle + 1;
        else
            high = middle;
    }

    for (size_t back = 1; back <= end && back <= MAX_NESTED_SYMBOLS; back++) {
        if (address - symbols[end - back].address < symbols[end - back].size)
            return &symbols[end - back];
    }
    return NULL;
}

const struct symbol *symbols_named(const struct symbol_table *table, const char *name)
{
    VECTOR_FOR_EACH (symbol, table->by_address) {
        if (slice_equals(symbol->name, name))
            return symbol;
    }
    VECTOR_FOR_EACH (symbol, table->thread_local) {
        if (slice_equals(symbol->name, name))
            return symbol;
    }
    return NULL;
}
