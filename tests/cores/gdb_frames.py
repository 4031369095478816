"""Run inside gdb: prints "thread|function|line" for each frame that the core really holds."""

import gdb  # type: ignore[import]

MAX_FRAMES = 200


def print_stack(thread_id: int) -> None:
    frame = gdb.newest_frame()
    for _ in range(MAX_FRAMES):
        # gdb infers frames for tail calls, which are on no stack.
        if frame.type() not in (gdb.TAILCALL_FRAME, gdb.SIGTRAMP_FRAME):
            name = frame.function().linkage_name if frame.function() else frame.name()
            print(f"frame|{thread_id}|{name or ''}|{frame.find_sal().line or ''}")
        frame = frame.older()
        if frame is None:
            break


gdb.execute("set backtrace past-main on")
for thread in gdb.selected_inferior().threads():
    thread.switch()
    print_stack(thread.ptid[1])
