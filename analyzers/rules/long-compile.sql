-- rule: long-compile
-- title: A JIT compilation does not end
-- severity: warning
-- needs: compile_threads, cpu_times
-- param: min_cpu_s = 600
-- param: uptime_share = 0.05
-- param: peer_ratio = 3
-- param: min_stuck_s = 60
--
-- A thread's CPU time covers all that it ever compiled. It is excessive if it passes min_cpu_s
-- plus uptime_share of the uptime, and is peer_ratio times that of every idle compile thread.
-- What the thread had used when an earlier dump showed it at rest does not count. Two dumps that
-- show it busy at one place confirm the finding, and are enough alone after min_stuck_s.
--
-- advice: Take a second javacore in a minute. If the stack is the same, keep a system core for the
--   JIT's maintainers. -Xjit:verbose={compileStart} names the method, and -Xjit:exclude avoids it.
-- false-positives: A fragment does not show the uptime, and a JVM that has run for weeks may have
--   earned the CPU time. A very large method can be slow without being endless.

WITH rests AS MATERIALIZED (
    -- Moments at which a thread was in no long compilation: it was idle, or mostly so afterwards.
    SELECT identity, cpu_seconds, dump_id
    FROM compile_threads
    WHERE NOT is_compiling
       OR EXISTS (SELECT 1 FROM thread_progress
                  WHERE previous_id = compile_threads.thread_id AND cpu_share < 0.25)),

suspects AS (
    SELECT jit.*, threads.cpu_line, threads.native_stack_id, activity.function,
           activity.input_line AS frame_line, dumps.uptime_seconds,
           rest.cpu_seconds AS rest_cpu, rest.uptime_seconds AS rest_uptime,
           jit.cpu_seconds - coalesce(rest.cpu_seconds, 0) AS busy_seconds,
           peer_seconds,
           EXISTS (SELECT 1 FROM compiler_waits WHERE dump_id = jit.dump_id) AS is_awaited,
           progress.cpu_gained, progress.elapsed_seconds,
           before.dump_id AS earlier_dump_id, before.cpu_line AS earlier_cpu_line,
           (progress.cpu_share >= 0.8 AND progress.elapsed_seconds >= 5
            AND threads.state = 'running' AND before.state = 'running'
            AND shared_frames(threads.native_stack_id, before.native_stack_id)
                >= (SELECT max(max(frame_count - capture_frames) - 2, 1) FROM stacks
                    WHERE id IN (threads.native_stack_id, before.native_stack_id))) IS 1 AS has_stayed
    FROM compile_threads AS jit
    CROSS JOIN latest_threads USING (thread_id)
    CROSS JOIN threads ON threads.id = jit.thread_id
    CROSS JOIN dumps ON dumps.id = jit.dump_id
    CROSS JOIN thread_activity AS activity USING (thread_id)
    LEFT JOIN thread_progress AS progress USING (thread_id)
    LEFT JOIN threads AS before ON before.id = progress.previous_id
    LEFT JOIN (SELECT identity, max(cpu_seconds) AS cpu_seconds, uptime_seconds
               FROM rests JOIN dumps ON id = dump_id GROUP BY identity) AS rest
        ON rest.identity = jit.identity
    LEFT JOIN (SELECT dump_id, max(cpu_seconds) AS peer_seconds
               FROM compile_threads WHERE NOT is_compiling GROUP BY dump_id) AS peers
        ON peers.dump_id = jit.dump_id
    WHERE jit.is_compiling),

weighed AS (
    SELECT *,
           busy_seconds >= :min_cpu_s
                           + :uptime_share * coalesce(uptime_seconds - coalesce(rest_uptime, 0), 0)
               AND (rest_cpu NOT NULL OR cpu_seconds >= :peer_ratio * coalesce(peer_seconds, 0))
               AS is_excessive,
           has_stayed AND cpu_gained >= :min_stuck_s AS is_stuck
    FROM suspects),

verdicts AS (
    SELECT *,
           CASE WHEN is_excessive AND has_stayed THEN 'error'
                WHEN is_excessive OR is_stuck THEN iif(is_awaited, 'error', 'warning')
                ELSE iif(is_awaited, 'warning', 'note') END AS severity
    FROM weighed
    WHERE busy_seconds >= :min_cpu_s OR is_stuck)

SELECT verdicts.thread_id, stopper.thread_id AS victim_id, identity AS key, severity,
       iif(severity = 'error' OR is_stuck OR (is_excessive AND uptime_seconds NOT NULL),
           'likely', 'possible') AS confidence,
       format('%s has used %s of CPU and is still compiling', thread_label(verdicts.thread_id),
              format_duration(cpu_seconds))
       || CASE WHEN has_stayed
                   THEN format(', at the same place as %s before', format_duration(elapsed_seconds))
               WHEN is_excessive
                   THEN coalesce(', in a JVM that is ' || format_duration(uptime_seconds) || ' old', '')
               WHEN cpu_seconds < :peer_ratio * peer_seconds
                   THEN format(', but an idle peer has used %s', format_duration(peer_seconds))
               ELSE format(', which an uptime of %s may explain', format_duration(uptime_seconds))
          END AS message,
       iif(has_stayed, cite(earlier_dump_id, earlier_cpu_line), '')
       || cite(verdicts.dump_id, cpu_line) || cite(verdicts.dump_id, frame_line, function)
       || cite(stopper.dump_id, stopper.input_line,
               format('%s waits for the compile threads', thread_label(stopper.thread_id)))
           AS evidence,
       -- Offsets move between builds, so only a named function tells one such hang from another.
       iif(function GLOB '*+0x*', '', coalesce(function, '')) AS signature
FROM verdicts
LEFT JOIN compiler_waits AS stopper ON stopper.dump_id = verdicts.dump_id AND purpose = 'stop';

-- The inputs below are synthetic.

-- test: a fragment with only the compile thread
-- expect: ^JIT Compilation Thread-000 has used 1 h of CPU and is still compiling$
-- expect-severity: warning
-- expect-confidence: possible
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs

-- test: a collector waits for it
-- expect: Thread-000
-- expect-severity: error
-- expect-confidence: likely
--| 2LKREGMON JIT/GC class unload mutex lock (0x100): <unowned>
--| 3LKWAITNOTIFY "worker" (J9VMThread:0x2)
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs

-- test: the CPU time is most of the uptime
-- expect: in a JVM that is 1 h 10 min old
-- expect-severity: warning
-- expect-confidence: likely
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CISTARTTIME JVM start time: 2024/05/01 at 08:50:00
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs

-- test: a month of uptime explains it
-- expect: an uptime of 30 d may explain
-- expect-severity: note
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CISTARTTIME JVM start time: 2024/04/01 at 10:00:00
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs

-- test: an idle peer has used as much
-- expect: an idle peer has used 50 min
-- expect-severity: note
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs
--| 3XMTHREADINFO "JIT Compilation Thread-001" J9VMThread:0xA1, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA1, vmstate:CW, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3000 secs

-- test: a second dump finds it at the same place, however old the JVM
-- expect: at the same place as 2 min before
-- expect-severity: warning
-- expect-confidence: likely
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CISTARTTIME JVM start time: 2024/04/01 at 10:00:00
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs
--| 4XENATIVESTACK (0x10 [libj9jit29.so+0x10])
--| 4XENATIVESTACK (0x20 [libj9jit29.so+0x20])
--| 4XENATIVESTACK (0x30 [libj9jit29.so+0x30])
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:02:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CISTARTTIME JVM start time: 2024/04/01 at 10:00:00
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3719 secs
--| 4XENATIVESTACK (0x14 [libj9jit29.so+0x14])
--| 4XENATIVESTACK (0x20 [libj9jit29.so+0x20])
--| 4XENATIVESTACK (0x30 [libj9jit29.so+0x30])

-- test: an earlier dump shows it idle with nearly all that CPU time
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:CW, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3602 secs

-- test: a later dump shows it idle
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:CW, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3601 secs

-- test: an idle compile thread with much CPU time
-- expect-none
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:CW, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 9000 secs

-- test: an ordinary compilation
-- expect-none
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 170 secs
