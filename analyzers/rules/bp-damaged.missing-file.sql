-- rule: bp-damaged.missing-file
-- title: A subfile or metadata file of a BP output is missing
-- severity: error
-- applies-to: bp_outputs
-- after: bp-unfinished
--
-- An output of versions 1 to 3 is often copied without the directory NAME.dir beside it.
--
-- advice: Run `triage recover` for a copy with every whole step.
-- false-positives: A top file that is kept apart from its subfiles on purpose.

SELECT dump_id, severity, 'proved' AS confidence, evidence, advice, caused_by,
       format('%s: %s%s %s%s; %s', path, iif(file_label = 'the file', 'the top file', file_label),
              iif(files > 1, format(' and %d more are', files - 1), ' is'),
              iif(detail GLOB '*empty', 'empty', 'missing'),
              coalesce(', which costs ' || lost_steps, ''), outcome) AS message,
       kind || ' ' || region AS signature
FROM bp_stories
WHERE story = 'missing-file';

-- The inputs below are synthetic.

-- test: a subfile
-- expect: data.1 is missing, which costs step 1 .ranks 2-3 of 4.; no step is whole, .* fail when
--+ INSERT INTO bp_outputs (version) VALUES (5);
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 0, 1, 4, 2, '2-3');
--+ INSERT INTO bp_files (path, role, size) VALUES ('data.1', 'subfile', NULL);
--+ INSERT INTO bp_faults (kind, region, file, offset, first_step)
--+ VALUES ('missing', 'file', 'data.1', 0, 1);

-- test: a missing footer is no missing file
-- expect-none
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL);
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('missing', 'footer', 5000, NULL);
