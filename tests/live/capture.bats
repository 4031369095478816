#!/usr/bin/env bats
# triage capture, on real processes.
# shellcheck disable=SC2154,SC2016  # bats and the helpers set variables; other shells expand some
# shellcheck disable=SC2030,SC2031  # each test sets its own

load helpers

capture() {
    rm -f live.case
    expect "${STATUS:-0}" capture "$pid" -o live.case --format json "$@"
}

@test "a deadlock is proved, its case says the same later, and the process lives on" {
    needs_tracing
    launch "$CORES/O2/hangs" abba
    eventually sleeps_with "$pid" 3
    sleep 0.5
    capture
    same "$(grade_of deadlock)" "error proved"
    expect 1 --format json live.case
    same "$(problems)" deadlock
    same "$(json '.dumps[0].kind')" capture
    sleeps_with "$pid" 3
    [ ! -e core ]
}

@test "its stacks and signature are those that a core of the same program gives" {
    needs_tracing
    launch "$CORES/O0/hangs" abba
    eventually sleeps_with "$pid" 3
    sleep 0.5
    capture
    local stacks="SELECT group_concat(function || line, ' ') FROM frames GROUP BY thread_id ORDER BY 1"
    same "$(value "$stacks" live.case)" "$(value "$stacks" "$CORES/O0/abba.core")"
    same "$(value 'SELECT signature FROM findings' live.case)" \
        "$(value 'SELECT signature FROM findings' "$CORES/O2/abba.core")"
}

@test "a loop is proved" {
    needs_tracing
    launch "$CORES/loops/kernel/O2/stuck" countdown
    sleep 0.5
    capture
    same "$(grade_of non-progressing-loop.replay)" "error proved"
}

@test "it records what only /proc knows, and no environment" {
    needs_tracing
    echo >input
    start env API_WORD=hunter2 prlimit --nofile=77 "$LIVE" touchy --password=swordfish 7<input
    capture
    same "$(problems)" ""
    same "$(value "SELECT group_concat(name || ' ' || system_call) FROM threads" live.case)" \
        '"live pause,events epoll_wait,signals rt_sigtimedwait,sleeper clock_nanosleep,writer write"'
    same "$(value "SELECT count(*) FROM kernel_threads JOIN threads ON id = thread_id
                   WHERE voluntary_switches > 0 AND cpu_seconds NOT NULL" live.case)" 5
    same "$(value "SELECT soft FROM limits WHERE name = 'RLIMIT_NOFILE'" live.case)" 77
    same "$(value 'SELECT target, can_read, can_write FROM descriptors WHERE number = 7' live.case)" "$PWD/input,1,0"
    same "$(value 'SELECT name, state, signal_quota FROM process_status' live.case)" "live,S,$(ulimit -i)"
    same "$(grep -c -e hunter2 -e swordfish live.case)" 0
}

@test "calls that a stop would cut short go on, and no signal is sent" {
    needs_tracing
    start "$LIVE" touchy
    capture --samples 3 --interval 0.1
    same "$(value "SELECT group_concat(DISTINCT system_call) FROM threads WHERE name = 'sleeper'" live.case)" \
        clock_nanosleep
    same "$(value 'SELECT count(*), count(DISTINCT process_id), min(world_stopped) FROM dumps' live.case)" 3,1,1
    eventually sleeps_with "$pid" 5
}

@test "no signal is lost or doubled, and threads may come and go" {
    needs_tracing
    for scenario in signalling churn; do
        rm -f stop
        start "$LIVE" $scenario
        capture --samples 15 --interval 0
        same "$scenario: $(problems)" "$scenario: "
        touch stop
        wait "$pid"
    done
}

@test "a stopped process stays stopped" {
    needs_tracing
    start "$LIVE" idle
    kill -STOP "$pid"
    eventually is_in_state "$pid" T
    capture
    same "$(grade_of halted-process)" "note proved"
    eventually is_in_state "$pid" T
}

@test "if triage is killed at any point of a capture, the process runs on" {
    needs_tracing
    launch "$CORES/many_threads"
    eventually sleeps_with "$pid" 2001
    for call in 1000 3000 5000 7000 9000; do
        run strace -f -o /dev/null -e trace=ptrace -e inject=ptrace:signal=KILL:when=$call \
            "$TRIAGE" capture "$pid" -o live.case
        [ ! -e live.case ]
        eventually sleeps_with "$pid" 2001
    done
}

@test "a program that was deleted, and one whose main thread has ended" {
    needs_tracing
    cp "$LIVE" doomed
    start ./doomed main-gone
    rm doomed
    eventually is_in_state "$pid" Z
    capture
    same "$(value "SELECT count(*) FROM frames WHERE function = 'idle'" live.case)" 1
}

@test "a process in another PID namespace" {
    needs_tracing
    unshare --pid --fork true 2>/dev/null || skip "no PID namespace can be made"
    launch unshare --pid --fork --kill-child "$CORES/O2/hangs" abba
    sleep 1.5
    capture --tree
    same "$(problems)" deadlock
}

@test "--tree finds a child that has filled its parent's pipe" {
    needs_tracing
    start python3 -c 'import subprocess
child = subprocess.Popen(["cat", "/dev/zero"], stdout=subprocess.PIPE)
print("ready", flush=True)
child.wait()'
    sleep 0.5
    capture
    same "$(problems)" ""
    capture --tree
    same "$(problems)" child-process-stall.pipe
}

@test "without permission it says how to get that, and keeps what /proc gives" {
    start "$LIVE" untraceable
    local weaken=()
    [ $EUID != 0 ] || weaken=(setpriv --bounding-set -sys_ptrace)
    run --separate-stderr "${weaken[@]}" "$TRIAGE" capture "$pid" -o live.case
    same "$status" 2
    [[ $stderr == *"cannot stop process $pid: "*permission*@(sudo|SYS_PTRACE)* ]]
    contains "$output" "the evidence is incomplete"
    same "$(value 'SELECT name, state FROM threads' live.case)" live,waiting
}

@test "a process that another tracer holds" {
    needs_tracing
    launch "$CORES/O2/hangs" abba
    local target=$pid
    eventually sleeps_with "$target" 3
    start sh -c "exec strace -f -o /dev/null -p $target 2>&1 | sed -u 's/.*attached.*/ready/'"
    pid=$target
    eventually sleeps_with "$target" 3
    STATUS=2 capture
    contains "$stderr" "is tracing it already"
    same "$(problems)" deadlock
}

@test "a process that is gone, or goes between samples" {
    needs_tracing
    expect 2 capture 2147483647 -o live.case
    contains "$stderr" "there is no process 2147483647"
    expect 2 capture twelve -o live.case
    contains "$stderr" "expected a process id"
    [ ! -e live.case ]

    launch sleep 3
    STATUS=2 capture --samples 100 --interval 0.5
    contains "$stderr" "the samples before that are kept"
    [ "$(value 'SELECT count(*) FROM dumps' live.case)" -ge 1 ]
}

@test "-o adds to a case, and leaves any other file alone" {
    needs_tracing
    start "$LIVE" idle
    echo precious >notes
    expect 2 capture "$pid" -o notes
    same "$(cat notes)" precious
    expect 0 capture "$pid" -o live.case
    expect 0 capture "$pid" -o live.case
    same "$(value 'SELECT count(*), count(DISTINCT process_id) FROM dumps' live.case)" 2,1
}

@test "a process that has no descriptor left" {
    needs_tracing
    start "$LIVE" out-of-descriptors
    capture
    contains "$(message_of native-resource-exhausted.live)" "all of the 64 descriptors"
}

@test "a real JVM gives its thread dump, and an idle one is quiet" {
    needs_tracing
    mkfifo held
    start sh -c "exec java -Xmx32m -cp '$JAVA_DUMPS/classes' Scenes idle 0<>held"
    capture --samples 2 --interval 0.2
    same "$(json '[.dumps[].kind] | sort | join(" ")')" "capture capture hotspot hotspot"
    same "$(problems)" ""
}

@test "a JVM that SIGQUIT would end is not sent it" {
    needs_tracing
    mkfifo held
    start sh -c "exec java -Xmx32m -Xrs -XX:+DisableAttachMechanism -cp '$JAVA_DUMPS/classes' Scenes 0<>held"
    capture
    contains "$(message_of unreliable-evidence.gaps)" "does not handle SIGQUIT"

    # As an earlier JVM of this pid leaves it when it is killed.
    local stale=/tmp/.java_pid$pid
    rm -f live.case "$stale"
    python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).bind(sys.argv[1])' "$stale"
    capture
    rm "$stale"
    contains "$(message_of unreliable-evidence.gaps)" "does not handle SIGQUIT"
    is_in_state "$pid" S
}

@test "such a JVM is asked if it listens for jcmd already" {
    needs_tracing
    mkfifo held
    start sh -c "exec java -Xmx32m -Xrs -cp '$JAVA_DUMPS/classes' Scenes idle 0<>held"
    eventually test -S "/tmp/.java_pid$pid"
    capture
    same "$(json '[.dumps[].kind] | sort | join(" ")')" "capture hotspot"
}

@test "a synthetic stand-in for OpenJ9 gets SIGQUIT, and its javacore is collected" {
    needs_tracing
    gcc -shared -o libj9vm29.so -x c /dev/null
    mkdir dumps
    start env LD_PRELOAD="$PWD/libj9vm29.so" IBM_JAVACOREDIR=dumps "$LIVE" answering \
        "cp '$ROOT/tests/fixtures/deadlock.txt' dumps/javacore.20240501.092000.\$PPID.0002.txt"
    cp "$ROOT/tests/fixtures/crash.txt" "dumps/javacore.20240501.091000.$pid.0001.txt"
    capture
    same "$(problems)" deadlock
}

@test "a shell that reads a full pipe between brief children is not stalled" {
    needs_tracing
    start bash -c 'echo ready; while read -r _; do sleep 0.01; done < <(seq 1000000)'
    for _ in $(seq 10); do
        expect 0 capture --tree --format json -o "$RANDOM.case" "$pid"
        same "$(problems)" ""
    done
}

@test "an interrupted series is kept" {
    needs_tracing
    start "$LIVE" idle
    local target=$pid switches
    count_switches() { grep ^voluntary "/proc/$target/status"; }
    eventually is_in_state "$target" S
    switches=$(count_switches)
    was_stopped() { [ "$(count_switches)" != "$switches" ]; }
    launch "$TRIAGE" capture --samples 2 --interval 1h -o series.case "$target"
    eventually was_stopped
    kill -TERM "$pid"
    wait "$pid" && false || same $? 2
    same "$(value "SELECT count(*) FROM dumps" series.case)" 1
    is_in_state "$target" S
}
