"""Reads a sample's arrays with bpls, and holds each value against the formula that made it.

usage: check_values.py BPLS OUTPUT STEP...

The STEPs are the numbers that the writer had for the output's steps. Cell i of a rank's block of
array k is 1e6 * k + 1e3 * step + 100 * rank + i.
"""

import math
import re
import subprocess
import sys

ARRAYS = {"v1": 1, "v2": 2, "v3": 3, "v4": 4, "T": 1, "P": 2}
RANKS = 4


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, timeout=60).stdout


def expected_values(name, shape, step):
    """T and P have a row for each rank. The others are split along their last dimension."""
    width = shape[-1] if len(shape) == 2 else max(shape[-1] // RANKS, 4 if shape[1] > 1 else 1)
    for index in range(math.prod(shape)):
        row, column = divmod(index, shape[-1])
        rank, cell = row, column
        if len(shape) > 2:
            rank, cell = column // width, row * width + column % width
        yield 1e6 * ARRAYS[name] + 1e3 * step + 100 * rank + cell


def check_array(bpls, path, name, shape, steps):
    text = run(bpls, "--dump", "--noindex", "--format", "%.0f ", path, name)
    found = [float(word) for line in text.splitlines() if not line.startswith(";")
             for word in line.split()]
    expected = [value for step in steps for value in expected_values(name, shape, step)]
    if found != expected:
        wrong = sum(a != b for a, b in zip(found, expected))
        sys.exit(f"{path}: {name} has {len(found)} values of {len(expected)}, {wrong} wrong")


def main(bpls, path, *steps):
    listed = re.findall(r"^ +double +/?(\w+) +(?:\d+\*)?\{([\d, ]+)\}", run(bpls, path), re.M)
    if not listed:
        sys.exit(f"{path}: bpls lists no array")
    for name, shape in listed:
        check_array(bpls, path, name, [int(n) for n in shape.split(",")], list(map(int, steps)))


if __name__ == "__main__":
    main(*sys.argv[1:])
