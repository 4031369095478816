-- rule: deadlock.all-blocked
-- title: Threads wait for locks, and no thread can run to release them
-- severity: warning
-- applies-to: native_stack_dumps
-- after: deadlock, unowned-lock-waited
--
-- Some waits leave no owner to follow: behind the readers of an rwlock, in pthread_once, for a C++
-- static that another thread initialises, or for one of Rust's locks. If every thread sleeps with
-- no time limit, the process is stuck all the same. The rule names no culprit, and is silent when
-- another has. A thread in pause() expects a signal and may be the holder, so then a wait for a
-- single lock is only a note. So is a process in which no thread waits for a lock. A backtrace
-- counts only if it shows every thread. Even then it may not show that a lock is the process's own,
-- so one thread that waits for such a lock is a note.
--
-- advice: Read these stacks to see which thread took each lock and has not released it.
-- false-positives: A signal handler can still run, and wake a thread. Threads may have been cut from
--   the end of eu-stack's output, which has no last line.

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
    SELECT waits.*, owner_thread_id, is_shared, locks.input_line AS lock_line, expects_signal,
           coalesce(lock_label(lock_id), 'a lock') AS lock, function, activity.input_line AS frame_line
    FROM frozen
    JOIN waits USING (dump_id)
    LEFT JOIN locks ON locks.id = lock_id
    JOIN thread_activity AS activity USING (thread_id)
    WHERE (waits.kind = 'enter' AND (locks.kind IS NOT 'futex' OR waits.dump_id IN backtrace_dumps)
           OR waits.kind <> 'join'
              AND EXISTS (SELECT 1 FROM threads JOIN named_stack_frames AS frame ON stack_id = native_stack_id
                          WHERE id = waits.thread_id AND frame.depth < activity.depth
                            AND list IN ('libc-once', 'libc-static-guard', 'runtime-lock-wait')))
      -- A holder that waits for a signal may be meant to.
      AND NOT EXISTS (SELECT 1 FROM wait_chains JOIN threads ON id = root_id
                      WHERE thread_id = waits.thread_id AND system_call <> 'futex')),

queues AS MATERIALIZED (
    SELECT dump_id, name_list(DISTINCT lock) AS locks,
           count(DISTINCT coalesce(lock_id, -thread_id)) AS lock_count,
           count(*) = 1 AND max(is_shared) IS NULL AS may_be_shared,
           name_list(thread_label(thread_id)) || iif(count(*) = 1, ' waits', ' wait') AS waiters
    FROM stuck GROUP BY dump_id)

SELECT 'all-blocked' AS key, thread_id AS victim_id, lock_id,
       iif((expects_signal AND lock_count = 1) OR may_be_shared, 'note', 'warning') AS severity,
       iif(expects_signal OR is_shared IS NULL, 'possible', 'likely') AS confidence,
       format('No thread can run%s: all sleep with no time limit, and %s for %s',
              iif(expects_signal, ' until a signal comes', ''), waiters, locks) AS message,
       cite(dump_id, input_line,
            format('%s waits for %s%s', thread_label(thread_id), lock,
                   coalesce(', which ' || thread_label(owner_thread_id) || ' holds',
                            iif(dump_id IN backtrace_dumps, ', whose holder is not shown',
                                ', whose holder is not recorded'))))
       || cite(dump_id, frame_line)
       || iif(owner_thread_id IS NULL, cite(dump_id, iif(dump_id IN native_dumps, lock_line, NULL)),
              (SELECT cite(dump_id, input_line, format('%s is %s in %s', thread_label(thread_id),
                                                       coalesce(activity, 'asleep'), place))
               FROM thread_activity WHERE thread_id = owner_thread_id)) AS evidence,
       NULL AS advice, signature
FROM stuck
JOIN (SELECT dump_id, format('%s', group_concat(function)) AS signature
      FROM (SELECT DISTINCT dump_id, function FROM stuck ORDER BY 1, 2) GROUP BY dump_id) USING (dump_id)
JOIN queues USING (dump_id)

UNION ALL
SELECT 'all-asleep', thread_id, NULL, 'note', 'possible',
       'Every thread waits for another with no time limit, so only a signal can wake the process',
       cite(dump_id, input_line),
       'If the process should be at work, look for a wake-up that was lost or never sent.', 'asleep'
FROM frozen
JOIN thread_activity USING (dump_id)
WHERE NOT expects_signal AND dump_id NOT IN (SELECT dump_id FROM stuck)

UNION ALL
SELECT 'no-owners', thread_id, lock_id, 'note', 'possible',
       format('%d threads wait for locks, and the text does not show who holds them', waiter_count),
       cite(dump_id, wait_line) || cite(dump_id, frame_line),
       'A core shows the owners: take one with gcore PID. Or print each mutex in gdb, and include that.',
       'no-owners'
FROM (SELECT thread_id, waits.dump_id, lock_id, waits.input_line AS wait_line,
             activity.input_line AS frame_line, count(*) OVER (PARTITION BY waits.dump_id) AS waiter_count
      FROM backtrace_dumps
      CROSS JOIN waits USING (dump_id)
      JOIN thread_activity AS activity USING (thread_id)
      WHERE kind = 'enter' AND thread_id NOT IN (SELECT thread_id FROM wait_graph))
WHERE waiter_count > 1 AND dump_id NOT IN frozen_dumps;

-- The inputs below are synthetic.

-- test: two writers behind readers
-- expect: ^No thread can run: .* thread 1 and thread 2 wait for a and b$
-- expect-severity: warning
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, name, kind) VALUES (1, 'a', 'rwlock'), (2, 'b', 'rwlock');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1), (2, 2);

-- test: two of Rust's mutexes
-- expect: ^No thread can run: .* wait for a and b$
-- expect-severity: warning
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, name, kind) VALUES (1, 'a', 'futex'), (2, 'b', 'futex');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1), (2, 2);
--+ INSERT INTO frames (thread_id, function, module, file)
--+ VALUES (1, '_RNvMNtCs1_3std5futexNtB2_5Mutex14lock_contended', 'app', 'library/std/src/futex.rs'),
--+        (1, 'app::left', 'app', 'main.rs'),
--+        (2, '_RNvMNtCs1_3std5futexNtB2_5Mutex14lock_contended', 'app', 'library/std/src/futex.rs'),
--+        (2, 'app::right', 'app', 'main.rs');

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

-- test: a backtrace of every thread
-- expect: ^No thread can run: .* wait for a and b$
-- expect-severity: warning
--| (gdb) thread apply all bt
--| Thread 2 (LWP 8):
--| #0  0x00007f0000001000 in __lll_lock_wait (futex=0x4040 <a>, private=0) at lowlevellock.c:52
--| #1  0x00007f0000002000 in pthread_mutex_lock (mutex=0x4040 <a>) at pthread_mutex_lock.c:80
--| Thread 1 (LWP 7):
--| #0  0x00007f0000001000 in __lll_lock_wait (futex=0x4080 <b>, private=0) at lowlevellock.c:52
--| #1  0x00007f0000002000 in pthread_mutex_lock (mutex=0x4080 <b>) at pthread_mutex_lock.c:80

-- test: the same stacks, which may be an excerpt
-- expect: ^2 threads wait for locks, and the text does not show who holds them$
-- expect-severity: note
--| Thread 2 (LWP 8):
--| #0  0x00007f0000001000 in __lll_lock_wait (futex=0x4040 <a>, private=0) at lowlevellock.c:52
--| #1  0x00007f0000002000 in pthread_mutex_lock (mutex=0x4040 <a>) at pthread_mutex_lock.c:80
--| Thread 1 (LWP 7):
--| #0  0x00007f0000001000 in __lll_lock_wait (futex=0x4080 <b>, private=0) at lowlevellock.c:52
--| #1  0x00007f0000002000 in pthread_mutex_lock (mutex=0x4080 <b>) at pthread_mutex_lock.c:80
