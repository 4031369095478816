#!/usr/bin/env bats
# The limits of capture and run.
# shellcheck disable=SC2154,SC2016  # bats and the helpers set variables; other shells expand some

load helpers

setup_file() {
    build_excess
    gcc -D_GNU_SOURCE -g -O2 -pthread -o "$LIVE" "$ROOT/tests/live/programs/live.c"
}

@test "a command's time, and its silence" {
    limit "Time and silence of a command"
    expect 124 run --timeout 0.2 --samples 1 -- sleep 1000
    contains "$stderr" timed-out
    expect 124 run --stall 0.2 --samples 1 -- sleep 1000
    contains "$stderr" timed-out
}

@test "a command that ignores SIGTERM" {
    limit "Time from SIGTERM to SIGKILL"
    SECONDS=0
    expect 124 run --stall 1 --samples 1 -- sh -c 'trap "" TERM; echo $$ >id; echo; exec sleep 1000'
    [ $SECONDS -gt "$first" ]
    is_gone "$(cat id)"
}

@test "among too many processes the odd one is sampled, and the gap is in the report" {
    costly "hundreds of captures"
    limit "Processes in a sample"
    expect 124 run --timeout 5 --samples 1 --format json -o report.json -- \
        sh -c "for i in \$(seq $((first - 2))); do sleep 1000 & done; sh -c '$CORES/O2/hangs abba; :'"
    output=$(cat report.json)
    same "$(problems)" "deadlock timed-out"
    contains "$(message_of unreliable-evidence.gaps)" "Only $first of $((first + 1)) processes"
}

@test "a loop over a heap that was not copied is not proved" {
    limit "Heap and data copied from a process"
    snapshot "large-heap $first"
    contains "$output" "Not proved: whether"
    snapshot "large-heap $first" --max-copy $((first + first / 8))
    contains "$output" non-progressing-loop.replay
}

@test "with no heap at all, the locks are still read" {
    needs_tracing
    launch "$CORES/O2/hangs" abba
    eventually sleeps_with "$pid" 3
    sleep 0.5
    expect 0 capture "$pid" -o live.case --format json --max-copy 1
    same "$(grade_of deadlock)" "error proved"
    same "$(value "SELECT sum(dumped_bytes) < 300000 FROM mappings" live.case)" 1
}

@test "a large stack" {
    limit "Stack copied from a thread"
    snapshot "large-stack $((first - first / 16))"
    contains "$output" "No problem found."
    snapshot "large-stack $first"
    contains "$output" "its outer frames are missing"
    is_not_clean
    snapshot "large-stack $((first / 16))" --max-copy 1
    contains "$output" "its outer frames are missing"
}

@test "a thread that does not stop" {
    needs_tracing
    limit "Wait for a thread to stop"
    start "$LIVE" in-vfork
    eventually is_in_state "$pid" D
    expect 0 capture "$pid" -o live.case
    contains "$output" "thread $pid cannot be stopped before leaving the kernel"
    same "$(value "SELECT count(*) FROM frames WHERE function = 'in_vfork'" live.case)" 1
    same "$(sed -n 's/^TracerPid:\s*//p' "/proc/$pid/status")" 0
    is_not_clean
}

@test "synthetic stand-ins for OpenJ9 that give no dump" {
    needs_tracing
    limit "Wait for a JVM's own dump"
    hurry 40
    gcc -shared -o libj9vm29.so -x c /dev/null
    count=$((second / first + 1))
    launch sh -c "for i in \$(seq $count); do
        LD_PRELOAD=$PWD/libj9vm29.so setpriv --pdeathsig KILL $LIVE answering true &
    done; wait"
    are_all_ready() {
        [ "$(grep -c ready launched.log)" = $count ]
    }
    eventually are_all_ready
    expect 0 capture --tree "$pid" -o live.case
    is_not_clean
    contains "$output" "no javacore appeared within $first s"
    same "$(value "SELECT count(*), max(message GLOB '*not asked*') FROM caveats
                   WHERE kind = 'no-thread-dump'" live.case)" $count,1
}

@test "files that crashes leave" {
    limit "Files of crashes that are read"
    expect 3 run --timeout 1h -- sh -c "for i in \$(seq $((first + 1))); do cp crash.txt javacore.\$i.txt; done; exit 3"
    contains "$stderr" "of $((first + 1)) files that crashes left, only $first were read"
}

@test "a search that takes too long" {
    limit "Search of a directory for them"
    mkdir many
    seq -f many/%g 2000 | xargs touch
    hurry 100000
    expect 1 run --timeout 0 -- false
    contains "$stderr" "$first s"
}

@test "crashes that are caught" {
    costly "dozens of captures"
    limit "Crashes that --catch-signals keeps"
    ulimit -c 0
    expect 3 run --catch-signals --db a.case -- \
        sh -c "for i in \$(seq $((first + 1))); do $EXCESS faulting 0; done; exit 3"
    contains "$stderr" "only the first $first crashes"
    same "$(value "SELECT count(*) FROM dumps WHERE kind = 'capture'" a.case)" "$first"
}

@test "handled faults" {
    limit "Handled faults that it follows in a process"
    ulimit -c 0
    expect 139 run --catch-signals -- "$EXCESS" faulting $((first - 1))
    contains "$stderr" "in fault "
    expect 139 run --catch-signals -- "$EXCESS" faulting "$first"
    contains "$stderr" "SIGSEGV"
    contains "$stderr" "1 problem found"
}
