"""A synthetic series of javacores, in the proportions of a real application server's."""

from pathlib import Path
from typing import Iterator

DUMPS = 11
THREADS = 100
DISTINCT_STACKS = 25
FRAMES = 20
MONITORS = 700
CLASSES = 25000


def thread_lines(number: int, dump: int) -> Iterator[str]:
    yield f'3XMTHREADINFO      "worker-{number}" J9VMThread:0x{number:016X}, state:CW, prio=5'
    yield f"3XMJAVALTHREAD            (java/lang/Thread getId:0x{number:X}, isDaemon:true)"
    yield f"3XMCPUTIME               CPU usage total: {dump}.{number:09} secs"
    yield "3XMTHREADINFO3           Java callstack:"
    for depth in range(FRAMES):
        name = f"Stage{number % DISTINCT_STACKS}"
        yield f"4XESTACKTRACE                at com/example/{name}.step{depth}({name}.java:{depth})"


def dump_lines(dump: int) -> Iterator[str]:
    yield "0SECTION       TITLE subcomponent dump routine"
    yield '1TISIGINFO     Dump Event "user" (00004000) received'
    yield f"1TIDATETIME    Date: 2024/05/01 at 10:{dump:02}:00:000"
    yield "1CIPROCESSID   Process ID: 17 (0x11)"
    yield "1LKREGMONDUMP  JVM System Monitor Dump (registered monitors):"
    for number in range(1, MONITORS + 1):
        yield f"2LKREGMON          Monitor {number} lock (0x{number:016X}): <unowned>"
    yield "0SECTION       THREADS subcomponent dump routine"
    yield "1XMTHDINFO     Thread Details"
    for number in range(1, THREADS + 1):
        yield from thread_lines(number, dump)
    yield "0SECTION       CLASSES subcomponent dump routine"
    for number in range(CLASSES):
        name = f"com/example/container/internal/generated/ComponentImplementation{number}"
        yield f"3CLTEXTCLASS   \t\t\t{name}(0x{number:016X})"
    yield "NULL           ---------------------- END OF DUMP ----------------------"


def write_series(directory: Path) -> None:
    for dump in range(DUMPS):
        with (directory / f"javacore.{dump:02}.txt").open("w") as file:
            file.writelines(line + "\n" for line in dump_lines(dump))
