-- rule: bp-unfinished
-- title: The writer of a BP output never closed it
-- severity: warning
-- applies-to: bp_outputs
--
-- Versions 4 and 5 mark md.idx as active from open to close. The files cannot show whether the
-- writer is dead.
--
-- advice: If the job is still running, nothing is wrong. If not, run `triage recover`.
-- false-positives: The job is still running.

SELECT dump_id, 'proved' AS confidence,
       format('%s: the writer %s, so it was killed or is still running; %s, and %s', path,
              iif(step_count = 0, 'has not ended a first step', 'is still marked active'), whole_steps,
              iif(fails, effect, 'a stock reader that goes step by step waits without end for more'))
           AS message,
       cite(dump_id, active_line,
            (SELECT format('byte %d: %s', offset, text) FROM input_records
             WHERE dump_id = bp_summaries.dump_id AND number = active_line)) AS evidence,
       'If the job is still running, look again when it has ended. If not, '
       || coalesce('get a finished copy with: ' || command, 'nothing can be recovered.') AS advice,
       '' AS signature
FROM bp_summaries JOIN bp_reader_effects USING (dump_id)
WHERE active_line NOT NULL;

-- The inputs below are synthetic.

-- test: killed between steps
-- expect: still marked active, .*; 1 step is whole, .* waits without end
-- expect-severity: warning
--+ INSERT INTO bp_outputs (version, active_line) VALUES (4, 1);
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL);

-- test: killed in the first step
-- expect: has not ended a first step, .*; no step is whole, and the stock readers crash
--+ INSERT INTO bp_outputs (version, active_line) VALUES (5, 1);

-- test: closed
-- expect-none
--+ INSERT INTO bp_outputs (version) VALUES (5);
--+ INSERT INTO bp_steps (step, whole, listed, writers, whole_writers, lost_ranks)
--+ VALUES (1, 1, 1, 4, 4, NULL);
