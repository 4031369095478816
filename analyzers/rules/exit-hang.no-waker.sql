-- rule: exit-hang.no-waker
-- title: An exit handler waits for other threads, and none of them can run
-- severity: error
-- applies-to: native_stack_dumps
-- needs: exit_names
-- after: deadlock, unowned-lock-waited, exit-hang
--
-- advice: Tell the workers to stop before a destructor joins them, or destroys the condition
--   variable that they sleep on.
-- false-positives: A signal handler can still run, and wake a thread.

SELECT identity AS key, exiter.thread_id, lock_id,
       format('%s hangs in exit: it waits%s for %s, and no other thread can run',
              thread_label(exiter.thread_id), coalesce(' in ' || activity.place, ''),
              iif(wait.kind = 'join' AND target_thread_id NOT NULL,
                  thread_label(target_thread_id) || ' to end',
                  coalesce(lock_label(lock_id), iif(wait.kind = 'enter', 'a lock', 'another thread'))))
           AS message,
       cite(exiter.dump_id, wait.input_line) || cite(exiter.dump_id, activity.input_line)
       || cite(exiter.dump_id, exiter.input_line)
       || cite(exiter.dump_id,
               (SELECT input_line FROM thread_activity WHERE thread_id = target_thread_id)) AS evidence,
       coalesce(function, '') AS signature
FROM exiting_threads AS exiter
JOIN threads ON threads.id = exiter.thread_id
JOIN waits AS wait USING (thread_id)
JOIN thread_activity AS activity USING (thread_id)
WHERE exiter.dump_id IN frozen_dumps
  AND exiter.dump_id NOT IN (SELECT finding_dumps.dump_id FROM finding_dumps
                             JOIN findings ON id = finding_id WHERE severity <> 'note');

-- The inputs below are synthetic.

-- test: a destructor joins a worker that sleeps
-- expect: ^thread 1 hangs in exit: it waits in stop for thread 2 to end
-- expect-severity: error
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, kind) VALUES (1, 'thread'), (2, 'condition');
--+ INSERT INTO waits (thread_id, lock_id, kind, target_thread_id)
--+ VALUES (1, 1, 'join', 2), (2, 2, 'notify', NULL);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'stop', 'app'), (1, 'exit', 'libc.so.6');

-- test: the worker is still at work
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, kind) VALUES (1, 'thread');
--+ INSERT INTO waits (thread_id, lock_id, kind, target_thread_id) VALUES (1, 1, 'join', 2);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'stop', 'app'), (1, 'exit', 'libc.so.6');

-- test: a backtrace of every thread
-- expect: it waits in stop \(a.c:4\) for another thread, and no other
--| (gdb) thread apply all bt
--| Thread 2 (LWP 8):
--| #0  0x00007f0000003000 in pthread_cond_wait () from /lib/libc.so.6
--| Thread 1 (LWP 7):
--| #0  0x00007f0000002000 in pthread_join () from /lib/libc.so.6
--| #1  0x0000000000401010 in stop () at a.c:4
--| #2  0x00007f0000001000 in exit () from /lib/libc.so.6

-- test: the same stacks, which may be an excerpt
-- expect-none
--| Thread 2 (LWP 8):
--| #0  0x00007f0000003000 in pthread_cond_wait () from /lib/libc.so.6
--| Thread 1 (LWP 7):
--| #0  0x00007f0000002000 in pthread_join () from /lib/libc.so.6
--| #1  0x0000000000401010 in stop () at a.c:4
--| #2  0x00007f0000001000 in exit () from /lib/libc.so.6
