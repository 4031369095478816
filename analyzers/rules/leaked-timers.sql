-- rule: leaked-timers
-- title: The signal quota is full, perhaps of leaked timers
-- severity: warning
-- applies-to: native_stack_dumps
-- param: min_timers = 32
--
-- Each POSIX timer and each queued signal counts against one quota, RLIMIT_SIGPENDING, which all of
-- a user's processes share. A core holds neither. But when the quota is full, the kernel cannot
-- record who sent a signal, and abort() leaves a sender of 0. Another process may free a place
-- just before that, so timer_create's own EAGAIN counts too. glibc lists its SIGEV_THREAD timers,
-- so only for those is there a count. A backtrace shows at most that the abort came from a line
-- that calls timer_create, or what the program said of that call.
--
-- advice: To prove a leak, look at the live process before it fails: in /proc/PID/timers a leaked
--   timer stays listed, often aimed at a thread that has ended. SigQ in /proc/PID/status shows
--   how full the quota is.
-- false-positives: Queued real-time signals, or another process of the same user, can fill the quota.
--   Where a backtrace does not show the error, timer_create may have been given a bad argument.

WITH facts AS (
    SELECT crashes.*, threads.id AS thread_id, errno,
           (SELECT count(*) FROM timers WHERE dump_id = crashes.dump_id) AS timer_count,
           (SELECT count(*) FROM threads AS other WHERE other.dump_id = crashes.dump_id) AS thread_count,
           (SELECT callback FROM timers WHERE dump_id = crashes.dump_id
            GROUP BY callback ORDER BY count(*) DESC) AS callback
    FROM crashes CROSS JOIN threads USING (dump_id)
    WHERE is_current AND origin = 'thread'
      AND ((signal_code = 0 AND sender = 0)
           OR (failed_call = 'timer_create' AND (errno = 11 OR dump_id IN backtrace_dumps)))),

weighed AS (
    SELECT *, timer_count >= max(:min_timers, 2 * thread_count) AS has_count FROM facts)

SELECT thread_id AS victim_id, 'quota' AS key,
       iif(has_count OR failed_call NOT NULL OR coalesce(errno, 11) = 11, 'warning', 'note') AS severity,
       iif(has_count, 'likely', 'possible') AS confidence,
       format('The user''s signal quota %s full when %s aborted',
              iif(errno IS NULL AND sender IS NULL, 'may have been', 'was'), thread_label(thread_id))
       || CASE WHEN failed_call NOT NULL AND errno IS NULL AND sender IS NULL
                   THEN format(' at a call of %s', failed_call)
               WHEN failed_call NOT NULL
                   THEN format(' because %s failed%s', failed_call, iif(errno = 11, ' with EAGAIN', ''))
               WHEN errno = 11 THEN ', and its last error was EAGAIN'
               ELSE '' END
       || iif(has_count,
              format('; glibc lists %d live timers%s in a process of %d threads', timer_count,
                     coalesce(', such as for ' || callback || ',', ''), thread_count),
              '; timers and queued signals both count against it, and a '
              || iif(dump_id IN backtrace_dumps, 'backtrace', 'core')
              || ' does not show which filled it') AS message,
       cite(dump_id, place_line)
       || cite(dump_id, signal_line,
               iif(sender = 0,
                   format('%s has code 0 and sender 0: the kernel had no room to record them', signal_name),
                   ''))
       || iif(has_count,
              cite(dump_id, (SELECT min(input_line) FROM timers WHERE dump_id = weighed.dump_id)), '')
           AS evidence,
       '' AS signature
FROM weighed;

-- The inputs below are synthetic.

-- test: a full quota, and a timer that could not be made
-- expect: full when thread 1 aborted because timer_create failed with EAGAIN; .* does not show which
-- expect-severity: warning
-- expect-confidence: possible
--+ INSERT INTO threads (id, is_current, errno) VALUES (1, 1, 11);
--+ INSERT INTO crashes (signal_name, origin, signal_code, sender, failed_call)
--+ VALUES ('SIGABRT', 'thread', 0, 0, 'timer_create');

-- test: a count from glibc's list
-- expect: glibc lists 100 live timers
-- expect-confidence: likely
--+ INSERT INTO threads (id, is_current, errno) VALUES (1, 1, 11);
--+ INSERT INTO crashes (signal_name, origin, signal_code, sender)
--+ VALUES ('SIGABRT', 'thread', 0, 0);
--+ WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 100)
--+ INSERT INTO timers (kernel_id) SELECT i FROM n;

-- test: a stale EAGAIN, with room in the quota
-- expect-none
--+ INSERT INTO threads (id, is_current, errno) VALUES (1, 1, 11);
--+ INSERT INTO crashes (signal_name, origin, signal_code, sender)
--+ VALUES ('SIGABRT', 'thread', -6, 7);

-- test: SIGABRT from outside the PID namespace has no sender either
-- expect-none
--+ INSERT INTO threads (id, is_current, errno) VALUES (1, 1, 11);
--+ INSERT INTO crashes (signal_name, origin, signal_code, sender)
--+ VALUES ('SIGABRT', 'outside', 0, 0);

-- test: a place came free before the abort
-- expect: because timer_create failed with EAGAIN
--+ INSERT INTO threads (id, is_current, errno) VALUES (1, 1, 11);
--+ INSERT INTO crashes (signal_name, origin, signal_code, sender, failed_call)
--+ VALUES ('SIGABRT', 'thread', -6, 1, 'timer_create');

-- test: gdb lists the line that aborted
-- expect: may have been full when .* aborted at a call of timer_create
-- expect-severity: warning
-- expect-confidence: possible
--| #0  0x00007f0000001000 in abort () from /lib/libc.so.6
--| #1  0x0000000000401000 in start_timer () at a.c:9
--| 9       if (timer_create(clock, &event, &id) != 0) abort();

-- test: a function that is only named for timers
-- expect-none
--| #0  0x00007f0000001000 in abort () from /lib/libc.so.6
--| #1  0x0000000000401000 in start_timer () at a.c:9
--| 9       if (period < 0) abort();
