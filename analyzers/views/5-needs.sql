-- Kinds of evidence for rules to name under `needs`, and what to say when one is missing.

CREATE TEMP VIEW dump_events AS
-- Dumps that say why they were taken.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE event NOT NULL OR id IN (SELECT dump_id FROM crashes);

CREATE TEMP VIEW lock_records AS
-- Dumps that say who waits for a lock, even if nobody does.
SELECT id AS dump_id  -- the dump
FROM dumps
WHERE locks_complete
   -- A stack alone shows a park, even in a form of HotSpot dump that shows no locks.
   OR id IN (SELECT dump_id FROM waits WHERE lock_id NOT NULL OR dump_id NOT IN hotspot_dumps);

CREATE TEMP VIEW cpu_times AS
-- Threads whose CPU time is known.
SELECT id AS thread_id,           -- the thread
       cpu_seconds AS cpu_seconds -- as in `threads`
FROM threads
WHERE cpu_seconds NOT NULL;

CREATE TEMP VIEW dump_intervals AS
-- Pairs of dumps that are far enough apart to tell a stuck thread from a slow one.
SELECT dump_id AS dump_id,                 -- the later dump
       elapsed_seconds AS elapsed_seconds  -- time since the one before: 5 s or more
FROM dump_series
WHERE elapsed_seconds >= 5;

CREATE TEMP VIEW libc_names AS
-- Cores in which the C library's exported functions have names. A static program holds its own.
SELECT dump_id AS dump_id  -- the dump
FROM native_dumps
WHERE coalesce((SELECT max(symbols <> 'none') FROM modules
                WHERE dump_id = native_dumps.dump_id AND name GLOB 'libc[.-]*'),
               (SELECT max(symbols IN ('symbols', 'debug')) FROM modules
                WHERE dump_id = native_dumps.dump_id AND is_executable), 1);

CREATE TEMP TABLE skip_reasons (
    -- Why a rule is skipped when a table that it needs is empty, and what to collect.
    need TEXT PRIMARY KEY,      -- the table or view
    reason TEXT NOT NULL        -- what the report says
);

WITH reasons (needs, reason) AS (VALUES
    ('["threads", "frames"]',
     'no stacks were read: collect a whole javacore'),
    ('["locks", "waits", "lock_records"]',
     iif(EXISTS (SELECT 1 FROM native_dumps), 'no locks were read: collect a whole core',
         'no locks were read: collect a whole javacore, with its LOCKS section')),
    ('["dump_events"]',
     'the reason for the dump is missing: collect a whole javacore, with its TITLE section'),
    ('["libc_names"]',
     'exit() cannot be recognised: give the C library with --sysroot, or a static program''s '
     || 'symbols with --exe'),
    ('["cpu_times"]',
     'no thread has a CPU time: collect a whole javacore from a JVM that prints them'),
    ('["compile_threads"]',
     'no compile thread is listed: if the JIT is on, collect a whole javacore'),
    ('["thread_progress", "dump_intervals"]',
     -- SIGQUIT only makes a JVM write a dump, but it ends any other process.
     iif(EXISTS (SELECT 1 FROM native_dumps),
         'needs two dumps of one process, 5 s or more apart: take them with gcore PID',
         'needs two javacores of one process, 5 s or more apart: take another with kill -QUIT PID')))
INSERT INTO skip_reasons SELECT value, reason FROM reasons, json_each(needs);

WITH reasons (needs, reason) AS (VALUES
    ('["threads", "frames"]',
     'no stacks were read: take a whole dump with jcmd PID Thread.print -l'),
    ('["locks", "waits", "lock_records"]',
     'no locks were read: take a whole dump with jcmd PID Thread.print -l'),
    ('["dump_events"]',
     'a thread dump shows no crash or OutOfMemoryError: if the JVM died, give its hs_err file'),
    ('["cpu_times"]',
     'no thread has a CPU time: jcmd PID Thread.print gives them from JDK 11 on'),
    ('["compile_threads"]',
     'no compile thread is listed: take a whole dump with jcmd PID Thread.print -l'),
    ('["thread_progress", "dump_intervals"]',
     'needs two whole dumps of one process, 5 s or more apart: take them with jcmd PID Thread.print -l'))
INSERT OR REPLACE INTO skip_reasons
SELECT value, reason FROM reasons, json_each(needs)
WHERE (SELECT min(kind IN ('hotspot', 'hs_err')) FROM dumps WHERE id IN process_dumps);

UPDATE skip_reasons
SET reason = iif(need IN ('thread_progress', 'dump_intervals'),
                 'needs two samples of one process, 5 s or more apart: take them with --samples 2',
                 'the process could not be stopped')
WHERE need IN ('thread_progress', 'dump_intervals', 'locks', 'waits', 'lock_records')
  AND EXISTS (SELECT 1 FROM capture_dumps);
