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
           (SELECT address FROM frames WHERE thread_id = crash.thread_id AND depth = crash.start)
               IS fault_address AS is_call
    FROM native_crashes AS crash JOIN crashes USING (dump_id)
    WHERE fault_address BETWEEN 0 AND 4095
      AND (signal_name = 'SIGSEGV' OR start > 0))

SELECT thread_id, caused_by, evidence, signature, 'crash' AS key,
       format('%s crashed with SIGSEGV in %s: it %s a null pointer (address 0x%X)%s',
              thread_label(thread_id),
              CASE WHEN is_call THEN coalesce(caller, 'unknown code')
                   WHEN depth > start THEN format('%s, called from %s', top, place)
                   ELSE place END,
              iif(is_call, 'called', 'used'), fault_address,
              iif(start > 0, ', and its signal handler raised ' || signal_name, '')) AS message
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
