-- The processes of a job, as the last capture of each shows them.

CREATE TEMP VIEW live_processes AS
-- Each captured process that had not crashed, as last seen.
SELECT dump_id AS dump_id,        -- its last capture
       job AS job,                -- as in `dumps`
       pid AS pid,                -- its id
       parent_pid AS parent_pid,  -- its parent's
       name AS name,              -- as in process_status
       format('%s (%d)', name, pid)
           AS label,              -- a name to put in a message
       state AS state,            -- as in process_status
       input_line AS input_line   -- the record of its state
FROM capture_dumps
CROSS JOIN dump_series USING (dump_id)
CROSS JOIN process_status USING (dump_id)
CROSS JOIN dumps ON dumps.id = dump_id
CROSS JOIN processes ON processes.id = dumps.process_id
WHERE NOT is_superseded AND dump_id NOT IN (SELECT dump_id FROM crashes)
  -- Parents are sampled first, so one that had ended by the last round is older than its parent's last.
  AND NOT EXISTS (SELECT 1 FROM processes AS parent
                  CROSS JOIN dumps AS later ON later.process_id = parent.id
                  WHERE parent.pid = parent_pid AND later.job = dumps.job AND later.kind = 'capture'
                    AND later.id > dumps.id);

CREATE TEMP VIEW descriptor_waits AS
-- Threads of captures that sleep on a descriptor.
SELECT thread_id AS thread_id,            -- the thread
       kernel_threads.dump_id AS dump_id, -- the capture
       descriptor AS descriptor,          -- its number
       target AS target,                  -- as in `descriptors`
       system_call REGEXP '^(write|send)'
           AS is_writing                  -- 1 if the thread is writing to it
FROM kernel_threads
CROSS JOIN threads ON threads.id = thread_id
CROSS JOIN descriptors ON descriptors.dump_id = kernel_threads.dump_id AND number = descriptor;
