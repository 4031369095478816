# The files, processes and server that the pages' examples name.
# shellcheck disable=SC2154  # the helpers set pid

load ../ci/helpers

BP_SAMPLES=${BP_SAMPLES:-$ROOT/build/bp}
# Until a test starts its own, an example reaches no process.
export DOCS_PROCESS=none DOCS_JVM=none

setup_file() {
    gcc -D_GNU_SOURCE -g -O2 -pthread -o "$LIVE" "$ROOT/tests/live/programs/live.c"
    mkdir "$BATS_FILE_TMPDIR/common"
    cd "$BATS_FILE_TMPDIR/common" || return
    make_common_files
}

# What any page may name.
make_common_files() {
    cp -r "$ROOT"/tests/fixtures/* .
    cp deadlock.txt javacore.txt
    cp series/a.txt javacore.1.txt
    cp series/b.txt javacore.2.txt
    mkdir dumps
    cp deadlock.txt stuck-compile.txt dumps
    tar -czf test-results.tar.gz dumps
    "$TRIAGE" --fail-on never --db hang.case deadlock.txt >/dev/null
    cp "$CORES/O2/abba.core" core
    cp "$CORES/loops/ppc64/O2/stuck-stale-swap.core" spin.core
    cp "$CORES/O2/profiler.so" libfoo.so
    cp -r "$BP_SAMPLES/made/bp4_data_zeroed/out.bp" run.bp
}

# start_process [SCENARIO]: the one that the pages call 4711.
start_process() {
    needs_tracing
    start prlimit --sigpending=5000 "$LIVE" "${1:-idle}"
    export DOCS_PROCESS=$pid
}

start_jvm() {
    mkfifo held
    start sh -c "exec java -Xmx32m -cp '$JAVA_DUMPS/classes' Scenes idle 0<>held"
    export DOCS_JVM=$pid
}

# check_page PAGE [SCENE]: runs its examples among the common files and those that SCENE adds.
check_page() (
    local directory
    directory=$(mktemp -d -p "$BATS_TEST_TMPDIR")
    cd "$directory" || return
    cp -r "$BATS_FILE_TMPDIR"/common/* .
    "${2:-true}"
    TRIAGE=$TRIAGE XDG_CONFIG_HOME=$PWD/config \
        python3 -B "$ROOT/tests/docs/run_examples.py" "$(cd "$ROOT" && realpath "$1")"
)

# A reader who follows the tutorial has one file.
tutorial_scene() {
    rm -r ./*
    cp "$ROOT/tests/fixtures/deadlock.txt" .
}

walkthrough_scene() {
    cp "$CORES/O2/leak.core" abort.core
    cp "$CORES/riscv64/double-flush-O2.core" crash.core
    cp "$CORES/O2/profiler.core" hang.core
    cp "$BP_SAMPLES/made/a1_kill_append_last_rank/out.bp" out.bp
}
