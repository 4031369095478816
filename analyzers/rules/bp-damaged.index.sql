-- rule: bp-damaged.index
-- title: The index or footer of a BP output is torn or missing
-- severity: error
-- applies-to: bp_outputs
-- after: bp-unfinished
--
-- Before version 5 the data describes itself, so this seldom costs a step.
--
-- advice: Run `triage recover` for a copy with every whole step.
-- false-positives: ADIOS2 gives a version 3 subfile its index only when it closes, so the subfiles
--   of a job that is still running have none.

SELECT dump_id, severity, 'proved' AS confidence, evidence, advice, caused_by,
       format('%s: %s%s is %s at byte %d%s%s; %s', path, region_label,
              iif(files > 1, format(' (one of %d such files)', files), ''),
              CASE kind WHEN 'missing' THEN 'missing' WHEN 'cut' THEN 'torn' ELSE 'damaged' END, offset,
              iif(kind = 'missing' AND region = 'index' AND offset > 0,
                  ', as when the writer was killed or is still running', ''),
              coalesce(', which costs ' || lost_steps, ''), outcome) AS message,
       kind || ' ' || region AS signature
FROM bp_stories
WHERE story = 'index';

-- The inputs below are synthetic.

-- test: no footer
-- expect: its footer is missing at byte 5000.*1 step is whole, .* refuse it
-- expect-severity: error
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL);
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('missing', 'footer', 5000, NULL);

-- test: readers do not use the index of a subfile
-- expect: the index of out.0 is missing .* still read
-- expect-severity: warning
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL);
--+ INSERT INTO bp_files (path, role, size) VALUES ('out.0', 'subfile', 5000);
--+ INSERT INTO bp_faults (kind, region, file, offset, first_step)
--+ VALUES ('missing', 'index', 'out.0', 5000, NULL);

-- test: a healthy output
-- expect-none
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL);
