-- rule: non-progressing-loop
-- title: A thread burns CPU and stays in one place
-- severity: warning
-- needs: dump_intervals, cpu_times
-- param: min_cpu_share = 0.5
-- param: moving_frames = 3
-- param: dispatchers = (?i)\.(run|call|invoke|exec|dispatch|process|handle|serv|on[A-Z]|do(Get|Post|Filter|Exec|Run))\w*$
-- param: event_loops = Selector|EventLoop|Poller|Reactor|Muxer
--
-- Between dumps, up to the last, the thread used min_cpu_share of a processor, and its stack
-- changed only in the class library and in the innermost moving_frames of other code. It is
-- progressing if the frame that stayed is one of the dispatchers and has called something else
-- since, or belongs to one of the event_loops. A thread that started since the dump before has no
-- stack to compare, so its CPU time alone makes it a possible loop.
--
-- advice: Read the loop in that function, and what is meant to end it. Another javacore in a
--   minute shows whether the thread is still there.
-- false-positives: A long computation, or a worker whose requests all spend their time in one
--   function, looks the same. Loops in more threads than twice the processors get too small a share.

WITH RECURSIVE
busy AS MATERIALIZED (
    SELECT progress.*, now.java_stack_id AS stack_id, before.java_stack_id AS earlier_stack_id,
           shared_frames(now.java_stack_id, coalesce(before.java_stack_id, now.java_stack_id)) AS shared
    FROM thread_progress AS progress
    CROSS JOIN threads AS now ON now.id = progress.thread_id
    LEFT JOIN threads AS before ON before.id = previous_id
    -- No thread can use more than one processor: such a one is older than it seems.
    WHERE cpu_share >= :min_cpu_share AND cpu_gained <= 1.1 * elapsed_seconds + 1
      AND now.java_stack_id NOT NULL AND (previous_id IS NULL OR before.java_stack_id NOT NULL)
      AND NOT EXISTS (SELECT 1 FROM thread_activity
                      WHERE thread_id IN (now.id, before.id) AND activity <> 'running')),

-- Each frame of those stacks, by its height: 1 is outermost.
levels AS MATERIALIZED (
    SELECT stack_id, frame_count - depth AS height, line_offset, function, source, is_library
    FROM stacks
    CROSS JOIN stack_frames ON stack_id = stacks.id
    CROSS JOIN places USING (location_id)
    WHERE stacks.id IN (SELECT stack_id FROM busy UNION SELECT earlier_stack_id FROM busy)),

changes AS (
    SELECT busy.*,
           (SELECT function FROM levels WHERE stack_id = busy.stack_id AND height = shared) AS caller,
           (SELECT count(DISTINCT function) FROM levels
            WHERE stack_id IN (busy.stack_id, earlier_stack_id) AND height = shared + 1) AS callees,
           max((SELECT count(*) FROM levels
                WHERE stack_id = busy.stack_id AND height > shared AND NOT is_library),
               (SELECT count(*) FROM levels
                WHERE stack_id = earlier_stack_id AND height > shared AND NOT is_library)) AS moved
    FROM busy),

stays AS MATERIALIZED (
    SELECT * FROM changes
    WHERE moved <= :moving_frames AND NOT (moved > 0 AND callees > 1 AND caller REGEXP :dispatchers)),

-- From each thread's last sighting backwards, for as long as it stayed.
streaks (last_id, thread_id, previous_id, shared, elapsed_seconds, cpu_gained, intervals) AS (
    SELECT thread_id, thread_id, previous_id, shared, elapsed_seconds, cpu_gained, 1
    FROM stays CROSS JOIN latest_threads USING (thread_id)
    UNION ALL
    SELECT last_id, stays.thread_id, stays.previous_id, min(streaks.shared, stays.shared),
           streaks.elapsed_seconds + stays.elapsed_seconds, streaks.cpu_gained + stays.cpu_gained,
           intervals + 1
    FROM streaks JOIN stays ON stays.thread_id = streaks.previous_id),

loops AS (
    SELECT last_id, coalesce(previous_id, thread_id) AS first_id, shared, elapsed_seconds, cpu_gained,
           max(intervals) + (previous_id NOT NULL) AS sightings
    FROM streaks GROUP BY last_id)

SELECT last.id AS thread_id, last.identity AS key,
       iif(sightings > 2 OR (sightings = 2 AND cpu_gained >= 0.9 * elapsed_seconds),
           'likely', 'possible') AS confidence,
       iif(sightings = 1,
           format('%s may be looping in %s%s: it started within the last %s and has used %s of CPU',
                  thread_label(last.id), site.function, site.source, format_duration(elapsed_seconds),
                  format_duration(cpu_gained)),
           format('%s seems to be looping in %s%s: it is there in %d dumps and used %s of CPU in %s',
                  thread_label(last.id), site.function, site.source, sightings,
                  format_duration(cpu_gained), format_duration(elapsed_seconds))) AS message,
       cite(first.dump_id, first.cpu_line)
       || cite(first.dump_id, first.java_stack_line + (SELECT line_offset FROM levels
                                                       WHERE stack_id = first.java_stack_id
                                                         AND height = site.height))
       || cite(last.dump_id, last.cpu_line)
       || cite(last.dump_id, last.java_stack_line + site.line_offset) AS evidence,
       site.function AS signature
FROM loops
JOIN threads AS last ON last.id = last_id
JOIN threads AS first ON first.id = first_id
-- The innermost frame outside the class library that all the stacks share.
JOIN levels AS site
    ON site.stack_id = last.java_stack_id
   AND site.height = (SELECT max(height) FROM levels
                      WHERE stack_id = last.java_stack_id AND height <= shared AND NOT is_library)
WHERE elapsed_seconds >= 5 AND NOT site.function REGEXP :event_loops;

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
-- expect: looping in app.Solver.solve .* 3 dumps and used 40 s of CPU in 1 min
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
--| 3XMCPUTIME CPU usage total: 30 secs
--| 4XESTACKTRACE at app/Solver.step(Solver.java:40)
--| 4XESTACKTRACE at app/Solver.solve(Solver.java:22)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:01:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:R
--| 3XMCPUTIME CPU usage total: 50 secs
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
