#!/usr/bin/env bats
# The loop prover, on real cores of stuck and working programs.
# shellcheck disable=SC2154  # bats sets output and lines

load helpers

LOOPS=$CORES/loops
RULE=non-progressing-loop.replay
FOREIGN=(aarch64 ppc64 ppc64le riscv64)

# outcome INPUT...: the verdicts with their shapes, and then the grades of the findings.
outcome() {
    value "SELECT (SELECT group_concat(outcome, ' ')
                   FROM (SELECT DISTINCT verdict || coalesce(':' || shape, '') AS outcome
                         FROM loops ORDER BY 1))
                  || coalesce(' => ' || (SELECT group_concat(severity || '/' || confidence, ' ')
                                         FROM findings WHERE rule = '$RULE'), '') AS outcome" "$@"
}

# stuck WAY SCENARIO OUTCOME: at -O0 and -O2, with symbols and without. OUTCOME is a pattern.
stuck() {
    local level suffix found
    for level in ${LEVELS:-O0 O2}; do
        for suffix in "" .stripped; do
            found=$(outcome --exe "$LOOPS/$1/$level/stuck$suffix" "$LOOPS/$1/$level/stuck-$2.core")
            # shellcheck disable=SC2053  # it is a pattern
            [[ $found == $3 ]] || same "$1 $level$suffix $2: $found" "$3"
        done
    done
}

# message WAY/LEVEL/CORE STATUS
message() {
    expect "$2" --format json "$LOOPS/$1.core"
    message=$(message_of $RULE)
}

@test "x86-64: each stuck program is proved, and its shape is known" {
    stuck kernel stale-swap "waits:stale-swap => warning/likely"
    stuck kernel first-push "waits:stale-swap => warning/likely"
    LEVELS=O2 stuck kernel hoisted-load "endless:hoisted-load => error/proved"
    stuck kernel countdown "endless:countdown => error/proved"
    LEVELS=O2 stuck kernel overstep "endless:overstep => error/proved"
    LEVELS=O0 stuck kernel overstep "waits:overstep => warning/likely"
    for scenario in ring long-ring holding-lock; do
        stuck kernel $scenario "waits:cyclic-list => warning/likely"
    done
    for scenario in holder-gone holder-blocked; do
        stuck kernel $scenario "waits:spin-lock => warning/likely"
    done
    for scenario in counting-wait thread-local arithmetic strings crowd round-robin; do
        stuck kernel $scenario "waits => warning/possible"
    done
    for scenario in sleeping-poll yielding-poll; do
        stuck kernel $scenario "polls => note/possible"
    done
}

@test "other processors: the same, but qemu's cores do not show what is shared" {
    for way in "${FOREIGN[@]}"; do
        stuck "$way" stale-swap "waits:stale-swap => warning/likely"
        LEVELS=O2 stuck "$way" hoisted-load "endless:hoisted-load => error/likely"
        stuck "$way" countdown "endless:countdown => error/likely"
        LEVELS=O2 stuck "$way" overstep "endless:overstep => error/likely"
        stuck "$way" long-ring "waits:cyclic-list => note/possible"
        stuck "$way" holder-gone "waits:spin-lock => note/possible"
        stuck "$way" holder-blocked "waits:spin-lock => note/possible"
        stuck "$way" arithmetic "waits => note/possible"
        stuck "$way" sleeping-poll "polls => note/possible"
        stuck "$way" yielding-poll "polls => note/possible"
    done
}

@test "other processors: only a register that qemu leaves out stops a proof through libc or TLS" {
    stuck riscv64 strings "waits => note/possible"
    for way in ppc64 ppc64le riscv64; do
        stuck $way thread-local "waits => note/possible"
    done
    for way in "${FOREIGN[@]}"; do
        for core in "$LOOPS/$way"/O?/stuck-{strings,thread-local}.core; do
            same "$core $(value "SELECT verdict = 'waits' OR reason REGEXP
                                        'register (vs?\d+|tpidr_el0), which is not in the dump' AS is_fine
                                 FROM loops" "$core")" "$core 1"
        done
    done
}

@test "string routines, in each of the variants that glibc has for this processor" {
    for core in "$LOOPS"/strings-without-*; do
        same "$core: $(outcome "$core")" "$core: waits => warning/possible"
    done
}

@test "no working program gets a warning but one that awaits a signal, and only a producer is endless" {
    for way in kernel "${FOREIGN[@]}"; do
        for level in O0 O2; do
            files=("$LOOPS/$way/$level"/working-*.core)
            found=$(value "SELECT count(DISTINCT dump_id), sum(verdict = 'endless' AND NOT feeds_another),
                                  (SELECT group_concat(base_name(path)) FROM findings
                                   JOIN dumps ON dumps.id = dump_id WHERE severity <> 'note') AS warned
                           FROM loops" "${files[@]}")
            warned=$([ "$way" != kernel ] || echo working-awaiting-signal.core)
            same "$way $level $found" "$way $level ${#files[@]},0,$warned"
        done
    done
    message kernel/O2/working-awaiting-signal 1
    contains "$message" "only a signal handler could still change has_rung"
}

@test "each false proof is stopped for its own reason" {
    reason() { value "SELECT verdict || ': ' || reason FROM loops" "$LOOPS/kernel/O2/working-$1.core"; }
    contains "$(reason watching-clock)" "external: it reads a clock"
    contains "$(reason converging)" "no-repeat: nothing repeated"
    contains "$(reason slow-carry)" "no-repeat: nothing repeated"
    contains "$(reason undumped-step)" "undecided: its path depends on the memory at 0x"
    message kernel/O2/working-shared-flag 0
    contains "$message" "the memory is shared, so another process may yet change"
    for scenario in live-holder sleeping-holder switching-fibers; do
        message kernel/O2/working-$scenario 0
        contains "$message" "another thread may yet change "
    done
    same "$(value "SELECT count(*) FROM loop_words WHERE name = 'latch'" \
        "$LOOPS/kernel/O2/working-switching-fibers.core")" 1
    same "$(outcome "$LOOPS/kernel/O2/working-waiting-on-stack.core")" "waits => note/possible"
    message kernel/O2/working-producing 0
    contains "$message" "it may be at work, since another thread reads what it writes"
}

@test "threads that take turns, or race with a correct compare-and-swap, get not even a note" {
    for name in turns swaps; do
        same "$(value "SELECT count(*), (SELECT count(*) FROM findings WHERE rule = '$RULE')
                       FROM loops" "$LOOPS/$name".*)" 40,0
    done
}

@test "a stale compare-and-swap is told with both values" {
    for way in kernel "${FOREIGN[@]}"; do
        message "$way/O2/stuck-stale-swap" 1
        [[ $message =~ in\ push\ \(stuck.c:[0-9]+\) ]]
        contains "$message" "<nodes>), a register that it never writes, with the word at top (0x"
        contains "$message" "<nodes+0x10>), and they differ; this suggests that a load of top was moved"
    done
    contains "$(json '[.findings[0].evidence[].text] | join("; ")')" "lr.d"
}

@test "the other shapes, in words" {
    message kernel/O2/stuck-hoisted-load 1
    contains "$message" "the loop has no exit; plain_flag is now 1 but is tested only before the loop"
    message kernel/O2/stuck-long-ring 1
    contains "$message" "goes round a cyclic list of 5,000 nodes in position_of (stuck.c:"
    message kernel/O2/stuck-holder-gone 1
    contains "$message" "spins to take spin_lock in pthread_spin_lock, called from holder_gone (stuck.c:"
    contains "$message" "its holder is gone, or is this thread"
    message kernel/O2/stuck-holder-blocked 1
    contains "$message" "its holder is gone or blocked"
    message kernel/O2/stuck-trying-lock 1
    contains "$message" "could still change table_lock"
    message kernel/O2/stuck-countdown 1
    contains "$message" "unsigned counter"
    message kernel/O2/stuck-overstep 1
    contains "$message" "which steps by -2"
    message kernel/O2/stuck-sleeping-poll 0
    contains "$message" "polls ready in sleeping_poll (stuck.c:"
}

@test "threads that wait for the looping one are its victims, and a crowd is one finding" {
    message kernel/O2/stuck-holding-lock 1
    same "$(problems) $(count_of $RULE culprit) $(count_of $RULE victim)" "$RULE 1 2"
    message kernel/O2/stuck-crowd 1
    same "$(problems) $(count_of $RULE culprit) $(count_of $RULE victim)" "$RULE 3 0"
    contains "$message" "2 more threads are in this loop too"
}

@test "two cores with the same cycle are surer, and make no warning of a note" {
    touch -d '-30 seconds' first
    for name in wait live; do
        cp "$LOOPS/gcore-$name.1" "$LOOPS/gcore-$name.2" .
        touch -r first "gcore-$name.1"
    done
    same "$(outcome gcore-wait.1)" "waits => warning/possible"
    same "$(outcome gcore-wait.[12])" "waits => warning/likely"
    same "$(outcome gcore-live.[12])" "no-repeat waits:spin-lock => note/likely"
    expect 1 gcore-wait.[12]
    [[ $output =~ in\ the\ same\ cycle\ 3[0-9.]+\ s\ before ]]
}

@test "endless loops in perl, awk, sed and dash" {
    for core in "$LOOPS"/stuck-{perl,awk,sed,dash}.?; do
        same "$core: $(outcome "$core")" "$core: waits => warning/possible"
    done
}

@test "gzip, sort, sha256sum and python3 at work" {
    for core in "$LOOPS"/working-{gzip,sort,sha256sum,python}.?; do
        expect 0 --format json "$core"
        same "$core: $(message_of $RULE)" "$core: "
    done
}

@test "a loop that ran into its limit of CPU time" {
    same "$(outcome "$LOOPS/cpu-limit.core")" "endless:countdown => error/proved"
}

@test "a thread that crashed is in no loop" {
    same "$(value "SELECT verdict, steps FROM loops" "$CORES/O2/null-read.core")" undecided,0
    expect 1 "$CORES/O2/null-read.core"
    lacks "$output" "Not proved"
}

@test "hundreds of threads in one poll are all proved, and are one finding of few rows" {
    same "$(value "SELECT sum(verdict = 'polls'), count(DISTINCT cycle_id),
                          (SELECT count(*) FROM findings WHERE rule = '$RULE'),
                          (SELECT count(*) < 20 * 300 FROM loop_instructions) AS is_brief
                   FROM loops" "$LOOPS/pollers.core")" 300,1,1,1
}

@test "code is not taken from another build" {
    mkdir moved
    gcc -D_GNU_SOURCE -pthread -O2 -g -fno-builtin -Wl,--build-id=0x1234 -o moved/other \
        "$ROOT/tests/cores/programs/stuck.c"
    # So that the program is not found where it ran.
    sed 's|kernel/O2/stuck|kernel/O2/absnt|g' "$LOOPS/kernel/O2/stuck-countdown.core" >moved/core
    same "$(outcome --exe "$LOOPS/kernel/O2/stuck" moved/core)" "endless:countdown => error/proved"
    [ "$(value "SELECT count(*) FROM mappings WHERE permissions = 'r-x' AND dumped_bytes = 0" moved/core)" -gt 0 ] ||
        skip "this core holds its code"
    contains "$(value "SELECT reason FROM loops" --exe moved/other moved/core)" \
        "is in neither the dump nor a matching file"
}

@test "damaged cores of loops" {
    python3 -B "$ROOT/tests/cores/damage.py" . "$LOOPS"/{kernel,aarch64,ppc64,riscv64}/O2/stuck-strings.core
    run --separate-stderr "$TRIAGE" query --format csv \
        "SELECT count(*) > 10, sum(verdict = 'endless') FROM loops" .
    [ "$status" -le 2 ]
    same "${lines[-1]}" 1,0
    lacks "$stderr" "the reader"
}

@test ".loop shows the cycle, its exits and its words, from a saved case too" {
    core=$LOOPS/kernel/O2/stuck-holding-lock.core
    expect 1 --db case.db "$core"
    looper=$(value "SELECT native_id FROM loops JOIN threads ON id = thread_id" "$core")
    victim=$(value "SELECT native_id FROM waits JOIN threads ON id = thread_id LIMIT 1" "$core")
    for input in "$core" case.db; do
        expect 0 shell "$input" <<<".loop $looper"
        contains "${lines[1]}" "waits: a cycle of "
        contains "$output" "position_of (stuck.c:"
        contains "$output" " does not leave for 0x"
        contains "$output" "nodes+0x8"
    done
    expect 0 shell "$core" <<<".loop $victim"
    contains "$output" "neither running nor in a short sleep"
    expect 0 shell "$core" <<<".why $victim"
    same "${lines[-1]}" "Likely root cause: thread $looper"
    expect 0 shell "$LOOPS/kernel/O2/working-watching-clock.core" <<<".loop"
    contains "$output" "it reads a clock"
    expect 0 shell "$ROOT/tests/fixtures/stuck-compile.txt" <<<".loop main"
    contains "$output" "only a core has the registers"
}
