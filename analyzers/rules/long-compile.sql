-- rule: long-compile
-- title: A JIT compilation does not end
-- severity: warning
-- applies-to: java_dumps
-- needs: compile_threads, cpu_times
-- param: min_cpu_s = 600
-- param: uptime_share = 0.05
-- param: hotspot_uptime_share = 0.8
-- param: peer_ratio = 3
-- param: min_stuck_s = 60
--
-- A thread's CPU time covers all that it ever compiled. It is excessive if it passes min_cpu_s
-- plus uptime_share of the uptime, and is peer_ratio times that of every compile thread that is
-- idle or busy elsewhere. What it had used when an earlier dump showed it at rest does not count.
-- A series needs none of that: min_stuck_s of CPU at one place, or min_cpu_s with no pause.
--
-- HotSpot names the compilation, which then stands for the place. Its C2 thread has no true peer
-- and may honestly be busy for long, so its share of the uptime must be hotspot_uptime_share.
--
-- advice: Take another javacore in a minute. If the stack is the same, keep a system core for the
--   JIT's maintainers. -Xjit:verbose={compileStart} names the method, and -Xjit:exclude avoids it.
-- false-positives: A fragment does not show the uptime, and a JVM that has run for weeks may have
--   earned the CPU time. A very large method can be slow without being endless.

WITH RECURSIVE
-- Intervals with the thread compiling at both ends. The stack of one that the dump has halted
-- shows the halt, not its place.
intervals AS MATERIALIZED (
    SELECT progress.*,
           (now.state = 'running' AND before.state = 'running'
            AND ((coalesce(jit.task = earlier.task, same_stack) AND cpu_share >= 0.05)
                 OR (cpu_share >= 0.8
                     AND shared_frames(now.native_stack_id, before.native_stack_id)
                         >= (SELECT max(max(frame_count - capture_frames) - 2, 1) FROM stacks
                             WHERE id IN (now.native_stack_id, before.native_stack_id))))) IS 1
               AS has_stayed
    FROM compile_threads AS jit
    CROSS JOIN thread_progress AS progress USING (thread_id)
    CROSS JOIN compile_threads AS earlier ON earlier.thread_id = previous_id
    CROSS JOIN threads AS now ON now.id = jit.thread_id
    CROSS JOIN threads AS before ON before.id = previous_id
    WHERE jit.is_compiling AND earlier.is_compiling AND jit.task IS earlier.task),

-- From each thread's last sighting backwards, for as long as it did not pause.
streaks (last_id, first_id, elapsed_seconds, cpu_gained, has_stayed) AS (
    SELECT thread_id, thread_id, 0, 0, 1
    FROM compile_threads CROSS JOIN latest_threads USING (thread_id)
    WHERE is_compiling
    UNION ALL
    SELECT last_id, step.previous_id, streaks.elapsed_seconds + step.elapsed_seconds,
           streaks.cpu_gained + step.cpu_gained, streaks.has_stayed AND step.has_stayed
    FROM streaks JOIN intervals AS step ON step.thread_id = first_id
    WHERE step.has_stayed OR step.cpu_share >= 0.9),

stays AS (
    SELECT last_id, first_id, max(elapsed_seconds) AS stayed_seconds, cpu_gained AS stayed_cpu
    FROM streaks WHERE has_stayed GROUP BY last_id),

-- The last moment at which a thread was in no long compilation: it was idle, or mostly so next.
rests AS (
    SELECT identity, max(cpu_seconds) AS rest_cpu, uptime_seconds AS rest_uptime
    FROM compile_threads
    JOIN dumps ON dumps.id = dump_id
    WHERE NOT is_compiling
       OR EXISTS (SELECT 1 FROM thread_progress JOIN compile_threads AS later USING (thread_id)
                  WHERE previous_id = compile_threads.thread_id AND later.task <> compile_threads.task)
       OR EXISTS (SELECT 1 FROM thread_progress
                  WHERE previous_id = compile_threads.thread_id AND cpu_share < 0.25
                    AND thread_id NOT IN (SELECT thread_id FROM intervals WHERE has_stayed))
    GROUP BY identity),

-- An idle peer shows what compiling may honestly cost. So does one that is busy at another place,
-- unless it has been busy for most of the uptime, or the uptime is unknown.
placed AS MATERIALIZED (
    SELECT compile_threads.*, function, coalesce(task_line, input_line) AS frame_line,
           regexp_capture(task, '\S+::\S+') AS method,
           iif(is_compiling, coalesce(function, thread_id), 'idle') AS place,
           iif(NOT is_compiling OR cpu_seconds < uptime_seconds / 2, cpu_seconds, NULL) AS honest_cpu
    FROM compile_threads
    CROSS JOIN thread_activity USING (thread_id)
    CROSS JOIN dumps ON dumps.id = compile_threads.dump_id),

busiest AS MATERIALIZED (
    SELECT dump_id, place, max(honest_cpu) AS most,
           row_number() OVER (PARTITION BY dump_id ORDER BY max(honest_cpu) DESC) AS rank
    FROM placed GROUP BY dump_id, place),

peers AS (
    SELECT dump_id, max(iif(rank = 1, place, NULL)) AS first_place, max(most) AS first_cpu,
           max(iif(rank = 2, most, NULL)) AS second_cpu
    FROM busiest GROUP BY dump_id),

compared AS (
    SELECT placed.*, iif(place = first_place, second_cpu, first_cpu) AS peer_seconds
    FROM placed JOIN peers USING (dump_id)),

suspects AS (
    SELECT compared.*, stays.*, kind, cpu_line, uptime_seconds, unpaused_cpu,
           vm_state NOT NULL OR native_stack_id NOT NULL OR category IS NULL AS shows_state,
           compared.cpu_seconds - coalesce(rest_cpu, 0) AS busy_seconds,
           compared.cpu_seconds - coalesce(rest_cpu, 0)
               >= :min_cpu_s + iif(kind = 'hotspot', :hotspot_uptime_share, :uptime_share)
                               * coalesce(uptime_seconds - coalesce(rest_uptime, 0), 0)
           AND (rest_cpu NOT NULL OR compared.cpu_seconds >= :peer_ratio * coalesce(peer_seconds, 0))
               AS is_excessive,
           stayed_seconds >= 5 AS has_stayed,
           stayed_cpu >= :min_stuck_s OR unpaused_cpu >= :min_cpu_s AS is_stuck,
           EXISTS (SELECT 1 FROM compiler_waits WHERE dump_id = compared.dump_id) AS is_awaited
    FROM compared
    JOIN stays ON stays.last_id = compared.thread_id
    JOIN (SELECT last_id, max(cpu_gained) AS unpaused_cpu FROM streaks GROUP BY last_id) USING (last_id)
    JOIN threads ON threads.id = compared.thread_id
    JOIN dumps ON dumps.id = compared.dump_id
    LEFT JOIN rests ON rests.identity = compared.identity),

verdicts AS MATERIALIZED (
    SELECT *,
           CASE WHEN is_excessive AND has_stayed THEN 'error'
                WHEN is_excessive OR is_stuck THEN iif(is_awaited, 'error', 'warning')
                ELSE iif(is_awaited AND busy_seconds >= :min_cpu_s, 'warning', 'note') END AS severity,
           row_number() OVER (PARTITION BY dump_id ORDER BY is_stuck DESC, busy_seconds DESC) AS rank
    FROM suspects
    WHERE busy_seconds >= :min_cpu_s OR is_stuck OR unpaused_cpu >= :min_stuck_s)

SELECT verdicts.thread_id, waiter.thread_id AS victim_id, verdicts.identity AS key, severity,
       iif(severity = 'error' OR (is_stuck AND has_stayed)
               OR (is_excessive AND uptime_seconds NOT NULL AND shows_state),
           'likely', 'possible') AS confidence,
       format('%s has used %s of CPU and %s compiling', thread_label(verdicts.thread_id),
              format_duration(verdicts.cpu_seconds), iif(shows_state, 'is still', 'may still be'))
       || coalesce(' ' || method, '')
       || CASE WHEN has_stayed
                   THEN format(', at the same place as %s before', format_duration(stayed_seconds))
               WHEN unpaused_cpu >= :min_stuck_s
                   THEN format(', the last %s of it with no pause', format_duration(unpaused_cpu))
               WHEN is_excessive
                   THEN coalesce(', in a JVM that is ' || format_duration(uptime_seconds) || ' old', '')
               WHEN verdicts.cpu_seconds < :peer_ratio * peer_seconds
                   THEN format(', but a peer has used %s', format_duration(peer_seconds))
               ELSE format(', which an uptime of %s may explain', format_duration(uptime_seconds))
          END AS message,
       cite(first.dump_id, first.cpu_line) || cite(verdicts.dump_id, verdicts.cpu_line)
       || cite(verdicts.dump_id, frame_line, function)
       || cite(waiter.dump_id, waiter.input_line,
               format('%s waits for the compiler', thread_label(waiter.thread_id))) AS evidence,
       CASE WHEN kind = 'hotspot'
                THEN iif(has_stayed, 'Report it', 'Take another dump with jcmd in a minute. If it '
                                                  || 'shows the same compilation, report that')
                     || ' to the JVM''s vendor. -XX:CompileCommand=exclude avoids the method.'
            WHEN has_stayed AND severity <> 'note'
                THEN 'Keep a system core for the JIT''s maintainers. -Xjit:verbose={compileStart} '
                     || 'names the method, and -Xjit:exclude avoids it.' END AS advice,
       -- Offsets move between builds, so only a named function tells one such hang from another.
       iif(function GLOB '*+0x*', '', coalesce(method, function, '')) AS signature
FROM verdicts
JOIN threads AS first ON first.id = first_id
LEFT JOIN compiler_waits AS waiter
    ON waiter.dump_id = iif(rank = 1, verdicts.dump_id, NULL) AND purpose = 'compile';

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
-- expect: a peer has used 50 min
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

-- test: short intervals at one place add up
-- expect: at the same place as 1 min 30 s before
-- expect-severity: warning
-- expect-confidence: likely
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 20 secs
--| 4XENATIVESTACK (0x10 [libj9jit29.so+0x10])
--| 4XENATIVESTACK (0x20 [libj9jit29.so+0x20])
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 50 secs
--| 4XENATIVESTACK (0x10 [libj9jit29.so+0x10])
--| 4XENATIVESTACK (0x20 [libj9jit29.so+0x20])
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:01:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 80 secs
--| 4XENATIVESTACK (0x10 [libj9jit29.so+0x10])
--| 4XENATIVESTACK (0x20 [libj9jit29.so+0x20])
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:01:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 110 secs
--| 4XENATIVESTACK (0x10 [libj9jit29.so+0x10])
--| 4XENATIVESTACK (0x20 [libj9jit29.so+0x20])

-- test: a thread that gets little of a processor, and never moves
-- expect: at the same place
-- expect-severity: error
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3000 secs
--| 4XENATIVESTACK (0x10 [libj9jit29.so+0x10])
--| 4XENATIVESTACK (0x20 [libj9jit29.so+0x20])
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3006 secs
--| 4XENATIVESTACK (0x10 [libj9jit29.so+0x10])
--| 4XENATIVESTACK (0x20 [libj9jit29.so+0x20])

-- test: no stacks, but no pause either, however old the JVM
-- expect: the last 11 min of it with no pause
-- expect-severity: warning
-- expect-confidence: possible
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CISTARTTIME JVM start time: 2024/04/01 at 10:00:00
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3000 secs
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:11:01
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CISTARTTIME JVM start time: 2024/04/01 at 10:00:00
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3660 secs

-- test: peers that are as busy at other places
-- expect: Thread-000 .* a peer has used 15 min
-- expect-severity: note
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CISTARTTIME JVM start time: 2024/05/01 at 09:00:00
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 910 secs
--| 4XENATIVESTACK (0x10 [libj9jit29.so+0x10])
--| 3XMTHREADINFO "JIT Compilation Thread-001" J9VMThread:0xA1, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA1, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 900 secs
--| 4XENATIVESTACK (0x20 [libj9jit29.so+0x20])

-- test: two threads that are stuck at one place
-- expect: Thread-001
-- expect-severity: warning
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs
--| 4XENATIVESTACK (0x10 [libj9jit29.so+0x10])
--| 3XMTHREADINFO "JIT Compilation Thread-001" J9VMThread:0xA1, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA1, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3500 secs
--| 4XENATIVESTACK (0x10 [libj9jit29.so+0x10])

-- test: a suspended thread, of which only the header and CPU time were kept
-- expect-none
--| 3XMTHREADINFO "JIT Compilation Thread-1 Suspended" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 900 secs

-- test: two threads in a fragment do not excuse each other
-- expect: Thread-001
-- expect-severity: warning
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs
--| 4XENATIVESTACK (0x10 [libj9jit29.so+0x10])
--| 3XMTHREADINFO "JIT Compilation Thread-001" J9VMThread:0xA1, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA1, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3500 secs
--| 4XENATIVESTACK (0x20 [libj9jit29.so+0x20])

-- test: HotSpot is at one compilation in two dumps
-- expect: is still compiling shop.Tax::rate, at the same place
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=100.00s tid=0x7f1000000100 nid=0x702 runnable
--| "C2 CompilerThread0" #6 cpu=20000.00ms tid=0x7f1000000200 nid=0x706 runnable
--|    Compiling: 812   4   shop.Tax::rate (900 bytes)
--| 2024-05-01 10:01:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=190.00s tid=0x7f1000000100 nid=0x702 runnable
--| "C2 CompilerThread0" #6 cpu=109000.00ms tid=0x7f1000000200 nid=0x706 runnable
--|    Compiling: 812   4   shop.Tax::rate (900 bytes)

-- test: HotSpot is as busy, with another compilation
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=100.00s tid=0x7f1000000100 nid=0x702 runnable
--| "C2 CompilerThread0" #6 cpu=20000.00ms tid=0x7f1000000200 nid=0x706 runnable
--|    Compiling: 812   4   shop.Tax::rate (900 bytes)
--| 2024-05-01 10:01:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=190.00s tid=0x7f1000000100 nid=0x702 runnable
--| "C2 CompilerThread0" #6 cpu=109000.00ms tid=0x7f1000000200 nid=0x706 runnable
--|    Compiling: 990   4   shop.Tax::rate (900 bytes)

-- test: a C2 thread that was busy for a third of the uptime
-- expect: may explain
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=3000.00s tid=0x7f1000000100 nid=0x702 runnable
--| "C2 CompilerThread0" #6 cpu=1000000.00ms tid=0x7f1000000200 nid=0x706 runnable
--|    Compiling: 812   4   shop.Tax::rate (900 bytes)
