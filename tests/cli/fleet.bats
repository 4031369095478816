#!/usr/bin/env bats
# Many inputs: read side by side, or on many machines and merged.
# shellcheck disable=SC2154  # bats sets status, output and stderr

load helpers

CORES=${CORES:-$ROOT/build/cores}
JAVA_DUMPS=${JAVA_DUMPS:-$ROOT/build/java}
BP_SAMPLES=${BP_SAMPLES:-$ROOT/build/bp}

# Sets $inputs to some of every kind, good and bad, packed and not, with repeats among them.
make_inputs() {
    mkdir -p mixed/deeper cores nothing
    cp "$JAVA_DUMPS"/Workers-single.[123] deadlock.txt mixed
    cp -r "$BP_SAMPLES/made/bp4_kill_in_data" "$BP_SAMPLES/made/a1_posix" mixed/deeper
    cp "$CORES"/O2/{abba,null-read,healthy}.core cores
    head -c 3000 stuck-compile.txt >mixed/cut.txt
    echo prose | tee mixed/notes.txt nothing/notes.txt >prose.txt
    tar -czf mixed/series.tar.gz series
    tar -czf java.tar.gz -C "$JAVA_DUMPS" Maps-hash.{1,2,3} Workers-single.2 -C "$PWD" healthy.txt
    tar -czf native.tar.gz -C "$CORES/O0" abba.core hangs holder-spinning.core
    head -c 2000 java.tar.gz >cut.tar.gz
    "$TRIAGE" --fail-on never --db saved.case crash.txt healthy.txt >/dev/null
    inputs=(mixed cores nothing prose.txt missing.txt java.tar.gz native.tar.gz cut.tar.gz saved.case
        deadlock.txt java-1.4.txt "$CORES/O2/leak.core" "$JAVA_DUMPS"/Exits-lock.[123])
}

# everything NAME ARGUMENT...: the report, the messages and the whole case go to the file NAME.
everything() {
    run -2 "$TRIAGE" --format json --db "$1.case" "${@:2}"
    echo "$output" >"$1"
    sqlite3 "$1.case" .dump >>"$1"
}

@test "the report, the messages and the case depend neither on --jobs nor on the order of inputs" {
    make_inputs
    everything one --jobs 1 "${inputs[@]}"
    same "$(sqlite3 one.case 'SELECT group_concat(kind) FROM (SELECT DISTINCT kind FROM dumps ORDER BY 1)')" \
        bp,core,hotspot,javacore
    for jobs in 2 3 16; do
        mapfile -t shuffled < <(shuf --random-source=<(yes $jobs) -e "${inputs[@]}")
        everything $jobs -j $jobs "${shuffled[@]}"
        cmp one $jobs
    done
}

@test "--jobs 2 reads a second input while the first has nothing to give" {
    mkfifo first second
    { cat healthy.txt >second && cat deadlock.txt >first; } &
    run -0 timeout 60 "$TRIAGE" query --jobs 2 --format list 'SELECT path FROM dumps' first second
    same "$output" $'path\nfirst\nsecond'
}

@test "--jobs takes a count" {
    for wrong in 0 -1 many 257; do
        expect 2 --jobs "$wrong" healthy.txt
        contains "$stderr" "--jobs: expected a number from 1 to 256, found '$wrong'"
    done
}

@test "directories by the hundred, each with a packed program, need few open files" {
    tar -czf core.tar.gz -C "$CORES/O2" null-read.core
    for node in {1..150}; do
        mkdir "node$node"
        cp healthy.txt "node$node"
        tar -cf "node$node/programs.tar" -C "$CORES" broken_libdw.so
    done
    cp core.tar.gz node99
    run -0 bash -c "ulimit -n 100; '$TRIAGE' query --format list 'SELECT DISTINCT kind FROM dumps ORDER BY 1' node*"
    same "$output" $'kind\ncore\njavacore\nprogram'
}

# slowly COMMAND: runs it on a terminal, with the file `slow` taking a second to arrive.
slowly() {
    mkfifo slow
    { exec >slow && sleep 1 && cat deadlock.txt; } &
    run script --quiet --return --command "$1" /dev/null
    rm slow
}

@test "a long reading shows a bar on a terminal, which a message or the report wipes" {
    slowly "'$TRIAGE' healthy.txt slow void"
    same "$status" 2
    contains "$output" "reading  66% [################........]"
    contains "$output" $'     \rtriage: void: cannot open'

    slowly "'$TRIAGE' healthy.txt slow void 2>messages"
    lacks "$output$(cat messages)" reading
}

findings() {
    value 'SELECT rule, severity, confidence, message, signature FROM findings ORDER BY 1, 4' "$@"
}

# recipe WORD: runs the block of the page that has a command starting so.
recipe() {
    local script
    script=$(awk -v RS='```' -v word="$1" '/^sh / && index($0, "\n" word " ")' "$ROOT/docs/fleet.md" | tail -n +2)
    [ -n "$script" ]
    PATH=$(dirname "$TRIAGE"):$PATH PARALLEL_HOME=$PWD/parallel run -0 bash -e -c "$script"
}

make_fleet() {
    mkdir -p dumps/node{1,2,3,4}
    cp series/* dumps/node1
    cp "$JAVA_DUMPS"/Workers-single.[123] dumps/node2
    cp "$CORES/O2/abba.core" deadlock.txt dumps/node3
    cp "$CORES/O0/abba.core" dumps/node4
    wanted=$(findings dumps)
}

@test "cases that GNU parallel makes, merged in any order, tell what the dumps themselves do" {
    make_fleet
    expect 0 group --format json dumps
    groups=$(json '[.groups[].paths]')

    recipe parallel
    same "$(findings fleet.case)" "$wanted"
    rm -r dumps
    same "$(findings cases)" "$wanted"
    expect 0 group --format json cases
    same "$(json '[.groups[].paths]')" "$groups"
    for node in 4 2 1 3; do
        expect 0 --fail-on never --db grown.case "cases/node$node.case"
    done
    same "$(findings grown.case)" "$wanted"
}

@test "so do those of the recipe for Slurm, with a synthetic srun" {
    # shellcheck disable=SC2317  # the recipe calls it
    srun() {
        for node in dumps/*; do
            SLURMD_NODENAME=${node##*/} "${@:3}"
        done
    }
    export -f srun
    make_fleet
    mkdir cases
    recipe srun
    same "$(findings cases)" "$wanted"
}

@test "a series that was parsed a dump at a time is a series again once merged" {
    mkdir cases
    for dump in series/*; do
        expect 0 --fail-on never --db "cases/${dump##*/}.case" "$dump"
    done
    [ "$(findings series)" != "$(findings "$dump")" ]
    same "$(findings cases)" "$(findings series)"
}

@test "more jobs than there may be open files lose no input" {
    mkdir many
    for i in {1..100}; do
        sed "s/audit/audit-$i/" deadlock.txt >"many/$i.txt"
    done
    run -0 prlimit --nofile=48 "$TRIAGE" query --jobs 100 --format list 'SELECT count(*) FROM dumps' many
    same "${lines[-1]}" 100
}
