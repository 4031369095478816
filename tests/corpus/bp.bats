#!/usr/bin/env bats
# BP files from the ADIOS repositories. They are other people's, so they are not in this one.
# shellcheck disable=SC2154  # bats sets output and stderr

load ../bp/helpers

setup() {
    [ -d "${CORPUS:-}/bp/public" ] || skip "CORPUS names no directory with real BP files"
    PUBLIC=$CORPUS/bp/public
    cd "$BATS_TEST_TMPDIR" || return
}

# The file, steps, variables and blocks of each that can be read and is not known to be damaged.
healthy_files() {
    awk -F '\t' '
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i }
        NR > 1 && $column["bp_version"] != "pre-1" && $column["note"] !~ /DAMAGE/ {
            print $column["file"], $column["walker_steps"], $column["walker_variables"],
                  $column["walker_blocks_incl_scalars"]
        }' "$PUBLIC/MANIFEST.tsv"
}

@test "each public file and its copy is healthy, with the manifest's counts" {
    checked=0
    while read -r file counts; do
        checked=$((checked + 1))
        "$TRIAGE" recover "$PUBLIC/$file" -o $checked.bp
        for path in "$PUBLIC/$file" $checked.bp; do
            expect 0 --fail-on note "$path"
            same "$file $(value "SELECT (SELECT sum(whole) FROM bp_steps),
                                        (SELECT count(*) FROM bp_variables),
                                        (SELECT count(*) FROM bp_blocks)" "$path")" "$file ${counts// /,}"
        done
    done < <(healthy_files)
    [ $checked -gt 0 ]
}

@test "the file without its subfile is damaged, and that of 2008 is refused" {
    expect 1 --format json "$PUBLIC/matlab-2018/xgc.mesh.bp"
    same "$(problems)" bp-damaged.missing-file
    expect 2 "$PUBLIC/adios1/flowdiag.bp"
    contains "$stderr" "mid-2008"
}
