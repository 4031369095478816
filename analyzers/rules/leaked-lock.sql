-- rule: leaked-lock
-- title: A worker went back to its pool with a lock, and others wait for it
-- severity: warning
-- applies-to: java_dumps
-- looks-for: pool-worker
-- after: deadlock
--
-- The owner is parked in its pool's own loop, with no task on its stack, so no code is left that
-- could unlock. A worker that is running there may hold the lock of the pool's queue, and does not
-- count. HotSpot shows such owners only with -l.
--
-- advice: Look for a task that can end without unlock(), such as by an exception outside try and
--   finally.
-- false-positives: A lock that one task takes and a later task of the same thread is meant to release.

WITH queues AS MATERIALIZED (
    SELECT owner.thread_id, owner.dump_id, owner.frame_line, edge.lock_id, count(*) AS length,
           name_list(thread_label(edge.thread_id)) AS names, min(edge.thread_id) AS first_id
    FROM wait_graph AS edge
    CROSS JOIN java_threads AS owner ON owner.thread_id = edge.blocker_id
    CROSS JOIN dumps ON dumps.id = owner.dump_id
    WHERE edge.kind = 'park' AND world_stopped
      AND owner.activity = 'waiting for work' AND owner.is_waiting AND NOT owner.has_own_code
      AND owner.thread_id NOT IN (SELECT thread_id FROM wait_graph)
      AND owner.thread_id IN (SELECT thread_id FROM named_frames WHERE list = 'pool-worker')
      AND owner.thread_id NOT IN (SELECT thread_id FROM named_frames WHERE list = 'task-run')
    GROUP BY edge.lock_id)

SELECT lock_id AS key, queues.thread_id, edge.thread_id AS victim_id, lock_id, 'likely' AS confidence,
       format('%s is idle in its pool and still owns %s: a task ended without unlocking it, and %s %s for it',
              thread_label(queues.thread_id), lock_label(lock_id), names, iif(length = 1, 'waits', 'wait'))
           AS message,
       iif(edge.thread_id = first_id,
           cite(queues.dump_id, locks.input_line) || cite(queues.dump_id, frame_line)
           || cite(queues.dump_id, edge.input_line) || cite(queues.dump_id, waiter.input_line), NULL)
           AS evidence,
       format('%s', waiter.function) AS signature
FROM queues
JOIN wait_graph AS edge USING (lock_id)
JOIN locks ON locks.id = lock_id
JOIN thread_activity AS waiter ON waiter.thread_id = first_id;

-- The inputs below are synthetic.

-- test: an idle worker owns the lock
-- expect: ^pool-1-thread-1 is idle in its pool and still owns .* clerk waits for it$
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "pool-1-thread-1" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING (parking)
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xb0> (a java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject)
--|    at java.util.concurrent.LinkedBlockingQueue.take(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor.getTask(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--|    Locked ownable synchronizers:
--|    - <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--| "clerk" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING (parking)
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    at shop.Till.open(Unknown Source)
--| JNI global refs: 4

-- test: a task waits for input while it holds the lock
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "pool-1-thread-1" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING (parking)
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xb0> (a java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject)
--|    at java.util.concurrent.LinkedBlockingQueue.take(Unknown Source)
--|    at shop.Till.next(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--|    Locked ownable synchronizers:
--|    - <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--| "clerk" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING (parking)
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    at shop.Till.open(Unknown Source)
--| JNI global refs: 4

-- test: a worker takes a task under its queue's lock
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "pool-1-thread-1" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: RUNNABLE
--|    at java.util.concurrent.LinkedBlockingQueue.take(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor.getTask(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--|    Locked ownable synchronizers:
--|    - <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--| "clerk" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING (parking)
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    at shop.Till.open(Unknown Source)
--| JNI global refs: 4
