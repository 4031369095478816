-- rule: exit-hang.non-daemon
-- title: The main method has returned, and only idle threads keep the JVM alive
-- severity: warning
-- applies-to: ended_mains
--
-- DestroyJavaVM waits for every thread that is no daemon. Many servers let main return and live on
-- in such threads, so nothing is said if any thread listens to the network or is at some task. It
-- is a note if a thread will wake by itself, since that may be a timer that the program lives for,
-- or if only daemons are in a selector, as those of a client library are.
--
-- advice: Shut the executor down, or cancel the timer, before main returns; or make these threads
--   daemons.
-- false-positives: A service that waits for a signal, or for a call from native code.

WITH holders AS MATERIALIZED (
    SELECT java_threads.*, main.input_line AS main_line, threads.input_line
    FROM ended_mains AS main
    JOIN java_threads USING (dump_id)
    JOIN threads ON threads.id = java_threads.thread_id
    WHERE is_daemon = 0 AND java_threads.thread_id <> main.thread_id
      AND main.dump_id NOT IN (SELECT dump_id FROM working_threads)
      AND main.dump_id NOT IN (SELECT listener.dump_id FROM outside_listeners
                               JOIN java_threads AS listener USING (thread_id)
                               JOIN threads ON id = thread_id
                               WHERE NOT (is_daemon IS 1 AND activity = 'in a selector'))),

verdicts AS (
    SELECT dump_id, name_list(thread_label(thread_id)) AS names, count(*) AS size,
           min(thread_id) AS first_id,
           min(needs_waking) AND dump_id NOT IN (SELECT dump_id FROM timed_threads)
               AND dump_id NOT IN (SELECT dump_id FROM outside_listeners) AS is_final
    FROM holders GROUP BY dump_id
    HAVING min(activity = 'waiting for work' OR (is_idle AND NOT has_own_code)))

SELECT 'holders' AS key, thread_id, iif(is_final, 'warning', 'note') AS severity,
       'possible' AS confidence,
       format('The main method has returned, but the JVM cannot exit: %s %s', names,
              iif(size = 1, 'is idle, and is not a daemon', 'are idle, and are not daemons')) AS message,
       iif(thread_id = first_id, cite(dump_id, main_line) || cite(dump_id, input_line), NULL) AS evidence,
       rtrim(name, '0123456789') AS signature
FROM holders JOIN verdicts USING (dump_id);

-- The inputs below are synthetic.

-- test: a pool that was not shut down
-- expect: cannot exit: pool-1-thread-1 is idle, and is not a daemon$
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "DestroyJavaVM" #1 prio=5 tid=0x100 nid=0x701 runnable
--| "pool-1-thread-1" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.LinkedBlockingQueue.take(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--| JNI global refs: 4

-- test: a server that listens
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "DestroyJavaVM" #1 prio=5 tid=0x100 nid=0x701 runnable
--| "pool-1-thread-1" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.LinkedBlockingQueue.take(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--| "acceptor" #3 prio=5 tid=0x300 nid=0x703 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at sun.nio.ch.Net.accept(Native Method)
--|    at shop.Server.run(Unknown Source)
--| JNI global refs: 4
