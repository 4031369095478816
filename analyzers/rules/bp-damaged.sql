-- rule: bp-damaged
-- title: The data of a BP output is damaged
-- severity: error
-- applies-to: bp_outputs
-- after: bp-unfinished
--
-- Damage that no variant of this rule tells: a record that cannot be read, one that the index
-- disputes, or values outside their stored range.
--
-- advice: Run `triage recover` for a copy with every whole step.
-- false-positives: A writer that changes an array after its minimum and maximum were taken.

SELECT dump_id, severity, evidence, advice, caused_by,
       iif(kind IN ('out-of-range', 'incomplete'), 'likely', 'proved') AS confidence,
       format('%s: %s is damaged at byte %d%s%s; %s', path, file_label, offset,
              iif(places > 1, format(' and in %d more %s', places - 1, iif(places = 2, 'place', 'places')), ''),
              coalesce(', which costs ' || lost_steps, ''), outcome) AS message,
       kind || ' ' || region AS signature
FROM bp_stories
WHERE story = 'other';

-- The inputs below are synthetic.

-- test: values out of range
-- expect: damaged at byte 700 and in 1 more place, which costs 2 steps from 1 to 3; 1 step is whole
-- expect-confidence: likely
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 0, 1, 4, 3, '2'), (2, 1, 1, 4, 4, NULL), (3, 0, 1, 4, 3, '0');
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('out-of-range', 'data', 700, 1), ('garbled', 'data', 2700, 3);

-- test: a healthy output
-- expect-none
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL);
