-- rule: crash.stack-overflow
-- title: A thread ran out of stack
-- severity: error
-- applies-to: native_dumps
-- after: exit-race, leaked-timers
--
-- The fault is beside the stack pointer, in memory that cannot be written, with the stack just above
-- it. qemu records no address, and a handler that passes the signal on can lose it. Then the stack
-- pointer must be at the very end of its stack.
--
-- advice: If the function recurses, find what should have ended that. Otherwise look for a large
--   local array, or give the thread a larger stack.
-- false-positives: A wild pointer can point just below a stack that is nearly full.

WITH faults AS MATERIALIZED (
    SELECT native_crashes.*, native_stack_id, stack_pointer,
           coalesce(crashes.fault_address, stack_pointer - 256) AS address,
           crashes.fault_address NOT NULL AS is_exact
    FROM native_crashes
    JOIN crashes USING (dump_id)
    JOIN threads ON threads.id = thread_id
    WHERE signal_name = 'SIGSEGV' AND start = 0
      AND (crashes.fault_address NOT NULL OR signal_code IS NULL OR origin = 'thread')),

overflows AS MATERIALIZED (
    SELECT * FROM faults
    WHERE address >= stack_pointer - 65536
      AND (SELECT min(mappings.start) FROM mappings
           WHERE dump_id = faults.dump_id AND permissions GLOB '?w?'
             AND end > min(faults.address, stack_pointer)) - address BETWEEN 1 AND 64 * 1024 * 1024),

repeats AS (
    SELECT thread_id, function || source AS repeated, max(times) AS times
    FROM (SELECT thread_id, location_id, count(*) AS times
          FROM overflows CROSS JOIN stack_frames ON stack_id = native_stack_id
          GROUP BY thread_id, location_id)
    JOIN places USING (location_id)
    GROUP BY thread_id)

SELECT thread_id, caused_by, evidence, signature, 'crash' AS key,
       iif(is_exact OR times >= 100, 'likely', 'possible') AS confidence,
       format('%s overflowed its stack (SIGSEGV)', thread_label(thread_id))
       || iif(times >= 100, format(': %s is on it %,d times', repeated, times), ' in ' || place)
           AS message
FROM overflows
LEFT JOIN repeats USING (thread_id);

-- The inputs below are synthetic.

-- test: a fault just below the stack
-- expect: ^thread 1 overflowed its stack \(SIGSEGV\) in descend$
--+ INSERT INTO threads (id, is_current, stack_pointer) VALUES (1, 1, 1000000);
--+ INSERT INTO mappings (start, end) VALUES (1000000, 2000000);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 999992);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'descend', 'app');

-- test: a write past the top of the stack
-- expect-none
--+ INSERT INTO threads (id, is_current, stack_pointer) VALUES (1, 1, 1000000);
--+ INSERT INTO mappings (start, end) VALUES (1000000, 2000000);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 2000000);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'copy', 'app');

-- test: a fault far from it
-- expect-none
--+ INSERT INTO threads (id, is_current, stack_pointer) VALUES (1, 1, 1000000);
--+ INSERT INTO mappings (start, end) VALUES (1000000, 2000000);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 50000);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'parse', 'app');
