#!/usr/bin/env bats
# Saved cases, and keeping the user's files safe.
# shellcheck disable=SC2154  # bats sets output and stderr

load helpers

# untouched FILE MESSAGE ARGUMENT...: the command is refused, and the file is as it was.
untouched() {
    local file=$1 message=$2 before
    shift 2
    before=$(cksum <"$file")
    expect 2 "$@"
    contains "$stderr" "$message"
    same "$(cksum <"$file")" "$before"
}

@test "a saved case gives the same report without its files, from a pipe too" {
    expect 1 --db all.case --format json series deadlock.txt
    first=$output
    rm -r series deadlock.txt
    expect 1 --format json all.case
    same "$output" "$first"
    expect 1 --format json - < <(cat all.case)
    same "$output" "$first"
}

@test "a saved case works in stock sqlite3, and holds no secret" {
    expect 1 --db all.case healthy.txt deadlock.txt
    same "$(sqlite3 all.case 'PRAGMA application_id' 'PRAGMA user_version' 'PRAGMA integrity_check')" \
        $'1414678849\n1\nok'
    same "$(sqlite3 all.case "SELECT rule, function FROM findings
                              JOIN finding_threads ON finding_id = id JOIN frames USING (thread_id)
                              WHERE role = 'victim' AND depth = 0")" "deadlock|shop.Account.balance"
    run -1 grep -a -e hunter2 -e s3cr3t -e tok-12345 all.case
}

@test "adding to a case extends its series, and adding twice adds nothing" {
    expect 0 --db hang.case series/b.txt
    expect 1 --db hang.case series/a.txt
    cp series/a.txt renamed.txt
    expect 1 --db hang.case series/a.txt renamed.txt
    same "$(sqlite3 hang.case 'SELECT count(*) FROM dumps' 'SELECT count(*) FROM findings')" $'2\n1'
}

@test "cases combine with each other and with files" {
    expect 0 --db a.case series/a.txt
    expect 0 --db b.case series/b.txt
    same "$(value 'SELECT count(*), count(DISTINCT process_id) FROM dumps' a.case b.case series)" 3,1
}

@test "a case inside the directory that feeds it is not read back" {
    expect 1 --db series/hang.case series
    expect 1 --db series/hang.case series
    same "$(sqlite3 series/hang.case 'SELECT count(*) FROM dumps')" 3
}

@test "a link that leads nowhere is neither replaced nor written through" {
    ln -s absent dangling
    ln -s circular circular
    for option in --db -o; do
        expect 2 $option dangling healthy.txt
        contains "$stderr" "a link that leads nowhere"
        expect 2 $option circular healthy.txt
        expect 125 run --timeout 10 $option dangling -- touch started
    done
    same "$(readlink dangling circular)" $'absent\ncircular'
    [ ! -e absent ]
    [ ! -e started ]
}

@test "--db and -o may not name an input, by any path" {
    ln healthy.txt hard.txt
    ln -s healthy.txt soft.txt
    for option in --db -o; do
        for name in healthy.txt ./series/../healthy.txt hard.txt soft.txt; do
            untouched healthy.txt "$option names one of the inputs" $option $name healthy.txt
        done
    done
    # shellcheck disable=SC2094  # that is the mistake under test
    untouched healthy.txt "names one of the inputs" -o healthy.txt - <healthy.txt
    expect 0 --db a.case healthy.txt
    untouched a.case "names one of the inputs" --db a.case a.case
}

@test "-o may not name evidence, a rule file or the case" {
    untouched series/a.txt "may hold evidence" -o series/a.txt series
    untouched series/a.txt "may hold evidence" -o series/*
    gzip crash.txt
    untouched crash.txt.gz "may hold evidence" -o crash.txt.gz healthy.txt
    "$TRIAGE" rules show crash >crash.sql
    untouched crash.sql "names a rule file" --rules crash.sql -o crash.sql healthy.txt
    expect 2 --db new.case -o ./new.case healthy.txt
    [ ! -e new.case ]
}

@test "-o replaces an earlier report" {
    for format in text json text; do
        expect 1 -o series/report --format $format series deadlock.txt
    done
    contains "$(cat series/report)" "2 problems found."
}

@test "--db refuses a file that is not a case" {
    sqlite3 other.db 'CREATE TABLE t (x)'
    : >empty
    for file in other.db empty crash.txt; do
        untouched $file "is not a triage case" --db $file healthy.txt
    done
}

@test "a damaged case is an error, not a crash" {
    expect 0 --db a.case healthy.txt
    head -c 30000 a.case >cut.case
    untouched cut.case "cut.case: " cut.case
    untouched cut.case "cut.case" --db cut.case crash.txt
}

@test "a case with altered tables or missing rows is refused, never taken for healthy" {
    expect 1 --db good.case deadlock.txt
    for change in 'UPDATE waits SET lock_id = lock_id + 99' 'DROP TABLE history' \
        'DROP TABLE input_text; CREATE VIEW input_text AS SELECT input_line(1, 1) AS text' \
        'DROP INDEX threads_by_identity; UPDATE threads SET identity = 1'; do
        cp good.case bad.case
        sqlite3 bad.case "$change"
        untouched bad.case "bad.case: " bad.case crash.txt
        contains "$output" crashed
        untouched bad.case "the case is damaged" --db bad.case crash.txt
    done
}

@test "adding to a case keeps its mode and its user's own tables" {
    expect 0 --db a.case healthy.txt
    sqlite3 a.case "CREATE TABLE notes (text); INSERT INTO notes VALUES ('mine')" \
        'PRAGMA page_size = 8192' VACUUM
    chmod 600 a.case
    expect 1 --db a.case crash.txt
    same "$(stat -c %a a.case) $(sqlite3 a.case 'SELECT * FROM notes')" "600 mine"
}

@test "a damaged copy does not keep the clean file out" {
    sed '60i junk' healthy.txt >junk.txt
    expect 0 --db a.case junk.txt
    expect 0 --db a.case healthy.txt
    same "$(value 'SELECT path FROM dumps JOIN dump_series ON id = dump_id WHERE sequence' a.case)" \
        healthy.txt
}

@test "-o /dev/stdout adds to the log that stdout is appended to" {
    echo earlier >log
    "$TRIAGE" -o /dev/stdout healthy.txt >>log
    same "$(head -n 2 log)" $'earlier\nNo problem found.'
}

@test "no case is made when there is no evidence" {
    expect 2 --db a.case absent.txt
    [ ! -e a.case ]
}
