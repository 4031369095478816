#!/usr/bin/env bats
# The shell's commands on real cores.
# shellcheck disable=SC2154  # bats sets output and lines

load helpers

@test "every command for the job works on a core" {
    core=$CORES/O2/abba.core
    joiner=$(value "SELECT native_id FROM threads JOIN waits ON thread_id = id WHERE kind = 'join'" "$core")
    expect 0 shell "$core" <<<".why $joiner"
    contains "${lines[1]}" "to end"
    contains "${lines[-1]}" "Root cause: a deadlock of thread "

    expect 0 shell "$core" < <(printf '%s\n' ".finding 1" .threads ".thread thread $joiner" .locks .stacks .top)
    contains "$output" "abba.core@0x"
    contains "$output" "victim in finding 1 (deadlock)"
    contains "$output" " main (hangs.c:"
    contains "${lines[-1]}" "$(value "SELECT iif(count(cpu_seconds), 'totals', 'no CPU times') FROM threads" "$core")"
}

# why_of CORE ROLE: .why for a thread that has that role in the first finding.
why_of() {
    local thread
    thread=$(value "SELECT native_id FROM finding_threads JOIN threads ON id = thread_id
                    WHERE finding_id = 1 AND role = '$2' LIMIT 1" "$CORES/O2/$1.core")
    expect 0 shell "$CORES/O2/$1.core" <<<".why $thread"
}

@test ".why tells each finding on the way, and is no surer than the last" {
    why_of exit-joins culprit
    contains "$output" "hangs in exit"
    why_of holder-spinning victim
    contains "${lines[-1]}" "Only a note"
    why_of abba-timed culprit
    [[ ${lines[-1]} =~ ^(Possible|Likely)\ root\ cause ]]
}

@test ".diff pairs the threads of two cores" {
    expect 0 shell "$CORES"/gcore-contended.[12] <<<.diff
    contains "$output" "0 came, 0 went"
}

@test "a deep recursion is folded" {
    expect 0 shell "$CORES/O0/overflow.core" <<<.stacks
    contains "$output" "more times"
    [ "${#lines[@]}" -lt 100 ]
}

@test "a rule's test can have a core for its fixture" {
    cp "$CORES/O2/abba.core" .
    expect 0 shell abba.core <<<$'SELECT thread_id FROM wait_cycles;\n.rule cycle'
    printf -- '-- test: t\n-- expect: ^cycle: thread\n-- fixture: abba.core\n' >>cycle.sql
    expect 0 rules test cycle.sql
    same "${lines[-1]}" "1 passed, 0 failed"
}
