-- rule: gc-blocked-by-compile
-- title: Garbage collection waits for a JIT compilation
-- severity: error
-- applies-to: javacore_dumps
-- needs: threads
-- after: long-compile
-- param: min_cpu_s = 60
-- param: uptime_share = 0.05
--
-- A compile thread holds the class-unload mutex for reading, so the javacore shows it as unowned.
-- The collector needs it for writing, and has already stopped every other thread. A healthy
-- compile thread yields it at once, so the wait is only a note if the thread has used less than
-- min_cpu_s plus uptime_share of the uptime, and no second dump shows the same wait.
--
-- advice: Take another javacore in a minute. If the collector still waits, keep a system core for
--   the JIT's maintainers. Until it is mended, -Xnoclassgc keeps collections from needing the lock.
-- false-positives: A dump taken during a collection can catch the moment before the compile
--   thread yields.

WITH suspects AS (
    -- The mutex records no holder. The likeliest is one that long-compile blames, else the busiest.
    SELECT dump_id, thread_id AS compiler_id,
           row_number() OVER (PARTITION BY dump_id
                              ORDER BY thread_id IN (SELECT thread_id FROM finding_threads
                                                     JOIN findings ON id = finding_id
                                                     WHERE rule = 'long-compile'
                                                       AND severity <> 'note') DESC,
                                       cpu_seconds DESC) AS rank
    FROM compile_threads
    WHERE is_compiling),

collectors AS (
    SELECT compiler_waits.*, identity, compiler_id,
           EXISTS (SELECT 1 FROM compile_threads WHERE dump_id = compiler_waits.dump_id)
               AS lists_compilers,
           EXISTS (SELECT 1 FROM thread_progress AS progress
                   JOIN compiler_waits AS before ON before.thread_id = previous_id
                   WHERE progress.thread_id = threads.id AND elapsed_seconds >= 5
                     AND coalesce(cpu_gained, 0) < 0.02) AS has_persisted
    FROM compiler_waits
    CROSS JOIN latest_threads USING (thread_id)
    CROSS JOIN threads ON threads.id = thread_id
    LEFT JOIN suspects ON suspects.dump_id = compiler_waits.dump_id AND rank = 1
    WHERE purpose = 'collect')

SELECT collectors.identity AS key, compiler_id AS thread_id, collectors.thread_id AS victim_id,
       collectors.lock_id, cause.id AS caused_by,
       CASE WHEN has_persisted THEN 'error'
            WHEN cause.id NOT NULL THEN cause.severity
            WHEN compiler_id IS NULL THEN iif(lists_compilers, 'note', 'warning')
            WHEN compiler.cpu_seconds < :min_cpu_s + :uptime_share * coalesce(uptime_seconds, 0)
                THEN 'note'
            ELSE 'warning' END AS severity,
       iif(has_persisted, 'likely', coalesce(cause.confidence, 'possible')) AS confidence,
       format('%s cannot collect garbage: it waits for "JIT/GC class unload mutex", %s',
              thread_label(collectors.thread_id),
              coalesce('which ' || thread_label(compiler_id) || ' holds while it compiles',
                       'which compile threads hold while they work')) AS message,
       cite(collectors.dump_id, (SELECT input_line FROM locks WHERE id = lock_id))
       || cite(collectors.dump_id, collectors.input_line)
       || iif(cause.id IS NULL, cite(compiler.dump_id, compiler.cpu_line), '') AS evidence,
       '' AS signature
FROM collectors
JOIN dumps ON dumps.id = collectors.dump_id
LEFT JOIN threads AS compiler ON compiler.id = compiler_id
LEFT JOIN findings AS cause
    ON cause.id = (SELECT finding_id FROM finding_threads JOIN findings ON id = finding_id
                   WHERE thread_id = compiler_id AND rule = 'long-compile' AND severity <> 'note');

-- The inputs below are synthetic.

-- test: the list of locks shows the wait
-- expect: ^worker cannot collect garbage: .* JIT Compilation Thread-001 holds
-- expect-severity: error
--| 2LKREGMON JIT/GC class unload mutex lock (0x100): <unowned>
--| 3LKWAITNOTIFY "worker" (J9VMThread:0x2)
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 2 secs
--| 3XMTHREADINFO "JIT Compilation Thread-001" J9VMThread:0xA1, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA1, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs

-- test: only the collector's native stack shows it
-- expect: ^GC Main cannot collect
-- expect-severity: error
--| 3XMTHREADINFO "GC Main" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:CW, vm thread flags:0x1)
--| 4XENATIVESTACK omrthread_rwmutex_enter_write+0x50 (0x10 [libj9thr29.so+0x10])
--| 4XENATIVESTACK _ZN21MM_ClassLoaderManager21enterClassUnloadMutexEv+0xd0 (0x20 [gc.so+0x20])
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs

-- test: a young compile thread that may be about to yield
-- expect: worker
-- expect-severity: note
--| 2LKREGMON JIT/GC class unload mutex lock (0x100): <unowned>
--| 3LKWAITNOTIFY "worker" (J9VMThread:0x2)
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 2 secs

-- test: the same wait in a second dump
-- expect: worker
-- expect-severity: error
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 2LKREGMON JIT/GC class unload mutex lock (0x100): <unowned>
--| 3LKWAITNOTIFY "worker" (J9VMThread:0x2)
--| 3XMTHREADINFO "worker" J9VMThread:0x2, state:R
--| 3XMCPUTIME CPU usage total: 1 secs
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 2 secs
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
--| 2LKREGMON JIT/GC class unload mutex lock (0x100): <unowned>
--| 3LKWAITNOTIFY "worker" (J9VMThread:0x2)
--| 3XMTHREADINFO "worker" J9VMThread:0x2, state:R
--| 3XMCPUTIME CPU usage total: 1 secs
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 32 secs

-- test: a busy compiler that blocks nobody
-- expect-none
--| 2LKREGMON JIT/GC class unload mutex lock (0x100): <unowned>
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 3600 secs

-- test: an old JVM whose compile thread has done little for its age
-- expect: worker
-- expect-severity: note
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CISTARTTIME JVM start time: 2024/04/01 at 10:00:00
--| 1CIPROCESSID Process ID: 7
--| 2LKREGMON JIT/GC class unload mutex lock (0x100): <unowned>
--| 3LKWAITNOTIFY "worker" (J9VMThread:0x2)
--| 3XMTHREADINFO "JIT Compilation Thread-000" J9VMThread:0xA0, state:R
--| 3XMTHREADINFO1 (native thread ID:0xA0, vmstate:R, vm thread flags:0x1)
--| 3XMCPUTIME CPU usage total: 150 secs
