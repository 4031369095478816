#!/usr/bin/env bats
# triage run, on real commands.
# shellcheck disable=SC2154,SC2016  # bats and the helpers set variables; other shells expand some
# shellcheck disable=SC2030,SC2031  # each test sets its own

load helpers

# report STATUS OPTION... -- COMMAND...: leaves the JSON report in $output.
report() {
    expect "$1" run --format json -o report.json --interval 0.2 "${@:2}"
    output=$(cat report.json)
}

# Every process whose id the command wrote to `ids` must be gone.
none_left() {
    [ -s ids ]
    local id
    while read -r id; do
        is_gone "$id"
    done <ids
}

@test "a script that starts a deadlocked program: the deadlock leads, and nothing is left" {
    printf '%s\n' '#!/bin/sh' 'echo $$ >ids' "$CORES/O2/hangs abba & echo \$! >>ids" wait >check.sh
    chmod +x check.sh
    expect 124 run --timeout 2s --interval 0.2 --db job.case -- ./check.sh
    same "$output" ""
    [[ $(sed -n 2p <<<"$stderr") == "error    2 threads are deadlocked: hangs"* ]]
    contains "$stderr" "-> check.sh did not end within 2 s"
    none_left
    expect 1 --format json job.case
    same "$(problems)" "deadlock timed-out"
    [ "$(stat -c %s job.case)" -lt 1000000 ]
}

@test "a deadlocked real JVM, also while it is traced" {
    mkfifo held
    for tracing in --kill-after=5 --catch-signals; do
        report 124 --stall 8 --samples 1 $tracing -- \
            sh -c "java -Xmx32m -cp '$JAVA_DUMPS/classes' Scenes monitors 0<>held & echo \$! >ids; wait"
        same "$(problems)" "deadlock timed-out"
        same "$(threads_of deadlock culprit)" 'left,right "hand"'
        none_left
    done
}

@test "an endless loop, in C and in a shell" {
    report 124 --timeout 1 -- sh -c "$CORES/loops/kernel/O2/stuck countdown & echo \$! >ids; wait"
    same "$(problems)" "non-progressing-loop.replay timed-out"
    none_left
    report 124 --timeout 1 -- dash -c 'while :; do :; done'
    same "$(problems)" "non-progressing-loop.replay timed-out"
}

@test "a job that is only slow is given no cause" {
    report 124 --timeout 1 -- sh -c 'sha256sum /dev/zero | cat'
    same "$(problems)" timed-out
    contains "$(message_of timed-out)" "no cause was found: sha256sum"
    contains "$(message_of timed-out)" "is busy"
}

@test "a healthy run keeps its streams and status, and gains no output" {
    for limit in --timeout=1m --stall=1m --catch-signals; do
        expect 7 run $limit -- sh -c 'cat; echo err >&2; exit 7' <<<in
        same "$output/$stderr" in/err
        expect 0 run $limit sh -c 'echo "$@"' sh --timeout -o
        same "$output/$stderr" "--timeout -o/"
    done
}

@test "the command's signal mask, dispositions and descriptors are what they would have been" {
    local probe=(grep -E '^Sig(Blk|Ign)' /proc/self/status)
    same "$("$TRIAGE" run --stall 1m "${probe[@]}")" "$("${probe[@]}")"
    same "$(trap '' HUP XFSZ && "$TRIAGE" run --timeout 1m "${probe[@]}")" "$(trap '' HUP XFSZ && "${probe[@]}")"
    same "$("$TRIAGE" run --stall 1m --db job.case ls /proc/self/fd)" "$(ls /proc/self/fd)"
    run env --ignore-signal=CHLD "$TRIAGE" run --timeout 1m sh -c 'exit 7'
    same "$status" 7
}

@test "signals are forwarded, and a death by one is ours too" {
    start "$TRIAGE" run --timeout 1m -- sh -c 'trap "exit 42" TERM; echo ready; while :; do sleep 0.1; done'
    kill -TERM "$pid"
    wait "$pid" && false || same $? 42
    run python3 -c 'import subprocess, sys; print(subprocess.run(sys.argv[1:]).returncode)' \
        "$TRIAGE" run --timeout 1m -- sh -c 'kill -TERM $$'
    same "$output" -15
}

@test "the statuses of timeout(1)" {
    expect 127 run --timeout 1m -- ./absent
    contains "$stderr" "cannot run './absent'"
    touch plain
    expect 126 run --timeout 1m -- ./plain
    for wrong in "--timeout soon" "--timeout 1m --format csv" "--timeout 1m --db plain" "--tree --timeout 1" \
        "--timeout 1m -o absent/report" "--timeout 1m --known absent" "--db job.case"; do
        # shellcheck disable=SC2086
        expect 125 run $wrong -- touch ran
        [ ! -e ran ]
    done
}

@test "orphans, new sessions and processes that ignore SIGTERM are sampled and ended; others are not" {
    launch sleep 1000
    cat >job.sh <<'END'
(setsid sleep 1000 & echo $! >>ids)
(trap '' TERM; exec sleep 1000) & echo $! >>ids
sleep 1000 & echo $! >>ids; sleep 0.3; kill -STOP $!
wait
END
    run bash -c 'sleep 1000 >/dev/null 2>&1 3>&- & echo $! >bystander; exec "$@"' - \
        "$TRIAGE" run --timeout 1 --samples 1 --kill-after 0.3 --db job.case -- sh job.sh
    started+=("$(cat bystander)")
    same "$status" 124
    none_left
    same "$(value "SELECT count(*) FROM process_status WHERE name = 'sleep'" job.case)" 3
    is_in_state "$pid" S
    is_in_state "$(cat bystander)" S
}

@test "--stall counts from the last output, and loses none" {
    expect 0 run --stall 3 -- sh -c 'for i in 1 2 3 4 5 6 7 8; do echo $i >&2; sleep 0.5; done'
    report 124 --stall 1 --samples 1 -- sh -c 'echo one; sleep 1000'
    contains "$(message_of timed-out)" "sh printed nothing for 1 s"
    same "$("$TRIAGE" run --stall 1m -- seq 500000 | cksum)" "$(seq 500000 | cksum)"
    same "$("$TRIAGE" run --stall 1m -- sh -c 'echo a; echo b >&2; echo c' 2>&1)" $'a\nb\nc'
}

@test "a slow reader is no stall, and one that leaves is passed on" {
    same "$("$TRIAGE" run --stall 1 -- seq 200000 | (sleep 3 && wc -l))" 200000
    run bash -c '"$0" run --stall 1m -- yes | head -1; echo "${PIPESTATUS[0]}"' "$TRIAGE"
    same "$output" $'y\n141'
}

@test "a daemon that a healthy command leaves behind lives on, and can still write" {
    "$TRIAGE" run --stall 1m -- sh -c '(until [ -e go ]; do sleep 0.1; done; echo late) &' >log 3>&-
    touch go
    eventually grep -q late log
}

@test "on a terminal the command has one, can read it, and gets Ctrl-C once" {
    cat >job.py <<'END'
import os, signal, time
count = []
signal.signal(signal.SIGINT, lambda *_: count.append(1))
print("ready", os.isatty(1), os.get_terminal_size().columns, flush=True)
line = input()
time.sleep(1)
print("read", line, len(count))
END
    local tmux=(tmux -S "$PWD/socket")
    "${tmux[@]}" new-session -d -x 91 -y 20 \
        "trap : INT; '$TRIAGE' run --stall 1m -- python3 job.py; echo status \$?; sleep 60" 3>&-
    started+=("$("${tmux[@]}" display-message -p '#{pid}')")
    shows() { "${tmux[@]}" capture-pane -p | grep -q "$1"; }
    eventually shows "ready True 91"
    "${tmux[@]}" send-keys C-c
    sleep 0.5
    "${tmux[@]}" send-keys hello Enter
    eventually shows "^status 0"
    shows "^read hello 1"
}

@test "after a crash, the new core is diagnosed and an old one is not" {
    [[ $(cat /proc/sys/kernel/core_pattern) != [/\|]* ]] || skip "cores do not go to the working directory"
    ulimit -c unlimited || skip "cores are not allowed"
    # AddressSanitizer would lower that limit, for the command too.
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:disable_coredump=0
    cp "$CORES/O2/abba.core" old.core
    mkdir deep
    sleep 0.1
    report 1 --timeout 1m -- sh -c "cd deep && $CORES/O2/crashes null-read || exit 1"
    same "$(problems)" crash.null-pointer
    report 139 --catch-signals -- "$CORES/O2/crashes" null-read
    same "$(problems)" crash.null-pointer
}

@test "a JVM's hs_err file, and a javacore in a directory given with --collect" {
    report 1 --timeout 5m -- java -Xmx32m -XX:-CreateCoredumpOnCrash -cp "$JAVA_DUMPS/classes" Scenes fault
    same "$(problems)" crash.hotspot
    mkdir inside outside
    cd inside
    report 3 --timeout 1m --collect ../outside -- \
        sh -c "cat '$ROOT/tests/fixtures/crash.txt' >../outside/javacore.1.txt; exit 3"
    same "$(problems)" crash
    contains "$stderr" "it may be a copy from another run"
}

@test "a crash that leaves nothing says how to get more" {
    ulimit -c 0
    expect 139 run --timeout 1m -- "$CORES/O2/crashes" null-read
    contains "$stderr" "crashes was killed by SIGSEGV"
    contains "$stderr" "--catch-signals"
}

@test "--catch-signals gives what a core gives, from before any handler" {
    ulimit -c 0
    for scenario in null-read overflow overflow-thread double-free assertion handler-aborts handler-raises; do
        run "$TRIAGE" run --catch-signals --format json -o report.json -- sh -c "$CORES/O2/crashes $scenario; exit 1"
        output=$(cat report.json)
        local caught
        caught=$(problems)
        expect 1 --format json "$CORES/O2/$scenario.core"
        same "$scenario: $caught" "$scenario: $(problems)"
    done
    report 9 --catch-signals -- "$LIVE" exit-in-handler
    same "$(problems)" crash.null-pointer
}

@test "--catch-signals is quiet about a fault that was got over, or a crash that a test expected" {
    ulimit -c 0
    expect 1 run --catch-signals -- "$LIVE" recovering
    same "$stderr" ""
    expect 0 run --catch-signals --db job.case -- sh -c "! $CORES/O2/crashes null-read 2>/dev/null"
    lacks "$stderr" triage
    expect 0 job.case
}

@test "a known hang does not fail the job, and another still does" {
    report 124 --timeout 1.5 --samples 1 -- "$CORES/O2/hangs" abba
    echo "$(json '.findings[0].signature') https://bugs.example/7" >known
    expect 0 run --timeout 1.5 --samples 1 --known known -- "$CORES/O0/hangs" abba
    contains "$stderr" "Known: https://bugs.example/7"
    expect 124 run --timeout 1.5 --samples 1 --known known -- "$CORES/O2/hangs" join-cycle
}

@test "a healthy run still writes a case and a passing report, and no step summary" {
    GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary \
        expect 0 run --timeout 1m --db job.case --format junit -o report.xml -- true
    same "$output$stderr" ""
    [ ! -e summary ]
    same "$(xmllint --xpath 'concat(//testsuite/@tests, //testsuite/@failures)' report.xml)" 10
    expect 0 job.case
    contains "$output" "true exited with status 0"
}

@test "the CI's token is masked by its value, even if its variable has a line feed too" {
    GH_TOKEN=$'opaque-1234\n' expect 0 run --timeout 1m --db job.case -- true opaque-1234
    same "$(grep -c opaque-1234 job.case)" 0
}

@test "the command line is in no report unless it is asked for, and its secrets never are" {
    expect 124 run --timeout 0.5 --samples 1 --db job.case -- sh -c 'sleep 1000; :' private --token=hunter2
    for format in text json markdown html junit; do
        expect 1 --format $format job.case
        lacks "$output" private
    done
    expect 1 --format markdown --show-command job.case
    contains "$output" "private --token=***"
    same "$(grep -c hunter2 job.case)" 0
}

@test "the CI's token is not stored, whatever stands around it" {
    GITLAB_TOKEN=opaque-value expect 0 run --timeout 1m --db job.case -- true "-u me:opaque-value"
    same "$(value "SELECT value FROM properties WHERE name = 'Command line'" job.case)" "true -u me:***"
}

@test "an orphan of what the shell started before it became us is neither blamed nor ended" {
    run bash -c '(until [ -e go ]; do sleep 0.1; done; sleep 1000 & echo $! >bystander) >/dev/null 2>&1 3>&- &
                 exec "$@"' - \
        "$TRIAGE" run --timeout 2 --samples 1 --db job.case -- sh -c 'touch go; exec tail -f /dev/null'
    started+=("$(cat bystander)")
    same "$status" 124
    same "$(value "SELECT group_concat(name) FROM process_status" job.case)" tail
    is_in_state "$(cat bystander)" S

    start bash -c 'sleep 1 & exec "$@"' - \
        "$TRIAGE" run --timeout 1m -- sh -c 'trap "exit 42" TERM; echo ready; while :; do sleep 0.1; done'
    kill -TERM "$pid"
    wait "$pid" && false || same $? 42
}

@test "a cancelled run leaves nothing behind" {
    start "$TRIAGE" run --timeout 1m -- sh -c 'sleep 1000 & echo $! >ids; echo ready; wait'
    kill -TERM "$pid"
    wait "$pid" && false || same $? 143
    none_left
}

@test "a time-out names the processes that its cause does not account for" {
    mkfifo held
    report 124 --timeout 1.5 --samples 1 -- sh -c "cat held & $CORES/O2/hangs abba | wc; wait"
    same "$(problems)" "deadlock timed-out"
    [[ $(message_of timed-out) =~ "does not account for cat ("[0-9]+")"$ ]]
}

@test "a time-out with no cause cannot be known, and its group says so" {
    report 124 --timeout 0.3 --samples 1 --db job.case -- sleep 1000
    echo "$(json '.findings[0].signature') bug 7" >known
    expect 124 run --timeout 0.3 --samples 1 --known known -- sleep 1000
    contains "$stderr" "names no cause, so it cannot be known"
    expect 0 group --format json job.case
    same "$(json '.groups[0].has_cause')" false
}

@test "output that cannot be passed on is no success, and a lost report keeps the status" {
    run bash -c '"$0" run --stall 1m -- echo lost >/dev/full' "$TRIAGE"
    same "$status" 125
    contains "$output" "No space left on device"
    run bash -c '"$0" run --timeout 0.5 --samples 1 -- sleep 1000 2>&1 | true; echo "${PIPESTATUS[0]}"' "$TRIAGE"
    same "$output" 124
}

@test "modes that the command sets through its output reach the keyboard" {
    cat >job.py <<'END'
import os, termios, tty
before = termios.tcgetattr(1)
tty.setcbreak(1)
print("ready", flush=True)
print("key", os.read(0, 1))
termios.tcsetattr(1, termios.TCSANOW, before)
END
    local tmux=(tmux -S "$PWD/socket")
    "${tmux[@]}" new-session -d \
        "stty -g >before; '$TRIAGE' run --stall 1m -- python3 job.py; stty -g >after; echo done; sleep 60" 3>&-
    started+=("$("${tmux[@]}" display-message -p '#{pid}')")
    shows() { "${tmux[@]}" capture-pane -p | grep -q "$1"; }
    eventually shows ready
    "${tmux[@]}" send-keys q
    eventually shows ^done
    shows "^key b'q'"
    cmp before after
}

@test "--catch-signals does not keep a call from reaching its time limit" {
    expect 0 run --catch-signals --timeout 1m -- "$LIVE" polling-parent
}

@test "the core of a process that the command did not start is passed over" {
    [[ $(cat /proc/sys/kernel/core_pattern) != [/\|]* ]] || skip "cores do not go to the working directory"
    ulimit -c unlimited || skip "cores are not allowed"
    launch sh -c "until [ -e go ]; do sleep 0.1; done; $CORES/O2/crashes null-read; touch crashed; exec sleep 1000"
    sleep 0.1
    expect 1 run --timeout 1m -- sh -c 'touch go; until [ -e crashed ]; do sleep 0.1; done; exit 1'
    contains "$stderr" "the command did not start its process"
    lacks "$stderr" SIGSEGV
}
