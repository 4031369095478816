"""Synthetic Java dumps of any size: many dumps, many threads, long chains of waits."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent.parent / "tests" / "fixtures"
START = datetime(2024, 5, 1, 10)
INTERVAL_SECONDS = 30
DISTINCT_STACKS = 50
FRAMES = 12

# For each thread, the thread whose lock it waits for, or None.
Blockers = list[int | None]
Writer = Callable[[Blockers, int], Iterator[str]]


def write_copies(directory: Path, count: int, is_one_process: bool) -> None:
    """Of a deadlock and of a stuck compilation in turn, each at a later time."""
    names = ["deadlock.txt"] if is_one_process else ["deadlock.txt", "stuck-compile.txt"]
    models = [(FIXTURES / name).read_text() for name in names]
    for copy in range(count):
        seconds = copy * INTERVAL_SECONDS
        when = START + timedelta(seconds=seconds)
        text = re.sub(r"Date: .*", f"Date: {when:%Y/%m/%d at %H:%M:%S}:000",
                      models[copy % len(models)])
        text = re.sub(r"(?<=System nanotime: )\d+", lambda old: str(int(old[0]) + seconds * 10**9),
                      text)
        if not is_one_process:
            text = re.sub(r"Process ID: .*", f"Process ID: {copy + 1} (0x{copy + 1:X})", text)
        (directory / f"javacore.{copy:05}.txt").write_text(text)


def methods(thread: int) -> Iterator[tuple[str, str]]:
    stage = f"Stage{thread % DISTINCT_STACKS}"
    for depth in range(FRAMES):
        yield f"{stage}.step{depth}", f"{stage}.java:{depth + 1}"


def javacore_thread(thread: int, blocker: int | None, is_owner: bool) -> Iterator[str]:
    def name(number: int) -> str:
        return f'"worker-{number}"'

    def address(number: int) -> str:
        return f"J9VMThread:0x{0x1000 + number * 0x100:016X}"

    def lock(number: int) -> str:
        return f"shop/Account@0x{0xE0000000 + number * 0x10:016X}"

    state = "CW" if blocker is None else "B"
    yield f"3XMTHREADINFO      {name(thread)} {address(thread)}, state:{state}, prio=5"
    yield f"3XMJAVALTHREAD            (java/lang/Thread getId:0x{thread + 1:X}, isDaemon:false)"
    yield "3XMCPUTIME               CPU usage total: 0.250000000 secs"
    if blocker is not None:
        yield (f"3XMTHREADBLOCK     Blocked on: {lock(blocker)} "
               f"Owned by: {name(blocker)} ({address(blocker)})")
    yield "3XMTHREADINFO3           Java callstack:"
    if blocker is None:
        yield "4XESTACKTRACE                at java/lang/Thread.sleep(Native Method)"
    for method, source in methods(thread):
        yield f"4XESTACKTRACE                at shop/{method}({source})"
    if is_owner:
        yield f"5XESTACKTRACE                   (entered lock: {lock(thread)}, entry count: 1)"


def javacore(blockers: Blockers, sequence: int) -> Iterator[str]:
    when = START + timedelta(seconds=sequence * INTERVAL_SECONDS)
    yield "0SECTION       TITLE subcomponent dump routine"
    yield '1TISIGINFO     Dump Event "user" (00004000) received'
    yield f"1TIDATETIME    Date: {when:%Y/%m/%d at %H:%M:%S}:000"
    yield "1CIPROCESSID   Process ID: 17 (0x11)"
    yield "0SECTION       LOCKS subcomponent dump routine"
    yield "1LKREGMONDUMP  JVM System Monitor Dump (registered monitors):"
    yield "0SECTION       THREADS subcomponent dump routine"
    yield "1XMTHDINFO     Thread Details"
    owners = set(blockers)
    for thread, blocker in enumerate(blockers):
        yield from javacore_thread(thread, blocker, thread in owners)
    yield "NULL           ---------------------- END OF DUMP ----------------------"


def hotspot_thread(thread: int, blocker: int | None, is_owner: bool, age: int) -> Iterator[str]:
    def lock(number: int) -> str:
        return f"<0x{0xE0000000 + number * 0x10:016x}> (a shop.Account)"

    yield (f'"worker-{thread}" #{thread + 1} prio=5 os_prio=0 cpu=250.00ms elapsed={age}.00s '
           f"tid=0x{0x7F6400001000 + thread * 0x100:016x} nid=0x{thread + 100:x} "
           + ("waiting on condition" if blocker is None else "waiting for monitor entry"))
    if blocker is None:
        yield "   java.lang.Thread.State: TIMED_WAITING (sleeping)"
        yield "\tat java.lang.Thread.sleep(Native Method)"
    else:
        yield "   java.lang.Thread.State: BLOCKED (on object monitor)"
    for depth, (method, source) in enumerate(methods(thread)):
        yield f"\tat shop.{method}({source})"
        if depth == 0 and blocker is not None:
            yield f"\t- waiting to lock {lock(blocker)}"
    if is_owner:
        yield f"\t- locked {lock(thread)}"
    yield ""


def hotspot(blockers: Blockers, sequence: int) -> Iterator[str]:
    seconds = sequence * INTERVAL_SECONDS
    yield f"{START + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S}"
    yield "Full thread dump OpenJDK 64-Bit Server VM (17.0.9+9 mixed mode):"
    yield ""
    owners = set(blockers)
    for thread, blocker in enumerate(blockers):
        yield from hotspot_thread(thread, blocker, thread in owners, 100 + seconds)
    yield '"VM Thread" os_prio=0 cpu=1.00ms tid=0x00007f6400000800 nid=0x9000 runnable'
    yield ""
    yield "JNI global refs: 6, weak refs: 0"


def write_series(directory: Path, writer: Writer, blockers: Blockers) -> None:
    """Two dumps, so that the rules that compare them run too."""
    for sequence in range(2):
        with (directory / f"dump.{sequence}.txt").open("w") as file:
            file.writelines(line + "\n" for line in writer(blockers, sequence))
