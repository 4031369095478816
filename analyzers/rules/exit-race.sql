-- rule: exit-race
-- title: A thread crashed while another was running exit handlers
-- severity: error
-- applies-to: native_stack_dumps
-- needs: exit_names
--
-- Exit handlers and destructors free what other threads may still be using. The freeing leaves no
-- record, so the surest sign is that both threads are in one function.
--
-- advice: Stop and join the other threads before this cleanup runs, or leave it out: the process is
--   ending anyway.
-- false-positives: A thread can crash for its own reasons at the moment of exit.

WITH pairs AS MATERIALIZED (
    SELECT crash.*, signal_name, exiter.thread_id AS exiter_id, exiter.depth AS exit_depth,
           exiter.input_line AS exit_line
    FROM crash_sites AS crash
    JOIN crashes USING (dump_id)
    JOIN exiting_threads AS exiter USING (dump_id)
    WHERE signal_name NOT NULL AND crash.thread_id NOT IN (SELECT thread_id FROM exiting_threads)
      -- A handler that joins the thread is taking the care that a race lacks. A backtrace may
      -- not show which thread is joined.
      AND NOT EXISTS (SELECT 1 FROM waits
                      WHERE thread_id = exiter.thread_id AND kind = 'join'
                        AND (target_thread_id = crash.thread_id
                             OR (target_thread_id IS NULL AND dump_id IN backtrace_dumps)))),

-- A stripped function is known by where it starts.
own_frames AS MATERIALIZED (
    SELECT threads.id AS thread_id, depth, native_stack_line + line_offset AS input_line,
           coalesce(locations.function, iif(function_offset NOT NULL,
                                            format('the function at %s+0x%x', module, function_offset),
                                            NULL)) AS routine
    FROM threads
    CROSS JOIN stack_frames ON stack_id = native_stack_id AND depth < 200
    CROSS JOIN places USING (location_id)
    CROSS JOIN locations ON locations.id = location_id
    WHERE threads.id IN (SELECT thread_id FROM pairs UNION SELECT exiter_id FROM pairs)
      -- gdb gives every lambda these names.
      AND NOT is_library AND coalesce(locations.function, '') NOT IN ('operator()', '_FUN')),

shared AS (
    SELECT exiter_id, victim.routine, handler.input_line AS handler_line, min(victim.depth)
    FROM pairs
    JOIN own_frames AS victim ON victim.thread_id = pairs.thread_id
    JOIN own_frames AS handler
        ON handler.thread_id = exiter_id AND handler.routine = victim.routine
       AND handler.depth < exit_depth
    GROUP BY exiter_id)

SELECT exiter_id AS thread_id, pairs.thread_id AS victim_id, 'exit-race' AS key,
       iif(routine NOT NULL, 'error', 'warning') AS severity,
       iif(routine NOT NULL, 'likely', 'possible') AS confidence,
       format('%s was running exit handlers when %s got %s', thread_label(exiter_id),
              thread_label(pairs.thread_id), signal_name)
       || coalesce(', and both are in ' || routine, '') AS message,
       cite(pairs.dump_id, coalesce(handler_line, activity.input_line)) || cite(pairs.dump_id, exit_line)
           AS evidence,
       coalesce(routine, '') AS signature
FROM pairs
JOIN thread_activity AS activity ON activity.thread_id = exiter_id
LEFT JOIN shared USING (exiter_id);

-- The inputs below are synthetic.

-- test: both are in one function
-- expect: ^thread 2 was running exit handlers when thread 1 got SIGSEGV, and both are in flush$
-- expect-severity: error
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO threads (id) VALUES (2);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 70000);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'flush', 'app'), (1, 'worker', 'app');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (2, 'flush', 'app'), (2, 'finish', 'app'), (2, 'exit', 'libc.so.6');

-- test: they share nothing
-- expect: got SIGSEGV$
-- expect-severity: warning
-- expect-confidence: possible
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO threads (id) VALUES (2);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 70000);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'work', 'app');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (2, 'finish', 'app'), (2, 'exit', 'libc.so.6');

-- test: the exiting thread itself crashed
-- expect-none
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO threads (id) VALUES (2);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 70000);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'flush', 'app'), (1, 'exit', 'libc.so.6');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (2, 'flush', 'app'), (2, 'worker', 'app');

-- test: no thread is exiting
-- expect-none
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO threads (id) VALUES (2);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 70000);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'flush', 'app'), (1, 'worker', 'app');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (2, 'flush', 'app'), (2, 'main', 'app');

-- test: the handler is joining the thread
-- expect-none
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO threads (id) VALUES (2);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 70000);
--+ INSERT INTO locks (id, kind) VALUES (1, 'thread');
--+ INSERT INTO waits (thread_id, lock_id, kind, target_thread_id) VALUES (2, 1, 'join', 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'work', 'app');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (2, 'finish', 'app'), (2, 'exit', 'libc.so.6');

-- test: two threads of a backtrace
-- expect: both are in flush$
--| Program terminated with signal SIGSEGV, Segmentation fault.
--| Thread 2 (LWP 7):
--| #0  0x0000000000401010 in flush () at a.c:4
--| #1  0x00007f0000001000 in exit () from /lib/libc.so.6
--| Thread 1 (LWP 8):
--| #0  0x0000000000401020 in flush () at a.c:5

-- test: two lambdas are not one function
-- expect: got SIGSEGV$
-- expect-confidence: possible
--| Program terminated with signal SIGSEGV, Segmentation fault.
--| Thread 2 (LWP 7):
--| #0  0x0000000000401010 in operator() (__closure=0x0) at a.cc:4
--| #1  0x00007f0000001000 in exit () from /lib/libc.so.6
--| Thread 1 (LWP 8):
--| #0  0x0000000000401020 in operator() (__closure=0x10) at a.cc:9
