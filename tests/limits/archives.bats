#!/usr/bin/env bats
# The limits on archives.
# shellcheck disable=SC2154,SC2016  # bats and the helpers set variables; other shells expand some

load helpers

@test "nesting" {
    limit "Archives and compressions around a file"
    cp deadlock.txt deep
    for _ in $(seq "$first"); do
        gzip deep
        mv deep.gz deep
    done
    expect 1 deep
    gzip deep
    expect 2 deep.gz healthy.txt
    contains "$stderr" "deep.gz: is nested too deeply: the limit is $first levels"
    is_not_clean
    expect 1 --max-nesting $((first + 1)) deep.gz
}

@test "members" {
    costly "a million members"
    limit "Members of an input"
    synthetic members $((first + 1)) >a.tgz
    expect 2 a.tgz
    contains "$stderr" "has more members than the limit of $first"
    contains "$output" deadlocked
}

@test "--max-members is exact" {
    synthetic members 51 >a.tgz
    expect 2 --max-members 50 a.tgz
    same "$stderr" "triage: a.tgz: has more members than the limit of 50, so the rest was not read; --max-members raises it"
    contains "$output" deadlocked
    expect 1 --max-members 51 a.tgz
}

@test "unpacked size" {
    costly "it unpacks gigabytes"
    limit "Unpacked size of an input"
    synthetic bomb >bomb.gz
    expect 2 bomb.gz healthy.txt
    contains "$stderr" "bomb.gz: unpacks to more than the limit of $((first >> 30))."
    is_not_clean
}

@test "--max-unpacked keeps what came before, in each kind of archive" {
    seq 300000 >numbers
    truncate -s 1900K sparse
    echo end >>sparse
    tar -czf a.tgz deadlock.txt numbers
    tar -cSf b.tar deadlock.txt sparse
    zip -q a.zip deadlock.txt numbers
    for archive in a.tgz b.tar a.zip; do
        expect 2 --max-unpacked 1M $archive
        same "${#stderr_lines[@]}" 1
        contains "$stderr" "$archive: unpacks to more than the limit of 1.0 MiB"
        contains "$output" deadlocked
        expect 1 --max-unpacked 2.5MiB $archive
    done
}

@test "the zeros of a large core are no bomb" {
    limit "Zeros of a core or BP file that count as one byte of that"
    cp "$CORES/O2/abba.core" core
    truncate -s 2200M core
    tar -cSf a.tar core
    expect 1 a.tar
    expect 2 --max-unpacked 100M a.tar
}

@test "those that a tiny archive claims are one" {
    costly "it weighs gigabytes of zeros"
    cp "$BP_SAMPLES/made/a1_no_index/out.bp" .
    truncate -s 4K out.bp
    truncate -s 200G out.bp
    tar -cSf a.tar out.bp
    expect 2 a.tar
    contains "$stderr" "unpacks to more than the limit"
}

@test "zstd's window" {
    limit "Window of zstd data"
    # From a pipe, zstd cannot fit the window to the size.
    zstd -q --zstd=wlog=27 -c < <(cat deadlock.txt) >fits.zst
    zstd -q --zstd=wlog=28 -c < <(cat deadlock.txt) >wide.zst
    same "$first" $((1 << 27))
    expect 1 fits.zst
    expect 2 wide.zst healthy.txt
    contains "$stderr" wide.zst
    is_not_clean
}

@test "unreadable members" {
    limit "Unreadable members that are named"
    synthetic branching >bomb.zip
    expect 2 bomb.zip
    same "${#stderr_lines[@]}" $((first + 1))
    same "${stderr_lines[first]}" "triage: bomb.zip: $((1000 - first)) more of its members could not be read"
}

@test "an option's value is checked" {
    for option in --max-nesting=0 --max-nesting=201 --max-members=1k --max-unpacked=1X --max-line=0; do
        expect 2 $option deadlock.txt
        contains "$stderr" "${option%=*}: expected a"
    done
}
