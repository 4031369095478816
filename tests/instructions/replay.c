#include "tests/instructions/replay.h"

enum {
    MAX_STEPS = 40,
    MAX_HIDDEN_WORDS = 16,
    CACHE_LINE = 64,
};

static struct slice bytes_at(void *context, uint64_t address)
{
    const struct trial *trial = ((struct replay *)context)->trial;
    if (address - trial->start.pc < trial->code_size)
        return slice_from(trial_code(trial), address - trial->start.pc);
    return slice_from((struct slice){trial->start.data, PAGE_BYTES},
                      address - trial_data_address(trial));
}

static struct region region_at(void *context, uint64_t address)
{
    const struct trial *trial = ((struct replay *)context)->trial;
    bool is_data = address - trial_data_address(trial) < PAGE_BYTES;
    return (struct region){
        .is_readable = is_data,
        .is_writable = is_data,
        .is_executable = window_of(address) == window_of(trial->start.pc),
    };
}

static struct image_thread thread_at(void *context, UNUSED size_t thread)
{
    static struct thread running;
    return (struct image_thread){&running, ((struct replay *)context)->trial->start.pc};
}

/* They are mostly asked for in order, so the search goes on from the last. */
static bool read_register(void *context, UNUSED size_t thread, const char *name, uint64_t *value)
{
    struct replay *replay = context;
    for (size_t i = 0; i < replay->scalar_names.count; i++) {
        replay->last_read = (replay->last_read + 1) % replay->scalar_names.count;
        if (strcmp(name, replay->scalar_names.items[replay->last_read]) == 0) {
            *value = replay->registers->scalars[replay->last_read];
            return true;
        }
    }
    return false;
}

static bool read_vector(void *context, UNUSED size_t thread, unsigned number, unsigned part,
                        uint64_t *value)
{
    const struct replay *replay = context;
    *value = replay->registers->vectors[number * replay->target->vector_words + part];
    return true;
}

static const char *name_system_call(void *context, uint64_t number)
{
    const struct replay *replay = context;
    bool is_meant = replay->trial->is_system_call && number == replay->target->sched_yield;
    return is_meant ? "sched_yield" : NULL;
}

static void watch_locks(void *context, const struct operation *operation,
                        const struct inputs *values)
{
    struct replay *replay = context;
    if (operation->code == IR_LOAD && operation->flags & IS_UPDATE)
        replay->splits_a_lock |= values->a % CACHE_LINE + operation->bits / 8 > CACHE_LINE;
}

static void name_scalars(struct replay *replay)
{
    const struct target *target = replay->target;
    for (unsigned i = 0; i < target->integer_count; i++) {
        CLEANUP(buffer_release) struct buffer name = {0};
        target->processor->name_slot(&name, FIRST_REGISTER + i);
        VECTOR_ADD(&replay->arena, replay->scalar_names,
                   arena_copy(&replay->arena, buffer_slice(&name)));
    }
    for (const char *const *name = target->other_scalars; *name; name++)
        VECTOR_ADD(&replay->arena, replay->scalar_names, *name);
}

void replay_open(struct replay *replay, const struct target *target, const struct trial *trial)
{
    *replay = (struct replay){target, trial};
    replay->image = (struct image){
        .context = replay,
        .is_big_endian = target->is_big_endian,
        .thread_count = 1,
        .bytes_at = bytes_at,
        .region_at = region_at,
        .thread_at = thread_at,
        .read_register = read_register,
        .read_vector = read_vector,
        .name_system_call = name_system_call,
    };
    replay->code = (struct code){&replay->image, target->processor};
    replay->machine = machine_new(&replay->code);
    replay->machine->observer = (struct observer){watch_locks, replay};
    name_scalars(replay);
}

void replay_close(struct replay *replay)
{
    machine_free(&replay->machine);
    code_release(&replay->code);
    arena_release(&replay->arena);
}

static void restart(struct replay *replay)
{
    replay->registers = &replay->trial->start;
    replay->splits_a_lock = false;
    machine_start(replay->machine, 0);
}

void replay_start(struct replay *replay)
{
    code_release(&replay->code);
    replay->code = (struct code){&replay->image, replay->target->processor};
    restart(replay);
}

static void hide(uint64_t *bits, uint64_t *unknown, unsigned rarity, struct dice *dice)
{
    if (!dice_one_in(dice, rarity))
        return;
    *unknown |= dice_mask(dice);
    *bits ^= *unknown & dice_bits(dice);
}

void replay_restart_with_unknowns(struct replay *replay, struct dice *dice)
{
    struct machine *machine = replay->machine;
    uint64_t addresses[MAX_HIDDEN_WORDS];
    size_t count = 0;
    for (; count < MAX_HIDDEN_WORDS && count < machine->overlay.words.count; count++)
        addresses[count] = machine->overlay.words.items[count]->address;
    restart(replay);

    unsigned rarity = 2 + dice_below(dice, 4);
    for (unsigned slot = FIRST_REGISTER; slot < FIRST_TEMPORARY; slot++)
        hide(&machine->slots[slot].bits, &machine->slots[slot].unknown, rarity, dice);
    for (size_t i = 0; i < count; i++) {
        uint64_t *planes = overlay_word(&machine->overlay, addresses[i])->planes;
        hide(&planes[PLANE_VALUE], &planes[PLANE_UNKNOWN], rarity, dice);
    }
}

bool replay_run(struct replay *replay)
{
    const struct trial *trial = replay->trial;
    struct machine *machine = replay->machine;
    while (machine->steps < MAX_STEPS && machine_step(machine)) {
        if (machine->pc - trial->start.pc >= trial->code_size)
            return true;
        bool has_jumped = machine->pc != machine->instruction->next;
        const struct operation *branch = instruction_find(machine->instruction, IR_BRANCH);
        if (has_jumped && !(branch && branch->flags & IS_INTERNAL))
            return false;
    }
    return false;
}

void replay_load(struct replay *replay, const struct snapshot *snapshot,
                 struct contents slots[FIRST_TEMPORARY])
{
    for (unsigned slot = 0; slot < FIRST_TEMPORARY; slot++)
        slots[slot] = (struct contents){0, UINT64_MAX};
    replay->registers = snapshot;
    replay->target->processor->load_registers(&(struct register_loader){&replay->image, 0, slots});
}
