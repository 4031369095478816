-- rule: thread-leak.native
-- title: A native process could not start a thread, or its threads pile up
-- severity: warning
-- applies-to: native_stack_dumps
-- after: crash
-- param: min_growth = 50
--
-- Native threads seldom have names, so a family is the threads with one stack. It leaks if it grows
-- by min_growth, in every interval of three or more dumps. Two such dumps are a note. std::thread
-- throws std::system_error with the text of EAGAIN when a limit is reached.
--
-- advice: Find where these threads are started, and what should end them. If so many are meant,
--   raise ulimit -u or the container's pids.max, or give them smaller stacks.
-- false-positives: A pool that is still growing to its size. Other code can throw that error.

WITH refusals AS MATERIALIZED (
    SELECT dump_id, thread_id, exception_line,
           EXISTS (SELECT 1 FROM named_frames
                   WHERE thread_id = site.thread_id AND list = 'thread-creation') AS is_seen
    FROM crash_sites AS site
    JOIN crashes USING (dump_id)
    WHERE exception_type GLOB '*system_error'
      AND exception_message GLOB '*Resource temporarily unavailable*'),

families AS MATERIALIZED (
    SELECT dump_id, process_id, sequence, native_stack_id, count(*) AS size, min(id) AS member_id
    FROM native_stack_dumps
    CROSS JOIN dump_series USING (dump_id)
    CROSS JOIN threads USING (dump_id)
    WHERE coalesce(previous_id, next_id) NOT NULL OR dump_id IN (SELECT dump_id FROM refusals)
    GROUP BY dump_id, native_stack_id),

leaks AS (
    SELECT max(sequence), dump_id, member_id, size, count(*) AS dump_count, sum(gain) AS growth
    FROM (SELECT *, size - lag(size) OVER (PARTITION BY process_id, native_stack_id ORDER BY sequence)
                        AS gain
          FROM families)
    GROUP BY process_id, native_stack_id
    HAVING growth >= :min_growth AND sum(gain <= 0) = 0
       AND dump_id IN (SELECT dump_id FROM dump_series WHERE next_id IS NULL))

SELECT refusals.dump_id, refusals.thread_id AS victim_id, 'warning' AS severity,
       iif(is_seen, 'likely', 'possible') AS confidence,
       format('%s %s start a thread: the process has %,d%s', thread_label(refusals.thread_id),
              iif(is_seen, 'could not', 'may have failed to'), total,
              iif(size > 1, format(', and %,d of them are in %s', size, place), '')) AS message,
       cite(refusals.dump_id, exception_line) || iif(size > 1, cite(refusals.dump_id, input_line), '')
           AS evidence,
       (SELECT max(id) FROM findings WHERE dump_id = refusals.dump_id AND rule GLOB 'crash*') AS caused_by,
       format('%s', function) AS signature
FROM refusals
JOIN (SELECT dump_id, member_id, max(size) AS size, sum(size) AS total FROM families GROUP BY dump_id)
    USING (dump_id)
CROSS JOIN thread_activity ON thread_activity.thread_id = member_id

UNION ALL
SELECT leaks.dump_id, NULL, iif(dump_count > 2, 'warning', 'note'), 'possible',
       format('The threads in %s grew from %,d to %,d over %d dumps', place, size - growth, size,
              dump_count),
       cite(leaks.dump_id, input_line), NULL, function
FROM leaks
CROSS JOIN thread_activity ON thread_id = member_id;

-- The inputs below are synthetic.

-- test: std::thread throws
-- expect: ^thread 1 could not start a thread: the process has 1$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, exception_type, exception_message)
--+ VALUES ('SIGABRT', 'thread', 'std::system_error', 'Resource temporarily unavailable');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'std::thread::_M_start_thread()', 'libstdc++.so.6'), (1, 'main', 'app');

-- test: another error of the system
-- expect-none
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, exception_type, exception_message)
--+ VALUES ('SIGABRT', 'thread', 'std::system_error', 'Invalid argument');
