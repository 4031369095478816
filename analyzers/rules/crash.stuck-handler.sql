-- rule: crash.stuck-handler
-- title: A thread has faulted, and is asleep in its signal handler
-- severity: error
-- applies-to: signal_frames
--
-- A crash handler that blocks turns a crash into a hang. The fault is read from the context that the
-- kernel saved for the handler, which is done only on x86-64. In a backtrace it is known by the
-- handler's argument, and has no address.
--
-- advice: Mend the fault first. Then keep the handler to async-signal-safe calls, or remove it to
--   get a core at once.
-- false-positives: Some run-time systems use faults on purpose, and may wait in the handler. So an
--   address that is not near zero gives only a note while other threads can run, unless the
--   handler waits for a child, such as a debugger.

WITH handlers AS MATERIALIZED (
    SELECT threads.*, min(depth) AS signal_depth
    FROM handled_faults
    CROSS JOIN threads ON threads.id = handled_faults.thread_id
    CROSS JOIN frames ON frames.thread_id = threads.id AND is_signal
    WHERE state <> 'running'
      AND threads.id NOT IN (SELECT thread_id FROM crash_sites)
    GROUP BY threads.id),

faults AS (
    SELECT *,
           fault_address BETWEEN 0 AND 4095 OR system_call IN ('wait4', 'waitid')
               OR (NOT EXISTS (SELECT 1 FROM wakeful_threads
                               WHERE dump_id = handlers.dump_id AND thread_id <> handlers.id)
                   AND (dump_id IN native_dumps
                        OR (SELECT threads_complete FROM dumps WHERE id = dump_id))) AS is_fatal,
           (SELECT function || source FROM stack_frames JOIN places USING (location_id)
            WHERE stack_id = native_stack_id AND depth = signal_depth + 1) AS place
    FROM handlers)

SELECT identity AS key, id AS thread_id, iif(is_fatal, 'error', 'note') AS severity,
       iif(is_fatal, 'likely', 'possible') AS confidence,
       format('%s faulted in %s%s, and is asleep in its signal handler',
              thread_label(id), coalesce(place, 'unknown code'),
              iif(fault_address NOT NULL, format(', accessing address 0x%X', fault_address), '')) AS message,
       (SELECT group_concat(cite(faults.dump_id, input_line), '') FROM frames
        WHERE thread_id = faults.id AND depth BETWEEN signal_depth - 1 AND signal_depth + 3)
           AS evidence,
       (SELECT function FROM stack_frames JOIN places USING (location_id)
        WHERE stack_id = native_stack_id AND depth = signal_depth + 1) AS signature
FROM faults;

-- The inputs below are synthetic.

-- test: a null pointer, and a handler that waits
-- expect: ^thread 1 faulted in parse, accessing address 0x8, and is asleep
-- expect-severity: error
--+ INSERT INTO threads (id, system_call, fault_address) VALUES (1, 'pause', 8);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'on_fault', 'app');
--+ INSERT INTO frames (thread_id, module, is_signal) VALUES (1, 'libc.so.6', 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'parse', 'app');

-- test: a handler of some other signal
-- expect-none
--+ INSERT INTO threads (id, system_call) VALUES (1, 'pause');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'on_alarm', 'app');
--+ INSERT INTO frames (thread_id, module, is_signal) VALUES (1, 'libc.so.6', 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'parse', 'app');

-- test: a handler that is at work
-- expect-none
--+ INSERT INTO threads (id, fault_address) VALUES (1, 8);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'on_fault', 'app');
--+ INSERT INTO frames (thread_id, module, is_signal) VALUES (1, 'libc.so.6', 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'parse', 'app');

-- test: a handler that has started a debugger
-- expect: faulted in parse \(a.c:4\), and is asleep
-- expect-severity: error
--| #0  0x00007f0000001000 in wait4 () from /lib/libc.so.6
--| #1  0x0000000000401000 in on_signal (number=11) at a.c:9
--| #2  <signal handler called>
--| #3  0x0000000000401100 in parse () at a.c:4

-- test: a handler that collects a child
-- expect-none
--| #0  0x00007f0000001000 in wait4 () from /lib/libc.so.6
--| #1  0x0000000000401000 in on_signal (number=17) at a.c:9
--| #2  <signal handler called>
--| #3  0x0000000000401100 in parse () at a.c:4
