-- rule: out-of-memory.hotspot
-- title: A HotSpot JVM ended for lack of memory
-- severity: error
-- applies-to: hs_err_dumps
--
-- The system refused the JVM memory or a thread, or -XX:+CrashOnOutOfMemoryError turned an
-- OutOfMemoryError into an hs_err file. The thread only made the last request, so it is a victim.
--
-- advice: Compare -Xmx and the number of threads with the machine's memory and the process's limits;
--   the tables `properties` and `limits` have them. -XX:NativeMemoryTracking=summary shows what grows.
-- false-positives: None, but another process may be what used the memory up.

WITH errors AS (
    SELECT crashes.dump_id, message, message_line, event_line, threads.id AS thread_id,
           activity.input_line AS frame_line, java_stack_id,
           CASE WHEN event = 'no-native-memory' THEN 'native'
                WHEN message REGEXP '(?i)java heap|GC overhead' THEN 'heap'
                ELSE 'other' END AS resource
    FROM hs_err_dumps
    JOIN crashes USING (dump_id)
    JOIN dumps ON dumps.id = crashes.dump_id
    LEFT JOIN threads ON threads.dump_id = dumps.id AND is_current AND name NOT NULL
    LEFT JOIN thread_activity AS activity ON activity.thread_id = threads.id
    WHERE event IN ('no-native-memory', 'no-java-memory'))

SELECT dump_id, thread_id AS victim_id, resource AS key, 'proved' AS confidence,
       iif(resource = 'native', 'The system refused the JVM memory',
           format('%s got OutOfMemoryError, which ended the JVM',
                  coalesce(thread_label(thread_id), 'A thread')))
       || coalesce(': ' || rtrim(message, '.'), '') AS message,
       cite(dump_id, event_line) || cite(dump_id, message_line)
       || iif(java_stack_id NOT NULL, cite(dump_id, frame_line), '')
       || iif(resource = 'native',
              cite(dump_id, (SELECT input_line FROM properties
                             WHERE dump_id = errors.dump_id AND section = 'system' AND name = 'Memory')),
              '') AS evidence,
       CASE resource
           WHEN 'heap' THEN 'Run with -XX:+HeapDumpOnOutOfMemoryError, to see what holds the memory. '
                            || 'Raise -Xmx only if all of it is needed.'
           WHEN 'other' THEN 'Find what fills the area that the message names, before raising its limit.'
       END AS advice,
       resource AS signature
FROM errors;

-- The inputs below are synthetic.

-- test: the system has no more
-- expect: ^The system refused the JVM memory: Native memory allocation \(malloc\) failed to allocate 4096 bytes
--| # There is insufficient memory for the Java Runtime Environment to continue.
--| # Native memory allocation (malloc) failed to allocate 4096 bytes for Chunk::new

-- test: the heap is full
-- expect: ^importer got OutOfMemoryError, which ended the JVM: Java heap space
--| #  Internal Error (debug.cpp:362), pid=700, tid=701
--| #  fatal error: OutOfMemory encountered: Java heap space
--| Current thread (0x00007f1000000100):  JavaThread "importer" [_thread_in_vm, id=701, stack(0x1,0x2)]

-- test: another internal error
-- expect-none
--| #  Internal Error (safepoint.cpp:90), pid=700, tid=701
--| #  fatal error: Illegal threadstate encountered: 6
