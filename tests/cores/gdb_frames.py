"""Run inside gdb: prints "thread|function|line" for each frame that the core really holds."""

import gdb  # type: ignore[import]

MAX_FRAMES = 200


def print_stack(thread_id: int) -> None:
    frame = gdb.newest_frame()
    depth = 0
    while frame is not None and depth < MAX_FRAMES:
        if frame.type() not in (gdb.TAILCALL_FRAME, gdb.SIGTRAMP_FRAME):
            name = frame.function().linkage_name if frame.function() else frame.name()
            print(f"frame|{thread_id}|{name or ''}|{frame.find_sal().line or ''}")
        # gdb infers frames for tail calls, which are on no stack.
        if frame.type() != gdb.TAILCALL_FRAME:
            depth += 1
        frame = frame.older()


gdb.execute("set backtrace past-main on")
for thread in gdb.selected_inferior().threads():
    thread.switch()
    print_stack(thread.ptid[1])
