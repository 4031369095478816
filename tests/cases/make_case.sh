#!/bin/bash
# Makes format-N.case.xz, a case with rows in every table, in the format that this triage writes.
# usage: make_case.sh TRIAGE
#
# It is run once for each format: the file stands for the cases that users have saved. The work is
# done under another host name, in /srv, with no environment, so that nothing of the maker's gets in.
set -euo pipefail

if [ "${1:-}" != --inside ]; then
    exec env -i PATH=/usr/bin:/bin TZ=UTC unshare --map-root-user --mount --uts --pid --fork \
        --mount-proc "$(realpath "$0")" --inside "$(realpath "$1")"
fi

here=$(dirname "$0")
tests=$(dirname "$here")
hostname example
mount -t tmpfs none /srv
cd /srv
unset OLDPWD
mkdir in bin src logs
cp "$2" bin/triage
cp "$tests"/cores/programs/{scenario.h,stuck.c,timers.c,hangs.c,crashes.c} src
cp "$tests"/java/programs/{Stage,ClassInit}.java src

add() {
    bin/triage --fail-on never --db all.case "$@" >/dev/null
}

take_core() {
    python3 -B "$tests/cores/take_core.py" "$@"
}

javacores() {
    cp -r "$tests"/fixtures/{deadlock.txt,crash.txt,stuck-compile.txt,series} in
    head -c 5000 "$tests/fixtures/healthy.txt" >in/cut.txt
}

hotspot_dumps() {
    local pid
    javac -d . src/*.java
    java -Xmx32m -XX:+UseSerialGC -XX:-CreateCoredumpOnCrash -XX:ErrorFile=in/hs_err.log \
        -Dready=ready ClassInit lock >/dev/null &
    pid=$!
    until [ -e ready ]; do sleep 0.1; done
    jstack -l $pid >in/jstack.txt
    kill -SEGV $pid
    wait $pid || true
}

cores() {
    local name
    for name in stuck timers hangs crashes; do
        gcc -D_GNU_SOURCE -pthread -g -O2 -fno-builtin -o bin/$name src/$name.c
    done
    take_core --after-cpu 0.05 in/loop.core /srv/bin/stuck stale-swap
    take_core in/timers.core /srv/bin/timers leak-callbacks
    take_core null.core /srv/bin/crashes null-read
    gdb -nx -batch -iex 'set debuginfod enabled off' -ex 'thread apply all bt' bin/crashes null.core \
        >in/backtrace.txt 2>&1
}

log_and_outputs() {
    python3 -B "$tests/cli/write_log.py" logs 1
    cp "$(printf '%s\n' logs/stalled*.log | head -n 1)" in/job.log
    tar -xf "$tests/bp/samples/made.tar.xz" made/bp4_data_zeroed
    mv made/bp4_data_zeroed/out.bp in
}

live_processes() {
    local pid
    bin/hangs abba </dev/null >/dev/null 2>&1 &
    pid=$!
    sleep 2
    bin/triage capture $pid -o all.case >/dev/null
    kill -KILL $pid
    bin/triage run --timeout 2s --db all.case -- bin/hangs lock-twice </dev/null >/dev/null 2>&1 || true
}

javacores
hotspot_dumps
cores
log_and_outputs
live_processes
add in

format=$(sqlite3 all.case 'PRAGMA user_version')
xz -9e <all.case >"$here/format-$format.case.xz"
