-- rule: blocked-log-output
-- title: A write to a log or the console blocks, and holds up the threads that log
-- severity: warning
-- applies-to: java_dumps
-- looks-for: log-output
-- after: contention
-- param: min_still_s = 0.9
-- param: min_alone_s = 5
-- param: max_cpu_share = 0.1
-- param: max_cpu_s = 1
--
-- A program that logs heavily is often caught in a write with threads behind it, so one dump is a
-- note. It is a warning if the writer has not run for min_still_s, or for min_alone_s with nobody
-- behind it. One dump is enough if two threads are behind it and they have hardly run at all: the
-- writer for less than max_cpu_s, and together for less than max_cpu_share of the uptime.
--
-- advice: Find out what should read this output: a parent that does not drain the pipe, a paused
--   terminal, a container's log driver, or a stalled disk. ls -l /proc/PID/fd shows where it goes.
-- false-positives: A disk or a terminal can be slow for a moment.

WITH loggers AS MATERIALIZED (
    SELECT java_threads.*, cpu_seconds, java_stack_line
    FROM java_threads
    JOIN threads ON threads.id = thread_id
    WHERE EXISTS (SELECT 1 FROM named_stack_frames WHERE stack_id = java_stack_id AND list = 'log-output')),

writers AS MATERIALIZED (
    SELECT *, row_number() OVER (PARTITION BY dump_id ORDER BY still_seconds DESC) AS rank
    FROM loggers WHERE activity IN ('writing a file or pipe', 'writing to a socket')),

-- Without jstack -l, a java.util.concurrent lock shows no owner.
waiters AS MATERIALIZED (
    SELECT root_id AS writer_id, thread_id FROM wait_chains
    WHERE root_id IN (SELECT thread_id FROM writers)
    UNION
    SELECT writers.thread_id, loggers.thread_id
    FROM loggers
    JOIN lock_waits USING (thread_id)
    JOIN writers ON writers.dump_id = loggers.dump_id AND rank = 1
    WHERE kind = 'park' AND owner_thread_id IS NULL AND lock_name GLOB '*Reentrant*'),

facts AS (
    SELECT writers.*, coalesce(length, 0) AS length, wait_line,
           still_seconds >= iif(length > 0, :min_still_s, :min_alone_s) AS is_stuck,
           (length >= 2 AND cpu_seconds < :max_cpu_s
            AND cpu_seconds + queue_cpu < :max_cpu_share * uptime_seconds) IS 1 AS is_quiet,
           -- An earlier dump that shows the writer elsewhere, or running, settles it.
           EXISTS (SELECT 1 FROM thread_progress
                   WHERE thread_id = writers.thread_id AND previous_id NOT NULL
                     AND elapsed_seconds >= :min_still_s) AS was_seen
    FROM writers
    JOIN dumps ON dumps.id = dump_id
    LEFT JOIN (SELECT writer_id, count(*) AS length, sum(cpu_seconds) AS queue_cpu,
                      min(waits.input_line) AS wait_line
               FROM waiters JOIN threads ON id = waiters.thread_id JOIN waits USING (thread_id)
               GROUP BY writer_id) ON writer_id = writers.thread_id)

SELECT facts.function AS key, facts.thread_id, waiters.thread_id AS victim_id,
       iif(is_stuck OR (is_quiet AND NOT was_seen), 'warning', 'note') AS severity,
       iif(is_stuck, 'likely', 'possible') AS confidence,
       format('%s %s log output in %s', thread_label(facts.thread_id),
              iif(is_stuck, format('has been blocked for at least %s writing', format_duration(still_seconds)),
                  iif(is_quiet AND NOT was_seen, 'may be blocked writing', 'is writing')), place)
       || CASE length WHEN 0 THEN ''
                      WHEN 1 THEN ', and 1 thread waits behind it'
                      ELSE format(', and %d threads wait behind it', length) END AS message,
       cite(dump_id, java_stack_line) || cite(dump_id, frame_line) || cite(dump_id, wait_line) AS evidence,
       iif(is_stuck OR is_quiet, NULL, 'Take another dump in a few seconds: it shows whether the '
                                       || 'write is blocked or the program only logs a lot.') AS advice,
       (SELECT min(finding_id) FROM thread_findings
        WHERE thread_id = facts.thread_id AND role = 'culprit' AND rule = 'contention') AS caused_by,
       activity AS signature
FROM facts
LEFT JOIN waiters ON writer_id = facts.thread_id
WHERE is_stuck OR (length > 0 AND NOT was_seen);

-- The inputs below are synthetic.

-- test: the writer has not run between two dumps
-- expect: ^request-1 has been blocked for at least 30 s writing log output in shop.Cart.add, and 1 thread waits behind it$
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "request-1" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.io.FileOutputStream.writeBytes(Native Method)
--|    at java.io.PrintStream.println(Unknown Source)
--|    - locked <0xa0> (a java.io.PrintStream)
--|    at shop.Cart.add(Unknown Source)
--| "request-2" #2 prio=5 cpu=5ms tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED
--|    at java.io.PrintStream.println(Unknown Source)
--|    - waiting to lock <0xa0> (a java.io.PrintStream)
--|    at shop.Cart.add(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "request-1" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.io.FileOutputStream.writeBytes(Native Method)
--|    at java.io.PrintStream.println(Unknown Source)
--|    - locked <0xa0> (a java.io.PrintStream)
--|    at shop.Cart.add(Unknown Source)
--| "request-2" #2 prio=5 cpu=5ms tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED
--|    at java.io.PrintStream.println(Unknown Source)
--|    - waiting to lock <0xa0> (a java.io.PrintStream)
--|    at shop.Cart.add(Unknown Source)
--| JNI global refs: 4

-- test: one dump
-- expect: ^request-1 is writing log output
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "request-1" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.io.FileOutputStream.writeBytes(Native Method)
--|    at java.io.PrintStream.println(Unknown Source)
--|    - locked <0xa0> (a java.io.PrintStream)
--|    at shop.Cart.add(Unknown Source)
--| "request-2" #2 prio=5 cpu=5ms tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED
--|    at java.io.PrintStream.println(Unknown Source)
--|    - waiting to lock <0xa0> (a java.io.PrintStream)
--|    at shop.Cart.add(Unknown Source)
--| JNI global refs: 4

-- test: the writer has run in between
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "request-1" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.io.FileOutputStream.writeBytes(Native Method)
--|    at java.io.PrintStream.println(Unknown Source)
--|    - locked <0xa0> (a java.io.PrintStream)
--|    at shop.Cart.add(Unknown Source)
--| "request-2" #2 prio=5 cpu=5ms tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED
--|    at java.io.PrintStream.println(Unknown Source)
--|    - waiting to lock <0xa0> (a java.io.PrintStream)
--|    at shop.Cart.add(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "request-1" #1 prio=5 cpu=900ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.io.FileOutputStream.writeBytes(Native Method)
--|    at java.io.PrintStream.println(Unknown Source)
--|    - locked <0xa0> (a java.io.PrintStream)
--|    at shop.Cart.add(Unknown Source)
--| "request-2" #2 prio=5 cpu=5ms tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED
--|    at java.io.PrintStream.println(Unknown Source)
--|    - waiting to lock <0xa0> (a java.io.PrintStream)
--|    at shop.Cart.add(Unknown Source)
--| JNI global refs: 4
