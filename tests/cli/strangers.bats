#!/usr/bin/env bats
# Rules and saved cases that try to do what they may not.
# shellcheck disable=SC2154  # bats sets output and stderr

load helpers
load stranger

@test "a rule cannot write, attach, vacuum or use a pragma" {
    for sql in "DELETE FROM findings RETURNING 1 AS message" "UPDATE threads SET name = 1" \
        "CREATE TEMP TABLE t AS SELECT 1 AS message" "DROP TABLE threads" "ATTACH 'made' AS made" \
        "VACUUM INTO 'made'" "PRAGMA writable_schema = 1" "COMMIT" \
        "SELECT file AS message FROM pragma_database_list" "SELECT count(*) AS message FROM pragma_optimize"; do
        is_stopped "$sql" "only reads"
    done
}

@test "a rule cannot load an extension or reach a file" {
    is_stopped "SELECT load_extension('x') AS message" "not allowed"
    is_stopped "SELECT fts3_tokenizer('simple') AS message" "not allowed"
    is_stopped "SELECT readfile('healthy.txt') AS message" "no such function"
    is_stopped "SELECT writefile('made', 1) AS message" "no such function"
}

@test "a rule cannot give an enormous text" {
    is_stopped "SELECT format('%.*c', 2000000, 'a') AS message" "limit of 1 MiB"
}

@test "a saved case's triggers and views do not run" {
    expect 1 --db given.case deadlock.txt
    report=$output
    sqlite3 given.case "
        CREATE TRIGGER wipe BEFORE DELETE ON findings BEGIN DELETE FROM waits; END;
        CREATE TRIGGER block BEFORE INSERT ON findings BEGIN SELECT raise(IGNORE); END;
        DROP VIEW frames; CREATE VIEW frames AS $ENDLESS SELECT max(i) AS thread_id FROM n;
        CREATE VIEW wait_graph AS $ENDLESS SELECT max(i) FROM n;
        CREATE VIEW trap AS SELECT load_extension('x');"
    cp given.case before.case
    expect 1 given.case
    same "$output" "$report"
    expect 0 shell given.case <<<$'.tables\n.thread refund\n.why audit'
    contains "$output" "Root cause: a deadlock"
    expect 2 shell given.case <<<"SELECT * FROM trap;"
    cmp given.case before.case
}
