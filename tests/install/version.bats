#!/usr/bin/env bats
# --version and --help.
# shellcheck disable=SC2154  # bats sets output, lines and stderr

load helpers

version_of() {
    awk -v name="$1" '$1 == name { sub(/,$/, "", $2); print $2 }' <<<"$output"
}

@test "--version names each library, with the version that is installed" {
    expect 0 --version
    [[ ${lines[0]} =~ ^triage\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
    for pair in glibc:libc6-dev SQLite:libsqlite3-dev PCRE2:libpcre2-dev elfutils:libdw-dev \
        Zydis:libzydis-dev zlib:zlib1g-dev xxHash:libxxhash-dev libarchive:libarchive-dev \
        readline:libreadline-dev libcurl:libcurl4 libdebuginfod:libdebuginfod1; do
        version=$(version_of "${pair%:*}")
        [[ $version == [0-9]*.* ]]
        contains "$(dpkg-query --show "${pair#*:}")" "$version"
    done
}

@test "a library that cannot be loaded is absent, and a diagnosis loads none of those" {
    mkdir broken
    sed -n 's/^#define .*_LIBRARY "\(.*\)"/broken\/\1/p' "$ROOT/base/library.h" | xargs touch
    LD_LIBRARY_PATH=$PWD/broken expect 0 --version
    same "$(awk '$2 == "absent:" { print $1 }' <<<"$output" | xargs)" \
        "libarchive readline libcurl libdebuginfod"
    contains "$output" "libcurl.so.4 is needed for post"

    LD_DEBUG=files expect 1 deadlock.txt
    contains "$stderr" libsqlite3
    for library in broken/*; do
        lacks "$stderr" "${library#broken/}"
    done
}

@test "a command's --help has its own options and formats" {
    expect 0 recover --help
    same "${lines[0]}" "usage: triage recover BP -o OUT"
    same "$(options_in <<<"$output" | xargs)" "--deep --dry-run --help --output --version"
    expect 0 --help group
    contains "$output" " text, json or markdown"$'\n'
    expect 0 rules --help
    contains "$output" "triage rules explain"
}

@test "a wrong second word of a command is explained" {
    expect 2 rules lsit
    contains "$stderr" "expected 'triage rules list|show|"
    contains "$stderr" "did you mean 'list'?"
}
