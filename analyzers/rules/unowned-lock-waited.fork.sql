-- rule: unowned-lock-waited.fork
-- title: A lock was inherited across fork, and the thread that held it was not
-- severity: error
-- applies-to: native_stack_dumps
-- after: deadlock.reentry
--
-- A child has a copy of every lock, and only the thread that called fork. A core says whether its
-- process was forked. A mutex then names an owner that is older than the process; the C library's
-- own locks name none, but no thread is left that could release one. A backtrace shows only that
-- a lone thread waits for such a lock.
--
-- advice: Between fork and exec, call only async-signal-safe functions, or use posix_spawn. For a
--   lock of your own, take it before the fork and release it on both sides with pthread_atfork(3).
-- false-positives: The thread may have taken the lock itself, or jumped out of the code that held
--   it. A signal handler can post a semaphore, so that wait is only a note.

WITH processes_seen AS MATERIALIZED (
    SELECT dump_id, pid, threads_complete,
           (SELECT value FROM properties WHERE dump_id = dumps.id AND name = 'Started by') AS origin,
           (SELECT count(*) FROM threads WHERE dump_id = dumps.id) = 1 AS is_alone
    FROM native_stack_dumps
    JOIN dumps ON dumps.id = dump_id
    JOIN processes ON processes.id = process_id),

waiters AS MATERIALIZED (
    SELECT seen.*, thread_id, waits_for, place, function, native_threads.input_line AS frame_line,
           waits.input_line AS wait_line, locks.id AS lock_id, locks.kind AS lock_kind, owner_name,
           coalesce(owner_state, 'unknown') AS owner_state, locks.input_line AS lock_line,
           (SELECT max(depth) FROM named_stack_frames
            WHERE stack_id = native_threads.stack_id AND depth < own_depth
              AND list IN ('libc-allocator', 'libc-stdio', 'libc-loader', 'libc-locking'))
               AS call_depth
    FROM processes_seen AS seen
    CROSS JOIN native_threads USING (dump_id)
    LEFT JOIN waits USING (thread_id)
    LEFT JOIN locks ON locks.id = waits.lock_id AND seen.dump_id IN native_dumps
    WHERE (origin = 'fork' OR is_alone) AND waits_for NOT NULL AND is_shared IS NOT 1
      AND thread_id NOT IN (SELECT thread_id FROM finding_threads JOIN findings ON id = finding_id
                            WHERE rule = 'deadlock.reentry')),

cases AS MATERIALIZED (
    SELECT waiters.*, ltrim(api_name(call.function), '_') AS call, call.input_line AS call_line,
           CASE WHEN owner_state = 'exited'
                    THEN iif(origin = 'fork' AND CAST(regexp_capture(owner_name, '\d+') AS INTEGER) < pid,
                             'older owner', NULL)
                WHEN owner_state <> 'unknown' OR thread_id IN (SELECT thread_id FROM signal_frames)
                    THEN NULL
                WHEN dump_id NOT IN native_dumps
                    THEN iif(waits_for = 'lock'
                             AND (call_depth NOT NULL OR stack_matches(thread_id, 'lock_wait_private')),
                             'library lock', NULL)
                WHEN dump_id NOT IN frozen_dumps THEN NULL
                WHEN waits_for = 'lock' AND lock_kind = 'futex' THEN 'library lock'
                WHEN origin = 'fork' AND is_alone THEN waits_for END AS sign
    FROM waiters
    LEFT JOIN (SELECT thread_id AS caller_id, depth, function, input_line FROM frames) AS call
        ON caller_id = thread_id AND depth = call_depth)

SELECT coalesce(lock_label(lock_id), 'fork') AS key, thread_id AS victim_id, lock_id,
       CASE WHEN lock_kind = 'semaphore' OR NOT threads_complete THEN 'note'
            WHEN origin = 'fork' AND waits_for = 'lock' THEN 'error'
            ELSE 'warning' END AS severity,
       iif(origin = 'fork' AND sign IN ('older owner', 'library lock'), 'likely', 'possible')
           AS confidence,
       format('%s waits for %s%s%s', thread_label(thread_id),
              iif(sign = 'library lock', coalesce('a lock inside ' || call, lock_label(lock_id),
                                                  'a lock of the C library'), lock_label(lock_id)),
              coalesce(iif(sign = 'library lock' AND call NOT NULL, ', called from ', ' in ') || place, ''),
              CASE WHEN sign = 'older owner'
                       THEN format(': it was inherited across a fork, and its owner, %s, stayed in '
                                   || 'the parent', owner_name)
                   WHEN sign = 'wake-up'
                       THEN ', and is the only thread of a forked child: any that would wake it '
                            || 'stayed in the parent'
                   WHEN origin = 'fork'
                       THEN ', and no thread of this forked child can release it: it may have '
                            || 'been held at the fork'
                   WHEN origin = 'exec'
                       THEN ', and is the only thread: it holds that lock itself, or whatever took it has gone'
                   WHEN threads_complete
                       THEN ', and is the only thread: the lock may have been inherited across a fork'
                   ELSE '; if it is the only thread, the lock may have been inherited across a fork'
              END) AS message,
       cite(dump_id, wait_line) || cite(dump_id, lock_line) || cite(dump_id, call_line)
       || cite(dump_id, frame_line) AS evidence,
       CASE WHEN origin = 'exec'
                THEN 'This process was not forked. Look for code that takes the lock twice, a longjmp '
                     || 'out of a signal handler, or a thread that was ended while it held it.'
            WHEN NOT threads_complete
                THEN 'Collect all threads, with "thread apply all bt" or gcore.' END AS advice,
       format('%s in %s', call, function) AS signature
FROM cases
WHERE sign NOT NULL;

-- The inputs below are synthetic.

-- test: the only thread of a child waits in malloc
-- expect: ^thread 1 waits for a lock inside malloc, called from child, and no thread of this forked child
-- expect-severity: error
--+ INSERT INTO properties (name, value) VALUES ('Started by', 'fork');
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO locks (id, kind) VALUES (1, 'futex');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'malloc', 'libc.so.6'), (1, 'child', 'app');

-- test: the core does not say whether it was forked
-- expect: may have been inherited across a fork$
-- expect-confidence: possible
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO locks (id, kind) VALUES (1, 'futex');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);

-- test: another thread of the child is running, and may hold the lock
-- expect-none
--+ INSERT INTO properties (name, value) VALUES ('Started by', 'fork');
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, kind) VALUES (1, 'futex');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);

-- test: the lock is shared with the parent
-- expect-none
--+ INSERT INTO properties (name, value) VALUES ('Started by', 'fork');
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO locks (id, is_shared) VALUES (1, 1);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);
