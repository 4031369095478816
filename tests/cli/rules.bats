#!/usr/bin/env bats
# triage rules, and the options that choose and tune rules.
# shellcheck disable=SC2154  # bats sets output, lines and stderr

load helpers

# The example in the manual is the rule under test.
write_example() {
    awk '/^```$/ { inside = 0 } /^-- rule:/ { inside = 1 } inside' "$ROOT/docs/rules.md" >"$1"
}

@test "the built-in rules pass their tests, and none passes for having the wrong kind of input" {
    expect 0 rules test
    [[ ${lines[-1]} =~ ^[1-9][0-9]+\ passed,\ 0\ failed$ ]]
    same "$(grep -E 'only where (java|hotspot|hs_err|native|process|bp|log)\w*_(dumps|outputs)' <<<"$output")" ""
}

@test "every built-in rule has advice, false positives, a test that fires and a near miss" {
    for file in "$ROOT"/analyzers/rules/*.sql; do
        for line in 'advice:' 'false-positives:' 'expect:' 'expect-none$\|expect-severity: note'; do
            same "$file $(grep -c -m 1 -e "^-- \($line\)" "$file")" "$file 1"
        done
    done
}

@test "list gives every rule, and the manual has each" {
    expect 0 rules list --format json
    same "$(json length)" "$(find "$ROOT/analyzers/rules" -name '*.sql' | wc -l)"
    for rule in $(json '.[].rule'); do
        contains "$(cat "$ROOT"/docs/{findings,bp}.md)" "\`$rule\`"
    done
}

@test "show prints a file that can replace the built-in rule" {
    expect 0 rules show deadlock
    same "$output" "$(cat "$ROOT/analyzers/rules/deadlock.sql")"
    echo "${output//s deadlocked:/s knotted:}" >mine.sql
    expect 1 --rules mine.sql deadlock.txt
    contains "$output" "are knotted"
    lacks "$output" "are deadlocked"
}

@test "the manual's example passes its tests and fires, from a file or a directory" {
    mkdir mine
    write_example mine/example.sql
    echo "not a rule" >mine/README
    expect 0 rules test mine
    same "${lines[-1]}" "2 passed, 0 failed"
    for path in mine mine/example.sql; do
        expect 1 --format json --rules $path --set busy-thread.min_cpu_s=3 healthy.txt
        same "$(problems) $(threads_of busy-thread culprit)" "busy-thread order-1"
    done
    check_evidence
}

@test "a failed test shows expected beside found" {
    write_example example.sql
    sed -i 's/^-- expect: .*/-- expect: something else/' example.sql
    expect 1 rules test example.sql
    contains "$output" "FAIL busy-thread"
    contains "$output" "something else"
    contains "$output" "found:    warning, likely: worker"
}

@test "--disable takes a rule or a family" {
    expect 0 --disable deadlock deadlock.txt
    contains "$output" "Not checked: deadlock, deadlock.reported, deadlock.self (disabled)."
    expect 1 --format json --disable long-compile --disable unreliable-evidence stuck-compile.txt
    same "$(json '[.findings[].rule]')" '["gc-blocked-by-compile","unowned-lock-waited"]'
    expect 2 --disable deadlok deadlock.txt
    contains "$stderr" "there is no rule 'deadlok'"
}

@test "--set changes a parameter, and refuses a slip" {
    expect 0 --set non-progressing-loop.min_cpu_share=0.999 series
    expect 0 --set unowned-lock-waited.max_cpu_s=1 healthy.txt
    expect 2 --set contention.min_blocked=many healthy.txt
    contains "$stderr" "expected a number"
    expect 2 --set contention.minimum=3 healthy.txt
    contains "$stderr" "no parameter 'minimum'"
    expect 2 --set contention healthy.txt
    contains "$stderr" "RULE.PARAM=VALUE"
}

@test "a wrong rule file gives its name, line and fault, and the others still report" {
    printf -- '-- rule: typo\n-- title: t\n-- severity: note\nSELECT nmae AS message FROM threads\n' \
        >typo.sql
    printf -- '-- rule: grave\n-- title: t\n-- severity: fatal\n' >header.sql
    expect 2 --rules typo.sql --rules header.sql deadlock.txt
    contains "$stderr" "typo.sql:4:8: no such column: nmae; did you mean 'name'?
    4 | SELECT nmae AS message FROM threads
      |        ^"
    contains "$stderr" "header.sql:3:14: expected the severity"
    contains "$output" "deadlocked"
    contains "$output" "Not checked: typo (the rule failed)"
    for action in list test; do
        expect 2 rules $action --rules typo.sql
        contains "$stderr" "typo.sql:4"
    done
    expect 2 --rules absent.sql healthy.txt
    contains "$stderr" "absent.sql: No such file"
}

@test "a rule that fails keeps the verdict from being clean" {
    printf -- '-- rule: typo\n-- title: t\n-- severity: note\nSELECT nmae AS message\n' >typo.sql
    expect 2 --rules typo.sql healthy.txt
    lacks "$output" "No problem found."
}

@test "a faulty replacement takes no other rule with it" {
    "$TRIAGE" rules show long-compile | sed '1a -- after: nothing' >mine.sql
    expect 2 --rules mine.sql stuck-compile.txt
    same "${stderr%%$'\n'*}" "triage: mine.sql:2:11: there is no rule 'nothing'; see 'triage rules list'"
    contains "$output" "cannot collect garbage"
}

@test "a NUL in a rule is placed" {
    printf -- '-- rule: r\n-- severity: note\n-- title: a\n--   b\0c\nSELECT 1 FROM x\n' >r.sql
    expect 2 --rules r.sql healthy.txt
    contains "$stderr" "r.sql:4:7: expected UTF-8 text"
}

@test "a test's rows can only be inserted" {
    printf -- '-- rule: r\n-- title: t\n-- severity: note\nSELECT 1 AS message;\n' >r.sql
    printf -- "-- test: t\n-- expect: 1\n--+ ATTACH 'made' AS made;\n" >>r.sql
    expect 2 rules test r.sql
    contains "$stderr" "r.sql:5:10: the test's rows: not authorized"
    [ ! -e made ]
}

@test "a misspelt column is pointed out" {
    printf -- '-- rule: r\n-- title: t\n-- severity: note\nSELECT 1 AS message, 1 AS thread\n' >r.sql
    expect 0 --rules r.sql healthy.txt
    contains "$stderr" "r.sql:4:27: warning: the column 'thread'"
}

@test "a rule may follow from another's finding, but not in a circle" {
    header='-- rule: %s\n-- title: t\n-- severity: note\n-- after: %s\n'
    query="SELECT 'so' AS message, max(id) AS caused_by FROM findings WHERE rule = '%s'\n"
    # shellcheck disable=SC2059  # the variables are the format
    write() { printf -- "$header$query" "$1" "$2" "$2" >"$1.sql"; }
    write a b
    write b deadlock
    expect 1 --format json --rules a.sql --rules b.sql deadlock.txt
    same "$(json '[.findings[] | .rule, .caused_by]')" '["deadlock",null,"b",1,"a",2]'
    write b a
    expect 2 --rules a.sql --rules b.sql deadlock.txt
    contains "$stderr" "form a circle"
}

@test "a user's list of names adds to the built-in one, and a fault in it is placed" {
    printf '%s\n' '3XMTHREADINFO "w" J9VMThread:0x1, state:R' \
        '4XESTACKTRACE at app/Inbox.next(Inbox.java:3)' >worker.txt
    sql="SELECT activity, is_idle FROM thread_activity"
    same "$(value "$sql" worker.txt)" running,0
    mkdir mine
    for name in app.Inbox.next 'app.Inbox.*' '*.Inbox.next'; do
        printf '# Ours\r\n[idle: at its inbox]\r\n  %s\r\n' "$name" >mine/ours.names
        same "$(value "$sql" --rules mine worker.txt)" "at its inbox,1"
    done

    printf '\napp.Inbox.next\n' >mine/ours.names
    expect 2 --rules mine worker.txt
    contains "$stderr" "ours.names:2:1: expected a line such as ["
}

@test "a rule that looks for names runs only where one is on a stack" {
    printf '# Ours\r[inboxes]\rapp.Inbox.next\n' >ours.names
    printf '%s\n' '-- rule: inbox' '-- title: An inbox' '-- severity: warning' '-- looks-for: inboxes' \
        "SELECT 'found' AS message" >inbox.sql
    echo '4XESTACKTRACE at app/Inbox.next(Inbox.java:3)' >worker.txt
    expect 1 --rules ours.names --rules inbox.sql worker.txt
    expect 0 --rules ours.names --rules inbox.sql healthy.txt
    expect 0 rules explain inbox --rules ours.names --rules inbox.sql healthy.txt
    contains "$output" "inboxes: on no stack"
    expect 2 --rules inbox.sql healthy.txt
    contains "$stderr" "there is no list of names 'inboxes'"
}
