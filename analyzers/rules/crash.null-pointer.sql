-- rule: crash.null-pointer
-- title: A thread used a null pointer
-- severity: error
-- applies-to: crash_sites
-- after: exit-race, leaked-timers, crash.secondary
--
-- advice: Find which pointer on that line can be null, and why.
-- false-positives: A wild pointer can also have a small value.

WITH faults AS (
    SELECT *,
           (SELECT address FROM frames WHERE thread_id = crash.thread_id AND depth = crash.start)
               IS fault_address AS is_call
    FROM native_crashes AS crash JOIN crashes USING (dump_id)
    WHERE fault_address BETWEEN 0 AND 4095
      AND (signal_name = 'SIGSEGV' OR is_after_fault))

SELECT thread_id, caused_by, cite(dump_id, address_line) || evidence AS evidence, signature,
       'crash' AS key,
       format('%s crashed with SIGSEGV in %s: it %s a null pointer (address 0x%X)%s',
              thread_label(thread_id),
              CASE WHEN is_call THEN coalesce(caller, 'unknown code')
                   WHEN depth > start THEN format('%s, called from %s', top, place)
                   ELSE place END,
              iif(is_call, 'called', 'used'), fault_address,
              iif(is_after_fault, ', and its signal handler raised ' || signal_name, '')) AS message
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

-- test: lldb gives the address
-- expect: in parse \(a.c:4\): it used a null pointer \(address 0x18\)$
--| * thread #1, stop reason = signal SIGSEGV: invalid address (fault address: 0x18)
--|   * frame #0: 0x0000000000401000 app`parse at a.c:4:11

-- test: a null argument does not show what was accessed
-- expect-none
--| Program received signal SIGSEGV, Segmentation fault.
--| #0  0x0000000000401000 in parse (options=0x0) at a.c:4
