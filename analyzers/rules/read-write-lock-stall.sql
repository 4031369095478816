-- rule: read-write-lock-stall
-- title: A writer waits for a read-write lock, and readers queue behind it
-- severity: warning
-- applies-to: java_dumps
-- looks-for: write-lock
-- param: min_still_s = 0.9
-- param: min_alone_s = 30
--
-- Nothing records who holds a read lock, and new readers wait behind a queued writer. That is
-- normal for a moment, so it is a note until the writer has not run for min_still_s. A writer with
-- no readers behind it needs min_alone_s, and only that long a wait is `likely`. A lock with a
-- known owner is for `contention`.
--
-- advice: Look for a path that does not release the read lock, or that asks for the write lock
--   while it holds the read lock. If a writer may hold it, jstack -l names that thread.
-- false-positives: A reader that works for long under the lock.

WITH queued AS MATERIALIZED (
    SELECT java_threads.*, lock_id, input_line AS wait_line,
           thread_id IN (SELECT thread_id FROM named_frames WHERE list = 'write-lock') AS is_writer
    FROM java_threads JOIN lock_waits USING (thread_id)
    WHERE kind = 'park' AND owner_thread_id IS NULL AND owner_state <> 'exited'
      AND lock_name REGEXP 'ReadWriteLock|StampedLock'),

stalls AS MATERIALIZED (
    SELECT *, writer.still_seconds >= iif(reader_count > 0, :min_still_s, :min_alone_s) AS is_stuck
    FROM (SELECT *, max(still_seconds) FROM queued WHERE is_writer GROUP BY lock_id) AS writer
    JOIN (SELECT lock_id, sum(NOT is_writer) AS reader_count,
                 min(iif(is_writer, NULL, frame_line)) AS reader_line
          FROM queued GROUP BY lock_id) USING (lock_id))

SELECT stalls.function AS key, queued.thread_id AS victim_id, lock_id,
       iif(is_stuck, 'warning', 'note') AS severity,
       iif(stalls.still_seconds >= :min_alone_s, 'likely', 'possible') AS confidence,
       format('%s %s for a write lock in %s', thread_label(stalls.thread_id),
              iif(is_stuck, 'has waited at least ' || format_duration(stalls.still_seconds), 'waits'),
              stalls.place)
       || CASE reader_count WHEN 0 THEN ''
                            WHEN 1 THEN ', with 1 reader behind it'
                            ELSE format(', with %d readers behind it', reader_count) END
       || '; the dump does not show who holds the lock' AS message,
       cite(stalls.dump_id, stalls.wait_line) || cite(stalls.dump_id, stalls.frame_line)
       || cite(stalls.dump_id, reader_line) AS evidence,
       iif(is_stuck, NULL, 'Take another dump with jstack -l, to see whether the writer still waits.')
           AS advice,
       stalls.function AS signature
FROM stalls JOIN queued USING (lock_id)
WHERE is_stuck OR reader_count > 0;

-- The inputs below are synthetic.

-- test: the same queue in two dumps
-- expect: ^writer has waited at least 30 s for a write lock in shop.Prices.update, with 1 reader behind it
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "writer" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantReadWriteLock$NonfairSync)
--|    at java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock.lock(Unknown Source)
--|    at shop.Prices.update(Unknown Source)
--| "reader" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantReadWriteLock$NonfairSync)
--|    at java.util.concurrent.locks.ReentrantReadWriteLock$ReadLock.lock(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "writer" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantReadWriteLock$NonfairSync)
--|    at java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock.lock(Unknown Source)
--|    at shop.Prices.update(Unknown Source)
--| "reader" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantReadWriteLock$NonfairSync)
--|    at java.util.concurrent.locks.ReentrantReadWriteLock$ReadLock.lock(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| JNI global refs: 4

-- test: one dump
-- expect: ^writer waits for a write lock
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "writer" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantReadWriteLock$NonfairSync)
--|    at java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock.lock(Unknown Source)
--|    at shop.Prices.update(Unknown Source)
--| "reader" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantReadWriteLock$NonfairSync)
--|    at java.util.concurrent.locks.ReentrantReadWriteLock$ReadLock.lock(Unknown Source)
--|    at shop.Prices.find(Unknown Source)
--| JNI global refs: 4

-- test: a writer with nobody behind it
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "writer" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.locks.ReentrantReadWriteLock$NonfairSync)
--|    at java.util.concurrent.locks.ReentrantReadWriteLock$WriteLock.lock(Unknown Source)
--|    at shop.Prices.update(Unknown Source)
--| JNI global refs: 4
