-- rule: deadlock.reported
-- title: The JVM reports a deadlock that the dump does not show whole
-- severity: warning
-- applies-to: reported_deadlocks
--
-- The report may be cut short, or the threads' own entries may disagree with it.
--
-- advice: Get the whole dump, or take another, to see the rest of the cycle.
-- false-positives: If threads ran on during the dump, the JVM can report a cycle that soon broke.

WITH members AS MATERIALIZED (
    SELECT report.*, process_id, coalesce(address, identity) AS handle
    FROM reported_deadlocks AS report
    JOIN threads ON threads.id = thread_id
    JOIN dumps ON dumps.id = report.dump_id),

unexplained AS MATERIALIZED (
    SELECT * FROM members
    WHERE (process_id, handle) NOT IN (
        SELECT process_id, coalesce(address, identity)
        FROM (SELECT thread_id FROM wait_cycles
              UNION ALL
              SELECT thread_id FROM wait_chains WHERE cycle_id NOT NULL)
        JOIN threads ON threads.id = thread_id
        JOIN dumps ON dumps.id = threads.dump_id))

SELECT 'reported' AS key, thread_id, input_line AS evidence,
       iif(threads_complete, 'possible', 'likely') AS confidence,
       format('The JVM reports a deadlock that involves %s, but the input does not show all of it',
              names) AS message,
       signature
FROM unexplained
JOIN dumps ON dumps.id = dump_id
JOIN (SELECT dump_id, name_list(thread_label(thread_id)) AS names FROM unexplained GROUP BY dump_id)
    USING (dump_id)
JOIN (SELECT dump_id, format('%s', group_concat(function)) AS signature
      FROM (SELECT DISTINCT dump_id, function FROM unexplained JOIN thread_activity USING (thread_id, dump_id)
            ORDER BY 1, 2)
      GROUP BY dump_id) USING (dump_id);

-- The inputs below are synthetic.

-- test: a report that is cut short
-- expect: involves a and b,
-- expect-severity: warning
-- expect-confidence: likely
--| 1LKDEADLOCK Deadlock detected !!!
--| 2LKDEADLOCKTHR Thread "a" (0x1)
--| 4LKDEADLOCKOBJ app/L@0x10
--| 2LKDEADLOCKTHR Thread "b" (0x2)

-- test: a whole report is for the rule `deadlock`
-- expect-none
--| 1LKDEADLOCK Deadlock detected !!!
--| 2LKDEADLOCKTHR Thread "a" (0x1)
--| 4LKDEADLOCKOBJ app/L@0x10
--| 2LKDEADLOCKTHR Thread "b" (0x2)
--| 4LKDEADLOCKOBJ app/L@0x20
--| 2LKDEADLOCKTHR Thread "a" (0x1)

-- test: HotSpot's report, cut after its first step
-- expect: involves packer, but
--| Found one Java-level deadlock:
--| "packer":
--|   waiting to lock monitor 0x00007f10 (object 0x000000a0, a shop.Box),
--|   which is held by "sealer"

-- test: the whole of HotSpot's report is for the rule deadlock
-- expect-none
--| Found one Java-level deadlock:
--| "packer":
--|   waiting to lock monitor 0x00007f10 (object 0x000000a0, a shop.Box),
--|   which is held by "sealer"
--| "sealer":
--|   waiting to lock monitor 0x00007f20 (object 0x000000b0, a shop.Tape),
--|   which is held by "packer"
