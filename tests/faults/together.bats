#!/usr/bin/env bats
# Several processes that add to one case.
# shellcheck disable=SC2154  # bats sets output

load helpers

add_all_at_once() {
    local file runs=()
    for file in series/* crash.txt deadlock.txt; do
        "$TRIAGE" --fail-on never --db a.case "$file" >/dev/null &
        runs+=($!)
    done
    for file in "${runs[@]}"; do
        wait "$file"
    done
}

# The findings are those of all the dumps together, whoever saved last.
check_holds() {
    same "$(count_dumps a.case)" "$1"
    same "$(sqlite3 a.case "SELECT rule FROM findings WHERE severity <> 'note' ORDER BY 1" | xargs)" "$2"
    lacks "$(ls)" partial
}

@test "runs that add to one case at once lose nothing, whether it exists or not" {
    for preload in "" "$NETWORK_DISK"; do
        LD_PRELOAD=$preload add_all_at_once
        check_holds 5 "crash deadlock non-progressing-loop"
        rm a.case
        expect 0 --db a.case healthy.txt
        LD_PRELOAD=$preload add_all_at_once
        check_holds 6 "crash deadlock non-progressing-loop"
        rm a.case
    done
}

# is_forestalled STATUS ARGUMENT...: another run makes the case just before this one would.
is_forestalled() {
    needs_strace
    hold_at fsync "${@:2}"
    expect 1 --db a.case deadlock.txt series/a.txt
    release "$1"
}

@test "a run that finds the case made meanwhile adds to it" {
    is_forestalled 0 --db a.case series/b.txt
    check_holds 3 "deadlock non-progressing-loop"
    rm a.case
    LD_PRELOAD=$NETWORK_DISK is_forestalled 0 --db a.case series/b.txt
    check_holds 3 "deadlock non-progressing-loop"
}

@test "so does the shell" {
    COMMANDS=".save a.case" is_forestalled 0 shell series/b.txt
    check_holds 3 "deadlock non-progressing-loop"
}

@test "so does a capture" {
    needs_tracing
    launch sleep 600
    is_forestalled 0 capture "$pid" -o a.case
    check_holds 3 deadlock
}

@test "a file of another kind that takes the name meanwhile is left alone" {
    needs_strace
    hold_at fsync --db a.case healthy.txt
    echo mine >a.case
    release 2
    same "$(cat a.case)" mine
}

@test "a run that is killed while it has the case holds up no other, and no reader waits" {
    needs_strace
    expect 0 --db a.case healthy.txt
    hold_at fsync --db a.case crash.txt
    expect 0 a.case
    launch "$TRIAGE" --fail-on never --db a.case deadlock.txt
    kill -KILL "$held"
    wait "$pid"
    check_holds 2 deadlock
}

@test "a run whose report is not being read holds up no other" {
    expect 0 --db a.case healthy.txt
    mkfifo unread
    launch "$TRIAGE" --db a.case -o unread crash.txt
    eventually grep -q 'Dump Event "gpf"' a.case
    run -1 timeout 60 "$TRIAGE" --db a.case deadlock.txt
    check_holds 3 "crash deadlock"
}
