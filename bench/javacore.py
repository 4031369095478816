"""Times a whole diagnosis against grep on the same files, and checks that it scales.

usage: javacore.py TRIAGE [DIRECTORY]

DIRECTORY holds a series of javacores. Without one, a synthetic series is used.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import synthetic
from timing import check, measure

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
              "at most", MAX_TIMES_GREP),
        check("peak memory in MB", once.megabytes, "at most", MAX_MEGABYTES),
        check(f"time for {SCALE} times the input", scaled.seconds / once.seconds,
              "at most", MAX_GROWTH),
    ])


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
        return 0 if benchmark(sys.argv[1], series, Path(multiplied)) else 1


if __name__ == "__main__":
    sys.exit(main())
