#!/usr/bin/env bats
# triage post, against a loopback server.
# shellcheck disable=SC2154  # bats and the helpers set variables
# shellcheck disable=SC2030,SC2031  # each test sets its own

load helpers

fault() {
    printf '%s\n' "$@" >>service/faults
}

has_one_comment() {
    same "$(comments length)" 1
    contains "$(comments '.[0].body')" "${1:-deadlocked}"
}

# seconds_between METHOD: from the first such request to the second.
seconds_between() {
    awk -v method="$1" '$2 == method { time[++n] = $1 } END { print int(time[2] - time[1] + 0.05) }' service/requests
}

# The life of a comment.
check_life() {
    expect 0 post "$1" healthy.txt
    same "$(comments length)" 0
    expect 0 post "$1" deadlock.txt
    has_one_comment
    expect 0 post "$1" deadlock.txt
    same "$(count_requests '(PATCH|PUT)')" 0
    expect 0 post "$1" stuck-compile.txt
    has_one_comment "still compiling"
    expect 0 post "$1" healthy.txt
    has_one_comment "triage: resolved"
    expect 0 post "$1" deadlock.txt
    has_one_comment
    expect 0 post "$1" --job other deadlock.txt
    same "$(comments length)" 2
}

@test "GitHub: one comment for a job is made, left alone, edited, resolved and reopened" {
    on_github
    check_life --github
}

@test "GitLab: the same" {
    on_gitlab
    check_life --gitlab
}

@test "options override the target" {
    serve service
    GITLAB_TOKEN=user-token expect 0 post --gitlab --api-url "$url/" --repo group/name --issue 7 deadlock.txt
    same "$(count_requests 'POST /projects/group%2Fname/issues/7/notes')" 1
    GH_TOKEN=actions-token GITHUB_REF=refs/pull/7/merge \
        expect 0 post --github --api-url "$url" --repo owner/name deadlock.txt
    same "$(count_requests 'POST /repos/owner/name/issues/7/comments')" 1
}

@test "what is missing from the target is named" {
    on_github
    GITHUB_API_URL='' expect 2 post --github deadlock.txt
    contains "$stderr" "set GITHUB_API_URL"
    GITHUB_TOKEN='' expect 2 post --github deadlock.txt
    contains "$stderr" "set GITHUB_TOKEN"
    GITHUB_EVENT_PATH=deadlock.txt expect 2 post --github deadlock.txt
    contains "$stderr" "give --pr or --issue"
    GITHUB_TOKEN=$'a\r\nX-Evil: 1' expect 2 post --github deadlock.txt
    expect 2 post --github --repo ../.. deadlock.txt
    expect 2 post deadlock.txt
    same "$(count_requests .)" 0
    expect 2 post --github --pr 8 deadlock.txt
    contains "$stderr" "it does not exist, or the token cannot see it"
}

@test "--dry-run prints the body, and sends nothing" {
    on_github
    GITHUB_TOKEN='' expect 0 post --github --dry-run deadlock.txt
    local body=$output
    same "$(count_requests .)" 0
    expect 0 post --github deadlock.txt
    same "$(comments '.[0].body')" "$body"
}

@test "ours is found on a late page, and a stranger's copy of the marker is left alone" {
    on_github
    export CI_API_V4_URL=$url CI_PROJECT_ID=42 CI_MERGE_REQUEST_IID=7 GITLAB_TOKEN=user-token GITHUB_TOKEN=user-token
    expect 0 post --github --dry-run deadlock.txt
    local marker=${lines[0]}
    for service in --github --gitlab; do
        jq -n --arg marker "$marker" \
            '[range(1; 251) | {id: ., by: "mallory", body: ($marker + "\nforged")}]
             | .[5] += {by: "robot", body: ("quoting\n" + $marker)} | .[240].by = "robot"' >service/comments.json
        expect 0 post $service deadlock.txt
        same "$(comments 'length')/$(comments '[.[] | select(.body | contains("deadlocked")) | .id] | join(" ")')" 250/241
    done
}

@test "an app's token, whose account we cannot ask for, still leaves one comment" {
    on_github
    export GITHUB_TOKEN=app-token-1
    expect 0 post --github stuck-compile.txt
    expect 0 post --github deadlock.txt
    has_one_comment
    expect 0 post --github healthy.txt
    contains "$stderr" "is by helper[bot]; if that is this token's app, give --author"
    expect 0 post --github --author 'helper[bot]' healthy.txt
    has_one_comment resolved
}

@test "rate limits are waited out: retry-after, and then the time of the reset" {
    on_github
    fault "POST . status 429 Retry-After=2"
    expect 0 post --github deadlock.txt
    has_one_comment
    [ "$(seconds_between POST)" -ge 2 ]

    local reset=$((EPOCHSECONDS + 4))
    fault "PATCH . status 403 X-RateLimit-Remaining=0 X-RateLimit-Reset=$reset"
    expect 0 post --github stuck-compile.txt
    has_one_comment compiling
    [ $EPOCHSECONDS -ge $reset ]
}

@test "redirects are followed on the configured host only" {
    serve elsewhere
    local elsewhere=$url
    on_github
    fault "GET ^/repos redirect 301 $url/moved" "POST ^/repos redirect 307 /moved"
    expect 0 post --github deadlock.txt
    has_one_comment
    fault "PATCH ^/repos redirect 302 /moved"
    expect 0 post --github stuck-compile.txt
    has_one_comment compiling

    for trap in "GET comments redirect 302 $elsewhere" "GET comments link $elsewhere/next" \
        "PATCH . redirect 307 ${elsewhere#http:}"; do
        fault "$trap"
        expect 2 post --github deadlock.txt
        contains "$stderr" "the token is not sent there"
    done
    http_proxy=$elsewhere all_proxy=$elsewhere no_proxy='' NO_PROXY='' expect 0 post --github deadlock.txt
    same "$(cat elsewhere/requests)" ""
}

@test "server errors and lost connections are tried again" {
    on_github
    fault "GET user drop" "GET comments status 503" "POST . status 500"
    expect 0 post --github deadlock.txt
    has_one_comment
    fault "PATCH . status 502" "PATCH . vanish"
    expect 0 post --github stuck-compile.txt
    has_one_comment compiling
}

@test "a POST that took effect unseen is not doubled" {
    on_github
    for trouble in done-then-fail done-then-hang late; do
        echo '[]' >service/comments.json
        fault "POST . $trouble"
        expect 0 post --github --timeout 2 deadlock.txt
        has_one_comment
    done
    same "$(count_requests POST)/$(count_requests DELETE)" 4/1
}

@test "without the whole list, nothing is posted" {
    on_github
    fault "GET comments garbage"
    expect 2 post --github deadlock.txt
    contains "$stderr" "something other than a list"
    fault "GET comments status! 500"
    expect 2 post --github --max-wait 1 deadlock.txt
    same "$(count_requests POST)" 0
}

@test "a read-only token falls back to the step summary" {
    on_github
    export GITHUB_TOKEN=read-only-token
    GITHUB_STEP_SUMMARY=summary expect 0 post --github deadlock.txt
    contains "$stderr" "in the step summary instead"
    grep -q deadlocked summary
    cp summary once
    GITHUB_STEP_SUMMARY=summary expect 0 post --github deadlock.txt
    cmp summary once
    expect 2 post --github deadlock.txt
    contains "$stderr" "pull-requests: write"
}

@test "the token is not printed when the server echoes it, nor posted when a dump has it" {
    on_github
    GITHUB_TOKEN=a-wrong-token expect 2 post --github deadlock.txt
    contains "$stderr" "401: Bad credentials: ***"
    sed -i 's/payment/actions-token/' deadlock.txt
    expect 0 post --github deadlock.txt
    lacks "$(comments '.[0].body')$output$stderr" actions-token
}

@test "hostile text is no quick action" {
    on_gitlab
    write_hostile_dump
    expect 0 post --gitlab --job $'x`\n/close' hostile.txt
    has_one_comment
    comments '.[0].body' >body.md
    python3 -B "$ROOT/tests/ci/check_markdown.py" body.md
}

@test "evidence that could not be read resolves nothing" {
    on_github
    expect 0 post --github deadlock.txt
    expect 2 post --github healthy.txt absent.txt
    has_one_comment
}

@test "nor does a run that failed, or a dump that was cut" {
    on_github
    expect 0 post --github deadlock.txt
    expect 1 run --timeout 1m --db failed.case -- false
    expect 127 run --timeout 1m --db absent.case -- ./absent
    head -n 20 healthy.txt >cut.txt
    for input in failed.case absent.case cut.txt; do
        expect 0 post --github $input
        contains "$stderr" "nothing is marked resolved"
        has_one_comment
    done
    expect 0 run --timeout 1m --db passed.case -- true
    expect 0 group --format json ./*.case
    same "$(json '[.healthy, .inconclusive]')" '[["./passed.case"],["./absent.case","./failed.case"]]'
    expect 0 post --github passed.case
    has_one_comment resolved
}

@test "two runs that post at once leave one comment" {
    on_github
    "$TRIAGE" post --github --dry-run deadlock.txt | head -1 >marker
    jq -n --rawfile marker marker '[{id: 1, by: "github-actions[bot]", body: ($marker + "twin")}]' \
        >service/comments.json
    fault "GET comments unseen"
    expect 0 post --github deadlock.txt
    has_one_comment
    same "$(count_requests POST)/$(count_requests DELETE)" 1/1
}

@test "a server error's own time to wait is kept to" {
    on_github
    fault "POST . status 503 Retry-After=3"
    expect 0 post --github deadlock.txt
    [ "$(seconds_between POST)" -ge 3 ]
}
