-- rule: halted-process
-- title: A captured process is stopped, or one of its threads does not come out of the kernel
-- severity: warning
-- applies-to: capture_dumps
-- param: min_stuck_s = 60
--
-- People stop processes on purpose, and any disk makes a thread wait for a moment, so both are
-- notes. It is a warning if samples min_stuck_s apart show one uninterruptible sleep, or if the
-- process was stopped in a job that then passed its time limit.
--
-- advice: As root, /proc/PID/task/TID/stack shows what the thread waits for. Look for a dead NFS or
--   FUSE mount, or a failing disk, in dmesg.
-- false-positives: A very large sync can take minutes. A test may stop a child on purpose.

WITH sleeps AS MATERIALIZED (
    SELECT threads.id AS thread_id, threads.dump_id, identity, wait_channel, now.input_line,
           (SELECT max(dumps.uptime_seconds - earlier.uptime_seconds) FROM dumps AS earlier
            CROSS JOIN threads AS same ON same.dump_id = earlier.id AND same.identity = threads.identity
            CROSS JOIN kernel_threads AS before ON before.thread_id = same.id
            WHERE earlier.process_id = dumps.process_id AND before.state = 'D'
              AND before.voluntary_switches = now.voluntary_switches) AS seconds
    FROM live_processes
    CROSS JOIN dumps ON dumps.id = live_processes.dump_id
    CROSS JOIN threads ON threads.dump_id = dumps.id
    CROSS JOIN kernel_threads AS now ON now.thread_id = threads.id
    -- A parent sleeps like this until its vfork() child has called exec().
    WHERE now.state = 'D' AND coalesce(wait_channel, '') NOT REGEXP 'clone|fork')

SELECT dump_id, thread_id, identity AS key, iif(seconds >= :min_stuck_s, 'warning', 'note') AS severity,
       'likely' AS confidence,
       format('%s has been in one uninterruptible sleep%s for at least %s', thread_label(thread_id),
              coalesce(', in ' || wait_channel || ',', ''), format_duration(seconds)) AS message,
       input_line AS evidence, NULL AS advice, format('%s', wait_channel) AS signature
FROM sleeps
WHERE seconds >= 1

UNION ALL
SELECT dump_id, NULL, 'stopped',
       iif(job IN (SELECT job FROM runs JOIN dumps ON id = dump_id WHERE outcome IN ('timeout', 'stall')),
           'warning', 'note'),
       'proved', format('%s is stopped by a signal, and stays so until it gets SIGCONT', label), input_line,
       'Find who sent it SIGSTOP or SIGTSTP. A background job is also stopped when it reads from its terminal.',
       'stopped ' || name
FROM live_processes
WHERE state = 'T';

-- The inputs below are synthetic.

-- test: two minutes in one sleep
-- expect: has been in one uninterruptible sleep, in nfs_wait_on_request, for at least 2 min
-- expect-severity: warning
--+ INSERT INTO dumps (id, process_id, uptime_seconds) VALUES (1, 1, 10), (2, 1, 130);
--+ INSERT INTO process_status (dump_id, name) VALUES (1, 'cp'), (2, 'cp');
--+ INSERT INTO threads (id, dump_id, identity) VALUES (1, 1, 1), (2, 2, 1);
--+ INSERT INTO kernel_threads (thread_id, state, wait_channel, voluntary_switches)
--+ VALUES (1, 'D', 'nfs_wait_on_request', 40), (2, 'D', 'nfs_wait_on_request', 40);

-- test: many short sleeps
-- expect-none
--+ INSERT INTO dumps (id, process_id, uptime_seconds) VALUES (1, 1, 10), (2, 1, 130);
--+ INSERT INTO process_status (dump_id, name) VALUES (1, 'cp'), (2, 'cp');
--+ INSERT INTO threads (id, dump_id, identity) VALUES (1, 1, 1), (2, 2, 1);
--+ INSERT INTO kernel_threads (thread_id, state, voluntary_switches) VALUES (1, 'D', 40), (2, 'D', 9000);

-- test: stopped
-- expect: ^vi \(1\) is stopped by a signal
-- expect-severity: note
--+ INSERT INTO process_status (name, state) VALUES ('vi', 'T');
