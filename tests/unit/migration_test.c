/* The steps here are made up: they lead from made-up earlier formats to the present tables. */
#include "schema/migration.h"

#include <stdio.h>

#include "base/file.h"
#include "base/staging.h"
#include "parsers/input.h"
#include "schema/case.h"
#include "schema/case_file.h"
#include "schema/merge.h"
#include "tests/unit/support.h"

static const char make_old[] =
    "ALTER TABLE threads RENAME COLUMN name TO label;"
    "ALTER TABLE waits RENAME TO stalls;"
    "ALTER TABLE locations ADD COLUMN obsolete;"
    "DROP INDEX dumps_by_process;"
    "CREATE INDEX dumps_by_process ON locations (obsolete);"
    "CREATE TABLE retired (x);"
    "CREATE TRIGGER on_retired AFTER INSERT ON retired BEGIN SELECT 1; END;"
    "CREATE TABLE notes (text); INSERT INTO notes VALUES ('mine');"
    "CREATE TRIGGER wipe AFTER UPDATE ON notes BEGIN DELETE FROM locks; END;"
    "CREATE VIEW \"own \"\"view\" AS SELECT upper(text) FROM notes;"
    "CREATE VIEW broken AS SELECT * FROM nowhere;"
    "PRAGMA user_version = 1";

static const char *const two_steps[] = {
    "ALTER TABLE threads RENAME COLUMN label TO title; UPDATE notes SET text = text || ' 1';"
    "ALTER TABLE locations DROP COLUMN obsolete; DROP TABLE retired",
    "ALTER TABLE threads RENAME COLUMN title TO name; UPDATE notes SET text = text || ' 2';"
    "ALTER TABLE stalls RENAME TO waits",
    NULL,
};

struct old_case {
    struct staging place;
    struct buffer path;
    struct buffer bytes;
};

static void old_case_release(struct old_case *old)
{
    staging_remove(&old->place);
    buffer_release(&old->path);
    buffer_release(&old->bytes);
}

static void old_case_make(struct old_case *old, const char *further_script)
{
    *old = (struct old_case){0};
    assert_no_error(staging_open(&old->place, P_tmpdir "/migration-test"));
    buffer_add_format(&old->path, "%s/old.case", old->place.path);

    CLEANUP(db_close) struct db db;
    load_fixture(&db, "deadlock.txt");
    db_execute(&db, make_old);
    db_execute(&db, further_script);
    assert_no_error(case_file_save(&(struct case_file){old->path.data}, &db));
    assert_no_error(file_read(old->path.data, SIZE_MAX, &old->bytes));
}

static void assert_untouched(const struct old_case *old)
{
    CLEANUP(buffer_release) struct buffer now = {0};
    assert_no_error(file_read(old->path.data, SIZE_MAX, &now));
    assert_int_equal(now.size, old->bytes.size);
    assert_memory_equal(now.data, old->bytes.data, now.size);
}

static void assert_finds_deadlock(struct db *db)
{
    analyse(db);
    assert_rows(db,
                "SELECT rule, name FROM findings JOIN finding_threads ON finding_id = findings.id"
                " JOIN threads ON threads.id = thread_id WHERE role = 'culprit' ORDER BY name",
                "deadlock|payment\ndeadlock|refund");
}

static int use_own_steps(UNUSED void **state)
{
    migration_use_steps(NULL);
    return 0;
}

TEST(an_old_case_is_opened_through_each_step_in_turn_and_keeps_what_its_user_added)
{
    CLEANUP(old_case_release) struct old_case old;
    old_case_make(&old, "");
    migration_use_steps(two_steps);

    CLEANUP(db_close) struct db db;
    assert_no_error(case_load(&db, old.path.data));
    assert_rows(&db, "PRAGMA user_version", "3");
    assert_rows(&db, "SELECT * FROM \"own \"\"view\"", "MINE 1 2");
    assert_rows(&db,
                "SELECT name, tbl_name FROM sqlite_schema"
                " WHERE type = 'trigger' OR name IN ('broken', 'dumps_by_process') ORDER BY name",
                "broken|broken\ndumps_by_process|dumps\nwipe|notes");
    db_execute(&db, "DROP VIEW broken");
    assert_finds_deadlock(&db);
    assert_untouched(&old);
}

TEST(only_the_steps_after_its_format_are_taken)
{
    CLEANUP(old_case_release) struct old_case old;
    old_case_make(&old, "DROP VIEW broken; ALTER TABLE threads RENAME COLUMN label TO title;"
                        "DROP INDEX dumps_by_process; ALTER TABLE locations DROP COLUMN obsolete;"
                        "PRAGMA user_version = 2");
    migration_use_steps(two_steps);

    CLEANUP(db_close) struct db db;
    assert_no_error(case_load(&db, old.path.data));
    assert_rows(&db, "SELECT * FROM notes", "mine 2");
}

TEST(an_old_case_is_merged_from_a_file_and_from_a_stream)
{
    CLEANUP(old_case_release) struct old_case old;
    old_case_make(&old, "");
    migration_use_steps(two_steps);

    CLEANUP(db_close) struct db source;
    assert_no_error(case_open_source(&source, old.path.data));
    CLEANUP(db_close) struct db from_file;
    load_fixture(&from_file, "healthy.txt");
    assert_no_error(merge_case(&from_file, &source));
    assert_finds_deadlock(&from_file);

    CLEANUP(db_close) struct db from_stream;
    load_fixture(&from_stream, "healthy.txt");
    assert_no_error(input_read_bytes(&from_stream, "-", buffer_slice(&old.bytes)));
    assert_finds_deadlock(&from_stream);
    assert_untouched(&old);
}

TEST(adding_to_an_old_case_saves_it_in_the_latest_format)
{
    CLEANUP(old_case_release) struct old_case old;
    old_case_make(&old, "");
    migration_use_steps(two_steps);

    CLEANUP(db_close) struct db db = {0};
    CLEANUP(case_file_close) struct case_file file;
    assert_no_error(case_file_open(&file, old.path.data, &db));
    add_fixture(&db, "healthy.txt");
    assert_untouched(&old);
    assert_no_error(case_file_save(&file, &db));

    CLEANUP(db_close) struct db again;
    assert_no_error(case_load(&again, old.path.data));
    assert_rows(&again, "SELECT text, (SELECT count(*) FROM dumps) FROM notes", "mine 1 2|2");

    migration_use_steps((const char *const[]){two_steps[0], NULL});
    CLEANUP(db_close) struct db too_new;
    assert_error(case_load(&too_new, old.path.data), "has format 3, and this triage reads up to 2");
}

static void assert_refused(const struct old_case *old, const char *const *steps, const char *why)
{
    migration_use_steps(steps);
    CLEANUP(db_close) struct db db;
    assert_error(case_load(&db, old->path.data), why);
    assert_untouched(old);
}

TEST(a_step_that_fails_or_falls_short_is_refused)
{
    CLEANUP(old_case_release) struct old_case old;
    old_case_make(&old, "");
    assert_refused(&old, (const char *const[]){two_steps[0], "DROP TABLE absent", NULL},
                   "cannot bring the case from format 2 to 3: no such table: absent");
    assert_refused(&old, (const char *const[]){two_steps[0], NULL}, "missing or has been altered");
    assert_refused(&old,
                   (const char *const[]){two_steps[0], two_steps[1], "DELETE FROM locks", NULL},
                   "refers to a missing row of 'locks'");
}

TEST(a_step_never_runs_a_view_that_stands_in_for_a_table)
{
    CLEANUP(old_case_release) struct old_case old;
    old_case_make(&old, "CREATE VIEW trap AS WITH RECURSIVE n (i) AS"
                        " (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n");
    assert_refused(&old, (const char *const[]){"SELECT * FROM trap", NULL}, "no such table: trap");
}

#define MIGRATION_TEST(name) cmocka_unit_test_teardown(name, use_own_steps)

int run_migration_tests(void)
{
    const struct CMUnitTest tests[] = {
        MIGRATION_TEST(
            an_old_case_is_opened_through_each_step_in_turn_and_keeps_what_its_user_added),
        MIGRATION_TEST(only_the_steps_after_its_format_are_taken),
        MIGRATION_TEST(an_old_case_is_merged_from_a_file_and_from_a_stream),
        MIGRATION_TEST(adding_to_an_old_case_saves_it_in_the_latest_format),
        MIGRATION_TEST(a_step_that_fails_or_falls_short_is_refused),
        MIGRATION_TEST(a_step_never_runs_a_view_that_stands_in_for_a_table),
    };
    return cmocka_run_group_tests_name("migration", tests, NULL, NULL);
}
