#!/usr/bin/env bats
# The diagnosis and its two reports.
# shellcheck disable=SC2154  # bats sets output, lines and stderr

load helpers

# on_terminal COLUMNS COMMAND: runs a shell command in a pseudo-terminal.
on_terminal() {
    run env TERM=xterm script --quiet --command "stty cols $1; $2" /dev/null
}

@test "a healthy dump gets a few lines on what was read and checked" {
    expect 0 healthy.txt
    same "${lines[0]}" "No problem found."
    same "${lines[1]}" "Read 1 javacore: 5 threads."
    contains "${lines[2]}" "Checked: contention, crash, deadlock"
    contains "${lines[3]}" "Not checked: non-progressing-loop"
    same "${#lines[@]} $stderr" "4 "
}

@test "a story is told cause first, with its evidence and then the next step" {
    expect 1 stuck-compile.txt
    contains "${lines[0]}" "error    JIT Compilation Thread-001 has used 1 h 35 min of CPU"
    contains "${lines[2]}" "stuck-compile.txt:78  libj9jit29.so+0x61f2a4"
    contains "${lines[3]}" "-> order-1 cannot collect garbage"
    contains "${lines[6]}" "   -> order-2 and order-3 wait for that collection"
    contains "${lines[10]}" "Next: Take another javacore"
    contains "$output" "1 problem found."
    [ "$(wc -l <<<"$output")" -le 24 ]
}

@test "the JSON report has the documented fields, and links effects to causes" {
    expect 1 --format json stuck-compile.txt
    same "$(json 'keys_unsorted')" '["format","dumps","findings","damage","skipped","failed","unchecked","runs","unread"]'
    same "$(json '.dumps[0] | [.id, .path, .kind]')" '[1,"stuck-compile.txt","javacore"]'
    same "$(json '.findings[0] | keys | join(" ")')" \
        "advice caused_by confidence dump_ids evidence id known_as message rule severity signature threads"
    same "$(json '.findings[0].threads')" \
        '[{"name":"JIT Compilation Thread-001","native_id":4245,"role":"culprit"}]'
    same "$(problems)" "long-compile gc-blocked-by-compile unowned-lock-waited"
    same "$(json '.findings[:3] | map(.caused_by) == [null, .[0].id, .[1].id]')" true
    contains "$(json '.skipped[] | select(.rule == "non-progressing-loop").reason')" "kill -QUIT"
}

@test "all evidence quotes the line that it points at" {
    expect 1 --format json .
    check_evidence
}

@test "a deadlock has its members as culprits and their queue as victims" {
    expect 1 --format json deadlock.txt
    same "$(problems) $(threads_of deadlock culprit) $(threads_of deadlock victim)" \
        "deadlock payment,refund audit"
}

@test "a deadlock is found from the thread entries alone, and from the VM's report alone" {
    grep -v '^.LK' deadlock.txt >threads.txt
    grep 'LKDEADLOCK' deadlock.txt >report.txt
    for file in threads.txt report.txt; do
        expect 1 --format json $file
        same "$(threads_of deadlock culprit)" payment,refund
    done
    expect 1 --format json java-1.4.txt
    same "$(threads_of deadlock culprit)" left,right
}

@test "a deadlock in a cut dump and in a whole one is one finding, and has not cleared" {
    sed '/^0SECTION *THREADS/,$d' deadlock.txt >cut.txt
    sed 's/09:20:00/09:21:00/; s/nanotime: 2200/nanotime: 2260/' deadlock.txt >later.txt
    expect 1 --format json cut.txt later.txt
    same "$(problems) $(json '.findings[0].dump_ids')" "deadlock [1,2]"
    lacks "$output" cleared
}

@test "a crash names the thread and the place" {
    expect 1 crash.txt
    contains "$output" "scanner crashed with SIGSEGV in Barcode::decode (libscan.so)"
}

@test "a series is put in time order, and follows a thread through a change of name" {
    expect 1 --format json series
    same "$(problems) $(threads_of non-progressing-loop culprit)" \
        "non-progressing-loop order-1 /checkout"
    whole=$output
    expect 1 --format json series/b.txt series/c.txt series/a.txt
    same "$output" "$whole"
    expect 0 series/b.txt
}

@test "a cut copy of a dump is no second sighting" {
    head -n -4 series/b.txt >copy.txt
    expect 0 series/b.txt copy.txt
    same "$(value 'SELECT path, sequence FROM dump_series JOIN dumps ON id = dump_id ORDER BY path' \
        series/a.txt series/b.txt copy.txt)" $'copy.txt,\nseries/a.txt,1\nseries/b.txt,2'
}

@test "a signature outlasts names, addresses and times" {
    sed 's/payment/pay-7/; s/E0300/E0999/g; s/4300/77/' deadlock.txt >again.txt
    expect 1 --format json deadlock.txt again.txt java-1.4.txt
    same "$(json '.findings | [length, (map(.signature) | unique | length)]')" "[3,2]"
}

@test "files with one base name are told apart" {
    mkdir one two
    cp deadlock.txt one/javacore.txt
    cp crash.txt two/javacore.txt
    expect 1 one two
    contains "$output" " one/javacore.txt:"
}

@test "--fail-on sets the level that gives status 1" {
    expect 0 --fail-on never deadlock.txt
    expect 1 --fail-on error deadlock.txt
    expect 0 --fail-on error series
    expect 0 --fail-on note healthy.txt
    head -n 30 healthy.txt >cut.txt
    expect 1 --fail-on note cut.txt
}

@test "-o writes the report to a file" {
    expect 1 -o report.txt deadlock.txt
    same "$output" ""
    expect 1 deadlock.txt
    same "$(cat report.txt)" "$output"
}

@test "output that cannot be written is trouble" {
    run -2 bash -c "'$TRIAGE' healthy.txt >/dev/full"
    contains "$output" "No space left"
}

@test "a terminal gets colour and wrapped lines, unless NO_COLOR is set" {
    on_terminal 72 "NO_COLOR= '$TRIAGE' stuck-compile.txt"
    contains "$output" $'\e[1;31merror'
    on_terminal 72 "NO_COLOR=1 '$TRIAGE' stuck-compile.txt"
    lacks "$output" $'\e'
    [ "$(tr -d '\r' <<<"$output" | wc -L)" -le 72 ]
    expect 1 stuck-compile.txt
    lacks "$output" $'\e'
}

@test "the examples in --help work" {
    mkdir dumps
    cp series/* dumps
    cp healthy.txt javacore.txt
    cp healthy.txt javacore.1.txt
    cp "${BP_SAMPLES:-$ROOT/build/bp}/made/a1_no_index/out.bp" run.bp
    echo 'check:' >Makefile
    expect 0 --help
    mapfile -t examples < <(sed -n 's/^  triage //p' <<<"$output")
    [ "${#examples[@]}" -ge 3 ]
    for example in "${examples[@]}"; do
        run bash -c "'$TRIAGE' $example"
        [ "$status" -le 1 ]
    done
}

@test "a wrong command line is explained" {
    expect 2
    contains "$stderr" "usage:"
    expect 2 --db new.case
    contains "$stderr" "no input was named"
    expect 2 --frobnicate healthy.txt
    contains "$stderr" "unknown option '--frobnicate'"
    expect 2 healthy.txt --format
    contains "$stderr" "--format needs a value"
    expect 2 --format csv healthy.txt
    contains "$stderr" "expected text, json, markdown, html or junit"
    expect 2 --fail-on fatal healthy.txt
    contains "$stderr" "expected note, warning, error or never"
}
