/* The loop prover. A thread that it proves to be in a cycle must stay there when it is run on. */
#include "analyzers/loops/prover.h"

#include <endian.h>
#include <inttypes.h>

#include "analyzers/loops/machine.h"
#include "analyzers/loops/pattern.h"
#include "base/hash.h"
#include "schema/loops.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/made_up_process.h"

enum {
    TURNS_CHECKED = 20,
    WORD_BYTES = 4,
};

static uint64_t hash_of_path(struct machine *machine, int64_t steps)
{
    uint64_t hash = 0;
    for (; steps > 0; steps--) {
        hash = hash_number(hash, machine->pc);
        if (!machine_step(machine))
            fail("a proved cycle stops at 0x%" PRIx64, machine->pc);
    }
    return hash;
}

static void check_cycle(const struct image *image, size_t thread, const struct loop *loop)
{
    CLEANUP(code_release) struct code code = {image, processor_for(image)};
    CLEANUP(machine_free) struct machine *machine = machine_new(&code);
    machine_start(machine, thread);
    hash_of_path(machine, loop->steps);
    uint64_t path = hash_of_path(machine, loop->period);
    for (int turn = 1; turn < TURNS_CHECKED; turn++) {
        if (hash_of_path(machine, loop->period) != path)
            fail("a proved cycle takes another path in turn %d", turn);
    }
}

void fuzz(struct slice input)
{
    if (input.size < sizeof(struct setting))
        return;
    CLEANUP(dump_release) struct dump dump = {.path = "input", .kind = "core"};
    struct made_up_process process;
    struct image image = made_up_image(&process, input, &dump);

    prove_loops(&image, &dump);
    VECTOR_FOR_EACH (loop, dump.loops) {
        if ((*loop)->period > 0)
            check_cycle(&image, (*loop)->thread->key, *loop);
    }
    require_no_error(checking_sink().accept(NULL, &dump));
}

/* A row of the processor's tables, with its fields filled in. Low registers meet more often. */
static uint32_t draw_instruction(const struct instruction_set *set, uint64_t *seed)
{
    const char *bits = "";
    size_t count = 0;
    for (const struct pattern *const *table = set->tables; *table; table++) {
        for (const struct pattern *row = *table; row->bits; row++)
            bits = draw_below(seed, ++count) == 0 ? row->bits : bits;
    }

    uint32_t word = 0;
    for (; *bits; bits++) {
        if (*bits != ' ')
            word = word << 1 | (is_digit(*bits) ? *bits == '1' : draw_below(seed, 4) == 0);
    }
    return word;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (seed % 2 || size < sizeof(struct setting) || size + WORD_BYTES > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    struct image image = made_up_architecture(data[0]);
    const struct instruction_set *set = processor_for(&image)->instruction_set;
    if (!set)
        return LLVMFuzzerMutate(data, size, max_size);

    uint64_t state = seed;
    uint32_t word = draw_instruction(set, &state);
    word = image.is_big_endian ? htobe32(word) : htole32(word);
    size_t word_count = (size - sizeof(struct setting)) / WORD_BYTES;
    size_t at = sizeof(struct setting) + WORD_BYTES * draw_below(&state, word_count + 1);
    memmove(data + at + WORD_BYTES, data + at, size - at);
    memcpy(data + at, &word, WORD_BYTES);
    return size + WORD_BYTES;
}
