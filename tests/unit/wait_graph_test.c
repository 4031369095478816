/* Random wait graphs, written as javacores, against following each thread's path by hand. */
#include "tests/unit/support.h"

enum {
    THREAD_COUNT = 24,
    NOBODY = THREAD_COUNT,
};

static void write_graph(const size_t *blockers, struct buffer *text)
{
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        buffer_add_format(text, "3XMTHREADINFO \"%zu\" J9VMThread:0x%zx, state:R\n", i, i + 1);
        if (blockers[i] != NOBODY) {
            buffer_add_format(
                text, "3XMTHREADBLOCK %s on: L@0x%zx Owned by: \"%zu\" (J9VMThread:0x%zx)\n",
                i % 2 ? "Blocked" : "Parked", i + 1, blockers[i], blockers[i] + 1);
        }
    }
}

static bool is_in_cycle(const size_t *blockers, size_t thread)
{
    size_t at = blockers[thread];
    for (int steps = 0; steps < THREAD_COUNT && at != NOBODY && at != thread; steps++)
        at = blockers[at];
    return at == thread;
}

/* Each thread as "root|distance|role in a deadlock". */
static void write_expected(const size_t *blockers, struct buffer *rows)
{
    for (size_t i = 0; i < THREAD_COUNT; i++) {
        size_t root = i;
        int distance = 0;
        for (; blockers[root] != NOBODY && !is_in_cycle(blockers, root); distance++)
            root = blockers[root];

        const char *role = distance == 0 ? "culprit" : "victim";
        buffer_add_format(rows, "%s%zu|%d|%s", i > 0 ? "\n" : "", root, distance,
                          is_in_cycle(blockers, root) ? role : "NULL");
    }
}

TEST(roots_cycles_and_roles_agree_with_a_plain_walk)
{
    uint64_t seed = 5;
    for (int round = 0; round < 60; round++) {
        size_t blockers[THREAD_COUNT];
        for (size_t i = 0; i < THREAD_COUNT; i++) {
            size_t other = random_below(&seed, THREAD_COUNT + 3);
            blockers[i] = other == i || other > NOBODY ? NOBODY : other;
        }

        CLEANUP(buffer_release) struct buffer text = {0};
        CLEANUP(buffer_release) struct buffer expected = {0};
        write_graph(blockers, &text);
        write_expected(blockers, &expected);

        CLEANUP(db_close) struct db db;
        load_text(&db, buffer_slice(&text));
        analyse(&db);
        assert_rows(&db,
                    "SELECT thread_label(coalesce(root_id, id)), coalesce(distance, 0),"
                    " (SELECT role FROM finding_threads JOIN findings ON findings.id = finding_id"
                    "  WHERE thread_id = threads.id AND rule = 'deadlock')"
                    " FROM threads LEFT JOIN wait_chains ON thread_id = id ORDER BY id",
                    expected.data);
    }
}

int run_wait_graph_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(roots_cycles_and_roles_agree_with_a_plain_walk),
    };
    return cmocka_run_group_tests_name("wait_graph", tests, NULL, NULL);
}
