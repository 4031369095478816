#!/usr/bin/env bats
# Finding a core's files, reading its memory, and cores that are damaged or foreign.
# shellcheck disable=SC2154  # bats sets output and stderr

load helpers

build_id() {
    readelf -n "$1" | sed -n 's/.*Build ID: //p'
}

# Leaves ./app and ./core, of a deadlock, with the program's debug information only in ./app.debug.
make_own_core() {
    objcopy --only-keep-debug "$CORES/O2/hangs" app.debug
    mkdir -p elsewhere
    mv app.debug elsewhere
    cp "$CORES/O2/stripped/hangs" app
    python3 -B "$ROOT/tests/cores/take_core.py" core "$PWD/app" abba
}

@test "a stripped module is named, with how to get its symbols" {
    make_own_core
    expect 1 core
    contains "$output" "No symbols were found for app"
    contains "$output" "build ID $(build_id app)"
    contains "$output" --debug-dir
}

@test "debug files by name, by build ID, by debug link and from a server" {
    make_own_core
    id=$(build_id app)
    same "$(stack_of core a_then_b --debug-dir elsewhere)" "take a_then_b"

    install -D elsewhere/app.debug "tree/.build-id/${id:0:2}/${id:2}.debug"
    same "$(stack_of core a_then_b --debug-dir tree)" "take a_then_b"

    install -D elsewhere/app.debug "server/buildid/$id/debuginfo"
    export DEBUGINFOD_CACHE_PATH=$PWD/cache DEBUGINFOD_URLS=file://$PWD/server
    same "$(stack_of core a_then_b)" ""
    [ ! -e cache ]
    same "$(stack_of core a_then_b --debuginfod "file://$PWD/server")" "take a_then_b"

    install -D elsewhere/app.debug .debug/linked.dbg
    objcopy --add-gnu-debuglink=.debug/linked.dbg app
    same "$(stack_of core a_then_b)" "take a_then_b"
}

@test "DWARF that dwz has shared out is used only with the right shared file" {
    cp "$CORES/O2/hangs" app
    cp "$CORES/O2/crashes" other
    dwz -m "$PWD/shared.debug" app other
    python3 -B "$ROOT/tests/cores/take_core.py" core "$PWD/app" abba
    query="SELECT count(line) FROM frames WHERE function = 'a_then_b'"
    same "$(value "$query" core)" 1
    rm shared.debug
    mkfifo shared.debug
    same "$(value "$query" core) $(stack_of core a_then_b)" "0 take a_then_b"
}

@test "two snapshots of a process that has not moved are two dumps" {
    same "$(value 'SELECT count(*) FROM dumps' "$CORES"/gcore-timed.[12] "$CORES/gcore-timed.1")" 2
}

@test "nobody is asked for a program that was found" {
    make_own_core
    advice='.findings[] | select(.rule == "unreliable-evidence.symbols") | .advice'
    expect 1 --format json --exe "$CORES/O0/hangs" core
    contains "$(json "$advice")" "the right one was found"
    lacks "$(json "$advice")" "Give the program"
    rm app
    expect 1 --format json core
    contains "$(json "$advice")" "Give the program"
}

@test "a rebuilt or wrong program is refused, with both build IDs" {
    make_own_core
    ran=$(build_id app)
    cp "$CORES/O0/hangs" app
    for option in "" --exe=app; do
        expect 1 $option core
        contains "$output" "its build ID is $(build_id app), and the dump's is $ran"
        contains "$output" "are deadlocked"
        same "$(value "SELECT count(function) FROM frames WHERE module = 'app'" $option core)" 0
    done
    expect 2 --exe absent core
    contains "$stderr" "--exe: absent: cannot open"
}

@test "a missing program leaves module and offset, and the locks" {
    make_own_core
    query="SELECT min(module_offset) FROM frames WHERE module = 'app'"
    offset=$(value "$query" core)
    rm app
    expect 1 core
    contains "$output" "are deadlocked"
    contains "$output" "app could not be found"
    [ "$(value "SELECT count(*) FROM frames WHERE module = 'app' AND module_offset >= $offset" core)" -ge 2 ]
}

@test "a cut core keeps what survives, and says how much is missing" {
    core=$CORES/O2/abba.core
    [ "$(value "SELECT value FROM properties WHERE name = 'Written by'" "$core")" = kernel ] ||
        skip "the kernel's cores go elsewhere on this machine"
    head -c $(($(stat -c %s "$core") * 9 / 10)) "$core" >short
    expect 1 --format json short
    same "$(problems)" deadlock
    [[ $(json '.damage[0].message') =~ KiB\ after\ .*\ are\ missing ]]

    # With only its notes left, no lock may be taken for free.
    head -c 20000 "$core" >stub
    expect 0 stub
    contains "$output" "the evidence is incomplete"
    same "$(value 'SELECT DISTINCT owner_state, read_u32(address) FROM locks' stub)" unknown,
}

@test "a cut gcore file has lost its threads, and is never healthy" {
    head -c 200000 "$CORES/gcore-abba.core" >short
    expect 2 short
    contains "$stderr" "are missing, and with them all its threads"
}

@test "compressed cores and pipes, through a temporary file that leaves nothing behind" {
    mkdir spool
    export TMPDIR=$PWD/spool
    for tool in gzip xz zstd; do
        $tool -1 -c "$CORES/O2/abba.core" >"core.$tool"
        expect 1 "core.$tool"
        same "$(value "SELECT read_u64(address) FROM globals WHERE name = 'counter'" "core.$tool")" 42
        head -c 100 "core.$tool" >short
        expect 2 short
        contains "$stderr" "short: "
    done
    expect 1 - < <(cat "$CORES/O2/abba.core")
    same "$(ls spool)" ""
}

@test "dumps of other machines and systems are named" {
    other() {
        { printf '%b' "$1"; head -c 300 /dev/zero; } >dump
        expect 2 dump
        contains "$stderr" "$2"
    }
    other '\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0\x04\0\x03\0' "32-bit ELF core dump for x86"
    other '\x7fELF\x02\x02\x01\0\0\0\0\0\0\0\0\0\0\x04\0\x16' "64-bit ELF core dump for s390"
    other '\x7fELF\x02\x01\x01\x09\0\0\0\0\0\0\0\0\x04\0\x3e\0' FreeBSD
    other '\x0b\x72\0\0\x0f\xee\xdd\xb2' AIX
    other 'MDMP\x93\xa7' Windows
    other '\xcf\xfa\xed\xfe' macOS
    expect 2 "$CORES/O2/hangs"
    contains "$stderr" "is a program or library, not a core dump"
}

@test "if libdw crashes, the locks are still read, and so are the other inputs" {
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0
    LD_PRELOAD=$CORES/broken_libdw.so expect 1 --format json "$CORES/O2/abba.core" \
        "$ROOT/tests/fixtures/crash.txt"
    same "$(json '[.findings[] | select(.severity == "error").rule] | sort')" '["crash","deadlock"]'
    contains "$(json '.damage[0].message')" "the reader crashed"
    LD_PRELOAD=$CORES/broken_libdw.so expect 2 query 'SELECT * FROM globals' "$CORES/O2/hangs"
    contains "$stderr" "the reader crashed"
}

@test "cores with random damage never crash the reader" {
    python3 -B "$ROOT/tests/cores/damage.py" . "$CORES"/O2/{abba,leak}.core \
        "$CORES"/{riscv64,ppc64}/double-flush-O2.core
    run --separate-stderr "$TRIAGE" --format json .
    [ "$status" -le 2 ]
    [ "$(json '.dumps | length')" -gt 20 ]
    lacks "$output$stderr" "the reader"
}

@test "globals of a program and of its core, against nm" {
    program=$CORES/O0/hangs
    read -r address size < <(nm -P -t d --print-size "$program" | awk '$1 == "take_first" { print $3, $4 }')
    line=$(grep -n '(\*take_first)' "$ROOT/tests/cores/programs/hangs.c" | cut -d : -f 1)
    same "$(value "SELECT address, size, base_name(file), line FROM globals WHERE name = 'take_first'" \
        "$program")" "$address,$size,hangs.c,$line"
    same "$(value "SELECT address - bias FROM globals JOIN modules ON modules.name = module
                   WHERE globals.name = 'take_first'" "$CORES/O0/abba.core")" "$address"
    same "$(value "SELECT name FROM globals WHERE name GLOB '*holders' OR name = 'scenarios' ORDER BY 1" \
        "$CORES/O0/cxx")" $'bank::holders\nscenarios'
}

@test "reading memory" {
    core=$CORES/O2/abba.core
    same "$(value "SELECT read_string(read_u64(address)), symbol_at(address + 4), read_u64(16)
                   FROM globals WHERE name = 'greeting'" "$core")" "hello,greeting+0x4,"
    same "$(value "SELECT DISTINCT symbol_at(registers ->> 'rdi') FROM threads
                   WHERE state = 'blocked' ORDER BY 1" "$core")" $'lock_a\nlock_b'
    expect 2 query 'SELECT read_u8(1)' "$core" "$CORES/O0/abba.core"
    contains "$stderr" "give a dump's id"
    same "$(value "SELECT read_u8(dump_id, address) FROM globals WHERE name = 'counter'" \
        "$core" "$CORES/O0/abba.core")" $'42\n42'
}

@test "a saved case gives the same report without the core, and says what needs the core" {
    cp "$CORES/O2/double-flush.core" core
    expect 1 --db saved --format json core
    first=$output
    same "$(value "SELECT count(*) FROM globals WHERE name = 'events'" saved)" 1
    expect 1 --db saved --format json core
    same "$output" "$first"

    cp "$CORES/O2/abba.core" core
    expect 2 query 'SELECT count(*) FROM globals' saved
    contains "$stderr" "it has changed"
    rm core
    expect 1 --format json saved
    same "$output" "$first"
    expect 2 query 'SELECT read_u64(1)' saved
    contains "$stderr" "it is gone"
}
