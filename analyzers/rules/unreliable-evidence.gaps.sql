-- rule: unreliable-evidence.gaps
-- title: The dump lacks locks or stacks, or contradicts itself
-- severity: note
-- applies-to: process_dumps
--
-- advice: If the cause may lie in what is missing, take another dump.
-- false-positives: None: the dump says so itself.

SELECT dump_id, kind AS key, 'proved' AS confidence,
       CASE kind
           WHEN 'locks-unavailable'
               THEN iif(dump_id IN hotspot_dumps, 'Not all waits can be followed: ' || message,
                        'The JVM could not list its locks, so waits may be missing')
           WHEN 'stack-walk-failed' THEN 'The JVM could not collect native stacks'
           WHEN 'stack-truncated' THEN 'A stack is too deep, and its outer frames are missing'
           WHEN 'libraries-unknown' THEN 'The core does not show which libraries were loaded, so '
                                         || 'stacks stop in them and waits may be missing'
           WHEN 'owner-conflict' THEN 'The dump contradicts itself about who owns a lock, so waits '
                                      || 'for that lock are not followed'
           WHEN 'not-traced' THEN format('Not all of %s could be stopped: %s',
                                         (SELECT path FROM dumps WHERE id = dump_id), message)
           WHEN 'no-thread-dump' THEN format('The JVM %s gave no thread dump: %s',
                                             (SELECT path FROM dumps WHERE id = dump_id), message)
           ELSE message
       END AS message,
       cite(dump_id, input_line, iif(kind = 'owner-conflict', message, '')) AS evidence,
       iif(kind = 'locks-unavailable' AND dump_id IN hotspot_dumps,
           'Take the next dump with jcmd PID Thread.print -l, or jstack -l PID.',
           iif(kind = 'not-traced', 'Until then, stacks and locks may be missing.', NULL)) AS advice,
       kind AS signature
FROM caveats
WHERE kind NOT IN ('not-stopped', 'writer-error', 'not-weighed');

-- The inputs below are synthetic.

-- test: no list of locks
-- expect: could not list its locks
-- expect-severity: note
--| 1LKMONPOOLDUMP Monitor Pool Dump unavailable [locked]

-- test: two owners for one lock
-- expect: contradicts itself
--| 3LKMONOBJECT app/Cache@0x10: Flat locked by "b" (J9VMThread:0x2), entry count 1
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/Cache@0x10 Owned by: "c" (J9VMThread:0x3)
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:R
--| 3XMTHREADINFO "c" J9VMThread:0x3, state:R

-- test: one owner, named twice
-- expect-none
--| 3LKMONOBJECT app/Cache@0x10: Flat locked by "b" (J9VMThread:0x2), entry count 1
--| 3XMTHREADINFO "a" J9VMThread:0x1, state:B
--| 3XMTHREADBLOCK Blocked on: app/Cache@0x10 Owned by: "b" (J9VMThread:0x2)
--| 3XMTHREADINFO "b" J9VMThread:0x2, state:R

-- test: jstack without -l, and a lock whose owner is wanted
-- expect: without -l
--| "buyer" #20 prio=5 tid=0x10 nid=0x20 waiting on condition
--|   - parking to wait for  <0xa0> (a java.util.concurrent.locks.ReentrantLock$NonfairSync)

-- test: jstack without -l, and a thread that only idles
-- expect-none
--| "buyer" #20 prio=5 tid=0x10 nid=0x20 waiting on condition
--|   - parking to wait for  <0xa0> (a java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject)
