#!/usr/bin/env bats
# The limits on cores, and on the loop prover. A capture is the cheapest way to make one.
# shellcheck disable=SC2154,SC2016  # bats and the helpers set variables; other shells expand some

load helpers

setup_file() {
    build_excess
}

loops() {
    value "SELECT $1 FROM loops" live.case
}

@test "the reader's time, and its CPU time" {
    costly "a preloaded library stands in for libdw"
    limit "Time to read a core"
    gcc -shared -fPIC -o slow_reader.so "$BATS_TEST_DIRNAME/programs/slow_reader.c"
    export PRELOAD=$PWD/slow_reader.so
    expect 1 "$CORES/O2/abba.core"
    contains "$stderr" "cpu $second, clock $((first / 100 - 1))"
    contains "$output" deadlocked
    contains "$output" "the reader was stopped after $second s, so the core was read again"

    SLEEPS=yes expect 1 "$CORES/O2/abba.core"
    contains "$output" "the reader was stopped at its time limit of $first s"
}

@test "frames of a stack" {
    costly "half a million frames"
    limit "Frames of a stack"
    snapshot "deep $first"
    contains "$output" "its outer frames are missing"
    is_not_clean
    same "$(sqlite3 live.case "SELECT max(depth) + 1 FROM stack_frames")" "$first"
}

@test "frames of a core" {
    costly "millions of frames"
    limit "Frames of a core"
    snapshot "deep $((first / 50)) 50" --max-copy 200M
    contains "$output" "its outer frames are missing"
    is_not_clean
}

@test "inlined functions" {
    limit "Functions inlined at one address"
    {
        echo 'static inline __attribute__((always_inline)) void f0(int *p) { *(volatile int *)p = 1; }'
        for i in $(seq $((first - 1))); do
            echo "static inline __attribute__((always_inline)) void f$i(int *p) { f$((i - 1))(p); }"
        done
        echo "int main(int count) { f$((first - 1))((int *)(long)count); }"
    } >inlined.c
    gcc -g -O1 -o inlined inlined.c
    python3 -B "$ROOT/tests/cores/take_core.py" inlined.core "$PWD/inlined"
    expect 1 inlined.core
    contains "$output" "SIGSEGV in f1 "
}

@test "the message of an abort" {
    limit "Message of an abort or an exception"
    python3 -B "$ROOT/tests/cores/take_core.py" abort.core "$EXCESS" long-message "$first"
    expect 1 --db a.case abort.core
    contains "$output" "yyy"
    same "$(value "SELECT length(message) FROM crashes" a.case)" "$first"
}

@test "read_string()" {
    limit "Text from read_string()"
    python3 -B "$ROOT/tests/cores/take_core.py" text.core "$EXCESS" long-string
    same "$(value "SELECT length(read_string(address)) FROM globals WHERE name = 'long_text'" text.core)" "$first"
}

@test "a copy from /proc" {
    limit "Copy of a file from /proc"
    cp "$CORES/O2/idle-pool.core" core
    printf 'ID: 1\nsignal: 14/0000000000000000\nnotify: signal/tid.1\nClockID: 1\n%.0s' {1..100} >core.timers
    truncate -s $((first + 1)) core.timers
    expect 0 core
    contains "$output" "core.timers was not used"
    tar -cf a.tar core core.timers
    expect 2 a.tar
    contains "$stderr" "core.timers: it passes the limit of $first bytes"
}

@test "operations of a thread, and of a core" {
    limit "Operations replayed"
    expect 0 --db one.case "$CORES/loops/kernel/O2/working-counting.core"
    contains "$output" "is stuck in a loop (nothing repeated before the budget of steps ran out)."
    one=$(value "SELECT steps FROM loops WHERE has_run_out" one.case)
    [ "$one" -lt "$first" ]
    [ "$one" -gt $((first / 40)) ]
    same "$(value "SELECT count(*), min(steps) > 0, sum(steps) < ($second / $first + 2) * $one FROM loops" \
        "$CORES/loops/many.core")" 64,1,1
}

@test "memory that a thread touches" {
    limit "Memory that a thread touches"
    snapshot "touching $((first + 4096))"
    contains "$output" "is stuck in a loop (nothing repeated before the budget of memory ran out)."
    snapshot "touching $((first - 4096))"
    lacks "$output" "budget of memory"
}

@test "a sleep inside a cycle" {
    limit "Sleep inside a cycle"
    snapshot "sleeping $((first * 1000 - 1))"
    same "$(loops verdict)" polls
    snapshot "sleeping $((first * 1000))"
    lacks "$(loops verdict)" polls
}

@test "rows that describe a cycle" {
    limit "Rows that describe a cycle"
    # A test of a flag has three instructions, an exit and a word.
    {
        echo '#include <unistd.h>'
        echo 'volatile long flags[9999];'
        printf '%s\n' 'int main(void) { write(1, "ready\n", 6); for (;;) {'
        seq -f 'if (flags[%g]) return 1;' $((first / 3 + 10))
        echo '} }'
    } >watcher.c
    gcc -g -O0 -o watcher watcher.c
    EXCESS=./watcher snapshot ""
    contains "$output" non-progressing-loop.replay
    same "$(loops "period > $first, exit_count > $second, word_count > $third")" 1,1,1
    same "$(value "SELECT (SELECT count(*) FROM loop_instructions), (SELECT count(*) FROM loop_exits),
                          (SELECT count(*) FROM loop_words)" live.case)" "$first,$second,$third"

    listed=$first
    limit "Instructions that .loop shows"
    expect 0 shell live.case <<<".loop $pid"
    contains "$output" "$((listed - first)) more are in loop_instructions"
}

@test "cycles that are described fully" {
    limit "Cycles that are described so fully"
    snapshot "many-cycles 0 $((first + 1))"
    same "$(value "SELECT count(*), min(exits), sum(exits > $second)
                   FROM (SELECT count(*) AS exits FROM loop_exits GROUP BY thread_id)" live.case)" \
        "$((first + 1)),$second,$first"
}
