-- rule: contention
-- title: One thread holds up many
-- severity: warning
-- needs: lock_records
-- after: crash, non-progressing-loop, long-compile, gc-blocked-by-compile, unowned-lock-waited
-- param: min_blocked = 5
--
-- The root of a wait chain is reported once, and all the threads behind it are its victims. Idle
-- threads that take turns at a socket or a work queue are no contention.
--
-- advice: Take a second javacore. If the same thread still holds the lock, find out what keeps it
--   there; if another does, the lock is a bottleneck and should be held for less time.
-- false-positives: A busy lock can have a long queue for an instant.

WITH roots AS MATERIALIZED (
    SELECT root_blockers.*, activity, place, function, depth, thread_activity.input_line AS frame_line
    FROM root_blockers
    JOIN thread_activity USING (thread_id)
    JOIN threads ON threads.id = thread_id
    JOIN dumps ON dumps.id = threads.dump_id
    WHERE blocked_count >= :min_blocked
      -- An owner that no longer exists is for unowned-lock-waited.
      AND (listed OR NOT threads_complete OR world_stopped IS NOT 1)),

queues AS (
    SELECT root_id, lock_id, edge.kind, count(*) AS length, min(waiter.function) AS site,
           min(edge.input_line) AS wait_line,
           min(coalesce(waiter.activity, '') IN ('waiting for work', 'waiting for a connection')
               OR (roots.activity IN ('waiting for a connection', 'in a selector')
                   AND EXISTS (SELECT 1 FROM frames
                               WHERE frames.thread_id = root_id AND frames.function = waiter.function
                                 AND frames.depth <= roots.depth + 1))) IS 1 AS takes_turns
    FROM roots
    CROSS JOIN wait_chains ON root_id = roots.thread_id AND distance = 1
    CROSS JOIN wait_graph AS edge ON edge.thread_id = wait_chains.thread_id
    CROSS JOIN thread_activity AS waiter ON waiter.thread_id = edge.thread_id
    GROUP BY root_id, lock_id),

longest_queues AS (
    SELECT root_id, lock_id, kind, site, wait_line, max(length) AS length
    FROM queues WHERE NOT takes_turns GROUP BY root_id),

facts AS (
    SELECT roots.*, queue.*, locks.name AS lock_name, locks.input_line AS lock_line,
           progress.elapsed_seconds,
           progress.same_stack IS 1
               AND EXISTS (SELECT 1 FROM wait_chains WHERE root_id = progress.previous_id)
               AS has_persisted,
           coalesce((SELECT threads_complete FROM dumps WHERE id = next_id), 0)
               AND next_id NOT IN (SELECT dump_id FROM roots) AS has_cleared
    FROM roots
    JOIN longest_queues AS queue ON queue.root_id = roots.thread_id
    JOIN locks ON locks.id = queue.lock_id
    JOIN dump_series ON dump_series.dump_id = roots.dump_id
    LEFT JOIN thread_progress AS progress ON progress.thread_id = roots.thread_id),

verdicts AS MATERIALIZED (
    -- A busy lock changes hands, so between dumps the problem is known by the lock and the place.
    SELECT *, format('%s at %s', lock_name, site) AS signature,
           row_number() OVER (PARTITION BY dump_id, lock_name, site ORDER BY blocked_count DESC)
               AS rank,
           format('%s holds up %d %s: it %s', thread_label(thread_id), blocked_count,
                  iif(blocked_count = 1, 'thread', 'threads'),
                  iif(kind = 'initialize', 'is initialising a class', 'owns ' || lock_label(lock_id)))
           || coalesce(' and is ' || activity || coalesce(' in ' || place, ''), '')
           || CASE WHEN has_cleared THEN '; the queue had cleared by the next dump'
                   WHEN has_persisted
                       THEN format(', as it was %s before', format_duration(elapsed_seconds))
                   ELSE '' END AS message,
           (SELECT min(finding_id) FROM finding_threads JOIN findings ON id = finding_id
            WHERE finding_threads.thread_id = facts.thread_id AND severity <> 'note'
              AND rule REGEXP '^(crash|non-progressing-loop|long-compile|gc-blocked|unowned-lock)')
               AS caused_by
    FROM facts)

SELECT signature || rank AS key, verdicts.thread_id, wait_chains.thread_id AS victim_id, message,
       CASE WHEN has_cleared THEN 'possible'
            WHEN has_persisted OR caused_by NOT NULL OR activity <> 'running' THEN 'likely'
            ELSE 'possible' END AS confidence,
       cite(verdicts.dump_id, lock_line) || cite(verdicts.dump_id, frame_line)
       || cite(verdicts.dump_id, wait_line,
               format('%d %s for it%s', length, iif(length = 1, 'thread waits', 'threads wait'),
                      coalesce(' in ' || site, ''))) AS evidence,
       caused_by, signature
FROM verdicts
JOIN wait_chains ON wait_chains.root_id = verdicts.thread_id;

-- The inputs below are synthetic.

-- test: five threads behind one that reads from a socket
-- expect: ^holder holds up 5 threads: .* reading from a socket in app.Dao.load \(Dao.java:7\)$
-- expect-severity: warning
-- expect-confidence: likely
--| 3LKMONOBJECT app/Pool@0x10: Flat locked by "holder" (J9VMThread:0x1), entry count 1
--| 3LKWAITER "w1" (J9VMThread:0x11)
--| 3LKWAITER "w2" (J9VMThread:0x12)
--| 3LKWAITER "w3" (J9VMThread:0x13)
--| 3LKWAITER "w4" (J9VMThread:0x14)
--| 3LKWAITER "w5" (J9VMThread:0x15)
--| 3XMTHREADINFO "holder" J9VMThread:0x1, state:R
--| 4XESTACKTRACE at java/net/SocketInputStream.socketRead0(Native Method)
--| 4XESTACKTRACE at app/Dao.load(Dao.java:7)

-- test: threads behind other waiters count
-- expect: ^holder holds up 5 threads
--| 3LKMONOBJECT app/Pool@0x10: Flat locked by "holder" (J9VMThread:0x1), entry count 1
--| 3LKWAITER "w1" (J9VMThread:0x11)
--| 3LKWAITER "w2" (J9VMThread:0x12)
--| 3LKWAITER "w3" (J9VMThread:0x13)
--| 3LKMONOBJECT app/Cache@0x20: Flat locked by "w1" (J9VMThread:0x11), entry count 1
--| 3LKWAITER "x1" (J9VMThread:0x21)
--| 3LKWAITER "x2" (J9VMThread:0x22)

-- test: four threads are too few
-- expect-none
--| 3LKMONOBJECT app/Pool@0x10: Flat locked by "holder" (J9VMThread:0x1), entry count 1
--| 3LKWAITER "w1" (J9VMThread:0x11)
--| 3LKWAITER "w2" (J9VMThread:0x12)
--| 3LKWAITER "w3" (J9VMThread:0x13)
--| 3LKWAITER "w4" (J9VMThread:0x14)

-- test: idle threads that take turns to poll
-- expect-none
--| 3LKMONOBJECT app/Pool@0x10: Flat locked by "holder" (J9VMThread:0x1), entry count 1
--| 3LKWAITER "w1" (J9VMThread:0x11)
--| 3LKWAITER "w2" (J9VMThread:0x12)
--| 3LKWAITER "w3" (J9VMThread:0x13)
--| 3LKWAITER "w4" (J9VMThread:0x14)
--| 3LKWAITER "w5" (J9VMThread:0x15)
--| 3XMTHREADINFO "holder" J9VMThread:0x1, state:R
--| 4XESTACKTRACE at app/Muxer.poll(Native Method)
--| 4XESTACKTRACE at app/Muxer.serve(Muxer.java:8)
--| 3XMTHREADINFO "w1" J9VMThread:0x11, state:B
--| 4XESTACKTRACE at app/Muxer.serve(Muxer.java:7)
--| 3XMTHREADINFO "w2" J9VMThread:0x12, state:B
--| 4XESTACKTRACE at app/Muxer.serve(Muxer.java:7)
--| 3XMTHREADINFO "w3" J9VMThread:0x13, state:B
--| 4XESTACKTRACE at app/Muxer.serve(Muxer.java:7)
--| 3XMTHREADINFO "w4" J9VMThread:0x14, state:B
--| 4XESTACKTRACE at app/Muxer.serve(Muxer.java:7)
--| 3XMTHREADINFO "w5" J9VMThread:0x15, state:B
--| 4XESTACKTRACE at app/Muxer.serve(Muxer.java:7)

-- test: threads that wait to be notified
-- expect-none
--| 3LKMONOBJECT app/Queue@0x10: Flat locked by "producer" (J9VMThread:0x1), entry count 1
--| 3LKWAITNOTIFY "w1" (J9VMThread:0x11)
--| 3LKWAITNOTIFY "w2" (J9VMThread:0x12)
--| 3LKWAITNOTIFY "w3" (J9VMThread:0x13)
--| 3LKWAITNOTIFY "w4" (J9VMThread:0x14)
--| 3LKWAITNOTIFY "w5" (J9VMThread:0x15)
