-- rule: thread-leak
-- title: Threads pile up, or are near their limit
-- severity: warning
-- applies-to: java_dumps
-- after: out-of-memory
-- param: min_growth = 50
-- param: min_threads = 1000
-- param: limit_share = 0.9
--
-- A family is the threads whose names agree up to the first digit. A pool grows when all its threads
-- are busy, so a family leaks if it grows by min_growth, in every interval of three or more dumps,
-- while most of it is idle. Two such dumps are a note, and so are min_threads in one. The largest
-- family is also named when the JVM has limit_share of RLIMIT_NPROC, or could not create a thread.
--
-- advice: Find where these threads are made. An executor, timer or client that is made for each
--   request and never closed is the usual cause.
-- false-positives: A pool starts a thread for each task until it has its core size, even if others
--   are idle.

WITH totals AS MATERIALIZED (
    SELECT dump_id, process_id, (SELECT count(*) FROM threads WHERE dump_id = dumps.id) AS total
    FROM java_dumps JOIN dumps ON id = dump_id),

-- Counting threads is much quicker than sorting their names.
crowded AS (
    SELECT process_id FROM totals
    LEFT JOIN limits ON limits.dump_id = totals.dump_id AND name = 'RLIMIT_NPROC'
    GROUP BY process_id
    HAVING max(total) - min(total) >= :min_growth / 2 OR max(total) >= :min_threads
        OR max(total >= :limit_share * soft)
        OR max(totals.dump_id IN (SELECT dump_id FROM findings WHERE rule = 'out-of-memory'))),

families AS MATERIALIZED (
    SELECT dump_id, regexp_capture(name, '^\D*') AS family, count(*) AS size, max(id) AS thread_id,
           sum(state IN ('waiting', 'parked')) AS resting
    FROM totals CROSS JOIN threads USING (dump_id)
    WHERE process_id IN crowded AND name NOT NULL AND is_virtual IS NOT 1
    GROUP BY dump_id, family),

steps AS (
    SELECT families.*, process_id, sequence, is_superseded, elapsed_seconds, threads_complete,
           size - lag(size) OVER series AS growth,
           row_number() OVER (PARTITION BY dump_id ORDER BY size DESC) AS rank,
           sum(size) OVER (PARTITION BY dump_id) AS total
    FROM families
    JOIN dump_series USING (dump_id)
    JOIN (SELECT id AS dump_id, threads_complete FROM dumps) USING (dump_id)
    WHERE sequence NOT NULL
    WINDOW series AS (PARTITION BY process_id, family ORDER BY sequence)),

trends AS (
    SELECT process_id, family, count(growth) AS intervals, sum(growth) AS growth,
           sum(iif(growth IS NULL, 0, elapsed_seconds)) AS seconds
    FROM steps
    GROUP BY process_id, family
    HAVING min(growth) > 0 AND sum(growth) >= :min_growth AND min(threads_complete)),

facts AS (
    SELECT steps.*, trends.growth AS gained, intervals, seconds, soft, limits.input_line AS limit_line,
           intervals NOT NULL AND resting > size / 2 AS is_growing,
           (rank = 1 AND total >= :limit_share * soft) IS 1 AS is_at_limit,
           iif(rank = 1, (SELECT min(id) FROM findings
                          WHERE rule = 'out-of-memory' AND dump_id = steps.dump_id
                            AND message REGEXP '(?i)(create|fork).* thread'), NULL) AS caused_by
    FROM steps
    LEFT JOIN trends USING (process_id, family)
    LEFT JOIN limits ON limits.dump_id = steps.dump_id AND limits.name = 'RLIMIT_NPROC' AND soft > 0
    WHERE NOT is_superseded)

SELECT family AS key, facts.dump_id, caused_by, family AS signature,
       iif(is_at_limit OR caused_by NOT NULL OR (is_growing AND intervals > 1), 'warning', 'note')
           AS severity,
       iif(is_at_limit OR caused_by NOT NULL, 'likely', 'possible') AS confidence,
       format('%d of %d threads are named %s*', size, total, short_name(family))
       || iif(is_growing, format(', %d more than %s before', gained,
                                 coalesce(format_duration(seconds), 'in the dump')), '')
       || iif(is_at_limit, format('; RLIMIT_NPROC allows the user %d', soft), '') AS message,
       cite(facts.dump_id, threads.input_line) || iif(is_at_limit, cite(facts.dump_id, limit_line), '')
           AS evidence
FROM facts JOIN threads ON threads.id = thread_id
WHERE is_growing OR is_at_limit OR caused_by NOT NULL OR size >= :min_threads;

-- The inputs below are synthetic.

-- test: no thread could be created
-- expect: ^3 of 3 threads are named Timer-\*
-- expect-severity: warning
--| 1TISIGINFO Dump Event "systhrow" (00040000) Detail "java/lang/OutOfMemoryError" "Failed to create a thread: retVal -1073741830, errno 11" received
--| 3XMTHREADINFO "Timer-1" J9VMThread:0x1, state:CW
--| 3XMTHREADINFO "Timer-2" J9VMThread:0x2, state:CW
--| 3XMTHREADINFO "Timer-3" J9VMThread:0x3, state:CW

-- test: the limit is near
-- expect: RLIMIT_NPROC allows the user 3$
-- expect-severity: warning
--| 2CIUSERLIMIT RLIMIT_NPROC 3 3
--| 3XMTHREADINFO "Timer-1" J9VMThread:0x1, state:CW
--| 3XMTHREADINFO "Timer-2" J9VMThread:0x2, state:CW
--| 3XMTHREADINFO "Timer-3" J9VMThread:0x3, state:CW

-- test: it is far
-- expect-none
--| 2CIUSERLIMIT RLIMIT_NPROC 4096 4096
--| 3XMTHREADINFO "Timer-1" J9VMThread:0x1, state:CW
--| 3XMTHREADINFO "Timer-2" J9VMThread:0x2, state:CW
--| 3XMTHREADINFO "Timer-3" J9VMThread:0x3, state:CW
