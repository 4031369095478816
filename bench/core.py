"""Times reading a core against gdb and drgn, and listing globals against nm.

usage: core.py TRIAGE
"""

import subprocess
import sys
from pathlib import Path

from timing import check, measure, peak_heap_megabytes, run_in_scratch_directory

TESTS = Path(__file__).resolve().parent.parent / "tests" / "cores"
ROUNDS = 3
MIN_FRAMES = 70000
UNITS = 2000
VARIABLES_IN_UNIT = 40

DRGN_SCRIPT = """
import contextlib, drgn, sys
program = drgn.Program()
program.set_core_dump(sys.argv[1])
with contextlib.suppress(drgn.MissingDebugInfoError):
    program.load_default_debug_info()
for thread in program.threads():
    print(thread.stack_trace())
"""


def count(triage: str, rows: str, path: str) -> int:
    query = [triage, "query", "--format", "csv", f"SELECT count(*) FROM {rows}", path]
    return int(subprocess.check_output(query).split()[-1])


def benchmark_stacks(triage: str) -> bool:
    source = TESTS / "programs" / "many_threads.c"
    subprocess.run(["gcc", "-g", "-O2", "-pthread", "-o", "many", source], check=True)
    subprocess.run([sys.executable, "-B", TESTS / "take_core.py", "core", Path("many").resolve()],
                   check=True)
    frames = count(triage, "frames", "core")
    if frames < MIN_FRAMES:
        sys.exit(f"only {frames} frames were stored")

    ours, gdb, drgn = measure([
        [triage, "core"],
        ["gdb", "-nx", "-batch", "-ex", "thread apply all bt", "many", "core"],
        ["/usr/bin/python3", "-c", DRGN_SCRIPT, "core"],
    ], ROUNDS)
    print(f"a core of 2,001 threads and {frames:,} frames; median of {ROUNDS} runs")
    print(f"gdb {gdb.seconds:.1f} s, drgn {drgn.seconds:.1f} s, triage {ours.seconds:.2f} s")
    return all([
        check("times as fast as the faster", min(gdb.seconds, drgn.seconds) / ours.seconds,
              "at least", 10, goal=25),
        check("peak heap in MB", peak_heap_megabytes([triage, "core"]), "at most", 150),
    ])


def build_library() -> None:
    """Compiles one unit, and renames its symbols for the rest: 2,000 compilations take minutes.

    The variables are C++ statics. nm searches every unit for a symbol whose name differs from its
    name in DWARF, as theirs do; plain C globals it finds at once.
    """
    variables = (f"static int unit0000_variable{n} = {n};\n" for n in range(VARIABLES_IN_UNIT))
    Path("unit0000.cc").write_text("".join(variables) + "int unit0000_function() { return 1; }\n")
    subprocess.run(["g++", "-g", "-fPIC", "-c", "-o", "model.o", "unit0000.cc"], check=True)
    model = Path("model.o").read_bytes()
    objects = [Path(f"unit{unit:04}.o") for unit in range(UNITS)]
    for path in objects:
        path.write_bytes(model.replace(b"unit0000", path.stem.encode()))
    subprocess.run(["gcc", "-shared", "-o", "library.so", *map(str, objects)], check=True)


def benchmark_globals(triage: str) -> bool:
    build_library()
    if count(triage, "globals WHERE line NOT NULL", "library.so") != UNITS * VARIABLES_IN_UNIT:
        sys.exit("some globals were not found")

    query = "SELECT name, address, size, file, line FROM globals"
    (ours,) = measure([[triage, "query", "--format", "csv", query, "library.so"]], 3 * ROUNDS)
    (nm,) = measure([["nm", "--print-size", "-l", "-n", "-P", "library.so"]], 1)
    print(f"{UNITS * VARIABLES_IN_UNIT:,} globals in {UNITS:,} units")
    print(f"nm -l {nm.seconds:.1f} s, triage {ours.seconds:.2f} s")
    return check("times as fast", nm.seconds / ours.seconds, "at least", 100, goal=400)


def benchmark(triage: str) -> bool:
    return all([benchmark_stacks(triage), benchmark_globals(triage)])


if __name__ == "__main__":
    sys.exit(run_in_scratch_directory(__doc__, benchmark))
