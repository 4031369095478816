"""Times finding one dump in a large log, against grep.

usage: text.py TRIAGE
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import check, measure, peak_heap_megabytes

DUMP = Path(__file__).resolve().parent.parent / "tests" / "fixtures" / "deadlock.txt"
ROUNDS = 3
LOG_BYTES = 10**9
PREFIX = "2024-05-01T10:00:00.1234567Z "
MESSAGES = [
    "[INFO] Running org.example.orders.Case{0}Test",
    "[INFO] Tests run: {1}, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.{1} s",
    "gcc -O2 -g -Wall -I../include -c src/unit{0}.c -o build/unit{0}.o",
    'DEBUG [pool-2-thread-{1}] Client - GET /api/items/{0} gave 200 {{"id": {0}, "ok": true}}',
    "Downloaded from central: https://repo.example.org/lib/part/{1}/part-{0}.jar ({1} kB)",
    "\tat org.example.orders.Service.place(Service.java:{1})",
    "\tat java.base/java.util.ArrayList.forEach(ArrayList.java:{1})",
    "#{1} [build 3/7] RUN make all: object 0x{0:x} is up to date",
]


def write_log(path: Path) -> int:
    """A synthetic log with the dump near its end. Returns the dump's first line."""
    chance = random.Random(1)
    lines = [PREFIX + chance.choice(MESSAGES).format(chance.randrange(10**6), chance.randrange(99))
             for _ in range(100000)]
    block = "\n".join(lines).encode() + b"\n"
    blocks = LOG_BYTES // len(block)
    with path.open("wb") as log:
        for _ in range(blocks):
            log.write(block)
        log.write("".join(f"{PREFIX}{line}\n" for line in DUMP.read_text().splitlines()).encode())
        log.write(block)
    return blocks * len(lines) + 1


def main() -> int:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    triage = os.path.abspath(sys.argv[1])
    with tempfile.TemporaryDirectory() as directory:
        log = Path(directory, "job.log")
        first_line = write_log(log)
        command = [triage, "--format", "json", "--fail-on", "never", str(log)]
        finding = json.loads(subprocess.check_output(command))["findings"][0]
        if finding["rule"] != "deadlock" or finding["evidence"][0]["line"] < first_line:
            sys.exit("the dump was not found")

        ours, grep = measure([command, ["grep", "-c", "XESTACKTRACE", str(log)]], ROUNDS)
        print(f"one dump in a log of 1 GB: grep {grep.seconds:.2f} s, triage {ours.seconds:.2f} s")
        return 0 if all([
            check("times grep -c", ours.seconds / grep.seconds, "at most", 8),
            check("peak heap in MB", peak_heap_megabytes(command), "at most", 100),
        ]) else 1


if __name__ == "__main__":
    sys.exit(main())
