#!/usr/bin/env bats
# The check that `make lint` makes of which folder uses which.
# shellcheck disable=SC2154  # bats sets output

load helpers

# check FOLDER LINE: the check's status for a synthetic tree with that line in that folder.
check() {
    rm -rf tree
    mkdir -p tree/{base,schema,parsers,analyzers,cli} "tree/$1"
    echo "$2" >"tree/$1/file.c"
    (cd tree && "$ROOT/scripts/check-layers.sh")
}

@test "a folder may include from itself and from those below it" {
    check parsers/core '#include "parsers/elf/elf_file.h"'
    check analyzers '#include "schema/db.h"'
    check base '#include <sys/stat.h>'
}

@test "an include that leads up or across is named, however it is spelt" {
    run -1 check parsers/core '#include "analyzers/engine.h"'
    contains "$output" 'parsers/core/file.c:1:#include "analyzers/engine.h"'
    run -1 check analyzers '#include "parsers/input.h"'
    run -1 check base '#  include <schema/db.h>'
    run -1 check schema '#include "../cli/options.h"'
    run -1 check schema '#include "base/../cli/options.h"'
    run -1 check cli '#include "tests/unit/support.h"'
}
