-- rule: unowned-lock-waited
-- title: Threads wait on a VM lock for a collection that cannot run
-- severity: error
-- applies-to: javacore_dumps
-- needs: lock_records
-- after: gc-blocked-by-compile
--
-- Threads that need memory wait here for any collection, and the lock shows no owner. That is
-- worth reporting only when the collection is known to be stuck.
--
-- advice: Mend what holds up the collection; these threads then go on by themselves.
-- false-positives: None beyond those of the finding that it follows from.

WITH waiters AS MATERIALIZED (
    SELECT lock_waits.*, cause.id AS caused_by, cause.severity, cause.confidence,
           row_number() OVER (PARTITION BY lock_id ORDER BY input_line) AS rank
    FROM findings AS cause
    JOIN lock_waits USING (dump_id)
    WHERE cause.id IN (SELECT min(id) FROM findings
                       WHERE rule = 'gc-blocked-by-compile' AND severity <> 'note' GROUP BY dump_id)
      AND lock_kind = 'system' AND owner_state = 'unowned'
      AND lock_name REGEXP 'gcExclusiveAccessMutex|^VM exclusive access'
      AND NOT EXISTS (SELECT 1 FROM compiler_waits WHERE thread_id = lock_waits.thread_id))

SELECT lock_name AS key, thread_id AS victim_id, lock_id, caused_by, severity, confidence,
       format('%s for that collection to end, on the unowned %s', names, lock_label(lock_id))
           AS message,
       cite(dump_id, lock_line) || iif(rank <= 2, cite(dump_id, input_line), '') AS evidence,
       lock_name AS signature
FROM waiters
JOIN (SELECT lock_id, name_list(thread_label(thread_id)) || iif(count(*) = 1, ' waits', ' wait') AS names
      FROM waiters GROUP BY lock_id) USING (lock_id);

-- The inputs below are synthetic.

-- test: threads behind a collection that a compilation blocks
-- expect: ^a and b wait for that collection to end
-- expect-severity: error
--| 2LKREGMON GCExtensions::gcExclusiveAccessMutex lock (0x200): <unowned>
--| 3LKWAITNOTIFY "a" (J9VMThread:0x3)
--| 3LKWAITNOTIFY "b" (J9VMThread:0x4)
--| 2LKREGMON JIT/GC class unload mutex lock (0x100): <unowned>
--| 3LKWAITNOTIFY "worker" (J9VMThread:0x2)
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs

-- test: threads that wait for an ordinary collection
-- expect-none
--| 2LKREGMON GCExtensions::gcExclusiveAccessMutex lock (0x200): <unowned>
--| 3LKWAITNOTIFY "a" (J9VMThread:0x3)
--| 3LKWAITNOTIFY "b" (J9VMThread:0x4)
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs
