-- rule: exclusive-access-stall
-- title: Exclusive VM access is not granted, because a thread does not stop
-- severity: warning
-- applies-to: halting_dumps
-- after: deadlock
-- param: min_seconds = 5
--
-- OpenJ9 stops all threads for a collection and for other VM work. A javacore that could not get
-- that access itself shows the requester, and the threads that still have VM access or JNI critical
-- access. It is an error if the same thread still waits min_seconds later.
--
-- advice: Take a system core for the JVM's maintainers. If the thread is in a JNI critical region,
--   look for native code that blocks, or returns, before it releases an array or a string.
-- false-positives: One javacore can catch the instant before a thread responds.

WITH requests AS MATERIALIZED (SELECT * FROM exclusive_requests),
holdouts AS MATERIALIZED (SELECT * FROM unhalted_threads),

verdicts AS (
    SELECT requests.*, size, names, is_critical,
           (SELECT elapsed_seconds FROM thread_progress
            WHERE thread_id = requests.thread_id AND elapsed_seconds >= :min_seconds
              AND previous_id IN (SELECT thread_id FROM requests)) AS seconds
    FROM requests
    JOIN latest_threads USING (thread_id)
    LEFT JOIN (SELECT dump_id, count(*) AS size, name_list(thread_label(thread_id)) AS names,
                      min(is_critical) AS is_critical
               FROM holdouts GROUP BY dump_id) AS held ON held.dump_id = requests.dump_id
    WHERE requests.thread_id NOT IN (SELECT thread_id FROM thread_findings
                                     WHERE rule = 'deadlock.vm-access')
    GROUP BY requests.dump_id)

SELECT 'exclusive' AS key, holdouts.thread_id, verdicts.thread_id AS victim_id,
       CASE WHEN seconds NOT NULL THEN 'error' WHEN size > 0 THEN 'warning' ELSE 'note' END AS severity,
       iif(seconds NOT NULL, 'likely', 'possible') AS confidence,
       format('%s waits for exclusive VM access', thread_label(verdicts.thread_id))
       || coalesce(', as it did ' || format_duration(seconds) || ' before', '')
       || coalesce(': ' || names || iif(size = 1, ' has', ' have') || ' not given up '
                   || iif(verdicts.is_critical, 'JNI critical access', 'VM access'), '') AS message,
       cite(verdicts.dump_id, verdicts.input_line)
       || cite(verdicts.dump_id, threads.input_line, format('its flags are 0x%x', vm_flags))
       || cite(verdicts.dump_id, doing.input_line) AS evidence,
       coalesce(function, '') AS signature
FROM verdicts
LEFT JOIN holdouts USING (dump_id)
LEFT JOIN threads ON threads.id = holdouts.thread_id
LEFT JOIN thread_activity AS doing ON doing.thread_id = holdouts.thread_id;

-- The inputs below are synthetic.

-- test: a thread keeps its VM access
-- expect: ^collector waits for exclusive VM access: solver has not given up VM access$
-- expect-severity: warning
--| 3XMTHREADINFO "collector" J9VMThread:0x1, state:R
--| 3XMTHREADINFO1 (native thread ID:0x1, vmstate:CW, vm thread flags:0x20)
--| 4XENATIVESTACK acquireExclusiveVMAccess+0x50 (0x10 [libj9vm29.so+0x10])
--| 3XMTHREADINFO "solver" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:R, vm thread flags:0x21)
--| 4XESTACKTRACE at shop/Route.shorten(Route.java:40)

-- test: it still does in a second dump
-- expect: as it did 30 s before
-- expect-severity: error
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "collector" J9VMThread:0x1, state:R
--| 3XMTHREADINFO1 (native thread ID:0x1, vmstate:CW, vm thread flags:0x20)
--| 4XENATIVESTACK acquireExclusiveVMAccess+0x50 (0x10 [libj9vm29.so+0x10])
--| 3XMTHREADINFO "solver" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:R, vm thread flags:0x21)
--| 4XESTACKTRACE at shop/Route.shorten(Route.java:40)
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:30
--| 1CIPROCESSID Process ID: 7
--| 3XMTHREADINFO "collector" J9VMThread:0x1, state:R
--| 3XMTHREADINFO1 (native thread ID:0x1, vmstate:CW, vm thread flags:0x20)
--| 4XENATIVESTACK acquireExclusiveVMAccess+0x50 (0x10 [libj9vm29.so+0x10])
--| 3XMTHREADINFO "solver" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:R, vm thread flags:0x21)
--| 4XESTACKTRACE at shop/Route.shorten(Route.java:40)

-- test: a JNI critical region
-- expect: zipper has not given up JNI critical access$
--| 3XMTHREADINFO "collector" J9VMThread:0x1, state:R
--| 3XMTHREADINFO1 (native thread ID:0x1, vmstate:CW, vm thread flags:0x20)
--| 4XENATIVESTACK acquireExclusiveVMAccess+0x50 (0x10 [libj9vm29.so+0x10])
--| 3XMTHREADINFO "zipper" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:R, vm thread flags:0x40000001)
--| 4XESTACKTRACE at shop/Zip.deflate(Native Method)

-- test: a thread in native code holds nobody up
-- expect: ^collector waits for exclusive VM access$
-- expect-severity: note
--| 3XMTHREADINFO "collector" J9VMThread:0x1, state:R
--| 3XMTHREADINFO1 (native thread ID:0x1, vmstate:CW, vm thread flags:0x20)
--| 4XENATIVESTACK acquireExclusiveVMAccess+0x50 (0x10 [libj9vm29.so+0x10])
--| 3XMTHREADINFO "zipper" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:R, vm thread flags:0x21)
--| 4XESTACKTRACE at shop/Zip.deflate(Native Method)

-- test: nobody has asked for it
-- expect-none
--| 3XMTHREADINFO "solver" J9VMThread:0x2, state:R
--| 3XMTHREADINFO1 (native thread ID:0x2, vmstate:R, vm thread flags:0x21)
--| 4XESTACKTRACE at shop/Route.shorten(Route.java:40)
