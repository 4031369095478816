-- rule: contention
-- title: One thread holds up many
-- severity: warning
-- applies-to: process_dumps
-- needs: lock_records
-- after: crash, non-progressing-loop, long-compile, gc-blocked-by-compile, unowned-lock-waited
-- after: exit-hang, deadlock, leaked-lock
-- param: min_blocked = 5
-- param: min_stuck_s = 60
--
-- The root of a wait chain is reported once, and all the threads behind it are its victims. Idle
-- threads that take turns at a socket or a work queue are no contention. A queue that is in one
-- dump and gone from the next is only a note. So is one in a core, where a healthy mutex often has
-- one, unless its owner is asleep or two or more cores all show the same owner and queue. Workers
-- that take turns to read in their main loop are a note too. A shorter queue counts if its owner
-- waits for another thread, and has not run for min_stuck_s.
--
-- advice: Take another dump. If the same thread still holds the lock, find out what keeps it
--   there; if another does, the lock is a bottleneck and should be held for less time.
-- false-positives: A busy lock can have a long queue for an instant.

WITH stuck_owners AS (
    SELECT owner.thread_id
    FROM wait_graph AS edge
    CROSS JOIN java_threads AS owner ON owner.thread_id = edge.blocker_id
    CROSS JOIN thread_progress AS waiter ON waiter.thread_id = edge.thread_id
    WHERE edge.is_queued AND waiter.same_stack AND owner.needs_waking AND NOT owner.is_idle
      AND owner.still_seconds >= :min_stuck_s),

roots AS MATERIALIZED (
    SELECT root_blockers.*, identity, state, process_id, activity, function, place, depth,
           thread_activity.input_line AS frame_line,
           (SELECT frame_count FROM stacks WHERE id = java_stack_id) - depth AS height,
           (SELECT count(*) FROM stack_frames JOIN places USING (location_id)
            WHERE stack_id = native_stack_id AND NOT is_library) AS own_frame_count
    FROM root_blockers
    JOIN thread_activity USING (thread_id)
    JOIN threads ON threads.id = thread_id
    JOIN dumps ON dumps.id = threads.dump_id
    WHERE (blocked_count >= :min_blocked OR thread_id IN stuck_owners)
      -- An owner that no longer exists is for unowned-lock-waited.
      AND (listed OR NOT threads_complete OR world_stopped IS NOT 1)
      AND identity NOT IN (SELECT identity FROM findings
                           JOIN finding_threads ON finding_id = findings.id
                           JOIN threads ON threads.id = finding_threads.thread_id
                           WHERE rule = 'leaked-lock' AND role = 'culprit')
      -- A queue that another dump shows to be part of a deadlock is told there.
      AND identity NOT IN (SELECT identity FROM wait_cycles JOIN threads ON id = thread_id)),

queues AS (
    SELECT root_id, lock_id, edge.kind, count(*) AS length,
           iif(min(waiter.function) = max(waiter.function), min(waiter.function), NULL) AS site,
           min(edge.input_line) AS wait_line,
           -- A wait for work deep in a stack is a request that waits for a pooled resource.
           min(waiter.activity IN ('waiting for work', 'waiting for a connection',
                                   'waiting for a datagram') IS 1
               OR ((roots.activity IN ('waiting for a connection', 'waiting for a datagram',
                                       'in a selector')
                    OR (roots.activity = 'waiting for work' AND roots.height <= 6))
                   AND EXISTS (SELECT 1 FROM frames
                               WHERE frames.thread_id = root_id AND frames.function = waiter.function
                                 AND frames.depth <= roots.depth + 1)) IS 1) AS takes_turns
    FROM roots
    CROSS JOIN wait_chains ON root_id = roots.thread_id AND distance = 1
    CROSS JOIN wait_graph AS edge ON edge.thread_id = wait_chains.thread_id
    CROSS JOIN thread_activity AS waiter ON waiter.thread_id = edge.thread_id
    GROUP BY root_id, lock_id),

-- Objects move and a busy lock changes hands, so between dumps a lock is known by its class. For
-- a class that says nothing, the function that entered it is added.
convoys AS MATERIALIZED (
    SELECT roots.*, queue.*, locks.input_line AS lock_line,
           format('%s %s', locks.name, iif(locks.name = 'java.lang.Object', entry.function, ''))
               AS signature,
           (SELECT sum(identity % 1000003) FROM wait_chains JOIN threads ON id = wait_chains.thread_id
            WHERE wait_chains.root_id = roots.thread_id) AS members
    FROM roots
    JOIN (SELECT root_id, lock_id, kind, site, wait_line, max(length) AS length
          FROM queues WHERE NOT takes_turns GROUP BY root_id) AS queue ON root_id = roots.thread_id
    JOIN locks ON locks.id = queue.lock_id
    LEFT JOIN (SELECT lock_id, held_locks.thread_id, max(held_locks.depth), function
               FROM held_locks JOIN frames USING (thread_id, depth)
               WHERE kind = 'java' AND held_locks.thread_id IN (SELECT thread_id FROM roots)
               GROUP BY lock_id, held_locks.thread_id) AS entry
        ON entry.lock_id = locks.id AND entry.thread_id = roots.thread_id),

facts AS (
    SELECT convoys.*, progress.elapsed_seconds,
           row_number() OVER (PARTITION BY convoys.dump_id, signature ORDER BY blocked_count DESC)
               AS rank,
           (series.previous_id, signature) IN (SELECT dump_id, signature FROM convoys) IS 1
               AS was_before,
           progress.same_stack IS 1
               AND EXISTS (SELECT 1 FROM wait_chains WHERE root_id = progress.previous_id)
               AS has_stayed,
           next_is_complete AND (next_id, signature) NOT IN (SELECT dump_id, signature FROM convoys)
               AND NOT EXISTS (SELECT 1 FROM wait_chains AS waiter
                               CROSS JOIN thread_progress AS later
                                   ON later.previous_id = waiter.thread_id
                               CROSS JOIN wait_chains AS still ON still.thread_id = later.thread_id
                               WHERE waiter.root_id = convoys.thread_id) AS has_cleared
    FROM convoys
    JOIN dump_series AS series ON series.dump_id = convoys.dump_id
    LEFT JOIN thread_progress AS progress ON progress.thread_id = convoys.thread_id),

-- Owners that have the same queue in every dump of their process.
lasting AS (
    SELECT identity FROM convoys JOIN dump_series USING (dump_id, process_id)
    GROUP BY identity, members
    HAVING count(sequence) > 1
       AND count(sequence) = (SELECT count(sequence) FROM dump_series
                              WHERE process_id = convoys.process_id)),

verdicts AS MATERIALIZED (
    SELECT *,
           dump_id IN native_dumps AND coalesce(state, 'running') = 'running'
               AND identity NOT IN lasting
           OR (activity = 'waiting to read' AND site = function AND own_frame_count <= 2) IS 1
               AS is_glimpse,
           format('%s holds up %d %s: it %s', thread_label(thread_id), blocked_count,
                  iif(blocked_count = 1, 'thread', 'threads'),
                  iif(kind = 'initialize', 'is initialising a class', 'owns ' || lock_label(lock_id)))
           || coalesce(' and is ' || activity || coalesce(' in ' || place, ''), '')
           || CASE WHEN has_cleared THEN '; the queue had cleared by the next dump'
                   WHEN has_stayed AND elapsed_seconds >= 1
                       THEN format(', as it was %s before', format_duration(elapsed_seconds))
                   ELSE '' END AS message,
           (SELECT min(finding_id) FROM finding_threads JOIN findings ON id = finding_id
            WHERE finding_threads.thread_id = facts.thread_id AND severity <> 'note'
              AND rule REGEXP '^(crash|non-prog|long-comp|gc-blocked|unowned|exit-hang|deadlock)')
               AS caused_by
    FROM facts)

SELECT signature || rank AS key, verdicts.thread_id, wait_chains.thread_id AS victim_id, message,
       iif(is_glimpse OR (has_cleared AND NOT was_before), 'note', 'warning') AS severity,
       iif(NOT is_glimpse
               AND (was_before OR caused_by NOT NULL OR (activity <> 'running' AND NOT has_cleared)),
           'likely', 'possible') AS confidence,
       cite(verdicts.dump_id, lock_line) || cite(verdicts.dump_id, frame_line)
       || cite(verdicts.dump_id, wait_line,
               format('%d %s for it%s', length, iif(length = 1, 'thread waits', 'threads wait'),
                      coalesce(' in ' || site, ''))) AS evidence,
       CASE WHEN has_cleared THEN 'If such queues recur, hold this lock for less time.'
            WHEN has_stayed THEN 'Find out what keeps that thread there, and whether it needs the '
                                 || 'lock for so long.'
            WHEN was_before THEN 'This lock is a bottleneck: hold it for less time, or split it.'
       END AS advice,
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

-- test: the same owner at the same place in two dumps
-- expect: as it was 30 s before$
-- expect-severity: warning
-- expect-confidence: likely
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3LKMONOBJECT app/Pool@0x10: Flat locked by "holder" (J9VMThread:0x1), entry count 1
--| 3LKWAITER "w1" (J9VMThread:0x11)
--| 3LKWAITER "w2" (J9VMThread:0x12)
--| 3LKWAITER "w3" (J9VMThread:0x13)
--| 3LKWAITER "w4" (J9VMThread:0x14)
--| 3LKWAITER "w5" (J9VMThread:0x15)
--| 3XMTHREADINFO "holder" J9VMThread:0x1, state:R
--| 4XESTACKTRACE at app/Pool.grow(Pool.java:3)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3LKMONOBJECT app/Pool@0x10: Flat locked by "holder" (J9VMThread:0x1), entry count 1
--| 3LKWAITER "w1" (J9VMThread:0x11)
--| 3LKWAITER "w2" (J9VMThread:0x12)
--| 3LKWAITER "w3" (J9VMThread:0x13)
--| 3LKWAITER "w4" (J9VMThread:0x14)
--| 3LKWAITER "w5" (J9VMThread:0x15)
--| 3XMTHREADINFO "holder" J9VMThread:0x1, state:R
--| 4XESTACKTRACE at app/Pool.grow(Pool.java:3)

-- test: a queue that the next dump shows to be gone
-- expect: had cleared
-- expect-severity: note
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3LKMONOBJECT app/Pool@0x10: Flat locked by "holder" (J9VMThread:0x1), entry count 1
--| 3LKWAITER "w1" (J9VMThread:0x11)
--| 3LKWAITER "w2" (J9VMThread:0x12)
--| 3LKWAITER "w3" (J9VMThread:0x13)
--| 3LKWAITER "w4" (J9VMThread:0x14)
--| 3LKWAITER "w5" (J9VMThread:0x15)
--| 3XMTHREADINFO "holder" J9VMThread:0x1, state:R
--| 4XESTACKTRACE at app/Pool.grow(Pool.java:3)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 1LKMONPOOLDUMP Monitor Pool Dump
--| 1XMTHDINFO Thread Details
--| 3XMTHREADINFO "holder" J9VMThread:0x1, state:R
--| 4XESTACKTRACE at app/Pool.grow(Pool.java:3)
--| NULL END OF DUMP

-- test: a queue that becomes a deadlock is no second problem
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3LKMONOBJECT app/Pool@0x10: Flat locked by "holder" (J9VMThread:0x1), entry count 1
--| 3LKWAITER "w1" (J9VMThread:0x11)
--| 3LKWAITER "w2" (J9VMThread:0x12)
--| 3LKWAITER "w3" (J9VMThread:0x13)
--| 3LKWAITER "w4" (J9VMThread:0x14)
--| 3LKWAITER "w5" (J9VMThread:0x15)
--| 3XMTHREADINFO "holder" J9VMThread:0x1, state:R
--| 4XESTACKTRACE at app/Pool.grow(Pool.java:3)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 3LKMONOBJECT app/Pool@0x10: Flat locked by "holder" (J9VMThread:0x1), entry count 1
--| 3LKWAITER "w1" (J9VMThread:0x11)
--| 3LKWAITER "w2" (J9VMThread:0x12)
--| 3LKWAITER "w3" (J9VMThread:0x13)
--| 3LKWAITER "w4" (J9VMThread:0x14)
--| 3LKWAITER "w5" (J9VMThread:0x15)
--| 3XMTHREADINFO "holder" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/L@0x20 Owned by: "w1" (J9VMThread:0x11)

-- test: idle consumers that take turns at a queue
-- expect-none
--| 3LKMONOBJECT app/Pool@0x10: Flat locked by "holder" (J9VMThread:0x1), entry count 1
--| 3LKWAITER "w1" (J9VMThread:0x11)
--| 3LKWAITER "w2" (J9VMThread:0x12)
--| 3LKWAITER "w3" (J9VMThread:0x13)
--| 3LKWAITER "w4" (J9VMThread:0x14)
--| 3LKWAITER "w5" (J9VMThread:0x15)
--| 3XMTHREADINFO "holder" J9VMThread:0x1, state:P
--| 4XESTACKTRACE at java/util/concurrent/LinkedBlockingQueue.poll(Queue.java:4)
--| 4XESTACKTRACE at app/Consumer.next(Consumer.java:8)
--| 3XMTHREADINFO "w1" J9VMThread:0x11, state:B
--| 4XESTACKTRACE at app/Consumer.next(Consumer.java:7)
--| 3XMTHREADINFO "w2" J9VMThread:0x12, state:B
--| 4XESTACKTRACE at app/Consumer.next(Consumer.java:7)
--| 3XMTHREADINFO "w3" J9VMThread:0x13, state:B
--| 4XESTACKTRACE at app/Consumer.next(Consumer.java:7)
--| 3XMTHREADINFO "w4" J9VMThread:0x14, state:B
--| 4XESTACKTRACE at app/Consumer.next(Consumer.java:7)
--| 3XMTHREADINFO "w5" J9VMThread:0x15, state:B
--| 4XESTACKTRACE at app/Consumer.next(Consumer.java:7)

-- test: a running owner in one core
-- expect: ^thread 1 holds up 5 threads: it owns hot_lock and is running$
-- expect-severity: note
--+ INSERT INTO threads (id) VALUES (1), (2), (3), (4), (5), (6);
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (1, 'hot_lock', 1);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (2, 1), (3, 1), (4, 1), (5, 1), (6, 1);

-- test: an owner that is asleep in one core
-- expect: and is waiting to read
-- expect-severity: warning
--+ INSERT INTO threads (id, system_call) VALUES (1, 'read');
--+ INSERT INTO threads (id) VALUES (2), (3), (4), (5), (6);
--+ INSERT INTO locks (id, name, owner_thread_id) VALUES (1, 'hot_lock', 1);
--+ INSERT INTO waits (thread_id, lock_id) VALUES (2, 1), (3, 1), (4, 1), (5, 1), (6, 1);
