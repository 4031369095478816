"""Times a whole diagnosis against grep on the same files, and checks that it scales.
Then times the shell on a saved case of those files.

usage: javacore.py TRIAGE [DIRECTORY]

DIRECTORY holds a series of javacores. Without one, a synthetic series is used.
"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import synthetic
from timing import check, measure, run

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures"
ROUNDS = 15
SCALE = 10
MAX_TIMES_GREP = 8.0
MAX_MEGABYTES = 100.0
MAX_GROWTH = 1.25 * SCALE


def multiply(files: list[Path], directory: Path) -> None:
    """Gives each copy its own process id: triage would skip a dump that it already has."""
    for copy in range(1, SCALE + 1):
        for file in files:
            with file.open("rb") as source, (directory / f"{copy}-{file.name}").open("wb") as out:
                for line in source:
                    if line.startswith(b"1CIPROCESSID"):
                        line = re.sub(rb"ID: ", b"ID: %d" % copy, line)
                    out.write(line)


def count_dumps(triage: str, directory: Path) -> int:
    query = [triage, "query", "--format", "csv", "SELECT count(*) FROM dumps", str(directory)]
    return int(subprocess.check_output(query).split()[-1])


def benchmark(triage: str, series: Path, multiplied: Path) -> bool:
    files = sorted(series.iterdir())
    multiply(files, multiplied)
    if count_dumps(triage, multiplied) != SCALE * count_dumps(triage, series):
        sys.exit("the copies were not all read as dumps of their own")

    grep, once, scaled = measure([
        ["grep", "-c", "XESTACKTRACE", *map(str, files)],
        [triage, str(series)],
        [triage, str(multiplied)],
    ], ROUNDS)
    size = sum(file.stat().st_size for file in files) / 1e6
    print(f"{len(files)} files, {size:.0f} MB; median of {ROUNDS} runs")
    print(f"grep {grep.seconds * 1e3:.0f} ms, triage {once.seconds * 1e3:.0f} ms; "
          f"{SCALE} times the input: {scaled.seconds * 1e3:.0f} ms, {scaled.megabytes:.0f} MB")
    return all([
        check("time, as a multiple of grep's", once.seconds / grep.seconds,
              "at most", MAX_TIMES_GREP, goal=3),
        check("peak memory in MB", once.megabytes, "at most", MAX_MEGABYTES),
        check(f"time for {SCALE} times the input", scaled.seconds / once.seconds,
              "at most", MAX_GROWTH),
    ])


def benchmark_shell(triage: str, series: Path, scratch: Path) -> bool:
    """Each run opens the saved case, and runs one command."""
    case, rule = scratch / "saved.case", scratch / "rule.sql"
    inputs = [str(series), f"{FIXTURES}/deadlock.txt"]  # so that there is a finding to show
    subprocess.run([triage, "--db", case, *inputs], stdout=subprocess.DEVNULL)
    subprocess.run([triage, "rules", "new", rule], stdout=subprocess.DEVNULL, check=True)
    query = "SELECT name FROM threads ORDER BY state IS NOT 'blocked', name IS NULL, -id LIMIT 1"
    thread = subprocess.check_output([triage, "query", "--format", "list", query, case], text=True)
    name = thread.splitlines()[-1]
    commands = [".findings", ".finding 1", ".threads", f".thread {name}", ".locks", f".why {name}",
                ".stacks", ".top", ".diff 1 11", ".schema", f".rules {rule}",
                f".open {FIXTURES}/crash.txt", f".save {scratch}/new.case",
                f"SELECT id FROM threads WHERE name = '{name}';\n.rule {scratch}/new"]

    seconds: list[list[float]] = [[] for _ in range(len(commands) + 1)]
    for _ in range(ROUNDS):
        seconds[0].append(run([triage, *inputs]).seconds)
        for command, runs in zip(commands, seconds[1:]):
            start = time.perf_counter()
            subprocess.run([triage, "shell", case], input=command, text=True, check=True,
                           stdout=subprocess.PIPE)
            runs.append(time.perf_counter() - start)
            for made in scratch.glob("new.*"):
                made.unlink()

    afresh, *medians = [statistics.median(runs) for runs in seconds]
    print(f"the shell on a saved case, as a share of diagnosing afresh ({afresh * 1e3:.0f} ms)")
    return all([check(command.splitlines()[-1].split()[0], 100 * median / afresh, "at most", 100)
                for command, median in zip(commands, medians)])


def main() -> int:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as made, tempfile.TemporaryDirectory() as multiplied:
        if len(sys.argv) == 3:
            series = Path(sys.argv[2])
        else:
            print("No corpus was given, so the input is synthetic.")
            series = Path(made)
            synthetic.write_series(series)
        results = [benchmark(sys.argv[1], series, Path(multiplied)),
                   benchmark_shell(sys.argv[1], series, Path(multiplied))]
        return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
