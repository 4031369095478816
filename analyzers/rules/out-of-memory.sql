-- rule: out-of-memory
-- title: The JVM threw OutOfMemoryError
-- severity: error
-- applies-to: java_dumps
-- needs: dump_events
--
-- The thread that got the error only made the last request, so it is a victim. The heap's figures
-- are given only when it is the heap that ran out.
--
-- advice: Compare the process's size and thread count with its limits (ulimit, the container's);
--   the tables `native_memory` and `limits` have both.
-- false-positives: A program may catch the error and recover.

WITH errors AS (
    SELECT dumps.id AS dump_id, event_line, event_message, thrower.id AS thread_id,
           activity.input_line AS frame_line,
           CASE WHEN event_message REGEXP '(?i)java heap|GC overhead' THEN 'heap'
                WHEN event_message REGEXP '(?i)(create|fork).* thread' THEN 'thread'
                WHEN event_message REGEXP '(?i)direct buffer' THEN 'direct'
                WHEN event_message REGEXP '(?i)array size' THEN 'array'
                ELSE 'other' END AS resource
    FROM dumps
    LEFT JOIN threads AS thrower
        ON thrower.id = (SELECT id FROM threads WHERE dump_id = dumps.id AND is_current)
    LEFT JOIN thread_activity AS activity ON activity.thread_id = thrower.id
    WHERE event_detail GLOB '*OutOfMemoryError' AND event <> 'request')

SELECT errors.dump_id, thread_id AS victim_id, resource AS key, 'proved' AS confidence,
       iif(resource = 'heap', 'The Java heap ran out: ', '')
       || format('%s got OutOfMemoryError', coalesce(thread_label(thread_id), 'the JVM'))
       || iif(resource = 'heap',
              coalesce(' with ' || format_size(used_bytes) || ' of ' || format_size(total_bytes)
                       || ' in use', ''),
              coalesce(': ' || nullif(event_message, ''), '')) AS message,
       cite(errors.dump_id, event_line) || cite(errors.dump_id, used_line)
       || cite(errors.dump_id, frame_line) AS evidence,
       CASE resource
           WHEN 'heap' THEN 'Open the heap dump that was written with this javacore, to see what '
                            || 'holds the memory. Raise -Xmx only if all of it is needed.'
           WHEN 'thread' THEN 'Look for a pool that keeps growing, and compare the number of '
                              || 'threads with ulimit -u and the container''s limit.'
           WHEN 'direct' THEN 'Look for direct buffers that are kept, or raise '
                              || '-XX:MaxDirectMemorySize.'
           WHEN 'array' THEN 'Check the size that this code asks for: no heap can hold it.'
       END AS advice,
       resource AS signature
FROM errors
LEFT JOIN (SELECT * FROM memory_areas WHERE kind = 'heap' GROUP BY dump_id) AS heap
    ON heap.dump_id = errors.dump_id AND resource = 'heap';

-- The inputs below are synthetic.

-- test: the heap
-- expect: ^The Java heap ran out: main got OutOfMemoryError with 1014 MiB of 1.0 GiB in use$
-- expect-severity: error
-- expect-confidence: proved
--| 1TISIGINFO Dump Event "systhrow" (00040000) Detail "java/lang/OutOfMemoryError" "Java heap space" received
--| 1STHEAPTOTAL Total memory: 1073741824 (0x40000000)
--| 1STHEAPINUSE Total memory in use: 1063004405 (0x3F5C28F5)
--| 1XMCURTHDINFO Current thread
--| 3XMTHREADINFO "main" J9VMThread:0x1, state:R

-- test: threads, for which the heap is beside the point
-- expect: ^the JVM got OutOfMemoryError: Failed to create a thread$
--| 1TISIGINFO Dump Event "systhrow" (00040000) Detail "java/lang/OutOfMemoryError" "Failed to create a thread" received
--| 1STHEAPTOTAL Total memory: 1073741824 (0x40000000)
--| 1STHEAPINUSE Total memory in use: 1063004405 (0x3F5C28F5)

-- test: another exception
-- expect-none
--| 1TISIGINFO Dump Event "systhrow" (00040000) Detail "java/io/IOException" "closed" received
