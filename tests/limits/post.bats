#!/usr/bin/env bats
# The limits of triage post, against a loopback server.
# shellcheck disable=SC2154,SC2016  # bats and the helpers set variables; other shells expand some

load helpers

fault() {
    printf '%s\n' "$@" >>service/faults
}

# has_cut_comment SIZE COUNT: it fills most of SIZE, and counts all the problems.
has_cut_comment() {
    same "$(comments length)" 1
    comments '.[0].body' >body.md
    [ "$(stat -c %s body.md)" -le $(($1 + 1)) ]
    [ "$(stat -c %s body.md)" -gt $(($1 / 3)) ]
    grep -q "$2 problems found" body.md
    grep -q "more left out" body.md
    python3 -B "$ROOT/tests/ci/check_markdown.py" body.md
}

@test "a large report loses whole findings, and more of them if the server still refuses" {
    limit "Body of a comment"
    on_github
    write_deadlocks 100
    expect 0 post --github many
    has_cut_comment "$first" 100

    fault "PATCH . limit! 9000"
    rm many/1.txt
    expect 0 post --github many
    has_cut_comment 9100 99
}

@test "a large report for GitLab" {
    costly "the test before takes the same path"
    limit "Body of a comment"
    on_gitlab
    write_deadlocks 250
    expect 0 post --gitlab many
    has_cut_comment "$second" 250
}

@test "a request with no answer" {
    limit "Time for a request"
    on_github
    # The server holds on for 10 s, which is then 100.
    hurry 10
    fault "GET comments done-then-hang"
    SECONDS=0
    expect 2 post --github --max-wait 0 deadlock.txt
    contains "$stderr" "Timeout was reached"
    [ $SECONDS -ge $((first / 10)) ]
}

@test "tries of a request" {
    limit "Tries of a request"
    on_github
    fault "GET comments status! 429 Retry-After=0"
    expect 2 post --github deadlock.txt
    contains "$stderr" "tried $first times"
    same "$(count_requests "GET .*comments")" "$first"
    same "$(comments length)" 0
}

@test "tries to make a comment" {
    limit "Tries to make a comment"
    on_github
    hurry 20
    fault "POST . status! 502"
    expect 2 post --github --timeout 1h deadlock.txt
    contains "$stderr" "tried $first times"
    same "$(count_requests POST)" "$first"
}

@test "waiting between tries" {
    limit "Waiting between tries, in all"
    on_github
    fault "GET comments status 429 Retry-After=$((first + 1))"
    expect 2 post --github deadlock.txt
    contains "$stderr" "would pass --max-wait"

    fault "POST . status 403 You have exceeded a secondary rate limit"
    GITHUB_STEP_SUMMARY=summary expect 2 post --github --max-wait 59 deadlock.txt
    contains "$stderr" "to wait 1 min for another try would pass --max-wait"
    [ ! -e summary ]
}

@test "endless redirects" {
    limit "Redirects of a request"
    on_github
    fault "GET comments redirect! 302 $url"
    expect 2 post --github deadlock.txt
    contains "$stderr" "redirected more than $first times"
}

@test "endless pages" {
    limit "Pages of comments"
    on_github
    fault "GET comments link! $url/repos/owner/name/issues/7/comments"
    expect 2 post --github deadlock.txt
    contains "$stderr" "more than $first pages of comments"
    same "$(count_requests POST)" 0
}

@test "twins of our comment" {
    limit "Twins of our comment that are removed"
    on_github
    hurry 20
    expect 0 post --github --timeout 1h deadlock.txt
    comments "[.[0] + {id: range(1; $first + 3)}]" >twins.json
    mv twins.json service/comments.json
    expect 0 post --github --timeout 1h deadlock.txt
    same "$(comments length)" 2
    expect 0 post --github --timeout 1h deadlock.txt
    same "$(comments length)" 1
}

@test "a huge answer" {
    costly "it holds all of that"
    limit "Answer from the server"
    on_github
    fault "GET comments flood $((first + 1))"
    expect 2 post --github --max-wait 0 deadlock.txt
    contains "$stderr" "the answer is too large"
    same "$(count_requests POST)" 0
}

@test "a huge event" {
    limit "GitHub's file of the event"
    on_github
    repeat "$first" ' ' >>event.json
    expect 2 post --github deadlock.txt
    contains "$stderr" "--pr"
    expect 0 post --github --pr 7 deadlock.txt
}
