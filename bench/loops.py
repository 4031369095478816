"""Times the diagnosis of a stuck loop against gdb, and that of many busy threads against one.

usage: loops.py TRIAGE
"""

import subprocess
import sys
from pathlib import Path

from timing import check, measure, peak_heap_megabytes, run_in_scratch_directory

TESTS = Path(__file__).resolve().parent.parent / "tests" / "cores"
ROUNDS = 7
STUCK_SCENARIOS = ["stale-swap", "long-ring", "strings", "sleeping-poll"]
BUSY_THREADS = 64


def build(name: str) -> None:
    subprocess.run(["gcc", "-g", "-O2", "-fno-builtin", "-D_GNU_SOURCE", "-pthread", "-o", name,
                    TESTS / "programs" / f"{name}.c"], check=True)


def take_core(program: str, scenario: str, threads: int = 1) -> None:
    subprocess.run([sys.executable, "-B", TESTS / "take_core.py", "--after-cpu", "0.05",
                    "--threads", str(threads), scenario, Path(program).resolve(), scenario],
                   check=True)


def require_loops(triage: str, core: str, condition: str, wanted: int) -> None:
    sql = f"SELECT count(*) FROM loops WHERE {condition}"
    rows = subprocess.check_output([triage, "query", "--format", "csv", sql, core])
    found = int(rows.split()[-1])
    if found != wanted:
        sys.exit(f"{core}: {found} loops where {condition}, and not {wanted}")


def benchmark_proof(triage: str, scenario: str) -> bool:
    take_core("stuck", scenario)
    require_loops(triage, scenario, "period NOT NULL", 1)
    ours, gdb = measure([[triage, scenario],
                         ["gdb", "-nx", "-batch", "-ex", "bt", "stuck", scenario]], ROUNDS)
    print(f"the stuck loop {scenario}: gdb {gdb.seconds:.3f} s, triage {ours.seconds:.3f} s")
    return check("times as fast", gdb.seconds / ours.seconds, "at least", 1)


def benchmark_budget(triage: str) -> bool:
    for scenario, threads in [("counting", 1), ("many-counting", BUSY_THREADS)]:
        take_core("working", scenario, threads)
        require_loops(triage, scenario, "has_run_out", threads)
    one, many = measure([[triage, "counting"], [triage, "many-counting"]], ROUNDS)
    print(f"busy threads that repeat nothing: one {one.seconds:.3f} s, "
          f"{BUSY_THREADS} {many.seconds:.3f} s")
    return all([
        check("times the cost of one", many.seconds / one.seconds, "at most", 8),
        check("peak heap in MB", peak_heap_megabytes([triage, "counting"]), "at most", 150),
    ])


def benchmark(triage: str) -> bool:
    build("stuck")
    build("working")
    results = [benchmark_proof(triage, scenario) for scenario in STUCK_SCENARIOS]
    return all([*results, benchmark_budget(triage)])


if __name__ == "__main__":
    sys.exit(run_in_scratch_directory(__doc__, benchmark))
