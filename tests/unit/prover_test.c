/* Random synthetic riscv64 loops: whatever is proved of one must hold when it is run on. */
#include "analyzers/loops/record.h"
#include "analyzers/loops/search.h"
#include "base/hash.h"
#include "tests/unit/support.h"

enum {
    ROUNDS = 3000,
    BUDGET = 20000,
    STEPS_CHECKED = 6000,

    CODE = 0x10000,
    DATA = 0x20000,
    MAX_BODY = 10,
    DATA_SIZE = 24,

    BASE = 5, /* the register that holds DATA */
    FIRST_FREE = 6,
    FREE_COUNT = 4,
};

enum riscv_opcode {
    LOAD = 0x03,
    OP_IMMEDIATE = 0x13,
    STORE = 0x23,
    OP = 0x33,
    LUI = 0x37,
    BRANCH = 0x63,
    JALR = 0x67,
};

struct program {
    uint32_t code[MAX_BODY + 4]; /* zeros trap, and so end the loop */
    char data[DATA_SIZE];
    uint64_t register_seed;
    struct thread thread;
};

static uint32_t below(uint64_t *seed, size_t limit)
{
    return (uint32_t)random_below(seed, limit);
}

static uint32_t random_instruction(uint64_t *seed, uint32_t bytes_to_exit)
{
    uint32_t target = (FIRST_FREE + below(seed, FREE_COUNT)) << 7;
    uint32_t first = (FIRST_FREE + below(seed, FREE_COUNT)) << 15;
    uint32_t second = (FIRST_FREE + below(seed, FREE_COUNT)) << 20;
    uint32_t function = below(seed, 8) << 12;
    uint32_t size = below(seed, 4) << 12;
    uint32_t offset = below(seed, DATA_SIZE - 7);
    uint32_t distance = below(seed, 3) ? bytes_to_exit : 8;
    switch (below(seed, 6)) {
    case 0:
        return below(seed, 2) << 25 | second | first | function | target | OP;
    case 1:
        return offset << 20 | BASE << 15 | size | target | LOAD;
    case 2:
        return second | BASE << 15 | size | offset << 7 | STORE;
    case 3:
        function = (uint32_t[]){0, 0, 0, 1, 4, 7}[below(seed, 6)] << 12;
        return distance / 32 << 25 | second | first | function | distance % 32 << 7 | BRANCH;
    default:
        return below(seed, 64) << 20 | first | function | target | OP_IMMEDIATE;
    }
}

static void make_program(uint64_t *seed, struct program *program)
{
    *program = (struct program){{DATA | BASE << 7 | LUI}, .register_seed = *seed};
    uint32_t body = 1 + below(seed, MAX_BODY);
    for (uint32_t i = 1; i <= body; i++)
        program->code[i] = random_instruction(seed, 4 * (body + 3 - i));
    program->code[body + 1] = CODE | 1 << 7 | LUI;
    program->code[body + 2] = 1 << 15 | JALR;
    for (size_t i = 0; i < DATA_SIZE; i++)
        program->data[i] = (char)(below(seed, 2) * below(seed, 256));
}

static struct slice bytes_at(void *context, uint64_t address)
{
    const struct program *program = context;
    struct slice code = {(const char *)program->code, sizeof(program->code)};
    if (address < DATA)
        return slice_from(code, address - CODE);
    return slice_from((struct slice){program->data, DATA_SIZE}, address - DATA);
}

static struct region region_at(UNUSED void *context, uint64_t address)
{
    if (address < DATA)
        return (struct region){.is_readable = true, .is_executable = true};
    return (struct region){.is_readable = true, .is_writable = true, .sharing = SHARING_PRIVATE};
}

static struct image_thread thread_at(void *context, UNUSED size_t thread)
{
    return (struct image_thread){&((struct program *)context)->thread, CODE};
}

static bool read_register(void *context, UNUSED size_t thread, const char *name, uint64_t *value)
{
    *value = hash_slice(((struct program *)context)->register_seed, slice_of(name)) % 200;
    return true;
}

static bool read_vector(UNUSED void *context, UNUSED size_t thread, UNUSED unsigned number,
                        UNUSED unsigned part, uint64_t *value)
{
    *value = 0;
    return false;
}

static void assert_stays_in_cycle(struct machine *machine, int64_t period)
{
    static uint64_t path[STEPS_CHECKED];
    for (int64_t step = 0; step < STEPS_CHECKED; step++) {
        path[step] = machine->pc;
        assert_true(machine_step(machine));
        if (step >= period)
            assert_int_equal(path[step], path[step - period]);
    }
}

static uint64_t hash_of_path(struct machine *machine)
{
    uint64_t hash = 0;
    machine_start(machine, 0);
    for (int step = 0; step < STEPS_CHECKED && machine_step(machine); step++)
        hash = hash_number(hash, machine->pc);
    return hash;
}

static void assert_only_listed_bits_steer(struct machine *machine, struct program *program)
{
    char scrambled[DATA_SIZE];
    for (unsigned i = 0; i < DATA_SIZE; i++) {
        uint64_t steering = word_steering_bits(overlay_word(&machine->overlay, DATA + i));
        scrambled[i] = (char)((uint8_t)program->data[i] ^ ~(steering >> 8 * (i % WORD_SIZE)));
    }
    uint64_t path = hash_of_path(machine);
    memcpy(program->data, scrambled, DATA_SIZE);
    assert_int_equal(hash_of_path(machine), path);
}

TEST(a_proved_loop_keeps_its_path_whatever_the_other_bits_hold)
{
    uint64_t seed = 1;
    int proofs = 0;
    int refusals = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct program program;
        make_program(&seed, &program);
        struct image image = {&program,
                              "riscv64",
                              .thread_count = 1,
                              .bytes_at = bytes_at,
                              .region_at = region_at,
                              .thread_at = thread_at,
                              .read_register = read_register,
                              .read_vector = read_vector};
        CLEANUP(code_release) struct code code = {&image, &processor_riscv64};
        CLEANUP(machine_free) struct machine *machine = machine_new(&code);
        machine_start(machine, 0);

        int64_t period = search_for_cycle(machine, BUDGET);
        proofs += period > 0;
        refusals += machine->obstacle.kind == OBSTACLE_WORK_LIMIT;
        if (period > 0) {
            assert_stays_in_cycle(machine, period);
            assert_only_listed_bits_steer(machine, &program);
        }
    }
    assert_in_range(proofs, ROUNDS / 4, ROUNDS);
    assert_in_range(refusals, ROUNDS / 200, ROUNDS);
}

int run_prover_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_proved_loop_keeps_its_path_whatever_the_other_bits_hold),
    };
    return cmocka_run_group_tests_name("prover", tests, NULL, NULL);
}
