-- rule: child-process-stall.native
-- title: A native process waits for a child, and no thread of it reads the child's output
-- severity: warning
-- applies-to: native_stack_dumps
-- looks-for: libc-child-wait
--
-- A child stops when it has filled a pipe. A dump does not show pipes, and any parent waits like
-- this, so it is a note. It is a warning if a core of the child is given too, and shows it asleep
-- in write(). system() and pclose() leave no pipe open, and do not count. A capture shows pipes,
-- and is left to child-process-stall.pipe.
--
-- advice: See what the child does: cat /proc/CHILD/wchan says pipe_write if its pipe is full, and
--   its core can be given with this one. Read a child's output to its end before waiting for it.
-- false-positives: The child may write to some other slow reader, such as a terminal or a pager.

WITH parents AS MATERIALIZED (
    SELECT thread_id, dump_id, place, function, input_line
    FROM native_threads
    WHERE stack_id IN (SELECT stack_id FROM named_stack_frames WHERE list = 'libc-child-wait' AND depth < 4)
      AND stack_id NOT IN (SELECT stack_id FROM named_stack_frames WHERE list = 'libc-shell-command')
      AND thread_id IN (SELECT thread_id FROM latest_threads) AND dump_id NOT IN capture_dumps
      AND iif(dump_id IN native_dumps,
              (SELECT system_call NOT NULL FROM threads WHERE id = thread_id), 1)
      -- A thread that is running may be between two reads.
      AND dump_id NOT IN (SELECT dump_id FROM native_dumps JOIN threads USING (dump_id)
                          WHERE state = 'running'
                          UNION
                          SELECT dump_id FROM named_frames WHERE list = 'libc-input' AND depth < 4)),

writers AS MATERIALIZED (
    SELECT CAST(value AS INTEGER) AS parent_pid, threads.dump_id AS child_dump_id,
           min(thread_id) AS writer_id
    FROM properties
    CROSS JOIN threads USING (dump_id)
    CROSS JOIN latest_threads ON thread_id = threads.id
    WHERE properties.name = 'Parent process'
      AND (system_call IN ('write', 'writev')
           OR (system_call NOT NULL
               AND native_stack_id IN (SELECT stack_id FROM named_stack_frames
                                       WHERE list = 'libc-output' AND depth < 4)))
    GROUP BY parent_pid)

SELECT 'child' AS key, parents.thread_id, iif(writer_id IS NULL, 'note', 'warning') AS severity,
       iif(writer_id IS NULL, 'possible', 'likely') AS confidence,
       format('%s waits for a child process%s, and no thread reads: %s', thread_label(parents.thread_id),
              coalesce(' in ' || parents.place, ''),
              iif(writer_id IS NULL, 'a child that writes to it through a pipe will stop when that is full',
                  format('%s of its child is stuck in a write%s', thread_label(writer_id),
                         coalesce(' in ' || writer.place, '')))) AS message,
       cite(parents.dump_id, parents.input_line) || cite(coalesce(child_dump_id, 0), writer.input_line)
           AS evidence,
       iif(writer_id NOT NULL, 'Read the child''s output to its end before waiting for it, or send '
                               || 'that output to a file.', NULL) AS advice,
       coalesce(parents.function, '') AS signature
FROM parents
JOIN dumps ON dumps.id = parents.dump_id
JOIN processes ON processes.id = process_id
LEFT JOIN writers ON parent_pid = pid
LEFT JOIN (SELECT thread_id AS writer_id, place, input_line FROM thread_activity
           WHERE thread_id IN (SELECT writer_id FROM writers)) AS writer USING (writer_id);

-- The inputs below are synthetic.

-- test: a parent that only waits
-- expect: ^thread 1 waits for a child process in run_tool, and no thread reads
-- expect-severity: note
--+ INSERT INTO threads (id, system_call) VALUES (1, 'wait4');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'wait4', 'libc.so.6'), (1, 'run_tool', 'app');

-- test: another thread reads
-- expect-none
--+ INSERT INTO threads (id, system_call) VALUES (1, 'wait4'), (2, 'read');
--+ INSERT INTO frames (thread_id, function, module)
--+ VALUES (1, 'wait4', 'libc.so.6'), (1, 'run_tool', 'app'), (2, 'read', 'libc.so.6');
