# Shared by the tests of live processes. Each test ends the processes that it has started.
# shellcheck disable=SC2154  # bats sets output

load ../cores/helpers

JAVA_DUMPS=${JAVA_DUMPS:-$ROOT/build/java}
LIVE=$BATS_FILE_TMPDIR/live

setup_file() {
    gcc -D_GNU_SOURCE -gdwarf-4 -O2 -pthread -o "$LIVE" "$ROOT/tests/live/programs/live.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    started=()
}

teardown() {
    local id
    for id in "${started[@]}"; do
        kill -KILL "$id" 2>/dev/null || true
        wait "$id" 2>/dev/null || true
    done
}

needs_tracing() {
    local scope
    scope=$(cat /proc/sys/kernel/yama/ptrace_scope 2>/dev/null || echo 0)
    [ "$scope" = 0 ] || { [ "$scope" != 3 ] && [ $EUID = 0 ]; } || skip "Yama forbids tracing a sibling"
}

needs_timer_list() {
    [ -e /proc/self/timers ] || skip "this kernel has no /proc/PID/timers"
}

# The signal quota is the user's, and the same tests run for another build meanwhile.
take_signal_quota() {
    exec 8>"$CORES/quota.lock"
    flock 8
}

# eventually COMMAND...
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        [ $SECONDS -lt $deadline ] || {
            echo "gave up waiting for: $*" >&2
            return 1
        }
        sleep 0.05
    done
}

# launch COMMAND...: starts it in the background, and leaves its id in $pid.
launch() {
    "$@" >launched.log 2>&1 3>&- &
    pid=$!
    started+=("$pid")
}

# start COMMAND...: the same, and waits until it says "ready".
start() {
    rm -f launched.log
    launch "$@"
    eventually grep -qs '^ready' launched.log
}

state_of() {
    sed -n 's/^State:\s*\(.\).*/\1/p' "/proc/$1/status" 2>/dev/null
}

is_in_state() {
    [ "$(state_of "$1")" = "$2" ]
}

is_gone() {
    [[ $(state_of "$1") != [A-Yt] ]]
}

# sleeps_with ID COUNT: the process has so many threads, and all are asleep.
sleeps_with() {
    [ "$(cat "/proc/$1"/task/*/status 2>/dev/null | grep -c '^State:\s*S')" = "$2" ]
}

# grade_of RULE: in the last JSON report.
grade_of() {
    json "[.findings[] | select(.rule == \"$1\") | .severity + \" \" + .confidence] | join(\",\")"
}
