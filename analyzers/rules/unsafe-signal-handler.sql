-- rule: unsafe-signal-handler
-- title: A signal handler is in stdio, the loader or the allocator, or waits for a lock
-- severity: warning
-- applies-to: signal_frames
-- after: deadlock, crash
--
-- None of these may be used in a handler. If the signal interrupted the same part of the C library,
-- the handler has found it half way through a change, or locked: that is a warning, and an error if
-- the handler waits for a lock. Otherwise it is a note.
--
-- advice: Call only async-signal-safe functions in a handler (see signal-safety(7)): set a flag or
--   write to a pipe, and do the work outside it.
-- false-positives: The two calls may be on different streams, or the first may not yet have begun
--   its work.

WITH handlers AS MATERIALIZED (
    SELECT thread_id, min(depth) AS signal_depth, input_line AS signal_line
    FROM signal_frames
    WHERE thread_id NOT IN (SELECT thread_id FROM finding_threads JOIN findings ON id = finding_id
                            WHERE rule = 'deadlock.signal-handler')
    GROUP BY thread_id),

-- The outermost call into each part, on each side of the signal.
calls AS MATERIALIZED (
    SELECT thread_id, depth < signal_depth AS is_in_handler, max(depth) AS depth, input_line,
           ltrim(api_name(function), '_') AS name,
           CASE list WHEN 'libc-allocator' THEN 'the allocator'
                     WHEN 'libc-stdio' THEN 'stdio'
                     WHEN 'libc-loader' THEN 'the dynamic loader'
                     ELSE ltrim(api_name(function), '_') END AS part
    FROM handlers
    CROSS JOIN named_frames USING (thread_id)
    CROSS JOIN places USING (location_id)
    WHERE list IN ('libc-allocator', 'libc-stdio', 'libc-loader', 'libc-locking')
    GROUP BY thread_id, is_in_handler, part),

facts AS MATERIALIZED (
    SELECT handlers.*, dump_id, waits_for, function, place, native_threads.input_line AS frame_line,
           above.name AS called, above.input_line AS called_line, above.part,
           below.name AS interrupted, below.input_line AS interrupted_line,
           row_number() OVER (PARTITION BY handlers.thread_id ORDER BY below.name IS NULL, above.depth)
               AS rank
    FROM handlers
    CROSS JOIN native_threads USING (thread_id)
    LEFT JOIN calls AS above ON above.thread_id = handlers.thread_id AND above.is_in_handler
    LEFT JOIN calls AS below
        ON below.thread_id = handlers.thread_id AND NOT below.is_in_handler AND below.part = above.part
    WHERE called NOT NULL OR waits_for = 'lock')

SELECT format('%s %s', called, interrupted) AS key, thread_id,
       CASE WHEN interrupted IS NULL THEN 'note' WHEN waits_for = 'lock' THEN 'error' ELSE 'warning' END
           AS severity,
       iif(interrupted IS NULL, 'possible', 'likely') AS confidence,
       format('A signal handler of %s %s', thread_label(thread_id),
              CASE WHEN called IS NULL THEN 'waits for a lock' || coalesce(' in ' || place, '')
                   WHEN interrupted IS NULL THEN format('called %s, which is not safe there', called)
                   ELSE format('called %s while the thread was inside %s', called, interrupted) END)
       || iif(called NOT NULL AND waits_for = 'lock', ', and waits for a lock', '') AS message,
       cite(dump_id, coalesce(called_line, frame_line)) || cite(dump_id, signal_line, 'the signal')
       || cite(dump_id, interrupted_line) AS evidence,
       (SELECT min(finding_id) FROM finding_threads JOIN findings ON id = finding_id
        WHERE thread_id = facts.thread_id AND severity <> 'note') AS caused_by,
       coalesce(part, function, '') AS signature
FROM facts
WHERE rank = 1;

-- The inputs below are synthetic.

-- test: stdio on both sides of a signal
-- expect: ^A signal handler of thread 1 called puts while the thread was inside printf$
-- expect-severity: warning
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO frames (thread_id, function, module, is_signal)
--+ VALUES (1, 'puts', 'libc.so.6', 0), (1, 'on_alarm', 'app', 0), (1, NULL, 'libc.so.6', 1),
--+        (1, 'printf', 'libc.so.6', 0);

-- test: the loader on both sides, and a wait
-- expect: called dladdr while the thread was inside dlopen, and waits for a lock$
-- expect-severity: error
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id) VALUES (1);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);
--+ INSERT INTO frames (thread_id, function, module, is_signal)
--+ VALUES (1, 'dladdr', 'libc.so.6', 0), (1, 'on_sample', 'app', 0), (1, NULL, 'libc.so.6', 1),
--+        (1, 'dlopen', 'libc.so.6', 0);

-- test: the signal interrupted other code
-- expect: called puts, which is not safe there$
-- expect-severity: note
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO frames (thread_id, function, module, is_signal)
--+ VALUES (1, 'puts', 'libc.so.6', 0), (1, NULL, 'libc.so.6', 1), (1, 'main', 'app', 0);

-- test: a handler that only writes
-- expect-none
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO frames (thread_id, function, module, is_signal)
--+ VALUES (1, 'write', 'libc.so.6', 0), (1, NULL, 'libc.so.6', 1), (1, 'printf', 'libc.so.6', 0);
