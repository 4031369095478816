-- rule: non-progressing-loop
-- title: A thread burns CPU and stays in one place
-- severity: warning
-- applies-to: java_dumps
-- needs: dump_intervals, cpu_times
-- param: min_cpu_share = 0.5
-- param: min_note_share = 0.2
-- param: moving_frames = 3
-- param: dispatchers = (?i)\.(run|call|invoke|exec|dispatch|process|handle|serv|lambda\$|on(?-i:[A-Z])|do(Get|Post|Filter|Exec|Run))[\w$]*$
-- param: event_loops = EventLoop|Reactor\w*\.|Muxer\.|Poller\.|Selector\w*\.(run|poll|select|process)
--
-- Between dumps, up to the last, the thread used min_cpu_share of a processor, and its stack
-- changed only in the class library and in the innermost moving_frames of other code. It is
-- progressing if the frame that stayed is one of the dispatchers and has called something else
-- since, or if it runs one of the event_loops and has moved at all. A thread that started since the
-- dump before has no stack to compare, so its CPU time alone makes it a possible loop.
--
-- Weaker signs are notes: three dumps at one place with only min_note_share, in input or output, or
-- with both pauses and calls that differ; and a thread that was idle in the dump before and has
-- hardly paused since.
--
-- advice: Read the loop in that function, and what is meant to end it. Another dump in a
--   minute shows whether the thread is still there.
-- false-positives: A long computation, or a worker whose requests all spend their time in one
--   function, looks the same.

-- SQLite compiles a step again for each mention of it, so each is mentioned as seldom as can be.
WITH RECURSIVE
candidates AS MATERIALIZED (
    SELECT progress.*, now.java_stack_id AS stack_id, before.java_stack_id AS earlier_stack_id,
           -- A carrier that has another virtual thread is as good as renamed.
           (now.name <> before.name
            OR (now.vm_state GLOB 'Carrying *' AND now.vm_state <> before.vm_state)) IS 1 AS is_renamed,
           doing.activity <> 'running' AS is_in_io,
           (SELECT CASE WHEN is_idle THEN 'idle' WHEN activity <> 'running' THEN 'waiting' END
            FROM thread_activity WHERE thread_id = previous_id) AS was
    FROM thread_progress AS progress
    CROSS JOIN threads AS now ON now.id = progress.thread_id
    CROSS JOIN thread_activity AS doing ON doing.thread_id = now.id
    LEFT JOIN threads AS before ON before.id = previous_id
    WHERE cpu_share >= min(:min_cpu_share, :min_note_share)
      -- No thread can use more than one processor: such a one is older than it seems.
      AND cpu_gained <= 1.1 * elapsed_seconds + 1
      AND now.state = 'running' AND NOT doing.is_idle
      AND now.java_stack_id NOT NULL AND (previous_id IS NULL OR before.java_stack_id NOT NULL)),

-- An idle stack says nothing of the work that followed, so a stay starts after it.
busy AS MATERIALIZED (
    SELECT thread_id, elapsed_seconds, cpu_gained, cpu_share, stack_id, is_renamed,
           was IS 'idle' AS was_idle, is_in_io OR was IS 'waiting' AS is_in_io,
           iif(was = 'idle', NULL, previous_id) AS previous_id,
           iif(was = 'idle', NULL, earlier_stack_id) AS earlier_stack_id,
           shared_frames(stack_id, iif(was = 'idle', stack_id, coalesce(earlier_stack_id, stack_id)))
               AS shared
    FROM candidates),

-- Each frame of a stack, by its height: 1 is outermost.
levels AS NOT MATERIALIZED (
    SELECT stack_id, frame_count - depth AS height, depth, line_offset, function, source, is_library
    FROM stacks
    CROSS JOIN stack_frames ON stack_id = stacks.id
    CROSS JOIN places USING (location_id)),

changes AS (
    SELECT busy.*,
           max(iif(height = shared, function, NULL)) AS caller,
           count(DISTINCT iif(height = shared + 1, function, NULL)) > 1 AS has_other_callee,
           max(sum(height > shared AND NOT is_library AND is_later),
               sum(height > shared AND NOT is_library AND NOT is_later)) AS moved,
           max(function REGEXP :event_loops) AS runs_event_loop
    FROM busy
    CROSS JOIN (SELECT 1 AS is_later UNION ALL SELECT 0)
    CROSS JOIN levels ON levels.stack_id = iif(is_later, busy.stack_id, earlier_stack_id)
    GROUP BY thread_id),

stays AS MATERIALIZED (
    SELECT *, (moved > 0 AND has_other_callee) OR is_renamed OR runs_event_loop AS may_be_serving,
           is_in_io OR (moved > 0 AND has_other_callee AND cpu_share < 0.9) AS is_weak
    FROM changes
    WHERE moved <= :moving_frames
      AND NOT (moved > 0 AND has_other_callee AND caller REGEXP :dispatchers)
      AND NOT (runs_event_loop AND stack_id IS NOT earlier_stack_id)),

-- From each thread's last sighting backwards, for as long as it stayed.
streaks AS (
    SELECT thread_id AS last_id, thread_id, previous_id, shared, elapsed_seconds, cpu_gained,
           is_weak, may_be_serving, was_idle, 1 + (previous_id NOT NULL) AS sightings
    FROM stays CROSS JOIN latest_threads USING (thread_id)
    UNION ALL
    SELECT last_id, stays.thread_id, stays.previous_id, min(streaks.shared, stays.shared),
           streaks.elapsed_seconds + stays.elapsed_seconds, streaks.cpu_gained + stays.cpu_gained,
           streaks.is_weak OR stays.is_weak, streaks.may_be_serving OR stays.may_be_serving, 0,
           sightings + 1
    FROM streaks JOIN stays ON stays.thread_id = streaks.previous_id
    WHERE stays.previous_id NOT NULL),

graded AS (
    SELECT *, CASE WHEN was_idle THEN iif(cpu_gained >= 0.9 * elapsed_seconds AND NOT is_weak, 1, 0)
                   WHEN cpu_gained >= :min_cpu_share * elapsed_seconds AND NOT is_weak THEN 2
                   ELSE sightings >= 3 END AS grade
    FROM streaks
    WHERE elapsed_seconds >= 5),

-- For each thread the longest of its gravest streaks, and the innermost frame that all its stacks
-- share: outside the class library, if it has any such frame. Threads that loop in one function
-- are one problem, of `size` threads.
loops AS MATERIALIZED (
    SELECT best.*, last.dump_id, last.cpu_line, last.java_stack_line + site.line_offset AS frame_line,
           site.function, site.source, site.height,
           count(*) OVER (PARTITION BY last.dump_id, site.function) AS size
    FROM (SELECT *, row_number() OVER (PARTITION BY last_id ORDER BY grade DESC, sightings DESC) AS rank
          FROM graded WHERE grade > 0) AS best
    CROSS JOIN threads AS last ON last.id = last_id
    CROSS JOIN stack_summaries AS summary ON summary.stack_id = last.java_stack_id
    CROSS JOIN levels AS site
        ON site.stack_id = last.java_stack_id
       AND site.height = (SELECT max(height) FROM levels
                          WHERE stack_id = last.java_stack_id AND height <= shared
                            AND (summary.is_library OR NOT is_library))
    WHERE rank = 1 AND NOT site.function REGEXP :event_loops
      AND NOT (summary.is_library
               AND (sightings = 1 OR site.depth > :moving_frames OR site.function REGEXP :dispatchers)))

SELECT last_id AS thread_id, wait_chains.thread_id AS victim_id, loops.function AS key,
       iif(grade = 2, 'warning', 'note') AS severity,
       iif(grade = 2 AND NOT may_be_serving
               AND (sightings > 2 OR (sightings = 2 AND cpu_gained >= 0.9 * elapsed_seconds)),
           'likely', 'possible') AS confidence,
       format('%s %s looping in %s%s: ', thread_label(last_id),
              iif(grade = 2 AND sightings > 1 AND NOT may_be_serving, 'seems to be', 'may be'),
              loops.function, source)
       || format(CASE WHEN was_idle THEN 'it was idle %s before, and has since used %s of CPU'
                      WHEN sightings = 1 THEN 'it started within the last %s and has used %s of CPU'
                      ELSE 'it is there in ' || sightings || ' dumps over %s, and used %s of CPU' END,
                 format_duration(elapsed_seconds), format_duration(cpu_gained))
       || CASE size WHEN 1 THEN ''
                    WHEN 2 THEN '; 1 more thread is busy there too'
                    ELSE format('; %d more threads are busy there too', size - 1) END AS message,
       cite(first.dump_id, first.cpu_line)
       || cite(first.dump_id, first.java_stack_line + (SELECT line_offset FROM levels
                                                       WHERE stack_id = first.java_stack_id
                                                         AND height = loops.height))
       || cite(loops.dump_id, loops.cpu_line) || cite(loops.dump_id, frame_line) AS evidence,
       loops.function AS signature
FROM loops
JOIN threads AS first ON first.id = coalesce(loops.previous_id, loops.thread_id)
LEFT JOIN wait_chains ON wait_chains.root_id = last_id
ORDER BY sightings DESC, last_id;

-- The inputs below are synthetic.

-- test: the same stack in two dumps
-- expect: ^w seems to be looping in app.Solver.solve \(Solver.java:20\): it is there in 2 dumps
-- expect-severity: warning
-- expect-confidence: likely
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 4XESTACKTRACE at java/util/concurrent/ThreadPoolExecutor.runWorker(Pool.java:9)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 39.5 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 4XESTACKTRACE at java/util/concurrent/ThreadPoolExecutor.runWorker(Pool.java:9)

-- test: the innermost frames move
-- expect: looping in app.Solver.solve .* 3 dumps over 1 min, and used 58 s of CPU
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at java/util/HashMap.get(HashMap.java:3)
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 39 secs
--| 4XESTACKTRACE at app/Solver.step(Solver.java:40)
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:22)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:01:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 68 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)

-- test: a thread that started since the dump before
-- expect: ^w may be looping in app.Solver.solve
-- expect-severity: warning
-- expect-confidence: possible
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 1XMTHDINFO Thread Details
--| 3XMTHREADINFO "main" J9VMThread:0x2, state:CW
--| 3XMCPUTIME CPU usage total: 1 secs
--| NULL END OF DUMP
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:01:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 45 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 4XESTACKTRACE at java/util/concurrent/ThreadPoolExecutor.runWorker(Pool.java:9)

-- test: a thread that a cut dump merely lacks
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 1XMTHDINFO Thread Details
--| 3XMTHREADINFO "main" J9VMThread:0x2, state:CW
--| 3XMCPUTIME CPU usage total: 1 secs
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:01:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 45 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 4XESTACKTRACE at java/util/concurrent/ThreadPoolExecutor.runWorker(Pool.java:9)

-- test: a worker that serves one request after another
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at app/Orders.list(Orders.java:5)
--| 4XESTACKTRACE at app/Server.handle(Server.java:9)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 39 secs
--| 4XESTACKTRACE at app/Users.find(Users.java:8)
--| 4XESTACKTRACE at app/Server.handle(Server.java:9)

-- test: a busy selector
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at sun/nio/ch/EPoll.wait(Native Method)
--| 4XESTACKTRACE at app/Net.pump(Net.java:4)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 39 secs
--| 4XESTACKTRACE at sun/nio/ch/EPoll.wait(Native Method)
--| 4XESTACKTRACE at app/Net.pump(Net.java:4)

-- test: the same stack with little CPU
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 12 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)

-- test: a computation that the last dump shows to have ended
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 39 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:01:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 50 secs
--| 4XESTACKTRACE at java/lang/Thread.sleep(Native Method)

-- test: calls that differ may be requests
-- expect: ^w may be looping
-- expect-severity: warning
-- expect-confidence: possible
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at app/A.a(A.java:1)
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 39 secs
--| 4XESTACKTRACE at app/B.b(B.java:1)
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)

-- test: two threads in one function
-- expect: 1 more thread is busy there too$
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 3XMTHREADINFO "x" J9VMThread:0x2, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 39 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 3XMTHREADINFO "x" J9VMThread:0x2, state:R
--| 3XMCPUTIME CPU usage total: 39 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)

-- test: a stack that is all class library
-- expect: looping in java.util.HashMap.getNode
-- expect-severity: warning
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at java/util/HashMap.getNode(HashMap.java:5)
--| 4XESTACKTRACE at java/lang/Thread.run(Thread.java:8)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 40 secs
--| 4XESTACKTRACE at java/util/HashMap.getNode(HashMap.java:5)
--| 4XESTACKTRACE at java/lang/Thread.run(Thread.java:8)

-- test: three dumps at one place, with a third of a processor
-- expect: 3 dumps
-- expect-severity: note
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 20 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:01:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 30 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)

-- test: a thread that was idle and has not paused since
-- expect: it was idle 30 s before
-- expect-severity: note
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at java/lang/Thread.sleep(Native Method)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 39 secs
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)

-- test: an event loop that is at different lines
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at net/Channel.read(Channel.java:10)
--| 4XESTACKTRACE at net/NioEventLoop.run(NioEventLoop.java:5)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 39 secs
--| 4XESTACKTRACE at net/Channel.read(Channel.java:14)
--| 4XESTACKTRACE at net/NioEventLoop.run(NioEventLoop.java:5)

-- test: calls that differ, with pauses, are requests
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 10 secs
--| 4XESTACKTRACE at app/A.a(A.java:1)
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 28 secs
--| 4XESTACKTRACE at app/B.b(B.java:1)
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:20)

-- test: two jstack dumps
-- expect: ^solver seems to be looping in shop.Route.shorten
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=100.00s tid=0x7f1000000100 nid=0x702 runnable
--| "solver" #20 cpu=1000.00ms tid=0x7f1000000200 nid=0x720 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Route.shorten(Route.java:40)
--| 2024-05-01 10:00:10
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=110.00s tid=0x7f1000000100 nid=0x702 runnable
--| "solver" #20 cpu=10900.00ms tid=0x7f1000000200 nid=0x720 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Route.shorten(Route.java:40)

-- test: the same ids in a JVM that started at another time
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=100.00s tid=0x7f1000000100 nid=0x702 runnable
--| "solver" #20 cpu=1000.00ms tid=0x7f1000000200 nid=0x720 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Route.shorten(Route.java:40)
--| 2024-05-01 11:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=110.00s tid=0x7f1000000100 nid=0x702 runnable
--| "solver" #20 cpu=10900.00ms tid=0x7f1000000200 nid=0x720 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Route.shorten(Route.java:40)
