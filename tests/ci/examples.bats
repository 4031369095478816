#!/usr/bin/env bats
# The action, and the examples for other CIs. Their scripts run here; the services do not.
# shellcheck disable=SC2154  # bats sets output

load helpers

ACTIONLINT=${ACTIONLINT:-$ROOT/build/peers/actionlint}

prepare_project() {
    PATH=$(dirname "$TRIAGE"):$PATH
    export LIMIT=2s
    # shellcheck disable=SC2016  # make expands it
    printf 'check:\n\ttest -z "$$GITHUB_TOKEN$$GITLAB_TOKEN" || touch leaked\n\t$(PROGRAM)\n' >Makefile
    unset MAKEFLAGS MAKELEVEL
}

run_action() {
    RUNNER_TEMP=$PWD GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md \
        run --separate-stderr /usr/bin/python3 -B "$ROOT/tests/ci/run_action.py" "$ROOT/action.yml" "$@"
}

# check_example FUNCTION: it runs the example's steps, and returns the job's status.
check_example() {
    prepare_project
    PROGRAM="$CORES/O2/hangs abba" run "$1"
    same "$status" 124
    same "$(xmllint --xpath 'count(//failure)' triage.xml)" 1
    grep -q deadlocked triage.html
    contains "$(comments '.[0].body')" deadlocked

    PROGRAM=true run "$1"
    same "$status" 0
    same "$(xmllint --xpath 'count(//failure)' triage.xml)" 0
    same "$(comments length)" 1
    contains "$(comments '.[0].body')" resolved
    [ ! -e leaked ]
}

@test "the action and its example pass actionlint" {
    [ -x "$ACTIONLINT/bin/actionlint" ] || skip "actionlint is not installed: 'make setup test' needs micromamba for it"
    mkdir -p .git .github/workflows tools/triage
    cp "$ROOT/action.yml" tools/triage
    cp "$ROOT/examples/github-workflow.yml" .github/workflows
    /usr/bin/python3 -B "$ROOT/tests/ci/run_action.py" "$ROOT/action.yml" --as-workflow >.github/workflows/steps.yml
    "$ACTIONLINT/bin/actionlint"

    sed -i 's/ timeout: 30m/ timeuot: 30m/' .github/workflows/github-workflow.yml
    run ! "$ACTIONLINT/bin/actionlint"
}

@test "the action fails a hung job, comments once, and resolves that later" {
    on_github
    prepare_project
    PROGRAM="$CORES/O2/hangs abba" run_action 'command=make check' timeout=2s
    same "$status" 124
    contains "$stderr" "::error title=triage%3A deadlock::"
    same "$(grep -c '^### triage' summary.md)" 1
    grep -q deadlocked "$(json .page)"
    contains "$(comments '.[0].body')" deadlocked
    expect 1 "$(json .case)"

    PROGRAM=true run_action 'command=make check' catch-signals=true stall=1m
    same "$status" 0
    same "$(comments length)" 1
    contains "$(comments '.[0].body')" resolved
    [ ! -e leaked ]
}

@test "the action keeps the command's status with a read-only token, or with no pull request" {
    on_github
    prepare_project
    GITHUB_TOKEN=read-only-token run_action 'command=kill -SEGV $$'
    same "$status" 139
    lacks "$stderr" "::warning"
    echo '{}' >event.json
    : >service/requests
    run_action 'command=exit 7'
    same "$status/$(count_requests .)" 7/0
}

gitlab_steps() {
    /usr/bin/python3 -c 'import sys, yaml; print("\n".join(yaml.safe_load(sys.stdin)["check"][sys.argv[1]]))' \
        "$1" <"$ROOT/examples/gitlab-ci.yml"
}

gitlab_job() {
    local status=0
    sh -ec "$(gitlab_steps script)" || status=$?
    sh -ec "$(gitlab_steps after_script)" && return $status
}

@test "the example for GitLab CI" {
    on_gitlab
    check_example gitlab_job
}

# jenkins_steps RANGE: the shell steps in those lines.
jenkins_steps() {
    sed -n "$1 s/^ *sh '\(.*\)'$/\1/p" "$ROOT/examples/Jenkinsfile"
}

jenkins_job() {
    local status=0
    env -u GITHUB_TOKEN sh -ec "$(jenkins_steps '1,/post {/')" || status=$?
    sh -ec "$(jenkins_steps '/post {/,$')" && return $status
}

@test "the example for Jenkins" {
    serve service
    export GITHUB_API_URL=$url GITHUB_REPOSITORY=owner/name GITHUB_TOKEN=user-token CHANGE_ID=7 JOB_NAME=app/PR-7
    check_example jenkins_job
}
