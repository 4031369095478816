#!/bin/bash
# Runs each scenario of the programs under the installed JVM, and dumps its threads a second apart:
# PROGRAM-SCENARIO.1 with jstack, .2 with jstack -l, and .3 with jcmd.
# usage: make_dumps.sh DIRECTORY
set -euo pipefail

programs=$(realpath "$(dirname "$0")/programs")
rm -rf "$1"
mkdir -p "$1/classes"
cd "$1"

CLASSPATH=classes$(printf ':/usr/share/java/%s.jar' HikariCP slf4j-api slf4j-nop)
export CLASSPATH
quick_start=(-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC)

# take PROGRAM SCENARIO [ARGUMENT]
take() (
    output=$1-$2
    java -Xmx32m -XX:+UseSerialGC --add-opens java.base/java.util=ALL-UNNAMED \
        -Dready="$output.ready" "$@" >"$output.log" 2>&1 &
    pid=$!
    # Some of the programs hang on any signal that they can catch.
    trap 'kill -KILL $pid; wait $pid 2>/dev/null || true' EXIT

    SECONDS=0
    until [ -e "$output.ready" ]; do
        if ! kill -0 $pid || [ $SECONDS -gt 120 ]; then
            echo "$* did not get ready: $(cat "$output.log")" >&2
            exit 1
        fi
        sleep 0.1
    done

    jstack "${quick_start[@]}" $pid >"$output.1"
    sleep 1
    jstack "${quick_start[@]}" -l $pid >"$output.2"
    sleep 1
    jcmd "${quick_start[@]}" $pid Thread.print >"$output.3"
)

# take_together PROGRAM SCENARIO...: for those that use no CPU once they are ready.
take_together() {
    local scenario job jobs=()
    for scenario in "${@:2}"; do
        take "$1" "$scenario" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job"
    done
}

javac -nowarn -d classes "$programs"/*.java 2>javac.log || { cat javac.log >&2 && false; }

take_together ClassInit cycle subclass join lock slow delegating
take_together Connections held leaked home-made busy
take_together Exits exit monitor lock join slow draining forgotten-pool
take_together Exits exit-beside-worker second-caller timer forgotten-client
take_together Stalls network read-lock all-waiting service child child-errors thread-leak
take_together Stalls leaked-lock upgrade retry
take_together Workers futures single stages latches two-pools threads timer under-lock busy
take_together Workers staged-pools requests rounds leaked-lock
take Stalls thrash
for scenario in hash tree heavy; do
    take Maps $scenario
done

take Logging heavy /dev/null
for scenario in print logger; do
    mkfifo unread
    take Logging $scenario unread 3<>unread
    rm unread
done
touch complete
