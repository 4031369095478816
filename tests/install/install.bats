#!/usr/bin/env bats
# make install and make uninstall, and the manual page.
# shellcheck disable=SC2154  # bats sets output and stderr

load helpers

manual() {
    LC_ALL=C.UTF-8 MANWIDTH=80 man --warnings=w -l "$BUILD/packaging/triage.1"
}

@test "install honours DESTDIR and PREFIX, whatever characters they have" {
    skip_if_sanitized
    umask 077
    make_goal install DESTDIR="$PWD/the stage" PREFIX="/opt/it's a \"tool\""
    cd "the stage/opt/it's a \"tool\""
    for file in man/man1/triage.1 bash-completion/completions/triage zsh/site-functions/_triage \
        triage/report.schema.json triage/groups.schema.json doc/triage/{LICENSE,docs/install.md}; do
        [ -s "share/$file" ]
    done
    same "$(find . -type f ! -perm 644 -printf '%m %p\n')" "755 ./bin/triage"
    same "$(find . -type d ! -perm 755)" ""
    same "$(MANPATH=$PWD/share/man man -w triage)" "$PWD/share/man/man1/triage.1"
    run -1 bin/triage "$ROOT/tests/fixtures/deadlock.txt"
    contains "$output" deadlocked
}

@test "uninstall removes what was installed, and nothing else" {
    skip_if_sanitized
    mkdir -p "my prefix"/{bin,share/doc/triage}
    touch "my prefix"/{bin/other,share/doc/triage/my-notes}
    make_goal install PREFIX="$PWD/my prefix"
    make_goal uninstall PREFIX="$PWD/my prefix"
    same "$(cd "my prefix" && find . -type f | sort | xargs)" "./bin/other ./share/doc/triage/my-notes"

    rm "my prefix/share/doc/triage/my-notes"
    make_goal uninstall PREFIX="$PWD/my prefix"
    same "$(find "my prefix" -name '*triage*')" ""
}

@test "a tilde in PREFIX is the home directory" {
    skip_if_sanitized
    HOME=$PWD/home make_goal install 'PREFIX=~/.local'
    [ -x home/.local/bin/triage ]
}

@test "the manual page formats without a warning, and has every command and option" {
    skip_if_sanitized
    run -0 --separate-stderr manual
    same "$stderr" ""
    same "$(grep -E '^[A-Z][A-Z ]*$' <<<"$output" | paste -s -d ,)" \
        "NAME,SYNOPSIS,DESCRIPTION,COMMANDS,OPTIONS,EXIT STATUS,ENVIRONMENT,FILES,EXAMPLES,SEE ALSO"
    same "$(options_in <<<"$output")" "$("$TRIAGE" --help | options_in)"
    contains "$output" "triage rules explain RULE INPUT..."
    contains "$output" "$("$TRIAGE" --version | head -1)"
    lexgrog "$BUILD/packaging/triage.1"
}

@test "the manual page has every exit status, and every variable that the source reads" {
    skip_if_sanitized
    page=$(manual)
    cd "$ROOT"
    mapfile -t names < <(
        grep -r -h -o -E '\b(getenv|variable|absolute_from|find|find_api)\([^"()]*"[A-Z][A-Z0-9_]+"' \
            base schema parsers analyzers cli | cut -d '"' -f 2
    )
    contains "${names[*]}" NO_COLOR
    for name in "${names[@]}"; do
        grep -q -w "$name" <<<"$page" || same "the manual page lacks $name" ""
    done
    same "$(sed -n '/^EXIT STATUS/,/^ENVIRONMENT/p' <<<"$page" | grep -o -E '^ {7}[0-9]+' | xargs)" \
        "$(sed -n 's/^ *STATUS_.* = \([0-9]*\),$/\1/p' cli/commands.h | xargs)"
}
