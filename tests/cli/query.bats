#!/usr/bin/env bats
# triage query
# shellcheck disable=SC2154  # bats sets output and stderr

load helpers

SQL="SELECT 'a,\"b\"|' AS text, 12 AS n, NULL AS empty UNION ALL SELECT '日本', 0.5, x'00ff'"

@test "a table is aligned, with numbers to the right and wide characters counted" {
    expect 0 query "$SQL" healthy.txt
    same "$output" 'text      n  empty
------  ---  -----
a,"b"|   12
日本    0.5  00ff'
}

@test "csv" {
    expect 0 query --format csv "$SQL" healthy.txt
    same "$output" $'text,n,empty\n"a,""b""|",12,\n日本,0.5,00ff'
}

@test "json is an array of objects with typed values" {
    expect 0 query --format json "$SQL" healthy.txt
    same "$(json .)" '[{"text":"a,\"b\"|","n":12,"empty":null},{"text":"日本","n":0.5,"empty":"00ff"}]'
    expect 0 query --format json 'SELECT * FROM findings' healthy.txt
    same "$output" "[]"
}

@test "markdown" {
    expect 0 query --format markdown "$SQL" healthy.txt
    same "$output" '| text | n | empty |
| --- | --- | --- |
| a,"b"\| | 12 |  |
| 日本 | 0.5 | 00ff |'
}

@test "a query sees the findings and the rules' views, and finding one is no failure" {
    expect 0 query --format csv 'SELECT rule FROM findings' deadlock.txt
    same "$output" $'rule\ndeadlock'
    same "$(value 'SELECT count(*) FROM wait_cycles' deadlock.txt)" 2
    same "$(value 'SELECT count(*) FROM idle_threads' healthy.txt)" 3
}

@test "wrong SQL is explained, with no partial result" {
    expect 2 query 'SELECT nmae FROM threads' healthy.txt
    same "${stderr%%$'\n'*}" "triage: query: no such column: nmae; did you mean 'name'?"
    expect 2 query "SELECT json(iif(id < 3, 1, '{')) FROM threads" healthy.txt
    same "$output" ""
    expect 2 query 'SELECT 1'
    contains "$stderr" "query SQL INPUT"
}

@test "a query cannot write" {
    expect 0 --db a.case healthy.txt
    expect 2 query --db a.case 'DELETE FROM threads' crash.txt
    expect 2 query "VACUUM INTO 'copy.db'" a.case
    [ ! -e copy.db ]
    same "$(value 'SELECT count(*) FROM threads' a.case)" 5
}

@test "the rules are run for any query that could show their results, however it names them" {
    expect 0 --fail-on never --disable deadlock --db stale.case deadlock.txt
    sqlite3 stale.case 'CREATE VIEW own AS SELECT count(*) FROM waits JOIN finding_threads USING (thread_id)'
    same "$(value 'SELECT count(*) FROM waits JOIN "FINDING_threads" USING (thread_id)' deadlock.txt)" 3
    same "$(value 'SELECT * FROM own' stale.case)" 3
    same "$(value 'SELECT count(*) FROM wait_cycles' deadlock.txt)" 2
    same "$(value 'SELECT thread_label(id) FROM threads WHERE java_id = 1' deadlock.txt)" main

    expect 0 query --db saved.case 'SELECT 1' deadlock.txt
    same "$(sqlite3 saved.case 'SELECT rule FROM findings')" deadlock
}
