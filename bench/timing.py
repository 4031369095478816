"""Runs commands in turn, and checks figures against their limits."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    megabytes: float


def run(command: list[str]) -> Run:
    """Output goes to a pipe, because grep stops at the first match if it goes to /dev/null."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout is not None
        size = 0
        while block := os.read(process.stdout.fileno(), 1 << 16):
            size += len(block)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1) or size == 0:
        sys.exit(f"{command[0]} ended with status {process.returncode} and {size} bytes of output")
    return Run(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6)


def measure(commands: list[list[str]], count: int) -> list[Run]:
    """Takes turns, so that a busy moment slows every command alike."""
    rounds = [[run(command) for command in commands] for _ in range(count)]
    return [
        Run(statistics.median(r.seconds for r in runs), max(r.megabytes for r in runs))
        for runs in zip(*rounds)
    ]


def children(pid: int) -> list[int]:
    """Not every kernel has /proc/PID/task/PID/children, so each later process is asked."""
    found = []
    for name in os.listdir("/proc"):
        if name.isdigit() and int(name) > pid:
            with contextlib.suppress(OSError):
                after_name = Path("/proc", name, "stat").read_text().rpartition(")")[2]
                if int(after_name.split()[1]) == pid:
                    found.append(int(name))
    return found


def anonymous_kilobytes(pid: int) -> int:
    """Of a process and its children. Pages of mapped files are left out."""
    try:
        status = Path(f"/proc/{pid}/status").read_text().splitlines()
    except OSError:
        return 0
    own = sum(int(line.split()[1]) for line in status if line.startswith(("RssAnon", "RssShmem")))
    return own + sum(anonymous_kilobytes(child) for child in children(pid))


def peak_heap_megabytes(command: list[str]) -> float:
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, anonymous_kilobytes(process.pid))
    if peak == 0:
        sys.exit(f"the heap of {command[0]} could not be read from /proc")
    return peak * 1024 / 1e6


def check(label: str, value: float, relation: str, limit: float, goal: float | None = None) -> bool:
    """Only the limit can fail a run. A goal is stricter, and is reported."""
    def reaches(bound: float) -> bool:
        return value <= bound if relation == "at most" else value >= bound

    verdict = "ok" if reaches(limit) else "MISSED"
    if goal is not None:
        verdict += f"; the goal of {goal:g} is {'met' if reaches(goal) else 'not met'}"
    print(f"{label:<52}{value:7.1f}   {relation} {limit:g}   {verdict}")
    return reaches(limit)


def run_in_scratch_directory(usage: str | None, benchmark: Callable[[str], bool]) -> int:
    """The main function of a benchmark whose only argument is the program."""
    if len(sys.argv) != 2:
        sys.exit(usage)
    triage = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        return 0 if benchmark(triage) else 1
