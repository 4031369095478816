#!/usr/bin/env bats
# The text front end: evidence inside logs, mail and web pages.
# shellcheck disable=SC2154  # bats sets output and stderr

load helpers

# Two threads that deadlock, in synthetic lines. The argument sets one run apart from another.
first_half() {
    echo "3XMTHREADINFO \"worker-1\" J9VMThread:0x${1}100, state:B"
    echo "3XMTHREADBLOCK Blocked on: app/Left@0x${1}10 Owned by: \"worker-2\" (J9VMThread:0x${1}200)"
    echo "4XESTACKTRACE at app/Job.left(Job.java:$1)"
}

second_half() {
    echo "3XMTHREADINFO \"worker-2\" J9VMThread:0x${1}200, state:B"
    echo "3XMTHREADBLOCK Blocked on: app/Right@0x${1}20 Owned by: \"worker-1\" (J9VMThread:0x${1}100)"
    echo "4XESTACKTRACE at app/Job.right(Job.java:$1)"
}

counts() {
    value "SELECT count(*), (SELECT count(*) FROM threads), (SELECT count(*) FROM damage),
                  (SELECT count(*) FROM findings WHERE rule = 'deadlock') AS deadlocks FROM dumps" "$@"
}

@test "a whole javacore gives the same findings in every disguise" {
    same_in_disguise deadlock.txt "${DISGUISE_ROUNDS:-25}"
}

@test "so does a fragment" {
    grep -E '^[2-5](LK|XM|XE)' stuck-compile.txt >fragment
    same_in_disguise fragment "${DISGUISE_ROUNDS:-25}"
}

@test "pieces of one dump stay together, even across a heading" {
    { echo "Look:"; first_half 1; printf '\n## The other thread\n\nIt is like this:\n'; second_half 1; } >page.md
    same "$(counts page.md)" 1,2,0,1
}

@test "different incidents stay apart, cut at the widest gap" {
    {
        first_half 1
        echo "and"
        second_half 1
        printf 'It happened again.\nOn another machine.\n'
        echo '3XMTHREADINFO "bystander" J9VMThread:0x900, state:R'
        echo "with"
        first_half 2
        second_half 2
    } >page.md
    same "$(counts page.md)" 2,5,0,2
    same "$(value "SELECT dump_id FROM threads WHERE name = 'bystander'" page.md)" 2
}

@test "the dumps of two ranks are untangled, whether they take turns or not" {
    for rank in 1 2; do
        { first_half $rank; second_half $rank; } | sed "s/^/12:00:0$rank [$rank] /" >"rank$rank"
    done
    paste -d '\n' rank1 rank2 >turns.log
    same "$(counts turns.log)" 2,4,0,2
    cat rank1 rank2 >blocks.log
    same "$(counts blocks.log)" 2,4,0,2
}

@test "words before a piece's first line are no prefix of the others" {
    { echo -n "The thread is "; first_half 1; second_half 1; } >note.txt
    same "$(counts note.txt)" 1,2,0,1
}

@test "bold marks inside a frame, and escapes left over from JSON" {
    printf '%s\n' '3XMTHREADINFO "a" J9VMThread:0x1, state:R' \
        '4XESTACKTRACE at **app/Cache.\u003cclinit\u003e**(Cache.java:3)' >note.md
    same "$(value "SELECT function FROM frames" note.md)" "app.Cache.<clinit>"
}

@test "a name in Latin-1" {
    printf '3XMTHREADINFO "Z\xfcrich" J9VMThread:0x1, state:R\n' >latin.txt
    same "$(value "SELECT name FROM threads" latin.txt)" Zürich
}

@test "a setting that holds JSON is not taken for a log line, so its secret stays masked" {
    echo '2CIENVVAR CONF={"message": "x", "password": "hunter2"}' >env.txt
    echo '1CICMDLINE java {"password": "hunter2"}' >>env.txt
    expect 0 query "SELECT value FROM properties" env.txt
    contains "$output" '"message"'
    lacks "$output" hunter2
}

@test "a dump far into a large log is found at its own lines" {
    { yes 'compiling something or other' | head -n 700000; first_half 1; second_half 1; } >large.log
    same "$(value "SELECT min(input_line) FROM threads" large.log)" 700001
}

@test "text that holds no evidence is refused with the formats tried" {
    printf '%s\n' "#1 reason: 3XM is a code, and so is 1CI." '<p>Nothing &amp; more</p>' >notes.txt
    expect 2 notes.txt
    contains "$stderr" "holds no evidence"
    contains "$stderr" javacore
    same "$output" ""
}

@test "a prefix is still learnt after hundreds of lines that each seemed to have one" {
    for word in {a..z}{a..z}; do
        echo "case $word: #0  0x00007f5a7d84ef16 in run () at a.c:1"
    done >notes.log
    { first_half 1; second_half 1; } | sed 's/^/2024-05-01T10:00:00.123Z /' >>notes.log
    expect 1 --format json notes.log
    same "$(problems)" deadlock
}
