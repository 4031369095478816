#!/usr/bin/env bats
# Cores in archives and directories, served by the programs that came with them.
# shellcheck disable=SC2154  # bats sets output and stderr

load helpers

COUNTER="SELECT read_u64(address) FROM globals WHERE name = 'counter'"
LINES="SELECT count(line) FROM frames WHERE function = 'a_then_b'"

# core_of PROGRAM: leaves run/core, of a deadlock, and moves the program to bin/renamed.
core_of() {
    mkdir run bin
    cp "$1" app
    python3 -B "$ROOT/tests/cores/take_core.py" run/core "$PWD/app" abba
    mv app bin/renamed
}

@test "a program serves its core from anywhere in the bundle, before it or after" {
    core_of "$CORES/O2/hangs"
    same "$(stack_of run/core a_then_b)" ""
    tar --zstd -cf after.tar run bin
    tar -cSf before.tar bin run
    zip -qr1 a.zip run bin
    mkdir plain packed
    cp -r run bin plain
    zstd -q run/core -o packed/core.zst
    tar -czf packed/programs.tgz bin
    tar -cf nested.tar packed
    rm -r run bin
    for bundle in after.tar before.tar a.zip plain packed nested.tar; do
        same "$bundle $(stack_of $bundle a_then_b)" "$bundle take a_then_b"
        same "$bundle $(value "$COUNTER" $bundle)" "$bundle 42"
        same "$(value 'SELECT kind FROM dumps UNION ALL SELECT message FROM damage' $bundle)" core
    done

    expect 1 --db saved.case nested.tar
    contains "$output" "nested.tar!packed/core.zst@0x"
    same "$(value 'SELECT file FROM modules WHERE is_executable' saved.case)" \
        "nested.tar!packed/programs.tgz!bin/renamed"
    same "$(cd / && value "$COUNTER" "$OLDPWD/saved.case")" 42
    rm nested.tar
    expect 2 query "$COUNTER" saved.case
    contains "$stderr" "nested.tar!packed/core.zst: it is gone"

    same "$(stack_of - a_then_b <after.tar)" "take a_then_b"
    expect 2 query "$COUNTER" - <after.tar
    contains "$stderr" "it came from a pipe"
}

@test "debug files serve too, with the program or without it" {
    core_of "$CORES/O2/stripped/hangs"
    objcopy --only-keep-debug "$CORES/O2/hangs" symbols
    tar -cf a.tar symbols run bin
    same "$(value "$LINES" a.tar)" 1
    same "$(value 'SELECT file, debug_file FROM modules WHERE is_executable' a.tar)" \
        "a.tar!bin/renamed,a.tar!symbols"
    tar -cf b.tar run symbols
    same "$(value 'SELECT file, debug_file FROM modules WHERE is_executable' b.tar)" ",b.tar!symbols"
}

@test "so does the file that dwz shares" {
    cp "$CORES"/O2/{hangs,crashes} .
    dwz -m shared.debug -M /absent/shared.debug hangs crashes
    core_of hangs
    tar -cf a.tar run bin
    same "$(value "$LINES" a.tar)" 0
    tar -rf a.tar shared.debug
    same "$(value "$LINES" a.tar)" 1
}

@test "a rebuilt program in the bundle is refused, and named" {
    core_of "$CORES/O2/hangs"
    cp "$CORES/O0/hangs" bin/app
    tar -cf a.tar run bin/app
    same "$(stack_of a.tar a_then_b)" ""
    same "$(value 'SELECT wrong_file FROM modules WHERE is_executable' a.tar)" "a.tar!bin/app"
}

@test "a core with no build IDs finds a library by the name of a link to it" {
    core=$CORES/aarch64/double-flush-O2.core
    library=$(value "SELECT file FROM modules WHERE name = 'libc.so.6'" "$core")
    mkdir lib
    cp "$library" lib/libc-2.so
    ln -s libc-2.so lib/libc.so.6
    cp "$core" core
    tar -cf a.tar core lib
    same "$(value "SELECT file FROM modules WHERE name = 'libc.so.6'" a.tar)" "a.tar!lib/libc-2.so"
}

@test "members' times order a series, whatever their names and places" {
    cp "$CORES/gcore-spinning.1" b
    cp "$CORES/gcore-spinning.2" a
    touch -d '2020-01-01 10:00' b
    touch -d '2020-01-01 10:01' a
    tar -cSf series.tar a b
    expect 1 series.tar
    contains "$output" "of 1 process over 1 min"
    same "$(value 'SELECT path FROM dump_series JOIN dumps ON id = dump_id WHERE next_id IS NULL' \
        series.tar)" "series.tar!a"
}

@test "a core in an archive that is cut is named, and what is left of it is read" {
    tar -C "$CORES/O2" -cf a.tar abba.core
    truncate -s -100K a.tar
    run -2 --separate-stderr "$TRIAGE" --format json a.tar
    contains "$stderr" "a.tar!abba.core: cannot unpack: "
    [ "$(value "SELECT value FROM properties WHERE name = 'Written by'" "$CORES/O2/abba.core")" = kernel ] ||
        skip "the kernel's cores go elsewhere on this machine, and gcore's have their threads last"
    contains "$(json '.damage[].message')" "the core is cut short"
}
