#include "parsers/elf/globals.h"

#include <dwarf.h>

#include "parsers/demangle.h"
#include "parsers/elf/dwarf_walk.h"

struct collector {
    struct module *module;
    const char *module_name;
    const struct symbol_table *symbols;
    struct arena *scratch;
    struct arena *result;
    struct global_list *list;
    struct map described;  /* by address */
    struct map files;      /* from the address of libdw's string to our copy */
    const char *directory; /* that the current unit was compiled in */
};

/* False for a variable in a register or on the stack, or one that the linker discarded. */
static bool read_address(Dwarf_Die *variable, struct integer *address)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *steps;
    size_t count;
    if (!dwarf_attr(variable, DW_AT_location, &location) ||
        dwarf_whatform(&location) == DW_FORM_sec_offset ||
        dwarf_getlocation(&location, &steps, &count) != 0 || count == 0)
        return false;

    uint8_t last = steps[count - 1].atom;
    *address = (struct integer){0};
    if (last == DW_OP_form_tls_address || last == DW_OP_GNU_push_tls_address)
        return true;

    Dwarf_Addr value = steps[0].atom == DW_OP_addr ? steps[0].number : 0;
    if (steps[0].atom == DW_OP_addrx && dwarf_getlocation_attr(&location, steps, &indexed) == 0)
        dwarf_formaddr(&indexed, &value);
    *address = known_integer((int64_t)value);
    return count == 1 && value != 0;
}

static struct integer size_of(struct collector *collector, Dwarf_Die *variable,
                              struct integer address)
{
    const struct symbol *symbol = symbols_at(collector->symbols, (uint64_t)address.value);
    if (address.known && symbol && symbol->address == (uint64_t)address.value)
        return known_integer((int64_t)symbol->size);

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

static void add_variable(struct collector *collector, Dwarf_Die *variable)
{
    struct global global = {.module = collector->module_name};
    if (!read_address(variable, &global.address))
        return;
    const char *name = source_linkage_name(variable);
    if (!name || !slice_starts_with(slice_of(name), "_Z"))
        name = dwarf_diename(variable);

    /* Each unit that uses an inline variable describes it again. */
    uint64_t linked_at = (uint64_t)global.address.value;
    if (!name || (global.address.known && map_get(&collector->described, linked_at)))
        return;
    map_put(&collector->described, collector->scratch, linked_at, collector);

    global.name = demangle(collector->result, slice_of(name));
    global.size = size_of(collector, variable, global.address);
    global.address.value = (int64_t)(linked_at + collector->module->bias);
    global.file = file_of(collector, variable);
    dwarf_decl_line(variable, &global.line);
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
        bool is_alias = symbols_at(collector->symbols, symbol->address) != symbol;
        if (symbol->type != STT_OBJECT || is_alias ||
            map_get(&collector->described, symbol->address))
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

    Dwarf *dwarf = module_source(module)->dwarf;
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;)
        walk_unit(&collector, &unit);
    add_undescribed_symbols(&collector);
}
