#!/usr/bin/env bats
# Saved dumps of other releases than the one installed.
# shellcheck disable=SC2154  # bats sets output

load ../cli/helpers

setup() {
    cd "$BATS_TEST_DIRNAME/samples" || return
}

@test "the deadlock is found in each form that shows locks" {
    for file in jdk8.txt jdk8-forced.txt jdk25-plain.txt jdk25.json; do
        expect 1 --format json $file
        same "$file $(problems) $(threads_of deadlock culprit)" "$file deadlock left,right \"hand\""
        same "$(json .damage)" "[]"
    done
}

@test "every thread and frame is read" {
    counts="SELECT count(*), (SELECT count(*) FROM frames) FROM threads WHERE listed"
    same "$(value "$counts" jdk8-forced.txt)" \
        "$(grep -c '^Thread ' jdk8-forced.txt),$(grep -c @bci= jdk8-forced.txt)"
    same "$(value "$counts" jdk21-plain.txt)" \
        "$(grep -c '^#' jdk21-plain.txt),$(grep -c '^  ' jdk21-plain.txt)"
    same "$(value "$counts" jdk25-plain.txt)" \
        "$(grep -c '^#' jdk25-plain.txt),$(grep -c '^ *at ' jdk25-plain.txt)"
    same "$(value "$counts" jdk25.json)" \
        "$(jq -r '[.threadDump.threadContainers[].threads[]] | "\(length),\(map(.stack[]) | length)"' jdk25.json)"
}

@test "a form with no locks does not pass for a healthy process" {
    expect 0 --format json jdk21-plain.txt
    contains "$(json '.findings[].message')" "shows no locks"
    contains "$(json '.skipped[] | select(.rule == "deadlock") | .reason')" "jcmd PID Thread.print -l"
}

@test "JSON is read on one line, and when it is cut" {
    jq --compact-output . jdk25.json >"$BATS_TEST_TMPDIR/line.json"
    expect 1 --format json "$BATS_TEST_TMPDIR/line.json"
    same "$(problems)" deadlock

    head -n -4 jdk25.json >"$BATS_TEST_TMPDIR/cut.json"
    expect 1 --format json "$BATS_TEST_TMPDIR/cut.json"
    same "$(problems)" deadlock
    contains "$(json '.damage[].message')" "cut short"
}

@test "a prefix on every line changes nothing" {
    for file in jdk*; do
        rows="SELECT name, state, input_line, java_stack_id, (SELECT taken_at FROM dumps) FROM threads"
        same "$(sed 's/^/2024-05-01T10:00:00.123Z [shop-1] /' "$file" | value "$rows" -)" \
            "$(value "$rows" "$file")"
    done
}

@test "a dump is found under any disguise" {
    cd "$BATS_TEST_TMPDIR"
    same_in_disguise "$BATS_TEST_DIRNAME/samples/jdk8.txt" 20
}
