#!/usr/bin/env bats
# Signatures, triage group and --known.
# shellcheck disable=SC2154  # bats sets output

load helpers

# The members of each group, by their base names.
members() {
    json '[.groups[].paths | map(sub(".*/"; "")) | sort | join(",")] | sort | join(" ")'
}

# another_run FILE SED_SCRIPT: the same dump with another process id, date and addresses.
another_run() {
    sed -E "s/(Process ID: )[0-9]+/\1$RANDOM/; s,2024/05/01,2024/06/02,; s/0x00000000E03/0x00000000F77/g; ${2:-}" "$1"
}

@test "the same deadlock in another run is one group, with its dates and what is shared" {
    another_run deadlock.txt 's/payment/pool-7-thread-12/g; s/Ledger.java:40/Ledger.java:44/' >later.txt
    another_run healthy.txt >idle.txt
    expect 0 group --format json deadlock.txt later.txt stuck-compile.txt idle.txt series
    same "$(members)" "a.txt,b.txt,c.txt deadlock.txt,later.txt stuck-compile.txt"
    same "$(json '.groups[0] | [.rule, .count, .first[:10], .last[:10], .example.path]')" \
        '["deadlock",2,"2024-05-01","2024-06-02","later.txt"]'
    contains "$(json '.groups[0].shared[0]')" shop.Ledger.post
    same "$(json '[.groups[].count, .healthy]')" '[2,1,1,["idle.txt"]]'

    expect 0 group deadlock.txt later.txt healthy.txt
    contains "${lines[0]}" "2 incidents: deadlock:"
    same "${lines[-1]}" "2 incidents in 1 group."
}

@test "two different deadlocks stay apart, in Java and in C" {
    another_run deadlock.txt 's/Ledger.post/Ledger.reverse/' >other.txt
    expect 0 group --format json deadlock.txt other.txt "$CORES"/O2/{abba,join-cycle,stream-cycle}.core \
        "$CORES/gcore-abba.core" "$CORES/aarch64/abba-O0.core"
    same "$(members)" "abba-O0.core,abba.core,gcore-abba.core deadlock.txt join-cycle.core other.txt stream-cycle.core"
}

@test "compiles are told apart by named functions, and not by offsets" {
    another_run stuck-compile.txt 's/libj9jit29.so\+0x61f2a4/libj9jit29.so+0x777777/' >moved.txt
    for name in inlineCall foldConstants; do
        another_run stuck-compile.txt "s/\(0x[0-9A-F]+ \[libj9jit29.so\+0x61f2a4/$name+0x4c &/" >$name.txt
    done
    another_run inlineCall.txt 's/inlineCall\+0x4c/inlineCall.isra.0+0x90/' >inlineCall2.txt
    expect 0 group --format json stuck-compile.txt moved.txt inlineCall*.txt foldConstants.txt
    same "$(members)" "foldConstants.txt inlineCall.txt,inlineCall2.txt moved.txt,stuck-compile.txt"
}

@test "a crash keeps its signature from -O0 to -O2, and different crashes differ" {
    expect 0 group --format json "$CORES"/O{0,2}/{null-read,double-free,assertion,plain-abort,overflow}.core
    same "$(json '[.groups[].count]')" '[2,2,2,2,2]'
}

@test "each run is one incident, under the name of its case" {
    for name in monday tuesday; do
        expect 124 run --timeout 1.5 --interval 0.1 --db $name.case -- sh -c "$CORES/O2/hangs abba; :"
    done
    expect 0 run --timeout 1m --db wednesday.case -- true
    expect 0 group --format json ./*.case
    same "$(json '[.groups[].count, .healthy]') $(members)" '[2,["./wednesday.case"]] monday.case,tuesday.case'
}

@test "a known problem and its effects are shown as such, and do not fail" {
    printf '\xef\xbb\xbf# ours\r\n\r\n%s\thttps://bugs.example/12\r\n' \
        "$(value "SELECT signature FROM findings WHERE rule = 'long-compile'" stuck-compile.txt)" >known
    expect 0 --known known stuck-compile.txt
    contains "$output" "Known: https://bugs.example/12"
    contains "$output" "1 problem found, and it is known."
    expect 1 --known known --format json stuck-compile.txt deadlock.txt
    same "$(json '[.findings[] | select(.severity != "note") | .known_as != null]')" '[false,true,true,true]'
    expect 0 --known known --format markdown stuck-compile.txt
    contains "$output" "**Known:** <https://bugs.example/12>"
    expect 0 group --known known --format json stuck-compile.txt
    same "$(json '.groups[0].known_as')" https://bugs.example/12
}

@test "the lines of known problems may end with a bare CR" {
    printf '# ours\r%s bug 12\r# no more\r' \
        "$(value "SELECT signature FROM findings WHERE rule = 'long-compile'" stuck-compile.txt)" >known
    expect 0 --known known --format json stuck-compile.txt
    same "$(json '.findings[0].known_as')" "bug 12"
    printf '# ours\r\n\rdeadlock\n' >known
    expect 2 --known known deadlock.txt
    contains "$stderr" "known:3: expected a signature"
}

@test "the shell marks known problems in a case that it adds to" {
    echo "$(value "SELECT signature FROM findings WHERE rule = 'long-compile'" stuck-compile.txt) bug 12" >known
    expect 1 --db all.case deadlock.txt
    "$TRIAGE" shell --known known stuck-compile.txt <<<'.save all.case'
    same "$(sqlite3 all.case "SELECT known_as FROM findings WHERE rule = 'long-compile'")" "bug 12"
}

@test "a known effect does not excuse an unknown cause" {
    echo "$(value "SELECT signature FROM findings WHERE rule GLOB 'gc-*'" stuck-compile.txt) bug 3" >known
    expect 1 --known known stuck-compile.txt
}

@test "a fault in the file of known problems has its line" {
    printf '# ours\ndeadlock https://bugs.example/1\n' >known
    expect 2 --known known deadlock.txt
    contains "$stderr" "known:2: expected a signature"
    echo deadlock:0123456789ab >known
    expect 2 --known known deadlock.txt
    contains "$stderr" "known:1: expected the bug's link"
}
