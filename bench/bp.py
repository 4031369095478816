"""Times the diagnosis and recovery of a BP file whose append died, against wc, cp and bprecover.

usage: bp.py TRIAGE BPRECOVER [FILE]

FILE has 116 steps of 4,096 ranks, and 144 groups of the next. Without it, a synthetic one is made.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import synthetic_bp
from timing import check, measure, peak_heap_megabytes

RANKS, STEPS, APPENDED = 4096, 116, 144
ROUNDS = 5
COPY = Path("copy.bp")


def time_writers(commands: list[list[str]]) -> list[float]:
    """Each writes COPY, which does not exist before."""
    seconds: list[list[float]] = [[] for _ in commands]
    for _ in range(ROUNDS):
        for command, runs in zip(commands, seconds):
            os.sync()
            start = time.perf_counter()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            runs.append(time.perf_counter() - start)
            COPY.unlink()
    return [statistics.median(runs) for runs in seconds]


def recovery(triage: str, path: str) -> list[str]:
    return [triage, "recover", path, "-o", str(COPY)]


def check_story(triage: str, path: str) -> None:
    report = subprocess.run([triage, path], capture_output=True, text=True).stdout
    for words in (f"append died after {APPENDED} of {RANKS} ranks had written step {STEPS + 1}",
                  f"{STEPS} steps are whole"):
        if words not in report:
            sys.exit(f"the report does not say '{words}':\n{report}")


def benchmark_large(triage: str, path: str) -> bool:
    check_story(triage, path)
    synthetic_bp.write(Path("quarter.bp"), RANKS, STEPS // 4, APPENDED)
    wc, diagnosis, small_diagnosis = (run.seconds for run in measure(
        [["wc", "-l", path], [triage, path], [triage, "quarter.bp"]], ROUNDS))
    cp, copying, small_copying = time_writers(
        [["cp", path, str(COPY)], recovery(triage, path), recovery(triage, "quarter.bp")])
    heap = max(peak_heap_megabytes([triage, path]), peak_heap_megabytes(recovery(triage, path)))
    subprocess.run([triage, str(COPY)], check=True, stdout=subprocess.DEVNULL)
    COPY.unlink()

    print(f"a BP file of {os.path.getsize(path) / 1e9:.2f} GB; median of {ROUNDS} runs")
    print(f"wc -l {wc:.2f} s, diagnosis {diagnosis:.2f} s; cp {cp:.2f} s, recovery {copying:.2f} s")
    return all([
        check("diagnosis, as a multiple of wc -l", diagnosis / wc, "at most", 8, goal=3),
        check("recovery, as a multiple of cp", copying / cp, "at most", 4, goal=2),
        check("peak heap of either in MB", heap, "at most", 256),
        check("diagnosis of four times the file", diagnosis / small_diagnosis, "at most", 5),
        check("recovery of four times the file", copying / small_copying, "at most", 5),
    ])


def benchmark_against_bprecover(triage: str, bprecover: str) -> bool:
    if not shutil.which(bprecover):
        print("bprecover is not installed: 'make setup bench' needs micromamba for it")
        return True

    synthetic_bp.write(Path("small.bp"), 500, 16, 10)
    (ours,) = time_writers([recovery(triage, "small.bp")])
    start = time.perf_counter()
    subprocess.run([bprecover, "-f", "small.bp"], check=True, stdout=subprocess.DEVNULL)
    theirs = time.perf_counter() - start
    print(f"8,000 process groups: bprecover {theirs:.1f} s, triage {ours:.3f} s")
    return check("times as fast", theirs / ours, "at least", 30)


def main() -> int:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    triage, bprecover, *given = [os.path.abspath(path) for path in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        if not given:
            synthetic_bp.write(Path("record.bp"), RANKS, STEPS, APPENDED)
        results = [benchmark_large(triage, given[0] if given else "record.bp"),
                   benchmark_against_bprecover(triage, bprecover)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
