-- rule: synthetic.columns
-- title: Every column of a rule
-- severity: note
-- applies-to: java_dumps
-- needs: threads, locks
-- after: deadlock
-- param: least = 1
-- param: word = order
-- advice: None.
--   Or little.
SELECT name || ' waits' AS message, id AS thread_id, 'victim' AS role, 1 AS victim_id, 1 AS lock_id,
       dump_id, 'error' AS severity, 'proved' AS confidence, cite(dump_id, input_line) AS evidence,
       NULL AS caused_by, 'Wait.' AS advice, name AS key, 'f+0x10.isra.0' AS signature
FROM threads
WHERE id >= :least AND name REGEXP :word;

-- test: rows
-- expect: waits$
-- expect-severity: error
-- expect-confidence: proved
-- fixture: a/b.txt
--+ INSERT INTO threads (name) VALUES ('order');
