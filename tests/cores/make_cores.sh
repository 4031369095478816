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

scenarios_of() {
    grep -o '{"[a-z-]*"' "$programs/$1" | tr -d '{"'
}

# take_each PROGRAM SOURCE: a core of each of its scenarios, in the current directory.
take_each() {
    local scenario
    while read -r scenario; do
        case $scenario in
        contended | holder-spinning) take --threads 7 "$scenario.core" "$PWD/$1" "$scenario" ;;
        zeroed | overwritten) take --quiet-for 0.4 "$scenario.core" "$PWD/$1" "$scenario" ;;
        *) take "$scenario.core" "$PWD/$1" "$scenario" ;;
        esac
    done < <(scenarios_of "$2")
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
    compile gcc -g "-$1" -fopenmp -o runtimes "$programs/runtimes.c"
    OMP_STACKSIZE=256K OMP_WAIT_POLICY=passive take_each runtimes runtimes.c
    compile gcc -g "-$1" -shared -fPIC -fopenmp -o profiler.so "$programs/profiler.c"
    take profiler.core env LD_PRELOAD="$PWD/profiler.so" /bin/true

    # The same build IDs, so that one core serves with symbols and without.
    mkdir stripped
    for name in hangs crashes timers cxx runtimes; do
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
    take --with gdb --threads 7 --count 2 gcore-spinning "$PWD/O2/hangs" holder-spinning
    take --with gdb --threads 7 --count 10 gcore-contended "$PWD/O2/hangs" contended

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
    take --threads 7 --count 200 contended/core "$PWD/O2/hangs" contended
    take --signal SIGABRT aborted-idle.core "$PWD/O2/hangs" idle-pool

    compile gcc -g -O2 -o many_threads "$programs/many_threads.c"
    take many-threads.core "$PWD/many_threads"
    compile gcc -O2 -static -s -o static-hangs "$programs/hangs.c"
    take static-abba.core "$PWD/static-hangs" abba
    take static-in-handler.core "$PWD/static-hangs" malloc-in-handler
    compile gcc -O2 -static -s -fopenmp -o static-runtimes "$programs/runtimes.c" 2>/dev/null
    take static-parked.core "$PWD/static-runtimes" parked
    compile gcc -O2 -static -s -o static-crashes "$programs/crashes.c" 2>/dev/null
    take static-double-free.core "$PWD/static-crashes" double-free
    compile clang -g -O2 -Wno-unknown-attributes -o clang-crashes "$programs/crashes.c"
    take clang-null.core "$PWD/clang-crashes" null-read
    compile gcc -shared -fPIC -o broken_libdw.so "$programs/broken_libdw.c"
}

# loop_cores WAY COMPILER_PREFIX CPU_SECONDS: in loops/WAY/LEVEL.
loop_cores() {
    local level name scenario
    local -x QEMU_STACK_SIZE=512K
    for level in O0 O2; do
        mkdir -p "loops/$1/$level"
        for name in stuck working; do
            local program=$PWD/loops/$1/$level/$name
            compile "$2gcc" -g -$level -fno-builtin -o "$program" "$programs/$name.c"
            "$2strip" -o "$program.stripped" "$program"
            for scenario in $(scenarios_of $name.c); do
                case $level/$scenario in O0/hoisted-load | */many-*) continue ;; esac
                take --with "$1" --after-cpu "$3" "$program-$scenario.core" "$program" "$scenario"
            done
        done
    done
}

# glibc chooses its string routines by the processor's features, which a tunable can hide.
string_cores() {
    local hidden="" feature
    for feature in NONE AVX512VL AVX2 SSE4_2; do
        hidden+=-$feature,
        take --after-cpu 0.02 --count 6 "loops/strings-without-$feature" \
            env "GLIBC_TUNABLES=glibc.cpu.hwcaps=$hidden" "$PWD/loops/kernel/O2/stuck" strings
    done
}

# shellcheck disable=SC2016  # the variables are the other languages'
borrowed_cores() {
    local busy=(--after-cpu 0.1 --count 3)
    take "${busy[@]}" loops/stuck-perl perl -e 'my $left = 1; while ($left > 0) { $left = 2 }'
    take "${busy[@]}" loops/stuck-awk awk 'BEGIN { while (i < 10) j++ }'
    take "${busy[@]}" loops/stuck-sed sed -n ':again; b again' "$here/make_cores.sh"
    take "${busy[@]}" loops/stuck-dash dash -c 'while [ "$state" != done ]; do :; done'

    seq 3000000 | shuf --random-source=<(yes) >loops/numbers
    take "${busy[@]}" loops/working-gzip gzip -9 -c "$PWD/loops/numbers"
    take "${busy[@]}" loops/working-sort sort -n -S 20M "$PWD/loops/numbers" -T "$PWD/loops"
    take "${busy[@]}" loops/working-sha256sum sha256sum /dev/zero
    take "${busy[@]}" loops/working-python python3 -c 'sum(i * i % 7 for i in range(10**12))'
    rm -f loops/numbers loops/sort*
}

other_loop_cores() {
    local stuck=$PWD/loops/kernel/O2/stuck working=$PWD/loops/kernel/O2/working
    take --with gdb --after-cpu 0.03 --count 2 loops/gcore-wait "$stuck" counting-wait
    take --with gdb --after-cpu 0.03 --count 2 loops/gcore-live "$working" live-holder
    take --after-cpu 0.03 --count 20 loops/turns "$working" taking-turns
    take --after-cpu 0.03 --count 20 loops/swaps "$working" swapping
    take --after-cpu 0.03 --threads 64 loops/many.core "$working" many-counting
    take --after-cpu 0.1 --threads 301 loops/pollers.core "$working" many-polling
    take --after-cpu 9 loops/cpu-limit.core prlimit --cpu=1:9 "$stuck" countdown
}

# Under another build ID, no debug file is found for the C library or the loader.
copy_libc_without_debug_files() {
    local name
    for name in libc.so.6 ld-linux-x86-64.so.2; do
        perl -0777 -pe 's/\x14\0\0\0\x03\0\0\0GNU\0\K.{8}/no-debug/s' \
            "$(gcc -print-file-name=$name)" >$name
        chmod +x $name
    done
}

# pattern_cores DIRECTORY COMPILER_OPTION...
pattern_cores() {
    local name scenario options
    mkdir -p "patterns/$1/stripped"
    cd "patterns/$1"
    compile gcc -g "$2" -shared -fPIC -o plugin.so "$programs/plugin.c"
    for name in loader forks reentries limits; do
        compile gcc -g "${@:2}" -rdynamic -fstack-protector-strong -o $name "$programs/$name.c"
        strip -o stripped/$name $name
        for scenario in $(scenarios_of $name.c); do
            case $name/$scenario in
            */unread-pipe | */sleeping-child) options=(--with gdb --and-child) ;;
            forks/*) options=(--of-child) ;;
            */only-handler-faults) options=() ;;
            */*-faults) options=(--handled 1) ;;
            */busy-rwlock) options=(--with gdb --count 2 --threads 6) ;;
            */stalled-rwlock) options=(--with gdb --count 2) ;;
            *) options=() ;;
            esac
            take "${options[@]}" "$scenario.core" "$PWD/$name" "$scenario"
        done
    done
}

all_pattern_cores() {
    (pattern_cores O0 -O0)
    (pattern_cores O2 -O2)
    cd patterns
    copy_libc_without_debug_files
    (cd .. && pattern_cores bare-libc -O2 \
        "-Wl,-rpath,$PWD/patterns,--dynamic-linker,$PWD/patterns/ld-linux-x86-64.so.2")

    compile gcc -g -O2 -o ranks "$programs/ranks.c"
    take --count 3 reduce "$PWD/ranks" reduce
    take receive.core "$PWD/ranks" receive
    take --after-cpu 0.02 compute.core "$PWD/ranks" compute
    compile g++ -g -O2 -o thread_limit "$programs/thread_limit.cc"
    take thread-limit.core "$PWD/thread_limit"
    take --with gdb --of-child gcore-inherited.core "$PWD/O2/forks" inherited-libc-lock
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
loop_cores kernel "" 0.05
loop_cores aarch64 aarch64-linux-gnu- 0.15
loop_cores ppc64 powerpc64-linux-gnu- 0.15
loop_cores ppc64le powerpc64le-linux-gnu- 0.15
loop_cores riscv64 riscv64-linux-gnu- 0.15
string_cores
borrowed_cores
other_loop_cores
(all_pattern_cores)
touch complete
