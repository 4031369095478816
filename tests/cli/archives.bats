#!/usr/bin/env bats
# Text and cases in archives, archives that are broken, and the options for inputs.
# shellcheck disable=SC2154  # bats sets output, stderr and stderr_lines

load helpers

synthetic() {
    python3 -B "$ROOT/tests/cli/archives.py" "$@"
}

# What the last JSON report says, less the files' names.
findings() {
    json '[.findings[] | del(.evidence[].file)]'
}

paths() {
    json '[.dumps[].path] | sort | join(" ")'
}

# spoil FILE OFFSET
spoil() {
    printf 'spoilt' | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "each kind of archive gives the findings of the file itself, from a file or a pipe" {
    expect 1 --format json deadlock.txt
    wanted=$(findings)
    mkdir run
    cp deadlock.txt run
    echo notes >run/README
    tar -cf a.tar ./run
    tar --format=v7 -cf old.tar run
    zip -qr a.zip run
    zip -qr - run | cat >streamed.zip
    for tool in gzip xz zstd pzstd bzip2 lz4; do
        $tool -c <a.tar >"a.$tool"
    done
    for archive in a.* old.tar streamed.zip; do
        expect 1 --format json "$archive"
        same "$(paths) $(findings)" "$archive!run/deadlock.txt $wanted"
        same "$(json '[.findings[].evidence[].file] | unique[]')" "$archive!run/deadlock.txt"
        expect 1 --format json - < <(cat "$archive")
        same "$(paths) $(findings)" "-!run/deadlock.txt $wanted"
    done
}

@test "random nestings keep the findings and the name, and damaged ones crash nothing" {
    expect 1 --format json deadlock.txt
    wanted=$(findings)
    synthetic nested nests deadlock.txt >names
    same "$(wc -l <names)" 30
    while read -r name; do
        expect 1 --format json "${name%%!*}"
        same "$(paths) $(findings)" "$name $wanted"
    done <names
    expect 2 nests/*.damaged
    [ "${#stderr_lines[@]}" -gt 15 ]
}

@test "the text report names the archive and the member, and the directory where it must" {
    mkdir x y
    tar -czf x/a.tgz deadlock.txt --transform 's|^|run/|'
    expect 1 "$PWD/x/a.tgz"
    [[ $output =~ \ a\.tgz!run/deadlock\.txt:[0-9]+ ]]
    expect 1 - <x/a.tgz
    contains "$output" " stdin!run/deadlock.txt:"
    tar -czf y/a.tgz crash.txt --transform 's|.*|run/deadlock.txt|'
    expect 1 x y
    contains "$output" " x/a.tgz!run/deadlock.txt:"
    contains "$output" " y/a.tgz!run/deadlock.txt:"
}

@test "a saved case is read from an archive" {
    expect 1 --db saved.case deadlock.txt
    zip -q a.zip saved.case crash.txt
    expect 1 --format json a.zip
    same "$(paths)" "a.zip!crash.txt deadlock.txt"
}

@test "an archive with no evidence is an error, unless it is in a directory that has some" {
    echo notes >notes
    tar -czf series/a.tgz notes
    expect 2 series/a.tgz
    contains "$stderr" "the archive holds no dump, BP output or saved case (1 other file passed over)"
    contains "$stderr" "tried javacore"
    same "$output" ""
    expect 0 --fail-on never series
    same "$stderr" ""
}

@test "an encrypted or broken member of a zip is named, and the rest are read" {
    zip -q -P secret a.zip crash.txt
    zip -q a.zip deadlock.txt
    expect 2 --format json a.zip
    same "$stderr" "triage: a.zip!crash.txt: is encrypted: unpack it with its password first"
    same "$(problems)" deadlock

    zip -q b.zip crash.txt deadlock.txt
    for offset in 300 80; do
        spoil b.zip $offset
        expect 2 --format json - < <(cat b.zip)
        contains "$stderr" "triage: -!crash.txt: cannot unpack: "
        contains "$(problems)" deadlock
    done
}

@test "a tar is read past a damaged header, and up to a cut" {
    tar -cf a.tar healthy.txt crash.txt deadlock.txt
    cp a.tar b.tar
    spoil b.tar "$(grep -abo crash.txt a.tar | head -1 | cut -d : -f 1)"
    expect 2 --format json b.tar
    same "$stderr" "triage: b.tar: after the member healthy.txt: a header is damaged"
    same "$(paths)" "b.tar!deadlock.txt b.tar!healthy.txt"

    seq 100000 >numbers
    tar -czf c.tgz deadlock.txt numbers crash.txt
    truncate -s 20000 c.tgz
    expect 2 --format json c.tgz
    same "$stderr" "triage: c.tgz!numbers: cannot decompress: the gzip data is cut short"
    same "$(problems)" deadlock
}

@test "a wrong checksum is noticed" {
    tar -czf a.tgz healthy.txt
    spoil a.tgz $(($(stat -c %s a.tgz) - 8))
    expect 2 a.tgz
    contains "$stderr" "the gzip data is damaged"
    lacks "$output" "No problem found."
}

@test "names and links lead to no file outside, for writing or reading" {
    mkdir outside spool
    cp crash.txt outside
    synthetic escaping a.tar deadlock.txt
    before=$(find .. | sort)
    TMPDIR=$PWD/spool run "$TRIAGE" a.tar
    same "$(find .. | sort)" "$before"
    contains "$output" 'a.tar!../outside/\x1b[2Jdump.txt:'
    lacks "$output" "[crash"
}

@test "temporary files have no name, so that no signal can leave one behind" {
    mkdir spool
    mkfifo pipe
    head -c 1000000 /dev/urandom | zip -q a.zip -
    TMPDIR=$PWD/spool "$TRIAGE" pipe 3>&- &
    reader=$!
    exec 7>pipe
    # This ends only when most of it has been read.
    cat a.zip >&7
    held=$(find /proc/$reader/fd -lname "$PWD/spool/*")
    same "$(stat -L -c '%a %h' "$held") $(ls -A spool)" "600 0 "
    kill -TERM $reader
    wait $reader || same $? 143
    same "$(ls -A spool)" ""

    TMPDIR=$PWD/absent expect 2 - <a.zip
    contains "$stderr" "cannot make a temporary copy in $PWD/absent"
}

@test "--verbose says what each file was taken for, and changes no result" {
    echo notes >notes
    cp /bin/true program
    tar -czf a.tgz deadlock.txt notes program
    expect 1 a.tgz
    quiet=$output
    expect 1 --verbose a.tgz
    same "$output" "$quiet"
    contains "$stderr" "a.tgz: taken for gzip data"
    contains "$stderr" "a.tgz: taken for a tar archive"
    [[ $stderr =~ a.tgz!deadlock.txt:\ [^$'\n']*javacore ]]
    contains "$stderr" "a.tgz!notes: passed over: "
    contains "$stderr" "a.tgz!program: taken for a program"
}

@test "--input-format overrides a file's looks, and picks from a bundle" {
    { echo 'SQLite format 3'; cat deadlock.txt; } >odd
    expect 2 odd
    expect 1 --input-format javacore odd
    expect 2 --input-format core deadlock.txt
    contains "$stderr" "is not of the format 'core'"

    expect 1 --db saved.case crash.txt
    tar -cf a.tar saved.case deadlock.txt
    expect 1 --format json --input-format case a.tar
    same "$(paths)" crash.txt
    expect 1 --format json --input-format javacore a.tar
    same "$(paths)" "a.tar!deadlock.txt"
    expect 2 --input-format pdf deadlock.txt
    contains "$stderr" "case, core, bp, found 'pdf'"
}

@test "data that breaks before its first byte is named, and is not taken for empty" {
    for tool in gzip xz zstd bzip2 lz4; do
        $tool -c <deadlock.txt | head -c 60 >"cut.$tool"
        tar -cf a.tar healthy.txt "cut.$tool"
        expect 2 a.tar
        contains "$stderr" "a.tar!cut.$tool: cannot decompress"
    done
}

@test "tars that were joined end to end are all read" {
    { tar -c healthy.txt; tar -c deadlock.txt; } >joined.tar
    expect 1 --format json joined.tar
    same "$(paths)" "joined.tar!deadlock.txt joined.tar!healthy.txt"
}

@test "a sparse member keeps the hole at its end, wherever that starts" {
    for kibibytes in 4 8 64 68; do
        cp "${BP_SAMPLES:-$ROOT/build/bp}/made/a1_no_index/out.bp" .
        truncate -s ${kibibytes}K out.bp
        truncate -s 1M out.bp
        for format in gnu pax; do
            tar --format $format -cSf a.tar out.bp
            same "$(value 'SELECT size FROM bp_files' a.tar)" $((1 << 20))
        done
    done
}
