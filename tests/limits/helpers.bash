# Shared by the tests of limits. Each takes its values from docs/limits.md, with `limit`.
# shellcheck disable=SC2154,SC2034  # bats sets output; the tests use the variables

load ../ci/helpers

export UNCAPPED_TRIAGE=${UNCAPPED_TRIAGE:-$TRIAGE}
IS_SANITIZED=$(! TRIAGE=$UNCAPPED_TRIAGE is_sanitized || echo yes)
export IS_SANITIZED
TRIAGE=$BATS_TEST_DIRNAME/capped
EXCESS=$BATS_FILE_TMPDIR/excess

# limit TITLE: leaves the numbers of that row in $first, $second and $third, with sizes in bytes.
limit() {
    local numbers
    numbers=$(python3 -B "$BATS_TEST_DIRNAME/table.py" "$1")
    read -r first second third <<<"$numbers"
}

synthetic() {
    python3 -B "$BATS_TEST_DIRNAME/synthetic.py" "$@"
}

# repeat COUNT CHARACTER
repeat() {
    head -c "$1" /dev/zero | tr '\0' "$2"
}

# costly REASON: for a test that the sanitizers would slow down or break, and learn little from.
costly() {
    [ -z "$IS_SANITIZED" ] || skip "not under the sanitizers: $1"
}

# hurry FACTOR: from here on, triage's clocks and sleeps run so much faster.
hurry() {
    costly "libfaketime would replace their functions"
    PRELOAD=$(echo /usr/lib/*/faketime/libfaketime.so.1)
    export PRELOAD FAKETIME="+0 x$1" FAKETIME_DONT_FAKE_MONOTONIC=0 FAKETIME_DISABLE_SHM=1
}

# The last text report does not pass for a clean bill of health.
is_not_clean() {
    lacks "$output" "No problem found."
    [[ $output == *"evidence is incomplete"* || $output == *"problem"*" found"* ]]
}

build_excess() {
    gcc -D_GNU_SOURCE -g -O2 -pthread -o "$EXCESS" "$BATS_TEST_DIRNAME/programs/excess.c"
}

# snapshot "SCENARIO NUMBER..." [OPTION...]: starts one of excess.c's, and captures it to live.case.
snapshot() {
    needs_tracing
    # shellcheck disable=SC2086
    start "$EXCESS" $1
    rm -f live.case
    expect 0 capture "$pid" -o live.case "${@:2}"
    kill -KILL "$pid"
    wait "$pid" 2>/dev/null || true
}
