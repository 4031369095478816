# Shared by the tests of CI services. Nothing here talks to any host but our own loopback server.
# shellcheck disable=SC2154  # bats sets output

load ../live/helpers

setup_file() {
    :
}

setup() {
    cp -r "$ROOT/tests/fixtures" "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
    # shellcheck disable=SC2034  # for teardown
    started=()
    # The tests may themselves be running in a CI, whose variables lead to a real service.
    unset "${!GITHUB_@}" "${!GITLAB_@}" "${!CI_@}" GH_TOKEN CHANGE_ID JOB_NAME BUILD_URL
}

# serve DIRECTORY: starts a service, and leaves its address in $url.
serve() {
    mkdir "$1"
    touch "$1/requests"
    echo '[]' >"$1/comments.json"
    launch python3 -B "$ROOT/tests/ci/service.py" "$1"
    eventually test -e "$1/port"
    url=http://127.0.0.1:$(cat "$1/port")
}

on_github() {
    serve service
    echo '{"pull_request": {"number": 7}}' >event.json
    export GITHUB_API_URL=$url GITHUB_REPOSITORY=owner/name GITHUB_EVENT_PATH=$PWD/event.json \
        GITHUB_TOKEN=actions-token GITHUB_WORKFLOW=tests GITHUB_JOB=check
}

on_gitlab() {
    serve service
    export CI_API_V4_URL=$url CI_PROJECT_ID=1 CI_MERGE_REQUEST_PROJECT_ID=42 CI_MERGE_REQUEST_IID=7 \
        GITLAB_TOKEN=user-token CI_JOB_NAME=check
}

comments() {
    jq --raw-output "$1" service/comments.json
}

# count_requests PATTERN
count_requests() {
    grep -c -E " $1" service/requests || true
}

# Writes hostile.txt: a deadlock whose thread names try every way out of being text.
write_hostile_dump() {
    python3 - <<'END'
from pathlib import Path
first = b"<img src=x onerror=document.title=1></title></svg> @octocat #12 ##[error]x %0A"
second = b"``` `a` ::error::x [l](http://e.example) :+1: GH-26 0123456789a ]]> \x1b[2J\xff\xef\xbf\xbf"
text = Path("deadlock.txt").read_bytes().replace(b"payment", first).replace(b"refund", second)
text = text.replace(b"audit", b"/close").replace(b"Ledger.post", b"</pre><script>alert(1)</script>.post")
Path("hostile.txt").write_bytes(text)
END
}

# write_deadlocks COUNT: in many/, so many javacores that each have a different deadlock.
write_deadlocks() {
    mkdir many
    for i in $(seq "$1"); do
        sed "s/Ledger/Lédger$i/g; s/^\(1CIPROCESSID.*ID: \)[0-9]*/\1$i/" deadlock.txt >"many/$i.txt"
    done
}
