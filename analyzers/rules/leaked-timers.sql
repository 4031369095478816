-- rule: leaked-timers
-- title: POSIX timers are leaked, or the signal quota is full, perhaps of them
-- severity: warning
-- applies-to: native_stack_dumps
-- param: min_orphans = 5
-- param: min_growth = 10
-- param: min_timers = 32
--
-- Each POSIX timer and each queued signal counts against one quota, RLIMIT_SIGPENDING, which all of
-- a user's processes share. /proc lists the timers. One that aims at a thread that has ended can
-- never fire again, and min_orphans of those prove a leak. A list that is not of the same moment as
-- the threads must have that many more than there are threads. A leak is likely if every sample has
-- all the timers of the one before, and they outgrow the threads by min_growth.
--
-- A core holds neither the list nor the quota. But when the quota is full, the kernel cannot
-- record who sent a signal, and abort() leaves a sender of 0. Another process may free a place
-- just before that, so timer_create's own EAGAIN counts too. glibc lists its SIGEV_THREAD timers,
-- so only for those is there a count. A backtrace shows at most that the abort came from a line
-- that calls timer_create, or what the program said of that call.
--
-- advice: To prove a leak, take the live process before it fails, with triage capture PID, or as it
--   fails, with triage run --catch-signals. Or copy /proc/PID/timers and status beside its core.
-- false-positives: Queued real-time signals, or another process of the same user, can fill the quota.
--   Where a backtrace does not show the error, timer_create may have been given a bad argument. A
--   program may delete its threads' timers only after it has joined them all. One that is starting
--   up may make many timers that it will need.

WITH counts AS MATERIALIZED (
    SELECT dumps.id AS dump_id, dumps.process_id, sequence, is_superseded, previous_id, uptime_seconds,
           status.timer_count NOT NULL AS is_listed, queued_signals, signal_quota, quota_line,
           kind = 'capture' AND world_stopped AS is_of_one_moment,
           (SELECT count(*) FROM timers WHERE dump_id = dumps.id) AS timer_count,
           (SELECT count(*) FROM timers WHERE dump_id = dumps.id AND NOT target_exists) AS orphan_count,
           (SELECT count(DISTINCT target_id) FROM timers WHERE dump_id = dumps.id AND NOT target_exists)
               AS lost_thread_count,
           max((SELECT count(*) FROM threads WHERE dump_id = dumps.id), coalesce(status.thread_count, 0))
               AS thread_count,
           (SELECT callback FROM timers WHERE dump_id = dumps.id
            GROUP BY callback ORDER BY count(*) DESC) AS callback,
           -- No dump shows who made a timer, so only the program tells one leak from another.
           (SELECT format('%s', min(value)) FROM properties WHERE dump_id = dumps.id AND name = 'Program')
               AS signature
    FROM dumps
    CROSS JOIN dump_series ON dump_series.dump_id = dumps.id
    LEFT JOIN process_status AS status ON status.dump_id = dumps.id
    WHERE status.timer_count NOT NULL OR dumps.id IN (SELECT dump_id FROM crashes)),

aborts AS MATERIALIZED (
    SELECT crashes.*, threads.id AS thread_id, errno
    FROM crashes CROSS JOIN threads USING (dump_id)
    WHERE is_current AND origin = 'thread'
      AND ((signal_code = 0 AND sender = 0)
           OR (failed_call = 'timer_create' AND (errno = 11 OR dump_id IN backtrace_dumps)))),

proved AS MATERIALIZED (
    SELECT * FROM counts
    WHERE NOT is_superseded
      AND iif(is_of_one_moment, orphan_count, lost_thread_count - thread_count) >= :min_orphans),

-- Timer ids are not used again, so one that is missing has been deleted.
growing AS MATERIALIZED (
    SELECT last.*, first.dump_id AS first_id, first.timer_count AS first_count,
           last.uptime_seconds - first.uptime_seconds AS seconds
    FROM counts AS last JOIN counts AS first ON first.process_id = last.process_id AND first.sequence = 1
    WHERE NOT last.is_superseded AND last.is_listed AND first.is_listed
      AND last.dump_id NOT IN (SELECT dump_id FROM proved UNION SELECT dump_id FROM aborts)
      AND last.timer_count - first.timer_count - max(last.thread_count - first.thread_count, 0) >= :min_growth
      AND NOT EXISTS (SELECT 1 FROM counts AS step JOIN counts AS before ON before.dump_id = step.previous_id
                      WHERE step.process_id = last.process_id
                        AND (step.timer_count <= before.timer_count
                             OR EXISTS (SELECT kernel_id FROM timers WHERE dump_id = before.dump_id
                                        EXCEPT SELECT kernel_id FROM timers WHERE dump_id = step.dump_id)))),

-- A full list with few timers in it clears them.
suspected AS (
    SELECT *, timer_count >= max(:min_timers, 2 * thread_count) AS has_count
    FROM aborts JOIN counts USING (dump_id)
    WHERE dump_id NOT IN (SELECT dump_id FROM proved) AND (has_count OR NOT is_listed))

SELECT dump_id, thread_id AS victim_id, 'quota' AS key,
       iif(thread_id NOT NULL OR queued_signals >= signal_quota, 'error', 'warning') AS severity,
       'proved' AS confidence,
       format('%,d of %,d timers aim at threads that no longer exist', orphan_count, timer_count)
       || CASE WHEN queued_signals >= signal_quota
                   THEN format('; the user''s signal quota of %,d is full', signal_quota)
               WHEN signal_quota NOT NULL
                   THEN format('; %,d of the user''s signal quota of %,d are in use', queued_signals,
                               signal_quota)
               ELSE '' END
       || iif(thread_id IS NULL, '',
              format(', and %s aborted', thread_label(thread_id))
              || coalesce(' because ' || failed_call || ' failed', '')) AS message,
       cite(dump_id, quota_line)
       || (SELECT group_concat(cite(dump_id, input_line,
                                    format('timer %d aims at thread %d, which has ended', kernel_id, target_id)), '')
           FROM (SELECT * FROM timers WHERE dump_id = proved.dump_id AND NOT target_exists LIMIT 3))
           AS evidence,
       'Call timer_delete for a thread''s timer on every path by which the thread ends, for instance from '
       || 'a destructor of a pthread key.' AS advice,
       signature
FROM proved LEFT JOIN aborts USING (dump_id)

UNION ALL
SELECT dump_id, NULL, 'quota', 'warning', 'likely',
       format('Timers are piling up: from %,d to %,d%s, and none was deleted', first_count, timer_count,
              coalesce(' in ' || format_duration(seconds), ''))
       || iif(signal_quota IS NULL, '', format('; the user''s signal quota is %,d', signal_quota)),
       cite(first_id, (SELECT quota_line FROM counts WHERE dump_id = first_id)) || cite(dump_id, quota_line)
       || cite(dump_id, (SELECT min(input_line) FROM timers WHERE dump_id = growing.dump_id)),
       'Find the call of timer_create that has no timer_delete. Capture again later, to see whether the count levels off.',
       signature
FROM growing

UNION ALL
SELECT dump_id, thread_id, 'quota',
       iif(has_count OR failed_call NOT NULL OR coalesce(errno, 11) = 11, 'warning', 'note'),
       iif(has_count, 'likely', 'possible'),
       format('The user''s signal quota %s full when %s aborted',
              iif(errno IS NULL AND sender IS NULL, 'may have been', 'was'), thread_label(thread_id))
       || CASE WHEN failed_call NOT NULL AND errno IS NULL AND sender IS NULL
                   THEN format(' at a call of %s', failed_call)
               WHEN failed_call NOT NULL
                   THEN format(' because %s failed%s', failed_call, iif(errno = 11, ' with EAGAIN', ''))
               WHEN errno = 11 THEN ', and its last error was EAGAIN'
               ELSE '' END
       || iif(has_count,
              format('; %s lists %d live timers%s in a process of %d threads',
                     iif(is_listed, 'the kernel', 'glibc'), timer_count,
                     coalesce(', such as for ' || callback || ',', ''), thread_count),
              '; timers and queued signals both count against it, and a '
              || iif(dump_id IN backtrace_dumps, 'backtrace', 'core')
              || ' does not show which filled it'),
       cite(dump_id, place_line)
       || cite(dump_id, signal_line,
               iif(sender = 0,
                   format('%s has code 0 and sender 0: the kernel had no room to record them', signal_name),
                   ''))
       || iif(has_count,
              cite(dump_id, (SELECT min(input_line) FROM timers WHERE dump_id = suspected.dump_id)), ''),
       iif(is_listed, 'Find the call of timer_create that has no timer_delete.', NULL),
       signature
FROM suspected;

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

-- test: timers that aim at threads that have ended
-- expect: ^20 of 21 timers aim at threads that no longer exist; 21 of the user's signal quota of 200
-- expect-confidence: proved
--+ INSERT INTO process_status (timer_count, queued_signals, signal_quota) VALUES (21, 21, 200);
--+ WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 21)
--+ INSERT INTO timers (kernel_id, target_id, target_exists) SELECT i, i, i = 1 FROM n;

-- test: a copy that was made while other short-lived threads were running
-- expect-none
--+ INSERT INTO dumps (id, kind) VALUES (1, 'core');
--+ INSERT INTO process_status (timer_count, thread_count) VALUES (20, 21);
--+ WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 20)
--+ INSERT INTO timers (kernel_id, target_id, target_exists) SELECT i, i, 0 FROM n;

-- test: a full quota, and few timers in the kernel's list
-- expect-none
--+ INSERT INTO process_status (timer_count, queued_signals, signal_quota) VALUES (0, 200, 200);
--+ INSERT INTO threads (id, is_current, errno) VALUES (1, 1, 11);
--+ INSERT INTO crashes (signal_name, origin, signal_code, sender, failed_call)
--+ VALUES ('SIGABRT', 'thread', 0, 0, 'timer_create');

-- test: timers pile up
-- expect: ^Timers are piling up: from 10 to 40 in 5 s
-- expect-confidence: likely
--+ INSERT INTO dumps (id, process_id, uptime_seconds) VALUES (1, 1, 10), (2, 1, 15);
--+ INSERT INTO process_status (dump_id, timer_count) VALUES (1, 10), (2, 40);
--+ WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 40)
--+ INSERT INTO timers (dump_id, kernel_id) SELECT 2, i FROM n UNION SELECT 1, i FROM n WHERE i <= 10;

-- test: there are more timers, but old ones are deleted
-- expect-none
--+ INSERT INTO dumps (id, process_id, uptime_seconds) VALUES (1, 1, 10), (2, 1, 15);
--+ INSERT INTO process_status (dump_id, timer_count) VALUES (1, 10), (2, 40);
--+ WITH RECURSIVE n (i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 40)
--+ INSERT INTO timers (dump_id, kernel_id) SELECT 2, i + 5 FROM n UNION SELECT 1, i FROM n WHERE i <= 10;
