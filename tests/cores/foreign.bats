#!/usr/bin/env bats
# Cores of other architectures, from qemu-user. Their libc is stripped.
# shellcheck disable=SC2154  # bats sets output

load helpers

ARCHITECTURES=(aarch64 ppc64 ppc64le riscv64)

@test "a deadlock, with its stacks" {
    for architecture in "${ARCHITECTURES[@]}"; do
        for core in "$CORES/$architecture"/abba-O[02].core; do
            expect 1 --format json "$core"
            same "$(problems) $(count_of deadlock culprit) $(count_of deadlock victim)" "deadlock 2 1"
            same "$(stack_of "$core" b_then_a)" "take b_then_a"
            same "$(value 'SELECT architecture FROM dumps' "$core")" "$architecture"
        done
    done
}

@test "a cycle through the thread that took the signal, whose futex address qemu overwrites" {
    for architecture in "${ARCHITECTURES[@]}"; do
        expect 1 --format json "$CORES/$architecture/join-cycle.core"
        same "$(problems)" deadlock
    done
}

@test "a race at exit, with symbols and without" {
    for architecture in "${ARCHITECTURES[@]}"; do
        for level in O0 O2; do
            core=$CORES/$architecture/double-flush-$level.core
            expect 1 --format json "$core"
            same "$(problems)" "exit-race crash"
            contains "$(message_of exit-race)" "both are in flush_buffer"
            contains "$(stack_of "$core" finalize)" "flush_buffer finalize"

            expect 1 --format json --exe "$CORES/$architecture/crashes-$level.stripped" "$core"
            same "$(problems)" "exit-race crash"
            lacks "$output" flush_buffer
        done
        expect 1 --format json "$CORES/$architecture/double-flush-static.core"
        same "$(problems)" "exit-race crash"
    done
}

@test "frames that were found without unwind tables are marked" {
    query="SELECT is_guessed FROM frames WHERE function = 'finalize'"
    same "$(value "$query" "$CORES/riscv64/double-flush-O2.core")" 1
    same "$(value "$query" "$CORES/aarch64/double-flush-O2.core")" 0
}

@test "a signal frame that has no unwind table" {
    for architecture in aarch64 ppc64 ppc64le; do
        expect 1 --format json "$CORES/$architecture/in-handler.core"
        same "$(problems)" deadlock.signal-handler
    done
}

@test "idle threads are decoded and quiet, in either byte order" {
    for architecture in "${ARCHITECTURES[@]}"; do
        expect 0 "$CORES/$architecture/idle-pool.core"
        same "$(value "SELECT group_concat(kind, ' ') FROM (SELECT kind FROM locks ORDER BY 1)" \
            "$CORES/$architecture/idle-pool.core")" "barrier condition semaphore"
        same "$(value "SELECT read_u64(address) FROM globals WHERE name = 'counter'" \
            "$CORES/$architecture/idle-pool.core")" 42
    done
}

@test "with no build ID in the core, another build is still refused" {
    mkdir moved
    sed 's/hangs-O2/hangs-XX/g' "$CORES/aarch64/abba-O2.core" >moved/core
    expect 1 --exe "$CORES/aarch64/hangs-O0" moved/core
    contains "$output" "it contradicts the memory in the core"
    same "$(value 'SELECT count(function) FROM frames' --exe "$CORES/aarch64/hangs-O0" moved/core)" 0
    contains "$output" "are deadlocked"
    contains "$output" "does not show which libraries were loaded"
}

@test "--sysroot says where the libraries are" {
    mkdir -p root/lib
    cp /usr/aarch64-linux-gnu/lib/libc.so.6 root/lib
    same "$(value "SELECT file FROM modules WHERE name = 'libc.so.6'" --sysroot root \
        "$CORES/aarch64/abba-O2.core")" root/lib/libc.so.6
}
