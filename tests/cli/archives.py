"""Writes synthetic archives that the usual tools will not: archives.py KIND OUT [FILE]."""

import bz2
import gzip
import io
import lzma
import random
import sys
import tarfile
import zipfile
from pathlib import Path


def tar_of(members, tar_format=tarfile.PAX_FORMAT):
    """A member's content is bytes, or a link's type and target."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w", format=tar_format) as archive:
        for name, content in members:
            info = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                info.size = len(content)
                archive.addfile(info, io.BytesIO(content))
            else:
                info.type, info.linkname = content
                archive.addfile(info)
    return out.getvalue()


def zip_of(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, content in members:
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return out.getvalue()


def escaping(out, dump):
    """Names and links that lead an unwary unpacker to ./outside, with members that get kept."""
    outside = str(Path("outside").resolve())
    program = Path("/bin/true").read_bytes()
    out.write_bytes(tar_of([
        ("link", (tarfile.SYMTYPE, outside)),
        ("link/program", program),
        ("../outside/out.bp/data.0", b"x"),
        (outside + "/program", program),
        ("soft.txt", (tarfile.SYMTYPE, outside + "/crash.txt")),
        ("hard.txt", (tarfile.LNKTYPE, outside + "/crash.txt")),
        ("pipe", (tarfile.FIFOTYPE, "")),
        ("../outside/\x1b[2Jdump.txt", dump),
    ]))


def wrap(dice, data, name):
    """One more layer. Returns its bytes, and what the layer puts before the dump's name."""
    compress = dice.choice([gzip.compress, bz2.compress, lzma.compress, None, None, None])
    if compress:
        return compress(data), ""
    members = [(f"junk{i}", dice.randbytes(dice.choice([0, 9, 5000]))) for i in range(3)]
    members.insert(dice.randrange(4), (name, data))
    if dice.random() < 0.5:
        return tar_of(members, dice.choice([tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])), "!" + name
    return zip_of(members, dice.choice([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])), "!" + name


def nested(out, dump):
    """A directory of random nestings, each with a damaged twin. Prints the dumps' names."""
    out.mkdir()
    for seed in range(30):
        dice = random.Random(seed)
        data, inner = dump, ""
        for _ in range(dice.randint(1, 6)):
            data, name = wrap(dice, data, dice.choice(["a", "b c/d.txt", "дамп", "e/" * 80 + "f"]))
            inner = name + inner
        (out / str(seed)).write_bytes(data)
        print(f"{out}/{seed}{inner}")

        damaged = bytearray(data[:dice.choice([len(data), dice.randrange(len(data)) + 1])])
        for _ in range(dice.randint(1, 8)):
            damaged[dice.randrange(len(damaged))] = dice.randrange(256)
        (out / f"{seed}.damaged").write_bytes(damaged)


KINDS = {kind.__name__: kind for kind in (escaping, nested)}
KINDS[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]).read_bytes() if sys.argv[3:] else b"")
