/* What is at an address in code. Functions are named as gdb names them. */
#include "base/hash.h"
#include "parsers/core/process.h"
#include "parsers/demangle.h"

/* DWARF has only the bare name of a C++ function with internal linkage. */
static const char *function_name(struct dump *dump, const struct source_place *place,
                                 const struct symbol *symbol)
{
    if (place->linkage_name)
        return demangle(&dump->arena, slice_of(place->linkage_name));
    if (symbol && (!place->name || slice_starts_with(symbol->name, "_Z")))
        return demangle(&dump->arena, symbol->name);
    return dump_copy(dump, place->name);
}

static struct integer function_offset(const struct module *module, const struct symbol *symbol,
                                      struct code_address address)
{
    uint64_t start;
    if (symbol)
        return known_integer((int64_t)symbol->address);
    if (address.has_unwind_rules && module->file &&
        elf_file_function_start(module->file, address.pc - address.is_return_address - module->bias,
                                &start))
        return known_integer((int64_t)start);
    return (struct integer){0};
}

static uint64_t key_of(const struct location *location, size_t index)
{
    const uint64_t numbers[] = {
        index,
        (uint64_t)location->address.value,
        (uint64_t)location->module_offset.value,
        (uint64_t)location->function_offset.value,
        (uint64_t)location->line.value,
        location->is_guessed,
        location->is_signal,
    };
    uint64_t key =
        hash_text(hash_text(hash_text(0, location->module), location->function), location->file);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        key = hash_number(key, numbers[i]);
    return key;
}

struct location_list *locations_at(struct process *process, struct dump *dump,
                                   struct code_address address)
{
    struct location common = {
        .address = known_integer((int64_t)address.pc),
        .is_signal = address.is_signal,
        .is_guessed = address.is_guessed,
    };
    struct source_place places[MAX_INLINED_CALLS] = {0};
    size_t count = 0;
    const struct symbol *symbol = NULL;

    /* Nothing calls a signal trampoline: a handler "returns" to its first instruction. */
    uint64_t inside = address.pc - (address.is_return_address && !address.is_signal);
    struct module *module = memory_module_at(process, inside);
    if (module) {
        symbol = symbols_at(module_symbols(module, &process->arena), inside - module->bias);
        if (process->uses_libdw)
            count = source_places_at(module_source(module), &process->arena, inside - module->bias,
                                     places);
        common.module = arena_copy(&dump->arena, slice_base_name(slice_of(module->path)));
        common.module_offset = known_integer((int64_t)(address.pc - module->bias));
        common.function_offset = function_offset(module, symbol, address);
    }

    count = count ? count : 1;
    struct location_list *list =
        arena_allocate(&dump->arena, 1, sizeof(*list) + count * sizeof(common));
    for (; list->count < count; list->count++) {
        const struct source_place *place = &places[list->count];
        struct location *location = &list->locations[list->count];
        *location = common;
        location->is_inlined = list->count + 1 < count;
        location->function = function_name(dump, place, location->is_inlined ? NULL : symbol);
        location->file = dump_copy(dump, place->file);
        location->line = (struct integer){place->line > 0, place->line};
        location->key = key_of(location, list->count);
    }
    return list;
}
