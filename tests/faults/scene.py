"""What the fault drivers share: running triage in the current directory, and putting that back."""

import contextlib
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

TRIAGE = os.environ["TRIAGE"]
TIME_LIMIT = 120
TROUBLE = 2
PARTIAL = ".triage-partial-"


@dataclass
class Outcome:
    status: int  # negative for a signal
    stdout: str
    stderr: str
    changes: dict  # what is now under each path that was made or changed; None if it is gone

    def __str__(self):
        return (f"status {self.status}, changed {sorted(self.changes)}\n"
                f"{self.stdout[:1500]}{self.stderr[:1500]}")


def sample(items, count):
    """At most so many, spread evenly. FAULT_SEED shifts the choice."""
    if len(items) <= count:
        return list(items)
    shift = int(os.environ.get("FAULT_SEED", 0))
    return [items[(i * len(items) // count + shift) % len(items)] for i in range(count)]


def rounds(usual):
    """FAULT_DEPTH multiplies the number of trials."""
    return max(2, round(usual * float(os.environ.get("FAULT_DEPTH", 1))))


def describe_case(path):
    """A capture is never the same twice, so a case is known by its health and what it holds."""
    with contextlib.closing(sqlite3.connect(f"file:{path}?immutable=1", uri=True)) as case:
        try:
            tables = case.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
            counts = {name: case.execute(f"SELECT count(*) FROM {name}").fetchone()
                      for name, in tables}
            return case.execute("PRAGMA integrity_check").fetchall(), counts
        except sqlite3.DatabaseError as error:
            return str(error)


def content_of(path):
    if path.is_dir():
        return "directory"
    return describe_case(path) if path.suffix == ".case" else path.read_bytes()


def versions():
    def version(status):
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_mode

    return {path: "directory" if path.is_dir() else version(path.lstat())
            for path in Path().rglob("*")}


class Scene:
    """The current directory as it is now. It also serves as TMPDIR, so nothing left is missed."""

    def __init__(self, arguments):
        self.arguments = arguments
        self.input = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
        self.private = tempfile.TemporaryDirectory(dir="..")
        self.originals = Path(self.private.name).resolve() / "originals"
        self.log = self.originals.with_name("log")
        shutil.copytree(".", self.originals)
        self.versions = versions()
        self.failures = 0

        # A test in the background inherits ignored signals, and triage would leave them so.
        for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM:
            signal.signal(number, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def start(self, wrapper=(), **variables):
        self.log.write_text("")
        with tempfile.TemporaryFile(dir=self.private.name) as commands:
            commands.write(self.input)
            commands.seek(0)
            return subprocess.Popen(
                [*wrapper, TRIAGE, *self.arguments], stdin=commands, stdout=subprocess.PIPE,
                stderr=subprocess.PIPE, text=True, errors="replace", start_new_session=True,
                env={**os.environ, "TMPDIR": os.getcwd(), **variables})

    def finish(self, process):
        """A child that is left behind keeps the pipes open, and so runs into the time limit."""
        try:
            stdout, stderr = process.communicate(timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
        return Outcome(process.returncode, stdout, stderr, self.changes())

    def run(self, wrapper=(), **variables):
        return self.finish(self.start(wrapper, **variables))

    def changes(self):
        now = versions()
        return {str(path): content_of(path) if path in now else None
                for path in now.keys() | self.versions.keys()
                if now.get(path) != self.versions.get(path)}

    def restore(self, keeps_partial=False):
        now = versions()
        for path in sorted(now, reverse=True):
            is_kept = keeps_partial and PARTIAL in str(path)
            if now[path] != self.versions.get(path) and not is_kept:
                path.rmdir() if path.is_dir() else path.unlink()
        for path in sorted(self.versions):
            if not path.exists():
                shutil.copy2(self.originals / path, path)
        self.versions = {path: now for path, now in versions().items() if path in self.versions}

    def strace(self, *options):
        return ["strace", "-o", self.log, *options]

    def complain(self, fault, problem, outcome):
        self.failures += 1
        print(f"{fault}: {problem}: {outcome}", file=sys.stderr)

    def end(self, summary):
        self.private.cleanup()
        print(summary)
        sys.exit(self.failures > 0)
