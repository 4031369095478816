#!/usr/bin/env bats
# docs/limits.md, the source and these tests say the same.
# shellcheck disable=SC2154,SC2016  # bats and the helpers set variables; other shells expand some

load helpers

@test "each cap in the source is on the page or is internal, and each row has a test" {
    python3 -B "$BATS_TEST_DIRNAME/check_agreement.py"
}

@test "a new cap is noticed, and so is a new value" {
    cp -r "$ROOT"/{analyzers,base,cli,parsers,schema} .
    printf 'enum {\n    MAX_NOVELTIES = 3\n};\n' >>base/arena.c
    sed -i 's/MAX_PAGES = /MAX_PAGES = 1 + /' cli/post/comment.c
    run -1 python3 -B "$BATS_TEST_DIRNAME/check_agreement.py" .
    contains "$output" "base/arena.c MAX_NOVELTIES is not in"
    contains "$output" "but 'Pages of comments' says"
}

@test "each option that sets a limit is on the page" {
    for option in $("$TRIAGE" --help | grep -o -E -e '--(max-[a-z]+|rule-[a-z]+|timeout|stall|kill-after)'); do
        contains "$(cat "$ROOT/docs/limits.md")" "\`$option "
    done
}
