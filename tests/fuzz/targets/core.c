/* A core, with the files on disk that it names, or a program with its symbols and DWARF. */
#include <stdlib.h>

#include "analyzers/loops/prover.h"
#include "parsers/core/core.h"
#include "parsers/core/process.h"
#include "parsers/elf/globals.h"
#include "tests/fuzz/harness.h"

enum {
    MAX_SYMBOLS_VISITED = 50
};

static void visit_address(struct module *module, struct arena *arena, uint64_t address)
{
    struct source_place places[MAX_INLINED_CALLS];
    uint64_t start;
    symbols_at(module_symbols(module, arena), address);
    elf_file_function_start(module->file, address, &start);
    elf_file_bytes_at(module->file, address, NULL);
    source_places_at(module_source(module), arena, address, places);
    free(module_unwind_rules(module, address));
}

/* Asks of a program all that the reading of its core could. */
static void visit_program(struct module *module, struct arena *arena)
{
    module_find_debug_file(module, arena, &(struct file_search){0});
    const struct symbol_table *table = module_symbols(module, arena);
    for (size_t i = 0; i < table->by_address.count && i < MAX_SYMBOLS_VISITED; i++) {
        const struct symbol *symbol = &table->by_address.items[i];
        visit_address(module, arena, symbol->address + symbol->size / 2);
    }
    symbols_named(table, "main");
    elf_file_import_slot(module->file, "abort");
    elf_file_own_slot(module->file, R_X86_64_RELATIVE, 0);

    struct global_list globals = {0};
    globals_collect(module, arena, arena, &globals);
}

static bool is_program(struct arena *arena, struct slice input)
{
    struct elf_headers headers;
    return elf_read_headers(arena, input, &headers) && headers.type != ET_CORE;
}

/* The dump's arena is a copy of the isolation's, which would not learn what the writer adds. */
static struct error *store(UNUSED void *context, struct dump *dump)
{
    dump->arena = (struct arena){0};
    struct error *error = checking_sink().accept(NULL, dump);
    arena_release(&dump->arena);
    return error;
}

void fuzz(struct slice input)
{
    if (!bundle_recognises(input))
        return;

    CLEANUP(source_close) struct source source;
    source_open_bytes(&source, "input", input);
    struct core_options options = {.accepts_programs = true, .examine = prove_loops};
    error_free(core_read(&source, &options, (struct dump_sink){store}));

    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(module_close) struct module module = {"input"};
    if (is_program(&arena, input))
        module.file = elf_file_from_bytes(&arena, input);
    if (module.file)
        visit_program(&module, &arena);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_binary(data, size, max_size, seed);
}
