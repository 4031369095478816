-- rule: deadlock.vm-access
-- title: Threads wait for each other in a cycle that runs through VM access
-- severity: error
-- applies-to: halting_dumps
--
-- VM access is no lock in the dump, so no cycle shows. There are three ways to close one: the
-- requester owns a lock that a thread wants while it keeps its VM access; the thread that has
-- exclusive access wants a lock whose owner it has halted; or it waits for another thread's
-- collection, which cannot start.
--
-- advice: This is a fault of the JVM, or of an agent or native library in it. Take a system core,
--   and give it to their maintainers with this javacore.
-- false-positives: The threads ran on while the javacore was written, so its locks and its flags
--   may be from different moments.

WITH requests AS MATERIALIZED (SELECT * FROM exclusive_requests),

-- Only one thread has VM access and has not been told to halt.
holders AS MATERIALIZED (
    SELECT dump_id, id AS thread_id
    FROM halting_dumps CROSS JOIN threads USING (dump_id)
    WHERE vm_flags & 0x21 = 0x20 AND dump_id NOT IN (SELECT dump_id FROM requests)
    GROUP BY dump_id HAVING count(*) = 1),

cycles AS (
    SELECT requests.thread_id, edge.thread_id AS other_id, edge.dump_id, edge.lock_id,
           cite(edge.dump_id, requests.input_line) || cite(edge.dump_id, edge.input_line) AS evidence,
           format('%s waits for exclusive VM access and owns %s, which %s wants while it keeps its VM access',
                  thread_label(requests.thread_id), lock_label(lock_id), thread_label(edge.thread_id)) AS story
    FROM requests
    JOIN wait_graph AS edge ON blocker_id = requests.thread_id AND is_queued
    WHERE edge.thread_id IN (SELECT thread_id FROM unhalted_threads)
    UNION ALL
    SELECT thread_id, blocker_id, edge.dump_id, lock_id, cite(edge.dump_id, edge.input_line),
           format('%s has exclusive VM access and wants %s, whose owner %s it has halted',
                  thread_label(thread_id), lock_label(lock_id), thread_label(blocker_id))
    FROM holders
    JOIN wait_graph AS edge USING (thread_id)
    JOIN threads AS owner ON owner.id = blocker_id
    -- An owner that runs in native code needs no VM access to let go.
    WHERE is_queued AND vm_flags & 0x21 = 0x1 AND vm_state = 'CW'
    UNION ALL
    SELECT thread_id, NULL, holders.dump_id, lock_id, cite(holders.dump_id, input_line),
           format('%s has exclusive VM access and waits for a collection, which needs that access',
                  thread_label(thread_id))
    FROM holders JOIN lock_waits USING (thread_id)
    WHERE lock_name GLOB '*gcExclusiveAccessMutex*' AND kind = 'notify')

SELECT name AS key, thread_id, lock_id, name AS signature,
       'The JVM is deadlocked: ' || story AS message,
       evidence || cite(parts.dump_id, locks.input_line) AS evidence
FROM (SELECT thread_id, dump_id, lock_id, evidence, story FROM cycles
      UNION ALL
      SELECT other_id, dump_id, lock_id, evidence, story FROM cycles WHERE other_id NOT NULL) AS parts
JOIN locks ON locks.id = lock_id
WHERE parts.dump_id IN (SELECT dump_id FROM dump_series WHERE NOT is_superseded);

-- The inputs below are synthetic.

-- test: the requester owns a lock that a thread with VM access wants
-- expect: ^The JVM is deadlocked: collector waits for exclusive VM access and owns .*, which loader wants while it keeps its VM access$
-- expect-severity: error
--| 2LKREGMON VM class table lock (0x100): Flat locked by "collector" (J9VMThread:0x1), entry count 1
--| 3LKWAITERQ Waiting to enter:
--| 3LKWAITER "loader" (J9VMThread:0x2)
--| 3XMTHREADINFO "collector" J9VMThread:0x1, state:R
--| 3XMTHREADINFO1 (native thread ID:0x1, vmstate:CW, vm thread flags:0x20)
--| 4XENATIVESTACK acquireExclusiveVMAccess+0x50 (0x10 [libj9vm29.so+0x10])
--| 3XMTHREADINFO "loader" J9VMThread:0x2, state:B
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:B, vm thread flags:0x21)

-- test: that thread has given up its VM access
-- expect-none
--| 2LKREGMON VM class table lock (0x100): Flat locked by "collector" (J9VMThread:0x1), entry count 1
--| 3LKWAITERQ Waiting to enter:
--| 3LKWAITER "loader" (J9VMThread:0x2)
--| 3XMTHREADINFO "collector" J9VMThread:0x1, state:R
--| 3XMTHREADINFO1 (native thread ID:0x1, vmstate:CW, vm thread flags:0x20)
--| 4XENATIVESTACK acquireExclusiveVMAccess+0x50 (0x10 [libj9vm29.so+0x10])
--| 3XMTHREADINFO "loader" J9VMThread:0x2, state:B
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:B, vm thread flags:0x1)

-- test: the thread with exclusive access wants the lock of one that it has halted
-- expect: whose owner loader it has halted$
--| 2LKREGMON VM class table lock (0x100): Flat locked by "loader" (J9VMThread:0x2), entry count 1
--| 3LKWAITERQ Waiting to enter:
--| 3LKWAITER "collector" (J9VMThread:0x1)
--| 3XMTHREADINFO "collector" J9VMThread:0x1, state:B
--| 3XMTHREADINFO1 (native thread ID:0x1, vmstate:B, vm thread flags:0x20)
--| 3XMTHREADINFO "loader" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:CW, vm thread flags:0x1)
