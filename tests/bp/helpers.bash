# Shared by the tests of BP outputs. `make test` unpacks the samples; see samples/README.md.

load ../cli/helpers

SAMPLES=${BP_SAMPLES:-$ROOT/build/bp}
ADIOS2_BPLS=${ADIOS2:-$ROOT/build/peers/adios2}/bin/bpls

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# take NAME: puts a copy of made/NAME, or of varied/NAME, in the current directory as out.bp.
take() {
    local sample=$SAMPLES/made/$1
    [ -d "$sample" ] || sample=$SAMPLES/varied/$1
    rm -rf out.bp*
    cp -r "$sample"/* .
}

# The rows of samples/made.tsv.
truths() {
    tail -n +2 "$ROOT/tests/bp/samples/made.tsv"
}

# expand RANGES: "1-2,4-5" as "1 2 4 5", and "-" as nothing.
expand() {
    local range
    [ "$1" != - ] || return 0
    for range in ${1//,/ }; do
        seq "${range%-*}" "${range#*-}"
    done | xargs
}

whole_steps() {
    value "SELECT step FROM bp_steps WHERE whole ORDER BY step" "$@" | xargs
}

# overwrite FILE OFFSET: with standard input.
overwrite() {
    dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

need_adios2() {
    [ -x "$ADIOS2_BPLS" ] || skip "ADIOS2's bpls is not installed: 'make setup test' needs micromamba for it"
}
