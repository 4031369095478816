"""qemu 7.2 writes no riscv64 core, so this assembles one, as qemu does for other architectures.

The registers come from qemu's gdb stub, and the memory from the emulator's own address space.
"""

import select
import socket
import struct
import time
from pathlib import Path

EM_RISCV = 243
NT_PRSTATUS, NT_PRPSINFO, NT_AUXV = 1, 3, 6
PT_LOAD = 1
PF_X, PF_W, PF_R = 1, 2, 4
PAGE = 4096
# Guest memory has the same addresses in the emulator, and all of the emulator's own lies higher.
GUEST_END = 0x50_0000_0000


class Stub:
    def __init__(self, path: str) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(30)
        for _ in range(3000):
            if self.socket.connect_ex(path) == 0:
                break
            time.sleep(0.01)
        self.auxiliary_vector = self.ask("qXfer:auxv:read::0,1000")[1:]

    def send(self, command: str) -> None:
        self.socket.sendall(f"${command}#{sum(command.encode()) % 256:02x}".encode())
        self.socket.recv(1)

    def has_stopped(self) -> bool:
        return bool(select.select([self.socket], [], [], 0)[0])

    def receive(self) -> bytes:
        while self.socket.recv(1) != b"$":
            pass
        reply = b""
        while (byte := self.socket.recv(1)) != b"#":
            reply += bytes([self.socket.recv(1)[0] ^ 0x20]) if byte == b"}" else byte
        self.socket.recv(2, socket.MSG_WAITALL)
        self.socket.sendall(b"+")
        return reply

    def ask(self, command: str) -> bytes:
        self.send(command)
        return self.receive()


def note(kind: int, contents: bytes) -> bytes:
    return struct.pack("<III", 5, len(contents), kind) + b"CORE\0\0\0\0" + contents


def thread_note(stub: Stub, thread: int, signal: int) -> bytes:
    stub.ask(f"Hg{thread:x}")
    registers = bytes.fromhex(stub.ask("g").decode())
    pc_first = registers[256:264] + registers[8:256]
    status = struct.pack("<i8xh18xi76x", signal, signal, thread)
    return note(NT_PRSTATUS, status + pc_first + bytes(8))


def all_notes(stub: Stub, pid: int) -> bytes:
    stop = stub.receive().decode()
    signal = int(stop[1:3], 16)
    first = int(stop.split("thread:")[1].split(";")[0], 16)
    threads = []
    reply = stub.ask("qfThreadInfo")
    while reply.startswith(b"m"):
        threads += [int(word, 16) for word in reply[1:].split(b",")]
        reply = stub.ask("qsThreadInfo")

    notes = note(NT_PRPSINFO, struct.pack("<24xi108x", pid)) + note(NT_AUXV, stub.auxiliary_vector)
    for thread in sorted(threads, key=lambda thread: thread != first):
        notes += thread_note(stub, thread, signal)
    return notes


def code_size(first_page: bytes) -> int:
    """Of a module's first segment. The emulator maps it and read-only data as one."""
    (table,) = struct.unpack_from("<Q", first_page, 32)
    headers = (struct.unpack_from("<IIQQQQQQ", first_page, offset)
               for offset in range(table, PAGE, 56))
    size = next(header[6] for header in headers if header[0] == PT_LOAD)
    return -(-size // PAGE) * PAGE


def guest_memory(pid: int) -> list[tuple[int, int, int, bytes]]:
    """Address, size, ELF flags and contents. Like qemu, it leaves out the code in files."""
    segments = []
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, permissions = line.split()[:2]
            start, end = (int(word, 16) for word in span.split("-"))
            if end > GUEST_END or permissions[0] != "r":
                continue
            memory.seek(start)
            contents = memory.read(end - start)
            skipped = code_size(contents) if contents.startswith(b"\x7fELF") else 0
            if skipped:
                segments.append((start, skipped, PF_R | PF_X, b""))
            if skipped < len(contents):
                flags = PF_R | PF_W * (permissions[1] == "w")
                rest = contents[skipped:]
                segments.append((start + skipped, len(rest), flags, rest))
    return segments


def assemble(stub: Stub, pid: int) -> bytes:
    notes = all_notes(stub, pid)
    segments = guest_memory(pid)
    count = len(segments) + 1
    offset = 64 + 56 * count
    header = b"\x7fELF\2\1\1" + struct.pack("<9xHHIQQQIHHHHHH", 4, EM_RISCV, 1, 0, 64, 0, 0, 64, 56,
                                            count, 0, 0, 0)
    header += struct.pack("<IIQQQQQQ", 4, 0, offset, 0, 0, len(notes), 0, 0)
    offset += len(notes)
    for address, size, flags, contents in segments:
        header += struct.pack("<IIQQQQQQ", 1, flags, offset, address, 0, len(contents), size, PAGE)
        offset += len(contents)
    return header + notes + b"".join(segment[3] for segment in segments)
