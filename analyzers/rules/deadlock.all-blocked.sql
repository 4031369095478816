-- rule: deadlock.all-blocked
-- title: Threads wait for locks, and no thread can run to release them
-- severity: warning
-- applies-to: native_dumps
-- after: deadlock, unowned-lock-waited
--
-- Some waits leave no owner to follow, such as one behind the readers of an rwlock. If every thread
-- sleeps with no time limit, the process is stuck all the same. The rule names no culprit, and is
-- silent when another has. A thread in pause() expects a signal and may be the holder, so then a
-- wait for a single lock is only a note. So is a process in which no thread waits for a lock.
--
-- advice: Read these stacks to see which thread took each lock and has not released it.
-- false-positives: A signal handler can still run, and wake a thread.

WITH frozen AS MATERIALIZED (
    SELECT dump_id,
           EXISTS (SELECT 1 FROM threads WHERE dump_id = frozen_dumps.dump_id AND system_call <> 'futex')
               AS expects_signal
    FROM frozen_dumps
    WHERE dump_id NOT IN (SELECT finding_dumps.dump_id FROM finding_dumps JOIN findings ON id = finding_id
                          WHERE severity <> 'note' AND rule REGEXP '^(deadlock|unowned)')
      AND dump_id NOT IN (SELECT dump_id FROM exiting_threads JOIN waits USING (thread_id, dump_id)
                          WHERE kind <> 'enter')),

stuck AS MATERIALIZED (
    SELECT lock_waits.*, expects_signal, activity.input_line AS frame_line
    FROM frozen
    JOIN lock_waits USING (dump_id)
    JOIN thread_activity AS activity USING (thread_id)
    WHERE lock_waits.kind = 'enter' AND lock_kind <> 'futex'
      -- A holder that waits for a signal may be meant to.
      AND NOT EXISTS (SELECT 1 FROM wait_chains JOIN threads ON id = root_id
                      WHERE thread_id = lock_waits.thread_id AND system_call <> 'futex'))

SELECT 'all-blocked' AS key, thread_id AS victim_id, lock_id,
       iif(expects_signal AND lock_count = 1, 'note', 'warning') AS severity,
       iif(expects_signal, 'possible', 'likely') AS confidence,
       format('No thread can run%s: all sleep with no time limit, and %s for %s',
              iif(expects_signal, ' until a signal comes', ''), waiters, locks) AS message,
       cite(dump_id, input_line,
            format('%s waits for %s%s', thread_label(thread_id), lock_label(lock_id),
                   coalesce(', which ' || thread_label(owner_thread_id) || ' holds',
                            ', whose holder is not recorded')))
       || cite(dump_id, frame_line)
       || iif(owner_thread_id IS NULL, cite(dump_id, lock_line),
              (SELECT cite(dump_id, input_line, format('%s is %s in %s', thread_label(thread_id),
                                                       coalesce(activity, 'asleep'), place))
               FROM thread_activity WHERE thread_id = owner_thread_id)) AS evidence,
       NULL AS advice, '' AS signature
FROM stuck
JOIN (SELECT dump_id, name_list(DISTINCT lock_label(lock_id)) AS locks,
             count(DISTINCT lock_id) AS lock_count,
             name_list(thread_label(thread_id)) || iif(count(*) = 1, ' waits', ' wait') AS waiters
      FROM stuck GROUP BY dump_id) USING (dump_id)

UNION ALL
SELECT 'all-asleep', thread_id, NULL, 'note', 'possible',
       'Every thread waits for another with no time limit, so only a signal can wake the process',
       cite(dump_id, input_line),
       'If the process should be at work, look for a wake-up that was lost or never sent.', 'asleep'
FROM frozen
JOIN thread_activity USING (dump_id)
WHERE NOT expects_signal AND dump_id NOT IN (SELECT dump_id FROM stuck);

-- The inputs below are synthetic.

-- test: two writers behind readers
-- expect: ^No thread can run: .* thread 1 and thread 2 wait for a and b$
-- expect-severity: warning
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, name, kind) VALUES (1, 'a', 'rwlock'), (2, 'b', 'rwlock');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1), (2, 2);

-- test: a third thread, which may be the reader, is only sleeping
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO threads (id, system_call) VALUES (3, 'nanosleep');
--+ INSERT INTO locks (id, name, kind) VALUES (1, 'a', 'rwlock'), (2, 'b', 'rwlock');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1), (2, 2);

-- test: a cycle that another rule names
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (1, 'a', 2);
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (2, 'b', 1);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1), (2, 2);

-- test: the reader may be the thread that waits for a signal
-- expect: until a signal comes
-- expect-severity: note
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO threads (id, system_call) VALUES (2, 'pause');
--+ INSERT INTO locks (id, name, kind) VALUES (1, 'a', 'rwlock');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);

-- test: all wait for work that no thread can bring
-- expect: ^Every thread waits for another
-- expect-severity: note
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO locks (id, kind) VALUES (2, 'condition');
--+ INSERT INTO waits (thread_id, lock_id, kind) VALUES (1, 2, 'notify');
