-- rule: worker-pool-starved
-- title: Every thread of a pool waits, so its queued tasks cannot start
-- severity: warning
-- applies-to: java_dumps
-- looks-for: pool-worker
-- after: contention, connection-pool-exhausted, deadlock, exit-hang, blocked-log-output
-- after: class-init-deadlock, network-stall, read-write-lock-stall
-- param: min_workers = 8
-- param: min_still_s = 0.9
-- param: min_long_s = 10
--
-- A pool is the workers whose names differ only in a last number. If all of them wait for results,
-- it is a warning when no thread is at work that could give one: for a FutureTask, only a thread
-- that runs one, or a scheduler whose task it is, could. Otherwise it takes min_long_s in which
-- none has run; or min_workers, unless they wait for such tasks or another pool runs a task.
-- Workers that have run since the dump before are served by someone, unless they wait for such
-- tasks.
--
-- Workers that all wait at one place for something else are a note, unless they have not run for
-- min_still_s and are queued for a lock. If another finding says why they wait, this one follows
-- from it.
--
-- advice: A task must not wait for another task of its own pool. Run the inner tasks in a second
--   pool, or chain them with CompletableFuture, or fork them in a ForkJoinPool.
-- false-positives: A dump shows neither a pool's queue nor its greatest size, so a pool that can
--   still grow looks the same. So do tasks that wait for a signal to start, and in one dump
--   those that are served by a thread which sleeps between rounds.

WITH workers AS MATERIALIZED (
    SELECT java_threads.*, rtrim(name, '0123456789') AS pool,
           activity IN ('waiting for a result', 'waiting at a barrier') AS is_expectant,
           is_waiting AND NOT is_idle AND has_own_code
               OR activity IN ('reading from a socket', 'connecting a socket') AS is_held
    FROM java_threads
    WHERE EXISTS (SELECT 1 FROM threads JOIN named_stack_frames ON stack_id = java_stack_id
                  WHERE id = thread_id AND list = 'pool-worker')),

pools AS MATERIALIZED (
    SELECT dump_id, pool, count(*) AS size, min(thread_id) AS first_id, min(is_expectant) AS wants_result,
           min(needs_waking) AS is_untimed, min(still_seconds) AS still_seconds,
           iif(min(place) = max(place), min(place), NULL) AS place, min(function) AS function,
           max(activity) AS activity,
           min(thread_id IN (SELECT thread_id FROM named_frames WHERE list = 'task-wait')) AS wants_tasks,
           max(thread_id IN (SELECT thread_id FROM lock_waits
                             WHERE lock_name GLOB '*$ScheduledFutureTask')) AS wants_timer,
           max(still_seconds = 0 AND EXISTS (SELECT 1 FROM thread_progress AS step
                                             WHERE step.thread_id = workers.thread_id
                                               AND (cpu_gained > 0 OR NOT same_stack))) AS has_run,
           min(thread_id IN (SELECT thread_id FROM wait_graph WHERE is_queued)) AS is_queued,
           min((SELECT min(finding_id) FROM thread_findings
                WHERE thread_id = workers.thread_id)) AS cause_id
    FROM workers
    WHERE pool NOT NULL
    GROUP BY dump_id, pool
    HAVING min(is_expectant) OR (min(is_held) AND min(place) = max(place) AND count(*) > 1)),

-- A thread that sleeps outside any task is a heartbeat, or keeps the program alive.
helpers AS MATERIALIZED (
    SELECT dump_id, workers.pool, thread_id AS helper_id, 0 AS is_timer,
           workers.thread_id NOT NULL
               OR thread_id IN (SELECT thread_id FROM named_frames WHERE list = 'task-run') AS runs_task
    FROM working_threads
    JOIN java_threads AS helper USING (thread_id, dump_id)
    LEFT JOIN workers USING (thread_id, dump_id)
    WHERE runs_task OR NOT (helper.is_idle OR helper.is_waiting)
    UNION ALL
    SELECT dump_id, NULL, thread_id, 0, 0 FROM java_threads WHERE activity = 'in a selector'
    UNION ALL
    SELECT dump_id, NULL, thread_id, is_timer, 0 FROM pending_threads),

-- Of two helpers in different pools, one is outside any given pool.
ranked_helpers AS MATERIALIZED (
    SELECT *
    FROM (SELECT *, row_number() OVER (PARTITION BY dump_id, runs_task, is_timer) AS rank
          FROM (SELECT dump_id, pool, runs_task, is_timer, min(helper_id) AS helper_id
                FROM helpers GROUP BY dump_id, pool, runs_task, is_timer))
    WHERE rank <= 2),

facts AS (
    SELECT pools.*, threads_complete,
           (SELECT helper_id FROM ranked_helpers AS other
            WHERE other.dump_id = pools.dump_id AND other.pool IS NOT pools.pool
              AND (runs_task OR NOT wants_tasks OR (is_timer AND wants_timer))
            ORDER BY runs_task DESC, helper_id) AS helper_id,
           EXISTS (SELECT 1 FROM ranked_helpers AS other
                   WHERE other.dump_id = pools.dump_id AND other.pool IS NOT pools.pool AND runs_task)
               AS has_task_runner
    FROM pools JOIN dumps ON dumps.id = dump_id),

verdicts AS MATERIALIZED (
    SELECT *, wants_result AND threads_complete AND helper_id IS NULL AS is_alone,
           CASE WHEN cause_id NOT NULL THEN size > 1
                WHEN NOT wants_result THEN is_queued AND still_seconds >= :min_still_s
                WHEN size = 1 THEN threads_complete AND helper_id IS NULL AND is_untimed
                                   AND (wants_tasks OR still_seconds >= :min_long_s)
                ELSE (threads_complete AND helper_id IS NULL AND (wants_tasks OR NOT has_run))
                     OR still_seconds >= :min_long_s
                     OR (size >= :min_workers AND NOT has_run AND NOT has_task_runner
                         AND NOT (wants_tasks AND helper_id NOT NULL)) END AS is_starved
    FROM facts)

SELECT pool AS key, thread_id, iif(wants_result AND cause_id IS NULL, 'culprit', 'victim') AS role,
       iif(is_starved, 'warning', 'note') AS severity,
       iif(is_starved AND (cause_id NOT NULL OR (is_alone AND is_untimed AND wants_tasks)),
           'likely', 'possible') AS confidence,
       iif(size = 1, format('%s, the only thread of its pool, is', thread_label(first_id)),
           format('All %d %sthreads of the pool %s* are', size, iif(threads_complete, '', 'listed '),
                  short_name(pool)))
       || format(' %s%s', verdicts.activity,
                 coalesce(' in ' || verdicts.place, ''))
       || iif(verdicts.still_seconds >= :min_still_s,
              format(', as %s before', format_duration(verdicts.still_seconds)), '')
       || CASE WHEN NOT wants_result OR cause_id NOT NULL THEN ''
               WHEN is_alone THEN ', and no other thread is at work to give one'
               ELSE coalesce('; ' || thread_label(helper_id) || ' may yet give one', '') END AS message,
       iif(row_number() OVER (PARTITION BY dump_id, pool ORDER BY thread_id) <= 2,
           cite(dump_id, frame_line), NULL) AS evidence,
       iif(wants_result AND verdicts.activity <> 'waiting at a barrier', NULL,
           'Find out what these threads wait for, and give that wait a time limit.')
           AS advice,
       cause_id AS caused_by, verdicts.function AS signature
FROM verdicts JOIN workers USING (dump_id, pool)
WHERE is_starved OR size > 1
   OR (wants_tasks AND is_untimed AND verdicts.still_seconds >= :min_long_s AND cause_id IS NULL);

-- The inputs below are synthetic.

-- test: every worker waits for a task
-- expect: ^All 2 threads of the pool pool-1-thread-\* are waiting for a result in shop.Order.price, and no other thread is at work to give one$
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "pool-1-thread-1" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.FutureTask.get(Unknown Source)
--|    at shop.Order.price(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--| "pool-1-thread-2" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.FutureTask.get(Unknown Source)
--|    at shop.Order.price(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--| JNI global refs: 4

-- test: another pool is at work
-- expect: pricer-1 may yet give one$
-- expect-severity: note
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "pool-1-thread-1" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.FutureTask.get(Unknown Source)
--|    at shop.Order.price(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--| "pool-1-thread-2" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.FutureTask.get(Unknown Source)
--|    at shop.Order.price(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--| "pricer-1" #3 prio=5 tid=0x300 nid=0x703 runnable
--|    java.lang.Thread.State: RUNNABLE
--|    at shop.Prices.find(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--| JNI global refs: 4

-- test: one worker is idle
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "pool-1-thread-1" #1 prio=5 tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.FutureTask.get(Unknown Source)
--|    at shop.Order.price(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--| "pool-1-thread-2" #2 prio=5 tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.FutureTask.get(Unknown Source)
--|    at shop.Order.price(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--| "pool-1-thread-3" #3 prio=5 tid=0x300 nid=0x703 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.LinkedBlockingQueue.take(Unknown Source)
--|    at java.util.concurrent.ThreadPoolExecutor$Worker.run(Unknown Source)
--| JNI global refs: 4
