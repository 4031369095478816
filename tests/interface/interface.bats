#!/usr/bin/env bats
# The public interface is that in interface.txt.
# shellcheck disable=SC2154  # bats sets output

load ../install/helpers

compare() {
    /usr/bin/python3 -B "$BATS_TEST_DIRNAME/interface.py" "$@" "$TRIAGE"
}

@test "the program has all that is in the list, and nothing else" {
    skip_if_sanitized
    compare
}

@test "a rename is reported as a removal and an addition, and cannot be made to pass" {
    skip_if_sanitized
    sed 's/\bcpu_seconds\b/cpu_time/; s/^long-compile:/slow-compile:/' \
        "$BATS_TEST_DIRNAME/interface.txt" >list.txt
    cp list.txt before.txt
    run -1 compare --extend --list list.txt
    cmp list.txt before.txt
    removed=${output%%New.*} added=${output#*New.}
    contains "$removed" "Removed or renamed"
    contains "$removed" "[tables, with their columns] threads: ... cpu_time"
    contains "$removed" "[rules, with their parameters] slow-compile:"
    contains "$added" "[tables, with their columns] threads: ... cpu_seconds"
}

@test "an addition fails until the list is extended" {
    skip_if_sanitized
    sed 's/ \.why\b//' "$BATS_TEST_DIRNAME/interface.txt" >list.txt
    run -1 compare --list list.txt
    contains "$output" "[the shell] commands: ... .why"
    compare --extend --list list.txt
    grep -q -F .why list.txt
}
