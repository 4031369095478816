#!/usr/bin/env bats
# The shell in a real pseudo-terminal, whose screen tmux keeps.

load helpers

tmux_here() {
    tmux -u -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@"
}

teardown() {
    tmux_here kill-server 2>/dev/null || true
}

screen() {
    tmux_here capture-pane -p -S - -t "$SESSION"
}

# wait_for REGEX: until some line of the screen matches.
wait_for() {
    for _ in {1..300}; do
        ! screen | grep -qE -- "$1" || return 0
        sleep 0.05
    done
    printf 'never saw: %s\non:\n%s\n' "$1" "$(screen)" >&2
    return 1
}

# start COLUMNS INPUT [VARIABLE=VALUE...]
start() {
    SESSION=s$((++SESSION_COUNT))
    tmux_here new-session -d -s "$SESSION" -x "$1" -y 40 \
        env LC_ALL=C.UTF-8 INPUTRC=/dev/null PAGER= XDG_STATE_HOME="$PWD/state" "${@:3}" \
        bash -c "'$TRIAGE' shell $2; echo ended \$?; cat"
    wait_for '^triage>'
}

keys() {
    tmux_here send-keys -t "$SESSION" "$@"
}

# A last semicolon would end tmux's own command, so a space follows the text.
enter() {
    keys -l -- "$1 "
    keys Enter
}

@test "it opens with what was loaded, the findings and things to try, and Ctrl-D ends it" {
    start 100 deadlock.txt
    contains "$(screen)" "Read 1 javacore: 5 threads."
    contains "$(screen)" "1. error: "
    contains "$(screen)" "Try .finding 1, .why audit or .stacks."
    enter "SELECT absent;"
    wait_for 'no such column'
    keys C-d
    wait_for '^ended 0'
}

# completes TYPED LINE: Tab after the first gives the second.
completes() {
    keys -l -- "$1"
    keys Tab
    wait_for "^triage> $2\$"
    keys C-u
}

@test "Tab completes commands, tables, columns, functions, threads, rules and paths" {
    start 100 stuck-compile.txt
    completes ".stac" '\.stacks'
    completes "SELECT * FROM wait_gr" 'SELECT \* FROM wait_graph'
    completes "SELECT 1 FROM threads WHERE cpu_s" '.*WHERE cpu_seconds'
    completes "SELECT 1 FROM locks AS l WHERE l.owner_t" '.*l\.owner_thread_id'
    completes "SELECT format_dur" 'SELECT format_duration\('
    completes ".why JIT Compilation Th" '\.why JIT Compilation Thread-00'
    completes ".thread ma" '\.thread main'
    completes "SELECT 'ma" "SELECT 'main'"
    completes ".findings gc-b" '\.findings gc-blocked-by-compile'
    completes ".open ser" '\.open series/'
    completes ".open series/b" '\.open series/b.txt'
}

@test "a statement takes several lines, and history has it whole in the next shell" {
    start 100 healthy.txt
    enter "SELECT 6 -- six"
    wait_for '^   \.\.\.>'
    enter "  * 7 AS answer;"
    wait_for '^ +42$'
    enter .quit
    wait_for '^ended 0'
    same "$(stat -c %a state/triage/history)" 600

    start 100 healthy.txt
    keys Up Up
    wait_for '^triage> SELECT 6 \* 7 AS answer;'
    keys Enter
    wait_for '^ +42$'
}

@test "Ctrl-C drops a half-typed statement or stops a query, and keeps the shell and its case" {
    start 100 healthy.txt
    enter "SELECT 'unfinished"
    wait_for '^   \.\.\.>'
    keys C-c
    wait_for '\^C'
    enter "SELECT 'go' AS word; CREATE TABLE t AS WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n;"
    wait_for '^go$'
    keys C-c
    wait_for 'interrupted'
    enter "SELECT count(*) || ' threads' FROM threads;"
    wait_for '^5 threads$'
}

@test "tables fit a narrow window, wide characters included" {
    sed -i 's/"order-1"/"注文を処理するとても長い名前のスレッド-1"/' healthy.txt
    start 30 healthy.txt
    enter "SELECT name, 777 AS n FROM threads;"
    wait_for '^注文.*….*-1 +777$'
    same "$(screen | grep -c ' 777$')" 5
    same "$(screen | grep ' 777$' | while IFS= read -r line; do LC_ALL=C.UTF-8 wc -L <<<"$line"; done | sort -u)" 30

    enter "SELECT * FROM threads LIMIT 1;"
    wait_for '^ +name = main$'
}

@test "only long output goes through the pager" {
    start 100 healthy.txt PAGER="sed 's/^/paged /'"
    enter "SELECT 'short';"
    wait_for '^short$'
    enter ".schema bp_%"
    wait_for '^paged \);'
}
