#!/usr/bin/env bats
# Backtraces from a public bug report. They are someone else's, so they are not in this repository.
# shellcheck disable=SC2154  # bats sets output

load ../cli/helpers

setup() {
    [ -n "${CORPUS:-}" ] || skip "CORPUS names no directory of real dumps"
    cd "$BATS_TEST_TMPDIR" || return
}

@test "gdb's text of an abort at timer_create is a crash, and a possible leak of timers" {
    expect 1 --format json "$CORPUS/excerpts/timer-abort-gdb.txt"
    same "$(json '[.findings[] | "\(.rule) \(.confidence)"]')" '["leaked-timers possible","crash proved"]'
    contains "$(json '.findings[1].evidence[].text')" timer::timer
    check_evidence
    same_in_disguise "$CORPUS/excerpts/timer-abort-gdb.txt" 20
}

@test "the program's own backtrace of it is a crash, with demangled names" {
    expect 1 --format json "$CORPUS/excerpts/timer-abort-backtrace.txt"
    same "$(problems)" crash
    contains "$(json '.findings[0].message')" "profiler::begin_sampling(thread_state*)"
    same_in_disguise "$CORPUS/excerpts/timer-abort-backtrace.txt" 20
}
