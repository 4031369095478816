#include "schema/case.h"

#include "analyzers/engine.h"
#include "parsers/input.h"
#include "schema/merge.h"
#include "schema/untrusted.h"
#include "tests/unit/support.h"

TEST(every_column_of_every_table_and_view_has_a_comment)
{
    CLEANUP(db_close) struct db db;
    assert_no_error(case_create(&db));
    assert_no_error(engine_prepare(&db, NULL));
    assert_rows(&db,
                "SELECT object.name, col.name"
                " FROM (SELECT * FROM sqlite_schema UNION ALL SELECT * FROM sqlite_temp_schema)"
                "     AS object, pragma_table_info(object.name) AS col"
                " WHERE NOT (object.sql || ';') REGEXP"
                "     iif(object.type = 'view', 'AS ' || col.name || ',? +-- \\S',"
                "         '(?m)^ +' || col.name || '( [A-Z].*|,? *) -- \\S')",
                "");
    assert_rows(&db, "SELECT count(*) > 20 FROM sqlite_schema WHERE type = 'table'", "1");
}

TEST(a_dump_is_stored_once)
{
    CLEANUP(db_close) struct db db;
    load_fixture(&db, "deadlock.txt");
    add_fixture(&db, "deadlock.txt");
    assert_rows(&db, "SELECT count(*), (SELECT count(*) FROM threads) FROM dumps", "1|5");
}

static int64_t count_rows(struct db *db, const char *table)
{
    CLEANUP(query_close)
    struct query count =
        query_prepare(db, arena_format(&db->arena, "SELECT count(*) FROM %s", table));
    assert_true(query_next(&count));
    return query_int(&count, 0);
}

TEST(merging_gives_every_table_the_rows_that_parsing_would)
{
    CLEANUP(db_close) struct db parsed;
    load_fixture(&parsed, "healthy.txt");
    add_fixture(&parsed, "deadlock.txt");
    add_fixture(&parsed, "crash.txt");
    assert_no_error(input_read_bytes(&parsed, "cut", slice_of("1TICHARSET UTF-8")));

    CLEANUP(db_close) struct db merged;
    load_fixture(&merged, "crash.txt");
    assert_no_error(merge_case(&merged, &parsed));
    assert_no_error(merge_case(&merged, &parsed));

    CLEANUP(query_close)
    struct query tables =
        query_prepare(&parsed, "SELECT name FROM sqlite_schema WHERE type = 'table'");
    while (query_next(&tables)) {
        const char *table = query_text(&tables, 0);
        assert_int_equal(count_rows(&merged, table), count_rows(&parsed, table));
    }
    assert_rows(&merged,
                "SELECT waiter.name, owner.name FROM waits JOIN locks ON locks.id = lock_id"
                " JOIN threads AS waiter ON waiter.id = thread_id"
                " JOIN threads AS owner ON owner.id = owner_thread_id ORDER BY 1",
                "audit|payment\npayment|refund\nrefund|payment");
}

TEST(secrets_are_masked_and_the_rest_is_kept)
{
    static const char *const options[][2] = {
        {"-Ddb.password=a b c", "-Ddb.password=***"},
        {"-Djavax.net.ssl.keyStorePassword=changeit", "-Djavax.net.ssl.keyStorePassword=***"},
        {"-Durl=jdbc:x://me:pw@host/db", "-Durl=jdbc:x://me:***@host/db"},
        {"-Durl=jdbc:oracle:thin:me/pw@host", "-Durl=jdbc:oracle:thin:me/***@host"},
        {"-Dx=ghp_0123456789abcdefghij", "-Dx=***"},
        {"-Djavax.net.ssl.keyStore=/etc/store", "-Djavax.net.ssl.keyStore=/etc/store"},
        {"-DapiKeyValue=x", "-DapiKeyValue=***"},
        {"-Durl=pg://me:a/b@host/db", "-Durl=pg://me:***@host/db"},
        {"-Durl=http://host:80/a@b", "-Durl=http://host:80/a@b"},
        {"-Xmx2g", "-Xmx2g"},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        CLEANUP(buffer_release) struct buffer text = {0};
        buffer_add_format(&text, "2CIUSERARG %s\n", options[i][0]);
        CLEANUP(db_close) struct db db;
        load_text(&db, buffer_slice(&text));
        assert_rows(&db, "SELECT value FROM properties", options[i][1]);
    }
}

TEST(secrets_are_masked_in_the_command_line_and_the_environment)
{
    CLEANUP(db_close) struct db db;
    load_text(&db, slice_of("1CICMDLINE java -Dpassword=a b -jar x.jar --token  c -v\n"
                            "2CIUSERARG -Dpassword=a b\n"
                            "2CIENVVAR JAVA_TOOL_OPTIONS=-Dpassword=a b -Xss1m\n"
                            "2CIENVVAR API_KEYS=d\n"
                            "2CIENVVAR CONF={\"password\" : \"e\"} <secret>f</secret>\n"
                            "2CIENVVAR REPO=https://0123456789abcdef@host/r\n"
                            "2CIENVVAR PWD=/srv\n"));
    assert_rows(&db, "SELECT value FROM properties",
                "java -Dpassword=*** -jar x.jar --token  *** -v\n-Dpassword=***\n"
                "-Dpassword=*** -Xss1m\n***\n{\"password\" : ***} <secret>***</secret>\n"
                "https://***@host/r\n/srv");
}

TEST(only_one_statement_that_reads_is_accepted)
{
    static const char *const refused[][2] = {
        {"DELETE FROM threads", "only reads"},
        {"ATTACH 'x' AS x", "only reads"},
        {"VACUUM INTO 'x'", "only reads"},
        {"PRAGMA user_version = 9", "only reads"},
        {"SELECT count(*) FROM pragma_optimize(2)", "only reads"},
        {"COMMIT", "only reads"},
        {"SELECT 1; SELECT 2", "second statement"},
        {"-- nothing", "found none"},
    };
    CLEANUP(db_close) struct db db;
    assert_no_error(case_create(&db));
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        CLEANUP(query_close) struct query query;
        const char *fault;
        assert_error(
            query_prepare_untrusted(&db, refused[i][0], (struct sql_rights){0}, &query, &fault),
            refused[i][1]);
    }
}

TEST(sql_functions)
{
    CLEANUP(db_close) struct db db;
    load_fixture(&db, "crash.txt");
    assert_rows(&db, "SELECT 'Thread-12' REGEXP '-\\d+$', 'x' REGEXP '\\d', NULL REGEXP 'x'",
                "1|0|NULL");
    assert_rows(&db, "SELECT base_name('C:\\a\\b.dll'), base_name('/a/b.so')", "b.dll|b.so");
    assert_rows(&db, "SELECT name_list(value) FROM json_each('[1, 2, 3, 4]')", "1, 2, 3 and 4");
    assert_rows(&db, "SELECT name_list(value) FROM json_each('[1, 2, 3, 4, 5]')",
                "1, 2, 3 and 2 others");
    assert_rows(&db, "SELECT input_line(id, event_line), input_line(id, 9999) FROM dumps",
                "Dump Event \"gpf\" (00002000) received|NULL");
}

int run_case_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_column_of_every_table_and_view_has_a_comment),
        cmocka_unit_test(a_dump_is_stored_once),
        cmocka_unit_test(merging_gives_every_table_the_rows_that_parsing_would),
        cmocka_unit_test(secrets_are_masked_and_the_rest_is_kept),
        cmocka_unit_test(secrets_are_masked_in_the_command_line_and_the_environment),
        cmocka_unit_test(only_one_statement_that_reads_is_accepted),
        cmocka_unit_test(sql_functions),
    };
    return cmocka_run_group_tests_name("case", tests, NULL, NULL);
}
