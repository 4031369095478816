#!/usr/bin/env bats
# The manual's examples run, and what is generated is fresh.
# shellcheck disable=SC2154  # bats sets output

load helpers

# run_examples PAGE [INPUT...]
run_examples() {
    PATH=$(dirname "$TRIAGE"):$PATH XDG_CONFIG_HOME=$PWD/config \
        python3 -B "$ROOT/tests/cli/run_examples.py" "$ROOT/docs/$1" "${@:2}"
}

@test "the tutorial leads from a javacore to a tested rule that fires" {
    mkdir empty
    cp deadlock.txt empty
    cd empty
    run_examples tutorial.md
}

@test "the shell's example runs, and its page has every command" {
    run_examples shell.md
    for command in $("$TRIAGE" shell <<<.help | grep -o '^\.[a-z]*'); do
        contains "$(cat "$ROOT/docs/shell.md")" "\`$command"
    done
}

@test "the example of groups runs" {
    run_examples ci.md
}

@test "each useful query gives rows" {
    run_examples queries.md deadlock.txt series "${BP_SAMPLES:-$ROOT/build/bp}/made/bp4_data_zeroed/out.bp"
}

@test "the reference is fresh ('make docs' renews it), and describes every column" {
    expect 0 rules reference
    diff "$ROOT/docs/reference.md" - <<<"$output"
    lacks "$output" "|  |"
    lacks "$output" "(null)"
}
