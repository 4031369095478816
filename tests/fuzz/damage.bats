# The real program, on files that are cut and corrupted at random. DAMAGE_ROUNDS sets how many.

load ../cores/helpers

# try_damaged KIND SAMPLE...
try_damaged() {
    # AddressSanitizer reserves terabytes of addresses, so its build cannot start under the cap.
    grep -q __asan_init "$TRIAGE" || export ADDRESS_SPACE=$((4 << 30))
    python3 -B "$ROOT/tests/fuzz/damaged_runs.py" "$TRIAGE" "${DAMAGE_ROUNDS:-12}" "$@"
}

@test "damaged javacores end with a status of ours, in bounded time and memory" {
    try_damaged text "$ROOT"/tests/fixtures/{.,series}/*.txt
}

@test "damaged thread dumps end with a status of ours, in bounded time and memory" {
    try_damaged text "$ROOT"/tests/java/samples/jdk* "${JAVA_DUMPS:-$ROOT/build/java}"/*.2
}

@test "damaged cores end with a status of ours, in bounded time and memory" {
    try_damaged core "$CORES"/{O2,aarch64,ppc64,ppc64le,riscv64}/*.core "$CORES"/gcore-*.core \
        "$CORES"/loops/kernel/O2/stuck-*.core
}

@test "damaged BP outputs are diagnosed and recovered with a status of ours, in bounded time and memory" {
    local samples=${BP_SAMPLES:-$ROOT/build/bp}
    try_damaged bp "$samples"/{made,varied}/*/
}
