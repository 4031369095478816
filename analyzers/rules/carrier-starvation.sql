-- rule: carrier-starvation
-- title: Pinned virtual threads occupy every carrier, so no other can run
-- severity: warning
-- applies-to: java_dumps
-- looks-for: carrier, pinned
-- param: min_still_s = 0.9
--
-- A virtual thread that waits inside native code, a static initialiser or, before JDK 24, a
-- synchronized block keeps its carrier. If all carriers are so kept, the virtual thread that they
-- wait for cannot be mounted. It is a warning if each carrier waits with no time limit, or has not
-- run for min_still_s, and otherwise a note.
--
-- advice: Move the wait out of the synchronized block, initialiser or native call. The JFR event
--   jdk.VirtualThreadPinned names the place, and jcmd PID Thread.dump_to_file lists the virtual
--   threads that wait for a carrier.
-- false-positives: The scheduler starts its carriers on demand, and may have room for more. A
--   platform thread may end the wait.

WITH members AS MATERIALIZED (
    SELECT java_threads.*, rtrim(java_threads.name, '0123456789') AS pool, is_virtual,
           EXISTS (SELECT 1 FROM named_stack_frames WHERE stack_id = java_stack_id AND list = 'carrier')
               AS is_carrying,
           EXISTS (SELECT 1 FROM named_stack_frames WHERE stack_id = java_stack_id AND list = 'pinned')
               AS is_pinned
    FROM java_threads JOIN threads ON id = thread_id),

pins AS MATERIALIZED (
    SELECT dump_id, count(*) AS pinned_count, min(needs_waking) AS is_untimed, min(thread_id) AS pinned_id
    FROM members WHERE is_pinned GROUP BY dump_id),

schedulers AS MATERIALIZED (
    SELECT dump_id, pool, count(*) AS size, min(thread_id) AS first_id, min(still_seconds) AS seconds
    FROM members
    WHERE is_virtual IS NOT 1 AND pool GLOB 'ForkJoinPool-*-worker-'
    GROUP BY dump_id, pool HAVING min(is_carrying)),

verdicts AS MATERIALIZED (
    SELECT schedulers.*, pinned.place, pinned.function, pinned.frame_line,
           (pinned_count >= size AND is_untimed) IS 1 OR seconds >= :min_still_s AS is_stuck
    FROM schedulers
    JOIN dumps ON dumps.id = schedulers.dump_id AND threads_complete
    LEFT JOIN pins USING (dump_id)
    LEFT JOIN members AS pinned ON pinned.thread_id = pinned_id
    WHERE pinned_count >= size OR seconds >= :min_still_s)

SELECT pool AS key, thread_id, iif(is_stuck, 'warning', 'note') AS severity,
       iif(seconds >= :min_still_s, 'likely', 'possible') AS confidence,
       format('%s a virtual thread that %s',
              iif(size = 1, 'The only carrier thread holds', format('Each of the %d carrier threads holds', size)),
              coalesce('is pinned, and waits in ' || verdicts.place, 'does not run'))
       || iif(seconds >= :min_still_s, format(', as it did %s before', format_duration(seconds)), '')
           AS message,
       iif(thread_id = first_id, cite(dump_id, members.frame_line) || cite(dump_id, verdicts.frame_line), NULL)
           AS evidence,
       coalesce(verdicts.function, '') AS signature
FROM verdicts JOIN members USING (dump_id, pool);

-- The inputs below are synthetic.

-- test: no carrier has run between two dumps
-- expect: ^Each of the 2 carrier threads holds a virtual thread that does not run, as it did 30 s before$
-- expect-severity: warning
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "ForkJoinPool-1-worker-1" #1 daemon prio=5 cpu=5ms tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.vm.Continuation.run(Unknown Source)
--|    at java.util.concurrent.ForkJoinWorkerThread.run(Unknown Source)
--| "ForkJoinPool-1-worker-2" #2 daemon prio=5 cpu=5ms tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.vm.Continuation.run(Unknown Source)
--|    at java.util.concurrent.ForkJoinWorkerThread.run(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "ForkJoinPool-1-worker-1" #1 daemon prio=5 cpu=5ms tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.vm.Continuation.run(Unknown Source)
--|    at java.util.concurrent.ForkJoinWorkerThread.run(Unknown Source)
--| "ForkJoinPool-1-worker-2" #2 daemon prio=5 cpu=5ms tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.vm.Continuation.run(Unknown Source)
--|    at java.util.concurrent.ForkJoinWorkerThread.run(Unknown Source)
--| JNI global refs: 4

-- test: one carrier is free
-- expect-none
--| 2024-05-01 10:00:00
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "ForkJoinPool-1-worker-1" #1 daemon prio=5 cpu=5ms tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.vm.Continuation.run(Unknown Source)
--|    at java.util.concurrent.ForkJoinWorkerThread.run(Unknown Source)
--| "ForkJoinPool-1-worker-2" #2 daemon prio=5 cpu=5ms tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.ForkJoinPool.awaitWork(Unknown Source)
--| JNI global refs: 4
--| 2024-05-01 10:00:30
--| Full thread dump OpenJDK 64-Bit Server VM (17 mixed mode):
--| "Reference Handler" #9 tid=0x9900 nid=0x799 runnable
--| "ForkJoinPool-1-worker-1" #1 daemon prio=5 cpu=5ms tid=0x100 nid=0x701 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.vm.Continuation.run(Unknown Source)
--|    at java.util.concurrent.ForkJoinWorkerThread.run(Unknown Source)
--| "ForkJoinPool-1-worker-2" #2 daemon prio=5 cpu=5ms tid=0x200 nid=0x702 waiting on condition
--|    java.lang.Thread.State: WAITING
--|    at jdk.internal.misc.Unsafe.park(Native Method)
--|    at java.util.concurrent.ForkJoinPool.awaitWork(Unknown Source)
--| JNI global refs: 4
