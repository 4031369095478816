#!/usr/bin/env bats
# Dumps and crashes of the installed JVM, running Scenes.java.
# shellcheck disable=SC2154  # bats sets output

load ../cli/helpers

JAVA=(java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-CreateCoredumpOnCrash -cp .)

# until_printed FILE TEXT
until_printed() {
    for _ in $(seq 1200); do
        ! grep -q "$2" "$1" || return 0
        sleep 0.1
    done
    echo "$1 never showed '$2'" >&2
    return 1
}

# start NAME SCENE...: sets $pid. The JVM ends when `stop`, or the end of this shell, closes its input.
start() {
    local name=$1
    shift
    mkfifo "$name.in"
    : >"$name.out"
    "${JAVA[@]}" Scenes "$@" <"$name.in" >>"$name.out" 3>&- &
    pid=$!
    exec {input}>"$name.in"
    until_printed "$name.out" '^ready'
}

stop() {
    exec {input}>&-
    wait "$pid"
}

setup_file() {
    command -v jstack >/dev/null || return 0
    cd "$BATS_FILE_TMPDIR" || return
    javac -nowarn -d . "$BATS_TEST_DIRNAME/programs/Scenes.java" 2>/dev/null

    start stuck idle monitors synchronizers join queue abandoned threadInfo
    jstack -l "$pid" >stuck-l.txt
    jcmd "$pid" Thread.print -e >stuck.txt
    stop

    for name in healthy twin; do
        start $name idle
        jstack -l "$pid" >$name-1.txt
        jcmd "$pid" Thread.print >$name-2.txt
        stop
    done
}

setup() {
    command -v jstack >/dev/null || skip "no JDK is installed"
    cd "$BATS_FILE_TMPDIR" || return
}

@test "jstack and jcmd show cycles over monitors, synchronizers and a join, and a queue" {
    for file in stuck-l.txt stuck.txt; do
        expect 1 --format json $file
        same "$(threads_of deadlock culprit)" 'clerk,left,manager,north,right "hand",south'
        same "$(threads_of contention culprit)" cashier
        contains "$(threads_of contention victim)" customer-4,notified
        lacks "$output" javacore
        same "$(value "SELECT count(*), threads_complete FROM threads, dumps" $file)" \
            "$(grep -c '^".* tid=' $file),1"
    done
}

@test "only a dump with -l shows that no live thread owns a lock" {
    owner="SELECT owner_state, locks_complete FROM lock_waits, dumps
           WHERE thread_id = (SELECT id FROM threads WHERE name = 'heir')"
    same "$(value "$owner" stuck-l.txt)" unowned,1
    same "$(value "$owner" stuck.txt)" unknown,0
    expect 1 stuck.txt
    contains "$output" "without -l"
}

@test "ThreadMXBean's text shows the same cycles, but for the join" {
    expect 1 --format json stuck.out
    same "$(threads_of deadlock culprit)" 'left,north,right "hand",south'
    same "$(threads_of contention culprit)" cashier
}

@test "the JVM's deadlock report is enough by itself" {
    sed -n '/^Found one/,$p' stuck.txt >report.txt
    expect 1 --format json report.txt
    same "$(problems)" "deadlock deadlock"
    same "$(value "SELECT count(*) FROM threads" report.txt)" 4
}

@test "an idle JVM is quiet, and holds no monitor that it waits on" {
    expect 0 --format json healthy-1.txt healthy-2.txt
    same "$(json .findings)" "[]"
    same "$(value "SELECT count(*), max(owner_state) FROM lock_waits
                   WHERE lock_name = 'java.lang.Object'" healthy-1.txt)" 6,unowned
}

@test "dumps of one JVM are a series, and those of its twin are another" {
    series="SELECT count(*), count(DISTINCT process_id), count(previous_id) FROM dump_series"
    same "$(value "$series" healthy-?.txt twin-?.txt)" 4,2,2
    same "$(cat healthy-1.txt twin-1.txt healthy-2.txt twin-2.txt | value "$series" -)" 4,2,2
}

@test "SIGQUIT's dump is found in the program's output" {
    start quit monitors
    kill -QUIT "$pid"
    until_printed quit.out '^Found 1 deadlock'
    stop
    expect 1 --format json quit.out
    same "$(problems) $(json '.findings[0].confidence')" "deadlock proved"
}

@test "a fault names its place and caller, once, and no secret is stored" {
    run "${JAVA[@]}" -XX:ErrorFile=fault.log -Ddb.password=swordfish Scenes fault
    echo "$output" >fault.out
    expect 1 --format json --db fault.db fault.out fault.log
    same "$(problems)" crash.hotspot
    contains "$(json '.findings[0].message')" "main crashed with SIGSEGV"
    contains "$(json '.findings[0].message')" "called from Scenes.fault, accessing address 0x10"
    check_evidence
    same "$(value "SELECT count(*) FROM threads" fault.log)" "$(grep -c '^..0x.* JavaThread "' fault.log)"
    same "$(value "SELECT soft FROM limits WHERE name = 'RLIMIT_STACK'" fault.log)" \
        "$(sed -n 's/^rlimit.* STACK \([0-9]*\)k.*/\1/p' fault.log | awk '{ print $1 * 1024 }')"
    same "$(grep -c swordfish fault.db)" 0
    contains "$(value "SELECT value FROM properties WHERE section = 'option'" fault.db)" "password=***"
}

@test "a full heap that ends the JVM is not told as a crash" {
    run "${JAVA[@]}" -XX:ErrorFile=heap.log -Xmx16m -XX:+CrashOnOutOfMemoryError Scenes hoard
    expect 1 --format json heap.log
    same "$(problems)" out-of-memory.hotspot
    contains "$(json '.findings[0].message')" "Java heap space"
}

@test "a signal from outside is only a note" {
    start sent idle
    kill -SEGV "$pid"
    wait "$pid" || true
    mv "hs_err_pid$pid.log" sent.log
    expect 0 --format json sent.log
    contains "$(json '.findings[].message')" "from outside"
}

@test "an exception's stack trace is no thread dump" {
    run "${JAVA[@]}" Scenes absent
    contains "$output" "at java.base/"
    echo "$output" >exception.log
    expect 2 exception.log
}
