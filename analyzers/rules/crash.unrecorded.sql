-- rule: crash.unrecorded
-- title: A command under triage run crashed, and left nothing to read
-- severity: error
-- applies-to: runs
--
-- A shell or make that loses a child to a signal cannot pass that on, except as 128 plus its number.
--
-- advice: Run it again with --catch-signals, or allow cores with ulimit -c unlimited. If they go to
--   a collector, coredumpctl dump gives you the file.
-- false-positives: A program may choose such a status itself.

WITH faults (name, number) AS (
    VALUES ('SIGILL', 4), ('SIGABRT', 6), ('SIGBUS', 7), ('SIGFPE', 8), ('SIGSEGV', 11), ('SIGSYS', 31))

SELECT dump_id, 'run' AS key, iif(signal_name IS NULL, 'warning', 'error') AS severity,
       iif(signal_name IS NULL, 'possible', 'proved') AS confidence,
       iif(signal_name IS NULL,
           format('%s exited with status %d, as a shell does when a program dies of %s', program,
                  exit_status, name),
           format('%s was killed by %s', program, name))
       || '; no core or crash report was found' AS message,
       input_line AS evidence, format('%s %s', program, name) AS signature
FROM runs
JOIN faults ON name = signal_name OR number = exit_status - 128
JOIN dumps ON dumps.id = dump_id
WHERE NOT EXISTS (SELECT 1 FROM dumps AS other
                  WHERE other.job = dumps.job
                    AND (other.id IN hs_err_dumps OR other.id IN (SELECT dump_id FROM crashes)));

-- The inputs below are synthetic.

-- test: killed by a fault
-- expect: ^solver was killed by SIGSEGV; no core
-- expect-severity: error
--+ INSERT INTO runs (program, outcome, signal_name) VALUES ('solver', 'signal', 'SIGSEGV');

-- test: a shell passes it on
-- expect: ^sh exited with status 134, as a shell does when a program dies of SIGABRT
-- expect-confidence: possible
--+ INSERT INTO runs (program, outcome, exit_status) VALUES ('sh', 'exit', 134);

-- test: told to end
-- expect-none
--+ INSERT INTO runs (program, outcome, signal_name) VALUES ('solver', 'signal', 'SIGTERM');

-- test: it left a core
-- expect-none
--+ INSERT INTO runs (dump_id, program, outcome, signal_name) VALUES (2, 'solver', 'signal', 'SIGSEGV');
--+ INSERT INTO threads (id, is_current) VALUES (1, 1);
--+ INSERT INTO crashes (signal_name, origin) VALUES ('SIGSEGV', 'kernel');
