-- rule: child-process-stall.pipe
-- title: A child has filled a pipe, and the only reader waits for that child to end
-- severity: error
-- applies-to: capture_dumps
--
-- It needs captures of the whole tree. Each process from the reader down to the writer must have no
-- other child, and no thread that can wake by itself. Otherwise the reader may yet come to the pipe.
--
-- advice: Read the child's output to its end before waiting for it, or send that output to a file.
-- false-positives: A process outside the captured tree may have the pipe open, and read it.

WITH RECURSIVE members AS MATERIALIZED (SELECT * FROM live_processes),

writers AS MATERIALIZED (
    SELECT members.*, thread_id, target
    FROM members CROSS JOIN descriptor_waits USING (dump_id)
    WHERE is_writing AND target GLOB 'pipe:*'),

patient AS MATERIALIZED (
    SELECT members.*, min(thread_id) AS waiter_id
    FROM (SELECT 1 FROM writers LIMIT 1)
    CROSS JOIN members
    CROSS JOIN process_status USING (dump_id)
    CROSS JOIN wakeful_threads USING (dump_id)
    CROSS JOIN threads ON threads.id = thread_id
    WHERE child_count = 1
    GROUP BY members.dump_id
    HAVING min(coalesce(system_call, '') IN ('wait4', 'waitid'))),

-- Each writer, and the processes above it that do nothing but wait for it.
lines (writer_id, job, dump_id, parent_pid, label, waiter_id) AS (
    SELECT thread_id, job, dump_id, parent_pid, label, NULL FROM writers
    UNION
    SELECT writer_id, lines.job, patient.dump_id, patient.parent_pid, patient.label, patient.waiter_id
    FROM lines JOIN patient ON patient.job = lines.job AND patient.pid = lines.parent_pid),

readers AS (
    SELECT thread_id AS writer_id, max(waiter_id) AS waiter_id, lines.label
    FROM writers
    CROSS JOIN members USING (job)
    CROSS JOIN descriptors ON descriptors.dump_id = members.dump_id AND descriptors.target = writers.target
    LEFT JOIN lines ON lines.writer_id = thread_id AND lines.dump_id = members.dump_id
    WHERE can_read
    GROUP BY thread_id
    HAVING min(lines.dump_id NOT NULL) AND max(waiter_id) NOT NULL)

SELECT target AS key, waiter_id AS thread_id, writer_id AS victim_id,
       format('%s waits for its child to end, but %s cannot: it has filled a pipe that only %s reads',
              readers.label, writers.label, readers.label) AS message,
       cite(waiter.dump_id, waiter.input_line) || cite(writer.dump_id, writer.input_line)
       || cite(writers.dump_id, (SELECT input_line FROM kernel_threads WHERE thread_id = writer_id),
               format('%s is asleep in a write to %s', thread_label(writer_id), target)) AS evidence,
       format('%s', waiter.function) AS signature
FROM readers
JOIN writers ON writers.thread_id = writer_id
JOIN thread_activity AS waiter ON waiter.thread_id = waiter_id
JOIN thread_activity AS writer ON writer.thread_id = writer_id;

-- The inputs below are synthetic.

-- test: the parent waits, and reads afterwards
-- expect: ^runner \(1\) waits for its child to end, but tool \(2\) cannot
--+ INSERT INTO process_status (dump_id, name, parent_pid, child_count)
--+ VALUES (1, 'runner', 9, 1), (2, 'tool', 1, NULL);
--+ INSERT INTO threads (id, dump_id, system_call) VALUES (1, 1, 'wait4'), (2, 2, 'write');
--+ INSERT INTO kernel_threads (thread_id, descriptor) VALUES (2, 1);
--+ INSERT INTO descriptors VALUES (1, 3, 'pipe:[7]', 1, 0), (2, 1, 'pipe:[7]', 0, 1);

-- test: the parent waits for another child, which was too brief to be sampled
-- expect-none
--+ INSERT INTO process_status (dump_id, name, parent_pid, child_count)
--+ VALUES (1, 'sh', 9, 2), (2, 'find', 1, NULL);
--+ INSERT INTO threads (id, dump_id, system_call) VALUES (1, 1, 'wait4'), (2, 2, 'write');
--+ INSERT INTO kernel_threads (thread_id, descriptor) VALUES (2, 1);
--+ INSERT INTO descriptors VALUES (1, 3, 'pipe:[7]', 1, 0), (2, 1, 'pipe:[7]', 0, 1);

-- test: another thread of the parent only sleeps
-- expect-none
--+ INSERT INTO process_status (dump_id, name, parent_pid, child_count)
--+ VALUES (1, 'runner', 9, 1), (2, 'tool', 1, NULL);
--+ INSERT INTO threads (id, dump_id, system_call) VALUES (1, 1, 'wait4'), (2, 2, 'write'), (3, 1, 'nanosleep');
--+ INSERT INTO kernel_threads (thread_id, descriptor) VALUES (2, 1);
--+ INSERT INTO descriptors VALUES (1, 3, 'pipe:[7]', 1, 0), (2, 1, 'pipe:[7]', 0, 1);
