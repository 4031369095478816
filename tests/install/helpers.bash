# Shared by the tests of what is installed.

load ../cli/helpers

BUILD=$(dirname "$TRIAGE")

skip_if_sanitized() {
    ! ldd "$TRIAGE" | grep -q libasan || skip "packaging does not depend on the sanitizers"
}

# Makes goals on the build under test as it is, since it may have other flags than a fresh one.
make_goal() {
    MAKEFLAGS='' make -s -C "$ROOT" --assume-old=all BUILD="$BUILD" "$@"
}

# The names of the long options in some text, sorted.
options_in() {
    grep -o -E -e '--[a-z][a-z-]*' | sort -u
}
