#!/usr/bin/env bats
# Cases of other versions. Each format-N.case.xz here stands for those that users have saved, and is
# never changed. A step that moves data may need an exception in same_rows.
# shellcheck disable=SC2154  # bats sets status, output and stderr

load ../cli/helpers

HERE=$BATS_TEST_DIRNAME

# for_each_format FUNCTION: calls it with that format's case as old.case, which must not change.
for_each_format() {
    local packed
    for packed in "$HERE"/format-*.case.xz; do
        rm -f ./*.case
        xz -dc "$packed" >old.case
        "$1"
        xz -dc "$packed" | cmp - old.case
    done
}

tables() {
    sqlite3 "$1" "SELECT name FROM sqlite_schema WHERE type IN (${2:-"'table'"}) AND name NOT LIKE 'sqlite_%'"
}

# The rules run again, so their results may differ.
tables_of_facts() {
    tables old.case "'table', 'view'" | grep -v -E '^(findings?(_.*)?|evidence|rule_runs)$'
}

# same_rows CASE: each column of old.case has the same values there.
same_rows() {
    local table columns
    for table in $(tables_of_facts); do
        columns=$(sqlite3 old.case "SELECT group_concat('\"' || name || '\"') FROM pragma_table_info('$table')")
        cmp <(sqlite3 -quote old.case "SELECT $columns FROM $table" | sort) \
            <(sqlite3 -quote "$1" "SELECT $columns FROM $table" | sort) || same "$table" "its old rows"
    done
}

has_rows_everywhere() {
    local table empty=()
    for table in $(tables old.case); do
        [ "$(sqlite3 old.case "SELECT count(*) FROM $table")" -gt 0 ] || empty+=("$table")
    done
    same "${empty[*]}" ""
}

@test "the format that we write has a saved case, and each has rows in every table" {
    expect 0 --db new.case healthy.txt
    xz -dc "$HERE/format-$(sqlite3 new.case 'PRAGMA user_version').case.xz" >latest.case
    same "$(tables latest.case | sort)" "$(tables new.case | sort)"
    for_each_format has_rows_everywhere
}

is_read_whole() {
    expect 1 --db merged.case old.case
    same "$stderr" ""
    same_rows merged.case

    cp old.case added.case
    expect 1 --db added.case old.case
    same "$stderr" ""
    same_rows added.case
}

@test "a case of each format is read whole, and can be added to" {
    for_each_format is_read_whole
}

tells_its_story() {
    local family
    expect 1 --format json old.case
    same "$(json '.failed + .unread')" "[]"
    for family in deadlock crash long-compile non-progressing-loop stalled-log bp-damaged; do
        contains " $(problems)" " $family"
    done
    same "$("$TRIAGE" --format json - <old.case | jq -c .findings)" "$(json .findings)"
}

@test "its problems are still found, also when it comes through a pipe" {
    for_each_format tells_its_story
}

knows_its_dumps() {
    same "$(value 'SELECT count(*) FROM dumps' old.case deadlock.txt series)" \
        "$(value 'SELECT count(*) FROM dumps' old.case)"
}

@test "a dump that it holds is known when it comes again, so hashes have not changed" {
    for_each_format knows_its_dumps
}

@test "a case from a newer triage is refused, untouched" {
    expect 0 --db new.case healthy.txt
    format=$(($(sqlite3 new.case 'PRAGMA user_version') + 1))
    sqlite3 new.case "PRAGMA user_version = $format; DROP TABLE waits"
    tar -czf packed.tar.gz new.case
    before=$(ls -A && cksum new.case)

    for arguments in new.case packed.tar.gz '--db new.case crash.txt' 'group new.case' \
        'shell new.case' 'query VALUES(1) new.case'; do
        # shellcheck disable=SC2086  # several words
        expect 2 $arguments
        contains "$stderr" "the case has format $format, and this triage reads up to $((format - 1)): use a newer triage"
    done
    same "$(ls -A && cksum new.case)" "$before"
}
