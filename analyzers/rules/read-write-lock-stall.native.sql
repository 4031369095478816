-- rule: read-write-lock-stall.native
-- title: A writer waits for a pthread rwlock that readers hold, and new readers queue behind it
-- severity: warning
-- applies-to: native_stack_dumps
-- looks-for: libc-write-lock
-- after: deadlock, unowned-lock-waited
--
-- Nothing records who holds a read lock. A busy lock has such a queue for an instant, so it is a
-- note until every core of the process, two at least, shows the same threads in it. While a thread
-- is running, which may be a reader at work, it takes three. A backtrace does not show whether the
-- threads wait for one lock.
--
-- advice: Take more cores, a few seconds apart. Look for a path that does not release the read lock,
--   or for a reader that asks for the lock again.
-- false-positives: A reader that holds the lock for long, and then lets go.

WITH waiters AS MATERIALIZED (
    SELECT thread_id, native_threads.dump_id, identity, place, function,
           native_threads.input_line AS frame_line, lock_id, locks.address, locks.input_line AS lock_line,
           max(list = 'libc-write-lock') AS is_writer
    FROM native_threads
    CROSS JOIN named_stack_frames USING (stack_id)
    CROSS JOIN threads ON threads.id = thread_id
    LEFT JOIN (SELECT thread_id, lock_id FROM waits WHERE dump_id IN native_dumps) USING (thread_id)
    LEFT JOIN locks ON locks.id = lock_id
    WHERE list IN ('libc-read-lock', 'libc-write-lock') AND depth < own_depth AND waits_for = 'lock'
      AND coalesce(owner_state, 'unknown') = 'unknown'
    GROUP BY thread_id),

queues AS MATERIALIZED (
    SELECT dump_id, process_id, lock_id, address, sum(identity % 1000003) AS members,
           min(thread_id) FILTER (WHERE is_writer) AS writer_id,
           min(thread_id) FILTER (WHERE NOT is_writer) AS reader_id, sum(NOT is_writer) AS reader_count,
           EXISTS (SELECT 1 FROM threads WHERE dump_id = waiters.dump_id AND state = 'running') AS is_busy
    FROM waiters
    JOIN dump_series USING (dump_id)
    WHERE sequence NOT NULL
    GROUP BY dump_id, lock_id
    HAVING writer_id NOT NULL AND reader_id NOT NULL),

stalls AS MATERIALIZED (
    SELECT *, count(*) OVER same AS times,
           lock_id NOT NULL AND count(*) OVER same >= 2 + max(is_busy) OVER same
               AND count(*) OVER same = (SELECT count(sequence) FROM dump_series
                                         WHERE process_id = queues.process_id) AS has_lasted
    FROM queues
    WINDOW same AS (PARTITION BY process_id, address, members))

SELECT format('%d', stalls.address) AS key, victim.thread_id AS victim_id, stalls.lock_id,
       iif(has_lasted, 'warning', 'note') AS severity, iif(has_lasted, 'likely', 'possible') AS confidence,
       format('%s waits%s to write to %s, whose holder is not recorded, and %d %s to read%s',
              thread_label(writer_id), coalesce(' in ' || writer.place, ''),
              coalesce(lock_label(stalls.lock_id), 'an rwlock'), reader_count,
              iif(reader_count = 1, 'thread waits', 'threads wait'),
              iif(has_lasted, format('; it is the same in all %d cores', times), '')) AS message,
       cite(stalls.dump_id, writer.lock_line) || cite(stalls.dump_id, writer.frame_line)
       || cite(stalls.dump_id, reader.frame_line) AS evidence,
       (SELECT min(finding_id) FROM finding_threads JOIN findings ON id = finding_id
        WHERE thread_id = writer_id AND severity <> 'note') AS caused_by,
       coalesce(writer.function, '') AS signature
FROM stalls
JOIN waiters AS writer ON writer.thread_id = writer_id
JOIN waiters AS reader ON reader.thread_id = reader_id
JOIN waiters AS victim ON victim.dump_id = stalls.dump_id AND victim.lock_id IS stalls.lock_id;

-- The inputs below are synthetic.

-- test: a writer and a reader, in one core
-- expect: ^thread 1 waits in update to write to table, whose holder is not recorded, and 1 thread waits to read$
-- expect-severity: note
--+ INSERT INTO threads (id) VALUES (1), (2), (3);
--+ INSERT INTO locks (id, name, kind) VALUES (1, 'table', 'rwlock');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1), (2, 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'pthread_rwlock_wrlock', 'libc.so.6'), (1, 'update', 'app'),
--+        (2, 'pthread_rwlock_rdlock', 'libc.so.6');

-- test: a writer holds it
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2), (3);
--+ INSERT INTO locks (id, name, kind, owner_thread_id) VALUES (1, 'table', 'rwlock', 3);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1), (2, 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'pthread_rwlock_wrlock', 'libc.so.6'), (2, 'pthread_rwlock_rdlock', 'libc.so.6');
