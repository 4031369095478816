-- rule: timed-out
-- title: A command under triage run passed its time limit
-- severity: error
-- applies-to: runs
-- after: *
-- param: min_cpu_share = 0.2
--
-- It follows from the gravest hang that was found in the command's processes, and names any others
-- that no finding, child or pipe accounts for. With no such hang it claims no cause.
-- It then says what each process was doing, and names first the one that least depends on another:
-- one that is stopped or busy, then one that waits for something outside the job.
--
-- advice: If the job is only slow, give it more time. If not, start from the stack of that process,
--   which --format markdown and a case saved with --db both have.
-- false-positives: A slow or overloaded machine can take a healthy job past its limit.

WITH cut_off AS MATERIALIZED (
    SELECT runs.*, job,
           (SELECT findings.id FROM findings JOIN dumps AS other ON other.id = findings.dump_id
            WHERE other.job = dumps.job AND severity <> 'note'
              AND (rule = 'crash.stuck-handler'
                   OR rule NOT REGEXP ('^(crash|exit-race|leaked-timers|native-resource-exhausted'
                                       || '|out-of-memory|thread-leak|unsafe-signal-handler)\b'))
            ORDER BY severity, caused_by NOT NULL, findings.id) AS cause_id
    FROM runs JOIN dumps ON dumps.id = dump_id
    WHERE outcome IN ('timeout', 'stall')),

members AS MATERIALIZED (
    SELECT * FROM live_processes WHERE job IN (SELECT job FROM cut_off)),

-- A JVM's own dump says more than its capture does.
views AS MATERIALIZED (
    SELECT members.*,
           coalesce((SELECT max(dumps.id) FROM dumps JOIN processes ON processes.id = process_id
                     WHERE dumps.job = members.job AND processes.pid = members.pid
                       AND dumps.id IN java_dumps), dump_id) AS view_id,
           EXISTS (SELECT 1 FROM members AS child
                   WHERE child.job = members.job AND child.parent_pid = members.pid) AS has_children
    FROM members),

-- The busiest thread speaks for a process; else one that is not idle; else the first.
speakers AS MATERIALIZED (
    SELECT views.*, threads.id AS thread_id, activity, function, place, cpu_share, system_call,
           activity.input_line AS frame_line, kernel.state AS kernel_state, wait_channel,
           coalesce(cpu_share >= :min_cpu_share, threads.state = 'running' AND view_id = views.dump_id)
               AS is_busy,
           row_number() OVER (PARTITION BY view_id
                              ORDER BY kernel.state IS NOT 'D', iif(cpu_share >= :min_cpu_share, -cpu_share, 0),
                                       is_daemon IS 1 OR (view_id <> views.dump_id AND java_stack_id IS NULL),
                                       is_idle, threads.id) AS choice
    FROM views
    CROSS JOIN threads ON threads.dump_id = view_id
    CROSS JOIN thread_activity AS activity ON activity.thread_id = threads.id
    LEFT JOIN thread_progress ON thread_progress.thread_id = threads.id
    LEFT JOIN kernel_threads AS kernel ON kernel.thread_id = threads.id),

doings AS MATERIALIZED (
    SELECT speakers.*, target,
           (SELECT name_list(DISTINCT label) FROM members AS peer
            CROSS JOIN descriptors AS other USING (dump_id)
            WHERE peer.job = speakers.job AND other.target = waits.target AND other.target GLOB 'pipe:*'
              AND iif(is_writing, can_read, can_write)) AS peers,
           is_writing
    FROM speakers LEFT JOIN descriptor_waits AS waits USING (thread_id)
    WHERE choice = 1),

ranked AS MATERIALIZED (
    SELECT *,
           label || CASE WHEN state = 'T' THEN ' is stopped by a signal'
                         WHEN is_busy
                             THEN ' is busy'
                                  || iif(cpu_share IS NULL, '', format(' (%.0f%% of a CPU)', 100 * cpu_share))
                         WHEN kernel_state = 'D' AND system_call IS NOT 'vfork'
                             THEN ' is held in the kernel' || coalesce(' by ' || wait_channel, '')
                         WHEN target NOT NULL
                             THEN format(' is %s (%s%s)', activity, short_name(target),
                                         coalesce(format(', whose %s end is open in ',
                                                         iif(is_writing, 'reading', 'writing')) || peers, ''))
                         ELSE ' is ' || coalesce(activity, 'asleep') END
           || coalesce(' in ' || iif(place GLOB '*0x*', NULL, place), '') AS doing,
           row_number() OVER (PARTITION BY job
                              ORDER BY state <> 'T', NOT is_busy, has_children, kernel_state IS NOT 'D',
                                       peers NOT NULL, cpu_share DESC, dump_id DESC) AS rank
    FROM doings),

unexplained AS MATERIALIZED (
    SELECT * FROM ranked
    WHERE NOT has_children AND peers IS NULL
      AND (job, pid) NOT IN (SELECT job, pid FROM findings
                             JOIN dumps ON dumps.id = findings.dump_id
                             JOIN processes ON processes.id = process_id
                             WHERE severity <> 'note' AND job NOT NULL AND pid NOT NULL)
    ORDER BY rank)

SELECT cut_off.dump_id, 'run' AS key, 'proved' AS confidence, cause_id AS caused_by,
       iif(cause_id IS NULL, suspect.thread_id, NULL) AS victim_id,
       format(iif(outcome = 'stall', '%s printed nothing for %s', '%s did not end within %s'), program,
              format_duration(limit_seconds))
       || CASE WHEN exit_status NOT NULL
                   THEN format(', but exited with status %d while it was being sampled', exit_status)
               WHEN signal_name NOT NULL THEN format(', and died of %s while it was being sampled', signal_name)
               WHEN cause_id IS NULL THEN ', and no cause was found' || coalesce(': ' || suspect.doing, '')
               ELSE (SELECT iif(count(*) = 0, '', format('; that hang does not account for %s', name_list(label)))
                     FROM unexplained WHERE unexplained.job = cut_off.job) END AS message,
       iif(cause_id IS NULL, cite(cut_off.dump_id, cut_off.input_line), '')
       || format('%s', (SELECT group_concat(citation, '')
                        FROM (SELECT cite(view_id, coalesce(frame_line, input_line, 0), doing) AS citation
                              FROM ranked
                              WHERE ranked.job = cut_off.job
                                AND (cause_id IS NULL OR dump_id IN (SELECT dump_id FROM unexplained))
                              ORDER BY rank LIMIT 100)))
           AS evidence,
       -- Where a busy thread happens to be is chance.
       iif(cause_id NOT NULL, '',
           format('%s %s %s', program, suspect.name,
                  iif(suspect.is_busy, 'busy', format('%s in %s', suspect.activity, suspect.function))))
           AS signature
FROM cut_off
LEFT JOIN ranked AS suspect ON suspect.job = cut_off.job AND rank = 1;

-- The inputs below are synthetic.

-- test: a shell waits for a child that is busy
-- expect: ^make did not end within 30 min, and no cause was found: solver \(2\) is busy in relax$
--+ INSERT INTO runs (dump_id, program, outcome, limit_seconds) VALUES (3, 'make', 'timeout', 1800);
--+ INSERT INTO process_status (dump_id, name, parent_pid) VALUES (1, 'sh', 9), (2, 'solver', 1);
--+ INSERT INTO threads (id, dump_id, system_call) VALUES (1, 1, 'wait4'), (2, 2, NULL);
--+ INSERT INTO frames (thread_id, function, module) VALUES (2, 'relax', 'solver');

-- test: a reader waits for a writer that sleeps
-- expect: ^make printed nothing for 1 min, and no cause was found: server \(1\) is sleeping$
--+ INSERT INTO runs (dump_id, program, outcome, limit_seconds) VALUES (3, 'make', 'stall', 60);
--+ INSERT INTO process_status (dump_id, name) VALUES (1, 'server'), (2, 'cat');
--+ INSERT INTO threads (id, dump_id, system_call) VALUES (1, 1, 'nanosleep'), (2, 2, 'read');
--+ INSERT INTO kernel_threads (thread_id, descriptor) VALUES (2, 0);
--+ INSERT INTO descriptors VALUES (1, 1, 'pipe:[7]', 0, 1), (2, 0, 'pipe:[7]', 1, 0);

-- test: a command that fails in time
-- expect-none
--+ INSERT INTO runs (program, outcome, exit_status) VALUES ('make', 'exit', 2);
