"""Checks that ten times the dumps, threads or waits cost no more than about ten times as much.

usage: scale.py TRIAGE
"""

import functools
import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import synthetic_scale as synthetic
from timing import check, measure, run_in_scratch_directory

ROUNDS = 5
MAX_GROWTH = 12


class Shape(NamedTuple):
    label: str
    size: int
    write: Callable[[Path, int], None]
    rule: str | None  # that of its first finding, which shows that the input is understood


def idle(count: int) -> synthetic.Blockers:
    return [None] * count


def queue(count: int) -> synthetic.Blockers:
    return [None, *[0] * (count - 1)]


def chain(count: int) -> synthetic.Blockers:
    return [None, *range(count - 1)]


def ring(count: int) -> synthetic.Blockers:
    return [count - 1, *range(count - 1)]


def series_of(writer: synthetic.Writer,
              blockers: Callable[[int], synthetic.Blockers]) -> Callable[[Path, int], None]:
    return lambda directory, count: synthetic.write_series(directory, writer, blockers(count))


def list_shapes() -> list[Shape]:
    shapes = [
        Shape(f"javacores of {owner}", 1000,
              functools.partial(synthetic.write_copies, is_one_process=is_one), "deadlock")
        for owner, is_one in (("one process", True), ("as many processes", False))
    ]
    for writer in (synthetic.javacore, synthetic.hotspot):
        kind = writer.__name__
        shapes += [
            Shape(f"idle threads, {kind}", 20000, series_of(writer, idle), None),
            Shape(f"threads on one lock, {kind}", 20000, series_of(writer, queue), "contention"),
            Shape(f"waits in a chain, {kind}", 10000, series_of(writer, chain), "contention"),
            Shape(f"waits in a ring, {kind}", 10000, series_of(writer, ring), "deadlock"),
        ]
    return shapes


def first_problem(triage: str, directory: Path) -> str | None:
    report = subprocess.run([triage, "--format", "json", directory], stdout=subprocess.PIPE).stdout
    rules = (found["rule"] for found in json.loads(report)["findings"]
             if found["severity"] != "note")
    return next(rules, None)


def benchmark_shape(triage: str, shape: Shape) -> bool:
    directories = [Path(f"{shape.label} {size}") for size in (shape.size // 10, shape.size)]
    for directory, size in zip(directories, (shape.size // 10, shape.size)):
        directory.mkdir()
        shape.write(directory, size)
        found = first_problem(triage, directory)
        if found != shape.rule:
            sys.exit(f"{directory}: expected {shape.rule}, found {found}")

    small, large = measure([[triage, str(directory)] for directory in directories], ROUNDS)
    return check(f"{shape.size:,} {shape.label}: {large.seconds:.2f} s",
                 large.seconds / small.seconds, "at most", MAX_GROWTH)


def benchmark(triage: str) -> bool:
    print(f"time as a multiple of that for a tenth as many; median of {ROUNDS} runs")
    return all([benchmark_shape(triage, shape) for shape in list_shapes()])


if __name__ == "__main__":
    sys.exit(run_in_scratch_directory(__doc__, benchmark))
