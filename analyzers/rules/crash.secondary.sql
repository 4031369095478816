-- rule: crash.secondary
-- title: Secondary crash: an earlier fault lies under the signal handler that crashed
-- severity: error
-- applies-to: crash_sites, signal_frames
--
-- The last signal is the one that a dump reports, but the first is the one to mend. The first is
-- known to be fatal if the kernel saved a fault's address for the handler, which is read on x86-64
-- only, or if it interrupted abort(). Otherwise it may have been any signal, and this is a note.
--
-- advice: Mend the first fault. Then keep the handler to async-signal-safe calls, and end it with
--   _exit() or by raising the signal again.
-- false-positives: Some run-time systems fault on purpose, and recover in the handler.

WITH crashed AS MATERIALIZED (
    SELECT threads.id AS thread_id, threads.dump_id, native_stack_id, threads.fault_address,
           max(signal.depth) AS signal_depth, signal.input_line AS signal_line
    FROM crashes
    CROSS JOIN threads ON threads.dump_id = crashes.dump_id AND is_current
    CROSS JOIN signal_frames AS signal ON signal.thread_id = threads.id
    CROSS JOIN crash_sites AS site ON site.thread_id = threads.id
    GROUP BY threads.id
    -- Where a handler only passed the signal on, the first fault is already the one that is told.
    HAVING site.start <= max(signal.depth)),

firsts AS MATERIALIZED (
    SELECT crashed.*,
           coalesce((SELECT depth FROM stack_frames JOIN places USING (location_id)
                     WHERE stack_id = native_stack_id AND depth > signal_depth AND NOT is_library
                     ORDER BY depth), signal_depth + 1) AS depth,
           EXISTS (SELECT 1 FROM named_stack_frames
                   WHERE stack_id = native_stack_id AND list = 'libc-exit' AND depth < signal_depth)
               AS is_in_exit
    FROM crashed),

facts AS (
    SELECT firsts.*, function, function || source AS place,
           CASE WHEN EXISTS (SELECT 1 FROM named_stack_frames AS frame
                             WHERE stack_id = native_stack_id AND list = 'libc-abort'
                               AND frame.depth BETWEEN signal_depth AND firsts.depth) THEN 'aborted'
                WHEN fault_address NOT NULL THEN 'faulted' END AS event,
           iif(is_in_exit, 'exit handlers that its signal handler ran', 'its signal handler') AS sequel
    FROM firsts
    CROSS JOIN stack_frames ON stack_id = native_stack_id AND stack_frames.depth = firsts.depth
    CROSS JOIN places USING (location_id))

SELECT 'crash' AS key, thread_id, iif(event NOT NULL, 'error', 'note') AS severity,
       iif(event NOT NULL, 'likely', 'possible') AS confidence,
       iif(event NOT NULL,
           format('%s first %s in %s%s; the crash that ended it came later, in %s',
                  thread_label(thread_id), event, place,
                  iif(event = 'faulted', format(', accessing address 0x%X', fault_address), ''), sequel),
           format('%s crashed in %s, for a signal that came in %s; if that was a fault, it is the '
                  || 'one to mend', thread_label(thread_id), sequel, place)) AS message,
       cite(dump_id, signal_line, 'the first signal')
       || (SELECT group_concat(cite(facts.dump_id, input_line), '') FROM frames
           WHERE thread_id = facts.thread_id
             AND (depth = signal_depth + 1 OR depth BETWEEN facts.depth AND facts.depth + 2))
           AS evidence,
       function AS signature
FROM facts;

-- The inputs below are synthetic.

-- test: the handler of a fault has one of its own
-- expect: ^thread 1 first faulted in parse, accessing address 0x18; .* in its signal handler$
-- expect-severity: error
--+ INSERT INTO threads (id, is_current, fault_address) VALUES (1, 1, 24);
--+ INSERT INTO crashes (signal_name, origin, fault_address) VALUES ('SIGSEGV', 'kernel', 70000);
--+ INSERT INTO frames (thread_id, function, module, is_signal)
--+ VALUES (1, 'report', 'app', 0), (1, NULL, 'libc.so.6', 1), (1, 'parse', 'app', 0);

-- test: the handler of an abort calls exit
-- expect: first aborted in check; .* in exit handlers that its signal handler ran$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin) VALUES ('SIGSEGV', 'kernel');
--+ INSERT INTO frames (thread_id, function, module, is_signal)
--+ VALUES (1, 'flush', 'app', 0), (1, 'exit', 'libc.so.6', 0), (1, NULL, 'libc.so.6', 1),
--+        (1, 'abort', 'libc.so.6', 0), (1, 'check', 'app', 0);

-- test: the first signal is unknown
-- expect: if that was a fault
-- expect-severity: note
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin) VALUES ('SIGSEGV', 'kernel');
--+ INSERT INTO frames (thread_id, function, module, is_signal)
--+ VALUES (1, 'on_alarm', 'app', 0), (1, NULL, 'libc.so.6', 1), (1, 'work', 'app', 0);

-- test: a handler that only aborts
-- expect-none
--+ INSERT INTO threads (id, is_current, fault_address) VALUES (1, 1, 24);
--+ INSERT INTO crashes (signal_name, origin, fault_address) VALUES ('SIGABRT', 'thread', 24);
--+ INSERT INTO frames (thread_id, function, module, is_signal)
--+ VALUES (1, 'abort', 'libc.so.6', 0), (1, NULL, 'libc.so.6', 1), (1, 'parse', 'app', 0);
