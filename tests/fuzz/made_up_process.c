#include "tests/fuzz/made_up_process.h"

#include <inttypes.h>

#include "base/cursor.h"
#include "base/hash.h"

enum {
    CODE = 0x10000,
    DATA = 0x20000, /* from here up, the same bytes over and over */
    MAX_CODE_SIZE = 1024,
};

static uint64_t jump_x86_64(uint32_t distance)
{
    return 0xe9 | (uint64_t)(-distance - 5) << 8;
}

static uint64_t jump_aarch64(uint32_t distance)
{
    return 0x14000000 | (-distance >> 2 & 0x3ffffff);
}

static uint64_t jump_ppc64(uint32_t distance)
{
    return 0x48000000 | (-distance & 0x3fffffc);
}

static uint64_t jump_riscv64(uint32_t distance)
{
    return 0x801ff06f | (-distance & 0x7fe) << 20;
}

static const struct architecture {
    const char *name;
    uint64_t (*jump_back)(uint32_t distance);
    size_t jump_size;
    bool is_big_endian;
} architectures[] = {
    {"x86-64", jump_x86_64, 5}, {"aarch64", jump_aarch64, 4}, {"ppc64", jump_ppc64, 4, true},
    {"ppc64le", jump_ppc64, 4}, {"riscv64", jump_riscv64, 4},
};

static struct slice bytes_at(void *context, uint64_t address)
{
    const struct made_up_process *process = context;
    struct slice data = {process->setting.data, sizeof(process->setting.data)};
    return address < DATA ? slice_from(process->code, address - CODE)
                          : slice_from(data, address % data.size);
}

static struct region region_at(void *context, uint64_t address)
{
    const struct made_up_process *process = context;
    if (address < CODE)
        return (struct region){0};
    if (address < DATA)
        return (struct region){.is_readable = true, .is_executable = true};
    enum sharing sharing = SHARING_PRIVATE + process->setting.sharing % SHARING_SHARED;
    return (struct region){.is_readable = true, .is_writable = true, .sharing = sharing};
}

static struct integer offset_of(UNUSED void *context, uint64_t address)
{
    return (struct integer){address < DATA, (int64_t)address};
}

static const char *symbol_at(UNUSED void *context, struct arena *arena, uint64_t address)
{
    return address / DATA == 1 ? arena_format(arena, "data+0x%" PRIx64, address - DATA) : NULL;
}

static struct location *location_at(UNUSED void *context, struct dump *dump, uint64_t address)
{
    struct location *location = ARENA_NEW(&dump->arena, struct location);
    *location = (struct location){address, "spin"};
    return location;
}

static struct image_thread thread_at(void *context, size_t thread)
{
    const struct made_up_process *process = context;
    return (struct image_thread){process->threads[thread], CODE + 4 * thread,
                                 process->setting.sleeping_call, DATA};
}

/* One byte chooses among small numbers, addresses, the data's words, and a value that is lost. */
static bool make_value(const struct setting *setting, uint64_t key, uint64_t *value)
{
    uint8_t choice = setting->registers[key % sizeof(setting->registers)];
    uint64_t amount = choice / 4;
    const uint64_t values[] = {amount, DATA + 8 * amount, -amount,
                               number_at(setting->data + amount / 8 * 8, 8, false)};
    *value = values[choice % COUNT_OF(values)];
    return choice != UINT8_MAX;
}

static bool read_register(void *context, size_t thread, const char *name, uint64_t *value)
{
    return make_value(&((struct made_up_process *)context)->setting,
                      hash_slice(thread, slice_of(name)), value);
}

static bool read_vector(void *context, UNUSED size_t thread, unsigned number, unsigned part,
                        uint64_t *value)
{
    return make_value(&((struct made_up_process *)context)->setting, number + part, value);
}

static const char *name_system_call(UNUSED void *context, uint64_t number)
{
    static const char *const names[] = {"sched_yield", "nanosleep", "clock_nanosleep",
                                        "poll",        "ppoll",     "select",
                                        "pselect6",    "time",      "read"};
    return number < COUNT_OF(names) ? names[number] : NULL;
}

static struct slice close_loop(struct arena *arena, const struct architecture *architecture,
                               struct slice body)
{
    size_t jump_size = architecture->jump_size;
    char *code = arena_allocate(arena, body.size + jump_size, 1);
    memcpy(code, body.data, body.size);
    uint64_t jump = architecture->jump_back((uint32_t)body.size);
    for (size_t i = 0; i < jump_size; i++)
        code[body.size + (architecture->is_big_endian ? jump_size - 1 - i : i)] =
            (char)(jump >> 8 * i);
    return (struct slice){code, body.size + jump_size};
}

static void add_threads(struct made_up_process *process, struct dump *dump, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct thread *thread = process->threads[i] = dump_add_thread(dump);
        thread->key = i;
        thread->state = THREAD_RUNNING;
        if (i + 1 == count && process->setting.sleeping_call) {
            thread->state = THREAD_WAITING;
            thread->system_call = name_system_call(NULL, process->setting.sleeping_call);
        }
    }
}

struct image made_up_architecture(uint8_t number)
{
    const struct architecture *architecture = &architectures[number % COUNT_OF(architectures)];
    return (struct image){NULL, architecture->name, architecture->is_big_endian};
}

struct image made_up_image(struct made_up_process *process, struct slice input, struct dump *dump)
{
    memcpy(&process->setting, input.data, sizeof(process->setting));
    const struct architecture *architecture =
        &architectures[process->setting.architecture % COUNT_OF(architectures)];
    struct slice body = slice_first(slice_from(input, sizeof(process->setting)), MAX_CODE_SIZE);
    process->code = close_loop(&dump->arena, architecture, body);
    add_threads(process, dump, 1 + process->setting.thread_count % MAX_MADE_UP_THREADS);

    return (struct image){
        .context = process,
        .architecture = architecture->name,
        .is_big_endian = architecture->is_big_endian,
        .thread_count = dump->threads.count,
        .bytes_at = bytes_at,
        .region_at = region_at,
        .offset_of = offset_of,
        .symbol_at = symbol_at,
        .location_at = location_at,
        .thread_at = thread_at,
        .read_register = read_register,
        .read_vector = read_vector,
        .name_system_call = name_system_call,
    };
}
