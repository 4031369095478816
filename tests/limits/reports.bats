#!/usr/bin/env bats
# The limits on what reports show.
# shellcheck disable=SC2154,SC2016  # bats and the helpers set variables; other shells expand some

load helpers

# write_findings COUNT [SELECTED]: r.sql, whose findings are warnings.
write_findings() {
    cat >r.sql <<END
-- rule: many
-- title: t
-- severity: warning
-- after: *
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT $1)
SELECT i AS key, (SELECT min(id) FROM dumps) AS dump_id, ${2:-"'finding ' || i AS message"} FROM n;
END
}

html() {
    run --separate-stderr "$TRIAGE" --format html "$@"
    [ "$status" -le 1 ]
}

@test "evidence" {
    limit "Evidence shown for a finding"
    write_findings 1 "'m' AS message, (SELECT group_concat(cite(1, line), '')
        FROM (SELECT input_line AS line FROM frames LIMIT $first + 1)) AS evidence"
    sed -i "s/Object.wait/$(repeat "$second" y)/" healthy.txt
    for format in text markdown; do
        expect 1 --rules r.sql --format $format healthy.txt
        contains "$output" "1 more"
        contains "$output" "yyy..."
    done
    expect 1 --rules r.sql --format json healthy.txt
    same "$(json '.findings[0].evidence | length')" $((first + 1))
}

@test "paths of a group" {
    limit "Paths shown for a group"
    for i in $(seq $((first + 1))); do
        synthetic rings "$i" 2 | tail -n 12 >"ring$i.txt"
    done
    expect 0 group ring*.txt
    contains "$output" " and 1 more"
}

@test "effects in Markdown" {
    limit "Effects of a story in Markdown"
    write_findings $((first + 1)) "'effect ' || i AS message, (SELECT min(id) FROM findings) AS caused_by"
    expect 1 --rules r.sql --format markdown deadlock.txt
    contains "$output" "- ... and 1 more"
}

@test "a message in Markdown" {
    limit "Message in Markdown"
    write_findings 1 "format('%.*c', $first + 1, 'y') AS message"
    expect 1 --rules r.sql --format markdown healthy.txt
    contains "$output" "$(repeat "$first" y)"
    lacks "$output" "$(repeat $((first + 1)) y)"
    contains "$output" "..."
}

@test "stories in HTML" {
    limit "Stories in HTML"
    write_findings $((first + 1))
    html --rules r.sql healthy.txt
    contains "$output" "$((first + 1)) problems found"
    contains "$output" "1 more are in --format json"
}

@test "wait graphs" {
    limit "Wait graphs in HTML"
    html <(synthetic rings $((first + 1)) 2)
    contains "$output" "1 more graphs are not drawn"
    html <(synthetic rings 1 $((second + 1)))
    contains "$output" "1 more threads are not drawn"
}

@test "threads over time" {
    limit "Threads over time in HTML"
    html <(synthetic javacores $((first + 1)) 2 1)
    contains "$output" "1 more series are not shown"
    contains "$output" "1 more processes are not shown"
    html <(synthetic javacores 1 $((second + 1)) $((third + 1)))
    contains "$output" "1 more dumps came earlier"
    contains "$output" "1 more threads are not shown"
}

@test "stacks" {
    limit "Stacks in HTML"
    html <(synthetic javacores 1 1 $((first + 1)) $((second + 1)))
    contains "$output" "1 more stacks are not shown"
    contains "$output" "... and 1 more"
}

@test "maps of steps" {
    limit "Maps of BP steps in HTML"
    for i in $(seq "$first"); do
        synthetic bp-gaps 1 "$i" >"$i.bp"
    done
    html ./*.bp
    lacks "$output" "are not"
    synthetic bp-gaps $((second + 1)) >0.bp
    html ./*.bp
    contains "$output" "1 more outputs are not shown"
    contains "$output" "more runs of damage are not listed"
}

@test "annotations" {
    limit "Annotations for GitHub Actions"
    write_findings $((first + 1)) "format('%.*c', $second + 1, 'y') AS message"
    GITHUB_ACTIONS=true expect 1 --rules r.sql healthy.txt
    same "$(grep -c '^::warning' <<<"$stderr")" "$first"
    contains "$stderr" "$(repeat "$second" y)"
    lacks "$stderr" "$(repeat $((second + 1)) y)"
    contains "$output" "$((first + 1)) problems found"
}

@test "the step summary" {
    limit "Step summary of GitHub Actions"
    write_deadlocks 30
    repeat $((first - 10000)) '\n' >summary.md
    GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md expect 1 many
    [ "$(stat -c %s summary.md)" -le "$first" ]
    grep -q "more left out" summary.md
}
