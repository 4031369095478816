"""Measures how long a capture stops a process of 2,001 threads, against gcore.

usage: capture.py TRIAGE

The process measures that itself: one more thread sleeps a millisecond at a time, and notes the
longest gap.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from timing import check, run_in_scratch_directory

HERE = Path(__file__).resolve().parent
ROUNDS = 3
THREADS = 2001


def is_settled(pid: int) -> bool:
    paths = Path(f"/proc/{pid}/task").glob("*/stat")
    states = [path.read_text().rpartition(") ")[2][0] for path in paths]
    return states.count("S") >= THREADS


def longest_gap(process: subprocess.Popen[str]) -> float:
    assert process.stdin and process.stdout
    print(file=process.stdin, flush=True)
    return float(process.stdout.readline())


def pause_of(process: subprocess.Popen[str], command: list[str]) -> float:
    while not is_settled(process.pid):
        time.sleep(0.1)
    longest_gap(process)
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return longest_gap(process)


def benchmark(triage: str) -> bool:
    program = HERE.parent / "tests" / "cores" / "programs" / "many_threads.c"
    sources = [program, HERE / "heartbeat.c"]
    subprocess.run(["gcc", "-g", "-O2", "-pthread", "-o", "many", *sources], check=True)
    ours, theirs, held = [], [], []
    process = subprocess.Popen(["./many"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    with process:
        try:
            for number in range(ROUNDS):
                case = f"{number}.case"
                ours.append(pause_of(process, [triage, "capture", str(process.pid), "-o", case]))
                theirs.append(pause_of(process, ["gcore", str(process.pid)]))
                query = ("SELECT stopped_seconds FROM process_status "
                         "WHERE (SELECT count(*) FROM frames) > 70000")
                held.append(float(subprocess.check_output(
                    [triage, "query", "--format", "csv", query, case]).split()[-1]))
        finally:
            process.kill()

    # Our own clock runs until the last thread is let go, which the first one does not see.
    pause = max(statistics.median(ours), statistics.median(held))
    print(f"a live process of {THREADS:,} threads; median of {ROUNDS} runs")
    print(f"gcore stops it for {statistics.median(theirs):.2f} s, triage for {pause:.3f} s")
    percentage = 100 * pause / statistics.median(theirs)
    return check("pause as a percentage of gcore's", percentage, "at most", 10)


if __name__ == "__main__":
    sys.exit(run_in_scratch_directory(__doc__, benchmark))
