#!/usr/bin/env bats
# Cores of processes that crash.
# shellcheck disable=SC2154,SC2317  # bats sets output; `truth` calls the check functions

load helpers

# crash PROGRAM SCENARIO RULE ALWAYS NAMED: the message has ALWAYS, and NAMED only with symbols.
crash() {
    local rule=$3 always=$4 named=$5
    says_so() {
        contains "$(message_of "$rule")" "$always"
        if [ "$1" = named ]; then
            contains "$(message_of "$rule")" "$named"
        else
            lacks "$(message_of "$rule")" "$named"
        fi
    }
    truth "$1" "$2" "$3" says_so
}

@test "null pointers" {
    crash crashes null-read crash.null-pointer "used a null pointer (address 0x18)" "in null_read ("
    crash crashes null-call crash.null-pointer "called a null pointer" "in null_call ("
}

@test "stack overflow, with the recursion folded" {
    crash crashes overflow crash.stack-overflow " times" "descend (crashes.c:"
    crash crashes overflow-thread crash.stack-overflow " times" "descend (crashes.c:"
    expect 1 "$CORES/O0/overflow.core"
    [ "${#lines[@]}" -lt 20 ]
}

@test "heap corruption, with the allocator's own words" {
    crash crashes heap-overrun crash.heap-corruption "corrupted top size" "from heap_overrun ("
    crash crashes double-free crash.heap-corruption "double free detected" "from double_free ("
}

@test "a failed assertion" {
    crash crashes assertion crash.assertion "total > 0" "in assertion ("
    crash crashes libc-mapped-twice crash.assertion "total > 0" "in assertion ("
}

@test "an uncaught exception, and one that was caught" {
    crash cxx uncaught crash.uncaught-exception "uncaught bank::Overdrawn in" "bank::withdraw() ("
    contains "$(message_of crash.uncaught-exception)" ": no funds"
    crash cxx noexcept crash.uncaught-exception "uncaught bank::Overdrawn in" "bank::withdraw() ("
    crash cxx abort-in-catch crash aborted "abort_in_catch"
    crash cxx terminate-in-catch crash "it was handling bank::Overdrawn" "terminate_in_catch"
}

@test "the place of a crash is outside libc and abort" {
    crash crashes wild-string crash "accessing address 0x91A28" "called from wild_string ("
    crash crashes plain-abort crash "aborted (SIGABRT)" "in plain_abort ("
    crash crashes watchdog crash "Another thread of the process sent SIGABRT" "in watchdog ("
}

@test "a handler that ends the process does not hide the fault" {
    crash crashes handler-aborts crash.null-pointer "(address 0x18), and its signal handler" "null_read ("
    crash crashes handler-raises crash.null-pointer "(address 0x18)" "in null_read ("
    for scenario in overflow-handled overflow-aborted overflow-unhandled; do
        crash crashes $scenario crash.stack-overflow " times" "descend (crashes.c:"
    done
}

@test "a static, stripped program keeps its last words, and says what cannot be checked" {
    expect 1 --format json "$CORES/static-double-free.core"
    contains "$(message_of crash.heap-corruption)" "double free detected"
    contains "$(json '.skipped[].rule')" exit-race
}

@test "a race at exit names both threads and the function that they share" {
    tells_the_race() {
        same "$(count_of exit-race culprit) $(count_of exit-race victim)" "1 1"
        same "$(json '.findings[1].caused_by == .findings[0].id')" true
        shared=flush_buffer
        [ "$1" = named ] || shared="the function at crashes+0x"
        contains "$(message_of exit-race)" "both are in $shared"
    }
    truth crashes double-flush "exit-race crash" tells_the_race
}

@test "a full signal quota is reported in the same words, whatever filled it" {
    claims_no_leak() {
        same "$(json '.findings[0].confidence')" possible
        contains "$(message_of leaked-timers)" "because timer_create failed with EAGAIN"
        contains "$(message_of leaked-timers)" "does not show which filled it"
        contains "$(json '.findings[0].advice')" /proc/PID/timers
    }
    truth timers leak "leaked-timers crash" claims_no_leak
    truth timers queue-signals "leaked-timers crash" claims_no_leak
    expect 1 --format json "$CORES/gcore-leak.core"
    claims_no_leak
}

@test "glibc's own list of timers gives a count" {
    counts() {
        same "$(json '.findings[0].confidence')" likely
        [[ $(message_of leaked-timers) =~ glibc\ lists\ (1[0-9][0-9]|200)\ live ]]
    }
    truth timers leak-callbacks "leaked-timers crash" counts
}

@test "the healthy twins only abort" {
    truth timers healthy crash
    truth timers healthy-callbacks crash
}

@test "the real Coz leaks timers" {
    grep -q "Failed to create timer" "$CORES/coz.log" ||
        skip "Coz cannot profile here: $(grep -m 1 -i 'perf' "$CORES/coz.log")"
    expect 1 --format json "$CORES/coz.core"
    same "$(problems)" "leaked-timers crash"
    contains "$(message_of leaked-timers)" timer_create
}

@test "clang's debug information, which has no address index" {
    expect 1 "$CORES/clang-null.core"
    contains "$output" "in null_read (crashes.c:"
}

# gdb spells C++ parameters with their typedefs, and lists an empty frame for an exited main thread.
comparable() {
    sed -E 's/\(.*\)//' | grep -v '||$'
}

@test "functions and lines agree with gdb's in every scenario" {
    compared=0
    for core in "$CORES"/O[02]/*.core; do
        program=$(value 'SELECT path FROM modules WHERE is_executable' "$core")
        theirs=$(gdb -nx -batch -x "$ROOT/tests/cores/gdb_frames.py" "$program" "$core" 2>/dev/null |
            sed -n 's/^frame|//p' | c++filt --no-verbose | comparable | sort -s -t '|' -k 1,1n)
        ours=$("$TRIAGE" query --format json "
            SELECT format('%d|%s|%s', native_id, function, line) AS frame
            FROM frames JOIN threads ON id = thread_id WHERE depth < 200 AND NOT is_signal
            ORDER BY native_id, depth" "$core" | jq -r '.[].frame' | comparable)
        diff <(echo "$core"$'\n'"$theirs") <(echo "$core"$'\n'"$ours")
        compared=$((compared + $(wc -l <<<"$ours")))
    done
    [ $compared -gt 1000 ]
}
