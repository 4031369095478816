-- Native processes: who can still run, who is exiting, and where a crash happened.

CREATE TEMP VIEW native_stack_dumps AS
-- Dumps that show native stacks: cores, captures, and backtraces, which have no memory behind them.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind IN ('core', 'capture', 'backtrace');

CREATE TEMP VIEW backtrace_dumps AS
-- Native stacks that were read as text.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE kind = 'backtrace';

CREATE TEMP VIEW exit_names AS
-- Cores and backtraces in which a call of exit() can be recognised.
SELECT dump_id AS dump_id  -- the dump
FROM (SELECT dump_id FROM libc_names UNION ALL SELECT dump_id FROM backtrace_dumps);

INSERT INTO skip_reasons SELECT 'exit_names', reason FROM skip_reasons WHERE need = 'libc_names';

INSERT OR REPLACE INTO skip_reasons
WITH reasons (needs, reason) AS (VALUES
    ('["dump_events"]',
     'the text names no signal, and no stack shows one: include what was printed before the stacks'),
    ('["locks", "waits", "lock_records"]', 'a backtrace does not show who holds a lock: collect a core'),
    ('["thread_progress", "dump_intervals"]',
     'needs two dumps of one process, 5 s or more apart: take them with gcore PID'))
SELECT value, reason FROM reasons, json_each(needs)
WHERE NOT EXISTS (SELECT 1 FROM process_dumps WHERE dump_id NOT IN backtrace_dumps);

-- A frame in a backtrace may lack its module, the offset in that, and even its address.
UPDATE places
SET function = coalesce(location.function,
                        iif(module_offset IS NULL, format('0x%X in ', address) || module, NULL),
                        places.function),
    is_library = is_library OR coalesce(
        module GLOB 'libgfortran*' OR module GLOB 'libsystem_*'
        OR file REGEXP '/include/(c\+\+/|[^/]+-linux-gnu/)'
        OR (module IS NULL AND location.function REGEXP '^(_[_IO]|_int_|std::|futex_)')
        OR EXISTS (SELECT 1 FROM named_locations
                   WHERE location_id = location.id
                     AND (list = 'abort-machinery' OR (module IS NULL AND list GLOB 'libc-*'))), 0)
FROM locations AS location
WHERE location.id = location_id
  AND location_id IN (SELECT location_id FROM backtrace_dumps
                      CROSS JOIN threads USING (dump_id)
                      CROSS JOIN stack_frames ON stack_id = native_stack_id);

UPDATE stack_summaries
SET (depth, line_offset, function, place, is_library) =
    (SELECT frame.depth, frame.line_offset, places.function, places.function || source, places.is_library
     FROM stack_frames AS frame JOIN places USING (location_id)
     WHERE frame.stack_id = stack_summaries.stack_id
       AND frame.depth >= (SELECT capture_frames FROM stacks WHERE id = frame.stack_id)
     ORDER BY places.is_library, frame.depth)
WHERE stack_id IN (SELECT native_stack_id FROM backtrace_dumps CROSS JOIN threads USING (dump_id));

CREATE TEMP VIEW wakeful_threads AS
-- Native threads that are running, or can wake without help from another thread.
SELECT threads.id AS thread_id,     -- the thread
       threads.dump_id AS dump_id,  -- the dump
       coalesce(state, 'running') = 'running'
           AS is_running            -- 1 unless it is known to be asleep
FROM native_stack_dumps
CROSS JOIN threads USING (dump_id)
-- Only a signal ends a pause, and a signal can wake any thread, so it sets none apart.
WHERE coalesce(system_call, '') NOT IN ('pause', 'rt_sigsuspend')
  AND NOT EXISTS (SELECT 1 FROM waits LEFT JOIN locks ON locks.id = lock_id
                  WHERE thread_id = threads.id AND NOT is_timed
                    AND (is_shared IS NOT 1 OR owner_thread_id NOT NULL));

CREATE TEMP VIEW frozen_dumps AS
-- Cores, and backtraces that show every thread, in which only a signal can wake any thread.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE iif(id IN backtrace_dumps, threads_complete, id IN native_dumps AND locks_complete)
  AND id NOT IN (SELECT dump_id FROM wakeful_threads);

CREATE TEMP TABLE exiting_threads (
    -- Native threads that are running the process's exit handlers.
    thread_id INTEGER PRIMARY KEY,  -- the thread
    dump_id INTEGER NOT NULL,   -- the dump
    depth INTEGER NOT NULL,     -- of the frame for exit(); the handlers are above it
    input_line INTEGER          -- that frame's line
);

INSERT INTO exiting_threads
SELECT threads.id, dump_id, max(depth), native_stack_line + line_offset
FROM native_stack_dumps
CROSS JOIN threads USING (dump_id)
CROSS JOIN named_stack_frames ON stack_id = native_stack_id AND list = 'exit-machinery'
GROUP BY threads.id;

CREATE TEMP TABLE crash_sites (
    -- The place to blame in the crashed thread of each core or backtrace.
    dump_id INTEGER PRIMARY KEY,  -- the dump
    thread_id INTEGER NOT NULL, -- the thread that got the signal
    start INTEGER NOT NULL,     -- its first frame below a handler that only passed a signal on, or
                                -- printed the stack
    depth INTEGER NOT NULL      -- from there, its first frame outside the libraries, if it has one
);

INSERT INTO crash_sites
WITH crashed AS MATERIALIZED (
    SELECT crashes.dump_id, threads.id, native_stack_id,
           coalesce((SELECT capture_frames FROM stacks WHERE id = native_stack_id), 0) AS top_depth,
           (SELECT depth FROM frames
            WHERE origin = 'thread' AND thread_id = threads.id AND is_signal AND NOT is_capture)
               AS signal_depth
    FROM crashes CROSS JOIN threads USING (dump_id)
    WHERE origin IN ('kernel', 'thread') AND is_current),
-- A handler that fails an assertion, throws or trips the allocator is itself the place to blame.
starts AS MATERIALIZED (
    SELECT *, iif(signal_depth IS NULL
                  OR EXISTS (SELECT 1 FROM named_stack_frames
                             WHERE stack_id = native_stack_id
                               AND depth BETWEEN top_depth AND signal_depth
                               AND list IN ('assertion-failure', 'exception-throw', 'libc-allocator')),
                  top_depth, signal_depth + 1) AS start
    FROM crashed)
SELECT dump_id, id, start,
       coalesce((SELECT depth FROM stack_frames JOIN places USING (location_id)
                 WHERE stack_id = native_stack_id AND depth >= start AND NOT is_library
                   -- In a backtrace, a bare address may well be in a library.
                   AND NOT (dump_id IN backtrace_dumps AND function GLOB '0x*' AND function NOT GLOB '* *')
                 ORDER BY depth), start)
FROM starts;

CREATE TEMP VIEW handled_faults AS
-- Threads that are known to be in the handler of a fault.
SELECT id AS thread_id,     -- the thread
       dump_id AS dump_id   -- the dump
FROM threads
WHERE fault_address NOT NULL
UNION
SELECT threads.id, dump_id
FROM backtrace_dumps
CROSS JOIN properties USING (dump_id)
CROSS JOIN threads USING (dump_id)
WHERE section = 'crash' AND properties.name = 'Handled fault' AND properties.input_line = threads.input_line;

CREATE TEMP VIEW native_crashes AS
-- Each crash that a native thread brought on itself, with the parts of a message about it.
SELECT site.dump_id AS dump_id,      -- the dump; `crashes` has the rest
       site.thread_id AS thread_id,  -- the thread
       site.depth AS depth,          -- as in crash_sites
       coalesce(place.function || place.source, 'unknown code')
           AS place,                 -- that frame
       site.start AS start,          -- as in crash_sites
       is_passed_on AND has_faulted
           AS is_after_fault,        -- 1 if a handler ended the process, for a fault at `start`
       is_passed_on AND NOT has_faulted AND NOT has_aborted
           AS is_in_handler,         -- 1 if a handler ended the process, for no fault that we can see
       (SELECT api_name(function) FROM stack_frames JOIN places USING (location_id)
        WHERE stack_id = native_stack_id AND depth = site.start)
           AS top,                   -- the function at `start`
       (SELECT function || source FROM stack_frames JOIN places USING (location_id)
        WHERE stack_id = native_stack_id AND depth = site.start + 1)
           AS caller,                -- the frame below that
       format('%s %s', signal_name, place.function)
       -- Programs abort through one helper, so its caller tells one failure from another.
       || iif(signal_name <> 'SIGABRT', '',
              format(' < %s', (SELECT function FROM stack_frames JOIN places USING (location_id)
                               WHERE stack_id = native_stack_id AND depth > site.depth AND NOT is_library
                               ORDER BY depth)))
           AS signature,             -- for a finding
       cite(site.dump_id, signal_line) || coalesce(
           (SELECT group_concat(cite(site.dump_id, native_stack_line + line_offset,
                                     CASE WHEN times > 1
                                              THEN format('#%d %s%s, %,d times', first, function, source,
                                                          times)
                                          -- The line has the name as it was mangled.
                                          WHEN site.dump_id IN backtrace_dumps AND function GLOB '*(*'
                                               AND input_line(site.dump_id, native_stack_line + line_offset)
                                                   GLOB '*[( ]_Z*'
                                              THEN format('#%d %s%s', first, function, source)
                                          ELSE '' END), '')
            FROM (SELECT min(depth) AS first, line_offset, location_id, count(*) AS times
                  FROM stack_frames
                  WHERE stack_id = native_stack_id
                    AND depth >= iif(origin = 'kernel' OR has_faulted, site.start - 1, site.depth - 1)
                  GROUP BY location_id ORDER BY first LIMIT 6)
            CROSS JOIN places USING (location_id)), '')
           AS evidence,              -- the signal, and the stack with its repeats folded
       (SELECT min(id) FROM findings
        WHERE findings.dump_id = site.dump_id AND severity <> 'note'
          AND ((rule = 'exit-race' AND (confidence <> 'possible' OR signal_name <> 'SIGABRT'))
               OR rule = 'crash.secondary'
               OR (rule = 'leaked-timers'
                   AND (failed_call NOT NULL OR (confidence = 'proved' AND sender = 0 AND errno = 11)))))
           AS caused_by              -- a finding that explains it
FROM (SELECT crash_sites.*, start > coalesce(capture_frames, 0) AS is_passed_on,
             crashes.fault_address NOT NULL
                 OR (dump_id IN backtrace_dumps AND thread_id IN (SELECT thread_id FROM handled_faults))
                 AS has_faulted,
             EXISTS (SELECT 1 FROM named_stack_frames
                     WHERE stack_id = native_stack_id AND list = 'abort-machinery'
                       AND named_stack_frames.depth BETWEEN start AND crash_sites.depth) AS has_aborted
      FROM crash_sites
      JOIN crashes USING (dump_id)
      JOIN (SELECT id AS thread_id, native_stack_id FROM threads) USING (thread_id)
      LEFT JOIN stacks ON stacks.id = native_stack_id) AS site
JOIN crashes USING (dump_id)
JOIN threads ON threads.id = site.thread_id
LEFT JOIN stack_frames AS frame ON frame.stack_id = native_stack_id AND frame.depth = site.depth
LEFT JOIN places AS place ON place.location_id = frame.location_id;
