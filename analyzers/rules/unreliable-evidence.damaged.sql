-- rule: unreliable-evidence.damaged
-- title: Part of a file could not be read
-- severity: note
-- applies-to: process_dumps
--
-- advice: If you can, get the file again as it was written. A core is cut short by a low
--   `ulimit -c` or a full disk. The table `damage` lists each place.
-- false-positives: Text that was pasted around a dump counts as damage.

WITH faults AS (
    SELECT *, count(*) OVER by_file AS total, max(is_cut) OVER by_file AS has_cut,
           row_number() OVER (by_file ORDER BY is_cut DESC, line) AS rank
    FROM (SELECT *, kind = 'cut' AS is_cut FROM damage WHERE dump_id IN process_dumps)
    WINDOW by_file AS (PARTITION BY file))

SELECT dump_id, file AS key, 'proved' AS confidence,
       format('%s is %s; all that could be read was used', iif(file = '-', 'Standard input', base_name(file)),
              CASE WHEN total = 1 THEN iif(has_cut, 'cut short', 'damaged in 1 place')
                   WHEN has_cut THEN 'cut short and damaged'
                   ELSE format('damaged in %d places', total) END) AS message,
       iif(line IS NULL, cite_offset(dump_id, offset, message), cite(dump_id, line, message))
           AS evidence,
       '' AS signature
FROM faults
WHERE rank <= 3
ORDER BY file, rank;

-- The inputs below are synthetic.

-- test: a dump that is cut short
-- expect: is cut short;
-- expect-severity: note
--| 1TISIGINFO Dump Event "user" (00004000) received

-- test: prose before the dump
-- expect-none
--| Here is the dump:
--| 1TISIGINFO Dump Event "user" (00004000) received
--| NULL END OF DUMP

-- test: a whole dump
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| NULL END OF DUMP
