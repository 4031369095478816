#!/usr/bin/env bats
# Real HotSpot dumps. They are other people's files, so they are not in this repository.
# shellcheck disable=SC2154  # bats sets output

load ../cli/helpers

setup() {
    [ -n "${CORPUS:-}" ] || skip "CORPUS names no directory of real dumps"
    cd "$CORPUS/java" || return
}

# manifest COLUMN...: those columns of each HotSpot file's row, separated by tabs.
manifest() {
    awk -F '\t' -v wanted="$*" '
        NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; count = split(wanted, names, " ") }
        $column["kind"] ~ /^(hotspot|hs_err)$/ {
            for (i = 1; i <= count; i++) printf "%s%s", $column[names[i]], i < count ? "\t" : "\n"
        }' MANIFEST.tsv
}

@test "the kind and the counts of threads and frames agree with the manifest" {
    checked=0
    while IFS=$'\t' read -r file counts; do
        same "$file $(value "SELECT kind, (SELECT count(*) FROM threads),
                                    (SELECT count(*) FROM frames WHERE kind = 'java')
                             FROM dumps" "$file")" "$file ${counts//$'\t'/,}"
        checked=$((checked + 1))
    done < <(manifest file kind threads java_frames)
    [ $checked -gt 0 ]
}

@test "each known problem of a HotSpot JVM is found, and nothing else" {
    checked=0
    while IFS=$'\t' read -r file known; do
        case $known in
        deadlock*) wanted=deadlock ;;
        *fatal*) wanted=crash.hotspot ;;
        *) wanted= ;;
        esac
        expect $((${#wanted} > 0)) --format json "$file"
        same "$file $(problems) $(json .damage)" "$file $wanted []"
        lacks "$output" javacore
        checked=$((checked + 1))
    done < <(manifest file known_problem)
    [ $checked -gt 0 ]
}
