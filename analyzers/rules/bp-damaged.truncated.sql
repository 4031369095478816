-- rule: bp-damaged.truncated
-- title: A file of a BP output is cut short
-- severity: error
-- applies-to: bp_outputs
-- after: bp-unfinished
--
-- A full disk, a quota, a kill and an interrupted copy all leave the same.
--
-- advice: Run `triage recover` for a copy with every whole step.
-- false-positives: An output that is being written can look like this for a moment.

SELECT dump_id, severity, 'proved' AS confidence, evidence, advice, caused_by,
       format('%s: %s%s is cut short at byte %d%s; %s', path, file_label,
              iif(files > 1, format(' (and %d more)', files - 1), ''), offset,
              coalesce(', which costs ' || lost_steps, ''), outcome) AS message,
       kind || ' ' || region AS signature
FROM bp_stories
WHERE story = 'truncated';

-- The inputs below are synthetic.

-- test: data that the index lists
-- expect: data.1 is cut short at byte 900, which costs step 2 .ranks 2-3 of 4.; .* wait without end
-- expect-severity: error
--+ INSERT INTO bp_outputs (version) VALUES (4);
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL), (2, 0, 1, 4, 2, '2-3');
--+ INSERT INTO bp_files (path, role, size) VALUES ('data.1', 'subfile', 900);
--+ INSERT INTO bp_faults (kind, region, file, offset, first_step)
--+ VALUES ('cut', 'data', 'data.1', 900, 2);

-- test: the step that a killed writer was at
-- expect: still read
-- expect-severity: warning
--+ INSERT INTO bp_outputs (version, active_line) VALUES (4, 1);
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL), (2, 0, 0, 4, 2, '2-3');
--+ INSERT INTO bp_files (path, role, size) VALUES ('data.1', 'subfile', 900);
--+ INSERT INTO bp_faults (kind, region, file, offset, first_step)
--+ VALUES ('cut', 'data', 'data.1', 900, 2);

-- test: a torn footer is told as one
-- expect-none
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL);
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('cut', 'footer', 5000, NULL);
