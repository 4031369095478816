#!/usr/bin/env bats
# Cores of processes that hang, and of healthy ones.
# shellcheck disable=SC2154,SC2317  # bats sets output; `truth` calls the check functions

load helpers

two_culprits_and_the_joiner() {
    same "$(count_of deadlock culprit) $(count_of deadlock victim)" "2 1"
}

@test "a deadlock on each kind of mutex, and on written rwlocks" {
    for scenario in abba abba-recursive abba-errorcheck abba-robust abba-pi rwlock-writers; do
        truth hangs $scenario deadlock two_culprits_and_the_joiner
    done
    truth cxx deadlock deadlock two_culprits_and_the_joiner
}

@test "locks are named by their variables, and evidence points into the core" {
    core=$CORES/O2/abba.core
    expect 1 "$core"
    contains "$output" "to release lock_a"
    offset=$(value "SELECT offset FROM locks JOIN input_records ON number = input_line
                    WHERE name = 'lock_a'" "$core")
    same "$(od -An -t u4 -j "$offset" -N 4 "$core" | tr -d ' ')" 2
    expect 1 --format json "$core"
    same "$(json '.findings[0].evidence | map(.line == null and .offset > 0) | unique')" "[true]"
}

@test "a cycle of timed waits is only a warning, also after an earlier stop" {
    only_a_warning() { same "$(json '.findings[0].severity')" warning; }
    truth hangs abba-timed deadlock only_a_warning
    expect 1 --format json "$CORES/gcore-timed.2"
    same "$(problems)" deadlock
}

@test "where glibc records no owner, no culprit is named" {
    no_culprit() { same "$(count_of deadlock.all-blocked culprit)" 0; }
    truth hangs rwlock-readers deadlock.all-blocked no_culprit
}

@test "the words that other run-time libraries sleep on are not taken for glibc's locks" {
    for scenario in critical-section parked guarded-numbers; do
        truth runtimes $scenario ""
        same "$(value "SELECT DISTINCT kind, owner_name FROM locks" "$CORES/O2/$scenario.core")" futex,
    done
    # Here nothing shows who made the call.
    same "$(value "SELECT kind, owner_name FROM locks" "$CORES/static-parked.core")" futex,
}

@test "a cycle through a join" {
    truth hangs join-cycle deadlock
    truth hangs stream-cycle deadlock
}

@test "a thread that waits for itself" {
    truth hangs lock-twice deadlock.self
    truth hangs malloc-in-handler deadlock.signal-handler
}

@test "a fault whose handler never returns, and a handler that had no fault" {
    truth hangs fault-then-hang crash.stuck-handler
    truth hangs idle-in-handler ""
}

@test "an exit handler that joins an idle thread" {
    truth hangs exit-joins exit-hang.no-waker
}

@test "a lock whose owner has gone, or that was wiped" {
    truth hangs owner-exited unowned-lock-waited.owner-exited
    truth hangs zeroed unowned-lock-waited.no-waker
    truth hangs overwritten deadlock.all-blocked
    [ -e "$CORES/O2/main-exited.core" ] || skip "gdb cannot attach once the main thread has exited"
    truth hangs main-exited unowned-lock-waited.owner-exited
}

@test "a queue is a warning only if its owner is asleep or a second core agrees" {
    truth hangs holder-asleep contention
    truth hangs holder-spinning ""
    expect 0 "$CORES/gcore-spinning.1"
    expect 1 --format json "$CORES"/gcore-spinning.[12]
    same "$(problems) $(count_of contention victim)" "contention 6"
}

@test "a preloaded profiler that hangs at exit" {
    for level in O0 O2; do
        expect 1 --format json "$CORES/$level/profiler.core"
        same "$(problems) $(count_of exit-hang culprit) $(count_of exit-hang victim)" "exit-hang 1 3"
        contains "$(message_of exit-hang)" "holds profile_lock"

        mkdir -p "root/$CORES/$level"
        strip -o "root/$CORES/$level/profiler.so" "$CORES/$level/profiler.so"
        expect 1 --format json --sysroot root "$CORES/$level/profiler.core"
        same "$(problems)" exit-hang
        lacks "$(message_of exit-hang)" profile_lock
    done
}

@test "a static, stripped program needs no symbol at all" {
    expect 1 --format json "$CORES/static-abba.core"
    two_culprits_and_the_joiner
    expect 1 --format json "$CORES/static-in-handler.core"
    same "$(problems)" deadlock.signal-handler
}

@test "gcore's files, from outside a PID namespace too" {
    expect 1 --format json "$CORES/gcore-abba.core"
    two_culprits_and_the_joiner

    unshare --pid --fork true || skip "PID namespaces are not allowed here"
    python3 -B "$ROOT/tests/cores/take_core.py" --with gdb --of-child --quiet-for 0.2 core \
        unshare --pid --fork --kill-child "$CORES/O2/hangs" abba
    expect 1 --format json core
    same "$(problems)" deadlock
    two_culprits_and_the_joiner
}

@test "idle threads are decoded and quiet" {
    truth hangs idle-pool ""
    same "$(value "SELECT name, locks.kind, count(*), sum(is_timed) FROM waits
                   JOIN locks ON id = lock_id GROUP BY name" "$CORES/O2/idle-pool.core")" \
        $'both_hold_one,barrier,1,0\ntickets,semaphore,1,0\nwork_ready,condition,5,1'
}

@test "200 cores of a busy mutex are quiet, and so is a series of them" {
    expect 0 --format json "$CORES/contended"
    same "$(json '.dumps | length')" 200
    expect 0 --format json "$CORES"/gcore-contended.*
    same "$(json '.dumps | [length, (map(.process_id) | unique | length)]')" "[10,1]"
}

@test "2,001 threads and an idle JVM are quiet, with every stack whole" {
    expect 0 "$CORES/many-threads.core" "$CORES/jvm.core"
    same "$(value "SELECT count(DISTINCT thread_id), count(*) FROM frames
                   WHERE function GLOB 'step_*' AND NOT is_inlined" "$CORES/many-threads.core")" 2000,60000
    [ "$(value "SELECT count(*) FROM frames WHERE function = 'start_thread'" "$CORES/jvm.core")" -gt 20 ]
}

@test "SIGABRT from outside is no crash" {
    expect 0 "$CORES/aborted-idle.core"
}

@test "each thread's errno" {
    same "$(value "SELECT function, errno FROM threads JOIN frames ON thread_id = id
                   WHERE function GLOB '?_then_?' ORDER BY 1" "$CORES/O2/abba.core")" \
        $'a_then_b,2\nb_then_a,32'
}

@test "a condition is known however often it has been signalled" {
    gcc -D_GNU_SOURCE -g -O2 -pthread -o conditions "$BATS_TEST_DIRNAME/programs/conditions.c"
    python3 -B "$BATS_TEST_DIRNAME/take_core.py" used.core "$PWD/conditions" used
    same "$(value "SELECT locks.kind, count(*), count(DISTINCT address), max(address) - min(address)
        FROM waits JOIN locks ON id = lock_id GROUP BY 1" used.core)" "condition,48,24,$((23 * 48))"
    expect 0 used.core
}
