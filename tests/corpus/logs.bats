#!/usr/bin/env bats
# A real job log. It is someone else's file, so it is not in this repository.
# shellcheck disable=SC2154  # bats sets output

load ../cli/helpers

setup() {
    [ -n "${CORPUS:-}" ] || skip "CORPUS names no directory of real dumps"
    LOG=$CORPUS/excerpts/stalled-test.log
    cd "$BATS_TEST_TMPDIR" || return
}

stalls_at_the_known_time() {
    expect 1 --format json "$1"
    same "$(problems)" stalled-log
    contains "$(json '.findings[0].message')" "stopped at 23:45:16"
    contains "$(json '.findings[0].message')" "none for 35 min"
    same "$(json '.findings[0].evidence[0].line')" 4
}

@test "the stalled test is dated by the job's own stamp" {
    stalls_at_the_known_time "$LOG"
    check_evidence
}

@test "its words and prefixes do not matter" {
    tr 'a-zA-Y' 'b-zaB-YA' <"$LOG" >words.log
    stalls_at_the_known_time words.log
    sed 's/^/[2022-02-02T02:02:02.222Z] [rank 0\/4] /' "$LOG" >prefixed.log
    stalls_at_the_known_time prefixed.log
    jq --raw-input --compact-output '{log: ., time: "2022-02-02T02:02:02Z"}' "$LOG" >json.log
    stalls_at_the_known_time json.log
}

@test "before its heartbeats have gone on for long, it is quiet" {
    head -n 6 "$LOG" >early.log
    expect 0 early.log
}

@test "no real dump is taken for a job log as well" {
    same "$(value "SELECT count(*) FROM dumps WHERE kind = 'log'" "$CORPUS/java" 2>/dev/null)" 0
}
