-- rule: unowned-lock-waited.owner-exited
-- title: Threads wait for a lock whose owner has exited
-- severity: error
-- applies-to: process_dumps
-- needs: lock_records
-- after: unowned-lock-waited.fork
--
-- The dump says that the owner is dead, or names one that its complete list of threads lacks. An
-- unmounted virtual thread looks the same as a dead one, so where there are signs of virtual
-- threads this is a note until a second dump shows the same wait.
--
-- advice: Find the path on which the owner ended without unlocking, such as an exception or an
--   early return.
-- false-positives: A lock that one thread takes and another is meant to release.

WITH waiters AS MATERIALIZED (
    SELECT lock_waits.*, locks.owner_name, activity.function, activity.input_line AS frame_line,
           (progress.same_stack AND progress.elapsed_seconds >= 5
            AND coalesce(progress.cpu_gained, 0) < 0.02) IS 1 AS has_persisted
    FROM lock_waits
    CROSS JOIN locks ON locks.id = lock_id
    CROSS JOIN dumps ON dumps.id = lock_waits.dump_id
    CROSS JOIN thread_activity AS activity USING (thread_id)
    LEFT JOIN threads AS owner ON owner.id = lock_waits.owner_thread_id
    LEFT JOIN thread_progress AS progress USING (thread_id)
    WHERE lock_waits.kind IN ('enter', 'park') AND NOT lock_waits.disputed
      AND thread_id NOT IN (SELECT thread_id FROM finding_threads JOIN findings ON id = finding_id
                            WHERE rule = 'unowned-lock-waited.fork')
      AND (lock_waits.owner_state = 'exited'
           OR owner.state = 'dead'
           OR (NOT owner.listed AND threads_complete AND world_stopped))),

dumps_with_virtual_threads AS (
    SELECT dump_id FROM threads
    WHERE is_virtual OR name GLOB 'VirtualThread*'
       OR (java_stack_id NOT NULL
           AND EXISTS (SELECT 1 FROM frames WHERE thread_id = threads.id
                         AND function GLOB 'jdk.internal.vm.Continuation.*'))),

orphans AS MATERIALIZED (
    SELECT lock_id, min(thread_id) AS first_id, count(*) AS waiter_count,
           name_list(thread_label(thread_id)) AS names,
           NOT max(has_persisted) AND dump_id IN dumps_with_virtual_threads AS may_be_virtual
    FROM waiters
    GROUP BY lock_id)

SELECT format('%s of %s', lock_name, owner_name) AS key,
       owner_thread_id AS thread_id, victim_id, lock_id,
       iif(may_be_virtual, 'note', 'error') AS severity,
       iif(may_be_virtual, 'possible', 'likely') AS confidence,
       format('%s %s for %s, whose owner %s%s', names, iif(waiter_count = 1, 'waits', 'wait'),
              lock_label(lock_id), coalesce(nullif(short_name(owner_name), '') || ' ', ''),
              CASE WHEN may_be_virtual THEN 'has exited or is an unmounted virtual thread'
                   WHEN dump_id IN native_dumps THEN 'has exited, or was left behind by a fork'
                   ELSE 'has exited' END)
           AS message,
       iif(thread_id = first_id, cite(dump_id, lock_line) || cite(dump_id, frame_line), NULL)
           AS evidence,
       iif(dump_id IN native_dumps,
           'Find the path on which the owner ended without unlocking. After a fork, the child must '
           || 'not take a lock that another thread may have held: see pthread_atfork(3).', NULL)
           AS advice,
       format('%s in %s', lock_name, function) AS signature
FROM waiters
JOIN orphans USING (lock_id)
JOIN (SELECT thread_id, thread_id AS victim_id FROM waiters
      UNION ALL
      SELECT root_id, thread_id FROM wait_chains) USING (thread_id)
ORDER BY thread_id;

-- The inputs below are synthetic.

-- test: a java.util.concurrent lock that its owner never released
-- expect: ^a waits for app.Sync@0x20, whose owner gone has exited$
-- expect-severity: error
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:P
--| 3XMTHREADBLOCK Parked on: app/Sync@0x20 Owned by: "gone" (J9VMThread:<null>, java/lang/Thread:0x99)

-- test: a monitor of a dead thread
-- expect: ^a waits for app.Cache@0x10, whose owner has exited$
--| 3LKMONOBJECT app/Cache@0x10: owner "<dead thread>" (J9VMThread:0x9), entry count 1
--| 3LKWAITER "a" (J9VMThread:0x1)

-- test: an owner that a complete list of threads lacks
-- expect: whose owner gone has exited
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 1XMTHDINFO Thread Details
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/Cache@0x10 Owned by: "gone" (J9VMThread:0x9)
--| NULL END OF DUMP

-- test: the owner may be a virtual thread
-- expect: virtual thread
-- expect-severity: note
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:P
--| 3XMTHREADBLOCK Parked on: app/Sync@0x20 Owned by: "gone" (J9VMThread:<null>, java/lang/Thread:0x99)
--| 3XMTHREADINFO "VirtualThread-unparker" J9VMThread:0x2, state:P

-- test: an owner that a fragment leaves out
-- expect-none
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/Cache@0x10 Owned by: "elsewhere" (J9VMThread:0x9)

-- test: a mutex in a core
-- expect: ^thread 1 waits for cache_lock, whose owner thread 9 has exited
--+ INSERT INTO threads (id) VALUES (1);
--+ INSERT INTO locks (id, name, owner_state, owner_name) VALUES (1, 'cache_lock', 'exited', 'thread 9');
--+ INSERT INTO waits (thread_id, lock_id) VALUES (1, 1);
