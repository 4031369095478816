#!/usr/bin/env bats
# Too little memory gives the right report, or status 2 and a message that says so.

load helpers

survives() {
    drive starve sites "$SCARCE_MEMORY" "$@"
    # The sanitizers reserve terabytes of address space.
    is_sanitized || drive starve caps "$@"
}

@test "diagnosing javacores into a case" {
    survives --db a.case deadlock.txt series
}

@test "diagnosing a thread dump and a log, as JSON" {
    survives --format json "$JAVA_DUMPS/ClassInit-cycle.1" "$ROOT/tests/java/samples/jdk25.json"
}

@test "reading a core" {
    survives --format json "$CORES/O2/double-flush.core"
}

@test "proving a loop" {
    survives "$CORES/loops/kernel/O2/stuck-stale-swap.core"
}

@test "reading a core and its program from an archive" {
    tar -czf all.tgz -C "$CORES/O2" abba.core hangs
    survives all.tgz
}

@test "diagnosing and recovering BP outputs" {
    take a1_posix_kill
    survives out.bp
    survives recover out.bp -o copy.bp
    take bp5_kill_mid_step
    survives recover out.bp -o copy.bp
}

@test "merging saved cases" {
    expect 1 --db a.case deadlock.txt
    expect 1 --db b.case crash.txt
    survives --db b.case a.case
}

@test "running a stranger's rule with a regular expression" {
    printf '%s\n' '-- rule: own' '-- title: t' '-- severity: error' \
        "SELECT name AS message, id AS thread_id FROM threads WHERE name REGEXP '^(m)a.n\$'" >own.sql
    expect 1 --rules own.sql healthy.txt
    survives --rules own.sql healthy.txt
}

@test "answering in the shell" {
    COMMANDS=$'.why audit\nSELECT base_name(path) FROM dumps;' survives shell deadlock.txt
}

@test "run that has no memory to sample a command still ends it, and says 125" {
    ! is_sanitized || skip "the sanitizers reserve terabytes of address space"
    [ -e /proc/thread-self/children ] || skip "this kernel does not list a process's children"
    cat >job.sh <<'END'
echo $$ >ids
(setsid sleep 30 & echo $! >>ids)
sleep 30 & echo $! >>ids
prlimit --pid $PPID --as=1
wait
END
    local ending=0 id
    "$TRIAGE" run --timeout 2 -- sh job.sh >log 2>&1 3>&- || ending=$?
    contains "$(cat log)" "out of memory"
    same "$ending" 125
    while read -r id; do
        is_gone "$id"
    done <ids
}
