-- rule: unowned-lock-waited.no-waker
-- title: Threads sleep on a free lock, and no thread is running to wake them
-- severity: error
-- applies-to: native_dumps
--
-- A busy mutex is often free for an instant while threads sleep on it, but then the thread that is
-- about to take it or to wake them is running. If others are merely in a sleep or a read, this is
-- a warning.
--
-- advice: Look for code that initialises, clears, copies or frees this lock while it is in use.
-- false-positives: gcore stops threads one at a time, so a wake-up can pass a stopped sleeper by.

WITH sleepers AS MATERIALIZED (
    SELECT wait.*, activity.input_line AS frame_line,
           wait.dump_id IN (SELECT dump_id FROM wakeful_threads) AS may_wake
    FROM lock_waits AS wait
    CROSS JOIN locks ON locks.id = lock_id
    CROSS JOIN latest_threads USING (thread_id)
    CROSS JOIN thread_activity AS activity USING (thread_id)
    WHERE wait.kind = 'enter' AND wait.owner_state = 'unowned' AND NOT is_timed AND NOT is_shared
      AND wait.dump_id IN (SELECT id FROM dumps WHERE threads_complete AND id IN native_dumps)
      AND wait.dump_id NOT IN (SELECT dump_id FROM wakeful_threads WHERE is_running))

SELECT lock_id AS key, thread_id AS victim_id, lock_id,
       iif(may_wake, 'warning', 'error') AS severity, iif(may_wake, 'possible', 'likely') AS confidence,
       format('%s on %s, which is free, and %s to wake %s', names, lock_label(lock_id),
              iif(may_wake, 'no thread is running', 'no thread can run'), iif(size = 1, 'it', 'them'))
           AS message,
       iif(thread_id = first_id,
           cite(dump_id, lock_line) || cite(dump_id, input_line) || cite(dump_id, frame_line), NULL)
           AS evidence,
       format('%s', lock_name) AS signature
FROM sleepers
JOIN (SELECT lock_id, min(thread_id) AS first_id, count(*) AS size,
             name_list(thread_label(thread_id)) || iif(count(*) = 1, ' sleeps', ' sleep') AS names
      FROM sleepers GROUP BY lock_id) USING (lock_id)
ORDER BY thread_id;

-- The inputs below are synthetic.

-- test: every thread sleeps on it
-- expect: ^thread 1 and thread 2 sleep on queue_lock, which is free, and no thread can run
-- expect-severity: error
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, name, owner_state) VALUES (1, 'queue_lock', 'unowned');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1), (2, 1);

-- test: another thread is in a timed sleep
-- expect: no thread is running
-- expect-severity: warning
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO threads (id, system_call) VALUES (2, 'nanosleep');
--+ INSERT INTO locks (id, name, owner_state) VALUES (1, 'queue_lock', 'unowned');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);

-- test: another thread is running
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, name, owner_state) VALUES (1, 'queue_lock', 'unowned');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);
