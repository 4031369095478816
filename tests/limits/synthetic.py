"""Writes synthetic evidence of a given size to stdout: synthetic.py KIND NUMBER..."""

import gzip
import io
import json
import struct
import sys
import tarfile
import zipfile
from itertools import product
from pathlib import Path
from string import ascii_lowercase

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
DEADLOCK = (FIXTURES / "deadlock.txt").read_text().splitlines()
HEALTHY = (FIXTURES / "healthy.txt").read_text().splitlines()
KINDS = {}


def kind(function):
    """It yields lines, or bytes that are written as they are."""
    KINDS[function.__name__.replace("_", "-")] = function
    return function


def words(count):
    """Different words with no digits, which would be taken for counters."""
    return ["".join(letters) + "q" for letters, _ in
            zip(product(ascii_lowercase, repeat=3), range(count))]


def member(name, content):
    header = tarfile.TarInfo(name)
    header.size = len(content)
    return header.tobuf() + content + bytes(-len(content) % tarfile.BLOCKSIZE)


@kind
def members(count):
    """A compressed tar: the deadlock, and then directories."""
    directory = tarfile.TarInfo("d")
    directory.type = tarfile.DIRTYPE
    thousands, rest = divmod(count - 1, 1000)
    yield gzip.compress(member("dump.txt", "\n".join(DEADLOCK).encode() + b"\n"))
    yield gzip.compress(directory.tobuf() * 1000) * thousands
    yield gzip.compress(directory.tobuf() * rest + bytes(2 * tarfile.BLOCKSIZE))


@kind
def bomb():
    """100 GiB of text in less than a MiB: many gzip streams, compressed again."""
    stream = gzip.compress((b"a" * 4095 + b"\n") * 4096)
    yield gzip.compress(stream * 64) * 100


@kind
def branching():
    """A thousand archives that are each too deep."""
    data = b"notes\n"
    for level in range(20):
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for copy in range(10 if level > 16 else 1):
                archive.writestr(f"{copy}.zip", data)
        data = out.getvalue()
    yield data


def prefix_of_form(number):
    """Its fields spell the number in binary."""
    return "".join("ab " if bit == "1" else "17 " for bit in f"{number:09b}") + "| "


@kind
def forms(count):
    """Healthy dumps with a form of prefix each, and last the deadlock with its own."""
    for number in range(1, count + 1):
        yield from (prefix_of_form(number) + line
                    for line in (DEADLOCK if number == count else HEALTHY))


@kind
def fields(count):
    yield from HEALTHY
    yield from (" ".join(["ab"] * count) + " " + line for line in DEADLOCK)


@kind
def spaced(gap, lessons=0):
    """The deadlock, with `gap` lines from each of its own to the next. Before it come prefixes
    that are used once."""
    for number in range(1, lessons + 1):
        yield prefix_of_form(number) + DEADLOCK[0]
    for line in DEADLOCK:
        yield "app: " + line
        yield from ["other output"] * (gap - 1)


@kind
def sources(count):
    """Small dumps from sources that take turns. Two lines together teach the prefix."""
    for name in words(count):
        yield from (f"{name}: {line}" for line in (DEADLOCK[0], DEADLOCK[3]))
    for line in ("1CIPROCESSID   Process ID: {} (0x1)",
                 '3XMTHREADINFO      "t" J9VMThread:0x1, state:R', DEADLOCK[-1]):
        for number, name in enumerate(words(count)):
            yield f"{name}: {line.format(number + 1)}"


@kind
def wrapped(layers):
    yield from HEALTHY
    for line in DEADLOCK:
        for _ in range(layers):
            line = json.dumps({"log": line})
        yield line


@kind
def backtrace(frames):
    yield "Program received signal SIGSEGV, Segmentation fault."
    yield from (f"#{depth}  0x0000555555555149 in f () at a.c:3" for depth in range(frames))


@kind
def tagged_ranks(count):
    for line in ("*** Process received signal ***", "Signal: Segmentation fault (11)",
                 "[ 0] ./a(solve+0x1a)[0x40111a]", "[ 1] ./a(main+0x2b)[0x40122b]",
                 "*** End of error message ***"):
        yield from (f"[node:{1000 + rank}] {line}" for rank in range(count))


@kind
def fortran_ranks(count):
    for line in ("Program received signal SIGSEGV: Segmentation fault - invalid memory reference.",
                 "Backtrace for this error:", "#0  0x40111a in solve", "#1  0x40122b in main"):
        yield from [line] * count


def stamp(seconds):
    return f"{1700000000 + seconds}.000"


@kind
def stalled_log(heartbeats, padding=0, kinds=0):
    """Progress, with `padding` bytes before its counter, then heartbeats of 1 + `kinds` sorts."""
    for step in range(1, 11):
        yield f"{stamp(10 * step)} {'y' * padding} copied {step} of 90"
    for beat in range(1, heartbeats + 1):
        for name in ["worker", *words(kinds)]:
            yield f"{stamp(100 + 60 * beat)} {name} is up"


@kind
def busy_log(lines, size=0, kinds=0):
    """Work that never stops, after three lines each of `kinds` other sorts."""
    yield from (f"{stamp(0)} {name} is up" for name in words(kinds) for _ in range(3))
    for step in range(1, lines + 1):
        yield f"{stamp(step)} copied {step} of 900000 ".ljust(size, "y")


@kind
def chatty_log(lines):
    """A stall, and then lines that are all different."""
    yield from stalled_log(10)
    yield from (f"{stamp(701)} {name} {name}" for name in words(lines))


def thread(number, function="run", frames=1, blocker=None):
    state = "R" if blocker is None else "B"
    yield f'3XMTHREADINFO      "t{number}" J9VMThread:0x{number + 1:X}00, state:{state}'
    if blocker is not None:
        yield (f"3XMTHREADBLOCK     Blocked on: a/Lock@0x{blocker + 1:X}0000 "
               f'Owned by: "t{blocker}" (J9VMThread:0x{blocker + 1:X}00)')
    yield from (f"4XESTACKTRACE    at a/B.{function}{depth}(B.java:1)" for depth in range(frames))


def javacore(pid, second, threads):
    yield from (DEADLOCK[0], DEADLOCK[3])
    yield f"1TIDATETIME    Date: 2024/05/01 at 09:20:{second:02}:000"
    yield "1CISTARTTIME   JVM start time: 2024/05/01 at 09:00:00:250"
    yield f"1CIPROCESSID   Process ID: {pid} (0x{pid:X})"
    for lines in threads:
        yield from lines
    yield DEADLOCK[-1]


@kind
def javacores(processes, dumps, threads, frames=1):
    """Each thread has a stack of its own."""
    for pid, second in product(range(1, processes + 1), range(dumps)):
        yield from javacore(pid, second, (thread(n, f"f{n}_", frames) for n in range(threads)))


@kind
def rings(processes, threads):
    """In each process, all threads are in one deadlock."""
    for pid in range(1, processes + 1):
        yield from javacore(pid, 0, (thread(n, blocker=(n + 1) % threads) for n in range(threads)))


def counted(text):
    return struct.pack("<H", len(text)) + text


def process_group(step, name=b"g", attributes=()):
    """Of BP version 3, with one scalar. Each attribute is its name, its type and its value."""
    scalar = (struct.pack("<I", 1) + counted(b"n") + counted(b"") + b"\2n" + bytes(8)
              + struct.pack("<i", step))
    scalar = struct.pack("<Q", len(scalar) + 8) + scalar
    records = b""
    for number, (label, code, value) in enumerate(attributes, 2):
        body = (struct.pack("<I", number) + counted(label) + counted(b"") + b"n"
                + struct.pack("<BI", code, len(value)) + value)
        records += struct.pack("<I", len(body)) + body
    body = (b"n" + counted(name) + bytes(4) + counted(b"t")
            + struct.pack("<IBHBH", step, 1, 3, 0, 0)
            + struct.pack("<IQ", 1, len(scalar) + 12) + scalar
            + struct.pack("<IQ", len(attributes), len(records) + 12) + records)
    return struct.pack("<Q", len(body) + 8) + body


@kind
def bp_attributes(letters, numbers):
    """Like the next two, it has no index."""
    string, integer = 9, 2
    yield process_group(1, attributes=[(b"text", string, b"y" * letters),
                                       (b"list", integer, struct.pack("<i", 7) * numbers)])
    yield process_group(2)


@kind
def bp_group_name(size):
    yield from (process_group(1), process_group(2, b"g" * size), process_group(3))


@kind
def bp_gaps(count, steps_in_each=1):
    """Whole steps, between which others read as zeros."""
    size = len(process_group(1))
    for gap in range(count + 1):
        if gap > 0:
            yield bytes(size * steps_in_each)
        yield from (process_group(1 + gap * (steps_in_each + 3) + step) for step in range(3))


def main(name, *numbers):
    for piece in KINDS[name](*map(int, numbers)):
        sys.stdout.buffer.write(piece if isinstance(piece, bytes) else piece.encode() + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
