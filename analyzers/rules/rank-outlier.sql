-- rule: rank-outlier
-- title: Most MPI ranks wait in one collective call, and a few are elsewhere
-- severity: warning
-- applies-to: native_stack_dumps
-- looks-for: mpi-collective
-- param: min_waiting = 2
--
-- Give a core or backtrace of each rank. More than half must be in one collective. A core that is
-- in no MPI call counts as a rank if it is of the same program, and such a backtrace always does.
-- Ranks arrive at different times, so one that is still at work is a note, until two of its dumps
-- have it in one function. One that has crashed, or waits in MPI or for a thread, is a warning.
--
-- advice: Find why these ranks took another path: an error that only they met, a branch on the rank,
--   or a message that was never sent. Every rank must make the same collective calls in one order.
-- false-positives: The ranks may use different communicators, or have been dumped at different
--   moments of a run that goes on.

WITH snapshots AS MATERIALIZED (
    SELECT dump_id, path,
           (SELECT name FROM modules WHERE dump_id = dumps.id AND is_executable) AS program
    FROM native_stack_dumps
    JOIN dump_series USING (dump_id)
    JOIN dumps ON dumps.id = dump_id
    WHERE sequence NOT NULL AND next_id IS NULL),

-- The outermost MPI call of each thread, under its name in the standard.
calls AS MATERIALIZED (
    SELECT thread_id, dump_id, max(depth) AS depth, input_line AS call_line,
           regexp_capture(function, '^P?(MPI_\w+)') AS call,
           location_id IN (SELECT location_id FROM named_locations WHERE list = 'mpi-collective')
               AS is_collective
    FROM snapshots
    CROSS JOIN named_frames USING (dump_id)
    CROSS JOIN places USING (location_id)
    WHERE list IN ('mpi-call', 'mpi-collective')
    GROUP BY thread_id),

-- A rank is seen through its thread in a collective, else in MPI, else the crashed or main one.
ranks AS MATERIALIZED (
    SELECT * FROM (
        SELECT snapshots.*, threads.id AS thread_id, native_stack_id, state, is_current, call,
               is_collective, call_line, depth,
               row_number() OVER (PARTITION BY snapshots.dump_id
                                  ORDER BY is_collective DESC, is_current DESC, native_id, threads.id)
                   AS choice
        FROM snapshots
        CROSS JOIN threads USING (dump_id)
        LEFT JOIN calls ON calls.thread_id = threads.id
        WHERE native_stack_id NOT NULL)
    WHERE choice = 1),

collective AS MATERIALIZED (
    SELECT call, count(*) AS waiting_count, min(thread_id) AS example_id
    FROM ranks
    WHERE is_collective
    GROUP BY call
    ORDER BY waiting_count DESC LIMIT 1),

outliers AS MATERIALIZED (
    SELECT ranks.*
    FROM ranks, collective
    WHERE ranks.call IS NOT collective.call
      AND (ranks.call NOT NULL OR program IS NULL
           OR program IN (SELECT program FROM ranks WHERE call = (SELECT call FROM collective)))),

facts AS MATERIALIZED (
    SELECT outliers.*, frame.function, frame.input_line,
           format('%s (%s)', iif(path IN (SELECT path FROM snapshots GROUP BY path HAVING count(*) > 1),
                                 format('line %d of %s', frame.input_line, base_name(path)),
                                 base_name(path)),
                  coalesce(call || ' from ', '') || coalesce(frame.function, 'unknown code')) AS label,
           CASE WHEN call NOT NULL OR waits_for NOT NULL THEN 1
                WHEN outliers.dump_id IN (SELECT dump_id FROM crashes WHERE origin IS NOT 'outside') THEN 1
                ELSE EXISTS (SELECT 1 FROM thread_progress
                             JOIN native_threads AS before ON before.thread_id = previous_id
                             WHERE thread_progress.thread_id = outliers.thread_id
                               AND elapsed_seconds >= 5 AND before.function = frame.function)
           END AS is_stuck
    FROM outliers
    CROSS JOIN native_threads USING (thread_id)
    LEFT JOIN (SELECT thread_id AS owner_id, depth AS frame_depth, function, input_line FROM frames)
        AS frame ON owner_id = outliers.thread_id AND frame_depth = coalesce(depth + 1, own_depth)
    ORDER BY is_stuck DESC, outliers.dump_id),

summary AS (
    SELECT count(*) AS outlier_count, name_list(label) AS labels, max(is_stuck) AS is_stuck FROM facts)

SELECT first.thread_id, iif(summary.is_stuck, 'warning', 'note') AS severity, 'possible' AS confidence,
       format('%d of %d ranks wait in %s, and %s %s elsewhere', waiting_count,
              waiting_count + outlier_count, collective.call, labels, iif(outlier_count = 1, 'is', 'are'))
           AS message,
       (SELECT group_concat(cite(dump_id, call_line) || cite(dump_id, input_line), '')
        FROM (SELECT * FROM facts LIMIT 4))
       || (SELECT cite(dump_id, call_line, format('%d ranks wait like this one', waiting_count))
           FROM ranks WHERE thread_id = example_id) AS evidence,
       iif(summary.is_stuck, NULL, 'Dump every rank again in a minute. If these have not moved, find '
                                   || 'what keeps them; if they have, the work is unevenly shared.')
           AS advice,
       format('%s %s %s', collective.call, first.call, first.function) AS signature
FROM collective, summary, (SELECT * FROM facts LIMIT 1) AS first
WHERE waiting_count >= :min_waiting AND waiting_count > outlier_count;

-- The inputs below are synthetic.

-- test: one rank waits for a message
-- expect: ^2 of 3 ranks wait in MPI_Allreduce, and .*\(MPI_Recv from read_halo\) is elsewhere$
-- expect-severity: warning
--| PID 701 - process
--| TID 701:
--| #0  0x00007f0000001000 PMPI_Allreduce
--| #1  0x00007f0000001100 sum_residual
--| PID 702 - process
--| TID 702:
--| #0  0x00007f0000001000 PMPI_Allreduce
--| #1  0x00007f0000001100 sum_residual
--| PID 703 - process
--| TID 703:
--| #0  0x00007f0000001000 PMPI_Recv
--| #1  0x00007f0000001100 read_halo

-- test: one is still at work
-- expect: \(relax\) is elsewhere$
-- expect-severity: note
--| PID 701 - process
--| TID 701:
--| #0  0x00007f0000001000 PMPI_Allreduce
--| #1  0x00007f0000001100 sum_residual
--| PID 702 - process
--| TID 702:
--| #0  0x00007f0000001000 PMPI_Allreduce
--| #1  0x00007f0000001100 sum_residual
--| PID 703 - process
--| TID 703:
--| #0  0x00007f0000001000 relax
--| #1  0x00007f0000001100 main

-- test: all are in the collective
-- expect-none
--| PID 701 - process
--| TID 701:
--| #0  0x00007f0000001000 PMPI_Allreduce
--| #1  0x00007f0000001100 sum_residual
--| PID 702 - process
--| TID 702:
--| #0  0x00007f0000001000 PMPI_Allreduce
--| #1  0x00007f0000001100 sum_residual
