/* The files that users write: a rule, which is then run, a list of names, and known problems. */
#include <sys/mman.h>

#include "analyzers/engine.h"
#include "base/file.h"
#include "cli/known.h"
#include "parsers/input.h"
#include "tests/fuzz/harness.h"

enum {
    MAX_SQL_STEPS = 100000,
    MAX_SQL_VALUE_SIZE = 100000,
};

static int64_t steps_left = -1; /* no limit */

static int is_out_of_steps(UNUSED void *context)
{
    return steps_left-- == 0;
}

/* Its limits stand in for those that the kernel puts on a rule's process. */
static struct db *analysed_case(void)
{
    static struct db *db;
    if (db)
        return db;

    db = case_borrow();
    CLEANUP(buffer_release) struct buffer dump = {0};
    require_no_error(file_read("tests/fixtures/deadlock.txt", SIZE_MAX, &dump));
    require_no_error(input_read_bytes(db, "deadlock.txt", buffer_slice(&dump)));
    require_no_error(db_end(db, NULL));
    require_no_error(engine_prepare(db, NULL));
    sqlite3_limit(db->handle, SQLITE_LIMIT_LENGTH, MAX_SQL_VALUE_SIZE);
    sqlite3_progress_handler(db->handle, 1, is_out_of_steps, NULL);
    return db;
}

static void run_rule(const struct rule *rule)
{
    struct db *db = analysed_case();
    struct error *warning = NULL;
    steps_left = MAX_SQL_STEPS;
    error_free(engine_run_rule(db, rule, &warning));
    error_free(warning);

    steps_left = -1;
    engine_forget_rule(db, rule);
    require_no_error(db_take_error(db));
}

static void read_known_problems(struct arena *arena, struct slice input)
{
    CLEANUP(descriptor_close) int descriptor = memfd_create("known", MFD_CLOEXEC);
    if (!descriptor_write_all(descriptor, input))
        require_no_error(error_from_errno("cannot write the input"));
    CLEANUP(known_release) struct known_problems known = {0};
    error_free(known_load(&known, arena_format(arena, "/proc/self/fd/%d", descriptor)));
}

void fuzz(struct slice input)
{
    CLEANUP(arena_release) struct arena arena = {0};
    struct rule *rule;
    struct error *error = rule_parse(&arena, "input.sql", input, &rule);
    if (!error) {
        run_rule(rule);
        return;
    }
    error_free(error);

    name_lists lists = {0};
    error_free(name_lists_parse(&lists, &arena, "input.names", input));
    read_known_problems(&arena, input);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    return mutate_text(data, size, max_size, seed);
}
