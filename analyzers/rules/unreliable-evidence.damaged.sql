-- rule: unreliable-evidence.damaged
-- title: Part of a file could not be read
-- severity: note
--
-- advice: If you can, get the file again as the JVM wrote it. The table `damage` lists each place.
-- false-positives: Text that was pasted around a dump counts as damage.

WITH places AS (
    SELECT *, count(*) OVER (PARTITION BY file) AS total,
           -- A cut matters most, and comes last.
           row_number() OVER (PARTITION BY file ORDER BY message GLOB '*cut short*' DESC, line) AS rank
    FROM damage)

SELECT dump_id, file AS key, 'proved' AS confidence,
       format('%s is damaged%s: %s', iif(file = '-', 'Standard input', base_name(file)),
              iif(total > 1, format(' in %d places', total), ''), message) AS message,
       cite(dump_id, line, message) AS evidence,
       '' AS signature
FROM places
WHERE rank <= 3
ORDER BY file, rank;

-- The inputs below are synthetic.

-- test: a dump that is cut short
-- expect: is damaged: the dump is cut short
-- expect-severity: note
--| 1TISIGINFO Dump Event "user" (00004000) received

-- test: text before the dump
-- expect: untagged text before the javacore
--| Here is the dump:
--| 1TISIGINFO Dump Event "user" (00004000) received
--| NULL END OF DUMP

-- test: a whole dump
-- expect-none
--| 1TISIGINFO Dump Event "user" (00004000) received
--| NULL END OF DUMP
