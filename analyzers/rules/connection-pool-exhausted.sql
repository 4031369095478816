-- rule: connection-pool-exhausted
-- title: Threads wait for a connection pool that has none to lend
-- severity: warning
-- applies-to: java_dumps
-- looks-for: connection-pool
-- param: min_waiters = 5
-- param: min_still_s = 0.9
-- param: min_lasting_s = 25
--
-- A healthy pool has a short queue now and then, so fewer than min_waiters are a note, unless two
-- of them have not run for min_still_s or no thread is left that could give a connection back. A
-- long queue that is seen to move is a note too, until it has lasted for min_lasting_s.
--
-- advice: Find out what keeps the borrowers: a slow statement, a lock in the database, or other
--   work done with a connection in hand. Enlarge the pool only if all of those are in order.
-- false-positives: A burst of requests makes a long queue for a moment. A class that is only named like
--   a pool may be a queue of work.

WITH waiters AS MATERIALIZED (
    SELECT frame.thread_id, frame.dump_id, min(frame.depth), frame.input_line, places.function AS pool
    FROM named_frames AS frame
    CROSS JOIN threads ON threads.id = frame.thread_id
    CROSS JOIN stack_summaries AS summary ON summary.stack_id = java_stack_id
    CROSS JOIN places USING (location_id)
    -- Further in, the thread is opening a connection or testing one.
    WHERE list = 'connection-pool' AND frame.depth <= summary.depth + 2
      AND EXISTS (SELECT 1 FROM waits WHERE thread_id = threads.id AND kind IN ('park', 'notify'))
      AND NOT EXISTS (SELECT 1 FROM wait_graph WHERE thread_id = threads.id AND is_queued)
    GROUP BY frame.thread_id),

lengths AS MATERIALIZED (
    SELECT dump_id, pool, count(*) AS length,
           max(EXISTS (SELECT 1 FROM thread_progress AS later
                       WHERE previous_id = waiters.thread_id AND later.thread_id NOT IN
                             (SELECT thread_id FROM waiters))) AS moves_on
    FROM waiters GROUP BY dump_id, pool),

queues AS MATERIALIZED (
    SELECT waiters.dump_id, pool, count(*) AS length, min(thread_id) AS first_id,
           sum(still_seconds >= :min_still_s) AS still_count,
           min(iif(still_seconds >= :min_still_s, still_seconds, NULL)) AS still_seconds
    FROM waiters JOIN java_threads USING (thread_id)
    GROUP BY waiters.dump_id, pool),

users AS MATERIALIZED (
    SELECT thread_id, java_threads.dump_id, max(list = 'connection-adder') AS is_adding, activity,
           place, frame_line
    FROM java_threads JOIN named_frames USING (thread_id)
    WHERE list IN ('network-client', 'connection-adder') AND activity IS NOT 'waiting for work'
      AND thread_id NOT IN (SELECT thread_id FROM waiters)
      AND java_threads.dump_id IN (SELECT dump_id FROM queues)
    GROUP BY thread_id),

facts AS (
    SELECT queues.*,
           before.moves_on IS 1
               AND NOT (before.length >= :min_waiters AND elapsed_seconds >= :min_lasting_s) AS is_moving,
           (SELECT name_list(thread_label(thread_id)) || iif(count(*) = 1, ' is', ' are') FROM users
            WHERE dump_id = queues.dump_id AND NOT is_adding HAVING count(*) > 0) AS busy_names,
           (SELECT thread_label(min(thread_id)) FROM users WHERE dump_id = queues.dump_id AND is_adding)
               AS adder_name,
           -- A main thread that sleeps only keeps the program alive.
           threads_complete AND NOT EXISTS (
               SELECT 1 FROM working_threads JOIN java_threads USING (thread_id, dump_id)
               WHERE dump_id = queues.dump_id AND has_own_code AND NOT (name IS 'main' AND is_idle)
                 AND thread_id NOT IN (SELECT thread_id FROM waiters))
               AND queues.dump_id NOT IN (SELECT dump_id FROM users) AS is_abandoned
    FROM queues
    JOIN dumps ON dumps.id = queues.dump_id
    JOIN dump_series AS series ON series.dump_id = queues.dump_id
    LEFT JOIN lengths AS before ON before.dump_id = series.previous_id AND before.pool = queues.pool),

verdicts AS MATERIALIZED (
    SELECT *, still_count >= 2 OR (is_abandoned AND (length >= 2 OR still_count > 0)) AS is_stuck
    FROM facts),

parts AS (
    SELECT dump_id, pool, thread_id, 'victim' AS role,
           iif(thread_id = first_id, cite(dump_id, input_line), NULL) AS evidence
    FROM waiters JOIN queues USING (dump_id, pool)
    UNION ALL
    SELECT dump_id, pool, thread_id, 'culprit',
           iif(row_number() OVER (PARTITION BY dump_id, pool ORDER BY is_adding DESC) <= 3,
               cite(dump_id, frame_line, format('%s is %s', thread_label(thread_id), activity)), NULL)
    FROM users JOIN queues USING (dump_id))

SELECT pool AS key, thread_id, role, evidence, pool AS signature,
       iif(is_stuck OR (length >= :min_waiters AND NOT is_moving), 'warning', 'note') AS severity,
       iif(is_stuck, 'likely', 'possible') AS confidence,
       format('%s for %s in %s',
              iif(length = 1, thread_label(first_id) || ' waits', length || ' threads wait'),
              iif(pool REGEXP '(?i)^(?!.*(conn|jdbc|sql)).*Pool\.(acquire|checkout|lease)$',
                  'a pooled object', 'a connection'), pool)
       || CASE WHEN still_count > 0
                   THEN format(', %s not run for %s',
                               CASE still_count WHEN length THEN iif(length = 1, 'and has', 'and have')
                                                WHEN 1 THEN 'and 1 has'
                                                ELSE format('and %d have', still_count) END,
                               format_duration(still_seconds))
               WHEN is_moving THEN ', but the queue moves'
               ELSE '' END
       || coalesce('; ' || busy_names || ' inside a driver or client', '')
       || coalesce('; ' || adder_name || ' is still opening one', '')
       || iif(is_abandoned, '; no thread is at work that could give one back', '') AS message,
       CASE WHEN adder_name NOT NULL
                THEN 'Check that the server can be reached, and give connecting a time limit.'
            WHEN is_abandoned
                THEN 'Look for a path that does not close its connection, or that asks for a second '
                     || 'while it holds one. The pool''s leak detection names the borrowers.'
       END AS advice
FROM parts JOIN verdicts USING (dump_id, pool);

-- The inputs below are synthetic.

-- test: two waiters have not run, and a third thread is in the driver
-- expect: ^2 threads wait for a connection in .*borrow, and have not run for 30 s; report is inside a driver or client$
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "request-1" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: TIMED_WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.SynchronousQueue$TransferQueue)
--|    at com.zaxxer.hikari.util.ConcurrentBag.borrow(Unknown Source)
--| "request-2" #2 prio=5 cpu=5ms tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: TIMED_WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.SynchronousQueue$TransferQueue)
--|    at com.zaxxer.hikari.util.ConcurrentBag.borrow(Unknown Source)
--| "report" #3 prio=5 cpu=5ms tid=0x300 nid=0x703 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at sun.nio.ch.SocketDispatcher.read0(Native Method)
--|    at org.postgresql.core.PGStream.receiveChar(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "request-1" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: TIMED_WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.SynchronousQueue$TransferQueue)
--|    at com.zaxxer.hikari.util.ConcurrentBag.borrow(Unknown Source)
--| "request-2" #2 prio=5 cpu=5ms tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: TIMED_WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.SynchronousQueue$TransferQueue)
--|    at com.zaxxer.hikari.util.ConcurrentBag.borrow(Unknown Source)
--| "report" #3 prio=5 cpu=5ms tid=0x300 nid=0x703 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at sun.nio.ch.SocketDispatcher.read0(Native Method)
--|    at org.postgresql.core.PGStream.receiveChar(Unknown Source)
--| JNI global refs: 4

-- test: a short queue in one dump
-- expect: ^2 threads wait
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "request-1" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: TIMED_WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.SynchronousQueue$TransferQueue)
--|    at com.zaxxer.hikari.util.ConcurrentBag.borrow(Unknown Source)
--| "request-2" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: TIMED_WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    - parking to wait for <0xa0> (a java.util.concurrent.SynchronousQueue$TransferQueue)
--|    at com.zaxxer.hikari.util.ConcurrentBag.borrow(Unknown Source)
--| "report" #3 prio=5 cpu=5ms tid=0x300 nid=0x703 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at sun.nio.ch.SocketDispatcher.read0(Native Method)
--|    at org.postgresql.core.PGStream.receiveChar(Unknown Source)
--| JNI global refs: 4

-- test: a thread that takes a connection with no wait
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "request-1" #1 prio=5 tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at com.zaxxer.hikari.util.ConcurrentBag.borrow(Unknown Source)
--| "report" #3 prio=5 cpu=5ms tid=0x300 nid=0x703 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at sun.nio.ch.SocketDispatcher.read0(Native Method)
--|    at org.postgresql.core.PGStream.receiveChar(Unknown Source)
--| JNI global refs: 4
