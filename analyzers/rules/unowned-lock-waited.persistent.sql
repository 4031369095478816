-- rule: unowned-lock-waited.persistent
-- title: A thread stays queued for a lock that nobody owns
-- severity: warning
-- applies-to: process_dumps
-- needs: lock_records, dump_intervals
-- after: unowned-lock-waited.no-waker
-- param: max_cpu_s = 0.02
--
-- A lock is often unowned for the instant in which it changes hands. A thread that is queued for
-- an unowned lock at the same place in two dumps, and used no more than max_cpu_s in between, has
-- missed its wake-up. Waits for a notification never count: that is how threads idle.
--
-- HotSpot does not list a thread that has ended, so a lock that one left locked looks unowned too.
-- Its busy locks are unowned for much of the time. So without CPU times this is a note for a
-- monitor, or if some thread is running in the function where the others wait.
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
                  WHERE process_id = (SELECT process_id FROM dumps WHERE id = now.dump_id)))),

busy AS (
    SELECT dump_id, function
    FROM hotspot_dumps CROSS JOIN threads USING (dump_id) CROSS JOIN frames ON thread_id = threads.id
    WHERE state = 'running' AND function NOT NULL)

SELECT lock_id AS key, thread_id AS victim_id, lock_id,
       iif(cpu_gained IS NULL AND dump_id IN hotspot_dumps
               AND (kind = 'enter' OR (dump_id, function) IN busy OR (earlier_dump_id, function) IN busy),
           'note', 'warning') AS severity,
       iif(cpu_gained IS NULL, 'possible', 'likely') AS confidence,
       format('%s been queued for %s for at least %s, though nobody owns it', names,
              lock_label(lock_id), format_duration(elapsed_seconds)) AS message,
       iif(thread_id = first_id,
           cite(earlier_dump_id, earlier_line) || cite(dump_id, input_line) || cite(dump_id, frame_line),
           NULL) AS evidence,
       CASE WHEN dump_id IN native_dumps
                THEN 'Look for code that initialises, clears, copies or frees this lock while it is in use.'
            WHEN dump_id IN hotspot_dumps AND kind = 'park'
                THEN 'Look for a path on which a thread ends without unlock(), such as an exception '
                     || 'outside try and finally.'
            WHEN dump_id IN hotspot_dumps
                THEN 'Take another dump with jcmd. If the same threads are still queued, look for JNI '
                     || 'code that entered this monitor: the dump does not show such an owner.'
       END AS advice,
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

-- test: jstack -l shows no live owner twice
-- expect: ^buyer has been queued
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=100.00s tid=0x7f1000000100 nid=0x702 runnable
--| "buyer" #20 tid=0x7f1000000200 nid=0x720 waiting on condition
--|    java.lang.Thread.State: WAITING (parking)
--|    at shop.Till.open(Till.java:9)
--|    - parking to wait for  <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    Locked ownable synchronizers:
--| JNI global refs: 5
--| 2024-05-01 10:00:10
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=110.00s tid=0x7f1000000100 nid=0x702 runnable
--| "buyer" #20 tid=0x7f1000000200 nid=0x720 waiting on condition
--|    java.lang.Thread.State: WAITING (parking)
--|    at shop.Till.open(Till.java:9)
--|    - parking to wait for  <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    Locked ownable synchronizers:
--| JNI global refs: 5

-- test: another thread is using that lock
-- expect: ^buyer has been queued
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=100.00s tid=0x7f1000000100 nid=0x702 runnable
--| "buyer" #20 tid=0x7f1000000200 nid=0x720 waiting on condition
--|    java.lang.Thread.State: WAITING (parking)
--|    at shop.Till.open(Till.java:9)
--|    - parking to wait for  <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    Locked ownable synchronizers:
--| JNI global refs: 5
--| 2024-05-01 10:00:10
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=110.00s tid=0x7f1000000100 nid=0x702 runnable
--| "buyer" #20 tid=0x7f1000000200 nid=0x720 waiting on condition
--|    java.lang.Thread.State: WAITING (parking)
--|    at shop.Till.open(Till.java:9)
--|    - parking to wait for  <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    Locked ownable synchronizers:
--| "seller" #21 tid=0x7f1000000300 nid=0x721 runnable
--|    at shop.Till.open(Till.java:12)
--| JNI global refs: 5

-- test: without -l, no owner would be shown
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=100.00s tid=0x7f1000000100 nid=0x702 runnable
--| "buyer" #20 tid=0x7f1000000200 nid=0x720 waiting on condition
--|    java.lang.Thread.State: WAITING (parking)
--|    at shop.Till.open(Till.java:9)
--|    - parking to wait for  <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--| JNI global refs: 5
--| 2024-05-01 10:00:10
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #2 cpu=1.00ms elapsed=110.00s tid=0x7f1000000100 nid=0x702 runnable
--| "buyer" #20 tid=0x7f1000000200 nid=0x720 waiting on condition
--|    java.lang.Thread.State: WAITING (parking)
--|    at shop.Till.open(Till.java:9)
--|    - parking to wait for  <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--| JNI global refs: 5
