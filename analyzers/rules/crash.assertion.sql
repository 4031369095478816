-- rule: crash.assertion
-- title: An assertion failed
-- severity: error
-- applies-to: crash_sites
-- after: exit-race, leaked-timers, crash.secondary
--
-- advice: Find how the asserted condition came to be false.
-- false-positives: None.

SELECT thread_id, caused_by, signature, 'crash' AS key, 'proved' AS confidence,
       format('%s failed an assertion in %s%s', thread_label(thread_id), place,
              coalesce(': ' || message, '')) AS message,
       cite(dump_id, message_line) || evidence AS evidence
FROM native_crashes AS crash
JOIN crashes USING (dump_id)
WHERE signal_name = 'SIGABRT' AND coalesce(message, '') NOT REGEXP 'malloc assertion|malloc\.c:'
  AND (message GLOB '*Assertion *'
       OR EXISTS (SELECT 1 FROM named_frames
                  WHERE thread_id = crash.thread_id AND list = 'assertion-failure'
                    AND (depth < crash.depth OR crash.depth = crash.start)));

-- The inputs below are synthetic.

-- test: the text that assert() left
-- expect: ^thread 1 failed an assertion in check: .*n > 0
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, message)
--+ VALUES ('SIGABRT', 'thread', 'app: a.c:3: check: Assertion `n > 0'' failed.');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'abort', 'libc.so.6'), (1, 'check', 'app');

-- test: only its frame
-- expect: ^thread 1 failed an assertion in check$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin)
--+ VALUES ('SIGABRT', 'thread');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'abort', 'libc.so.6'), (1, '__assert_fail', 'libc.so.6'), (1, 'check', 'app');

-- test: a plain abort
-- expect-none
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin)
--+ VALUES ('SIGABRT', 'thread');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'abort', 'libc.so.6'), (1, 'check', 'app');

-- test: a handler's own assertion
-- expect: assertion in on_alarm$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin)
--+ VALUES ('SIGABRT', 'thread');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'abort', 'libc.so.6'), (1, '__assert_fail', 'libc.so.6'), (1, 'on_alarm', 'app');
--+ INSERT INTO frames (thread_id, module, is_signal) VALUES (1, 'libc.so.6', 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'innocent', 'app');

-- test: the text is among the arguments in a backtrace
-- expect: assertion in check \(a.c:3\): Assertion `n > 0' failed.$
--| #0  0x00007f0000001000 in raise () from /lib/libc.so.6
--| #1  0x00007f0000002000 in __GI___assert_fail (assertion=0x4010 "n > 0", line=3) at assert.c:103
--| #2  0x0000000000401000 in check (n=0) at a.c:3
