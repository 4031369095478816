#!/usr/bin/env bats
# The limits on BP outputs.
# shellcheck disable=SC2154,SC2016  # bats and the helpers set variables; other shells expand some

load helpers

whole_steps() {
    value "SELECT step FROM bp_steps WHERE whole ORDER BY step" "$@" | xargs
}

# overwrite OFFSET: out.bp, with standard input.
overwrite() {
    dd of=out.bp bs=1 seek="$1" conv=notrunc status=none
}

@test "a large output is checked where damage is suspected, and everywhere with --deep" {
    limit "Arrays that are all checked"
    # Four ranks, three steps, and four arrays of doubles.
    python3 -B "$ROOT/bench/synthetic_bp.py" out.bp 4 3 --cells $((first / (4 * 3 * 4 * 8) + 100))
    offset=$(value "SELECT offset + 800 FROM bp_blocks WHERE step = 2 AND rank = 1 AND variable = 'v2'" out.bp)
    printf 'overrun!' | overwrite "$offset"
    expect 0 out.bp
    contains "$output" "showed no sign of damage; --deep checks them"
    same "$(whole_steps --deep out.bp)" "1 3"

    head -c 4096 /dev/zero | overwrite $((offset - 800))
    same "$(whole_steps out.bp)" "1 3"
}

@test "long attributes" {
    limit "Value of an attribute in bp_attributes"
    synthetic bp-attributes $((first + 1)) $((second + 1)) >out.bp
    same "$(value "SELECT value FROM bp_attributes WHERE name = 'text'" out.bp)" "$(repeat "$first" y)..."
    same "$(value "SELECT value FROM bp_attributes WHERE name = 'list'" out.bp | tr -d '", ')" "$(repeat "$second" 7)..."
    expect 0 recover out.bp -o copy.bp
    grep -q "$(repeat $((first + 1)) y)" copy.bp
}

@test "the name of a group" {
    limit "Name of a process group"
    synthetic bp-group-name "$first" >out.bp
    same "$(value "SELECT count(*) FROM bp_blocks" out.bp)" 3
    synthetic bp-group-name $((first + 1)) >out.bp
    same "$(value "SELECT count(*) FROM bp_blocks" out.bp)" 2
    expect 1 out.bp
}

@test "missing subfiles" {
    limit "Missing subfiles that are inferred from a later one"
    cp -r "${BP_SAMPLES:-$ROOT/build/bp}/made/bp5/out.bp" .
    rm out.bp/md.idx
    cp out.bp/data.0 "out.bp/data.$first"
    [ "$(value "SELECT count(*) FROM bp_files" out.bp)" -gt "$first" ]
    mv "out.bp/data.$first" "out.bp/data.$((first + 20))"
    [ "$(value "SELECT count(*) FROM bp_files" out.bp)" -lt 20 ]
}

@test "faults" {
    costly "a hundred thousand faults"
    limit "Faults listed for a BP output"
    synthetic bp-gaps $((first + 1)) >out.bp
    expect 1 --db a.case out.bp
    same "$(sqlite3 a.case "SELECT count(*) FROM bp_faults")" "$first"
    [ "$(sqlite3 a.case "SELECT count(*) FROM bp_steps WHERE whole")" -gt "$first" ]
}

@test "steps in a gap" {
    costly "a hundred thousand steps"
    limit "Steps inferred in a gap of a BP file"
    synthetic bp-gaps 1 1000 >out.bp
    same "$(value "SELECT count(*) FROM bp_steps" out.bp)" 1006
    synthetic bp-gaps 1 $((first + 1)) >out.bp
    expect 1 --db a.case out.bp
    contains "$output" zeros
    same "$(value "SELECT count(*) FROM bp_steps" a.case)" 6
}
