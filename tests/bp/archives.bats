#!/usr/bin/env bats
# BP outputs in archives, compressed files and pipes.
# shellcheck disable=SC2154  # bats sets output and stderr

load helpers

BLOCKS="SELECT count(*), sum(offset), max(maximum) FROM bp_blocks"

@test "every sample has the same steps and faults in an archive as on disk" {
    query="SELECT path, step, whole, NULL FROM bp_steps JOIN dumps ON id = dump_id
           UNION ALL SELECT file, offset, kind, detail FROM bp_faults ORDER BY 1, 2, 3, 4"
    ln -s "$SAMPLES/made" made
    tar -cf a.tar made/*
    zip -qr1 a.zip made/*
    wanted=$(value "$query" made/*/)
    contains "$wanted" made/bp5/out.bp,1,1
    for archive in a.tar a.zip; do
        same "$(value "$query" $archive | sed "s/^$archive!//")" "$wanted"
    done
}

@test "an output may be the whole archive, or have any name, and its blocks are served" {
    take bp5
    tar -C out.bp -czf a.tgz .
    same "$(value 'SELECT path FROM dumps' a.tgz) $(value "$BLOCKS" a.tgz)" "a.tgz $(value "$BLOCKS" out.bp)"

    take a1_posix
    tar -czf b.tgz out.bp* --transform 's/out.bp/restart/g'
    zip -q b.zip b.tgz
    expect 0 --fail-on note --db saved.case b.zip
    same "$(value 'SELECT path FROM dumps' saved.case)" "b.zip!b.tgz!restart"
    same "$(value "$BLOCKS" saved.case)" "$(value "$BLOCKS" out.bp)"
    rm b.zip
    expect 2 query "$BLOCKS" saved.case
    contains "$stderr" "b.zip!b.tgz!restart: it is gone"
}

@test "an output of one file may be compressed or piped, and one of several says why not" {
    take a1_mpi
    xz -k out.bp
    same "$(whole_steps out.bp.xz), $(whole_steps - < <(cat out.bp))" "$(expand 1-8), $(expand 1-8)"
    same "$(value "$BLOCKS" out.bp.xz)" "$(value "$BLOCKS" out.bp)"
    expect 2 query "$BLOCKS" - <out.bp
    contains "$stderr" "it came from a pipe"

    take a1_posix
    expect 2 - <out.bp
    contains "$stderr" "is one file of a BP output that has several"
}

@test "what an archive has lost is not blamed on the writer" {
    take bp4
    zip -qr a.zip out.bp -x out.bp/data.0
    zip -q -P secret a.zip out.bp/data.0
    expect 2 a.zip
    contains "$stderr" "a.zip!out.bp: lacks a.zip!out.bp/data.0, which may be among what could not be unpacked"
    same "$output" ""
}

@test "a member that only has the name of a BP file is read as what it is" {
    cp "$ROOT/tests/fixtures/deadlock.txt" data.1
    cp "$ROOT/tests/fixtures/crash.txt" notes.bp
    tar -cf a.tar data.1 notes.bp
    same "$(value 'SELECT path, kind FROM dumps ORDER BY 1' a.tar | xargs)" \
        "a.tar!data.1,javacore a.tar!notes.bp,javacore"
}

@test "--input-format bp reads a file that shows no sign of being one" {
    take a1_no_footer
    head -c 64 /dev/zero | overwrite out.bp 0
    mv out.bp restart
    expect 2 restart
    expect 1 --input-format bp restart
    contains "$output" bp-damaged
}
