#!/usr/bin/env bats
# The Debian package, made from the build under test. packaging/fresh-check.sh installs a real one.
# shellcheck disable=SC2154  # bats sets output

load helpers

setup_file() {
    ! is_sanitized || return 0
    cd "$ROOT" || return
    (umask 077 && packaging/make-deb.sh "$BUILD" "$BATS_FILE_TMPDIR")
    DEB=$(echo "$BATS_FILE_TMPDIR"/*.deb)
    export DEB
}

@test "the package has the program's version, and root's files in Debian's places" {
    skip_if_sanitized
    same "triage $(dpkg-deb --field "$DEB" Version)" "$("$TRIAGE" --version | head -1)"
    same "$(dpkg-deb --contents "$DEB" | awk '{ print $2 }' | sort -u)" root/root
    dpkg-deb --raw-extract "$DEB" tree
    cd tree
    md5sum --quiet --check DEBIAN/md5sums
    for file in man/man1/triage.1.gz bash-completion/completions/triage \
        zsh/vendor-completions/_triage doc/triage/copyright triage/report.schema.json; do
        [ -s "usr/share/$file" ]
    done
    lacks "$(readelf --sections usr/bin/triage)" .symtab
    run -1 usr/bin/triage ../deadlock.txt
    contains "$output" deadlocked
}

@test "it asks for each library that is linked or loaded" {
    skip_if_sanitized
    wanted=$(dpkg-deb --field "$DEB" Depends Recommends)
    mapfile -t libraries < <(
        readelf --dynamic "$TRIAGE" | sed -n 's/.*Shared library: \[\(.*\)\]/\1/p'
        sed -n 's/^#define .*_LIBRARY "\(.*\)"/\1/p' "$ROOT/base/library.h"
    )
    contains "${libraries[*]}" libarchive
    for library in "${libraries[@]}"; do
        owners=$(dpkg-query --search "*/$(uname -m)-linux-gnu/$library")
        contains "$wanted" " ${owners%%:*}"
    done
}

@test "lintian has no error or warning" {
    skip_if_sanitized
    # Hardening comes from the flags of `make deb`, which this build lacks.
    lintian --fail-on error,warning --suppress-tags hardening-no-relro,hardening-no-pie "$DEB"
}

@test "the same build gives the same package" {
    skip_if_sanitized
    cd "$ROOT"
    mkdir "$BATS_TEST_TMPDIR"/{first,second}
    for name in first second; do
        SOURCE_DATE_EPOCH=1700000000 packaging/make-deb.sh "$BUILD" "$BATS_TEST_TMPDIR/$name"
    done
    cmp "$BATS_TEST_TMPDIR"/{first,second}/*.deb
}
