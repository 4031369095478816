-- rule: bp-damaged.hole
-- title: A writer never wrote its part of a BP step
-- severity: error
-- applies-to: bp_outputs
-- after: bp-unfinished
--
-- Each rank writes at its own offset, and rank 0 writes the index without asking whether they did.
--
-- advice: Run `triage recover` for a copy with every whole step.
-- false-positives: Zeros that fill exactly one writer's place look the same, whatever made them.

SELECT dump_id, severity, 'likely' AS confidence, evidence, advice, caused_by,
       format('%s: nothing was written to %s at byte %d%s%s; %s', path, file_label, offset,
              iif(places > 1, format(' and in %d more %s', places - 1, iif(places = 2, 'place', 'places')), ''),
              coalesce(', which costs ' || lost_steps, ''), outcome) AS message,
       kind || ' ' || region AS signature
FROM bp_stories
WHERE story = 'hole';

-- The inputs below are synthetic.

-- test: the index lists what was never written
-- expect: at byte 1200, which costs step 2 .rank 3 of 4.; 1 step is whole, .* wrong numbers silently
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL), (2, 0, 1, 4, 3, '3');
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('unwritten', 'data', 1200, 2);

-- test: an append that died is told as one
-- expect-none
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL), (2, 0, 0, 4, 3, '3');
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('stale', 'footer', 900, NULL), ('unwritten', 'data', 1200, 2);
