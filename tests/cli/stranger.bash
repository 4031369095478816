# A rule that is not built in, and how it is stopped.
# shellcheck disable=SC2154,SC2034  # bats sets output and stderr, and the tests use ENDLESS

ENDLESS="WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"

write_rule() {
    printf -- '-- rule: stranger\n-- title: t\n-- severity: note\n%s\n' "$1" >r.sql
}

# is_stopped SQL MESSAGE [OPTION...]: the rule is named, the others report, and no file is made.
is_stopped() {
    write_rule "$1"
    local before
    before=$(ls -R)
    expect 2 --rules r.sql "${@:3}" deadlock.txt
    contains "$stderr" "r.sql:4:"
    contains "$stderr" "$2"
    contains "$output" "are deadlocked"
    contains "$output" "Not checked: stranger (the rule failed)"
    same "$(ls -R)" "$before"
}
