-- rule: crash.stack-overflow
-- title: A thread ran out of stack
-- severity: error
-- applies-to: crash_sites
-- after: exit-race, leaked-timers, crash.secondary
--
-- The fault is beside the stack pointer, in memory that cannot be written, with the stack just
-- above it. qemu records no address, nor does the kernel if it has no room to call a handler, and a
-- handler that passes the signal on can lose it. Then the stack pointer must be at the very end of
-- its stack. A handler that aborts has moved the stack pointer, so then it takes a fault in the
-- guard below a stack, and a recursion. A backtrace shows neither, so there it takes a recursion
-- near the top: in a stack of 1,000 frames, 100 times over, or as far as the text goes.
--
-- advice: If the function recurses, find what should have ended that. Otherwise look for a large
--   local array, or give the thread a larger stack.
-- false-positives: A wild pointer can point just below a stack that is nearly full. In a backtrace,
--   a deep recursion can fault for another reason.

WITH faults AS MATERIALIZED (
    SELECT native_crashes.*, native_stack_id, stack_pointer,
           coalesce(crashes.fault_address, stack_pointer - 256) AS address,
           crashes.fault_address NOT NULL AS is_exact
    FROM native_crashes
    JOIN crashes USING (dump_id)
    JOIN threads ON threads.id = thread_id
    WHERE signal_name = 'SIGSEGV' AND start = 0 AND threads.dump_id IN native_dumps
      AND (crashes.fault_address NOT NULL OR signal_code IS NULL OR signal_code = 0x80  -- SI_KERNEL
           OR origin = 'thread')),

handled AS MATERIALIZED (
    SELECT native_crashes.*, native_stack_id, stack_pointer, crashes.fault_address AS address, 1 AS is_exact
    FROM native_crashes
    JOIN crashes USING (dump_id)
    JOIN threads ON threads.id = thread_id
    WHERE is_after_fault AND signal_name = 'SIGABRT' AND threads.dump_id IN native_dumps),

overflows AS MATERIALIZED (
    SELECT * FROM faults
    WHERE address >= stack_pointer - 65536
      AND (SELECT min(mappings.start) FROM mappings
           WHERE dump_id = faults.dump_id AND permissions GLOB '?w?'
             AND end > min(faults.address, stack_pointer)) - address BETWEEN 1 AND 64 * 1024 * 1024
    UNION ALL
    SELECT * FROM handled
    WHERE (SELECT min(mappings.start) FROM mappings
           WHERE dump_id = handled.dump_id AND permissions GLOB '?w?' AND end > handled.address)
          - address BETWEEN 1 AND 16384),

repeats AS (
    SELECT thread_id, function || source AS repeated, max(times) AS times
    FROM (SELECT thread_id, location_id, count(*) AS times
          FROM overflows CROSS JOIN stack_frames ON stack_id = native_stack_id
          GROUP BY thread_id, location_id)
    JOIN places USING (location_id)
    GROUP BY thread_id),

recursions AS (
    SELECT crash.*, places.function || source AS repeated, count(*) AS times,
           min(frame.depth) AS first_depth,
           max(frame.depth) >= frame_count - 8 AND NOT EXISTS (
               SELECT 1 FROM frames WHERE thread_id = crash.thread_id AND depth >= frame_count - 4
                                      AND function REGEXP '^(main|_*clone3?|_start)$') AS is_cut,
           (SELECT CAST(value AS INTEGER) FROM properties
            WHERE dump_id = crash.dump_id AND section = 'crash' AND name = 'Frames') AS printed_count
    FROM native_crashes AS crash
    JOIN crashes USING (dump_id)
    JOIN threads ON threads.id = thread_id
    JOIN stacks ON stacks.id = native_stack_id
    CROSS JOIN stack_frames AS frame ON stack_id = native_stack_id
    CROSS JOIN places USING (location_id)
    WHERE crash.dump_id IN backtrace_dumps AND signal_name = 'SIGSEGV'
      AND coalesce(crashes.fault_address NOT BETWEEN 0 AND 4095, 1)
    GROUP BY thread_id, location_id
    HAVING first_depth < start + 64
       AND (times >= 100 OR (times >= 10 AND is_cut) OR (times >= 2 AND printed_count >= 1000)))

SELECT thread_id, caused_by, evidence, signature, 'crash' AS key,
       iif(is_exact OR times >= 100, 'likely', 'possible') AS confidence,
       format('%s overflowed its stack (SIGSEGV)', thread_label(thread_id))
       || iif(times >= 100, format(': %s is on it %,d times', repeated, times), ' in ' || place)
           AS message
FROM overflows
LEFT JOIN repeats USING (thread_id)
WHERE start = 0 OR times >= 100

UNION ALL
SELECT thread_id, caused_by, evidence, signature, 'crash',
       iif(printed_count >= 1000, 'likely', 'possible'),
       format('%s %s its stack (SIGSEGV): %s is on it %s%,d times', thread_label(thread_id),
              iif(printed_count >= 1000, 'overflowed', 'may have overflowed'), repeated,
              iif(is_cut OR printed_count > 100 * times, 'at least ', ''), max(times))
FROM recursions
GROUP BY thread_id;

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

-- test: a backtrace with its middle left out
-- expect: overflowed its stack \(SIGSEGV\): descend \(a.c:5\) is on it at least 3 times$
-- expect-confidence: likely
--| Program received signal SIGSEGV, Segmentation fault.
--| #0  0x0000000000401000 in descend () at a.c:3
--| #1  0x0000000000401020 in descend () at a.c:5
--| #2  0x0000000000401020 in descend () at a.c:5
--| ...
--| #87001 0x0000000000401020 in descend () at a.c:5
--| #87002 0x0000000000401100 in main () at a.c:9

-- test: a fault in a shallow recursion
-- expect-none
--| Program received signal SIGSEGV, Segmentation fault.
--| #0  0x0000000000401000 in descend () at a.c:3
--| #1  0x0000000000401020 in descend () at a.c:5
--| #2  0x0000000000401020 in descend () at a.c:5
--| #3  0x0000000000401100 in main () at a.c:9
