-- Native processes: who can still run, who is exiting, and where a crash happened.

CREATE TEMP VIEW wakeful_threads AS
-- Threads of a core that are running, or can wake without help from another thread.
SELECT threads.id AS thread_id,     -- the thread
       threads.dump_id AS dump_id,  -- the dump
       coalesce(state, 'running') = 'running'
           AS is_running            -- 1 unless it is known to be asleep
FROM native_dumps
CROSS JOIN threads USING (dump_id)
-- Only a signal ends a pause, and a signal can wake any thread, so it sets none apart.
WHERE coalesce(system_call, '') NOT IN ('pause', 'rt_sigsuspend')
  AND NOT EXISTS (SELECT 1 FROM waits JOIN locks ON locks.id = lock_id
                  WHERE thread_id = threads.id AND NOT is_timed
                    AND (NOT is_shared OR owner_thread_id NOT NULL));

CREATE TEMP VIEW frozen_dumps AS
-- Cores in which only a signal can wake any thread.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE id IN native_dumps AND locks_complete AND id NOT IN (SELECT dump_id FROM wakeful_threads);

CREATE TEMP TABLE exiting_threads (
    -- Threads of a core that are running the process's exit handlers.
    thread_id INTEGER PRIMARY KEY,  -- the thread
    dump_id INTEGER NOT NULL,   -- the dump
    depth INTEGER NOT NULL,     -- of the frame for exit(); the handlers are above it
    input_line INTEGER          -- that frame's line
);

INSERT INTO exiting_threads
WITH exits AS MATERIALIZED (
    SELECT id FROM locations
    WHERE function IN ('exit', '__GI_exit', 'quick_exit', '__run_exit_handlers', '_dl_fini'))
SELECT threads.id, dump_id, max(depth), native_stack_line + line_offset
FROM native_dumps
CROSS JOIN threads USING (dump_id)
CROSS JOIN stack_frames ON stack_id = native_stack_id
WHERE EXISTS (SELECT 1 FROM exits) AND +location_id IN exits
GROUP BY threads.id;

CREATE TEMP TABLE crash_sites (
    -- The place to blame in each core's crashed thread.
    dump_id INTEGER PRIMARY KEY,  -- the dump
    thread_id INTEGER NOT NULL, -- the thread that got the signal
    start INTEGER NOT NULL,     -- its first frame below a handler that only passed a signal on
    depth INTEGER NOT NULL      -- from there, its first frame outside the libraries, if it has one
);

INSERT INTO crash_sites
WITH crashed AS MATERIALIZED (
    SELECT crashes.dump_id, threads.id, native_stack_id,
           (SELECT depth FROM frames WHERE origin = 'thread' AND thread_id = threads.id AND is_signal)
               AS signal_depth
    FROM crashes CROSS JOIN threads USING (dump_id)
    WHERE origin IN ('kernel', 'thread') AND is_current),
-- A handler that fails an assertion, throws or trips the allocator is itself the place to blame.
starts AS MATERIALIZED (
    SELECT *, iif(signal_depth IS NULL
                  OR EXISTS (SELECT 1 FROM frames
                             WHERE thread_id = crashed.id AND depth < signal_depth
                               AND api_name(function) REGEXP
                                   '^(__assert_|__cxa_(re)?throw|(_int_)?([cm]alloc|realloc|c?free)$)'),
                  0, signal_depth + 1) AS start
    FROM crashed)
SELECT dump_id, id, start,
       coalesce((SELECT depth FROM stack_frames JOIN places USING (location_id)
                 WHERE stack_id = native_stack_id AND depth >= start AND NOT is_library
                 ORDER BY depth), start)
FROM starts;

CREATE TEMP VIEW native_crashes AS
-- Each crash in a core that a thread brought on itself, with the parts of a message about it.
SELECT site.dump_id AS dump_id,      -- the dump; `crashes` has the rest
       site.thread_id AS thread_id,  -- the thread
       site.depth AS depth,          -- as in crash_sites
       coalesce(place.function || place.source, 'unknown code')
           AS place,                 -- that frame
       site.start AS start,          -- as in crash_sites
       site.start > 0 AND crashes.fault_address IS NULL
           AS is_in_handler,         -- 1 if a handler ended the process, for no fault that we can see
       (SELECT api_name(function) FROM stack_frames JOIN places USING (location_id)
        WHERE stack_id = native_stack_id AND depth = site.start)
           AS top,                   -- the function at `start`
       (SELECT function || source FROM stack_frames JOIN places USING (location_id)
        WHERE stack_id = native_stack_id AND depth = site.start + 1)
           AS caller,                -- the frame below that
       format('%s %s', signal_name, iif(place.function GLOB '*0x*', '', place.function))
           AS signature,             -- for a finding
       cite(site.dump_id, signal_line) || coalesce(
           (SELECT group_concat(cite(site.dump_id, native_stack_line + line_offset,
                                     iif(times > 1, format('#%d %s%s, %,d times', first, function,
                                                           source, times), '')), '')
            FROM (SELECT min(depth) AS first, line_offset, location_id, count(*) AS times
                  FROM stack_frames
                  WHERE stack_id = native_stack_id
                    AND depth >= iif(origin = 'kernel' OR crashes.fault_address NOT NULL,
                                     site.start - 1, site.depth - 1)
                  GROUP BY location_id ORDER BY first LIMIT 6)
            CROSS JOIN places USING (location_id)), '')
           AS evidence,              -- the signal, and the stack with its repeats folded
       (SELECT min(id) FROM findings
        WHERE findings.dump_id = site.dump_id AND severity <> 'note'
          AND ((rule = 'exit-race' AND (confidence <> 'possible' OR signal_name <> 'SIGABRT'))
               OR (rule = 'leaked-timers' AND failed_call NOT NULL)))
           AS caused_by              -- a finding that explains it
FROM crash_sites AS site
JOIN crashes USING (dump_id)
JOIN threads ON threads.id = site.thread_id
LEFT JOIN stack_frames AS frame ON frame.stack_id = native_stack_id AND frame.depth = site.depth
LEFT JOIN places AS place ON place.location_id = frame.location_id;
