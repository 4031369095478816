-- rule: deadlock.signal-handler
-- title: A signal handler has re-entered the allocator, or another part of the C library
-- severity: error
-- applies-to: signal_frames
--
-- The allocator's locks record no owner. But a thread that sleeps on one in a signal handler, with
-- the allocator also below the signal on its stack, holds that lock itself. Where names are missing, or
-- the lock is another one, the same is likely if no other thread can run.
--
-- advice: Call only async-signal-safe functions in a handler (see signal-safety(7)): set a flag or
--   write to a pipe, and do the work outside it.
-- false-positives: The interrupted call may not have held the lock, and another thread may, for
--   an instant.

WITH sleepers AS MATERIALIZED (
    SELECT waits.*, locks.kind AS lock_kind, signal.depth AS signal_depth,
           signal.input_line AS signal_line,
           (SELECT input_line FROM frames WHERE thread_id = waits.thread_id AND depth = signal.depth - 1)
               AS handler_line,
           (SELECT input_line FROM frames WHERE thread_id = waits.thread_id AND depth = signal.depth + 1)
               AS below_line,
           (SELECT format('%s', function) FROM thread_activity WHERE thread_id = waits.thread_id) AS handler
    FROM native_stack_dumps
    CROSS JOIN waits USING (dump_id)
    -- A backtrace may not show which lock it is.
    LEFT JOIN locks ON locks.id = lock_id
    CROSS JOIN frames AS signal USING (thread_id)
    WHERE waits.kind = 'enter' AND coalesce(owner_state, 'unknown') = 'unknown' AND signal.is_signal
      AND signal.depth < 100),

reentries AS (
    SELECT sleepers.*, upper.function AS called, upper.input_line AS called_line,
           lower.function AS interrupted, lower.input_line AS interrupted_line
    FROM sleepers
    CROSS JOIN frames AS upper
        ON upper.thread_id = sleepers.thread_id
       AND upper.depth = (SELECT max(depth) FROM named_frames
                          WHERE thread_id = sleepers.thread_id AND list = 'libc-allocator'
                            AND depth < signal_depth)
    CROSS JOIN frames AS lower
        ON lower.thread_id = sleepers.thread_id
       AND lower.depth = (SELECT max(depth) FROM named_frames
                          WHERE thread_id = sleepers.thread_id AND list = 'libc-allocator'
                            AND depth BETWEEN signal_depth AND signal_depth + 8))

SELECT reentries.thread_id, other.thread_id AS victim_id, reentries.lock_id,
       format('%s is deadlocked: a signal handler called %s while the thread was inside %s, and '
              || 'waits for the allocator''s lock', thread_label(reentries.thread_id),
              api_name(called), api_name(interrupted)) AS message,
       cite(reentries.dump_id, reentries.input_line) || cite(reentries.dump_id, called_line)
       || cite(reentries.dump_id, handler_line) || cite(reentries.dump_id, signal_line, 'the signal')
       || cite(reentries.dump_id, interrupted_line) AS evidence,
       handler AS signature
FROM reentries
LEFT JOIN waits AS other USING (lock_id)

UNION ALL
SELECT sleepers.thread_id, other.thread_id, sleepers.lock_id,
       format('%s is deadlocked in a signal handler: it waits for %s, %s, and no other thread can run',
              thread_label(sleepers.thread_id), coalesce(lock_label(lock_id), 'a lock'),
              iif(sleepers.dump_id IN backtrace_dumps, 'whose owner is not shown',
                  'which records no owner')),
       cite(sleepers.dump_id, sleepers.input_line) || cite(sleepers.dump_id, handler_line)
       || cite(sleepers.dump_id, signal_line, 'the signal') || cite(sleepers.dump_id, below_line),
       handler
FROM sleepers
LEFT JOIN waits AS other USING (lock_id)
WHERE sleepers.dump_id IN frozen_dumps AND sleepers.lock_kind IS NOT 'rwlock'
  AND NOT EXISTS (SELECT 1 FROM reentries
                  WHERE lock_id = sleepers.lock_id OR thread_id = sleepers.thread_id);

-- The inputs below are synthetic.

-- test: malloc on both sides of a signal
-- expect: called malloc while the thread was inside free
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO locks (id, kind) VALUES (1, 'futex');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'malloc', 'libc.so.6'), (1, 'on_alarm', 'app');
--+ INSERT INTO frames (thread_id, module, is_signal) VALUES (1, 'libc.so.6', 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, '__GI___libc_free', 'libc.so.6'), (1, 'main', 'app');

-- test: a handler that interrupted other code, while another thread runs
-- expect-none
--+ INSERT INTO threads (id) VALUES (1), (2);
--+ INSERT INTO locks (id, kind) VALUES (1, 'futex');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'malloc', 'libc.so.6'), (1, 'on_alarm', 'app');
--+ INSERT INTO frames (thread_id, module, is_signal) VALUES (1, 'libc.so.6', 1);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'main', 'app');

-- test: a backtrace that gives no address for the lock
-- expect: called malloc while the thread was inside free
--| #0  0x00007f0000001000 in __lll_lock_wait_private () from /lib/libc.so.6
--| #1  0x00007f0000002000 in malloc () from /lib/libc.so.6
--| #2  0x0000000000401000 in on_alarm ()
--| #3  <signal handler called>
--| #4  0x00007f0000003000 in free () from /lib/libc.so.6

-- test: one stack does not show that no other thread can run
-- expect-none
--| #0  0x00007f0000001000 in __lll_lock_wait_private () from /lib/libc.so.6
--| #1  0x00007f0000002000 in malloc () from /lib/libc.so.6
--| #2  0x0000000000401000 in on_alarm ()
--| #3  <signal handler called>
--| #4  0x0000000000401100 in main ()
