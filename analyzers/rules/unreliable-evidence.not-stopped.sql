-- rule: unreliable-evidence.not-stopped
-- title: Threads kept running while the dump was written
-- severity: note
-- applies-to: java_dumps
--
-- The VM did not get exclusive access. That is usual after a crash, and happens now and then in a
-- healthy process.
--
-- advice: If a finding rests on this dump alone, confirm it with another.
-- false-positives: None: the dump says so itself.

SELECT dump_id, 'not-stopped' AS key, 'proved' AS confidence,
       format('Threads kept running while %s was written, so its locks and stacks may disagree',
              iif(path = '-', 'the dump', base_name(path))) AS message,
       max(input_line) AS evidence,
       '' AS signature
FROM caveats
JOIN dumps ON dumps.id = dump_id
WHERE caveats.kind = 'not-stopped'
GROUP BY dump_id;

-- The inputs below are synthetic.

-- test: exclusive access was not taken
-- expect: ^Threads kept running
-- expect-severity: note
--| 1TIPREPINFO Exclusive VM access not taken
--| 3XMTHREADINFO "main" J9VMThread:0x1, state:R

-- test: it was
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| 1TIDATETIME Date: 2024/05/01 at 10:00:00
--| 1TIPREPSTATE Prep State: 0x4 (exclusive_vm_access)
--| 1CIPROCESSID Process ID: 7
