#include "parsers/elf/globals.h"

#include <dwarf.h>
#include <limits.h>

#include "parsers/demangle.h"
#include "parsers/elf/dwarf_walk.h"

struct collector {
    struct module *module;
    const char *module_name;
    const struct symbol_table *symbols;
    struct arena *scratch;
    struct arena *result;
    struct global_list *list;
    bool *is_described;   /* for each symbol */
    struct map described; /* by address, for a variable that has no symbol */
    struct map files;     /* from the address of libdw's string to our copy */
    const char *last_file;
    Dwarf_Word last_file_number; /* in the current unit */
    const char *directory;       /* that the current unit was compiled in */
};

/* Those that a variable lacks have no `valp`. */
struct attributes {
    Dwarf_Attribute name;
    Dwarf_Attribute linkage_name;
    Dwarf_Attribute location;
    Dwarf_Attribute file;
    Dwarf_Attribute line;
    bool has_declaration; /* another entry may hold the rest */
};

static int keep_attribute(Dwarf_Attribute *attribute, void *context)
{
    struct attributes *attributes = context;
    unsigned code = attribute->code;
    if (code == DW_AT_name)
        attributes->name = *attribute;
    else if (code == DW_AT_linkage_name || code == DW_AT_MIPS_linkage_name)
        attributes->linkage_name = *attribute;
    else if (code == DW_AT_location)
        attributes->location = *attribute;
    else if (code == DW_AT_decl_file)
        attributes->file = *attribute;
    else if (code == DW_AT_decl_line)
        attributes->line = *attribute;
    else if (code == DW_AT_specification || code == DW_AT_abstract_origin)
        attributes->has_declaration = true;
    return DWARF_CB_OK;
}

/* In one pass, because each dwarf_attr() reads the entry from its start. */
static struct attributes attributes_of(Dwarf_Die *variable)
{
    struct attributes attributes = {0};
    dwarf_getattrs(variable, keep_attribute, &attributes, 0);
    if (attributes.has_declaration && attributes.location.valp) {
        dwarf_attr_integrate(variable, DW_AT_name, &attributes.name);
        dwarf_attr_integrate(variable, DW_AT_linkage_name, &attributes.linkage_name);
        dwarf_attr_integrate(variable, DW_AT_decl_line, &attributes.line);
    }
    return attributes;
}

static const char *text_of(Dwarf_Attribute *attribute)
{
    return attribute->valp ? dwarf_formstring(attribute) : NULL;
}

/* 0 if it is absent. */
static Dwarf_Word number_of(Dwarf_Attribute *attribute)
{
    Dwarf_Word number;
    return attribute->valp && dwarf_formudata(attribute, &number) == 0 ? number : 0;
}

/* False for a variable in a register or on the stack, or one that the linker discarded. */
static bool read_address(const struct collector *collector, Dwarf_Attribute *location,
                         struct integer *address)
{
    Dwarf_Attribute indexed;
    Dwarf_Block block;
    if (!location->valp || dwarf_formblock(location, &block) != 0)
        return false;

    /* The usual case is read here, because libdw keeps each expression that it decodes in a tree.
     */
    struct cursor bytes = {{(const char *)block.data, block.length},
                           collector->module->dwarf_file->headers.is_big_endian};
    if (cursor_number(&bytes, 1) == DW_OP_addr && bytes.rest.size == sizeof(uint64_t)) {
        *address = known_integer((int64_t)cursor_number(&bytes, sizeof(uint64_t)));
        return address->value != 0;
    }

    Dwarf_Op *steps;
    size_t count;
    if (dwarf_getlocation(location, &steps, &count) != 0 || count == 0)
        return false;

    uint8_t last = steps[count - 1].atom;
    *address = (struct integer){0};
    if (last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address)
        return true;

    Dwarf_Addr value = 0;
    if (steps[0].atom == DW_OP_addrx && dwarf_getlocation_attr(location, steps, &indexed) == 0)
        dwarf_formaddr(&indexed, &value);
    *address = known_integer((int64_t)value);
    return count == 1 && value != 0;
}

static struct integer size_of_type(Dwarf_Die *variable)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;
    Dwarf_Word size;
    if (!dwarf_formref_die(dwarf_attr_integrate(variable, DW_AT_type, &attribute), &type) ||
        dwarf_aggregate_size(&type, &size) != 0)
        return (struct integer){0};
    return known_integer((int64_t)size);
}

static const char *file_of(struct collector *collector, Dwarf_Die *variable)
{
    const char *file = dwarf_decl_file(variable);
    char *copy = file ? map_get(&collector->files, (uintptr_t)file) : NULL;
    if (!file || copy)
        return copy;

    if (file[0] != '/' && collector->directory && collector->directory[0] == '/')
        copy = arena_format(collector->result, "%s/%s", collector->directory, file);
    else
        copy = arena_copy(collector->result, slice_of(file));
    map_put(&collector->files, collector->scratch, (uintptr_t)file, copy);
    return copy;
}

/* Each unit that uses an inline variable describes it again. */
static bool is_new(struct collector *collector, uint64_t address, const struct symbol *symbol)
{
    if (symbol) {
        bool *is_described =
            &collector->is_described[symbol - collector->symbols->by_address.items];
        bool was_described = *is_described;
        *is_described = true;
        return !was_described;
    }
    bool was_described = map_get(&collector->described, address) != NULL;
    map_put(&collector->described, collector->scratch, address, collector);
    return !was_described;
}

static void add_variable(struct collector *collector, Dwarf_Die *variable)
{
    struct global global = {.module = collector->module_name};
    struct attributes attributes = attributes_of(variable);
    if (!read_address(collector, &attributes.location, &global.address))
        return;
    const char *name = text_of(&attributes.linkage_name);
    if (!name || !slice_starts_with(slice_of(name), "_Z"))
        name = text_of(&attributes.name);

    uint64_t linked_at = (uint64_t)global.address.value;
    const struct symbol *symbol = symbols_at(collector->symbols, linked_at);
    if (!global.address.known || (symbol && symbol->address != linked_at))
        symbol = NULL;
    if (!name || (global.address.known && !is_new(collector, linked_at, symbol)))
        return;

    global.name = demangle(collector->result, slice_of(name));
    global.size = symbol ? known_integer((int64_t)symbol->size) : size_of_type(variable);
    global.address.value = (int64_t)(linked_at + collector->module->bias);
    global.line = (int)(number_of(&attributes.line) & INT_MAX);

    /* Neighbours are mostly from one file. */
    Dwarf_Word file_number = number_of(&attributes.file);
    if (file_number == 0 || file_number != collector->last_file_number)
        collector->last_file = file_of(collector, variable);
    collector->last_file_number = file_number;
    global.file = collector->last_file;
    VECTOR_ADD(collector->result, collector->list->globals, global);
}

static bool may_hold_variables(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
           tag == DW_TAG_module || tag == DW_TAG_common_block || tag == DW_TAG_structure_type ||
           tag == DW_TAG_class_type;
}

static void walk_unit(struct collector *collector, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    collector->directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    collector->last_file_number = 0;

    struct dwarf_walk walk;
    for (Dwarf_Die *entry = dwarf_walk_start(&walk, unit); entry;) {
        int tag = dwarf_tag(entry);
        if (tag == DW_TAG_variable)
            add_variable(collector, entry);
        entry = dwarf_walk_next(&walk, may_hold_variables(tag));
    }
}

static void add_undescribed_symbols(struct collector *collector)
{
    VECTOR_FOR_EACH (symbol, collector->symbols->by_address) {
        if (symbol->type != STT_OBJECT ||
            collector->is_described[symbol - collector->symbols->by_address.items] ||
            symbols_at(collector->symbols, symbol->address) != symbol)
            continue;
        struct global global = {
            .name = demangle(collector->result, symbol->name),
            .module = collector->module_name,
            .address = known_integer((int64_t)(symbol->address + collector->module->bias)),
            .size = known_integer((int64_t)symbol->size),
        };
        VECTOR_ADD(collector->result, collector->list->globals, global);
    }
}

void globals_collect(struct module *module, struct arena *scratch, struct arena *result,
                     struct global_list *list)
{
    struct collector collector = {
        .module = module,
        .module_name = arena_copy(result, slice_base_name(slice_of(module->path))),
        .symbols = module_symbols(module, scratch),
        .scratch = scratch,
        .result = result,
        .list = list,
    };

    collector.is_described =
        arena_allocate(scratch, collector.symbols->by_address.count, sizeof(bool));

    VECTOR_RESERVE(result, list->globals, collector.symbols->by_address.count);

    Dwarf *dwarf = module_source(module)->dwarf;
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        walk_unit(&collector, &unit);
    add_undescribed_symbols(&collector);
}
