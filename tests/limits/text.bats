#!/usr/bin/env bats
# The limits on text and logs.
# shellcheck disable=SC2154,SC2016  # bats and the helpers set variables; other shells expand some

load helpers

# demangled SYMBOL: its name in the case.
demangled() {
    sed "s/_ZN3net6Socket6acceptEi/$1/" healthy.txt >symbol.txt
    value "SELECT function FROM frames WHERE module = 'libnio.so'" symbol.txt
}

is_damaged() {
    contains "$output" unreliable-evidence.damaged
    is_not_clean
}

@test "a long line in a javacore" {
    limit "Length of a line"
    with_line() {
        sed 20q healthy.txt
        printf '2CIUSERARG %s\n' "$(repeat $(($1 - 11)) y)"
        sed 1,20d healthy.txt
    }
    expect 0 <(with_line "$first")
    contains "$output" "No problem found."
    expect 0 <(with_line $((first + 1)))
    contains "$output" "damaged in 1 place"
    is_not_clean
}

@test "a long line that hides a dump" {
    limit "Length of a line"
    { cat healthy.txt && repeat "$first" y && tr '\n' '\r' <deadlock.txt && echo; } >job.log
    expect 2 job.log
    contains "$stderr" "is longer than the limit of 4.0 MiB"
    is_not_clean
    expect 1 --max-line $((2 * first)) job.log
}

@test "binary data before a dump" {
    limit "Binary data before a dump"
    truncate -s $((first - 1)) near
    truncate -s "$first" far
    { echo && cat deadlock.txt; } | tee -a near >>far
    expect 1 near
    expect 2 far
    contains "$stderr" "has no line of a dump in its first $((first >> 20)) MiB"
}

@test "lines between two pieces" {
    limit "Lines between two pieces of a dump"
    with_gap() {
        sed '70q' healthy.txt | sed 's/^/app: /'
        yes other output | head -n "$1"
        sed '1,70d; s/^/app: /' healthy.txt
    }
    same "$(value "SELECT count(*) FROM dumps" <(with_gap $((first - 1))))" 1
    # Idle sources are looked for only now and then.
    expect 0 <(with_gap $((first + first / 10)))
    contains "$output" "is cut short"
    contains "$output" "and 1 javacore fragment"
    is_not_clean
}

@test "forms of prefix" {
    limit "Forms of prefix in a file"
    expect 1 <(synthetic forms "$first")
    lacks "$output" damaged
    run "$TRIAGE" <(synthetic forms $((first + 1)))
    is_damaged
}

@test "fields in a prefix" {
    limit "Fields in a prefix"
    expect 1 <(synthetic fields "$first")
    lacks "$output" damaged
    run "$TRIAGE" <(synthetic fields $((first + 1)))
    is_damaged
}

@test "lines searched for a prefix" {
    limit "Lines searched for a prefix's second use"
    expect 1 --verbose <(synthetic spaced $((first - 1)))
    contains "$stderr" "behind 'app:'"
    same "$(value "SELECT min(threads_complete) FROM dumps" <(synthetic spaced $((first - 1))))" 1
    run "$TRIAGE" <(synthetic spaced $((first + 1)))
    is_damaged
}

@test "prefixes that get the full search" {
    limit "Prefixes that get that search"
    whole="SELECT count(*) FROM dumps WHERE threads_complete"
    same "$(value "$whole" <(synthetic spaced $((second + 1)) $((first - 1))))" 1
    same "$(value "$whole" <(synthetic spaced $((second - 1)) "$first"))" 1
    run "$TRIAGE" <(synthetic spaced $((second + 1)) "$first")
    is_damaged
}

@test "sources at once" {
    costly "thousands of dumps"
    limit "Sources that write at once"
    same "$(value "SELECT count(*) FROM damage" <(synthetic sources "$first"))" 0
    expect 0 <(synthetic sources $((first + 1)))
    contains "$output" "is cut short"
    is_not_clean
}

@test "wrappers" {
    limit "Wrappers around a line"
    expect 1 <(synthetic wrapped "$first")
    run "$TRIAGE" <(synthetic wrapped $((first + 1)))
    is_damaged
}

@test "lines in a thread's name" {
    limit "Lines in a javacore thread's name"
    with_name() {
        sed "s/\"listener\"/\"a$(repeat $(($1 - 1)) y | sed 's/y/\\ny/g')\"/" healthy.txt
    }
    expect 0 <(with_name "$first")
    contains "$output" "No problem found."
    expect 0 <(with_name $((first + 2)))
    contains "$output" "damaged"
    is_not_clean
}

@test "lines in a HotSpot thread's name" {
    limit "Lines in a HotSpot thread's name"
    named_threads() {
        {
            printf 'Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):\n"a'
            repeat $(($1 - 1)) y | sed 's/y/\ny/g'
            printf '" #9 prio=5 tid=0x10 nid=0x9 runnable\n   java.lang.Thread.State: RUNNABLE\n'
            printf '\tat shop.Line.count(Line.java:7)\nJNI global refs: 4\n'
        } >a.txt
        value "SELECT count(name) || ' of ' || count(*) FROM threads" a.txt
    }
    same "$(named_threads "$first")" "1 of 1"
    same "$(named_threads $((first + 1)))" "0 of 1"
}

@test "places of damage" {
    limit "Places of damage listed for a javacore"
    { sed 20q healthy.txt && printf 'junk\nNULL\n%.0s' $(seq $((first + 5))) && sed 1,20d healthy.txt; } >a.txt
    expect 0 --format json a.txt
    same "$(json '.damage | length')" $((first + 1))
    contains "$(json '.damage[-1].message')" "more damage from here on"
}

@test "frames of a backtrace" {
    costly "a million frames"
    limit "Frames of a backtrace"
    expect 1 <(synthetic backtrace $((first + 1)))
    contains "$output" "overflowed its stack"
    contains "$output" "its outer frames are missing"
}

@test "interleaved ranks" {
    costly "a thousand crashes"
    limit "Ranks whose backtraces are interleaved"
    whole="SELECT count(*) FROM frames WHERE function = 'main' AND depth = 1"
    same "$(value "$whole" <(synthetic tagged-ranks "$first"))" "$first"
    same "$(value "$whole" <(synthetic fortran-ranks "$second"))" "$second"
    expect 2 <(synthetic tagged-ranks $((first + 1)))
    contains "$stderr" "holds no evidence"
    expect 1 <(synthetic fortran-ranks $((second + 1)))
}

@test "long C++ symbols" {
    limit "Length of a C++ symbol"
    same "$(demangled "_Z$((first - 7))$(repeat $((first - 7)) y)v" | tail -c 4)" "y()"
    same "$(demangled "_Z$((first - 6))$(repeat $((first - 6)) y)v" | head -c 2)" _Z

    # Each back-reference repeats a name of 998 letters, and a comma and a blank.
    with_parameters() {
        demangled "_Z1f998$(repeat 998 y)$(repeat $(($1 - 1)) S | sed 's/S/S_/g')" | tr -d '"' | head -c 2
    }
    same "$(with_parameters $((second / 1000)))" "f("
    same "$(with_parameters $((second / 1000 + 1)))" _Z
}

@test "back-references beside a pack" {
    limit "Back-references beside a parameter pack"
    with_references() {
        demangled "_Z1fIJiEEvDpT_1a$(repeat "$1" S | sed 's/S/S2_/g')" | tr -d '"' | head -c 6
    }
    same "$(with_references "$first")" "void f"
    same "$(with_references $((first + 1)))" _Z1fIJ
}

@test "lines and bytes of a log" {
    limit "Lines of a log that are weighed"
    expect 0 <(synthetic busy-log "$first")
    lacks "$output" "Not checked"
    expect 0 <(synthetic busy-log $((first + 1)))
    contains "$output" "Not checked: the earlier lines of"
    expect 0 <(synthetic busy-log $((second / 1000 + 2)) 1000)
    contains "$output" "Not checked: the earlier lines of"

    expect 1 <(synthetic stalled-log $((first - 10)))
    expect 2 <(synthetic stalled-log $((first - 9)))
    contains "$stderr" "holds no evidence"
}

@test "a counter far into a log's line" {
    limit "Start of a log's line that is read"
    expect 1 <(synthetic stalled-log 10 $((first - 40)))
    expect 2 <(synthetic stalled-log 10 "$first")
    contains "$stderr" "holds no evidence"
}

@test "patterns of a log" {
    limit "Patterns of a log"
    expect 0 <(synthetic busy-log 10 0 $((first - 1)))
    lacks "$output" "Not checked"
    expect 0 --db a.case <(synthetic busy-log 10 0 "$first")
    contains "$output" "Not checked: the earlier lines of"
    same "$(value "SELECT count(*) FROM log_patterns" a.case)" "$first"
}

@test "stored lines of a log" {
    limit "Lines of a log that are stored"
    expect 0 --db a.case <(synthetic chatty-log $((first + 1)))
    contains "$output" "a log alone cannot show that a job is healthy"
    same "$(value "SELECT count(*) FROM log_lines" a.case)" "$first"
}
