#!/usr/bin/env bats
# Input that is missing, foreign, damaged or oddly written.
# shellcheck disable=SC2154  # bats sets output, stderr and stderr_lines

load helpers

# refused FILE CAUSE: one message, status 2, and the other input is still diagnosed.
refused() {
    expect 2 "$1" deadlock.txt
    same "${#stderr_lines[@]}" 1
    contains "$stderr" "triage: $1: "
    contains "$stderr" "$2"
    contains "$output" "deadlocked"
    expect 2 "$1"
    same "$output" ""
}

# What a file's diagnosis says, less the file's name.
verdict() {
    "$TRIAGE" --format json "$1" | jq '[.findings[] | del(.evidence[].file)], .damage'
}

@test "a missing, empty, foreign or packed file is named with the cause" {
    refused absent.txt "No such file"
    : >empty.txt
    refused empty.txt "is empty"
    echo "NULL pointer in 2024 BUILD" >notes.txt
    refused notes.txt "holds no evidence"
    tar -czf bundle.tgz notes.txt
    refused bundle.tgz "the archive holds no dump"
    sqlite3 other.db 'CREATE TABLE t (x)'
    refused other.db "not a triage case"
}

@test "a file that may not be read is named with the cause" {
    chmod 000 healthy.txt
    if [ "$(id -u)" -eq 0 ]; then
        # Root may read anything, unless it gives up the right.
        as_plain_root=(setpriv "--bounding-set=-dac_override,-dac_read_search")
        "${as_plain_root[@]}" true || skip "root cannot drop its capabilities here"
    fi
    run -2 "${as_plain_root[@]}" "$TRIAGE" healthy.txt
    contains "$output" "healthy.txt: cannot open: Permission denied"
}

@test "an unread input keeps the verdict from being clean" {
    expect 2 healthy.txt absent.txt
    contains "$output" "the evidence is incomplete"
    expect 2 --format json healthy.txt absent.txt
    contains "$(json '.unread[0].message')" absent.txt
}

@test "in a directory, what is no evidence is passed over" {
    mkdir -p bundle/deep
    cp healthy.txt bundle/deep
    echo hello >bundle/README
    : >bundle/empty
    mkfifo bundle/pipe
    ln -s .. bundle/deep/loop
    expect 0 bundle
    same "$stderr" ""
    contains "$output" "Read 1 javacore"
}

@test "a directory with no evidence is never healthy" {
    mkdir bundle
    echo hello >bundle/README
    expect 2 bundle
    contains "$stderr" "bundle: the directory holds no dump"
    same "$output" ""
}

@test "standard input is an input, and may hold several dumps" {
    expect 1 --format json - < <(cat series/*)
    same "$(problems) $(json '.dumps | length')" "non-progressing-loop 3"
    expect 2 - </dev/null
    contains "$stderr" "standard input: is empty"
}

@test "damage gives rows and a note, and no warning" {
    head -c 5000 healthy.txt >cut.txt
    { head -n 60 healthy.txt; echo "Connection reset."; tail -n +61 healthy.txt; } >noise.txt
    { head -n 60 healthy.txt; head -c 4096 /dev/zero; tail -n +61 healthy.txt; } >junk.txt
    for file in cut.txt noise.txt junk.txt; do
        expect 0 --format json $file
        same "$(json '[.findings[] | .rule, .severity]')" '["unreliable-evidence.damaged","note"]'
        same "$(json '.damage[0].file')" $file
        expect 0 $file
        contains "$output" "the evidence is incomplete"
    done
}

@test "a cut file still gives what it holds" {
    sed '/^3XMTHREADINFO .*"payment"/,$d' deadlock.txt >cut.txt
    expect 1 --format json cut.txt
    same "$(problems) $(threads_of deadlock culprit)" "deadlock payment,refund"
}

@test "line ends, a byte-order mark, trailing blanks, encodings and compression change nothing" {
    sed 's/$/\r/' deadlock.txt >crlf.txt
    sed 's/$/ \t /' deadlock.txt >blanks.txt
    { printf '\xef\xbb\xbf'; cat deadlock.txt; } >bom.txt
    iconv -t UTF-16 crlf.txt >utf16.txt
    iconv -t IBM1047 deadlock.txt >ebcdic.txt
    gzip -c deadlock.txt >packed.txt
    clean=$(verdict deadlock.txt)
    contains "$clean" deadlocked
    for file in crlf.txt blanks.txt bom.txt utf16.txt ebcdic.txt packed.txt; do
        same "$(verdict $file)" "$clean"
    done
}

@test "a hostile thread name is kept whole, and nothing of it reaches the output raw" {
    name=$'pay"\e[2J\a\xc2\x9b\'); DROP TABLE threads; ##[error]'
    dump=$(<deadlock.txt)
    echo "${dump//payment/$name}" >hostile.txt

    expect 1 --format json hostile.txt
    same "$(threads_of deadlock culprit)" "$name,refund"
    all=$output
    expect 1 hostile.txt
    contains "$output" 'pay"\x1b[2J\x07\u009b'
    all+=$output
    for format in table csv json markdown; do
        expect 0 query --format $format 'SELECT name FROM threads' hostile.txt
        all+=$output
    done
    for raw in $'\e' $'\a' $'\xc2\x9b' '##['; do
        lacks "$all" "$raw"
    done
}

@test "a hostile file name does not reach stderr raw" {
    expect 2 $'\e[2Jabsent'
    contains "$stderr" '\x1b[2Jabsent'
}
