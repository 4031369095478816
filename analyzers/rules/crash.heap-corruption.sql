-- rule: crash.heap-corruption
-- title: The allocator found its heap damaged
-- severity: error
-- applies-to: crash_sites
-- after: exit-race, leaked-timers, crash.secondary, crash.stack-overflow
--
-- The thread only came across the damage, so it is a victim: the code that did it ran earlier.
--
-- advice: Run the program under AddressSanitizer or valgrind, which stop at the overflow, the use
--   after free or the second free itself.
-- false-positives: None for an abort. A fault in free() may be only a wild pointer that was passed
--   to it.

WITH facts AS (
    SELECT *,
           (SELECT api_name(function) FROM named_frames JOIN places USING (location_id)
            WHERE thread_id = crash.thread_id AND depth BETWEEN start AND max(crash.depth - 1, start)
              AND list IN ('libc-allocator', 'libc-allocator-part')
            ORDER BY depth DESC) AS allocator
    FROM native_crashes AS crash JOIN crashes USING (dump_id))

SELECT thread_id AS victim_id, caused_by, signature, 'crash' AS key,
       iif(message NOT NULL, 'proved', 'likely') AS confidence,
       format('The heap is corrupt or misused: %s %s in %s, called from %s%s', thread_label(thread_id),
              CASE WHEN is_after_fault AND message IS NULL THEN 'faulted'
                   WHEN signal_name = 'SIGABRT' THEN 'aborted'
                   ELSE 'crashed with ' || signal_name END,
              coalesce(allocator, 'the allocator'), place, coalesce(': ' || message, '')) AS message,
       cite(dump_id, message_line) || evidence AS evidence
FROM facts
WHERE iif(message NOT NULL,
          message REGEXP ('^(malloc|free|realloc|munmap_chunk|mremap_chunk|int_mallinfo|tcache)\w*\(\)'
                          || '|^(double free|corrupted |invalid fastbin)|malloc assertion|malloc\.c:'),
          allocator NOT NULL AND NOT is_in_handler
              AND dump_id NOT IN (SELECT finding_dumps.dump_id FROM finding_dumps
                                  JOIN findings ON id = finding_id WHERE rule = 'crash.stack-overflow')
              AND coalesce(fault_address NOT BETWEEN 0 AND 4095, 1));

-- The inputs below are synthetic.

-- test: malloc's own message
-- expect: aborted in malloc, called from load: malloc\(\): corrupted top size$
-- expect-confidence: proved
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, message)
--+ VALUES ('SIGABRT', 'thread', 'malloc(): corrupted top size');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'abort', 'libc.so.6'), (1, 'malloc', 'libc.so.6'), (1, 'load', 'app');

-- test: a fault inside the allocator
-- expect: crashed with SIGSEGV in free, called from drop
-- expect-confidence: likely
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 1094795585);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, '_int_free', 'libc.so.6'), (1, 'free', 'libc.so.6'), (1, 'drop', 'app');

-- test: another fatal message
-- expect-none
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, message)
--+ VALUES ('SIGABRT', 'thread', '*** stack smashing detected ***');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'abort', 'libc.so.6'), (1, 'load', 'app');

-- test: the message before a backtrace whose C library has no names
-- expect: aborted in the allocator, called from drop \(a.c:9\): free\(\): invalid pointer$
--| free(): invalid pointer
--| Program received signal SIGABRT, Aborted.
--| #0  0x00007f0000001000 in ?? () from /lib/libc.so.6
--| #1  0x0000000000401000 in drop () at a.c:9
