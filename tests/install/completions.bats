#!/usr/bin/env bats
# The installed completions, in real shells.

load helpers

setup_file() {
    ! is_sanitized || return 0
    make_goal install PREFIX="$BATS_FILE_TMPDIR/prefix"
}

# Each line is what is typed, "|", and what Tab adds to it.
cases() {
    cat <<EOF
triage reco|ver
triage dead|lock.txt
triage --format json que|ry
triage healthy.txt que|
triage rules expl|ain
triage rules ref|erence
triage rules dead|
triage rules list dead|
triage --fail|-on
triage recover --fail|
triage recover --dr|y-run
triage rules list --dis|able
triage rules new --dis|
triage run --kill|-after
triage capture --kill|
triage -- --fail|
triage --format ju|nit
triage --format=ju|nit
triage --format cs|
triage query --format cs|v
triage group --format h|
triage rules list --format tabs|
triage --input-format hs|_err
triage --fail-on w|arning
triage --fail-on ne|ver
triage --disable long-comp|ile
triage --disable unowned-lock-waited.pers|istent
triage --disable=conten|tion
triage --set contention.min_b|locked=
triage --set mine.|text=
triage rules show long-comp|ile
triage rules explain long-comp|ile
triage rules explain crash dead|lock.txt
triage rules test my-|rule.sql
triage --sysroot s|eries/
triage -o dead|lock.txt
triage --output=dead|lock.txt
triage --max-line dead|
triage query dead|
triage query 'SELECT 1' dead|lock.txt
triage recover -o query dead|lock.txt
triage run --timeout 1m -- lexgro|g
triage run --timeout=1m lexgro|g
triage run --timeout=1m -o a:b -- triage reco|ver
triage run --timeout 1m -- triage --kill|
EOF
}

completes_in() {
    touch my-rule.sql my-notes.txt
    mkdir -p .config/triage/rules
    # shellcheck disable=SC2016  # no shell must expand it
    printf '%s\n' '-- rule: mine' '-- title: Mine' '-- severity: note' \
        '-- param: text = * $(false)=1' 'SELECT :text AS message WHERE 0' >.config/triage/rules/mine.sql
    cases | cut -d '|' -f 1 |
        python3 -B "$BATS_TEST_DIRNAME/press_tab.py" "$1" "$BATS_FILE_TMPDIR/prefix" >completed
    diff <(cases | tr -d '|') completed
}

# A whole pid is taken as it is, so what shows that it was known is the blank that Tab adds.
completes_pids_in() {
    printf 'triage capture %s\tx\n' $$ 99999999 |
        python3 -B "$BATS_TEST_DIRNAME/press_tab.py" "$1" "$BATS_FILE_TMPDIR/prefix" >completed
    ! compgen -G "/proc/$$?*" || skip "another pid starts with this one"
    diff <(printf 'triage capture %s\n' "$$ x" 99999999x) completed
}

@test "bash completes commands, options, their values and operands" {
    skip_if_sanitized
    completes_in bash
}

@test "zsh completes commands, options, their values and operands" {
    skip_if_sanitized
    completes_in zsh
}

@test "bash completes pids" {
    skip_if_sanitized
    completes_pids_in bash
}

@test "zsh completes pids" {
    skip_if_sanitized
    completes_pids_in zsh
}
