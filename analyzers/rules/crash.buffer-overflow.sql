-- rule: crash.buffer-overflow
-- title: The stack protector (__stack_chk_fail) or a check of _FORTIFY_SOURCE aborted the process
-- severity: error
-- applies-to: crash_sites
-- after: exit-race, leaked-timers, crash.secondary
--
-- The stack protector finds the damage when the function that owns the buffer returns. A fortified
-- call is stopped before it writes.
--
-- advice: Compare the size of the buffer with what that call was to put in it.
-- false-positives: None.

WITH facts AS (
    SELECT crash.*, message, message_line,
           (SELECT max(list) FROM named_frames
            WHERE thread_id = crash.thread_id AND depth BETWEEN crash.start AND crash.depth
              AND list IN ('libc-fortify-check', 'libc-stack-check')) AS check_list,
           (SELECT regexp_capture(api_name(function), '^_*(\w+)_chk\b') AS name FROM frames
            WHERE thread_id = crash.thread_id AND depth BETWEEN crash.start AND crash.depth
              AND name NOT NULL
            ORDER BY depth DESC) AS call
    FROM native_crashes AS crash
    JOIN crashes USING (dump_id)),

overflows AS (
    SELECT *, (check_list = 'libc-stack-check' OR message GLOB '*stack smashing detected*') IS 1
                  AS is_smashed
    FROM facts
    WHERE check_list NOT NULL OR message REGEXP '(stack smashing|buffer overflow) detected')

SELECT thread_id, caused_by, signature, 'crash' AS key, 'proved' AS confidence,
       format('%s aborted (SIGABRT) in %s: %s%s', thread_label(thread_id), place,
              iif(is_smashed, 'its stack frame was overwritten',
                  coalesce('its call of ' || call, 'a call') || ' failed a check of _FORTIFY_SOURCE'),
              coalesce(' (' || message || ')', '')) AS message,
       cite(dump_id, message_line) || evidence AS evidence,
       iif(is_smashed, 'Look for a write past the end of a local array of that function, there or '
                       || 'in what it calls. AddressSanitizer stops at the write itself.', NULL) AS advice
FROM overflows;

-- The inputs below are synthetic.

-- test: the stack protector
-- expect: ^thread 1 aborted \(SIGABRT\) in copy: its stack frame was overwritten$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin) VALUES ('SIGABRT', 'thread');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, '__fortify_fail', 'libc.so.6'), (1, '__stack_chk_fail', 'libc.so.6'), (1, 'copy', 'app');

-- test: a fortified call
-- expect: in copy: its call of strcpy failed a check of _FORTIFY_SOURCE \(.*buffer overflow
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, message)
--+ VALUES ('SIGABRT', 'thread', '*** buffer overflow detected ***: terminated');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, '__chk_fail', 'libc.so.6'), (1, '__strcpy_chk', 'libc.so.6'), (1, 'copy', 'app');

-- test: a fault inside a fortified call
-- expect-none
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin) VALUES ('SIGSEGV', 'kernel');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, '__strcpy_chk', 'libc.so.6'), (1, 'copy', 'app');
