#!/usr/bin/env bats
# The shell as a script.
# shellcheck disable=SC2154  # bats sets output, lines and stderr

load helpers

# shell STATUS INPUT LINE...
shell() {
    expect "$1" shell "$2" < <(printf '%s\n' "${@:3}")
}

@test "a script has no greeting or prompt, and statements may share or span lines" {
    shell 0 healthy.txt ".mode csv" ".headers off" "-- a comment;" "SELECT 'a;" "b'; SELECT" "2; /* ;" "*/" "SELECT 3"
    same "$output" $'"a;\nb"\n2\n3'
}

@test "a failure is placed, the rest runs, and the status is 2" {
    shell 2 healthy.txt "SELECT 1; SELECT id," " nmae FROM threads;" .thraeds ".thread ordr-1" ".mode cvs" "SELECT 'on';"
    contains "$stderr" "stdin:2:2: no such column: nmae; did you mean 'name'?"
    contains "$stderr" "stdin:3:1: there is no command '.thraeds'; did you mean '.threads'?"
    contains "$stderr" "did you mean 'order-1'?"
    contains "$stderr" "did you mean 'csv'?"
    same "${lines[-1]}" on
}

@test ".tables, .schema and .help describe the columns" {
    shell 0 healthy.txt ".tables wait" ".schema globals" ".help threads" ".help stack_matches" ".help contention"
    contains "$output" "wait_graph            The thread that each waiting thread cannot go on without"
    contains "$output" "-- NULL for a thread-local one"
    contains "$output" "cpu_seconds         CPU time since the thread started"
    contains "$output" "stack_matches(thread_id, pattern)"
    contains "$output" "min_blocked = 5"
}

@test ".once takes one result, .read nests, .timer times and .quit ends" {
    echo "SELECT 'inner' AS a;" >inner.sql
    echo ".read loop.sql" >loop.sql
    shell 0 healthy.txt ".once out.json" ".mode json" ".read inner.sql" ".timer on" "SELECT 2 AS b;" .quit "SELECT nothing;"
    same "$(jq -c . out.json)" '[{"a":"inner"}]'
    lacks "$output" inner
    contains "${lines[-1]}" "Run Time: real"
    shell 2 healthy.txt ".read loop.sql" ".once deadlock.txt" "SELECT 1;"
    contains "$stderr" "nested more than 16 deep"
    cmp deadlock.txt "$ROOT/tests/fixtures/deadlock.txt"
}

@test ".once spares a case that has appeared since, and lapses after a failure" {
    echo precious >notes.txt
    shell 2 healthy.txt ".once new.case" ".save new.case" "SELECT 1;" ".once notes.txt" "SELECT absent;" "SELECT 2;"
    same "$(sqlite3 new.case "SELECT count(*) FROM dumps") $(cat notes.txt)" "1 precious"
}

@test "a view that could never be read is refused with the remedy" {
    shell 2 healthy.txt "CREATE VIEW v AS SELECT * FROM idle_threads;" \
        "CREATE TEMP VIEW v AS SELECT stack_text(thread_id) FROM idle_threads;" "SELECT count(*) FROM v;"
    contains "$stderr" "only CREATE TEMP VIEW"
    same "$(xargs <<<"${lines[-1]}")" 3
}

@test ".finding shows the input's own lines around the evidence" {
    shell 0 stuck-compile.txt .findings ".finding 1"
    contains "$output" "-> 2. error: order-1 cannot collect garbage"
    contains "$output" ">     78 | $(sed -n 78p stuck-compile.txt)"
    contains "$output" "      79 | $(sed -n 79p stuck-compile.txt)"
    shell 2 stuck-compile.txt ".finding 9"
}

@test ".threads takes a part of a name, a glob or a regular expression" {
    for pattern in ORDER-2 'ord*2' '^o.*2$'; do
        shell 0 stuck-compile.txt ".mode list" ".threads $pattern"
        same "${#lines[@]} ${lines[1]%%|*}" "2 order-2"
    done
    shell 2 stuck-compile.txt ".thread order"
    contains "$stderr" "is in the names of 3 threads"
}

@test ".thread and .locks show who holds and who waits" {
    shell 0 deadlock.txt ".thread refund" .locks
    contains "$output" "which payment holds"
    contains "$output" "#1   shop.Ledger.reverse (Ledger.java:71)"
    [[ $output =~ shop.Account@0x[0-9A-F]+\ +payment\ +2\ +(refund and audit|audit and refund) ]]
}

@test ".why goes through owners and findings, and claims nothing of a healthy thread" {
    shell 0 deadlock.txt ".why audit"
    contains "$output" "-> payment is"
    same "${lines[-1]}" "Root cause: a deadlock of payment and refund"
    shell 0 stuck-compile.txt ".why order-3"
    same "${lines[-1]}" "Root cause: JIT Compilation Thread-001"
    shell 0 healthy.txt ".why main"
    same "${lines[-1]}" "It waits for no known thread, and no rule finds fault with it."
}

@test ".stacks merges equal stacks, and puts idle ones last" {
    for name in idle-1 idle-2 idle-3 busy; do
        echo "3XMTHREADINFO \"$name\" J9VMThread:0x$((++count)), state:R"
        echo "4XESTACKTRACE at $([ $name = busy ] && echo a/B.spin || echo java/lang/Thread.sleep)(B.java:1)"
    done >synthetic.txt
    shell 0 synthetic.txt .stacks
    same "${lines[0]}" "1 thread, running: busy"
    same "${lines[2]}" "3 threads, sleeping, idle: idle-1, idle-2 and idle-3"
}

@test ".top gives a rate in a series, and else a total" {
    shell 0 series ".top 1"
    contains "${lines[0]}" "cpu%"
    same "${lines[2]%% *}" order-1
    shell 0 series ".use $(value "SELECT dump_id FROM dump_series WHERE sequence = 1" series)" .top
    contains "${lines[2]}" "JIT Compilation Thread-000"
    contains "$output" "These are totals"
}

# synthetic_dump SECOND NAME:FUNCTION...
synthetic_dump() {
    printf '1TISIGINFO Dump Event "user" (00004000) received\n1TIDATETIME Date: 2024/01/01 at 10:00:%s:000\n' "$1"
    echo "1CIPROCESSID Process ID: 7 (0x7)"
    for pair in "${@:2}"; do
        printf '3XMTHREADINFO "%s" J9VMThread:0x%s, state:R\n4XESTACKTRACE at A.%s(A.java:1)\n' \
            "${pair%:*}" "${pair%:*}" "${pair#*:}"
    done
}

@test ".diff says which threads moved, stayed, came and went" {
    mkdir pair
    synthetic_dump 10 a:f b:f c:f >pair/1.txt
    synthetic_dump 20 a:f b:g d:f >pair/2.txt
    shell 0 pair ".mode list" ".headers off" ".diff 1.txt 2"
    same "$(cut -d '|' -f 1,2 <<<"$output" | xargs)" "moved|b came|d went|c stayed|a"
    shell 0 pair .diff
    contains "$output" "1 moved, 1 stayed (0 of them idle), 1 came, 1 went"
    shell 2 healthy.txt .diff
}

@test ".open adds evidence, and the findings follow" {
    shell 0 series/a.txt .findings ".open series/[bc].txt" .findings
    same "${lines[0]}" "No findings."
    contains "${lines[-1]}" non-progressing-loop
    shell 2 healthy.txt ".open absent.txt"
    expect 0 shell <<<".open deadlock.txt"
    contains "$output" "1 finding"
}

@test "a saved case changes only through .save, which keeps the user's tables" {
    expect 1 --db saved.case deadlock.txt
    cp saved.case before.case
    shell 2 saved.case "CREATE TABLE notes AS SELECT 1 AS a;" ".open healthy.txt" "DELETE FROM threads;" \
        "DROP VIEW frames;" "ATTACH 'saved.case' AS s;" "VACUUM INTO 'made';"
    contains "$stderr" "'threads' is part of the case, and can only be read"
    same "$(grep -c '^triage:' <<<"$stderr")" 4
    cmp saved.case before.case

    shell 0 saved.case "CREATE TABLE notes AS SELECT 1 AS a;" ".save saved.case" ".save spare.case" \
        "INSERT INTO notes VALUES (2);" ".save saved.case"
    same "$(sqlite3 saved.case "SELECT sum(a) FROM notes")" 3
}

@test ".save adds to another case, and replaces no other file" {
    expect 1 --db other.case deadlock.txt
    shell 2 stuck-compile.txt ".save other.case" ".save healthy.txt" ".save stuck-compile.txt"
    same "$(sqlite3 other.case "SELECT rule FROM findings")" "$(value "SELECT rule FROM findings" deadlock.txt stuck-compile.txt)"
    diff -r . "$ROOT/tests/fixtures" --exclude other.case
}

@test ".save says why each table was left out, and takes no dash for a name" {
    expect 1 --db other.case deadlock.txt
    shell 0 healthy.txt "CREATE TEMP TABLE brief (a);" ".save other.case"
    contains "$stderr" "'brief' was not saved: it is temporary"
    shell 2 crash.txt "CREATE TABLE notes (a);" ".save other.case" ".save -"
    contains "$stderr" "'notes' was not saved: your tables go only into a new case"
    contains "$stderr" "cannot go to standard output"
    [ ! -e ./- ]
}

@test ".rule saves a query as a rule that passes its tests, and .rules reloads it" {
    shell 0 deadlock.txt "SELECT name, state, count(*) FROM threads WHERE name = 'audit' GROUP BY 1; -- why" ".rule mine"
    contains "$output" "mine: audit, state = blocked, column_3 = 1"
    expect 0 rules test mine.sql
    same "${lines[-1]}" "2 passed, 0 failed"

    # The file is edited once the shell has run it.
    mkfifo commands
    "$TRIAGE" shell deadlock.txt <commands >seen &
    {
        echo ".rules mine.sql"
        timeout 20 bash -c 'until [ -s seen ]; do sleep 0.05; done'
        sed -i "s/= 'audit'/= 'main'/" mine.sql
        printf '%s\n' .rules "SELECT count(*) FROM findings;"
    } >commands
    wait $!
    same "$(grep -o 'mine: [a-z]*,' seen | xargs) $(tail -n 1 seen | xargs)" "mine: audit, mine: main, 2"
}

@test "rules that are loaded late give the findings that they would have given from the start" {
    printf '%s\n' "-- rule: mine" "-- title: Mine" "-- severity: warning" "" \
        "SELECT id AS thread_id, name AS message FROM threads WHERE name = 'audit';" >mine.sql
    sed 's/^-- rule: mine/-- rule: contention/' mine.sql >replacing.sql
    sed 's/^-- title: Mine/&\n-- after: */' mine.sql >last.sql
    query="SELECT id, rule, caused_by, signature FROM findings UNION ALL SELECT 0, * FROM rule_runs;"
    for file in mine.sql replacing.sql last.sql; do
        shell 0 deadlock.txt ".rules $file" ".mode csv" ".once late.csv" "$query"
        printf '%s\n' ".mode csv" "$query" | "$TRIAGE" shell --rules "$file" deadlock.txt >early.csv
        contains "$(cat early.csv)" "$(sed -n 's/^-- rule: //p' "$file"),ran"
        diff early.csv late.csv
        rm late.csv
    done
}

@test ".rule refuses what would not work, or would replace something" {
    echo mine >taken.sql
    shell 2 deadlock.txt ".rule early" "SELECT 1;" ".rule taken" ".rule deadlock" \
        "CREATE VIEW mine AS SELECT 1;" "SELECT * FROM mine;" ".rule late" \
        "SELECT 'm' AS message, 'high' AS severity;" ".rule high"
    same "$(grep -c '^triage:' <<<"$stderr") $(echo ./*.sql) $(cat taken.sql)" "5 ./taken.sql mine"
}

@test ".rule knows a table of the user's however it is spelt, and an alias from a table" {
    shell 2 deadlock.txt "CREATE TABLE mine AS SELECT 1 AS a;" "CREATE TEMP VIEW own AS SELECT * FROM threads;" \
        'SELECT name FROM threads, "MINE";' ".rule quoted" "SELECT count(*) FROM [own];" ".rule counted" \
        "SELECT name AS mine FROM threads AS own WHERE name = 'audit';" ".rule alias"
    same "$(grep -c 'which is your own' <<<"$stderr") $(echo ./*.sql)" "2 ./alias.sql"
}

@test "no command lets a control character through" {
    sed 's/"refund"/"re\x1b[2Jfund"/' deadlock.txt >nasty.txt
    shell 0 nasty.txt .findings ".finding 1" .threads ".thread fund" .locks ".why audit" .stacks .top ".mode line" .threads
    contains "$output" 're\x1b[2Jfund'
    lacks "$output" $'\x1b'
}
