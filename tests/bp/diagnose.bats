#!/usr/bin/env bats
# Diagnosing BP outputs.
# shellcheck disable=SC2154  # bats sets output and stderr

load helpers

@test "each sample gets its story, its whole steps and its first bad byte" {
    checked=0
    while IFS=$'\t' read -r name rules steps file from to _; do
        path=$SAMPLES/made/$name/out.bp
        expect "$([ "$rules" = - ] && echo 0 || echo 1)" --format json --fail-on note "$path"
        same "$name: $(problems)" "$name: $(tr , ' ' <<<"${rules#-}")"
        same "$name: $(whole_steps "$path")" "$name: $(expand "$steps")"
        checked=$((checked + 1))
        [ "$rules" != - ] || continue
        same "$name: $(json ".findings[-1].evidence[0]
            | \"\\(.file | split(\"/\")[-1]) \\(.offset >= $from and .offset <= $to)\"")" "$name: $file true"
    done < <(truths)
    same $checked "$(find "$SAMPLES/made" -mindepth 1 -maxdepth 1 | wc -l)"
}

@test "unusual types, methods and settings are healthy" {
    for sample in "$SAMPLES"/varied/[ab]*; do
        expect 0 --fail-on note "$sample/out.bp"
        contains "$output" "No problem found."
    done
}

@test "an index that the library itself got wrong is found" {
    for pair in "buffered:1 2 3 4" "idle:1 2 3" "resumed:3 4"; do
        take "wrong-bp4-${pair%:*}"
        expect 1 --format json out.bp
        contains "$(problems)" bp-damaged.index
        same "$(whole_steps out.bp)" "${pair#*:}"
    done
}

@test "subfiles that an earlier run left are no part of the output" {
    for name in a1-rerun bp3-rerun bp4-rerun bp5-rerun; do
        take $name
        same "$(value "SELECT step, writers FROM bp_steps" out.bp | xargs)" "1,2 2,2"
    done
}

@test "with no index, a lost last subfile or a step's wrong number still shows" {
    take a1_missing_metafile
    rm out.bp.dir/out.bp.3
    same "$(value "SELECT count(*), sum(whole) FROM bp_steps" out.bp)" 5,0

    # The time of rank 3's group in step 2.
    take a1_no_index
    printf '\3' | overwrite out.bp 22933
    same "$(whole_steps out.bp)" "1 4 5 6 7 8"
}

@test "a cut in the data is one problem, though the index is lost with it" {
    take a1_no_index
    truncate -s 23000 out.bp
    expect 1 --format json out.bp
    same "$(problems)" bp-damaged.truncated
    contains "$(json '.findings[0].message')" "1 step is whole, and the stock readers refuse it"
}

@test "an array whose record has a scalar's value is damaged" {
    take a1-no-statistics
    # In step 4, the id of the item that says which statistics a block has.
    printf '\0' | overwrite out.bp 18854
    same "$(whole_steps out.bp)" "1 2 3"
    expect 0 recover out.bp -o copy.bp
    expect 0 --fail-on note copy.bp
}

@test "a wrong position in version 5 costs only its own step" {
    take bp5
    # The data of rank 0 in step 1 is said to be where step 4's is.
    printf '\x30' | overwrite out.bp/md.idx 163
    same "$(whole_steps out.bp)" "2 3 4 5"
}

@test "damage to most of a variable is not taken for loose ranges" {
    take bp5
    for file in out.bp/data.?; do
        head -c 9000 /dev/zero | tr '\0' '\377' | overwrite "$file" 8192
    done
    same "$(whole_steps out.bp)" "1 2"
}

@test "a stray file among the subfiles costs no step" {
    take bp4_missing_md
    echo >out.bp/data.2024
    mkdir out.bp/data.7
    same "$(whole_steps out.bp)" "1 2 3 4 5"
}

@test "a finding has the place, the ranks, the whole steps, the readers' fate and the command" {
    take a1_kill_append_last_rank
    expect 1 out.bp
    contains "$output" "an append died after 3 of 4 ranks had written step 8"
    contains "$output" "(rank 3 had not); 7 steps are whole, and the stock readers crash"
    contains "$output" "byte 101164"
    contains "$output" "triage recover out.bp -o out-recovered.bp"
    contains "$output" "Read 1 BP output (version 3, ADIOS 1.13.1): 8 steps, 14 variables."
    lacks "$output" thread
}

@test "the command that is advised runs as it stands, whatever the name" {
    cp "$SAMPLES/made/a1_no_index/out.bp" "./-it's \$HOME.bp"
    expect 1 --format json -- "-it's \$HOME.bp"
    command=$(json '.findings[0].advice | sub(".*run: "; "")')
    PATH=$(dirname "$TRIAGE"):$PATH bash -c "$command"
    expect 0 "./-it's \$HOME-recovered.bp"
}

@test "any file or directory of an output leads to it, and it is read once" {
    take bp5_data_zeroed
    for path in out.bp out.bp/ out.bp/md.idx out.bp/data.1 .; do
        same "$(whole_steps $path)" "1 2 4 5"
    done
    same "$(value "SELECT count(*) FROM dumps" out.bp/* ./out.bp)" 1
    (cd out.bp && same "$(whole_steps .)" "1 2 4 5")

    take a1_missing_metafile
    for path in out.bp out.bp.dir out.bp.dir/out.bp.2 .; do
        same "$(whole_steps $path)" "1 2 3 4 5"
    done
}

@test "outputs are found among other evidence, and by content" {
    take a1_kill_before_close
    cp "$SAMPLES/made/a1_no_footer/out.bp" results.dat
    cp -r "$SAMPLES/made/bp4_kill_mid_step/out.bp" checkpoint
    cp "$ROOT/tests/fixtures/deadlock.txt" .
    expect 1 --format json .
    same "$(json '[.findings[].rule] | sort | join(" ")')" "bp-damaged.index bp-unfinished deadlock"
    same "$(json '[.dumps[].kind] | sort | join(" ")')" "bp bp bp javacore"
}

@test "version 2 is version 3's layout under another number" {
    take a1_mpi
    printf '\2' | overwrite out.bp $(($(stat -c %s out.bp) - 1))
    expect 0 out.bp
    expect 0 recover out.bp -o copy.bp
    same "$(value "SELECT version FROM bp_outputs" copy.bp out.bp | xargs)" "2 2"
}

@test "variables, attributes, writers and files are the same in each version" {
    for name in bp3 bp4 bp5; do
        take $name
        same "$(value "SELECT name, type, kind, shape, minimum, maximum, blocks FROM bp_variables
                       WHERE name IN ('T', 'ids') ORDER BY name" out.bp)" \
            'T,double,global array,"[4,64]",1001000.0,1005363.0,20
ids,int32_t,local array,,0,34,20'
        same "$(value "SELECT name, type, value FROM bp_attributes ORDER BY name" out.bp)" \
            $'code,string,triage-sample\ndt,double,0.25'
        same "$(value "SELECT rank, substr(file, -1), steps FROM bp_writers ORDER BY rank" out.bp | xargs)" \
            "0,0,5 1,0,5 2,1,5 3,1,5"
        same "$(value "SELECT count(*) FROM bp_files WHERE role = 'subfile'" out.bp)" 2
    done
}

@test "a block's place holds its values" {
    for name in bp3 bp4 bp5_flush; do
        take $name
        IFS=, read -r file offset rest < <(value "SELECT file, offset, size, start, count, minimum
            FROM bp_blocks WHERE step = 3 AND rank = 2 AND variable = 'P'" out.bp)
        same "$rest" '512,"[2,0]","[1,64]",2003200.0'
        same "$(od -An -tfD -j "$offset" -N 8 "$file" | xargs)" 2003200
    done
}

@test "a saved case keeps all but the blocks, and says so when the output has gone or changed" {
    take bp4_data_zeroed
    expect 1 --db saved.case out.bp
    before=$output
    expect 1 --db merged.case saved.case out.bp
    same "$output" "$before"
    same "$(value "SELECT count(*) FROM bp_blocks WHERE step = 4" merged.case)" 16

    take bp4
    truncate -s 3000 out.bp/data.0
    expect 2 query "SELECT count(*) FROM bp_blocks" saved.case
    contains "$stderr" "it has changed"
    rm -r out.bp
    expect 2 query "SELECT count(*) FROM bp_blocks" saved.case
    contains "$stderr" "it is gone"
    expect 1 saved.case
    same "$output" "$before"
}

@test "a value outside its stored range costs its step" {
    take a1_mpi
    offset=$(value "SELECT offset + 80 FROM bp_blocks WHERE step = 2 AND rank = 1 AND variable = 'v3'" out.bp)
    printf 'overrun!' | overwrite out.bp "$offset"
    expect 1 --format json out.bp
    same "$(json '.findings[] | "\(.rule) \(.evidence[0].offset)"')" "bp-damaged $offset"
    same "$(whole_steps out.bp)" "1 3 4 5 6 7 8"
}

@test "the report says what it could not check" {
    take a1_zlib
    expect 0 out.bp
    contains "$output" "of arrays that are compressed"
    expect 0 --format json out.bp
    same "$(json '.unchecked[0].bytes')" "$(value "SELECT sum(size) FROM bp_blocks WHERE count NOT NULL" out.bp)"
}

@test "offsets that cannot be confirmed are not guessed" {
    for name in bp5_flush bp5-no-statistics; do
        take $name
        rm out.bp/md.idx
        same "$(value "SELECT count(*) > 0, sum(whole) FROM bp_steps" out.bp)" 1,0
        expect 2 recover out.bp -o copy.bp
        contains "$output" "no guess at the place of its data could be confirmed"
    done
}

@test "what only has the name of a BP file is told for what it is" {
    printf 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n' >lfs.bp
    printf '\x89HDF\r\n\x1a\n and so on' >hdf.bp
    # Synthetic: a size, a tag, a name and the tag of a path.
    printf '\x40\0\0\0\1\0\0\0\4\0\0\0name\4\0\0\0\1\0\0\0/' >old.bp
    echo "plain text" >text.bp
    : >empty.bp
    for pair in "lfs:Git LFS pointer" "hdf:HDF5 file" "old:mid-2008" "text:no BP file" "empty:is empty"; do
        expect 2 "${pair%%:*}.bp"
        contains "$stderr" "${pair#*:}"
        expect 2 recover "${pair%%:*}.bp" -o copy.bp
        contains "$stderr" "${pair#*:}"
    done
}

@test "a report or case is not written into an output" {
    take bp4_missing_idx
    expect 2 -o out.bp/md.idx out.bp
    expect 2 --db out.bp/saved.case out.bp/data.0
    contains "$stderr" "would be part of the input"
    diff -r out.bp "$SAMPLES/made/bp4_missing_idx/out.bp"
}
