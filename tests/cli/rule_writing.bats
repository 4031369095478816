#!/usr/bin/env bats
# rules new and explain, fixtures, and the user's own directory.
# shellcheck disable=SC2154  # bats sets output, lines and stderr

load helpers

@test "a new rule passes its tests as it stands, and replaces no file" {
    expect 0 rules new my-rule
    expect 0 rules test my-rule.sql
    same "${lines[-1]}" "2 passed, 0 failed"
    echo mine >my-rule.sql
    expect 2 rules new my-rule
    same "$(cat my-rule.sql)" mine
    expect 2 rules new "two words"
    expect 0 rules new other -o -
    same "${lines[0]}" "-- rule: other"
}

@test "explain names an unmet need" {
    expect 0 rules explain non-progressing-loop healthy.txt
    contains "$output" "It was skipped: needs two javacores"
    contains "$output" "dump_intervals: NOT MET"
    contains "$output" "cpu_times: 4 rows"
}

@test "explain shows parameters, rows, and the condition in the way" {
    "$TRIAGE" rules new busy
    expect 0 rules explain busy --rules busy.sql --set busy.min_cpu_s=3 healthy.txt
    contains "$output" "It ran, and found nothing."
    contains "$output" "min_cpu_s = 3 (from --set; the rule has 600)"
    contains "$output" "threads: 5 rows"
    contains "$output" order-1
    contains "$output" "without line 20: name REGEXP '^worker'"
    lacks "$output" "without line 20: cpu_seconds"
}

@test "explain keeps BETWEEN, CASE and OR whole, and counts the parts of WITH" {
    cat >r.sql <<'END'
-- rule: r
-- title: t
-- severity: note
WITH some AS (SELECT * FROM threads WHERE id = 1 AND id = 2 OR id < 3), none AS (SELECT 1 WHERE 0)
SELECT name AS message FROM some
WHERE id BETWEEN 7 AND 9 AND CASE WHEN 1 AND 1 THEN 1 END
END
    expect 0 rules explain r.sql healthy.txt
    contains "$output" $'some: 2 rows\n  none: 0 rows'
    same "${lines[-1]}" "  2 rows without line 6: id BETWEEN 7 AND 9"
}

@test "explain looks inside subqueries, and at quoted names" {
    printf -- '-- rule: r\n-- title: t\n-- severity: note\n%s\n' \
        "SELECT name AS message FROM (SELECT * FROM main.\"threads\" WHERE state = 'nope') WHERE id = 1" >r.sql
    expect 0 rules explain r.sql healthy.txt
    contains "$output" "threads: 5 rows"
    same "${lines[-1]}" "  1 row without line 4: state = 'nope'"
}

@test "every built-in rule can be explained" {
    for rule in $("$TRIAGE" rules list --format json | jq -r '.[].rule | select(contains(".") | not)'); do
        expect 0 rules explain "$rule" stuck-compile.txt
        lacks "$output" "not counted"
        lacks "$output" "cannot be read"
    done
    expect 2 rules explain deadlok healthy.txt
    contains "$stderr" "did you mean 'deadlock'?"
}

@test "the user's directory is read, --rules wins over it, and the current one is not read" {
    export XDG_CONFIG_HOME=$PWD/config
    mkdir -p config/triage/rules
    sed 's/s deadlocked:/s knotted:/' "$ROOT/analyzers/rules/deadlock.sql" >config/triage/rules/a.sql
    sed 's/s deadlocked:/s tangled:/' "$ROOT/analyzers/rules/deadlock.sql" >b.sql
    expect 1 .
    contains "$output" knotted
    expect 1 --rules b.sql deadlock.txt
    contains "$output" tangled
    expect 1 --no-user-rules deadlock.txt
    contains "$output" deadlocked
    XDG_CONFIG_HOME=config HOME=$PWD expect 1 deadlock.txt
    contains "$output" deadlocked

    mv config .config
    XDG_CONFIG_HOME='' HOME=$PWD expect 1 deadlock.txt
    contains "$output" knotted
}

# with_fixture PATH: writes rules/r.sql, whose test names that fixture and expects three dumps.
with_fixture() {
    mkdir -p rules
    printf -- '-- rule: r\n-- title: t\n-- severity: note\n%s\n-- test: t\n-- expect: ^3$\n-- fixture: %s\n' \
        "SELECT count(*) AS message FROM dump_series GROUP BY process_id" "$1" >rules/r.sql
}

@test "a fixture can be a directory of several dumps" {
    with_fixture series
    mv series rules
    expect 0 rules test rules/r.sql
    same "${lines[-1]}" "1 passed, 0 failed"
}

@test "a fixture cannot lie outside the rule's directory" {
    mkdir -p rules/inner
    ln -s ../series rules/link
    ln -s ../../healthy.txt rules/inner/dump.txt
    for path in ../series "$PWD/series" link link/a.txt inner absent.txt; do
        with_fixture "$path"
        expect 2 rules test rules/r.sql
        contains "$stderr" "r.sql:7:13: "
        contains "$stderr" "no such fixture under the rule's own directory"
    done
}

@test "functions capture, match whole stacks, and format" {
    same "$(value "SELECT regexp_capture('pool-12', '(\d+)'), regexp_capture('ab', 'b'),
                          regexp_capture('ab', '(a)(?<x>b)', 'x'), regexp_capture('ab', '(c)|(a)'),
                          regexp_capture('a', 'z'), format_address(-1), format_address(NULL)" healthy.txt)" \
        "12,b,b,,,0xFFFFFFFFFFFFFFFF,"
    expect 2 query "SELECT regexp_capture('a', 'a', 1)" healthy.txt
    contains "$stderr" "no group '1'"
    same "$(value "SELECT name FROM threads WHERE stack_matches(id, '^shop.Account.*Ledger')" deadlock.txt)" refund
    same "$(value "SELECT stack_text(id) FROM threads WHERE name = 'audit'" deadlock.txt)" \
        $'"shop.Account.balance\njava.lang.Thread.run"'
}
