#!/bin/sh
# Fails if a folder includes a header that it may not use. docs/architecture.md gives the reasons.
# usage: check-layers.sh, at the top of the tree
set -eu

status=0

# may_use FOLDER OTHER...
may_use() {
    allowed=$(echo "$@" | tr ' ' '|')
    # Our own headers are named from the top. Another spelling would get past the check.
    if grep -r -n -E --include='*.[ch]' \
        '^\s*#\s*include\s*("|<(\.|base/|schema/|parsers/|analyzers/|cli/|tests/))' "$1" |
        grep -v -E "^[^:]*:[0-9]+:#include \"($allowed)(/\\w+)+\\.h\"" >&2; then
        echo "check-layers: $1 may include only from: $*" >&2
        status=1
    fi
}

may_use base
may_use schema base
may_use parsers schema base
may_use analyzers schema base
may_use cli analyzers parsers schema base
exit $status
