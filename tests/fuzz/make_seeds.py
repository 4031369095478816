"""Writes the first inputs and a dictionary for each fuzz target, from the project's own samples.

usage: make_seeds.py BUILD DIRECTORY
"""

import bz2
import codecs
import gzip
import io
import lzma
import random
import re
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
C_STRING = r'"(?:[^"\\\n]|\\.)*"'
MAX_WORD_SIZE = 64
PIECE_LINES = 20
MAX_BP_SIZE = 64 << 10

# Where each target's words are spelt out.
SOURCES = {
    "javacore": ["parsers/javacore/*.c"],
    "hotspot": ["parsers/hotspot/*.c"],
    "hs_err": ["parsers/hs_err/*.c"],
    "backtrace": ["parsers/backtrace/*.c"],
    "log": ["parsers/log/*.c"],
    "text": ["parsers/text/*.c", "parsers/procfs/*.c"],
    "archive": ["parsers/archive/*.c", "parsers/bp/locate.c", "parsers/formats.c"],
    "rules": ["analyzers/*.c", "schema/*functions.c"],
    "core": ["parsers/elf/*.c"],
    "bp": ["parsers/bp/header.c", "parsers/bp/v5_formats.c", "parsers/bp/v5_attributes.c"],
    "prover": [],
}
AWKWARD_NUMBERS = [b"0", b"-1", b"2147483647", b"4294967296", b"9223372036854775807",
                   b"18446744073709551615", b"0xffffffffffffffff", b"0x8000000000000000", b"9" * 40]

# A program of tests/cores/programs, how to build it, and the scenarios to take cores of.
PROGRAMS = [
    ("hangs.c", ["gcc", "-O2"], ["abba", "abba-robust", "rwlock-writers", "join-cycle"]),
    ("crashes.c", ["gcc", "-O2", "-static"], ["double-free", "handler-aborts"]),
    ("timers.c", ["gcc", "-O2"], ["leak-callbacks"]),
    ("cxx.cc", ["g++", "-O1"], ["uncaught"]),
]


def files(top: Path, *patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in top.glob(pattern) if path.is_file())


def contents(top: Path, *patterns: str) -> list[bytes]:
    return [path.read_bytes() for path in files(top, *patterns)]


def c_strings(*patterns: str) -> Iterator[bytes]:
    for path in files(ROOT, *patterns):
        source = re.sub(r"(?m)^#include.*|'\\?\"'", "", path.read_text()).replace("\\\n", "")
        for run in re.findall(rf"(?:{C_STRING}\s*)+", source):
            text = "".join(piece[1:-1] for piece in re.findall(C_STRING, run))
            yield codecs.decode(text, "unicode_escape").encode("latin-1", "replace")


def written_by(script: str, *arguments: str, pattern: str) -> list[bytes]:
    with tempfile.TemporaryDirectory() as directory:
        subprocess.run([sys.executable, "-B", ROOT / script, *arguments], cwd=directory, check=True)
        return contents(Path(directory), pattern)


def rule_test_inputs() -> Iterator[bytes]:
    for rule in contents(ROOT, "analyzers/rules/*.sql"):
        for block in re.findall(rb"(?m)(?:^--\|.*\n)+", rule):
            yield re.sub(rb"(?m)^--\| ?", b"", block)


def texts(build: Path) -> list[bytes]:
    """Every text target gets them all, and libFuzzer drops those that add nothing."""
    return [*contents(ROOT, "tests/fixtures/**/*.txt", "tests/java/samples/jdk*",
                      "tests/fuzz/seeds/*.txt"),
            *contents(build, "java/Stalls-*.2", "java/ClassInit-cycle.3"), *rule_test_inputs(),
            *(text for text in c_strings("tests/unit/*_test.c") if b"\n" in text)]


def with_pieces(wholes: list[bytes]) -> list[bytes]:
    """A short input runs faster, and each change to it counts for more."""
    pieces = [b"".join(lines[start:start + PIECE_LINES])
              for lines in (whole.splitlines(keepends=True) for whole in wholes)
              if PIECE_LINES < len(lines) < 20 * PIECE_LINES
              for start in range(0, len(lines), PIECE_LINES)]
    return wholes + pieces


def disguised_texts() -> list[bytes]:
    sample = ROOT / "tests/fuzz/seeds/short-dump.txt"
    return written_by("tests/cli/disguise.py", str(sample), ".", "20", pattern="*.txt")


def rules() -> Iterator[bytes]:
    for rule in contents(ROOT, "analyzers/rules/*.sql", "cli/templates/*.sql"):
        # So that it runs on the target's javacore.
        yield re.sub(rb"(?m)^-- (applies-to|needs|looks-for):.*\n", b"", rule)
        yield rule
    yield from contents(ROOT, "analyzers/names/*.names", "tests/fuzz/seeds/*.sql")
    yield b"# Known.\ndeadlock:0123456789ab  https://bugs.example/1\n"


def bp_outputs(build: Path) -> Iterator[dict[str, bytes]]:
    for sample in sorted(build.glob("bp/*/*")):
        output = {str(path.relative_to(sample)): path.read_bytes()
                  for path in files(sample, "out.bp", "out.bp*/*")}
        if sum(map(len, output.values())) < MAX_BP_SIZE:
            yield output


def bp_input(output: dict[str, bytes]) -> bytes:
    return b"".join(f"\n#file {name}\n".encode() + data for name, data in output.items())


def as_tar(members: dict[str, bytes], dialect: int = tarfile.GNU_FORMAT) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", format=dialect) as archive:
        for name, data in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
        for kind in tarfile.SYMTYPE, tarfile.LNKTYPE:
            header = tarfile.TarInfo(f"link{kind.decode()}")
            header.type, header.linkname = kind, next(iter(members))
            archive.addfile(header)
    return packed.getvalue()


def as_zip(members: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return packed.getvalue()


def archives(build: Path, program: bytes) -> Iterator[bytes]:
    dump = (ROOT / "tests/fixtures/java-1.4.txt").read_bytes()
    squeezed = gzip.compress(dump, mtime=0)
    bundle = {"a/dump.txt": dump, "a/../dump.gz": squeezed, "status": b"Name:\ta\nState:\tS\n"}
    yield from (squeezed, squeezed * 2, bz2.compress(dump), lzma.compress(dump), as_zip(bundle),
                as_tar(bundle), gzip.compress(as_tar(bundle), mtime=0),
                as_tar({"long/" * 40 + "inner.zip": as_zip(bundle)}, tarfile.PAX_FORMAT),
                as_tar({"program": program}))
    for output in bp_outputs(build):
        if 0 < sum(map(len, output.values())) < MAX_BP_SIZE / 6:
            yield as_tar(output)


def take_cores(directory: Path) -> Iterator[bytes]:
    """The programs stay in the directory, where their cores will look for them."""
    directory.mkdir(parents=True)
    for source, compiler, scenarios in PROGRAMS:
        program, core = directory / Path(source).stem, directory / "core"
        subprocess.run([*compiler, "-g", "-D_GNU_SOURCE", "-pthread", "-o", program,
                        ROOT / "tests/cores/programs" / source], check=True, capture_output=True)
        yield program.read_bytes()
        for scenario in scenarios:
            subprocess.run([sys.executable, "-B", ROOT / "tests/cores/take_core.py", core,
                            "env", "-i", "MALLOC_ARENA_MAX=1", program, scenario], check=True)
            yield core.read_bytes()
            core.unlink()


def more_cores(build: Path) -> list[bytes]:
    return contents(build / "cores", "gcore-abba.core", "O2/leak.core", "O2/assertion.core",
                    "O2/malloc-in-handler.core", "O2/profiler.so", "clang-crashes",
                    "loops/*/O2/stuck-ring.core", "loops/*/O2/stuck-holding-lock.core",
                    "loops/*/O2/stuck-sleeping-poll.core", "patterns/O2/*-faults.core",
                    "patterns/O2/inherited*.core", "riscv64/crashes-O2", "ppc64/crashes-O2")


def machine_code(program: bytes) -> bytes:
    order = ">" if program[5] == 2 else "<"
    table, count = struct.unpack_from(order + "Q16xH", program, 32)
    for entry in range(table, table + 56 * count, 56):
        kind, flags, offset, size = struct.unpack_from(order + "IIQ16xQ", program, entry)
        if kind == 1 and flags & 1:
            return program[offset:offset + size]
    return b""


def loops(build: Path) -> Iterator[bytes]:
    """The setting of made_up_process.h, and then scraps of compiled code."""
    chance = random.Random(1)
    for number, way in enumerate(["kernel", "aarch64", "ppc64", "ppc64le", "riscv64"]):
        setting = bytes([number, 0, 0, 0]) + bytes([1] * 28) + struct.pack("<8Q", *[0x20000] * 8)
        yield setting
        for code in map(machine_code, contents(build, f"cores/loops/{way}/O2/stuck")):
            for _ in range(100):
                start = chance.randrange(0, len(code), 4)
                yield setting + code[start:start + chance.choice([8, 16, 48])]


def dictionary(target: str) -> str:
    words = {word for word in c_strings(*SOURCES[target]) if 0 < len(word) <= MAX_WORD_SIZE}
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n'
                   for word in sorted(words) + AWKWARD_NUMBERS)


def main() -> None:
    build, top = Path(sys.argv[1]), Path(sys.argv[2]).resolve()
    text = with_pieces(texts(build))
    logs = written_by("tests/cli/write_log.py", ".", "12", pattern="*.log")
    cores = list(take_cores(top / "programs"))
    seeds: dict[str, Iterable[bytes]] = {
        "javacore": text, "hotspot": text, "hs_err": text, "backtrace": text,
        "log": with_pieces(logs),
        "text": text + logs[::9] + disguised_texts(),
        "archive": archives(build, cores[0]),
        "rules": rules(),
        "core": cores + more_cores(build),
        "bp": map(bp_input, bp_outputs(build)),
        "prover": loops(build),
    }
    for target, inputs in seeds.items():
        (top / target).mkdir()
        for number, seed in enumerate(inputs):
            (top / target / str(number)).write_bytes(seed)
        (top / f"{target}.dict").write_text(dictionary(target))


if __name__ == "__main__":
    main()
