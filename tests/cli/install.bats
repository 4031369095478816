#!/usr/bin/env bats

load helpers

@test "make install honours DESTDIR and PREFIX, and the program needs no other file" {
    # --assume-old, because the build under test may have other flags than a fresh one.
    build=$(dirname "$TRIAGE")
    MAKEFLAGS='' make -C "$ROOT" --assume-old="$build/triage" BUILD="$build" \
        DESTDIR="$PWD/stage" PREFIX=/opt/t install
    [ -f stage/opt/t/share/doc/triage/LICENSE ]
    run -1 stage/opt/t/bin/triage deadlock.txt
    contains "$output" deadlocked
}
