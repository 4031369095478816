-- rule: deadlock
-- title: Threads wait for each other in a cycle
-- severity: error
-- applies-to: process_dumps
-- needs: lock_records
-- after: deadlock.loader-lock
--
-- The cycle is computed from the waits, so it is found whether or not the VM reported it. A dump
-- that did not stop the threads can show one that never existed; the VM's own report or a second
-- dump settles that doubt. A wait with a time limit can break a cycle, and the VM's report takes no
-- notice of that. So such a cycle is a warning, until CPU times show that the waiter has not woken.
--
-- advice: Make these code paths take their locks in one order, or let go of a lock before they
--   wait for another lock or thread.
-- false-positives: Code that backs off when a timed lock fails forms such cycles briefly, and
--   gets the warning.

WITH members AS MATERIALIZED (
    SELECT wait_cycles.*, edge.blocker_id, edge.lock_id, edge.kind, edge.is_timed,
           edge.input_line AS wait_line, coalesce(address, identity) AS handle, activity.function,
           activity.depth, coalesce(java_stack_id, native_stack_id) AS stack_id,
           activity.input_line AS frame_line, report.input_line AS report_line,
           EXISTS (SELECT 1 FROM thread_progress
                   JOIN wait_cycles AS before ON before.thread_id = previous_id
                   WHERE thread_progress.thread_id = threads.id
                     AND iif(edge.is_timed, NOT has_run, coalesce(cpu_gained, 0) < 0.1))
               AS was_before,
           EXISTS (SELECT 1 FROM thread_progress JOIN wait_cycles USING (thread_id)
                   WHERE previous_id = threads.id) AS is_after
    FROM wait_cycles
    JOIN wait_graph AS edge USING (thread_id)
    JOIN threads ON threads.id = wait_cycles.thread_id
    JOIN thread_activity AS activity USING (thread_id)
    LEFT JOIN reported_deadlocks AS report USING (thread_id)
    WHERE size > 1
    ORDER BY cycle_id, position),

victims AS MATERIALIZED (
    SELECT cycle_id, thread_id
    FROM wait_chains
    JOIN wait_graph USING (thread_id)
    WHERE cycle_id NOT NULL AND (is_queued OR (kind = 'join' AND is_timed IS NOT 1))),

cycles AS (
    SELECT cycle_id, members.dump_id, size, min(handle) AS key,
           name_list(thread_label(thread_id)) AS names,
           max(is_timed IS 1) AS is_timed,
           min(is_timed IS 0) AS is_untimed,
           min(report_line) AS report_line,
           min(was_before) AS has_persisted,
           world_stopped IS 1 AS world_stopped,
           next_is_complete AND NOT max(is_after) AS has_cleared
    FROM members
    JOIN dumps ON dumps.id = members.dump_id
    JOIN dump_series ON dump_series.dump_id = members.dump_id
    GROUP BY cycle_id),

signatures AS (
    SELECT cycle_id, group_concat(DISTINCT site) AS signature
    FROM (SELECT cycle_id,
                 format('%s in %s', name, function)
                 -- A lock on the heap has no name, and the function may be a wrapper that all locks use.
                 || iif(name NOT NULL, '',
                        format(' < %s', (SELECT places.function FROM stack_frames JOIN places USING (location_id)
                                         WHERE stack_id = members.stack_id AND depth > members.depth
                                           AND NOT is_library
                                         ORDER BY depth))) AS site
          FROM members JOIN locks ON locks.id = lock_id ORDER BY cycle_id, site)
    GROUP BY cycle_id),

graded AS (
    SELECT *,
           CASE WHEN NOT is_timed OR has_persisted THEN 'error'
                WHEN has_cleared THEN 'note'
                ELSE 'warning' END AS severity,
           CASE WHEN is_timed AND NOT has_persisted THEN 'possible'
                WHEN has_cleared OR NOT is_untimed THEN 'likely'
                WHEN report_line NOT NULL OR has_persisted OR world_stopped THEN 'proved'
                ELSE 'likely' END AS confidence
    FROM cycles),

verdicts AS MATERIALIZED (
    SELECT graded.*, signature,
           format('%d threads %s deadlocked: %s wait for each other', size,
                  iif(has_cleared, 'were', iif(confidence = 'possible', 'may be', 'are')), names)
           || CASE coalesce(victim_count, 0)
                  WHEN 0 THEN ''
                  WHEN 1 THEN ', and 1 more is stuck behind'
                  ELSE format(', and %d more are stuck behind', victim_count) END
           || CASE WHEN has_cleared THEN '; it had cleared by the next dump'
                   WHEN is_timed THEN '; a time limit on a wait may yet break the cycle'
                   ELSE '' END AS message
    FROM graded
    JOIN signatures USING (cycle_id)
    LEFT JOIN (SELECT cycle_id, count(*) AS victim_count FROM victims GROUP BY cycle_id)
        USING (cycle_id)),

parts AS (
    SELECT cycle_id, position, thread_id, 'culprit' AS role,
           cite(dump_id, wait_line,
                format(CASE kind WHEN 'join' THEN '%s waits for %s to end'
                                 WHEN 'initialize' THEN '%s waits for %s to initialise a class'
                                 ELSE '%s waits for %s to release %s' END,
                       thread_label(thread_id), thread_label(blocker_id), lock_label(lock_id)))
           || cite(dump_id, frame_line) AS evidence
    FROM members
    UNION ALL
    SELECT cycle_id, size + 1, NULL, NULL, cite(dump_id, report_line, 'the JVM reports it too')
    FROM verdicts
    UNION ALL
    SELECT cycle_id, NULL, thread_id, 'victim', NULL FROM victims),

causes AS (
    SELECT cycle_id, min(finding_id) AS caused_by
    FROM findings JOIN finding_threads ON finding_id = id JOIN wait_cycles USING (thread_id)
    WHERE rule = 'deadlock.loader-lock'
    GROUP BY cycle_id)

SELECT key, dump_id, thread_id, role, severity, confidence, message, evidence,
       iif(position = 1, signature, NULL) AS signature, caused_by
FROM parts
JOIN verdicts USING (cycle_id)
LEFT JOIN causes USING (cycle_id)
ORDER BY cycle_id, position NULLS LAST;

-- The inputs below are synthetic.

-- test: a monitor and a java.util.concurrent lock, which the VM did not report
-- expect: ^2 threads are deadlocked: a and b wait for each other, and 1 more is stuck behind$
-- expect-severity: error
-- expect-confidence: proved
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/Account@0x10 Owned by: "b" (J9VMThread:0x2)
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:P
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:P, vm thread flags:0x1)
--| 3XMTHREADBLOCK Parked on: app/Sync@0x20 Owned by: "a" (J9VMThread:0x1)
--| 3XMTHREADINFO "c" J9VMThread:0x3, state:B
--| 3XMTHREADBLOCK Blocked on: app/Account@0x10 Owned by: "b" (J9VMThread:0x2)

-- test: threads that were not stopped for the dump
-- expect: a and b
-- expect-severity: error
-- expect-confidence: likely
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/Account@0x10 Owned by: "b" (J9VMThread:0x2)
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:P
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:P, vm thread flags:0x1)
--| 3XMTHREADBLOCK Parked on: app/Sync@0x20 Owned by: "a" (J9VMThread:0x1)

-- test: a thread joins another that wants its lock
-- expect: main and worker
--| 3XMTHREADINFO "main" J9VMThread:0x1, java/lang/Thread:0xA1, state:CW
--| 3XMTHREADBLOCK Waiting on: java/lang/Thread@0xA2 Owned by: <unowned>
--| 4XESTACKTRACE at java/lang/Thread.join(Thread.java:9)
--| 3XMTHREADINFO "worker" J9VMThread:0x2, java/lang/Thread:0xA2, state:B
--| 3XMTHREADBLOCK Blocked on: app/Cache@0x10 Owned by: "main" (J9VMThread:0x1)

-- test: a timed wait seen once
-- expect: time limit
-- expect-severity: warning
-- expect-confidence: possible
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/Account@0x10 Owned by: "b" (J9VMThread:0x2)
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:P
--| 3XMTHREADBLOCK Parked on: app/Sync@0x20 Owned by: "a" (J9VMThread:0x1)
--| 4XESTACKTRACE at java/util/concurrent/locks/LockSupport.parkNanos(LockSupport.java:9)

-- test: a timed wait that the next dump shows to be over
-- expect: had cleared
-- expect-severity: note
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/Account@0x10 Owned by: "b" (J9VMThread:0x2)
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:P
--| 3XMTHREADBLOCK Parked on: app/Sync@0x20 Owned by: "a" (J9VMThread:0x1)
--| 4XESTACKTRACE at java/util/concurrent/locks/LockSupport.parkNanos(LockSupport.java:9)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 1LKMONPOOLDUMP Monitor Pool Dump
--| 1XMTHDINFO Thread Details
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:R
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:R
--| NULL END OF DUMP

-- test: a chain of waits that ends at a running thread
-- expect-none
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/Account@0x10 Owned by: "b" (J9VMThread:0x2)
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:B
--| 3XMTHREADBLOCK Blocked on: app/Account@0x20 Owned by: "c" (J9VMThread:0x3)
--| 3XMTHREADINFO "c" J9VMThread:0x3, state:R

-- test: a thread caught as it takes a monitor
-- expect-none
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/Account@0x10 Owned by: "a" (J9VMThread:0x1)

-- test: threads that back off and try again use CPU between dumps
-- expect: may be deadlocked
-- expect-severity: warning
-- expect-confidence: possible
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:P
--| 3XMCPUTIME CPU usage total: 1 secs
--| 3XMTHREADBLOCK Parked on: app/Sync@0x10 Owned by: "b" (J9VMThread:0x2)
--| 4XESTACKTRACE at java/util/concurrent/locks/LockSupport.parkNanos(LockSupport.java:9)
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:P
--| 3XMCPUTIME CPU usage total: 1 secs
--| 3XMTHREADBLOCK Parked on: app/Sync@0x20 Owned by: "a" (J9VMThread:0x1)
--| 4XESTACKTRACE at java/util/concurrent/locks/LockSupport.parkNanos(LockSupport.java:9)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:P
--| 3XMCPUTIME CPU usage total: 9 secs
--| 3XMTHREADBLOCK Parked on: app/Sync@0x10 Owned by: "b" (J9VMThread:0x2)
--| 4XESTACKTRACE at java/util/concurrent/locks/LockSupport.parkNanos(LockSupport.java:9)
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:P
--| 3XMCPUTIME CPU usage total: 9 secs
--| 3XMTHREADBLOCK Parked on: app/Sync@0x20 Owned by: "a" (J9VMThread:0x1)
--| 4XESTACKTRACE at java/util/concurrent/locks/LockSupport.parkNanos(LockSupport.java:9)

-- test: the JVM reports a timed cycle as it does any other
-- expect: may be deadlocked
-- expect-severity: warning
-- expect-confidence: possible
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "a" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: TIMED_WAITING (parking)
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    at shop.Till.open(Till.java:3)
--|    - locked <0xb0> (a shop.Till)
--| "b" #2 prio=5 tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED (on object monitor)
--|    at shop.Till.count(Till.java:9)
--|    - waiting to lock <0xb0> (a shop.Till)
--|    Locked ownable synchronizers:
--|    - <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--| JNI global refs: 4
--| Found one Java-level deadlock:
--| "a":
--|   waiting for ownable synchronizer 0xa0, (a java.util.concurrent.locks.ReentrantLock$NonfairSync),
--|   which is held by "b"
--| "b":
--|   waiting to lock monitor 0x7f (object 0xb0, a shop.Till),
--|   which is held by "a"

-- test: backing off costs only milliseconds
-- expect: may be deadlocked
-- expect-severity: warning
-- expect-confidence: possible
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "a" #1 prio=5 cpu=2.50ms tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: TIMED_WAITING (parking)
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    at shop.Till.open(Till.java:3)
--|    - locked <0xb0> (a shop.Till)
--| "b" #2 prio=5 tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED (on object monitor)
--|    at shop.Till.count(Till.java:9)
--|    - waiting to lock <0xb0> (a shop.Till)
--|    Locked ownable synchronizers:
--|    - <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--| JNI global refs: 4
--| 2024-05-01 10:00:06
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "a" #1 prio=5 cpu=7.40ms tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: TIMED_WAITING (parking)
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    at shop.Till.open(Till.java:3)
--|    - locked <0xb0> (a shop.Till)
--| "b" #2 prio=5 tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED (on object monitor)
--|    at shop.Till.count(Till.java:9)
--|    - waiting to lock <0xb0> (a shop.Till)
--|    Locked ownable synchronizers:
--|    - <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--| JNI global refs: 4

-- test: with no CPU times, a timed cycle may have formed anew
-- expect: may be deadlocked
-- expect-severity: warning
-- expect-confidence: possible
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "a" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: TIMED_WAITING (parking)
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    at shop.Till.open(Till.java:3)
--|    - locked <0xb0> (a shop.Till)
--| "b" #2 prio=5 tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED (on object monitor)
--|    at shop.Till.count(Till.java:9)
--|    - waiting to lock <0xb0> (a shop.Till)
--|    Locked ownable synchronizers:
--|    - <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "a" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: TIMED_WAITING (parking)
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    at shop.Till.open(Till.java:3)
--|    - locked <0xb0> (a shop.Till)
--| "b" #2 prio=5 tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED (on object monitor)
--|    at shop.Till.count(Till.java:9)
--|    - waiting to lock <0xb0> (a shop.Till)
--|    Locked ownable synchronizers:
--|    - <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--| JNI global refs: 4

-- test: timed waits that have not moved
-- expect: are deadlocked
-- expect-severity: error
-- expect-confidence: likely
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:P
--| 3XMCPUTIME CPU usage total: 1 secs
--| 3XMTHREADBLOCK Parked on: app/Sync@0x10 Owned by: "b" (J9VMThread:0x2)
--| 4XESTACKTRACE at java/util/concurrent/locks/LockSupport.parkNanos(LockSupport.java:9)
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:P
--| 3XMCPUTIME CPU usage total: 1 secs
--| 3XMTHREADBLOCK Parked on: app/Sync@0x20 Owned by: "a" (J9VMThread:0x1)
--| 4XESTACKTRACE at java/util/concurrent/locks/LockSupport.parkNanos(LockSupport.java:9)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:P
--| 3XMCPUTIME CPU usage total: 1 secs
--| 3XMTHREADBLOCK Parked on: app/Sync@0x10 Owned by: "b" (J9VMThread:0x2)
--| 4XESTACKTRACE at java/util/concurrent/locks/LockSupport.parkNanos(LockSupport.java:9)
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:P
--| 3XMCPUTIME CPU usage total: 1 secs
--| 3XMTHREADBLOCK Parked on: app/Sync@0x20 Owned by: "a" (J9VMThread:0x1)
--| 4XESTACKTRACE at java/util/concurrent/locks/LockSupport.parkNanos(LockSupport.java:9)

-- test: threads with one name
-- expect: w \(0x1\) and w \(0x2\)
--| 3XMTHREADINFO "w" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/L@0x10 Owned by: "w" (J9VMThread:0x2)
--| 3XMTHREADINFO "w" J9VMThread:0x2, state:B
--| 3XMTHREADBLOCK Blocked on: app/L@0x20 Owned by: "w" (J9VMThread:0x1)
