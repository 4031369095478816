#!/usr/bin/env bats
# Markdown, JUnit, HTML, and what is written for GitHub Actions.
# shellcheck disable=SC2154  # bats sets output

load helpers

# xpath EXPRESSION: on report.xml.
xpath() {
    xmllint --xpath "$1" report.xml
}

# in_browser PAGE EXPRESSION: its value, once Chromium has loaded the page.
in_browser() {
    python3 -B "$ROOT/tests/ci/browser.py" "$@"
}

@test "Markdown has the verdict first, and the stacks folded" {
    expect 1 --format markdown stuck-compile.txt
    same "${lines[0]}" "### triage: 1 problem found."
    contains "$output" "- → \`order-1\` cannot collect garbage"
    contains "$output" "<details><summary>Stacks</summary>"
    expect 0 --format markdown healthy.txt
    same "${lines[0]}" "### triage: No problem found."
}

@test "in Markdown, no text from a dump can act" {
    write_hostile_dump
    for input in hostile.txt stuck-compile.txt crash.txt series "$CORES/O2/null-read.core" \
        "$CORES/loops/kernel/O2/stuck-stale-swap.core" "${BP_SAMPLES:-$ROOT/build/bp}/made/a1_no_index/out.bp"; do
        expect 1 --format markdown -o report.md "$input"
        python3 -B "$ROOT/tests/ci/check_markdown.py" report.md
    done
    expect 0 group --format markdown -o report.md hostile.txt healthy.txt
    python3 -B "$ROOT/tests/ci/check_markdown.py" report.md
}

@test "random thread names stay text in Markdown and XML" {
    python3 - <<'END'
import random
from pathlib import Path
random.seed(8)
pieces = ['`', '``', '```', '"', ' ', ' ', ', ', '@a', '#1', '<b>', '*', '_', '[', '](x)', '\\', '|', ':', '&amp;',
          '/merge', 'word', '-', '1', 'www.a.bc', '~~', '$', '!', '.', '(', ')', "'", '<!--', '\u202e', 'é']
text = Path("deadlock.txt").read_text()
Path("many").mkdir()
for number in range(150):
    changed = text.replace("Process ID: ", f"Process ID: {number}")
    for name in "payment", "refund", "audit", "Ledger":
        changed = changed.replace(name, "".join(random.choices(pieces, k=random.randint(1, 8))))
    Path(f"many/{number}").write_text(changed)
END
    expect 1 --format markdown -o report.md many
    python3 -B "$ROOT/tests/ci/check_markdown.py" report.md
    expect 1 --format junit -o report.xml many
    [ "$(xpath 'count(//failure)')" -gt 100 ]
}

@test "JUnit has a failure for each problem, a skip for a known one, and always a pass" {
    write_hostile_dump
    echo "$(value "SELECT signature FROM findings WHERE rule = 'long-compile'" stuck-compile.txt) bug 7" >known
    expect 2 --format junit --known known -o report.xml --disable unreliable-evidence hostile.txt stuck-compile.txt absent.txt
    same "$(xpath 'concat(//testsuite/@tests, //@failures, //@errors, //@skipped)')" 4111
    same "$(xpath 'concat(count(//testcase), count(//failure), count(//error), count(//skipped))')" 4111
    contains "$(xpath 'string(//failure/@message)')" "<img src=x"
    expect 0 --format junit -o report.xml healthy.txt
    same "$(xpath 'concat(count(//testcase), count(//failure))')" 10
    expect 0 --format junit --fail-on never -o report.xml deadlock.txt
    same "$(xpath 'count(//failure)')" 1
    expect 0 --format junit --fail-on error -o report.xml series
    same "$(xpath 'count(//failure)')" 0
}

@test "a report can be written over, and is not taken for evidence" {
    mkdir reports
    for input in "${JAVA_DUMPS:-$ROOT/build/java}/Exits-monitor.2" stuck-compile.txt "$CORES/O2/null-read.core"; do
        for format in text json markdown html junit; do
            expect 1 --format $format -o reports/$format "$input"
            expect 1 --format $format -o reports/$format "$input"
        done
        expect 2 reports
    done
}

@test "in Chromium, a hostile name is text, and the page fetches and runs nothing" {
    write_hostile_dump
    expect 1 --format html -o report.html hostile.txt
    output=$(in_browser report.html '({
        title: document.title,
        foreign: document.querySelectorAll("img, script, a, link, iframe, [onerror], [src]").length,
        fetched: performance.getEntriesByType("resource").length,
        cause: document.querySelector(".cause").textContent,
        boxes: [...document.querySelectorAll("svg.waits rect")].map(box => box.getAttribute("class")),
        arrows: document.querySelectorAll("svg.waits .head").length,
        stack: document.querySelector("details.stack[open]").parentNode.textContent,
        overflow: document.documentElement.scrollWidth - innerWidth})')
    same "$(json '[.title, .foreign, .fetched, .arrows, .overflow <= 0]')" '["triage: 1 problem found.",0,0,3,true]'
    same "$(json .boxes)" '["culprit","culprit","victim"]'
    contains "$(json .cause)" "<img src=x onerror=document.title=1></title></svg>"
    contains "$(json .stack)" "<script>alert(1)"
}

@test "in Chromium, a series has its threads over time, and a BP output its map" {
    expect 1 --format html -o report.html series "${BP_SAMPLES:-$ROOT/build/bp}/made/bp4_data_zeroed/out.bp"
    output=$(in_browser report.html '({
        cells: [...document.querySelector(".timeline").rows[1].cells].map(cell => cell.textContent),
        steps: [...document.querySelectorAll("svg.steps rect")].map(step => step.getAttribute("class")),
        colours: new Set([...document.querySelectorAll("svg.steps rect")]
            .map(step => getComputedStyle(step).fill)).size})')
    same "$(json '.cells | length')" 4
    contains "$(json '.cells[3]')" "running 9"
    same "$(json '[(.steps | join(" ")), .colours]')" '["whole whole damaged whole whole",2]'
}

@test "in Chromium, no two boxes of a long queue overlap, and equal stacks are merged" {
    expect 1 --format html -o report.html "$CORES/O2/holder-asleep.core" "$CORES/O2/join-cycle.core" \
        "$CORES/O2/lock-twice.core" "$CORES/many-threads.core"
    output=$(in_browser report.html '(() => {
        const boxes = [...document.querySelectorAll("svg.waits rect")].map(box => box.getBoundingClientRect());
        const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        return {boxes: boxes.length, overlaps: boxes.filter(a => boxes.some(b => a !== b && meet(a, b))).length,
                text: document.body.textContent};
    })()')
    [ "$(json .boxes)" -ge 5 ]
    same "$(json .overlaps)" 0
    [[ $(json .text) =~ [2-9]\ threads\ blocked ]]
    [ "$(stat -c %s report.html)" -lt 1000000 ]
}

@test "under GitHub Actions there is a step summary, and the only commands are our annotations" {
    write_hostile_dump
    echo earlier >summary.md
    GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md expect 1 --format json hostile.txt
    same "$(json .format)" 1
    same "${#stderr_lines[@]}" 1
    [[ $stderr == "::error title=triage%3A deadlock::2 threads are deadlocked: "*"%250A"*"%0ANext: "* ]]
    lacks "$stderr$output" "##["
    same "$(head -n 3 summary.md)" $'earlier\n\n### triage: 1 problem found.'
}
