-- The dumps of each process in time order, and what each thread did between them.

CREATE TEMP TABLE dump_series (
    -- Each dump's place among those of its process.
    dump_id INTEGER PRIMARY KEY,  -- the dump
    process_id INTEGER NOT NULL,  -- its process
    sequence INTEGER,           -- 1 for the earliest; NULL for the lesser of two of one moment
    previous_id INTEGER,        -- the dump before
    next_id INTEGER,            -- the dump after
    elapsed_seconds REAL,       -- time since the dump before
    is_superseded INTEGER NOT NULL,  -- 1 if a later dump lists all threads
    next_is_complete INTEGER NOT NULL  -- 1 if the dump after lists all threads and all locks
);

INSERT INTO dump_series
WITH ranked AS (
    -- A file and a cut copy of it show one moment, and must not count as two.
    SELECT *, row_number() OVER (PARTITION BY process_id, taken_at, uptime_seconds
                                 ORDER BY threads_complete DESC, locks_complete DESC,
                                          id IN (SELECT dump_id FROM damage), id) AS copy
    FROM dumps),
-- A HotSpot process is known only by addresses and ids, so its dumps must also agree on when it
-- started.
restarts AS (
    SELECT *, (kind = 'hotspot' AND uptime_seconds <> lag(uptime_seconds) OVER by_clock
               AND abs(unixepoch(taken_at) - unixepoch(lag(taken_at) OVER by_clock)
                       - uptime_seconds + lag(uptime_seconds) OVER by_clock) > 60) IS 1 AS is_restart
    FROM ranked
    WHERE copy = 1
    WINDOW by_clock AS (PARTITION BY process_id ORDER BY taken_at, uptime_seconds)),
runs AS (
    SELECT *, sum(is_restart) OVER (PARTITION BY process_id ORDER BY taken_at, uptime_seconds) AS run,
           -- Without -l, HotSpot leaves out only owners, and a caveat says when one is wanted.
           locks_complete OR (kind = 'hotspot' AND id NOT IN (SELECT dump_id FROM caveats
                                                              WHERE kind = 'locks-unavailable'))
               AS shows_waits
    FROM restarts)
SELECT id, process_id, row_number() OVER series, lag(id) OVER series, lead(id) OVER series,
       coalesce(nullif(uptime_seconds - lag(uptime_seconds) OVER series, 0),
                round((julianday(taken_at) - julianday(lag(taken_at) OVER series)) * 86400, 3)),
       coalesce(max(threads_complete) OVER latest_first, 0),
       coalesce(lead(threads_complete AND shows_waits) OVER series, 0)
FROM runs
-- Uptime first, because local time can be set back.
WINDOW series AS (PARTITION BY process_id, run ORDER BY uptime_seconds, taken_at),
       latest_first AS (PARTITION BY process_id, run ORDER BY uptime_seconds DESC, taken_at DESC
                        ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING);

INSERT OR IGNORE INTO dump_series SELECT id, process_id, NULL, NULL, NULL, NULL, 1, 0 FROM dumps;

CREATE TEMP TABLE thread_progress (
    -- What a thread did since the dump before. A thread has a row if it is in both dumps, or is
    -- known to have started between them.
    thread_id INTEGER PRIMARY KEY,  -- the thread, in the later dump
    dump_id INTEGER NOT NULL,   -- the later dump
    previous_id INTEGER,        -- the same thread in the dump before; NULL if it is new
    elapsed_seconds REAL,       -- time between the dumps
    cpu_gained REAL,            -- CPU seconds used in that time
    cpu_share REAL,             -- the same as a fraction of one processor
    same_stack INTEGER,         -- 1 if its Java stack, or else its native one, is unchanged
    has_run INTEGER             -- 1 if it used more CPU than being dumped costs; NULL with no CPU times
);

INSERT INTO thread_progress
SELECT now.id, now.dump_id, before.id, series.elapsed_seconds,
       now.cpu_seconds - iif(before.id NOT NULL, before.cpu_seconds, 0),
       (now.cpu_seconds - iif(before.id NOT NULL, before.cpu_seconds, 0)) / series.elapsed_seconds,
       coalesce(now.java_stack_id, now.native_stack_id)
           = coalesce(before.java_stack_id, before.native_stack_id),
       -- OpenJ9 has each thread walk its own native stack, and a capture stops each; HotSpot wakes none.
       now.cpu_seconds - iif(before.id NOT NULL, before.cpu_seconds, 0)
           > iif(earlier.kind = 'hotspot', 0.00003 * (1 + series.elapsed_seconds), 0.005)
FROM dump_series AS series
CROSS JOIN dumps AS earlier ON earlier.id = series.previous_id
CROSS JOIN threads AS now ON now.dump_id = series.dump_id AND now.listed
LEFT JOIN threads AS before ON before.dump_id = earlier.id AND before.identity = now.identity
WHERE before.listed OR (before.id IS NULL AND earlier.threads_complete);

-- Of a thread that a cut dump names only under a lock, just the address is known.
WITH unlisted AS MATERIALIZED (SELECT DISTINCT dump_id FROM threads WHERE NOT listed),
partners AS MATERIALIZED (
    SELECT threads.id, dump_id, address, listed
    FROM dump_series JOIN threads USING (dump_id)
    WHERE dump_id IN unlisted OR previous_id IN unlisted OR next_id IN unlisted)
INSERT OR REPLACE INTO thread_progress
SELECT now.id, now.dump_id, before.id, series.elapsed_seconds, NULL, NULL, NULL, NULL
FROM partners AS now
CROSS JOIN dump_series AS series USING (dump_id)
CROSS JOIN partners AS before ON before.dump_id = series.previous_id AND before.address = now.address
WHERE NOT (now.listed AND before.listed);

CREATE INDEX temp.thread_progress_by_previous ON thread_progress (previous_id);

CREATE TEMP VIEW latest_threads AS
-- Threads as last seen: no later dump shows that they have moved on or ended.
SELECT threads.id AS thread_id,    -- the thread
       threads.dump_id AS dump_id  -- the dump
FROM dump_series
JOIN threads USING (dump_id)
WHERE NOT is_superseded
  AND NOT EXISTS (SELECT 1 FROM thread_progress WHERE previous_id = threads.id);
