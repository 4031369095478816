-- rule: bp-damaged.zeroed
-- title: Part of a BP output reads as zeros
-- severity: error
-- applies-to: bp_outputs
-- after: bp-unfinished
--
-- A file system that loses a stripe, or a node that dies with dirty pages, leaves zeros.
--
-- advice: Run `triage recover` for a copy with every whole step.
-- false-positives: A writer that changes an array after its minimum and maximum were taken.

SELECT dump_id, severity, 'proved' AS confidence, evidence, advice, caused_by,
       format('%s: zeros have replaced part of %s from byte %d%s%s; %s', path, region_label, offset,
              iif(places > 1, format(' and in %d more %s', places - 1, iif(places = 2, 'place', 'places')), ''),
              coalesce(', which costs ' || lost_steps, ''), outcome) AS message,
       kind || ' ' || region AS signature
FROM bp_stories
WHERE story = 'zeroed';

-- The inputs below are synthetic.

-- test: a step in the middle
-- expect: part of its data from byte 700, which costs step 2 .rank 2 of 4.; 2 steps are whole
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL), (2, 0, 1, 4, 3, '2'), (3, 1, 1, 4, 4, NULL);
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('zeroed', 'data', 700, 2);

-- test: other bytes
-- expect-none
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 0, 1, 4, 3, '2');
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('garbled', 'data', 700, 1);
