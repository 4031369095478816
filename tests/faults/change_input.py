"""Stops triage after one after another of the calls that read a file, and changes the file then.

usage: change_input.py FILE OTHER ARGUMENT...

FILE is cut, grown, written over with OTHER, or replaced by it. The outcome must be that for the
file as it was or as it has become, or else status 2 with a message, and nothing written.
"""

import os
import shutil
import signal
import sys
import time
from collections import Counter
from pathlib import Path

from scene import TIME_LIMIT, TROUBLE, Scene, rounds, sample

READING_CALLS = "openat,read,pread64,mmap,copy_file_range"


def cut(file, _):
    os.truncate(file, file.stat().st_size // 3)


def empty(file, _):
    os.truncate(file, 0)


def grow(file, _):
    with file.open("ab") as end:
        end.write(b"\n" * 5000)


def write_over(file, other):
    file.write_bytes(other.read_bytes())


def replace(file, other):
    shutil.copy(other, "new")
    os.rename("new", file)


def list_calls(trace):
    counts = Counter()
    for line in trace.splitlines():
        name = line.partition("(")[0]
        if name in READING_CALLS.split(","):
            counts[name] += 1
            yield name, counts[name]


def wait_for_stop(scene, tracer):
    deadline = time.monotonic() + TIME_LIMIT
    while "stopped by SIGSTOP" not in scene.log.read_text():
        assert tracer.poll() is None and time.monotonic() < deadline, "triage was not stopped"
        time.sleep(0.002)


def result_of(outcome, file):
    changes = {path: now for path, now in outcome.changes.items() if path != str(file)}
    return outcome.status, outcome.stdout, changes


def judge(outcome, file, change, right_results):
    status, stdout, changes = result = result_of(outcome, file)
    if result in right_results:
        return None
    if change is grow:
        return "a file may grow"
    if status != TROUBLE or changes:
        return "the result is that of neither version"
    if "while it was being read" not in outcome.stderr:
        return "the message does not give the cause"
    return "it gives the all-clear" if "No problem found." in stdout else None


def main():
    file, other = Path(sys.argv[1]), Path(sys.argv[2])
    scene = Scene(sys.argv[3:])
    only_file = ["--quiet=path-resolution", "-P", file, "-e", f"trace={READING_CALLS}"]
    before = scene.run(scene.strace(*only_file))
    assert before.status in (0, 1), before
    calls = list(list_calls(scene.log.read_text()))

    noticed = 0
    for change in cut, empty, grow, write_over, replace:
        scene.restore()
        change(file, other)
        right_results = [result_of(before, file), result_of(scene.run(), file)]
        for name, count in sample(calls[::-1], rounds(4)):
            injection = f"inject={name}:signal=STOP:when={count}"
            scene.restore()
            tracer = scene.start(scene.strace(*only_file, "-e", injection))
            wait_for_stop(scene, tracer)
            change(file, other)
            os.killpg(tracer.pid, signal.SIGCONT)
            outcome = scene.finish(tracer)
            noticed += "while it was being read" in outcome.stderr
            if problem := judge(outcome, file, change, right_results):
                scene.complain(f"{change.__name__} at {injection}", problem, outcome)

    scene.restore()
    scene.end(f"{noticed} changes noticed")


main()
