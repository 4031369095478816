#!/usr/bin/env bats
# Inputs that change while they are read.
# shellcheck disable=SC2154  # bats sets output

load helpers

# changing FILE OTHER ARGUMENT...
changing() {
    needs_strace
    drive change_input "$@"
    [[ $output != "0 changes"* ]]
}

# padded FILE: long enough to take several reads.
padded() {
    cat "$1"
    seq --format "line %g of the build" 20000
    cat "$1"
}

@test "text" {
    padded deadlock.txt >log.txt
    padded healthy.txt >other.txt
    changing log.txt other.txt log.txt
}

@test "a core" {
    cp "$CORES/O2/abba.core" core
    changing core "$CORES/O2/idle-pool.core" core
}

@test "a BP output, while it is diagnosed or recovered" {
    take a1_kill_append_hole
    changing out.bp "$SAMPLES/made/a1_mpi/out.bp" out.bp
    changing out.bp "$SAMPLES/made/a1_mpi/out.bp" recover out.bp -o copy.bp
    take bp5
    changing out.bp/data.0 "$SAMPLES/made/bp4/out.bp/data.0" recover out.bp -o copy.bp
}

@test "an archive" {
    head -c 200000 /dev/urandom >filler
    tar -czf a.tgz crash.txt filler deadlock.txt
    tar -czf b.tgz series filler healthy.txt
    changing a.tgz b.tgz a.tgz
    zip -q a.zip crash.txt filler deadlock.txt
    zip -qr b.zip series filler healthy.txt
    changing a.zip b.zip a.zip
}

@test "a saved case" {
    expect 1 --db a.case deadlock.txt
    expect 0 --db b.case healthy.txt
    changing a.case b.case a.case
    # strace counts the calls of one thread.
    changing a.case b.case --jobs 1 a.case crash.txt
}

@test "a log that is written all the while is read without complaint" {
    padded deadlock.txt >log.txt
    launch bash -c 'while echo more; do sleep 0.001; done >>log.txt'
    for _ in {1..5}; do
        expect 1 log.txt
        same "$stderr" ""
    done
}

@test "a core that is cut under an open shell gives an error, not zeros" {
    cp "$CORES/O2/abba.core" core
    mkfifo commands
    "$TRIAGE" shell core <commands >shell.log 2>&1 3>&- &
    shell=$!
    started+=("$shell")
    query="SELECT 'read ' || count(read_u64(1, start)) FROM mappings;"
    {
        echo "$query"
        eventually grep -q 'read [1-9]' shell.log
        : >core
        echo "$query"
    } >commands
    wait "$shell" || ending=$?
    same "$ending" 2
    contains "$(cat shell.log)" "core: shrank while it was being read"
}
