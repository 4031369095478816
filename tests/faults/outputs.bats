#!/usr/bin/env bats
# A kill, a signal or a full disk while an output is written, and a reader that goes away.
# shellcheck disable=SC2154,SC2030,SC2031  # bats sets output and status, in each test

load helpers

# withstands NAMES ARGUMENT...: a kill may leave a temporary name at so many points, or at "any".
withstands() {
    local names=$1
    shift
    needs_strace
    if is_sanitized; then
        # They have nothing to say of a process that is killed, so all their trials go to errors.
        FAULT_DEPTH=0.5 drive break_writes ENOSPC "$@"
        return
    fi
    drive break_writes KILL "$@"
    [ "$names" = any ] || ! has_nameless_files || contains "$output" ", $names left a name"
    drive break_writes ENOSPC "$@"
    drive break_writes INT,TERM,HUP "$@"
}

has_nameless_files() {
    python3 -c 'import os; os.open(".", os.O_TMPFILE | os.O_RDWR)' 2>/dev/null
}

@test "a new case is all there or absent" {
    withstands 0 --db a.case deadlock.txt
}

@test "a case that is added to is as it was, or has it all" {
    expect 0 --db a.case healthy.txt
    withstands 1 --db a.case deadlock.txt
}

@test "a report is all there, or as it was" {
    withstands 0 -o report.txt deadlock.txt
    expect 0 -o report.txt healthy.txt
    withstands 1 -o report.txt deadlock.txt
}

@test "the shell's .save is all or nothing" {
    COMMANDS=".save a.case" withstands 0 shell deadlock.txt
}

@test "a capture's case is all or nothing" {
    needs_tracing
    launch sleep 600
    eventually grep -q sleep "/proc/$pid/comm"
    eventually is_in_state "$pid" S
    FAULT_DEPTH=0.2 withstands 0 capture "$pid" -o a.case
    eventually is_in_state "$pid" S
}

@test "a recovered file is all there or absent" {
    take a1_kill_append_hole
    withstands 0 recover out.bp -o copy.bp
}

@test "a recovered folder is all there or absent, and the next run removes what a kill left" {
    for name in a1_posix_kill bp4_kill_mid_step bp5_kill_mid_step; do
        take $name
        withstands any recover out.bp -o copy.bp
    done
}

@test "a recovery that copies in the background and spills its index is all or nothing" {
    mkdir out.bp.dir
    python3 -B "$ROOT/bench/synthetic_bp.py" out.bp.dir/out.bp.0 512 40 --appended 9
    FAULT_DEPTH=0.15 withstands any recover out.bp -o copy.bp
}

@test "on a disk without nameless files, the next run removes what a kill left" {
    take a1_kill_append_hole
    export LD_PRELOAD=$NETWORK_DISK
    drive break_writes KILL --db a.case deadlock.txt
    lacks "$output" ", 0 left a name"
    drive break_writes ENOSPC --db a.case deadlock.txt
    withstands any recover out.bp -o copy.bp
    NO_HARD_LINKS=1 withstands any recover out.bp -o copy.bp
    take a1_posix_kill
    withstands any recover out.bp -o copy.bp
    expect 0 -o report.txt healthy.txt
    withstands any -o report.txt deadlock.txt
}

@test "clearing up spares a live run's files and the user's own" {
    needs_strace
    take bp4
    echo mine | tee copy.bp.partial-backup >copy.bp.triage-partial-notes.txt
    ln -s series copy.bp.triage-partial-linked
    hold_at pwrite64 recover out.bp -o copy.bp
    before=$(find copy* series/ | sort)
    expect 0 recover out.bp -o copy.bp
    mv copy.bp first.bp
    same "$(find copy* series/ | sort)" "$before"
    release 0
    diff -r first.bp copy.bp
}

@test "of two recoveries to one name, the later leaves the earlier alone" {
    needs_strace
    for name in a1_mpi a1_posix bp4; do
        for preload in "" "$NETWORK_DISK"; do
            take $name
            LD_PRELOAD=$preload hold_at pwrite64 recover out.bp -o copy.bp
            expect 0 recover out.bp -o copy.bp
            before=$(ls -iRd copy.bp)
            release 2
            same "$(ls -iRd copy.bp)" "$before"
            lacks "$(ls)" partial
            expect 0 --fail-on note copy.bp
            rm -r copy.bp*
        done
    done
}

@test "an output gets the umask, may have the longest name, and needs no /proc" {
    long=$(printf 'n%.0s' {1..255})
    umask 027
    for preload in "" "$NETWORK_DISK"; do
        for _ in new replaced; do
            LD_PRELOAD=$preload expect 0 -o "$long" healthy.txt
            same "$(stat -c %a "$long")" 640
        done
        rm "$long"
    done

    ! is_sanitized || skip "the sanitizers need /proc"
    unshare -rm true || skip "there are no private mounts here"
    unshare -rm sh -c 'mount -t tmpfs none /proc && exec "$@"' - "$TRIAGE" --db a.case healthy.txt
    same "$(count_dumps a.case)" 1
}

@test "a limit on file size leaves a case as it was, and no recovery" {
    mkdir store
    expect 0 --db store/a.case healthy.txt
    before=$(cksum <store/a.case)
    size=$(stat -c %s store/a.case)
    for limit in 8192 $((size / 2)) "$size"; do
        run -2 prlimit --fsize="$limit" "$TRIAGE" --db store/a.case series ./*.txt
        contains "$output" "cannot write"
        contains "$output" "deadlocked"
        same "$(cksum <store/a.case)" "$before"
    done

    for name in a1_mpi a1_posix bp4 bp5; do
        take $name
        run -2 prlimit --fsize=4096 "$TRIAGE" recover out.bp -o store/copy.bp
        same "$output" "triage: cannot write store/copy.bp: File too large"
    done
    same "$(ls -A store)" a.case
}

# on_small_disk ARGUMENT...: with 8 KiB of room in small/. It ends by listing what is there.
on_small_disk() {
    # shellcheck disable=SC2016  # for the inner shell
    run unshare -rm sh -c 'mount -t tmpfs -o size=8k none small || exit
                           "$@"; echo "status $?, left: $(ls -A small)."' - "$TRIAGE" "$@"
    contains "$output" "No space left on device"
    contains "$output" "status 2, left: ."
}

@test "a disk that is truly full is left empty" {
    unshare -rm true || skip "there are no private mounts here"
    mkdir small
    on_small_disk --db small/a.case healthy.txt
    on_small_disk -o small/reference.md rules reference
    for name in a1_mpi a1_posix bp4 bp5; do
        take $name
        on_small_disk recover out.bp -o small/copy.bp
    done
    gzip -1 <"$CORES/O2/abba.core" >core.gz
    TMPDIR=small on_small_disk core.gz
}

# into_closed_pipe ACTION ARGUMENT...: ACTION is what SIGPIPE does, "default" or "ignore".
into_closed_pipe() {
    mkfifo pipe
    # shellcheck disable=SC2016  # for the inner shell
    run bash -c 'exec 5<>pipe >pipe 5<&-; exec "$@"' - env "--$1-signal=PIPE" "$TRIAGE" "${@:2}" \
        <<<"${COMMANDS:-}"
    rm pipe
}

@test "a closed pipe ends any command quietly, and what it was to save is saved" {
    take bp4
    for command in "--db a.case deadlock.txt" "query --db a.case VALUES(1) healthy.txt" \
        "group --db a.case crash.txt" "recover out.bp -o copy.bp" "rules list" "shell a.case" --help; do
        # shellcheck disable=SC2086  # the words of a command
        COMMANDS=.findings into_closed_pipe default $command
        same "$command: $status $output" "$command: 141 "
    done
    same "$(count_dumps a.case)" 3
    expect 0 --fail-on note copy.bp
    lacks "$(ls)" partial
}

@test "where SIGPIPE is ignored, a closed pipe is trouble" {
    for command in healthy.txt "query VALUES(1) healthy.txt" "rules list" "shell healthy.txt"; do
        # shellcheck disable=SC2086  # the words of a command
        COMMANDS=.threads into_closed_pipe ignore $command
        same "$command: $status" "$command: 2"
        contains "$output" "Broken pipe"
    done
}

@test "a recovery dies of a signal that came too late to stop it, so that a shell's loop ends" {
    needs_strace
    take a1_kill_append_hole
    run -143 strace -o /dev/null -e trace=pwrite64 -e inject=pwrite64:signal=TERM:when=1 \
        "$TRIAGE" recover out.bp -o copy.bp
    expect 0 --fail-on note copy.bp
}
