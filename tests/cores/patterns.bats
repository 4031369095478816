#!/usr/bin/env bats
# Cores of programs that misuse the loader, fork, signal handlers and other parts of the C library.
# shellcheck disable=SC2154  # bats sets output

load helpers

# pattern PROGRAM SCENARIO RULES [SUFFIX...]: the problems are exactly RULES at -O0, at -O2, with a
# stripped program, and with a C library that has no debug file.
pattern() {
    local way cores suffix
    for way in stripped bare-libc O0 O2; do
        cores=()
        for suffix in "${@:4}"; do
            cores+=("$CORES/patterns/${way/stripped/O2}/$2.core$suffix")
        done
        [ $# -gt 3 ] || cores=("$CORES/patterns/${way/stripped/O2}/$2.core")
        [ $way != stripped ] || cores+=(--exe "$CORES/patterns/O2/stripped/$1")
        expect $((${#3} > 0)) --format json "${cores[@]}"
        same "$way $2: $(problems)" "$way $2: $3"
    done
}

@test "the loader's lock in a cycle" {
    for scenario in callback-locks destructor-joins constructor-locks constructor-joins; do
        pattern loader $scenario "deadlock.loader-lock deadlock"
    done
    contains "$(message_of deadlock.loader-lock)" "holds the dynamic loader's lock under dlopen"
    contains "$(message_of deadlock.loader-lock)" "waits for that lock in dlsym"
}

@test "a constructor that waits for a wake-up is surely stuck only if no thread can run" {
    pattern loader constructor-waits deadlock.loader-lock
    same "$(json '.findings[0].severity')" error
    pattern loader waits-beside-sleeper deadlock.loader-lock
    same "$(json '.findings[0].severity')" warning
}

@test "a constructor that is only slow" {
    pattern loader slow-constructor ""
    pattern loader constructor-joins-sleeper ""
}

@test "a lock that was inherited across fork" {
    for scenario in libc-lock rwlock with-threads mutex; do
        pattern forks inherited-$scenario unowned-lock-waited.fork
    done
    contains "$(message_of unowned-lock-waited.fork)" "log_lock"
    expect 1 --format json "$CORES/patterns/gcore-inherited.core"
    same "$(problems)" unowned-lock-waited.fork
}

@test "a child that idles, or whose own thread left the lock, has inherited nothing" {
    pattern forks idle-child ""
    pattern forks own-thread-exited unowned-lock-waited.owner-exited
}

@test "a child's unread output takes the cores of both processes" {
    pattern forks unread-pipe child-process-stall.native "" .child
    pattern forks unread-pipe ""
    pattern forks sleeping-child "" "" .child
}

@test "pthread_once and malloc twice in one stack" {
    pattern reentries once-twice deadlock.reentry
    pattern reentries malloc-twice "deadlock.self deadlock.reentry"
    pattern reentries nested-once ""
}

@test "a handler that enters what the signal interrupted" {
    pattern reentries random-in-handler unsafe-signal-handler
    pattern reentries stdio-in-handler unsafe-signal-handler
}

@test "the first fault is told before the one in its handler" {
    pattern reentries abort-handler-faults "crash.secondary crash"
    pattern reentries exit-faults "crash.secondary crash.null-pointer"
    pattern reentries handler-faults "crash.secondary crash"
    contains "$(message_of crash.secondary)" "first faulted in parse_input"
    pattern reentries only-handler-faults crash
}

@test "overruns that the compiler's checks catch" {
    pattern limits smashed-stack crash.buffer-overflow
    pattern limits fortified-copy crash.buffer-overflow
}

@test "a crash after descriptors, memory or threads ran out" {
    pattern limits no-descriptors crash
    contains "$(message_of native-resource-exhausted.crash)" EMFILE
    pattern limits no-memory crash.null-pointer
    contains "$(message_of native-resource-exhausted.crash)" ENOMEM
    expect 1 --format json "$CORES/patterns/thread-limit.core"
    contains "$(message_of thread-leak.native)" "could not start a thread"
}

@test "a queue at an rwlock takes two cores" {
    pattern limits stalled-rwlock "" .1
    pattern limits stalled-rwlock read-write-lock-stall.native .1 .2
    pattern limits busy-rwlock "" .1 .2
}

@test "a rank that is not in the collective" {
    cd "$CORES/patterns"
    expect 1 --format json reduce.? receive.core
    contains "$(message_of rank-outlier)" "3 of 4 ranks wait in MPI_Allreduce"
    expect 0 --format json reduce.? compute.core
    contains "$(message_of rank-outlier)" "compute.core (relax)"
    expect 0 --format json reduce.?
    same "$(message_of rank-outlier)" ""
}

@test "C++ statics whose initialisers need each other" {
    for level in O0 O2; do
        expect 1 --format json "$CORES/$level/static-cycle.core"
        same "$(problems)" deadlock.all-blocked
        contains "$(message_of deadlock.all-blocked)" "guard variable for fees(bool)::value"
    done
}

@test "idle workers that take turns to read a pipe" {
    expect 0 --format json "$CORES/O0/idle-readers.core" "$CORES/O2/idle-readers.core"
}
