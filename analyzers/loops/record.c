#include "analyzers/loops/record.h"

#include <inttypes.h>

#include "analyzers/loops/shapes.h"
#include "analyzers/loops/wording.h"
#include "base/cursor.h"
#include "base/hash.h"

enum {
    MAX_INSTRUCTIONS = 2000,
    MAX_EXITS = 32,
    MAX_LISTED_WORDS = 100,

    /* Threads after the first few get a short account, so that thousands of them cost little. */
    FULL_ACCOUNTS = 32,
    SHORT_ACCOUNT_ROWS = 12,
};

/* The order in which words are listed. */
enum rank {
    RANK_TESTED,
    RANK_PROMINENT,
    RANK_NAMED,
    RANK_OTHER,
    RANK_LOCAL,
    RANK_CODE,
    RANK_COUNT,
};

struct recorder {
    struct loop *loop;
    struct cycle *cycle;
    const struct image *image;
    struct dump *dump;
    struct accounts *accounts;
    struct map tested; /* origins, by the address of their word */
    bool is_brief;
};

static size_t row_limit(const struct recorder *recorder, size_t most)
{
    return recorder->is_brief ? SHORT_ACCOUNT_ROWS : most;
}

uint64_t word_steering_bits(const struct word *word)
{
    if (word->is_code)
        return UINT64_MAX;
    bool can_change = !word->is_scratch && word->region.sharing != SHARING_CONSTANT;
    return can_change ? word->planes[PLANE_STEERING] : 0;
}

static int64_t add_record(const struct recorder *recorder, uint64_t address, const char *text)
{
    const struct image *image = recorder->image;
    return dump_add_record(recorder->dump, image->offset_of(image->context, address), text,
                           recorder->loop->thread);
}

static void note_tested(struct recorder *recorder, const struct origin *origin)
{
    if (origin->kind == ORIGIN_LOADED)
        map_put(&recorder->tested, &recorder->cycle->arena,
                origin->address - origin->address % WORD_SIZE, (void *)origin);
}

/* As opposed to a slot of the PLT, or a variable of the C library. */
static bool has_own_name(const struct recorder *recorder, const struct word *word)
{
    const struct image *image = recorder->image;
    const char *symbol = image->symbol_at(image->context, &recorder->cycle->arena, word->address);
    return symbol && symbol[0] != '_';
}

static enum rank rank_of(const struct recorder *recorder, const struct word *word)
{
    if (word->is_code)
        return RANK_CODE;
    if (cycle_is_local(recorder->cycle, word->address))
        return RANK_LOCAL;
    if (map_get(&recorder->tested, word->address))
        return RANK_TESTED;
    if (word->is_prominent)
        return RANK_PROMINENT;
    bool is_one_of_few = recorder->loop->word_count <= MAX_LISTED_WORDS;
    return is_one_of_few && has_own_name(recorder, word) ? RANK_NAMED : RANK_OTHER;
}

/* The smallest aligned part that holds all its steering bits. */
static struct loop_word steering_part(const struct word *word)
{
    uint64_t bits = word_steering_bits(word);
    unsigned first = (unsigned)__builtin_ctzll(bits) / 8;
    unsigned last = (63 - (unsigned)__builtin_clzll(bits)) / 8;
    unsigned size = 1;
    while (first / size != last / size)
        size *= 2;
    return (struct loop_word){word->address + first - first % size, size};
}

static void record_word(struct recorder *recorder, const struct word *word)
{
    const struct image *image = recorder->image;
    struct arena *arena = &recorder->dump->arena;
    const struct origin *tested = map_get(&recorder->tested, word->address);
    struct loop_word row = steering_part(word);
    /* One bit may settle a test, but it is the whole variable that the reader knows. */
    if (tested && row.address >= tested->address &&
        row.address + (uint64_t)row.size <= tested->address + tested->size)
        row = (struct loop_word){tested->address, tested->size};

    struct cursor bytes = {image->bytes_at(image->context, row.address), image->is_big_endian};
    uint64_t value = cursor_number(&bytes, (size_t)row.size);
    row.value = (struct integer){!bytes.has_failed, (int64_t)value};
    row.name = name_of_address(image, arena, row.address);
    row.sharing = word->region.sharing;
    row.is_tested = tested != NULL;
    row.is_written = word->is_written;
    row.input_line =
        add_record(recorder, row.address,
                   row.value.known ? arena_format(arena, "%s = 0x%" PRIx64, row.name, value)
                                   : arena_format(arena, "%s is not in the dump", row.name));
    VECTOR_ADD(arena, recorder->loop->words, row);
}

static void record_words(struct recorder *recorder)
{
    struct loop *loop = recorder->loop;
    const struct overlay *overlay = &recorder->cycle->machine->overlay;
    VECTOR_FOR_EACH (exit, recorder->cycle->exits) {
        note_tested(recorder, &(*exit)->comparison.a);
        note_tested(recorder, &(*exit)->comparison.b);
    }

    VECTOR(const struct word *) ranked[RANK_COUNT] = {0};
    VECTOR_FOR_EACH (word, overlay->words) {
        if (!word_steering_bits(*word))
            continue;
        enum rank rank = rank_of(recorder, *word);
        VECTOR_ADD(&recorder->cycle->arena, ranked[rank], *word);
    }
    for (enum rank rank = 0; rank < RANK_COUNT; rank++) {
        VECTOR_FOR_EACH (word, ranked[rank]) {
            if (loop->words.count < row_limit(recorder, MAX_LISTED_WORDS))
                record_word(recorder, *word);
        }
    }
}

static void judge(struct loop *loop, const struct cycle *cycle)
{
    loop->is_verified = true;
    VECTOR_FOR_EACH (visit, cycle->visits)
        loop->is_verified &= !(*visit)->instruction->is_unverified;
    VECTOR_FOR_EACH (item, cycle->machine->overlay.words) {
        const struct word *word = *item;
        loop->is_verified &= !(word->planes[PLANE_STEERING] && word->region.is_unverified);
        if (!word_steering_bits(word))
            continue;
        loop->word_count++;
        if (word->region.sharing > loop->sharing)
            loop->sharing = word->region.sharing;
    }

    loop->system_call = cycle->machine->system_call;
    if (loop->system_call)
        loop->verdict = VERDICT_POLLS;
    else
        loop->verdict = loop->word_count ? VERDICT_WAITS : VERDICT_ENDLESS;
}

/* The same wherever its module is loaded. */
static uint64_t key_of(const struct location *location, uint64_t address)
{
    if (!location->module || !location->module_offset.known)
        return hash_number(0, address);
    return hash_slice((uint64_t)location->module_offset.value, slice_of(location->module));
}

/* Once for all the threads that run it. */
static const struct loop_instruction *account_of(struct recorder *recorder, uint64_t address)
{
    struct accounts *accounts = recorder->accounts;
    struct loop_instruction *row = map_get(&accounts->instructions, address);
    if (row)
        return row;

    const struct image *image = recorder->image;
    struct arena *arena = &recorder->dump->arena;
    CLEANUP(buffer_release) struct buffer text = {0};
    describe_instruction(&text, recorder->cycle->machine->code, address);
    row = ARENA_NEW(arena, struct loop_instruction);
    row->address = address;
    row->text = arena_copy(arena, buffer_slice(&text));
    row->location = image->location_at(image->context, recorder->dump, address);
    row->input_line = add_record(recorder, address,
                                 arena_format(arena, "0x%" PRIx64 ":  %s", address, row->text));
    map_put(&accounts->instructions, arena, address, row);
    return row;
}

/* Those of the loop's own function are never left out for the sake of what it calls. */
static void record_instructions(struct recorder *recorder)
{
    struct loop *loop = recorder->loop;
    size_t limit = row_limit(recorder, MAX_INSTRUCTIONS);
    size_t own_count = 0;
    VECTOR_FOR_EACH (item, recorder->cycle->visits) {
        const struct visit *visit = *item;
        bool is_own = visit->call_depth == 0 && own_count++ < MAX_INSTRUCTIONS;
        if (!is_own && (recorder->is_brief || loop->instructions.count >= limit))
            continue;

        struct loop_instruction row = *account_of(recorder, visit->instruction->address);
        row.times = visit->times;
        row.call_depth = visit->call_depth;
        if (is_own)
            loop->cycle_key += key_of(row.location, row.address);
        if (!recorder->is_brief || loop->instructions.count < limit)
            VECTOR_ADD(&recorder->dump->arena, loop->instructions, row);
    }
}

static struct loop_exit exit_row(struct recorder *recorder, const struct visit *exit)
{
    struct arena *arena = &recorder->dump->arena;
    CLEANUP(buffer_release) struct buffer reason = {0};
    describe_exit(&reason, recorder->cycle, exit);
    struct comparison test = comparison_in_order(recorder->cycle, exit);
    bool has_values = test.code != IR_MOVE;

    struct loop_exit row = {
        .address = exit->instruction->address,
        .target = exit->other_way,
        .reason = arena_copy(arena, buffer_slice(&reason)),
        .first_value = {has_values, (int64_t)test.a.value},
        .second_value = {has_values, (int64_t)test.b.value},
    };
    row.input_line = add_record(recorder, row.address,
                                arena_format(arena, "0x%" PRIx64 " %s", row.address, row.reason));
    return row;
}

static void put_exit_first(struct loop *loop, uint64_t address)
{
    VECTOR_FOR_EACH (exit, loop->exits) {
        if (exit->address != address)
            continue;
        struct loop_exit chosen = *exit;
        memmove(loop->exits.items + 1, loop->exits.items,
                (size_t)(exit - loop->exits.items) * sizeof(chosen));
        loop->exits.items[0] = chosen;
    }
}

static void record_shape(struct recorder *recorder, struct shape shape)
{
    struct loop *loop = recorder->loop;
    loop->shape = shape.name;
    loop->amount = shape.amount;
    if (shape.has_address)
        loop->subject = name_of_address(recorder->image, &recorder->dump->arena, shape.address);
    if (shape.exit)
        put_exit_first(loop, shape.exit->instruction->address);
}

void record_cycle(struct accounts *accounts, struct loop *loop, struct cycle *cycle, size_t thread)
{
    struct dump *dump = accounts->dump;
    struct recorder recorder = {loop, cycle,    cycle->machine->code->image,
                                dump, accounts, .is_brief = accounts->count++ >= FULL_ACCOUNTS};
    loop->period = cycle->period;
    loop->exit_count = (int64_t)cycle->exits.count;
    judge(loop, cycle);

    record_instructions(&recorder);
    loop->location = loop->instructions.items[0].location;
    for (size_t i = 0; i < cycle->exits.count && i < row_limit(&recorder, MAX_EXITS); i++)
        VECTOR_ADD(&dump->arena, loop->exits, exit_row(&recorder, cycle->exits.items[i]));
    record_words(&recorder);
    record_shape(&recorder, shape_of(cycle, thread));
}
