-- rule: child-process-stall
-- title: A thread waits for a child process whose output nobody reads
-- severity: warning
-- applies-to: java_dumps
-- looks-for: process-wait, stream-read
-- param: min_still_s = 60
--
-- A child stops when it has filled the pipe of its output. The dump does not show whether that
-- output goes to a pipe at all, so this is a note until the thread has waited min_still_s. One that
-- has read a child's output for as long, with no reader for the other output, is a note.
--
-- advice: See what the child does: cat /proc/CHILD/wchan says pipe_write if its pipe is full. Read
--   both of its outputs before waitFor(), or redirect them.
-- false-positives: A slow child that writes little, or whose output is redirected or inherited.

WITH readers AS MATERIALIZED (
    SELECT DISTINCT dump_id FROM java_threads
    WHERE activity = 'reading a file or pipe' OR name REGEXP '(?i)pump|gobbl|stream.?(reader|consumer)')

SELECT function AS key, thread_id,
       iif(still_seconds >= :min_still_s, 'warning', 'note') AS severity, 'possible' AS confidence,
       format('%s %s for a child process in %s, and no thread reads from a pipe', thread_label(thread_id),
              iif(still_seconds >= 1, 'has waited at least ' || format_duration(still_seconds), 'waits'),
              place) AS message,
       cite(dump_id, frame.input_line) || cite(dump_id, frame_line) AS evidence, function AS signature
FROM java_threads
JOIN named_frames AS frame USING (thread_id, dump_id)
JOIN dumps ON dumps.id = dump_id
WHERE list = 'process-wait' AND has_own_code AND threads_complete AND dump_id NOT IN readers

UNION ALL
SELECT 'reader', thread_id, 'note', 'possible',
       format('%s has waited at least %s for output of a child process in %s, and no thread reads its other output',
              thread_label(thread_id), format_duration(still_seconds), place),
       cite(dump_id, frame_line), function
FROM (SELECT java_threads.*, count(*) OVER (PARTITION BY dump_id) AS reader_count
      FROM java_threads
      WHERE activity = 'reading a file or pipe'
        AND EXISTS (SELECT 1 FROM locks WHERE owner_thread_id = thread_id
                                          AND locks.name GLOB '*$ProcessPipeInputStream'))
JOIN dumps ON dumps.id = dump_id
WHERE reader_count = 1 AND still_seconds >= :min_still_s AND threads_complete;

-- The inputs below are synthetic.

-- test: one dump
-- expect: ^main waits for a child process in shop.Export.run, and no thread reads from a pipe$
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at java.lang.Object.wait(Native Method)
--|    at java.lang.ProcessImpl.waitFor(Unknown Source)
--|    at shop.Export.run(Unknown Source)
--| JNI global refs: 4

-- test: two minutes later
-- expect: ^main has waited at least 2 min
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at java.lang.Object.wait(Native Method)
--|    at java.lang.ProcessImpl.waitFor(Unknown Source)
--|    at shop.Export.run(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:02:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at java.lang.Object.wait(Native Method)
--|    at java.lang.ProcessImpl.waitFor(Unknown Source)
--|    at shop.Export.run(Unknown Source)
--| JNI global refs: 4

-- test: another thread reads
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at java.lang.Object.wait(Native Method)
--|    at java.lang.ProcessImpl.waitFor(Unknown Source)
--|    at shop.Export.run(Unknown Source)
--| "drain" #2 prio=5 tid=0x200 nid=0x702 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.io.FileInputStream.readBytes(Native Method)
--|    at shop.Export.drain(Unknown Source)
--| JNI global refs: 4
