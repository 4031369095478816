-- rule: bp-damaged.append
-- title: An append to a BP file died over the old index
-- severity: error
-- applies-to: bp_outputs
-- after: bp-unfinished
--
-- An append writes its step over the old index, and then a longer index after that. If it dies in
-- between, the file does not shrink, so the old footer still looks valid and points at data.
--
-- advice: Run `triage recover` for a copy with every whole step.
-- false-positives: An output that is being written can look like this for a moment.

SELECT dump_id, severity, 'likely' AS confidence, evidence, advice, caused_by,
       format('%s: an append died %s; %s', path,
              CASE WHEN whole THEN format('before it had finished the index for step %d', step)
                   WHEN writers > whole_writers
                       THEN format('after %d of %d ranks had written step %d over the old index%s',
                                   whole_writers, writers, step,
                                   coalesce(iif(lost_ranks GLOB '*[-,]*', ' (ranks ', ' (rank ')
                                            || lost_ranks || ' had not)', ''))
                   ELSE 'while it wrote a step over the old index' END,
              outcome) AS message,
       kind || ' ' || region AS signature
FROM bp_stories
LEFT JOIN (SELECT dump_id, max(step) AS step, whole, writers, whole_writers, lost_ranks
           FROM bp_steps GROUP BY dump_id) USING (dump_id)
WHERE story = 'append';

-- The inputs below are synthetic.

-- test: some ranks wrote
-- expect: died after 3 of 4 ranks had written step 2 .*rank 3 had not.; 1 step is whole, .* crash
-- expect-severity: error
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL), (2, 0, 0, 4, 3, '3');
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('stale', 'footer', 900, NULL), ('unwritten', 'data', 1200, 2);

-- test: all ranks wrote
-- expect: before it had finished the index for step 2; all 2 steps are whole
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL), (2, 1, 0, 4, 4, NULL);
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('stale', 'footer', 900, NULL), ('garbled', 'index', 1300, NULL);

-- test: the append wrote its footer
-- expect-none
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL), (2, 0, 1, 4, 3, '3');
--+ INSERT INTO bp_faults (kind, region, offset, first_step)
--+ VALUES ('unwritten', 'data', 1200, 2);
