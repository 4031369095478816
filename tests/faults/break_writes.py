"""Runs triage again and again, with a fault at each of the calls that write its output.

usage: break_writes.py FAULT[,FAULT...] ARGUMENT...

A fault is a signal, such as KILL, or an error, such as ENOSPC. Afterwards the directory must be as
it was, or as a run without faults leaves it. Only SIGKILL may leave a temporary name, which the
next run must remove. Prints how many trials there were, and how many left one.
"""

import errno
import os
import re
import signal
import sys
from collections import Counter

from scene import PARTIAL, TROUBLE, Scene, rounds, sample

CALLS_THAT_NEED_ROOM = {"openat", "mkdir", "write", "pwrite64", "copy_file_range", "fsync", "close",
                        "link", "linkat", "rename", "renameat", "renameat2"}
OTHER_CALLS = {"fchmod", "fcntl", "unlink", "unlinkat", "rmdir", "rt_sigprocmask", "exit_group"}
MAKES_FILE = re.compile(r"^mkdir|O_TMPFILE|O_CREAT")


def list_calls(trace, is_error):
    """Each is a name, and which call of that name it is."""
    counts = Counter()
    calls = []
    for line in trace.splitlines():
        name = line.partition("(")[0]
        counts[name] += 1
        makes_file = MAKES_FILE.search(line)
        if not calls and not makes_file or name == "openat" and not makes_file:
            continue
        if name in CALLS_THAT_NEED_ROOM or name in OTHER_CALLS and not is_error:
            calls.append((name, counts[name]))
    return calls


def judge(fault, outcome, whole):
    changes = outcome.changes
    if fault == "KILL":
        changes = {path: now for path, now in changes.items() if PARTIAL not in path}
        # Two names cannot appear at once. The subfiles come first, and are whole.
        if changes == {path: now for path, now in whole.changes.items() if ".dir" in path}:
            changes = {}

    if changes not in ({}, whole.changes):
        return "the output is half-made, or something else has changed"
    if outcome.status == whole.status:
        return None if changes else "it claims success, and wrote nothing"
    if not fault.startswith("E"):
        return None if outcome.status == -signal.Signals["SIG" + fault] else "wrong status"
    if outcome.status != TROUBLE or os.strerror(getattr(errno, fault)) not in outcome.stderr:
        return "the failure is not explained"
    return None


def main():
    faults = sys.argv[1].split(",")
    is_error = faults[0].startswith("E")
    scene = Scene(sys.argv[2:])
    traced = ",".join("?" + name for name in CALLS_THAT_NEED_ROOM | OTHER_CALLS)
    whole = scene.run(scene.strace("-e", f"trace={traced}"))
    assert whole.status in (0, 1) and whole.changes, whole
    calls = sample(list_calls(scene.log.read_text(), is_error), rounds(24))

    stopped = left = 0
    for number, (name, count) in enumerate(calls):
        fault = faults[number % len(faults)]
        action = f"error={fault}" if is_error else f"signal={fault}"
        injection = f"inject={name}:{action}:when={count}"
        scene.restore()
        outcome = scene.run(scene.strace("-e", f"trace={name}", "-e", injection))
        stopped += outcome.status != whole.status
        if problem := judge(fault, outcome, whole):
            scene.complain(injection, problem, outcome)
        elif any(PARTIAL in path for path in outcome.changes):
            left += 1
            scene.restore(keeps_partial=True)
            if (again := scene.run()).changes != whole.changes:
                scene.complain(injection, "the next run did not clear up", again)

    scene.restore()
    assert stopped > 0, "no fault had any effect"
    scene.end(f"{len(calls)} trials, {left} left a name")


main()
