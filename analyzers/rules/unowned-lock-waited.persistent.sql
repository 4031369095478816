-- rule: unowned-lock-waited.persistent
-- title: A thread stays queued for a lock that nobody owns
-- severity: warning
-- needs: lock_records, dump_intervals
-- after: unowned-lock-waited.no-waker
-- param: max_cpu_s = 0.02
--
-- A lock is often unowned for the instant in which it changes hands. A thread that is queued for
-- an unowned lock at the same place in two dumps, and used no more than max_cpu_s in between, has
-- missed its wake-up. Waits for a notification never count: that is how threads idle.
--
-- advice: Keep a system core (kill -ABRT PID ends the process and writes one) and report it to the
--   JVM's maintainers: a queued thread should be woken when the lock is released.
-- false-positives: Without CPU times, a very busy lock can be caught changing hands twice.

WITH queued AS MATERIALIZED (
    SELECT * FROM lock_waits
    WHERE owner_state = 'unowned' AND NOT disputed AND is_timed IS NOT 1
      AND (kind = 'enter' OR (kind = 'park' AND lock_name GLOB '*.ReentrantLock$*'))),

stuck AS MATERIALIZED (
    SELECT now.*, before.dump_id AS earlier_dump_id, before.input_line AS earlier_line,
           elapsed_seconds, cpu_gained, function, thread_activity.input_line AS frame_line
    FROM queued AS now
    CROSS JOIN thread_progress USING (thread_id)
    CROSS JOIN latest_threads USING (thread_id)
    CROSS JOIN thread_activity USING (thread_id)
    JOIN queued AS before ON before.thread_id = previous_id AND before.lock_name IS now.lock_name
    WHERE same_stack AND elapsed_seconds >= 5 AND coalesce(cpu_gained, 0) <= :max_cpu_s
      AND now.thread_id NOT IN (SELECT thread_id FROM finding_threads JOIN findings ON id = finding_id
                                WHERE rule = 'unowned-lock-waited.no-waker')
      -- A core seldom has CPU times to show that a thread has not run, so every core must agree.
      AND (now.dump_id NOT IN native_dumps
           OR (SELECT count(*) FROM queued JOIN threads ON id = thread_id
               WHERE identity = (SELECT identity FROM threads WHERE id = now.thread_id))
              >= (SELECT count(sequence) FROM dump_series
                  WHERE process_id = (SELECT process_id FROM dumps WHERE id = now.dump_id))))

SELECT lock_id AS key, thread_id AS victim_id, lock_id,
       iif(cpu_gained IS NULL, 'possible', 'likely') AS confidence,
       format('%s been queued for %s for at least %s, though nobody owns it', names,
              lock_label(lock_id), format_duration(elapsed_seconds)) AS message,
       iif(thread_id = first_id,
           cite(earlier_dump_id, earlier_line) || cite(dump_id, input_line) || cite(dump_id, frame_line),
           NULL) AS evidence,
       iif(dump_id IN native_dumps,
           'Look for code that initialises, clears, copies or frees this lock while it is in use.',
           NULL) AS advice,
       format('%s in %s', lock_name, function) AS signature
FROM stuck
JOIN (SELECT lock_id, min(thread_id) AS first_id,
             name_list(thread_label(thread_id)) || iif(count(*) = 1, ' has', ' have') AS names
      FROM stuck GROUP BY lock_id) USING (lock_id)
ORDER BY thread_id;

-- The inputs below are synthetic.

-- test: queued in two dumps, with no CPU used between them
-- expect: ^a has been queued for app.Cache@0x10 for at least 30 s
-- expect-severity: warning
-- expect-confidence: likely
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMCPUTIME CPU usage total: 2.5 secs
--| 3XMTHREADBLOCK Blocked on: app/Cache@0x10 Owned by: <unowned>
--| 4XESTACKTRACE at app/Cache.get(Cache.java:5)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMCPUTIME CPU usage total: 2.5 secs
--| 3XMTHREADBLOCK Blocked on: app/Cache@0x10 Owned by: <unowned>
--| 4XESTACKTRACE at app/Cache.get(Cache.java:5)

-- test: a busy lock that is twice caught changing hands
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMCPUTIME CPU usage total: 2.5 secs
--| 3XMTHREADBLOCK Blocked on: app/Cache@0x10 Owned by: <unowned>
--| 4XESTACKTRACE at app/Cache.get(Cache.java:5)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMCPUTIME CPU usage total: 6.1 secs
--| 3XMTHREADBLOCK Blocked on: app/Cache@0x10 Owned by: <unowned>
--| 4XESTACKTRACE at app/Cache.get(Cache.java:5)

-- test: an idle thread
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:CW
--| 3XMCPUTIME CPU usage total: 2.5 secs
--| 3XMTHREADBLOCK Waiting on: app/Cache@0x10 Owned by: <unowned>
--| 4XESTACKTRACE at app/Cache.get(Cache.java:5)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:CW
--| 3XMCPUTIME CPU usage total: 2.5 secs
--| 3XMTHREADBLOCK Waiting on: app/Cache@0x10 Owned by: <unowned>
--| 4XESTACKTRACE at app/Cache.get(Cache.java:5)
