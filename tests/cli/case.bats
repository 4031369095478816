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
    untouched series/a.txt "holds evidence" -o series/a.txt series
    untouched series/a.txt "holds evidence" -o series/*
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

@test "a case from a newer triage is refused" {
    expect 0 --db a.case healthy.txt
    sqlite3 a.case 'PRAGMA user_version = 99'
    untouched a.case "use a newer triage" a.case
    untouched a.case "use a newer triage" --db a.case crash.txt
}

@test "a damaged case is an error, not a crash" {
    expect 0 --db a.case healthy.txt
    head -c 30000 a.case >cut.case
    untouched cut.case "cut.case: " cut.case
    untouched cut.case "cut.case" --db cut.case crash.txt
}

@test "a failed save leaves the case as it was, and nothing beside it" {
    mkdir store
    expect 0 --db store/a.case healthy.txt
    before=$(cksum <store/a.case)
    limit=$(($(stat -c %s store/a.case) / 1024))
    run -2 bash -c "ulimit -f $limit; '$TRIAGE' --db store/a.case series ./*.txt"
    contains "$output" "cannot save store/a.case"
    contains "$output" "deadlocked"
    same "$(cksum <store/a.case)" "$before"

    run -2 bash -c "ulimit -f 8; '$TRIAGE' --db store/b.case healthy.txt"
    same "$(ls store)" a.case
}

@test "no case is made when there is no evidence" {
    expect 2 --db a.case absent.txt
    [ ! -e a.case ]
}
