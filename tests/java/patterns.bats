#!/usr/bin/env bats
# Java programs that hang in a known way, and their healthy twins. make_dumps.sh has dumped them.
# shellcheck disable=SC2154  # bats sets output

load ../cli/helpers

setup() {
    cd "${JAVA_DUMPS:-$ROOT/build/java}" || return
}

# finds RULES FILE...: the problems in those dumps are exactly RULES.
finds() {
    expect $((${#1} > 0)) --format json "${@:2}"
    same "$2: $(problems)" "$2: $1"
}

# always_finds RULES SCENARIO: in the series, and in its first dump alone.
always_finds() {
    finds "$1" "$2".[123]
    finds "$1" "$2.1"
}

said() {
    contains "$(json '.findings[].message')" "$1"
}

@test "static initialisers that wait for each other" {
    always_finds "deadlock class-init-deadlock" ClassInit-cycle
    same "$(threads_of class-init-deadlock culprit)" first,second
    check_evidence
    finds "deadlock class-init-deadlock" ClassInit-lock.2
    finds class-init-deadlock ClassInit-lock.1
}

@test "an initialiser that needs a subclass, or joins a thread, shows no cycle" {
    always_finds class-init-deadlock ClassInit-subclass
    said "first is initialising ClassInit\$Base and waits for ClassInit\$Derived"
    always_finds class-init-deadlock ClassInit-join
    same "$(threads_of class-init-deadlock culprit)" first,helper
}

@test "a slow initialiser is no deadlock" {
    always_finds "" ClassInit-slow
    always_finds "" ClassInit-delegating
}

@test "a connection pool whose connections are held or leaked" {
    always_finds connection-pool-exhausted Connections-held
    said "6 threads wait for a connection in com.zaxxer.hikari.util.ConcurrentBag.borrow"
    always_finds connection-pool-exhausted Connections-leaked
    said "no thread is at work that could give one back"
    always_finds connection-pool-exhausted Connections-home-made
    always_finds "" Connections-busy
}

@test "tasks that wait for tasks of their own pool" {
    for scenario in single futures stages latches; do
        always_finds worker-pool-starved Workers-$scenario
    done
    same "$(threads_of worker-pool-starved culprit)" pool-1-thread-1,pool-1-thread-2,pool-1-thread-3
    for scenario in two-pools staged-pools requests threads timer busy; do
        always_finds "" Workers-$scenario
    done
    finds "" Workers-rounds.[123]
}

@test "a lock's owner that waits for a task that needs the lock, once that has lasted" {
    finds "" Workers-under-lock.[123]
    finds contention Workers-under-lock.[123] --set contention.min_stuck_s=1
    same "$(threads_of contention culprit)" owner
}

@test "a task that ends without unlocking is named from one dump that shows owners" {
    finds leaked-lock Workers-leaked-lock.2
    contains "$(json '.findings[0].message')" "is idle in its pool and still owns"
    same "$(json '[.findings[0].threads[].role] | sort')" '["culprit","victim","victim"]'
    check_evidence
}

@test "a shutdown hook that needs the exiting thread" {
    for scenario in join monitor exit; do
        always_finds "deadlock exit-hang.shutdown-hook" Exits-$scenario
    done
    said "has called exit too"
    finds exit-hang.shutdown-hook Exits-lock.1
    always_finds "" Exits-slow
    always_finds "" Exits-draining
    always_finds "" Exits-timer
}

@test "the ages of threads tell a hook that calls exit from a second caller" {
    finds exit-hang.shutdown-hook Exits-exit-beside-worker.1
    same "$(json '.findings[0].severity') $(threads_of exit-hang.shutdown-hook culprit)" "error Thread-0"
    always_finds "" Exits-second-caller
}

@test "a pool that keeps the JVM alive after main has returned" {
    always_finds exit-hang.non-daemon Exits-forgotten-pool
    same "$(threads_of exit-hang.non-daemon culprit)" pool-1-thread-1
    always_finds "" Exits-forgotten-client
    said "pool-1-thread-1 is idle, and is not a daemon"
}

@test "log output to a pipe that nobody reads, and to a file that takes it all" {
    for scenario in print logger; do
        finds blocked-log-output Logging-$scenario.[123]
        said "3 threads wait behind it"
    done
    finds "" Logging-heavy.[123]
}

# A slow machine puts the dumps far enough apart for the general rule to speak too.
@test "lookups in a map with a cycle, and heavy use of a sound one" {
    for scenario in hash tree; do
        expect 1 --format json Maps-$scenario.[123]
        contains "$(problems)" non-progressing-loop.map
        same "$(threads_of non-progressing-loop.map culprit)" reader-1,reader-2
    done
    run "$TRIAGE" --format json Maps-heavy.[123]
    lacks "$(problems)" non-progressing-loop.map
}

@test "a read lock that is never released takes two dumps" {
    finds "" Stalls-read-lock.2
    finds read-write-lock-stall Stalls-read-lock.[23]
    said "with 3 readers behind it"
}

@test "two threads that wait for each other's result" {
    always_finds all-threads-waiting Stalls-all-waiting
    same "$(threads_of all-threads-waiting victim)" main,oracle
    always_finds "" Stalls-service
}

@test "a lone thread that is queued for a lock is stuck, and one dump names the place" {
    always_finds all-threads-waiting Stalls-leaked-lock
    said "it is queued in Stalls.askForLeakedLock"
    always_finds all-threads-waiting Stalls-upgrade
    said "it is queued in Stalls.upgradeReadLock"
    check_evidence
}

@test "a cycle whose threads keep waking is a warning, though the JVM calls it a deadlock" {
    grep -q "Found one Java-level deadlock" Stalls-retry.[123]
    finds deadlock Stalls-retry.[123]
    same "$(json '[.findings[] | select(.severity == "error")] | length')" 0
}

@test "a silent server and an unread child are problems only once they have lasted" {
    finds "" Stalls-network.[123]
    finds network-stall Stalls-network.[123] \
        --set network-stall.min_still_s=1 --set network-stall.min_answer_s=1
    finds "" Stalls-child.[123]
    finds child-process-stall Stalls-child.[123] --set child-process-stall.min_still_s=1
    finds "" Stalls-child-errors.[123] --set child-process-stall.min_still_s=1
    said "no thread reads its other output"
}

@test "threads that pile up, and a heap that is nearly full" {
    finds thread-leak Stalls-thread-leak.[123] --set thread-leak.min_growth=10
    said "are named pool-*"
    finds out-of-memory.gc-thrash Stalls-thrash.[123] --set out-of-memory.gc-thrash.min_cpu_share=0.05
}

@test "virtual threads that keep their carriers, and ones that let go" {
    cd "$BATS_TEST_DIRNAME/samples"
    finds carrier-starvation jdk21-pinned.txt
    finds "" jdk21-unmounted.txt
}
