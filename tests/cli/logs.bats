#!/usr/bin/env bats
# Job logs. All but the JVM's are synthetic.
# shellcheck disable=SC2154  # bats sets output and stderr

load helpers

stalled_log() {
    printf '09:00:%s0 copied %s0 of 90\n' 0 1 1 2 2 3
    printf '09:0%s:00 worker is up\n' 2 4 6
}

@test "a stall is dated, proved and given advice" {
    stalled_log >job.log
    expect 1 --format json job.log
    same "$(problems)" stalled-log
    same "$(json '[.dumps[].kind]')" '["log"]'
    same "$(json '[.findings[0].evidence[].line]')" '[3,6]'
    contains "$(json '.findings[0].message')" "stopped at 09:00:20"
    contains "$(json '.findings[0].advice')" "gcore PID"
    check_evidence
}

@test "in any style and at any pace, only the logs that stall give a warning" {
    mkdir logs
    python3 "$ROOT/tests/cli/write_log.py" logs 60
    cd logs
    run --separate-stderr "$TRIAGE" --format json ./*.log
    local warnings file message
    warnings=$(json '.findings[] | select(.severity != "note")
                     | "\(.evidence[0].file) \(.message)"' | sort)
    same "$(cut -d ' ' -f 1 <<<"$warnings" | sort)" "$(printf '%s\n' ./stalled*.log | sort)"
    while read -r file message; do
        contains "$message" "stopped at $(<"${file%.log}.stamp")"
    done <<<"$warnings"
}

@test "a log alone never makes a job healthy" {
    stalled_log | head -n 4 >job.log
    expect 0 job.log
    same "${lines[0]}" "No stall found, but a log alone cannot show that a job is healthy."
    same "${lines[1]}" "Read 1 job log."
}

@test "a log beside a whole dump does not make the evidence incomplete" {
    stalled_log | head -n 4 >a.log
    stalled_log | head -n 5 >b.log
    expect 0 healthy.txt a.log b.log
    same "${lines[0]}" "No problem found."
    same "${lines[1]}" "Read 1 javacore: 5 threads. Read 2 job logs."
}

@test "text with no timed counter is not a log" {
    printf '09:0%s:00 worker is up\n' 1 2 3 4 5 >ticks.txt
    printf 'copied %s of 90\n' 1 2 3 4 5 >untimed.txt
    printf '167816239%s 4%s 0.5\n' 1 1 2 2 3 3 4 4 >table.txt
    for file in ticks.txt untimed.txt table.txt; do
        expect 2 "$file"
    done
}

@test "prose and its dates do not upset the clock" {
    { echo 'At 2023-03-07 19:30:00 I saw this:'; stalled_log; echo 'Any idea why?'; } >report.txt
    expect 1 report.txt
    contains "$output" "none for 5 min 40 s"
}

@test "the clean-up after a kill does not hide the stall" {
    {
        stalled_log
        echo '09:06:30 Cancelled'
        printf '09:06:4%s uploaded %s%%\n' 1 10 2 60 3 100
    } >job.log
    expect 1 job.log
    contains "$output" "stopped at 09:00:20"
}

@test "a deadlock that is dumped after the last progress is its cause" {
    { stalled_log; cat deadlock.txt; } >after.log
    expect 1 --format json after.log
    same "$(json '.findings[] | select(.rule == "stalled-log") | .caused_by')" \
        "$(json '.findings[] | select(.rule == "deadlock") | .id')"

    { cat deadlock.txt; stalled_log; } >before.log
    expect 1 --format json before.log
    same "$(json '[.findings[] | select(.rule == "stalled-log") | .caused_by]')" '[null]'
}

@test "a saved case keeps the stall, and not the secrets in the log" {
    stalled_log | sed 's/$/ password=hunter2/' >job.log
    expect 1 --db job.case job.log
    lacks "$(strings job.case)" hunter2
    rm job.log
    expect 1 --format json healthy.txt job.case
    same "$(problems)" stalled-log
}

@test "a stall is found at the end of more lines than are kept" {
    { seq -f '08:00:00 an early line, number %g of its kind' 120000; stalled_log; } >long.log
    expect 1 --format json long.log
    same "$(json '.findings[0].evidence[0].line')" 120003
}

@test "a real JVM's log of collections is read, and is quiet" {
    command -v java >/dev/null || skip "java is not installed"
    cat >Collect.java <<'JAVA'
class Collect {
    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 10; i++) {
            System.gc();
            Thread.sleep(10);
        }
    }
}
JAVA
    java -Xlog:gc:file=gc.log Collect.java
    expect 0 gc.log
    contains "$output" "Read 1 job log."
}

@test "the summary names each kind of input" {
    printf '"%s" #1 prio=5 os_prio=0 tid=0x1 nid=0x2 runnable [0x3]\n' main >jstack.txt
    printf '   java.lang.Thread.State: RUNNABLE\n\tat a.B.c(B.java:1)\n' >>jstack.txt
    printf '#%s  0x0000000000401136 in %s () at a.c:3\n' 0 work 1 main >gdb.txt
    stalled_log >job.log
    expect 1 healthy.txt jstack.txt gdb.txt job.log
    contains "$output" "Read 1 backtrace, 1 HotSpot thread dump fragment and 1 javacore of 3"
    contains "$output" "Read 1 job log."
}
