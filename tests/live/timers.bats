#!/usr/bin/env bats
# Leaked timers, with the evidence that only /proc has.
# shellcheck disable=SC2154  # bats and the helpers set variables

load helpers

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    # shellcheck disable=SC2034  # for teardown
    started=()
    needs_timer_list
    take_signal_quota
}

under_coz=(/usr/bin/python3 /usr/bin/coz run ---)

# core_with_copies SCENARIO DIRECTORY
core_with_copies() {
    needs_tracing
    start "$LIVE" "$1"
    mkdir "$2"
    cp "/proc/$pid/timers" "/proc/$pid/status" "$2"
    gdb -nx -batch -readnever -p "$pid" -ex "gcore $2/core" >/dev/null 2>&1
}

@test "a slow leak is proved before anything fails, and its healthy twin is quiet" {
    needs_tracing
    start prlimit --sigpending=5000 "$LIVE" slow-leak
    expect 0 capture "$pid" -o leak.case --format json
    same "$(grade_of leaked-timers)" "warning proved"
    contains "$(message_of leaked-timers)" "100 of 108 timers aim at threads that no longer exist"
    contains "$(message_of leaked-timers)" "quota of 5,000"

    start "$LIVE" slow-healthy
    expect 0 capture "$pid" -o healthy.case --format json --samples 2 --interval 0.2
    same "$(json '.findings | length')" 0
}

@test "timers that only pile up are a likely leak" {
    needs_tracing
    start "$LIVE" piling-timers
    expect 0 capture "$pid" -o pile.case --format json --samples 2 --interval 1
    same "$(grade_of leaked-timers)" "warning likely"
}

@test "the real Coz: capture proves its leak before it aborts" {
    needs_tracing
    start "${under_coz[@]}" "$LIVE" short-threads
    started+=("$(pgrep -P "$pid")")
    expect 0 capture --tree "$pid" -o coz.case --format json
    same "$(grade_of leaked-timers)" "warning proved"
}

@test "the real Coz: --catch-signals proves it at the abort, though its handler leaves no core" {
    ulimit -i 100
    expect 2 run --catch-signals --format json -o report.json -- "${under_coz[@]}" "$CORES/short_threads"
    output=$(cat report.json)
    same "$(problems)" "leaked-timers crash"
    same "$(grade_of leaked-timers)" "error proved"
    same "$(json '.findings[1].caused_by')" "$(json '.findings[0].id')"
}

@test "a quota that queued signals fill is no leak" {
    expect 134 run --catch-signals --format json -o report.json -- "$CORES/O2/timers" queue-signals
    output=$(cat report.json)
    same "$(problems)" "crash native-resource-exhausted.live"
}

@test "copies from /proc serve beside a core: named or not, in a directory or an archive" {
    core_with_copies slow-leak evidence
    tar -czf evidence.tar.gz evidence
    for inputs in evidence/core evidence "evidence/timers evidence/status evidence/core" evidence.tar.gz; do
        # shellcheck disable=SC2086
        expect 1 --format json $inputs
        same "$inputs: $(grade_of leaked-timers)" "$inputs: warning proved"
        contains "$(json '.findings[0].evidence[-1].file')" evidence/timers
    done
    expect 2 evidence/timers
    contains "$stderr" "is a copy of /proc/PID/timers"
}

@test "the copies of another process prove nothing" {
    core_with_copies slow-leak leak
    core_with_copies slow-healthy healthy
    expect 0 --format json healthy
    same "$(json '.findings | length')" 0
    cp -f leak/timers leak/status healthy
    expect 0 --format json healthy
    contains "$(message_of unreliable-evidence.gaps)" "was not used"
}
