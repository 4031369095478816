"""Gives triage cut and corrupted copies of samples, the same ones on every run.

usage: damaged_runs.py TRIAGE ROUNDS text|core|bp SAMPLE...

Each run must end with status 0, 1 or 2, and no child may die. Copies are made in the current
directory, and the one that fails is left there. ADDRESS_SPACE is a cap in bytes.
"""

import os
import random
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "cores"))
from damage import AWKWARD_WORDS, damage as damage_core  # noqa: E402

# Of processor time, so that a busy machine cannot fail the test.
MAX_CPU_SECONDS = 20
SIGNS_OF_TROUBLE = [b"the reader crashed", b"the reader was stopped", b"the reader ran out",
                    b"triage: out of memory"]


def damage_bytes(chance: random.Random, whole: bytes) -> bytes:
    copy = bytearray(whole)
    for _ in range(chance.choice([0, 1, 5, 50])):
        at, length = chance.randint(0, len(copy)), chance.choice([1, 8, 300])
        other = chance.randint(0, len(whole))
        copy[at:at + length] = chance.choice([
            chance.randbytes(length), bytes(length), whole[other:other + length],
            chance.choice(AWKWARD_WORDS)[-length:].ljust(length, b"9")])
    is_cut = copy == whole or chance.random() < 0.3
    return bytes(copy[:chance.randint(0, len(copy))] if is_cut else copy)


def make_copy(chance: random.Random, kind: str, sample: Path) -> list[list[str]]:
    """Returns the commands to try on it."""
    if kind != "bp":
        damage = damage_core if kind == "core" else damage_bytes
        Path("round/input").write_bytes(damage(chance, sample.read_bytes()))
        return [["--format", "json", "round/input"]]

    shutil.copytree(sample, "round", dirs_exist_ok=True)
    parts = [path for path in sorted(Path("round").rglob("*")) if path.is_file()]
    for part in chance.sample(parts, chance.randint(1, min(2, len(parts)))):
        part.write_bytes(damage_bytes(chance, part.read_bytes()))
    return [["round/out.bp"], ["recover", "round/out.bp", "-o", "round/copy.bp"]]


def set_limits() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_CPU_SECONDS, MAX_CPU_SECONDS))
    if cap := os.environ.get("ADDRESS_SPACE"):
        resource.setrlimit(resource.RLIMIT_AS, (int(cap), int(cap)))


def main() -> None:
    triage, rounds, kind, *samples = sys.argv[1:]
    chance = random.Random(1)
    statuses: Counter[int] = Counter()
    slowest = 0.0
    for number in range(int(rounds)):
        shutil.rmtree("round", ignore_errors=True)
        Path("round").mkdir()
        sample = Path(chance.choice(samples))
        for arguments in make_copy(chance, kind, sample):
            start = time.monotonic()
            run = subprocess.run([triage, *arguments], capture_output=True, check=False,
                                 stdin=subprocess.DEVNULL, preexec_fn=set_limits)
            slowest = max(slowest, time.monotonic() - start)
            statuses[run.returncode] += 1
            signs = [sign for sign in SIGNS_OF_TROUBLE if sign in run.stdout + run.stderr]
            if run.returncode not in (0, 1, 2) or signs:
                sys.exit(f"round {number}, from {sample}: {arguments} gave status "
                         f"{run.returncode} {signs}\n{run.stderr.decode(errors='replace')}")

    if statuses[0] + statuses[1] == 0:
        sys.exit("no copy was read")
    counts = ", ".join(f"{statuses[status]} with status {status}" for status in (0, 1, 2))
    print(f"{counts}; the slowest took {slowest:.2f} s")


if __name__ == "__main__":
    main()
