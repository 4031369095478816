#!/usr/bin/env bats
# Real javacores. They are other people's files, so they are not in this repository.
# shellcheck disable=SC2154  # bats sets output

load ../cli/helpers

setup() {
    [ -n "${CORPUS:-}" ] || skip "CORPUS names no directory of real dumps"
    cd "$CORPUS" || return
}

# manifest COLUMN...: those columns of each javacore's row, separated by tabs.
manifest() {
    awk -F '\t' -v wanted="$*" '
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; count = split(wanted, names, " ") }
        NR > 1 && $column["kind"] == "javacore" {
            for (i = 1; i <= count; i++) printf "%s%s", $column[names[i]], i < count ? "\t" : "\n"
        }' java/MANIFEST.tsv
}

@test "counts of threads, frames and monitors agree with the manifest" {
    checked=0
    while IFS=$'\t' read -r file counts; do
        same "$file $(value "SELECT
            (SELECT count(name) FROM threads WHERE listed),
            (SELECT count(*) FROM threads WHERE name IS NULL),
            (SELECT count(*) FROM frames WHERE kind = 'java'),
            (SELECT count(*) FROM frames WHERE kind = 'native'),
            (SELECT count(*) FROM locks WHERE listed AND kind = 'monitor'),
            (SELECT count(*) FROM locks WHERE listed AND kind = 'system'),
            (SELECT count(*) FROM wait_cycles)" "java/$file")" "$file ${counts//$'\t'/,}"
        checked=$((checked + 1))
    done < <(manifest file threads anon_native_threads java_frames native_frames object_monitors \
        system_monitors deadlocked_threads)
    [ $checked -gt 0 ]
}

@test "each known problem is found, and nothing else" {
    checked=0
    while IFS=$'\t' read -r file known; do
        case $known in
        *deadlock*) wanted=deadlock ;;
        *crash* | *SIGSEGV*) wanted=crash ;;
        *OOM*) wanted=out-of-memory ;;
        *) wanted= ;;
        esac
        expect $((${#wanted} > 0)) --format json "java/$file"
        same "$file $(problems)" "$file $wanted"
        [ -z "$wanted" ] || check_evidence
        [[ $known == damaged* ]] || same "$file $(json .damage)" "$file []"
        checked=$((checked + 1))
    done < <(manifest file known_problem)
    [ $checked -gt 0 ]
}

@test "each JIT hang has its one culprit" {
    number=0
    for thread in 006 001 000 005 006 003; do
        number=$((number + 1))
        expect 1 --format json excerpts/jit-hang-$number.txt
        same "$(threads_of long-compile culprit)" "JIT Compilation Thread-$thread"
        same "$(json '[.findings[] | select(.caused_by == null) | .rule]')" '["long-compile"]'
        check_evidence
    done
}

@test "the first JIT hang is one story" {
    expect 1 --format json excerpts/jit-hang-1.txt
    same "$(problems)" "long-compile gc-blocked-by-compile unowned-lock-waited"
    same "$(json '.findings | map(.caused_by) == [null, .[0].id, .[1].id]')" true
    same "$(threads_of unowned-lock-waited victim)" load-13,load-3
}

@test "the Liberty series has one deadlock and one loop" {
    expect 1 --format json java/liberty-series
    same "$(problems)" "deadlock non-progressing-loop"
    same "$(json '.findings[0].threads | length')" 3
    same "$(threads_of non-progressing-loop culprit)" "Default Executor-thread-492"
    check_evidence
}

@test "no run of its first nine dumps has a problem" {
    files=(java/liberty-series/*)
    for count in 2 3 4 5 6 7 8 9; do
        expect 0 "${files[@]:0:count}"
    done
}

@test "a deadlock in two dumps is one finding" {
    expect 1 --format json java/windows-deadlock
    same "$(problems) $(json '.findings[0].dump_ids')" "deadlock [1,2]"
}

@test ".why follows a victim of the JIT hang to the compile thread" {
    expect 0 shell excerpts/jit-hang-1.txt <<<".why load-3"
    same "${output##*$'\n'}" "Root cause: JIT Compilation Thread-006"
}

@test "the first JIT hang gives the same findings in every disguise" {
    cd "$BATS_TEST_TMPDIR"
    same_in_disguise "$CORPUS/excerpts/jit-hang-1.txt" "${DISGUISE_ROUNDS:-25}"
}

@test "the six JIT hangs on one page stay apart" {
    cd "$BATS_TEST_TMPDIR"
    for between in "And again:" $'```\n\n## Another\n```'; do
        for file in "$CORPUS"/excerpts/jit-hang-?.txt; do
            cat "$file"
            echo "$between"
        done >page.md
        sql="SELECT count(*) FROM threads GROUP BY dump_id"
        same "$(value "$sql" page.md)" "$(value "$sql" "$CORPUS"/excerpts/jit-hang-?.txt)"
    done
}

@test "the six JIT excerpts are one group, apart from two real deadlocks" {
    expect 0 group --format json "$CORPUS"/excerpts/jit-hang-*.txt "$CORPUS"/java/{liberty-series,windows-deadlock}
    same "$(json '[.groups[] | "\(.count) \(.rule)"] | join(",")')" "6 long-compile,1 deadlock,1 deadlock"
}
