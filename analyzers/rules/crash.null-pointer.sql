-- rule: crash.null-pointer
-- title: A thread used a null pointer
-- severity: error
-- applies-to: native_dumps
-- after: exit-race, leaked-timers
--
-- advice: Find which pointer on that line can be null, and why.
-- false-positives: A wild pointer can also have a small value.

WITH faults AS (
    SELECT *,
           (SELECT address FROM frames WHERE thread_id = crash.thread_id AND depth = 0) IS fault_address
               AS is_call,
           (SELECT function || source FROM threads
            JOIN stack_frames ON stack_id = native_stack_id JOIN places USING (location_id)
            WHERE threads.id = crash.thread_id AND stack_frames.depth = 1) AS caller
    FROM native_crashes AS crash JOIN crashes USING (dump_id)
    WHERE signal_name = 'SIGSEGV' AND fault_address BETWEEN 0 AND 4095)

SELECT thread_id, caused_by, evidence, signature, 'crash' AS key,
       format('%s crashed with SIGSEGV in %s: it %s a null pointer (address 0x%X)',
              thread_label(thread_id),
              CASE WHEN is_call THEN coalesce(caller, 'unknown code')
                   WHEN depth > 0 THEN format('%s, called from %s', coalesce(function, module), place)
                   ELSE place END,
              iif(is_call, 'called', 'used'), fault_address) AS message
FROM faults;

-- The inputs below are synthetic.

-- test: a field of a null structure
-- expect: ^thread 1 crashed with SIGSEGV in parse: it used a null pointer \(address 0x18\)$
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 24);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'parse', 'app');

-- test: a call through a null pointer
-- expect: in dispatch: it called a null pointer
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin, fault_address)
--+ VALUES ('SIGSEGV', 'kernel', 0);
--+ INSERT INTO frames (thread_id, address) VALUES (1, 0);
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'dispatch', 'app');

-- test: a fault whose address is unknown
-- expect-none
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin)
--+ VALUES ('SIGSEGV', 'kernel');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'parse', 'app');
