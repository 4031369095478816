# Shared by the tests of what is installed.

load ../cli/helpers

BUILD=$(dirname "$TRIAGE")

skip_if_sanitized() {
    ! is_sanitized || skip "this does not depend on the sanitizers, so the plain build tests it"
}

# Makes goals on the build under test as it is, since it may have other flags than a fresh one.
make_goal() {
    MAKEFLAGS='' make -s -C "$ROOT" --assume-old=all BUILD="$BUILD" "$@"
}

# The long options that stdin names, sorted.
options_in() {
    grep -o -E -e '--[a-z][a-z-]*' | sort -u
}
