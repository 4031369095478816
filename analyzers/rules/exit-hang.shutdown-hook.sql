-- rule: exit-hang.shutdown-hook
-- title: A shutdown hook deadlocks with the thread that waits for it
-- severity: error
-- applies-to: java_dumps
-- looks-for: shutdown-hooks
-- after: deadlock
-- param: hook_names = (?i)(?<!web)hook|shutdown
-- param: start_spread_s = 0.5
-- param: min_long_s = 30
--
-- The exiting thread joins each hook, and keeps its locks meanwhile. HotSpot does not say which
-- thread it joins, nor which threads are hooks. So the hook is a thread that is queued behind the
-- exiting one, or that waits with no time limit; it is certainly stuck if the dump shows the join,
-- if its name matches hook_names, or if no other thread is at work. Hooks start together, within
-- start_spread_s, so the ages of threads also tell: one that started after all that are at work is a
-- hook, and one that started before them may not be. A hook that is only slow is a note until it has
-- taken min_long_s.
--
-- advice: A hook must not call System.exit(), nor wait for the thread that called it or for a lock
--   of that thread. Call exit with no lock held, and use Runtime.halt() inside a hook.
-- false-positives: A second thread that calls exit, or wants a lock of the exiting thread, is
--   blocked in the same way while a sound hook runs.

WITH exiters AS MATERIALIZED (
    SELECT java_threads.*, frame.input_line AS hooks_line, target_thread_id AS joined_id,
           threads_complete,
           thread_id IN (SELECT thread_id FROM named_frames WHERE list = 'pool-worker') AS is_worker
    FROM java_threads
    JOIN named_frames AS frame USING (thread_id)
    JOIN waits USING (thread_id)
    JOIN dumps ON dumps.id = java_threads.dump_id
    WHERE list = 'shutdown-hooks'
    GROUP BY java_threads.dump_id),

others AS MATERIALIZED (
    SELECT other.*, exiters.thread_id AS exiter_id, edge.lock_id, edge.input_line AS wait_line,
           coalesce(other.thread_id = joined_id,
                    other.name REGEXP :hook_names OR other.function REGEXP '(?i)shutdown_?hook') IS 1
               AS is_hook,
           (SELECT age_seconds FROM threads WHERE id = other.thread_id) AS age_seconds,
           other.thread_id IN (SELECT thread_id FROM working_threads) AS is_working,
           CASE WHEN other.name REGEXP '^(main|SIG\w+ handler)$' THEN NULL
                WHEN other.needs_waking AND other.thread_id IN (SELECT thread_id FROM named_frames
                                                                WHERE list = 'java-exit') THEN 'exit'
                WHEN other.needs_waking AND exiters.thread_id IN (edge.blocker_id, chain.root_id)
                    THEN iif(edge.is_queued, 'lock', 'join')
                WHEN is_worker AND other.thread_id IN (SELECT thread_id FROM named_frames
                                                       WHERE list = 'pool-termination') THEN 'pool'
                -- Without jstack -l, this is how a lock of the exiting thread looks.
                WHEN other.needs_waking AND other.still_seconds > 0
                     AND EXISTS (SELECT 1 FROM lock_waits
                                 WHERE thread_id = other.thread_id AND owner_state = 'unknown'
                                   AND lock_name GLOB '*.Reentrant*') THEN 'unknown lock'
                WHEN other.needs_waking AND other.activity <> 'waiting for work'
                     AND (other.has_own_code OR NOT other.is_idle) THEN 'wait' END AS tie
    FROM exiters
    JOIN java_threads AS other ON other.dump_id = exiters.dump_id AND other.thread_id <> exiters.thread_id
    LEFT JOIN wait_graph AS edge ON edge.thread_id = other.thread_id
    LEFT JOIN wait_chains AS chain ON chain.thread_id = other.thread_id),

suspects AS (
    SELECT *, row_number() OVER (PARTITION BY exiter_id
                                 ORDER BY is_hook DESC, tie IS NULL, tie = 'wait', age_seconds, is_idle,
                                          thread_id DESC) AS rank,
           max(is_working AND tie IS NULL) OVER (PARTITION BY exiter_id) AS has_workers,
           max(is_working AND tie IS NULL AND is_hook) OVER (PARTITION BY exiter_id) AS has_live_hook,
           min(iif(is_working AND tie IS NULL, age_seconds, NULL)) OVER (PARTITION BY exiter_id)
               - age_seconds AS started_later_by
    FROM others),

first_suspects AS (
    SELECT *,
           NOT is_hook AND (has_live_hook
                            OR started_later_by < iif(tie = 'exit', 1, -1) * :start_spread_s) IS 1
               AS may_be_bystander,
           NOT has_workers AND dump_id NOT IN (SELECT dump_id FROM pending_threads) AS has_no_waker
    FROM suspects WHERE rank = 1),

verdicts AS (
    SELECT exiters.*, hook.thread_id AS hook_id, hook.place AS hook_place, hook.function AS hook_function,
           hook.activity AS hook_activity, hook.frame_line AS hook_line, wait_line, lock_id, tie, is_hook,
           CASE WHEN tie IN ('exit', 'lock', 'join')
                     AND (is_hook OR (threads_complete AND (NOT has_workers OR started_later_by > :start_spread_s)))
                    THEN 'error'
                WHEN tie IN ('exit', 'lock', 'join', 'pool', 'unknown lock')
                     AND NOT (has_live_hook OR may_be_bystander) THEN 'warning'
                WHEN tie = 'wait' AND threads_complete AND has_no_waker THEN 'warning'
                WHEN exiters.still_seconds >= :min_long_s THEN 'warning'
                ELSE 'note' END AS severity,
           tie NOT NULL AND NOT may_be_bystander
               AND (tie <> 'wait' OR (threads_complete AND has_no_waker)) AS is_tied
    FROM exiters
    LEFT JOIN first_suspects AS hook ON hook.exiter_id = exiters.thread_id)

SELECT 'hooks' AS key, iif(is_tied OR is_hook, hook_id, NULL) AS thread_id, verdicts.thread_id AS victim_id,
       severity, iif(severity = 'error', 'likely', 'possible') AS confidence,
       CASE WHEN is_tied
                THEN format('%s cannot exit: it waits for a shutdown hook, and %s, in %s, %s',
                            thread_label(verdicts.thread_id), thread_label(hook_id), hook_place,
                            CASE tie WHEN 'exit' THEN 'has called exit too'
                                     WHEN 'lock' THEN 'is queued behind it for ' || lock_label(lock_id)
                                     WHEN 'join' THEN 'waits for it to end'
                                     WHEN 'pool' THEN 'waits for a pool to end, which may be its own'
                                     WHEN 'unknown lock' THEN 'waits for a lock that it may hold'
                                     ELSE 'waits with no thread left to wake it' END)
            ELSE format('%s is exiting, and waits for a shutdown hook', thread_label(verdicts.thread_id))
                 || iif(still_seconds >= 1, format(', as it did %s before', format_duration(still_seconds)), '')
                 || iif(is_hook, format('; %s is %s in %s', thread_label(hook_id), hook_activity, hook_place), '')
       END AS message,
       cite(dump_id, hooks_line) || cite(dump_id, frame_line)
       || iif(is_tied OR is_hook, cite(dump_id, wait_line) || cite(dump_id, hook_line), '') AS evidence,
       iif(is_tied, NULL, 'Take another dump in a minute. If the hook has not ended, find out what '
                          || 'it waits for, and give that a time limit.') AS advice,
       (SELECT min(finding_id) FROM thread_findings
        WHERE thread_id IN (verdicts.thread_id, hook_id) AND rule = 'deadlock') AS caused_by,
       iif(is_tied, format('%s in %s', tie, hook_function), '') AS signature
FROM verdicts;

-- The inputs below are synthetic.

-- test: a hook calls exit
-- expect: ^main cannot exit: it waits for a shutdown hook, and saver, in shop.Saver.run, has called exit too$
-- expect-severity: error
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at java.lang.Object.wait(Native Method)
--|    - waiting on <0xb0> (a java.lang.Thread)
--|    at java.lang.Thread.join(Unknown Source)
--|    at java.lang.ApplicationShutdownHooks.runHooks(Unknown Source)
--|    at java.lang.Shutdown.exit(Unknown Source)
--|    - locked <0xa0> (a java.lang.Class for java.lang.Shutdown)
--| "saver" #2 prio=5 tid=0x200 nid=0x702 waiting for monitor entry
--|    java.lang.Thread.State: BLOCKED
--|    at java.lang.Shutdown.exit(Unknown Source)
--|    - waiting to lock <0xa0> (a java.lang.Class for java.lang.Shutdown)
--|    at shop.Saver.run(Unknown Source)
--| JNI global refs: 4

-- test: a hook that is at work
-- expect: ^main is exiting, and waits for a shutdown hook
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at java.lang.Object.wait(Native Method)
--|    - waiting on <0xb0> (a java.lang.Thread)
--|    at java.lang.Thread.join(Unknown Source)
--|    at java.lang.ApplicationShutdownHooks.runHooks(Unknown Source)
--|    at java.lang.Shutdown.exit(Unknown Source)
--|    - locked <0xa0> (a java.lang.Class for java.lang.Shutdown)
--| "saver" #2 prio=5 tid=0x200 nid=0x702 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Saver.run(Unknown Source)
--| JNI global refs: 4

-- test: a join that is not for a hook
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "main" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at java.lang.Object.wait(Native Method)
--|    at java.lang.Thread.join(Unknown Source)
--|    at shop.Main.main(Unknown Source)
--| JNI global refs: 4
