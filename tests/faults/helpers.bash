# Shared by the fault tests. FAULT_DEPTH multiplies their trials, and FAULT_SEED picks other ones.
# shellcheck disable=SC2154,SC2034  # bats sets status, and the tests use the paths

load ../live/helpers

FAULTS=$ROOT/tests/faults
SAMPLES=${BP_SAMPLES:-$ROOT/build/bp}
NETWORK_DISK=$BATS_FILE_TMPDIR/network_disk.so
SCARCE_MEMORY=$BATS_FILE_TMPDIR/scarce_memory.so

setup_file() {
    local name
    for name in network_disk scarce_memory; do
        gcc -D_GNU_SOURCE -O1 -shared -fPIC -o "$BATS_FILE_TMPDIR/$name.so" "$FAULTS/programs/$name.c"
    done

    # The leak checker works neither under strace nor without memory.
    export TRIAGE ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0:verify_asan_link_order=0
    if is_sanitized; then
        export FAULT_DEPTH=${FAULT_DEPTH:-0.2}
    fi
}

setup() {
    mkdir "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
    cp -r "$ROOT"/tests/fixtures/{healthy.txt,deadlock.txt,crash.txt,series} .
    started=()
}

# drive NAME ARGUMENT...: runs one of the Python drivers, with $COMMANDS as triage's input.
drive() {
    run python3 -B "$FAULTS/$1.py" "${@:2}" <<<"${COMMANDS:-}"
    same "$status" 0
}

# take SAMPLE: puts a copy of a BP sample in the current directory as out.bp.
take() {
    rm -rf out.bp*
    cp -r "$SAMPLES/made/$1"/* .
}

needs_strace() {
    strace -o /dev/null true || skip "processes cannot be traced here"
}

# hold_at CALL ARGUMENT...: starts triage, which stops after its first such call. Its id is in $held.
hold_at() {
    local trace
    trace=$(mktemp -p ..)
    strace -D -o "$trace" -e "trace=$1" -e "inject=$1:signal=STOP:when=1" "$TRIAGE" "${@:2}" \
        <<<"${COMMANDS:-}" >../held.log 2>&1 3>&- &
    held=$!
    started+=("$held")
    eventually grep -q "stopped by SIGSTOP" "$trace"
}

# release STATUS: lets it go on to its end.
release() {
    local ending=0
    kill -CONT "$held"
    wait "$held" || ending=$?
    cat ../held.log
    same "$ending" "$1"
}

count_dumps() {
    sqlite3 "$1" 'SELECT count(*) FROM dumps'
}
