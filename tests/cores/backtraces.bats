#!/usr/bin/env bats
# Stacks as the real debuggers and run-time libraries print them.
# shellcheck disable=SC2154  # bats sets output

load helpers

PROGRAMS=$BATS_TEST_DIRNAME/programs

# print_with TOOL CORE: makes stacks.txt.
print_with() {
    local core=$CORES/$2.core program
    program=$(value "SELECT path FROM modules WHERE is_executable" "$core")
    case $1 in
    gdb) gdb -nx -batch -ex 'thread apply all bt 60' "$program" "$core" ;;
    eu-stack) eu-stack -n 60 --core "$core" -e "$program" ;;
    lldb) lldb -x -b -o 'thread backtrace all -c 60' -c "$core" "$program" ;;
    esac >stacks.txt 2>&1 </dev/null || true
}

# shows CORE RULES [TOOL...]: the problems in each tool's text are exactly RULES.
shows() {
    local tool tools=("${@:3}")
    [ $# -gt 2 ] || tools=(gdb eu-stack lldb)
    for tool in "${tools[@]}"; do
        print_with "$tool" "$1"
        expect $((${#2} > 0)) --format json stacks.txt
        same "$1 $tool: $(problems) $(json '[.dumps[].kind]')" "$1 $tool: $2 [\"backtrace\"]"
    done
}

@test "each tool's text has the threads and the frames of the core" {
    own_frames="SELECT function FROM frames WHERE function IN ('take', 'a_then_b', 'b_then_a') ORDER BY 1"
    for tool in gdb eu-stack lldb; do
        print_with $tool O0/abba
        same "$(value "$own_frames" stacks.txt)" "$(value "$own_frames" "$CORES/O0/abba.core")"
        same "$(value "SELECT group_concat(state), threads_complete
                       FROM (SELECT state FROM threads ORDER BY 1), dumps" stacks.txt)" \
            '"blocked,blocked,waiting",1'
    done
}

@test "crashes keep their kind" {
    shows O2/assertion crash.assertion
    shows O2/double-free crash.heap-corruption
    shows O2/uncaught crash.uncaught-exception
    shows O2/double-flush "exit-race crash" gdb lldb
    shows O2/overflow-thread crash.stack-overflow gdb lldb
    check_evidence
}

@test "a text that names no signal does not pass for a healthy process" {
    shows O2/null-read "" eu-stack
    contains "$(json '.skipped[] | select(.rule == "crash") | .reason')" "names no signal"
    expect 0 stacks.txt
    contains "$output" "the evidence is incomplete"
}

@test "hangs that the stacks alone show" {
    shows O2/abba deadlock.all-blocked
    shows O2/static-cycle deadlock.all-blocked
    shows O2/stream-cycle deadlock.all-blocked gdb
    shows O2/malloc-in-handler deadlock.signal-handler
    shows patterns/O2/constructor-joins deadlock.loader-lock
    shows patterns/O2/inherited-libc-lock unowned-lock-waited.fork
    shows patterns/O2/once-twice deadlock.reentry
}

@test "healthy processes are quiet" {
    for core in O2/{idle-pool,contended,idle-in-handler} patterns/O2/{nested-once,slow-constructor,idle-child}; do
        shows "$core" ""
    done
}

@test "mutexes that are printed in gdb close the cycle" {
    printf '%s\n' 'thread apply all bt' 'p lock_a' 'p lock_b.__data.__owner' >commands
    gdb -nx -q -ex 'set trace-commands off' -ex 'set interactive-mode on' -ex 'set editing on' \
        "$CORES/O2/hangs" "$CORES/O2/abba.core" <commands >session.txt 2>&1
    expect 1 --format json session.txt
    same "$(problems) $(count_of deadlock culprit)" "deadlock 2"
}

@test "gdb's frames may be wrapped, or come with their variables and a table of threads" {
    stacks="SELECT native_id, function, line FROM frames JOIN threads ON id = thread_id ORDER BY 1, depth"
    print_with gdb O2/abba
    script --quiet --command "gdb -nx -q -ex 'set pagination off' -ex 'set width 60' -ex 'info threads' \
        -ex 'thread apply all bt full' -ex quit '$CORES/O2/hangs' '$CORES/O2/abba.core'" full.txt </dev/null
    same "$(value "$stacks" full.txt)" "$(value "$stacks" stacks.txt)"
}

@test "eu-stack's build IDs and sources do not interrupt its list" {
    eu-stack -v -b --core "$CORES/O2/abba.core" -e "$CORES/O2/hangs" >stacks.txt
    expect 1 --format json stacks.txt
    same "$(problems)" deadlock.all-blocked
}

@test "a debugger's text is found under any disguise" {
    print_with gdb O2/double-free
    grep -E '^(#|Thread |Program )' stacks.txt >frames.txt
    same_in_disguise frames.txt 20
}

@test "a program's own backtrace is demangled, and is a crash only in a handler" {
    g++ -rdynamic -o prints_stack "$PROGRAMS/prints_stack.cc"
    for scenario in fault abort; do
        ./prints_stack $scenario 2>stack.txt || true
        expect 1 --format json stack.txt
        same "$(problems)" crash
        contains "$(message_of crash)" "in shop::settle(char const*, int volatile*)"
    done
    ./prints_stack 2>stack.txt
    expect 0 stack.txt
}

@test "gfortran's backtraces, of one process and of two at once" {
    gfortran -g -fcheck=bounds -o faults "$PROGRAMS/faults.f90"
    ./faults 2>fault.txt || true
    expect 1 --format json fault.txt
    contains "$(message_of crash)" "SIGSEGV in store (faults.f90:15)"

    ./faults 2>again.txt || true
    paste -d '\n' fault.txt again.txt >both.txt
    same "$(value "SELECT count(*), count(DISTINCT thread_id) FROM frames WHERE function = 'store'" both.txt)" 2,2

    ./faults past-the-end 2>bounds.txt || true
    expect 1 --format json bounds.txt
    contains "$(message_of crash)" "above upper bound of 3"
}
