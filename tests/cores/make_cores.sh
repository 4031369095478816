#!/bin/bash
# Builds the scenario programs and takes their cores, once for all the builds under test.
# usage: make_cores.sh DIRECTORY
set -euo pipefail

here=$(realpath "$(dirname "$0")")
programs=$here/programs
rm -rf "$1"
mkdir -p "$1"
cd "$1"

# One arena keeps gcore's files small.
export MALLOC_ARENA_MAX=1 PYTHONDONTWRITEBYTECODE=1

take() {
    python3 "$here/take_core.py" "$@"
}

compile() {
    "$1" -D_GNU_SOURCE -pthread "${@:2}"
}

# take_each PROGRAM SOURCE: a core of each of its scenarios, in the current directory.
take_each() {
    local scenario
    while read -r scenario; do
        case $scenario in
        contended | holder-spinning) take --busy "$scenario.core" "$PWD/$1" "$scenario" ;;
        zeroed | overwritten) take --quiet-for 0.4 "$scenario.core" "$PWD/$1" "$scenario" ;;
        *) take "$scenario.core" "$PWD/$1" "$scenario" ;;
        esac
    done < <(grep -o '{"[a-z-]*"' "$programs/$2" | tr -d '{"')
}

native_cores() {
    mkdir "$1"
    cd "$1"
    for name in hangs crashes timers; do
        compile gcc -g "-$1" -o $name "$programs/$name.c"
        take_each $name $name.c
    done
    compile g++ -g "-$1" -o cxx "$programs/cxx.cc"
    take_each cxx cxx.cc
    compile gcc -g "-$1" -shared -fPIC -fopenmp -o profiler.so "$programs/profiler.c"
    take profiler.core env LD_PRELOAD="$PWD/profiler.so" /bin/true

    # The same build IDs, so that one core serves with symbols and without.
    mkdir stripped
    for name in hangs crashes timers cxx; do
        strip -o stripped/$name $name
    done
}

# foreign_cores ARCHITECTURE TRIPLET: without -g, as a default build is.
foreign_cores() {
    mkdir "$1"
    cd "$1"
    for level in O0 O2; do
        compile "$2-gcc" -$level -o hangs-$level "$programs/hangs.c"
        compile "$2-gcc" -$level -o crashes-$level "$programs/crashes.c"
        "$2-strip" -o crashes-$level.stripped crashes-$level
        take --with "$1" --quiet-for 0.2 abba-$level.core "$PWD/hangs-$level" abba
        take --with "$1" --quiet-for 0.5 double-flush-$level.core "$PWD/crashes-$level" double-flush
    done
    compile "$2-gcc" -O2 -static -o crashes-static "$programs/crashes.c" 2>/dev/null
    take --with "$1" --quiet-for 0.5 double-flush-static.core "$PWD/crashes-static" double-flush
    for scenario in idle-pool join-cycle; do
        take --with "$1" --quiet-for 0.2 $scenario.core "$PWD/hangs-O2" $scenario
    done
    # The riscv64 stub stops at every signal, so the alarm would never be handled.
    [ "$1" = riscv64 ] || take --with "$1" in-handler.core "$PWD/hangs-O2" malloc-in-handler
}

debugger_cores() {
    take --with gdb gcore-abba.core "$PWD/O2/hangs" abba
    take --with gdb gcore-leak.core "$PWD/O2/timers" leak
    take --with gdb --count 2 gcore-timed "$PWD/O2/hangs" abba-timed
    take --with gdb --busy --count 2 gcore-spinning "$PWD/O2/hangs" holder-spinning
    take --with gdb --busy --count 10 gcore-contended "$PWD/O2/hangs" contended

    javac -d . "$programs/Idle.java"
    take --with gdb --quiet-for 0.03 jvm.core java -Xmx32m -Xss256k -Xshare:off -XX:+UseSerialGC \
        -XX:CompressedClassSpaceSize=16m -XX:ReservedCodeCacheSize=16m -cp "$PWD" Idle

    # Coz catches SIGABRT and exits, so only a debugger can get its core.
    compile gcc -gdwarf-4 -o short_threads "$programs/short_threads.c"
    (
        ulimit -i 100
        gdb -nx -batch -readnever -ex 'handle SIGPROF nostop noprint pass' \
            -ex 'set follow-fork-mode child' -ex run -ex 'gcore coz.core' \
            --args /usr/bin/python3 /usr/bin/coz run --- ./short_threads >coz.log 2>&1 || true
    )
}

other_cores() {
    mkdir contended
    take --busy --count 200 contended/core "$PWD/O2/hangs" contended
    take --signal SIGABRT aborted-idle.core "$PWD/O2/hangs" idle-pool

    compile gcc -g -O2 -o many_threads "$programs/many_threads.c"
    take many-threads.core "$PWD/many_threads"
    compile gcc -O2 -static -s -o static-hangs "$programs/hangs.c"
    take static-abba.core "$PWD/static-hangs" abba
    take static-in-handler.core "$PWD/static-hangs" malloc-in-handler
    compile gcc -O2 -static -s -o static-crashes "$programs/crashes.c" 2>/dev/null
    take static-double-free.core "$PWD/static-crashes" double-free
    compile clang -g -O2 -Wno-unknown-attributes -o clang-crashes "$programs/crashes.c"
    take clang-null.core "$PWD/clang-crashes" null-read
    compile gcc -shared -fPIC -o broken_libdw.so "$programs/broken_libdw.c"
}

# The signal quota is the user's, so nothing else may run beside the timer scenarios.
(native_cores O0)
(native_cores O2)
debugger_cores
other_cores
(foreign_cores aarch64 aarch64-linux-gnu)
(foreign_cores ppc64 powerpc64-linux-gnu)
(foreign_cores ppc64le powerpc64le-linux-gnu)
(foreign_cores riscv64 riscv64-linux-gnu)
touch complete
