#!/bin/bash
# Runs fuzz targets one after another, and fails if any has a finding.
# usage: run.sh BUILD SEEDS SECONDS|check TARGET...
set -euo pipefail

build=$1 seeds=$2 length=$3
# For speed. Repeating a finding gives its whole stacks.
export ASAN_OPTIONS=quarantine_size_mb=32:malloc_context_size=4
export UBSAN_OPTIONS=print_stacktrace=1

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# About two seconds' worth.
runs_in_check() {
    case $1 in
    core | archive | bp) echo 500 ;;
    rules | prover | text) echo 2000 ;;
    *) echo 5000 ;;
    esac
}

max_size() {
    case $1 in
    core) echo $((2 << 20)) ;;
    archive | bp) echo $((128 << 10)) ;;
    prover) echo 256 ;;
    *) echo $((16 << 10)) ;;
    esac
}

# A kept input is compressed if it is large.
unpack_kept_inputs() {
    mkdir "$2"
    [ -d "tests/fuzz/kept/$1" ] || return 0
    cp "tests/fuzz/kept/$1"/* "$2"
    find "$2" -name '*.gz' -exec gunzip {} +
}

run_target() {
    local target=$1 corpus=$build/corpus/$1 kept=$scratch/kept-$1
    local options=(-max_len="$(max_size "$target")" -dict="$seeds/$target.dict" -timeout=20
        -malloc_limit_mb=512 -artifact_prefix="$build/findings/$target-" -print_final_stats=1)
    if [ "$length" = check ]; then
        corpus=$scratch/corpus-$target
        options+=(-seed=1 -runs="$(runs_in_check "$target")" -reload=0)
    else
        options+=(-max_total_time="$length" -entropic_scale_per_exec_time=1)
    fi
    mkdir -p "$corpus"
    unpack_kept_inputs "$target" "$kept"

    # The kept inputs go first by themselves, since those in a corpus are cut to -max_len.
    find "$kept" -type f -exec "$build/$target-fuzzer" "${options[@]}" -runs=1 {} + &&
        TMPDIR=$scratch "$build/$target-fuzzer" "${options[@]}" "$corpus" "$seeds/$target" "$kept"
}

mkdir -p "$build/findings"
failed=0
for target in "${@:4}"; do
    log=$build/$target.log
    if run_target "$target" >"$log" 2>&1; then
        awk -v target="$target" '$2 == "DONE" {
            printf "%-10s no finding in %d inputs, %d edges reached\n", target, substr($1, 2), $4
        }' "$log"
    else
        failed=1
        grep -v '^#[0-9]' "$log" | tail -n 80
        input=$(sed -n 's/.*Test unit written to //p' "$log")
        echo "$target: FAILED; see $log, and repeat it with"
        echo "    $build/$target-fuzzer ${input:-tests/fuzz/kept/$target/*}"
    fi
done
exit $failed
