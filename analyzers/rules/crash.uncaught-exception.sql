-- rule: crash.uncaught-exception
-- title: A C++ exception was not caught
-- severity: error
-- applies-to: native_dumps
-- after: exit-race, leaked-timers
--
-- A thread that aborts inside a catch block has an exception in hand too, so the throw or the
-- unwinder must be on the stack.
--
-- advice: Catch the exception, or mend what throws it. One that leaves a noexcept function, a
--   destructor or a thread ends the process in the same way.
-- false-positives: None.

SELECT thread_id, caused_by, 'crash' AS key,
       iif(exception_type NOT NULL, 'proved', 'likely') AS confidence,
       format('%s aborted on an uncaught %s in %s%s', thread_label(thread_id),
              coalesce(exception_type, 'C++ exception'), place,
              coalesce(': ' || exception_message, '')) AS message,
       cite(dump_id, exception_line) || evidence AS evidence,
       format('%s %s', signature, exception_type) AS signature
FROM native_crashes AS crash
JOIN crashes USING (dump_id)
WHERE signal_name = 'SIGABRT'
  AND EXISTS (SELECT 1 FROM frames
              WHERE thread_id = crash.thread_id AND depth <= crash.depth + 8
                AND (function REGEXP '__cxa_(re)?throw$|^std::rethrow_exception'
                     OR (exception_type NOT NULL
                         AND function REGEXP '__gxx_personality|_call_terminate$|^_Unwind_')));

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
