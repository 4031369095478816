#!/bin/bash
# Uses the installed triage on the samples that fresh-check.sh has put in the current directory.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME=$scratch

# expect STATUS TEXT COMMAND...
expect() {
    local status=0 output
    output=$("${@:3}" 2>&1) || status=$?
    printf '$ %s\n%s\n\n' "${*:3}" "$output"
    if [ "$status" -ne "$1" ] || [[ $output != *"$2"* ]]; then
        echo "expected status $1 and '$2', found status $status" >&2
        exit 1
    fi
}

expect 1 '[deadlock' triage deadlock.txt
expect 1 '[crash' triage core
expect 0 'crashes.c' triage query "SELECT function, file, line FROM frames" core
expect 1 '[bp-' triage out.bp
expect 0 'wrote' triage recover out.bp -o "$scratch/recovered.bp"
expect 0 'No problem found' triage "$scratch/recovered.bp"

tar -czf "$scratch/evidence.tar.gz" deadlock.txt
expect 1 '[deadlock' triage "$scratch/evidence.tar.gz"

# Only readline, on a terminal, makes ".findings" of this.
printf '.findi\ts\n.quit\n' >"$scratch/keys"
expect 0 '[deadlock' script -qec 'triage shell deadlock.txt' /dev/null <"$scratch/keys"
