-- rule: deadlock.self
-- title: A thread waits for itself
-- severity: error
-- applies-to: process_dumps
-- needs: lock_records
--
-- advice: Find how this code was entered again with the lock held: a callback, a signal handler, or
--   a path that forgot to unlock.
-- false-positives: A mutex that is used as a semaphore, which another thread is meant to unlock.

SELECT identity AS key, cycle.thread_id, behind.thread_id AS victim_id, lock_id,
       iif(is_timed, 'warning', 'error') AS severity,
       format('%s is deadlocked%s: it waits for %s%s', thread_label(cycle.thread_id),
              coalesce(' in ' || place, ''),
              iif(edge.kind = 'join', 'itself to end', lock_label(lock_id) || ', which it holds itself'),
              iif(is_timed, '; the wait has a time limit', '')) AS message,
       cite(cycle.dump_id, edge.input_line) || cite(cycle.dump_id, locks.input_line)
       || cite(cycle.dump_id, activity.input_line) AS evidence,
       format('%s in %s', locks.name, function) AS signature
FROM wait_cycles AS cycle
JOIN wait_graph AS edge USING (thread_id)
JOIN thread_activity AS activity USING (thread_id)
JOIN threads ON threads.id = cycle.thread_id
JOIN locks ON locks.id = lock_id
LEFT JOIN wait_chains AS behind ON behind.root_id = cycle.thread_id
WHERE size = 1;

-- The inputs below are synthetic.

-- test: a mutex that is locked twice
-- expect: ^thread 1 is deadlocked: it waits for log_lock, which it holds itself
-- expect-severity: error
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (1, 'log_lock', 1);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);

-- test: a mutex that another thread holds
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (1, 'log_lock', 2);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);
