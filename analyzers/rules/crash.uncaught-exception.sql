-- rule: crash.uncaught-exception
-- title: A C++ exception was not caught
-- severity: error
-- applies-to: crash_sites
-- after: exit-race, leaked-timers, crash.secondary
--
-- A thread that aborts inside a catch block has an exception in hand too, so the throw or the
-- unwinder must be on the stack. A backtrace that does not show who called std::terminate has only
-- the library's last words to go by.
--
-- advice: Catch the exception, or mend what throws it. One that leaves a noexcept function, a
--   destructor or a thread ends the process in the same way.
-- false-positives: None.

WITH aborts AS (
    SELECT *,
           EXISTS (SELECT 1 FROM named_frames
                   WHERE thread_id = crash.thread_id AND depth <= crash.depth + 8
                     AND (list = 'exception-throw'
                          OR (list = 'exception-unwinder' AND exception_type NOT NULL))) AS is_thrown,
           EXISTS (SELECT 1 FROM named_frames
                   WHERE thread_id = crash.thread_id AND list GLOB 'terminate: *') AS shows_terminate
    FROM native_crashes AS crash
    JOIN crashes USING (dump_id)
    WHERE signal_name = 'SIGABRT')

SELECT thread_id, caused_by, 'crash' AS key,
       iif(exception_type NOT NULL AND is_thrown, 'proved', 'likely') AS confidence,
       format('%s aborted on an uncaught %s in %s%s', thread_label(thread_id),
              coalesce(exception_type, 'C++ exception'), place,
              coalesce(': ' || exception_message, '')) AS message,
       cite(dump_id, exception_line) || evidence AS evidence,
       format('%s %s', signature, exception_type) AS signature
FROM aborts
WHERE is_thrown OR (dump_id IN backtrace_dumps AND exception_type NOT NULL AND NOT shows_terminate);

-- The inputs below are synthetic.

-- test: its type and text
-- expect: ^thread 1 aborted on an uncaught std::runtime_error in load: no file$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, exception_type, exception_message)
--+ VALUES ('SIGABRT', 'thread', 'std::runtime_error', 'no file');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'abort', 'libc.so.6'), (1, '__cxa_throw', 'libc.so.6'), (1, 'load', 'app');

-- test: an abort inside a catch block
-- expect-none
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, exception_type)
--+ VALUES ('SIGABRT', 'thread', 'int');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'abort', 'libc.so.6'), (1, 'load', 'app');

-- test: the last words before a backtrace
-- expect: uncaught std::out_of_range in load \(a.cc:7\): no such key$
-- expect-confidence: likely
--| terminate called after throwing an instance of 'std::out_of_range'
--|   what():  no such key
--| #0  0x00007f0000001000 in abort () from /lib/libc.so.6
--| #1  0x0000000000401000 in load () at a.cc:7
