#!/usr/bin/env bats
# Recovering BP outputs, with the real readers as judges.
# shellcheck disable=SC2154  # bats sets output and stderr

load helpers

# check_samples BPLS PATTERN: recovers the samples whose names match, and checks each value.
check_samples() {
    local name steps checked=0
    while IFS=$'\t' read -r name _ steps _; do
        [[ $name =~ $2 && $steps != - ]] || continue
        "$TRIAGE" recover "$SAMPLES/made/$name/out.bp" -o "$name.bp"
        expect 0 --fail-on note "$name.bp"
        # bpls misreads the first even as it was written, and lists no shape for the second.
        [[ $name != a1_zlib && $name != bp4_append ]] || continue
        # shellcheck disable=SC2046  # one argument for each step
        python3 -B "$ROOT/tests/bp/check_values.py" "$1" "$name.bp" $(expand "$steps")
        checked=$((checked + 1))
    done < <(truths)
    [ $checked -gt 0 ]
}

# compare_copies BPLS SAMPLE...: all that bpls prints is the same for a sample and for its copy.
compare_copies() {
    local bpls=$1 sample
    shift
    for sample; do
        rm -rf out.bp*
        "$TRIAGE" recover "$sample/out.bp" -o out.bp
        expect 0 --fail-on note out.bp
        "$bpls" -lad "$sample/out.bp" >before
        "$bpls" -lad out.bp >after
        [ -s after ]
        diff <(sort before) <(sort after)
    done
}

@test "ADIOS 1 reads back every value of versions 1 to 3" {
    check_samples bpls '^(a1|bp3)'
    compare_copies bpls "$SAMPLES"/varied/a1-* "$SAMPLES"/made/{a1_posix,a131_mpi,a1_bigendian}
}

@test "ADIOS2 reads back every value of versions 3 to 5" {
    need_adios2
    check_samples "$ADIOS2_BPLS" '^bp'
}

@test "ADIOS2 reads the same from each unusual output and from its copy" {
    need_adios2
    # In version 3, bpls counts the steps in which nothing was put.
    mapfile -t outputs < <(printf '%s\n' "$SAMPLES"/varied/bp* | grep -v 'bp3-idle\|bp3-attribute')
    compare_copies "$ADIOS2_BPLS" "${outputs[@]}" "$SAMPLES/made/bp4_append"
}

@test "an attribute of a last step that had nothing else is kept" {
    take bp3-attribute-steps
    expect 0 recover out.bp -o copy.bp
    same "$(value "SELECT name FROM bp_attributes ORDER BY 1" copy.bp | xargs)" "code dt last second"
}

@test "the check of values fails on a file that reads wrongly" {
    run ! python3 -B "$ROOT/tests/bp/check_values.py" bpls "$SAMPLES/made/a1_kill_append_hole/out.bp" {1..8}
    contains "$output" wrong
}

@test "it says what it kept, dropped and renumbered, and --dry-run does only that" {
    take bp4_data_zeroed
    expect 0 recover --dry-run out.bp -o copy.bp
    contains "$output" "kept        steps 1-2, 4-5 (4 of 5)"
    contains "$output" "dropped     step 3: some writers' data is missing or unreadable (rank 2 of 4)"
    contains "$output" "renumbered  steps 4-5 as 3-4"
    same "$(echo ./*.bp*)" ./out.bp
    account=$output

    expect 0 recover out.bp -o copy.bp/
    same "$output" "$account"$'\nwrote       copy.bp'
    same "$stderr" ""
    diff -r out.bp "$SAMPLES/made/bp4_data_zeroed/out.bp"
}

@test "attributes and compressed blocks outlive the loss of the first step" {
    need_adios2
    for name in bp3-compressed bp4-compressed bp5-compressed; do
        take $name
        IFS=, read -r file offset < <(value "SELECT file, offset FROM bp_blocks
            WHERE step = 1 AND rank = 3 AND variable = 'T'" out.bp)
        head -c 100 /dev/zero | overwrite "$file" "$offset"
        "$TRIAGE" recover out.bp -o $name.bp
        expect 0 $name.bp
        python3 -B "$ROOT/tests/bp/check_values.py" "$ADIOS2_BPLS" $name.bp 2 3 4
        contains "$("$ADIOS2_BPLS" -lA $name.bp)" triage-sample
    done
}

@test "an index too large for memory, and data that the kernel copies, come out right" {
    python3 -B "$ROOT/bench/synthetic_bp.py" whole.bp 512 40
    python3 -B "$ROOT/bench/synthetic_bp.py" torn.bp 512 40 --appended 9
    expect 0 recover torn.bp -o copy.bp
    contains "$output" "step 41: some writers' data is missing (ranks 9-511 of 512)"
    expect 0 --deep copy.bp
    bpls -lD whole.bp >expected
    bpls -lD copy.bp | cmp expected

    # The kernel does not copy from one file system to another.
    elsewhere=$(mktemp -d -p /dev/shm)
    "$TRIAGE" recover torn.bp -o "$elsewhere/copy.bp"
    mv "$elsewhere/copy.bp" again.bp
    rmdir "$elsewhere"
    cmp copy.bp again.bp

    # With subfiles, the index goes through a scratch file.
    mkdir parts.bp.dir
    mv torn.bp parts.bp.dir/parts.bp.0
    expect 0 recover parts.bp -o joined.bp
    expect 0 --deep joined.bp
    bpls -lD joined.bp | cmp expected
}

@test "with no whole step it says why and writes nothing" {
    for name in a1_missing_subfile bp4_kill_first_step bp5_missing_mmd; do
        take $name
        expect 2 recover out.bp -o copy.bp
        contains "$stderr" "has no whole step, so nothing was written"
        same "$(echo copy*)" "copy*"
    done
    contains "$stderr" "mmd.0, byte 0: the file is missing"
}

@test "an output that exists, or is inside the input, is refused" {
    take a1_posix_kill
    echo mine >taken.bp
    mkdir half.bp.dir
    ln -s nowhere link.bp
    ln -s out.bp.dir alias
    for target in out.bp taken.bp half.bp link.bp; do
        expect 2 recover out.bp -o $target
        contains "$stderr" "exists, and is left untouched"
    done
    for target in out.bp.dir/copy.bp alias/copy.bp; do
        expect 2 recover out.bp -o $target
        contains "$stderr" "is inside the input"
    done
    same "$(cat taken.bp)" mine
    diff -r out.bp.dir "$SAMPLES/made/a1_posix_kill/out.bp.dir"
}

@test "a terminal gets a progress bar, which is wiped at the end" {
    take a1_mpi
    run script --quiet --return --command "'$TRIAGE' recover out.bp -o copy.bp" /dev/null
    same "$status" 0
    contains "$output" "writing   0% [....."
    contains "$output" $'     \rkept'
}

@test "wrong use is explained" {
    take a1_mpi
    expect 2 recover out.bp
    contains "$stderr" "needs -o"
    expect 2 recover out.bp out.bp -o copy.bp
    expect 2 recover --format json out.bp -o copy.bp
    expect 2 recover "$ROOT/tests/fixtures/healthy.txt" -o copy.bp
    contains "$stderr" "is no BP output"
    expect 2 recover out.bp -o missing/copy.bp
    contains "$stderr" "No such file or directory"
    expect 2 --dry-run out.bp
}
