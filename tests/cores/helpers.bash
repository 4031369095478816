# Shared by the tests of real cores, which make_cores.sh has put in $CORES.
# shellcheck disable=SC2154  # bats sets output

load ../cli/helpers

CORES=${CORES:-$ROOT/build/cores}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# The message of the first finding of a rule, in the last JSON report.
message_of() {
    json "first(.findings[] | select(.rule == \"$1\") | .message)"
}

# count_of RULE ROLE
count_of() {
    json "[.findings[] | select(.rule == \"$1\") | .threads[] | select(.role == \"$2\")] | length"
}

# stack_of CORE FUNCTION [OPTION...]: the named frames outside libc of a thread that is in FUNCTION.
stack_of() {
    value "SELECT group_concat(function, ' ') FROM frames
           WHERE module NOT GLOB 'libc*'
             AND thread_id = (SELECT thread_id FROM frames WHERE function = '$2')" "$1" "${@:3}"
}

# truth PROGRAM SCENARIO RULES [CHECK]: at -O0 and -O2, with symbols and without, the problems found
# are exactly RULES. CHECK is a function to call on each report, with "named" or "stripped".
truth() {
    local level
    for level in O0 O2; do
        expect $((${#3} > 0)) --format json "$CORES/$level/$2.core"
        same "$level $2: $(problems)" "$level $2: $3"
        "${4:-true}" named
        expect $((${#3} > 0)) --format json --exe "$CORES/$level/stripped/$1" "$CORES/$level/$2.core"
        same "$level $2 stripped: $(problems)" "$level $2 stripped: $3"
        "${4:-true}" stripped
    done
}
