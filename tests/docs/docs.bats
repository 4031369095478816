#!/usr/bin/env bats
# Every example in the manual runs, and what is generated is fresh. run_examples.py says how a
# block is declared.
# shellcheck disable=SC2154,SC2016  # bats sets output and stderr; the backticks are Markdown's

load scenes

only_on_the_plain_build() {
    ! is_sanitized || skip "the other tests take these paths under the sanitizers"
}

# is_refused MARKDOWN MESSAGE
is_refused() {
    printf '%b\n' "$1" >page.md
    run -1 check_page "$PWD/page.md"
    contains "$output" "$2"
}

@test "the walkthrough shows real output" {
    needs_timer_list
    take_signal_quota
    start_process slow-leak
    check_page docs/walkthrough.md walkthrough_scene
}

@test "the tutorial leads from a javacore to a tested rule that fires" {
    check_page docs/tutorial.md tutorial_scene
}

@test "the examples of every other page run" {
    only_on_the_plain_build
    start_process
    start_jvm
    on_github
    local page wrong=()
    for page in $(cd "$ROOT" && echo README.md docs/*.md); do
        grep -q "check_page $page" "$BATS_TEST_FILENAME" || check_page "$page" || wrong+=("$page")
    done
    same "${wrong[*]}" ""
    [ "$(count_requests GET)" -gt 0 ]
}

@test "a wrong example fails, and so does a block that is not declared" {
    only_on_the_plain_build
    is_refused '    triage deadlock.txt' "page.md:1: the block is of no known kind"
    is_refused '- In a list:\n  ```\n  triage deadlock.txt\n  ```' "of no known kind"
    is_refused '```text\ntriage deadlock.txt\n```' "holds a command"
    is_refused '```sh\ntriage missing.txt\ntriage deadlock.txt\n```' "ended with status 2"
    is_refused '```sh\nmake nonsense\n```' "say here what runs"
    is_refused '```sh tested-by=LICENSE\nmake\ntriage core\n```' "neither reads this page"
    is_refused '```console\n$ triage healthy.txt\n1 problem found. ...\n```' "does not print"
    is_refused '```console\n$ triage healthy.txt\nNo problem found.\n```' "or not only"
    is_refused '```console\n$ triage healthy.txt\n... Checked: ... No problem ...\n```' "does not print"
    is_refused '```sql\nSELECT 1 WHERE 0;\n```' "no rows"
    is_refused 'Give `--no-such SIZE`.' "has no option --no-such"
    is_refused '| A |\n|---|\n| `triage rules show nothing` |' "ended with status 2"
    is_refused 'Type `triage mend FILE`.' "cannot run"
}

@test "the shell's page has every command, and no other" {
    same "$(grep -o '`\.[a-z]\+' "$ROOT/docs/shell.md" | tr -d '`' | sort -u | xargs)" \
        "$("$TRIAGE" shell <<<.help | grep -o '^\.[a-z]\+' | sort -u | xargs)"
}

@test "the demo diagnoses its sample" {
    only_on_the_plain_build
    cd "$ROOT"
    run -0 env -u MAKEFLAGS make -s -o "$TRIAGE" BUILD="$(dirname "$TRIAGE")" demo
    contains "$output" "is still compiling"
}

@test "every link leads to a file, and to a heading in it" {
    python3 -B "$ROOT/tests/docs/check_links.py" "$ROOT/README.md" "$ROOT"/docs/*.md
}

@test "the reference is fresh ('make docs' renews it), and describes every column" {
    expect 0 rules reference
    diff "$ROOT/docs/reference.md" - <<<"$output"
    lacks "$output" "|  |"
    lacks "$output" "(null)"
}
