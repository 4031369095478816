-- rule: network-stall
-- title: A thread is stuck in network I/O
-- severity: warning
-- applies-to: network_threads
-- after: contention, connection-pool-exhausted, blocked-log-output
-- param: min_still_s = 5
-- param: min_answer_s = 20
--
-- A thread that has not run for min_still_s is a warning in a connect, a write or a name lookup. A
-- read may be an idle connection, so it is a note, unless threads are queued behind it, or a client
-- has waited min_answer_s for an answer. The readers on the list socket-listener are left out.
--
-- advice: Find the peer with ss -tnp, and see whether it still answers. Give the socket a time limit
--   for connecting and for reading.
-- false-positives: A long query, or a long poll, waits like this by design.

WITH stalled AS MATERIALIZED (
    SELECT java_threads.*,
           activity <> 'reading from a socket' OR thread_id IN (SELECT root_id FROM wait_chains)
               OR (still_seconds >= :min_answer_s
                   AND thread_id IN (SELECT thread_id FROM named_frames WHERE list = 'network-client'))
               AS is_due
    FROM network_threads JOIN java_threads USING (thread_id)
    WHERE still_seconds >= :min_still_s
      AND thread_id NOT IN (SELECT thread_id FROM named_frames WHERE list = 'socket-listener')
      AND thread_id NOT IN (SELECT thread_id FROM thread_findings
                            WHERE rule = 'blocked-log-output')),

crowds AS (
    SELECT *, name_list(thread_label(thread_id)) AS names, count(*) AS size, min(thread_id) AS lead_id
    FROM stalled GROUP BY dump_id, activity, function, is_due)

SELECT format('%s %s', activity, function) AS key, stalled.thread_id,
       iif(is_due, 'warning', 'note') AS severity, iif(is_due, 'likely', 'possible') AS confidence,
       format('%s %s been %s in %s for at least %s', names, iif(size = 1, 'has', 'have'), activity,
              crowds.place,
              format_duration(min(stalled.still_seconds) OVER (PARTITION BY lead_id)))
       || iif(is_due, '', ', which may be an idle connection or a slow answer') AS message,
       iif(stalled.thread_id = lead_id,
           cite(first.dump_id, first.java_stack_line) || cite(last.dump_id, last.java_stack_line)
           || cite(last.dump_id, stalled.frame_line), NULL) AS evidence,
       (SELECT min(finding_id) FROM thread_findings
        WHERE thread_id = stalled.thread_id AND role = 'culprit') AS caused_by,
       format('%s %s', activity, function) AS signature
FROM stalled
JOIN crowds USING (dump_id, activity, function, is_due)
JOIN still_threads ON still_threads.thread_id = stalled.thread_id
JOIN threads AS first ON first.id = first_id
JOIN threads AS last ON last.id = stalled.thread_id;

-- The inputs below are synthetic.

-- test: the same connect in two dumps
-- expect: ^feed has been connecting a socket in shop.Feed.fetch for at least 30 s$
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "feed" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.net.PlainSocketImpl.socketConnect(Native Method)
--|    at shop.Feed.fetch(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "feed" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.net.PlainSocketImpl.socketConnect(Native Method)
--|    at shop.Feed.fetch(Unknown Source)
--| JNI global refs: 4

-- test: a client waits for an answer
-- expect: ^feed has been reading from a socket
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "feed" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.net.SocketInputStream.socketRead0(Native Method)
--|    at org.postgresql.core.PGStream.receiveChar(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "feed" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.net.SocketInputStream.socketRead0(Native Method)
--|    at org.postgresql.core.PGStream.receiveChar(Unknown Source)
--| JNI global refs: 4

-- test: any other read
-- expect: which may be an idle connection
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "feed" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.net.SocketInputStream.socketRead0(Native Method)
--|    at shop.Feed.fetch(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "feed" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.net.SocketInputStream.socketRead0(Native Method)
--|    at shop.Feed.fetch(Unknown Source)
--| JNI global refs: 4

-- test: it has run in between
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "feed" #1 prio=5 cpu=5ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.net.PlainSocketImpl.socketConnect(Native Method)
--|    at shop.Feed.fetch(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "feed" #1 prio=5 cpu=300ms tid=0x100 nid=0x701 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at java.net.PlainSocketImpl.socketConnect(Native Method)
--|    at shop.Feed.fetch(Unknown Source)
--| JNI global refs: 4
