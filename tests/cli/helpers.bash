# Shared by the command-line tests. Each test runs in its own copy of the fixtures.
# shellcheck disable=SC2154  # bats sets status, output and stderr

bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
TRIAGE=${TRIAGE:-$ROOT/build/triage}

setup() {
    cp -r "$ROOT/tests/fixtures" "$BATS_TEST_TMPDIR/work"
    cd "$BATS_TEST_TMPDIR/work" || return
}

# expect STATUS ARGUMENT...: runs triage, leaving $output and $stderr.
expect() {
    local wanted=$1 options=(--separate-stderr)
    shift
    # Unless told, bats takes this status for a misspelt command in the test.
    [ "$wanted" != 127 ] || options+=(-127)
    run "${options[@]}" "$TRIAGE" "$@"
    same "$status" "$wanted"
}

is_sanitized() {
    grep -q __asan_init "$TRIAGE"
}

same() {
    [ "$1" = "$2" ] || {
        printf 'expected: %s\nfound:    %s\n' "$2" "$1" >&2
        return 1
    }
}

contains() {
    [[ $1 == *"$2"* ]] || {
        printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
        return 1
    }
}

lacks() {
    [[ $1 != *"$2"* ]] || {
        printf 'expected not to find: %s\nin: %s\n' "$2" "$1" >&2
        return 1
    }
}

# json FILTER: applies jq to the last output.
json() {
    jq --raw-output --compact-output "$1" <<<"$output"
}

# The rules of the errors and warnings in the last JSON report.
problems() {
    json '[.findings[] | select(.severity != "note") | .rule] | join(" ")'
}

# threads_of RULE ROLE: the names, sorted and joined by commas.
threads_of() {
    json "[.findings[] | select(.rule == \"$1\") | .threads[] | select(.role == \"$2\") | .name]
          | sort | join(\",\")"
}

# value SQL INPUT...: the rows of a query, as CSV with no heading.
value() {
    "$TRIAGE" query --format csv "$@" | tail -n +2
}

# Checks that each piece of evidence in the last JSON report quotes the line that it points at.
check_evidence() {
    local file line text count=0
    while IFS=$'\t' read -r file line text; do
        contains "$(sed -n "${line}p" "$file")" "$text"
        count=$((count + 1))
    done < <(json '.findings[].evidence[] | "\(.file)\t\(.line)\t\(.text)"')
    [ $count -gt 0 ]
}

# same_in_disguise FILE ROUNDS: under each layer, and stacks of them, the findings are the same and
# their evidence is at the right lines.
same_in_disguise() {
    local summary='[.findings[] | [.rule, .severity, .confidence, .message, [.threads[] | .name, .role], [.evidence[].text]]]'
    local is_same file wrong=()
    mkdir disguised
    python3 -B "$ROOT/tests/cli/disguise.py" "$1" disguised "$2"
    "$TRIAGE" --format json --fail-on never "$1" >plain.json
    [ "$(jq '.findings | length' plain.json)" -gt 0 ]
    for file in disguised/*.txt; do
        is_same=$("$TRIAGE" --format json --fail-on never "$file" |
            jq --slurpfile plain plain.json --slurpfile moved "${file%.txt}.lines" \
                "($summary) == (\$plain[0] | $summary) and [.findings[].evidence[].line]
                 == [\$plain[0].findings[].evidence[].line | \$moved[0][. - 1]]")
        [ "$is_same" = true ] || wrong+=("$file")
    done
    same "${wrong[*]}" ""
    rm -r disguised
}
