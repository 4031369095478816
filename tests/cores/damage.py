"""Writes damaged copies of cores, the same ones on every run.

usage: damage.py DIRECTORY CORE...
"""

import random
import sys
from pathlib import Path

COPIES = 12
HEADERS_AND_NOTES = 8000
AWKWARD_WORDS = [bytes(8), b"\xff" * 8, b"\xff" * 7 + b"\x7f", b"\x01" + bytes(7)]


def damage(chance: random.Random, whole: bytes) -> bytes:
    """Most of a core is zeros, so each change goes over a word that is in use."""
    copy = bytearray(whole)
    changes = chance.choice([2, 20, 200])
    while changes > 0:
        at = chance.randrange(16, chance.choice([HEADERS_AND_NOTES, len(copy) - 8]), 8)
        if any(copy[at:at + 8]):
            other = chance.randrange(0, HEADERS_AND_NOTES, 8)
            copy[at:at + 8] = chance.choice([*AWKWARD_WORDS, whole[other:other + 8]])
            changes -= 1
    return bytes(copy[:chance.choice([len(copy), len(copy), chance.randrange(len(copy))])])


def main() -> None:
    chance = random.Random(1)
    for number, core in enumerate(sys.argv[2:]):
        whole = Path(core).read_bytes()
        for copy in range(COPIES):
            Path(sys.argv[1], f"damaged-{number}-{copy}").write_bytes(damage(chance, whole))


if __name__ == "__main__":
    main()
