-- rule: exit-hang
-- title: An exit handler waits for threads that want a lock which it holds
-- severity: error
-- applies-to: native_stack_dumps
-- needs: exit_names
-- after: deadlock
--
-- A barrier or a condition variable has no owner, so no cycle shows. But if every other thread is
-- stuck too, none is left to end the handler's wait. Otherwise it is a warning at a barrier, which
-- needs every member of a team, and a note elsewhere, where any one thread may end the wait.
--
-- advice: Release the lock before the exit handler waits for other threads, or do its work on one
--   thread. Workers often want such a lock inside an interposed malloc.
-- false-positives: If other threads can still run, one of them may end the wait.

WITH holders AS MATERIALIZED (
    SELECT exiter.*, identity, wait.input_line AS wait_line, place, function,
           activity.input_line AS frame_line,
           exiter.thread_id IN (SELECT thread_id FROM wait_cycles)
               OR iif(exiter.dump_id IN native_dumps,
                      exiter.dump_id NOT IN (SELECT dump_id FROM wakeful_threads),
                      exiter.dump_id IN frozen_dumps) AS is_final,
           (SELECT kind FROM locks WHERE id = wait.lock_id) IN ('barrier', 'futex')
               OR EXISTS (SELECT 1 FROM frames WHERE thread_id = exiter.thread_id
                            AND depth < activity.depth AND module GLOB 'lib*omp*') AS is_at_barrier
    FROM exiting_threads AS exiter
    JOIN threads ON threads.id = exiter.thread_id
    JOIN waits AS wait USING (thread_id)
    JOIN thread_activity AS activity USING (thread_id)
    WHERE NOT is_timed
      -- If it is itself queued for a lock, the cause lies with that lock's holder.
      AND (wait.kind <> 'enter' OR exiter.thread_id IN (SELECT thread_id FROM wait_cycles WHERE size > 1))),

queued AS MATERIALIZED (
    SELECT blocker_id, wait_graph.thread_id AS waiter_id, lock_id, thread_activity.input_line AS waiter_line
    FROM wait_graph JOIN thread_activity USING (thread_id)
    WHERE blocker_id IN (SELECT thread_id FROM holders) AND is_queued),

queues AS (
    SELECT blocker_id, name_list(DISTINCT lock_label(lock_id)) AS locks, min(waiter_id) AS first_id,
           name_list(thread_label(waiter_id)) || iif(count(*) = 1, ' wants', ' want') AS waiters
    FROM queued GROUP BY blocker_id)

SELECT identity AS key, holders.thread_id, waiter_id AS victim_id, lock_id,
       CASE WHEN is_final THEN 'error' WHEN is_at_barrier THEN 'warning' ELSE 'note' END AS severity,
       iif(is_final, 'likely', 'possible') AS confidence,
       format('%s %s in exit: it waits for other threads%s while it holds %s, which %s',
              thread_label(holders.thread_id), iif(is_final, 'hangs', 'may hang'),
              coalesce(' in ' || place, ''), locks, waiters) AS message,
       iif(waiter_id = first_id,
           cite(dump_id, wait_line) || cite(dump_id, frame_line) || cite(dump_id, input_line)
           || cite(dump_id, (SELECT input_line FROM locks WHERE id = lock_id)) || cite(dump_id, waiter_line),
           NULL) AS evidence,
       (SELECT min(finding_id) FROM finding_threads JOIN findings ON id = finding_id
        WHERE thread_id = holders.thread_id AND rule = 'deadlock') AS caused_by,
       coalesce(function, '') AS signature
FROM holders
JOIN queued ON queued.blocker_id = holders.thread_id
JOIN queues USING (blocker_id)
ORDER BY waiter_id;

-- The inputs below are synthetic.

-- test: workers want the lock of a handler that waits at a barrier
-- expect: ^thread 1 hangs in exit: .* in dump while it holds prof_lock, which thread 2 and thread 3 want$
-- expect-severity: error
--+ INSERT INTO threads (id) VALUES (1), (2), (3);
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (1, 'prof_lock', 1);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (2, 1), (3, 1);
--+ INSERT INTO locks (id, kind) VALUES (2, 'futex');
--+ INSERT INTO waits (thread_id, lock_id, kind) VALUES (1, 2, 'notify');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'dump', 'app'), (1, 'exit', 'libc.so.6');

-- test: a handler that holds the lock and is at work
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (1, 'prof_lock', 1);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (2, 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'dump', 'app'), (1, 'exit', 'libc.so.6');

-- test: the same wait, but not in exit
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (1, 'prof_lock', 1);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (2, 1);
--+ INSERT INTO locks (id, kind) VALUES (2, 'futex');
--+ INSERT INTO waits (thread_id, lock_id, kind) VALUES (1, 2, 'notify');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'dump', 'app'), (1, 'main', 'app');

-- test: a third thread may yet signal the handler
-- expect: may hang
-- expect-severity: note
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO threads (id, system_call) VALUES (3, 'nanosleep');
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (1, 'log_lock', 1);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (2, 1);
--+ INSERT INTO locks (id, kind) VALUES (2, 'condition');
--+ INSERT INTO waits (thread_id, lock_id, kind) VALUES (1, 2, 'notify');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'dump', 'app'), (1, 'exit', 'libc.so.6');
