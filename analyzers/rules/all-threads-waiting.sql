-- rule: all-threads-waiting
-- title: Every thread of a JVM waits, and none is left to wake another
-- severity: warning
-- applies-to: sleeping_jvms
-- after: deadlock, contention, unowned-lock-waited, exit-hang, connection-pool-exhausted
-- after: class-init-deadlock, carrier-starvation
-- after: worker-pool-starved, read-write-lock-stall, gc-blocked-by-compile, exclusive-access-stall
--
-- No thread runs, sleeps, has a time limit or listens to the network. A program that only waits to
-- be stopped looks like that too, with its main thread on a latch and its workers on their queues.
-- So it is a warning only if two threads wait in the program's own code for something other than
-- work or another thread's end, and one of them for a result or a lock; or if one is queued for a
-- lock that no thread is shown to hold, or waits for room in a queue, which are no ways to idle.
-- Where another rule has found the cause, nothing is added.
--
-- advice: Find out which thread was meant to wake these. It may have died of an exception, or have
--   signalled before they began to wait.
-- false-positives: A program that waits for a signal, or for a call from native code. A lock that
--   was released just before the last thread went idle.

WITH waiters AS MATERIALIZED (
    SELECT java_threads.*, activity = 'waiting for another thread to end' AS is_joining,
           row_number() OVER (PARTITION BY dump_id ORDER BY thread_id) AS rank
    FROM sleeping_jvms JOIN java_threads USING (dump_id)
    WHERE has_own_code AND activity <> 'waiting for work'
      AND dump_id NOT IN (SELECT dump_id FROM wait_cycles)
      AND dump_id NOT IN (SELECT dump_id FROM findings WHERE severity <> 'note' AND dump_id NOT NULL)),

verdicts AS (
    SELECT dump_id, name_list(thread_label(thread_id)) AS names, count(*) AS size,
           min(function) AS signature,
           sum(NOT is_joining) > 1 AND max(NOT is_idle AND NOT is_joining)
               OR max(activity = 'waiting for room in a queue') AS is_stuck
    FROM waiters GROUP BY dump_id),

-- One for each dump. A virtual thread can hold a lock and be in no list.
queued AS (
    SELECT waiters.dump_id, min(thread_id) AS queued_id, lock_id, place AS queued_place,
           input_line AS wait_line, owner_thread_id AS owner_id
    FROM waiters JOIN lock_waits USING (thread_id)
    WHERE iif(owner_thread_id NOT NULL, kind IN ('enter', 'park') AND NOT disputed,
              kind = 'park'
              AND lock_name REGEXP '^java\.util\.concurrent\.locks\.Reentrant(ReadWrite)?Lock\$'
              AND NOT EXISTS (SELECT 1 FROM threads
                              WHERE dump_id = waiters.dump_id AND name GLOB 'VirtualThread-un*'))
    GROUP BY waiters.dump_id)

SELECT 'all' AS key, thread_id AS victim_id, lock_id,
       iif(is_stuck OR (lock_id NOT NULL AND owner_id IS NULL), 'warning', 'note') AS severity,
       'possible' AS confidence,
       format('%s %s with no time limit, and no thread is at work that could wake %s', names,
              iif(size = 1, 'waits', 'wait'), iif(size = 1, 'it', 'them'))
       || iif(lock_id IS NULL, '',
              format('; %s is queued in %s for %s, which %s',
                     iif(size = 1, 'it', thread_label(queued_id)), queued_place, lock_label(lock_id),
                     iif(owner_id IS NULL, 'no thread is shown to hold',
                         thread_label(owner_id) || ' holds while it waits')))
           AS message,
       iif(thread_id IS queued_id, cite(dump_id, wait_line), '')
       || iif(rank <= 3 OR thread_id IS queued_id,
              cite(dump_id, frame_line, format('%s is %s', thread_label(thread_id), activity)), '')
           AS evidence,
       CASE WHEN owner_id NOT NULL THEN 'Let go of that lock before waiting for another thread.'
            WHEN lock_id NOT NULL
                THEN 'Look for a path that does not unlock it, or that asks for a write lock while it '
                     || 'holds the read lock.' END AS advice,
       signature
FROM waiters JOIN verdicts USING (dump_id) LEFT JOIN queued USING (dump_id);

-- The inputs below are synthetic.

-- test: two threads wait for results
-- expect: ^main and oracle wait with no time limit
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.CompletableFuture.join(Unknown Source)
--|    at shop.Main.main(Unknown Source)
--| "oracle" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.CompletableFuture.join(Unknown Source)
--|    at shop.Oracle.run(Unknown Source)
--| JNI global refs: 4

-- test: a main thread that only waits to be stopped
-- expect: ^main waits
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.CompletableFuture.join(Unknown Source)
--|    at shop.Main.main(Unknown Source)
--| JNI global refs: 4

-- test: one that is queued for a lock
-- expect: ^main waits .* it is queued in shop.Main.main for .*ReentrantLock
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    at java.util.concurrent.locks.ReentrantLock.lock(Unknown Source)
--|    at shop.Main.main(Unknown Source)
--| JNI global refs: 4

-- test: one that waits on a condition of that lock
-- expect: could wake it$
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject)
--|    at java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.await(Unknown Source)
--|    at shop.Main.main(Unknown Source)
--| JNI global refs: 4

-- test: a virtual thread may hold the lock
-- expect: could wake it$
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)
--|    at java.util.concurrent.locks.ReentrantLock.lock(Unknown Source)
--|    at shop.Main.main(Unknown Source)
--| "VirtualThread-unparker" #8 daemon tid=0x800 nid=0x708 waiting on condition
--| JNI global refs: 4

-- test: the thread that should give the result needs the waiter's monitor
-- expect: ; pricer is queued in shop.Cart.price for shop.Cart@0xA0, which main holds while it waits$
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.FutureTask.get(Unknown Source)
--|    at shop.Main.main(Unknown Source)
--|    - locked <0xa0> (a shop.Cart)
--| "pricer" #2 prio=5 tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED
--|    at shop.Cart.price(Unknown Source)
--|    - waiting to lock <0xa0> (a shop.Cart)
--| JNI global refs: 4

-- test: a producer whose consumer has gone
-- expect: ^main waits
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.ArrayBlockingQueue.put(Unknown Source)
--|    at shop.Main.main(Unknown Source)
--| JNI global refs: 4

-- test: a third thread is at work
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.CompletableFuture.join(Unknown Source)
--|    at shop.Main.main(Unknown Source)
--| "oracle" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.CompletableFuture.join(Unknown Source)
--|    at shop.Oracle.run(Unknown Source)
--| "solver" #3 prio=5 tid=0x300 nid=0x703 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Route.shorten(Unknown Source)
--| JNI global refs: 4
