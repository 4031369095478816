#!/bin/bash
# Runs every suite against each build, and ends with "N passed, N failed".
# usage: [CORPUS=DIR] tests/run.sh BUILD_DIR...
set -uo pipefail

# A sanitizer's report must not pass for one of our own exit statuses.
export ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
export CMOCKA_MESSAGE_OUTPUT=TAP
CORPUS=${CORPUS:+$(realpath "$CORPUS")}
export CORPUS

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
# The user's own rules and history are no part of a test.
export XDG_CONFIG_HOME=$logs/none XDG_STATE_HOME=$logs/none
# Nor is the CI that runs them.
unset GITHUB_ACTIONS GITHUB_STEP_SUMMARY

# Prints a suite's results as TAP. A suite that dies or runs nothing counts as a failure.
run_suite() {
    local output status
    output=$("$@" 2>&1)
    status=$?
    echo "$output"
    if ! grep -q '^not ok' <<<"$output" && { [ $status -ne 0 ] || ! grep -q '^ok' <<<"$output"; }; then
        echo "not ok - $* ended with status $status"
    fi
}

run_build() {
    run_suite "$1/unit-tests"
    TRIAGE=$(realpath "$1/triage") INSTRUCTION_TESTS=$(realpath "$1/instruction-tests") \
        run_suite bats --tap --print-output-on-failure tests/*/*.bats
}

count=0
for build; do
    count=$((count + 1))
    run_build "$build" >"$logs/$count" </dev/null &
done
wait

count=0
for build; do
    count=$((count + 1))
    echo "== $build"
    grep -E -v '^(1\.\.|# ok|ok )' "$logs/$count"
    grep -E '^ok .* # skip' "$logs/$count"
done

skipped=$(cat "$logs"/[0-9]* | grep -c -E '^ok .* # skip')
passed=$(($(cat "$logs"/[0-9]* | grep -c '^ok ') - skipped))
failed=$(cat "$logs"/[0-9]* | grep -c '^not ok')
[ "$skipped" -eq 0 ] || echo "$skipped skipped"
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
