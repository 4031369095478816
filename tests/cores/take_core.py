"""Runs a program until it crashes or settles, and leaves its core.

usage: take_core.py [OPTION...] CORE PROGRAM [ARGUMENT...]

  --with WAY       kernel, gdb, or an architecture to run under qemu-user. Where the kernel sends
                   its cores elsewhere, gdb stands in for it.
  --threads N      the program never settles: dump it once it has N threads
  --after-cpu S    the same, once it has used so much CPU time
  --quiet-for S    how long no thread must run for it to have settled
  --signal NAME    what the kernel's core is asked for with
  --handled N      how many fatal signals the program handles before the one that ends it
  --count N        write CORE.1 to CORE.N: with gdb, of one process, and otherwise of N runs
  --of-child       dump the program's child, on which the program must wait
  --and-child      with gdb, also dump that child, to CORE.child
"""

import argparse
import ctypes
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import riscv_core

TIME_LIMIT = 60
PR_SET_PTRACER = 0x59616D61
SYSROOTS = {
    "aarch64": "/usr/aarch64-linux-gnu",
    "ppc64": "/usr/powerpc64-linux-gnu",
    "ppc64le": "/usr/powerpc64le-linux-gnu",
    "riscv64": "/usr/riscv64-linux-gnu",
}
GDB = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "-readnever"]


def thread_states(pid: int) -> list[str]:
    """Each thread's state and context-switch counts."""
    lines = []
    for task in Path(f"/proc/{pid}/task").iterdir():
        try:
            status = (task / "status").read_text().splitlines()
        except OSError:
            continue
        lines += [line for line in status if line.startswith("State") or "ctxt" in line]
    return lines


def children_of(pid: int) -> list[int]:
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def has_run_enough(pid: int, states: list[str], options: argparse.Namespace) -> bool:
    thread_count = sum("State" in line for line in states)
    return thread_count >= options.threads and cpu_seconds(pid) >= options.after_cpu


def await_settling(process: "subprocess.Popen[bytes]", options: argparse.Namespace) -> None:
    """Returns when the process has ended or settled."""
    deadline = time.monotonic() + TIME_LIMIT
    before: list[str] = []
    quiet_since = time.monotonic()
    while process.poll() is None:
        now = thread_states(process.pid)
        if options.of_child or options.and_child:
            now += [line for child in children_of(process.pid) for line in thread_states(child)]
        if options.threads or options.after_cpu:
            if has_run_enough(process.pid, now, options):
                time.sleep(0.02)
                return
        elif now != before or any(line.split()[1] in "RD" for line in now if "State" in line):
            before, quiet_since = now, time.monotonic()
        elif time.monotonic() - quiet_since > options.quiet_for:
            return
        if time.monotonic() > deadline:
            sys.exit("the program did not settle")
        time.sleep(0.005)


def kernel_writes_cores_here() -> bool:
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    unlimited = resource.getrlimit(resource.RLIMIT_CORE)[1] == resource.RLIM_INFINITY
    return unlimited and pattern[0] not in "|@\n" and "/" not in pattern


def prepare_child() -> None:
    hard_limit = resource.getrlimit(resource.RLIMIT_CORE)[1]
    resource.setrlimit(resource.RLIMIT_CORE, (hard_limit, hard_limit))
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)
    # Where Yama is on, this lets a gdb that is not our parent attach.
    ctypes.CDLL(None).prctl(PR_SET_PTRACER, ctypes.c_long(-1), 0, 0, 0)


def start(command: list[str], directory: str) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(command, cwd=directory, preexec_fn=prepare_child,
                            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                            stderr=subprocess.DEVNULL)


def run_gdb(arguments: list[str]) -> None:
    subprocess.run(GDB + arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                   timeout=TIME_LIMIT, check=False)


def core_names(options: argparse.Namespace) -> list[str]:
    return [f"{options.core}.{n + 1}" for n in range(options.count)] or [options.core]


def by_signal(options: argparse.Namespace, command: list[str], directory: str) -> None:
    with start(command, directory) as process:
        try:
            await_settling(process, options)
            if options.of_child:
                os.kill(children_of(process.pid)[0], signal.Signals[options.signal])
            else:
                process.send_signal(signal.Signals[options.signal])
            process.wait(TIME_LIMIT)
        finally:
            process.kill()


def by_gdb(options: argparse.Namespace, directory: str) -> None:
    with start(options.command, directory) as process:
        try:
            await_settling(process, options)
            if process.poll() is None:
                pid = children_of(process.pid)[0] if options.of_child else process.pid
                for name in core_names(options):
                    run_gdb(["-p", str(pid), "-ex", f"gcore {name}"])
                if options.and_child:
                    child = children_of(pid)[0]
                    run_gdb(["-p", str(child), "-ex", f"gcore {options.core}.child"])
                return
        finally:
            process.kill()

    # It ended by itself, so run it again under gdb, which stops it at the fatal signal.
    passed = ["-ex", "handle SIGALRM SIGPROF nostop noprint pass"]
    if "handler-aborts" in options.command:
        passed += ["-ex", "handle SIGSEGV nostop noprint pass"]
    run = ["-ex", "run"] + ["-ex", "continue"] * options.handled
    run_gdb(passed + run + ["-ex", f"gcore {options.core}", "--args"] + options.command)


def by_stub(options: argparse.Namespace, emulator: list[str], directory: str) -> None:
    socket_path = f"{directory}/stub"
    with start(emulator + ["-g", socket_path] + options.command, directory) as process:
        try:
            stub = riscv_core.Stub(socket_path)
            stub.send("c")
            await_settling(process, options)
            if not stub.has_stopped():
                process.send_signal(signal.SIGQUIT)
            Path(options.core).write_bytes(riscv_core.assemble(stub, process.pid))
        finally:
            process.kill()


def take(options: argparse.Namespace, directory: str) -> None:
    sysroot = SYSROOTS.get(options.way)
    if sysroot:
        emulator = [f"qemu-{options.way}", "-L", sysroot]
        if options.way == "riscv64":
            by_stub(options, emulator, directory)
        else:
            by_signal(options, emulator + options.command, directory)
            shutil.move(next(Path(directory).glob("qemu_*.core")), options.core)
    elif options.way == "kernel" and kernel_writes_cores_here():
        for name in core_names(options):
            by_signal(options, options.command, directory)
            shutil.move(next(Path(directory).iterdir()), name)
    else:
        by_gdb(options, directory)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--with", dest="way", default="kernel")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--after-cpu", type=float, default=0)
    parser.add_argument("--quiet-for", type=float, default=0.1)
    parser.add_argument("--of-child", action="store_true")
    parser.add_argument("--and-child", action="store_true")
    parser.add_argument("--handled", type=int, default=0)
    parser.add_argument("--signal", default="SIGQUIT")
    parser.add_argument("--count", type=int, default=0)
    parser.add_argument("core", type=os.path.abspath)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as directory:
        take(options, directory)


if __name__ == "__main__":
    main()
