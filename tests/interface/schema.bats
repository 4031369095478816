#!/usr/bin/env bats
# The JSON Schemas in docs/, against real output.
# shellcheck disable=SC2154,SC2030,SC2031  # bats sets output

load ../cli/helpers

CORES=${CORES:-$ROOT/build/cores}
BP_SAMPLES=${BP_SAMPLES:-$ROOT/build/bp}
JAVA_DUMPS=${JAVA_DUMPS:-$ROOT/build/java}

# validate report|groups ARGUMENT...
validate() {
    /usr/bin/python3 -B "$BATS_TEST_DIRNAME/validate.py" "$ROOT/docs/$1.schema.json" "${@:2}"
}

# report STATUS NAME ARGUMENT...: makes NAME.json.
report() {
    expect "$1" --format json -o "$2.json" "${@:3}"
}

write_known_file() {
    echo "$(value 'SELECT signature FROM findings LIMIT 1' deadlock.txt) bug-1" >known
}

report_on_text() {
    report 1 javacores ./*.txt series
    report 1 hotspot "$JAVA_DUMPS"/ClassInit-cycle.[123] "$ROOT"/tests/java/samples/jdk*
    java -Xmx16m -XX:-CreateCoredumpOnCrash -XX:+CrashOnOutOfMemoryError -XX:ErrorFile=hs_err.log \
        -cp "$JAVA_DUMPS/classes" Scenes hoard || true
    report 1 hs_err hs_err.log
    eu-stack --core "$CORES/O2/abba.core" -e "$CORES/O2/hangs" >stacks.log
    report 0 backtrace --fail-on never stacks.log
    mkdir logs
    python3 -B "$ROOT/tests/cli/write_log.py" logs 6
    report 0 logs --fail-on never logs
}

report_on_binaries() {
    report 1 cores "$CORES"/O2/{abba,null-read}.core "$CORES/aarch64/abba-O2.core"
    head -c 100000 "$CORES/O2/abba.core" >cut.core
    report 0 cut-core --fail-on never cut.core
    report 1 bp "$BP_SAMPLES"/made/{a1_zlib,a1_no_index,bp4_data_truncated,bp5_kill_in_data}
    tar -czf series.tar.gz series
    report 0 archive --fail-on never --db saved.case series.tar.gz
    report 0 case --fail-on never saved.case
}

report_on_runs() {
    report 3 exit run --timeout 5m -- sh -c 'exit 3'
    # shellcheck disable=SC2016  # for the inner shell
    report 137 signal run --timeout 5m -- sh -c 'kill -KILL $$'
    report 124 timeout run --timeout 0.2 --samples 1 -- sleep 300
    report 124 stall run --stall 0.2 --samples 1 -- sleep 300
}

report_on_trouble() {
    head -c 3000 deadlock.txt >cut.dump
    printf '%s\n' '-- rule: failing' '-- title: Fails' '-- severity: note' \
        'SELECT absent AS message' >failing.sql
    write_known_file
    report 2 trouble --rules failing.sql --known known cut.dump deadlock.txt absent
}

@test "reports on every kind of input match the schema, and between them have all its fields" {
    report_on_text
    report_on_binaries
    report_on_runs
    report_on_trouble
    validate report --exhaustive ./*.json
    same "$(jq -r '.dumps[].kind' ./*.json | sort -u)" \
        "$(jq -r '."$defs".dump.properties.kind.examples[]' "$ROOT/docs/report.schema.json" | sort)"
}

@test "groups match their schema" {
    write_known_file
    report 0 groups group --known known ./*.txt series "$CORES/O2/abba.core" "$BP_SAMPLES/made/a1_no_index"
    report 0 none group healthy.txt
    validate groups --exhaustive groups.json none.json
}

# refuses FILTER TEXT: the report in good.json, changed by the filter.
refuses() {
    jq "$1" good.json >bad.json
    run -1 validate report bad.json
    contains "$output" "$2"
}

@test "a wrong report is refused" {
    report 1 good deadlock.txt
    validate report good.json
    refuses '.format = 2' '$.format: 1 was expected'
    refuses 'del(.dumps)' "'dumps' is a required property"
    refuses '.findings[0].severity = "fatal"' "'fatal' is not one of"
    refuses '.findings[0].evidence[0].line = "7"' "is not of type 'integer', 'null'"
    refuses '.findings[0].threads[0].extra = 1' 'does not describe and require .findings[].threads[].extra'
}
