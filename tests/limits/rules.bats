#!/usr/bin/env bats
# The limits on rules and in the shell.
# shellcheck disable=SC2154,SC2016  # bats and the helpers set variables; other shells expand some

load helpers
load ../cli/stranger

@test "a rule's time" {
    costly "it takes that long"
    limit "Time for a rule's query, and again for storing its findings"
    is_stopped "$ENDLESS SELECT max(i) AS message FROM n" "time limit of $first s"
}

@test "--rule-time stops a rule, even inside one function" {
    is_stopped "$ENDLESS SELECT max(i) AS message FROM n" "'stranger' was stopped at its time limit of 0.3 s" --rule-time 0.3
    is_stopped "SELECT instr(format('%.*c', 9000000, 'a'), format('%.*c', 4000000, 'a') || 'b') AS message" \
        "time limit" --rule-time 0.3
    expect 2 --rules r.sql --rule-time 0.1 healthy.txt
    contains "$output" "No problem found by the rules that could run."
}

@test "a rule's memory" {
    limit "Memory for its query, and again for its rows"
    is_stopped "SELECT length(randomblob($((first + first / 4)))) AS message" "memory limit of $((first >> 20)) MiB"
    is_stopped "$ENDLESS SELECT format('%.*c', 1000000, 'a') AS message FROM n" "memory limit of 20 MiB" --rule-memory 20
}

@test "a rule's rows" {
    limit "Rows from a rule"
    is_stopped "$ENDLESS SELECT i AS message FROM n LIMIT $((first + 1))" "limit of $first rows"
    is_stopped "SELECT name AS message FROM threads" "limit of 4 rows" --rule-rows 4
    expect 1 --rules r.sql --rule-rows 5 deadlock.txt
}

@test "a rule's value" {
    limit "One value from a rule"
    is_stopped "SELECT format('%.*c', $((first + 1)), 'a') AS message" "over the limit of $((first >> 20)) MiB"
    write_rule "SELECT format('%.*c', $first, 'a') AS message"
    expect 1 --rules r.sql -o report.txt deadlock.txt
}

@test "a regular expression's steps and memory" {
    limit "One match of a regular expression"
    is_stopped "SELECT format('%.*c!', 60, 'a') REGEXP '^(a|aa)+\$' AS message" "match limit"
    is_stopped "SELECT format('%.*c!', $((second / 64)), 'a') REGEXP '^(a|b)*\$' AS message" "heap limit"
}

@test "a test's own SQL" {
    limit "Time and memory for a rule's test"
    write_rule "SELECT 1 AS message;
-- test: t
-- expect: 1
--+ $ENDLESS INSERT INTO threads (id) SELECT max(i) FROM n;"
    expect 2 rules test --rule-time 0.1 r.sql
    contains "$stderr" "the test was stopped at its time limit of 0.$first s"
}

@test "a budget must be a positive number" {
    for option in --rule-time=0 --rule-time=5s --rule-memory=0.5 --rule-rows=-1; do
        expect 2 "$option" healthy.txt
        contains "$stderr" "expected a positive number"
    done
}

@test "a deep expression" {
    limit "Depth of an SQL expression"
    sum() {
        echo "SELECT 1$(repeat $(($1 - 1)) + | sed 's/+/ + 1/g') AS message"
    }
    same "$(value "$(sum "$first")" healthy.txt)" "$first"
    expect 2 query "$(sum $((first + 1)))" healthy.txt
    contains "$stderr" "maximum depth $first"
}

@test "large files of rules, names and known problems" {
    limit "File of rules, names or known problems"
    truncate -s $((first + 1)) big.sql big.names big.txt
    for option in --rules=big.sql --rules=big.names --known=big.txt; do
        expect 2 $option healthy.txt
        contains "$stderr" "${option#*=}: larger than the limit of $first"
        lacks "$output" "No problem found."
    done
}

@test "a locked case" {
    hurry 60
    limit "Wait for a case that another program has locked"
    expect 1 --db a.case deadlock.txt
    start python3 -u -c "import signal, sqlite3
case = sqlite3.connect('a.case')
case.execute('BEGIN EXCLUSIVE')
print('ready')
signal.pause()"
    expect 2 a.case
    contains "$stderr" locked
}

@test ".read" {
    limit "Depth of .read"
    for depth in $(seq "$first"); do
        printf 'SELECT %d;\n.read %d\n' $((depth * 1000)) $((depth + 1)) >"$depth"
    done
    echo "SELECT 'too deep';" >$((first + 1))
    expect 2 shell healthy.txt <<<".read 1"
    contains "$output" $((first * 1000))
    lacks "$output" "too deep"
    contains "$stderr" "nested more than $first deep"
}

@test ".thread" {
    limit "Lines that .thread shows of a stack"
    synthetic javacores 1 1 1 $((first + 1)) >a.txt
    expect 0 shell a.txt <<<".thread t0"
    contains "$output" "... and 1 more"
}
