-- rule: bp-damaged.wild-length
-- title: A length in a BP file is wrong
-- severity: error
-- applies-to: bp_outputs
-- after: bp-unfinished
--
-- Readers go by the index, and never look at these lengths. Tools that walk the data, such as
-- bprecover, lose all that follows.
--
-- advice: Run `triage recover` for a copy with every whole step.
-- false-positives: None is known.

SELECT dump_id, severity, 'proved' AS confidence, evidence, advice, caused_by,
       format('%s: %s has a wild length at byte %d%s%s; %s', path, file_label, offset,
              coalesce(', in step ' || first_step, ''),
              iif(places > 1, format(' and in %d more %s', places - 1, iif(places = 2, 'place', 'places')), ''), outcome) AS message,
       kind || ' ' || region AS signature
FROM bp_stories
WHERE story = 'wild-length';

-- The inputs below are synthetic.

-- test: only the length is wrong
-- expect: wild length at byte 700, in step 1; 1 step is whole, .* still read
-- expect-severity: warning
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL);
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('wrong-length', 'data', 700, 1);

-- test: an old index that reads as a length is a hole
-- expect-none
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 0, 1, 4, 3, '2');
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('unwritten', 'data', 700, 1);
